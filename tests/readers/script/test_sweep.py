"""Tools and prompts in scripts that no role claims."""

import pytest

from support import flagged, report

PROMPT = (
    "export const SYSTEM_PROMPT = `You are the clerk of a small shop, and answer briefly. Call the count_stocks tool.`;"
)
USE = {"main.ts": 'import { SYSTEM_PROMPT } from "./prompt";\nsend(SYSTEM_PROMPT);'}


def inventory(tmp_path, code):
    return [tool.name for shared in report(tmp_path, {"a.ts": code}).survey.scopes for tool in shared.scope.tools]


@pytest.mark.parametrize(
    "code",
    [
        'export const t = { name: "count_stock", description: "Count.", inputSchema: {} };',
        'export const make = (db) => { const id = "count_stock";'
        ' return defineTool({ name: id, description: "Count.", handler() {} }); };',
        'export const tools = { count_stock: tool({ description: "Count.", parameters: z.object({}) }) };',
        'const core = tool({ description: "Count.", inputSchema: {} });'
        ' export const t = { name: "count_stock", tool: core };',
        'Tool.define("count_stock", { description: "Count.", parameters: {}, async execute() {} });',
        """abstract class BaseTool { constructor(readonly name, readonly description) {} }
        export class CountTool extends BaseTool { static Name = "count_stock";
          constructor(db) { super(CountTool.Name, "Count."); } }""",
    ],
)
def test_a_tool_is_found_by_its_shape(tmp_path, code):
    assert inventory(tmp_path, code) == ["count_stock"]


@pytest.mark.parametrize(
    "code",
    [
        'export const toolbar = 1, route = { name: "list_users", description: "List.", parameters: [] };',
        'export const tools = [{ name: "id", in: "query", description: "An id.", schema: {} }];',
        "interface Tool { name: string; description: string; inputSchema: object }",
        'export class Tooltip { name = "hint"; description = "Shown on hover."; }',
    ],
)
def test_a_look_alike_is_no_tool(tmp_path, code):
    assert inventory(tmp_path, code) == []


TOOLS = {
    "tools.ts": 'export const t = { name: "count_stock", description: "Count.", inputSchema: { type: "object" } };'
}


def test_a_prompt_that_no_role_claims_is_held_against_the_tools(tmp_path):
    files = TOOLS | USE | {"prompt.ts": PROMPT}
    assert ("unknown-tool", "count_stocks") in flagged(tmp_path, files)


def test_a_prompt_that_nothing_uses_is_not(tmp_path):
    files = TOOLS | {"prompt.ts": PROMPT}
    assert ("unknown-tool", "count_stocks") not in flagged(tmp_path, files)
