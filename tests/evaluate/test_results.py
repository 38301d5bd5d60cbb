from textwrap import dedent, indent

import pytest

import support

HINT = '"Call `list_orders` first."'


def server(body):
    return {
        "server.py": f'''
import asyncio, json, logging, vendor
from dataclasses import dataclass
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from helpers import outer
mcp = FastMCP("shop")
SEEN = []
HINTS = {{"gone": {HINT}}}

@dataclass
class Reply:
    hint: str

@mcp.tool
async def find_order(order: str):
    """Finds an order by its number."""
{indent(dedent(body).replace("HINT ", HINT), "    ")}
''',
        "helpers.py": f"def outer(x): return middle(x)\ndef middle(x): return inner(x)\ndef inner(x): return {HINT}",
    }


def named(folder, body):
    return support.flagged(folder, server(body), select=["unknown-tool"])


@pytest.mark.parametrize(
    "body",
    [
        "return HINT ",
        "return outer(order)",
        "from helpers import inner\nreturn inner(order)",
        "return await asyncio.to_thread(outer, order)",
        "return {'error': {'hints': [HINT ]}}",
        "return dict(hint=HINT )",
        "return json.dumps({'hint': HINT }, indent=2)",
        "return Reply(hint=HINT )",
        "return vendor.Reply(hint=HINT )",
        "return HINTS[order]",
        "return HINTS.get(vendor.state(order), '')",
        "if not vendor.find(order): return f'No {order}. ' + HINT \nreturn 'ok'",
        "try: return vendor.find(order)\nexcept KeyError: return HINT ",
        "try: return vendor.find(order)\nexcept Exception as e: return {'error': str(e), 'hint': HINT }",
        "try: raise ValueError(HINT )\nexcept ValueError as e: return f'Failed: {e}'",
        "raise ToolError(HINT )",
        "if order in SEEN: return HINT \nSEEN.append(order)",
        "lines = []\nfor row in vendor.rows(): lines.append(HINT )\nreturn '\\n'.join(lines)",
    ],
)
def test_text_that_reaches_the_model_is_checked(tmp_path, body):
    assert named(tmp_path, body) == [("unknown-tool", "list_orders")]


@pytest.mark.parametrize(
    "body",
    [
        "logging.warning(HINT )\nreturn 'ok'",
        "print(HINT )",
        "unused = HINT \nreturn 'ok'",
        "outer(order)\nreturn 'ok'",
        "return vendor.ask(HINT )",
        "return vendor.ask(prompt=HINT )",
        "return len(HINT )",
        "if False: return HINT ",
        "try: raise ValueError(HINT )\nexcept ValueError: return 'failed'",
        "return {'a': 'ok', 'b': HINT }['a']",
    ],
)
def test_other_text_is_not(tmp_path, body):
    assert named(tmp_path, body) == []


def test_what_a_tool_does_when_called_changes_no_role(tmp_path):
    role = support.role(tmp_path, server("mcp.remove_tool('find_order')\nreturn 'ok'"))
    assert support.tool_names(role) == ["find_order"]


def test_the_last_lines_of_a_tool_that_outruns_its_budget_are_read(tmp_path):
    spend = "for a in range(200):\n    for b in range(200): n = a + b\n"
    body = spend + "n = 1\n" * 2_000 + "return HINT "
    assert named(tmp_path, body) == [("unknown-tool", "list_orders")]
