"""Places, comments, fixes, the config and the rename check, in scripts."""

import json
import subprocess

import pytest

from support import findings, flagged, role, run, spelling, tool_names, write

AGENT = """import { generateText, tool } from "ai";
const tools = { count_stock: tool({ description: "Count one shelf." }) };
PROMPT
generateText({ system, tools });
"""


def agent(prompt):
    return AGENT.replace("PROMPT", prompt)


LITERALS = [
    'const system = "Call `countStock` first.";',
    "const system = 'Ça va? 查询 😀 \\u00e9\\n Call `countStock` first.';",
    "const system = `é${'`countStock`'.length}\n  Call \\`countStock\\` ${1 + 1} times.`;",
    'const system = "Call " +\n  "`countStock` first, \\\n and once.";',
    "const system = String.raw`Match \\d+. Call the countStock tool.`;",
]
SAVED = [
    lambda text: text.encode(),
    lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
]


@pytest.mark.parametrize("saved", SAVED, ids=["plain", "bom-crlf"])
@pytest.mark.parametrize("literal", LITERALS)
def test_a_finding_is_on_the_name_and_the_fix_changes_nothing_else(tmp_path, literal, saved):
    [found] = findings(tmp_path, {"a.ts": saved(agent(literal))})
    assert spelling(tmp_path, found.span) == "countStock"
    assert run(tmp_path, "check", "--fix").exit_code == 0
    before, _, after = agent(literal).rpartition("countStock")
    assert (tmp_path / "a.ts").read_bytes() == saved(f"{before}count_stock{after}")


@pytest.mark.parametrize(
    ("prompt", "is_silent"),
    [
        ('const system = "Call `send_mail`."; // toolint: ignore[unknown-tool]', True),
        ("// toolint: ignore[unknown-tool]\nconst system = `Be brief.\n\nCall \\`send_mail\\`.`;", True),
        ('/* toolint: ignore[unknown-tool] */\nconst system = "Be brief. " +\n  "Call `send_mail`.";', True),
        ('const system = "Call `send_mail`. // toolint: ignore[unknown-tool]";', False),
        ('const other = 1; // toolint: ignore[unknown-tool]\nconst system = "Call `send_mail`.";', False),
    ],
)
def test_a_comment_silences_the_string_that_it_stands_by(tmp_path, prompt, is_silent):
    assert (("unknown-tool", "send_mail") not in flagged(tmp_path, {"a.ts": agent(prompt)})) is is_silent


PARTS = {
    "src/prompts.ts": "export const system = ({ shop }) => `You serve ${shop}. Call \\`count_stocks\\`.`;",
    "src/tools.ts": 'export const all = { count_stock: { description: "Count.", inputSchema: { type: "object" } } };',
}


def configured(prompts, tools):
    return PARTS | {"toolint.toml": f'[[role]]\nname = "clerk"\nprompts = ["{prompts}"]\ntools = ["{tools}"]\n'}


@pytest.mark.parametrize("tools", ["src/tools.ts:all", "src/tools.ts"])
def test_the_config_names_a_prompt_and_tools_in_scripts(tmp_path, tools):
    files = configured("src/prompts.ts:system", tools)
    assert tool_names(role(tmp_path, files, "clerk")) == ["count_stock"]
    assert flagged(tmp_path, files) == [("unknown-tool", "count_stocks")]


def test_a_name_that_the_script_lacks_is_a_config_error(tmp_path):
    result = run(tmp_path, "check", files=configured("src/prompts.ts:sistem", "src/tools.ts"))
    assert (result.exit_code, "Did you mean `system`?" in result.stderr) == (2, True)


def test_a_source_file_is_refused_as_a_prompt(tmp_path):
    [found] = findings(tmp_path, configured("src/prompts.ts", "src/tools.ts"))
    assert (found.rule, "`prompts.ts:SYSTEM_PROMPT`" in found.message) == ("unreadable-file", True)


@pytest.mark.parametrize("schema", [{"_def": {"typeName": "ZodObject"}}, {"def": {"shape": {}}, "type": "object"}])
def test_a_file_of_zods_own_data_is_refused(tmp_path, schema):
    saved = {"tools.json": json.dumps([{"name": "count_stock", "description": "Count.", "parameters": schema}])}
    found = findings(tmp_path, configured("src/prompts.ts:system", "tools.json") | saved)
    assert [each.span.file for each in found if "z.toJSONSchema" in each.message] == ["tools.json"]


@pytest.mark.parametrize(
    "line", ["node server/dist/index.js", "npx -y tsx ${CLAUDE_PROJECT_DIR}/server/src/index.ts", "npm run serve"]
)
def test_a_configured_server_is_linked_to_its_source(tmp_path, line):
    command, *words = line.split()
    files = {
        ".mcp.json": json.dumps({"mcpServers": {"shop": {"command": command, "args": words}}}),
        ".claude/agents/clerk.md": "---\nname: clerk\ndescription: Counts stock.\n---\nCount.\n",
        "package.json": json.dumps({"scripts": {"serve": "tsc && node server/dist/index.js"}}),
        "server/package.json": "{}",
        "server/src/index.ts": 'import "./server.js";',
        "server/src/server.ts": """
            import { FastMCP } from "fastmcp";
            new FastMCP({ name: "shop" }).addTool({ name: "count_stock", description: "Count.", execute() {} });""",
    }
    assert "mcp__shop__count_stock" in tool_names(role(tmp_path, files, "clerk"))


def test_a_rename_in_the_change_is_an_error_in_any_wording(tmp_path):
    source = agent('const system = "Numbers are what count_stock is for.";')
    write(tmp_path, {"a.ts": source})
    for words in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm."],
    ):
        subprocess.run(["git", *words], cwd=tmp_path, check=True)
    [found] = findings(tmp_path, {"a.ts": source.replace("{ count_stock:", "{ tally:")})
    assert (found.rule, found.tool, found.suggestion) == ("unknown-tool", "count_stock", "tally")


def test_an_edit_to_an_imported_script_is_seen_through_the_cache(tmp_path):
    files = {"a.ts": agent('import { system } from "./p";'), "p.ts": 'export const system = "Call `count_stock`.";'}
    assert run(tmp_path, "check", files=files).exit_code == 0
    assert run(tmp_path, "check", files={"p.ts": 'export const system = "Call the `send_mail` tool.";'}).exit_code == 1
