import json

import pytest

from support import findings, flagged, roles, run, spelling, tool_names, write
from toolint.model import RoleKind, Severity

SCHEMA = {"type": "object", "properties": {"number": {"type": "string"}}}
TOOL = {"name": "find_order", "description": "Look up an order.", "inputSchema": SCHEMA}
TOOLS = {"schema/tools.json": json.dumps({"tools": [TOOL]})}
WRONG = "Always call `cancel_parcel` before you answer."
FOUND = [("unknown-tool", "cancel_parcel")]


def swept(folder, files, *paths):
    return [role for role in roles(folder, files, *paths) if role.kind is RoleKind.SWEEP]


@pytest.mark.parametrize("path", ["agents/a.md", "src/prompts/x/a.txt", "a.prompt.md", "lib/a.j2", "Prompts/A.MD"])
def test_an_evident_prompt_gives_a_warning(tmp_path, path):
    [finding] = findings(tmp_path, {**TOOLS, path: WRONG})
    assert (finding.severity, spelling(tmp_path, finding.span)) == (Severity.WARNING, "cancel_parcel")
    assert "No role claims this text" in finding.help


@pytest.mark.parametrize(
    "path",
    ["notes.md", "agents/README.md", "docs/agents/a.md", "prompts/LICENSE.txt", "page.html.j2", "agents/a/b/c/d.md"],
)
def test_other_files_are_no_prompts(tmp_path, path):
    assert swept(tmp_path, {**TOOLS, path: WRONG}) == []


def test_a_named_folder_holds_prompts_and_bounds_the_sweep(tmp_path):
    files = {**TOOLS, "texts/a.md": WRONG, "prompts/b.md": "Always call `send_fax` first."}
    assert flagged(tmp_path, files, "texts") == FOUND


def test_an_included_template_is_read_only_through_its_includer(tmp_path):
    files = {**TOOLS, "prompts/a.j2": "Hi.{% if false %}{% include 'b.j2' %}{% endif %}", "prompts/b.j2": WRONG}
    assert flagged(tmp_path, files) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.json", json.dumps([TOOL])),
        ("list.json", json.dumps(TOOL)),
        ("list.json", json.dumps({"find_order": {"description": "Look up an order."}})),
        ("list.yaml", "tools:\n  - find_order\n"),
        ("list.toml", '[tools.find_order]\ndescription = "Look up an order."\n'),
    ],
)
def test_a_complete_list_gives_errors(tmp_path, name, content):
    files = {name: content, "agents/a.md": f"Call `find_order`. {WRONG}"}
    [finding] = findings(tmp_path, files, "agents", tools=[name])
    assert (finding.tool, finding.severity) == ("cancel_parcel", Severity.ERROR)


def test_a_list_with_unknown_tools_gives_no_error(tmp_path):
    files = {"list.json": json.dumps([TOOL, {"type": "mcp", "server_label": "post"}]), "agents/a.md": WRONG}
    assert [each.severity for each in findings(tmp_path, files, "agents", tools=["list.json"])] == [Severity.WARNING]


def test_a_broken_list_is_reported_wherever_it_lies(tmp_path):
    files = {**TOOLS, "list.json": "{", "agents/a.md": WRONG}
    assert flagged(tmp_path, files, "agents", tools=["list.json"]) == [("unreadable-file", None)]


def test_a_wrong_argument_is_a_warning(tmp_path):
    [finding] = findings(tmp_path, {**TOOLS, "agents/a.md": 'Call find_order(numbr="7").'})
    assert (finding.rule, finding.severity) == ("unknown-argument", Severity.WARNING)


def test_a_name_that_the_code_quotes_is_spared_until_the_list_is_complete(tmp_path):
    files = {**TOOLS, "agents/a.md": WRONG, "run.ts": 'if (call.name === "cancel_parcel") log(call);'}
    assert flagged(tmp_path, files) == []
    assert flagged(tmp_path, files, tools=list(TOOLS)) == FOUND


def test_without_tools_there_is_no_role(tmp_path):
    assert roles(tmp_path, {"agents/a.md": WRONG}) == []


@pytest.mark.parametrize(
    "code",
    [
        f"TOOLS = [{TOOL!r}]",
        "@tool\ndef find_order(number): ...",
        "@kit.tool(name='find_order')\ndef lookup(number): ...",
        "registry.register('find_order', 'Look up an order.', lookup)  # a tool",
        "class Find(BaseTool):\n    name: str = 'find_order'\n    description: str = 'Look up an order.'",
    ],
)
def test_python_tools_are_found_by_shape(tmp_path, code):
    [role] = swept(tmp_path, {"kit.py": code, "agents/a.md": WRONG})
    assert tool_names(role) == ["find_order"]


@pytest.mark.parametrize(
    "code",
    [
        "class Plan(ToolCallAgent):\n    name = 'gold'\n    description = 'The best.'",
        "atexit.register(close)  # tool",
        "@tool\ndef (",
    ],
)
def test_other_python_holds_no_tools(tmp_path, code):
    assert swept(tmp_path, {"kit.py": code, "agents/a.md": WRONG}) == []


def test_an_unclaimed_tool_has_its_texts_swept(tmp_path):
    [finding] = findings(tmp_path, {"kit.py": f'@tool\ndef find_order(number):\n    """{WRONG}"""'})
    assert spelling(tmp_path, finding.span) == "cancel_parcel"


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ("from app.texts import PROMPT\nask(PROMPT)", FOUND),
        ("from app import texts\nask(texts.PROMPT)", FOUND),
        ("from app.texts import *\nask(PROMPT)", FOUND),
        ("from app.texts import PROMPT", []),
        ("from app.other import PROMPT\nask(PROMPT)", []),
        ("from app.texts import PROMPT\nOLD_PROMPT = PROMPT + '.'", []),
    ],
)
def test_a_constant_counts_only_when_code_uses_it(tmp_path, main, expected):
    files = {**TOOLS, "app/texts.py": f"PROMPT = f'Hi {{who}}. {WRONG}'", "app/other.py": "PROMPT = 1", "main.py": main}
    assert flagged(tmp_path, files) == expected


def test_a_claimed_prompt_is_not_swept(tmp_path):
    code = """
        from agents import Agent
        PROMPT = "You are a very helpful agent."
        Agent(name="a", instructions=PROMPT + open("prompts/a.md").read())
    """
    assert swept(tmp_path, {**TOOLS, "main.py": code, "prompts/a.md": "Be brief."}) == []


def test_the_summary_tells_of_the_sweep(tmp_path):
    result = run(write(tmp_path, {**TOOLS, "agents/a.md": WRONG}), "check", "agents")
    assert result.exit_code == 0
    assert "Swept 1 prompt that no role claims against 1 tool" in result.stdout


@pytest.mark.parametrize(("workspace", "expected"), [(True, []), (False, [("unknown-tool", "ring_till")])])
def test_a_name_that_another_package_of_the_workspace_defines_is_not_reported(tmp_path, workspace, expected):
    app = """
        import pickle
        from agents import Agent, function_tool
        @function_tool
        def brew_tea(blend: str):
            "Make one pot of tea."
        Agent(name="shop", instructions="Call the ring_till tool.", tools=[brew_tea, *pickle.load(file)])
    """
    files = {
        "pyproject.toml": "[tool.uv.workspace]\nmembers = ['shop', 'till']\n" if workspace else "",
        "shop/pyproject.toml": "[project]\nname = 'shop'\n",
        "shop/app.py": app,
        "till/pyproject.toml": "[project]\nname = 'till'\n",
        "till/till.py": "def ring_till(): ...\n",
    }
    assert flagged(tmp_path, files) == expected


def test_a_plugins_prompt_may_name_a_tool_of_the_application_around_it(tmp_path):
    files = {
        "pyproject.toml": "",
        "kitchen.py": "def boil_water(): ...\n",
        "plugins/tea/requirements.txt": "",
        "plugins/tea/tools.py": "from host import tool\n@tool\ndef brew_tea():\n    'Make one pot of tea.'\n",
        "plugins/tea/prompts/tea.md": "Call the boil_water tool. Then call the ring_till tool.",
    }
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")]


def test_an_application_that_offers_itself_as_a_skill_is_still_swept(tmp_path):
    files = {
        "SKILL.md": "---\nname: shop\ndescription: Runs a tea shop when asked to.\n---\nRun it.\n",
        "tools.py": "from host import tool\n@tool\ndef brew_tea():\n    'Make one pot of tea.'\n",
        "prompts/tea.md": "Call the ring_till tool.",
    }
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")]


@pytest.mark.parametrize(("opening", "count"), [("You are a waiter in a tea shop", 1), ("Say when you are a guest", 0)])
@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("briefing.md", "{}"),
        ("main.py", "BRIEFING = {!r}\nprint(BRIEFING)\n"),
        ("main.py", "def brief():\n    return {!r}\nprint(brief())\n"),
    ],
)
def test_a_text_that_opens_as_a_system_prompt_is_swept_wherever_it_lies(tmp_path, opening, count, file, source):
    files = {
        "tools.py": "from host import tool\n@tool\ndef brew_tea():\n    'Make one pot of tea.'\n",
        file: source.format(f"{opening}, and answer briefly. Before you finish, call the ring_till tool."),
    }
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")] * count


def test_a_version_in_a_templates_name_is_no_file_type(tmp_path):
    files = {
        "tools.py": "from host import tool\n@tool\ndef brew_tea():\n    'Make one pot of tea.'\n",
        "prompts/chat_1.0.j2": "Call the ring_till tool.",
    }
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")]


@pytest.mark.parametrize(("name", "expected"), [("PERSONA", FOUND), ("PERSONAL_NOTE", [])])
def test_a_persona_is_a_prompt(tmp_path, name, expected):
    assert flagged(tmp_path, {**TOOLS, "app.py": f"{name} = {WRONG!r}\nprint({name})"}) == expected
