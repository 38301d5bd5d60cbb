import json

import pytest

from support import findings, flagged, role, roles, spelling, tool_names
from toolint.model import RoleKind

AGENT = ".claude/agents/clerk.md"
SERVER = '''
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("depot")

@mcp.tool()
def count_crates(aisle: str) -> int:
    """Count the crates that stand in one aisle of the depot."""
    return len(aisle)

@mcp.tool()
def book_truck(day: str) -> str:
    """Reserve a delivery truck for a day, and return its plate."""
    return day
'''
SERVERS = {"depot": {"command": "python", "args": ["depot.py"]}}
PROJECT = {".mcp.json": json.dumps({"mcpServers": SERVERS}), "depot.py": SERVER}
PLUGIN = {".claude-plugin/plugin.json": '{"name": "yard"}', ".mcp.json": json.dumps(SERVERS), "depot.py": SERVER}


def page(body, *keys):
    return "\n".join(["---", "name: clerk", "description: Keeps the books.", *keys, "---", body, ""])


def deny(*rules):
    return {".claude/settings.json": json.dumps({"permissions": {"deny": rules}})}


@pytest.mark.parametrize(
    "listed",
    [
        "Read, Task(a, b), Bash(git add *)",
        "[Read, Agent, Bash]",
        "\n  - Read\n  - Agent\n  - Bash",
        "Read Agent Bash LS",
    ],
)
def test_a_list_in_any_spelling_is_the_whole_set(tmp_path, listed):
    clerk = role(tmp_path, {AGENT: page("Work.", f"tools: {listed}")})
    assert (tool_names(clerk), clerk.is_complete) == (["Read", "Agent", "Bash"], True)


def test_a_file_as_people_save_it(tmp_path):
    text = page("Use the WebFetch tool.", "color: Use when: asked", "tools: Read")
    (found,) = findings(tmp_path, {AGENT: text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert (found.rule, spelling(tmp_path, found.span)) == ("hidden-tool", "WebFetch")


@pytest.mark.parametrize(
    "body",
    [
        "Run `git status` first.",
        "1. Before you answer, run `npm test`.",
        "Start by running `pytest`.",
        "Run the suite:\n\n```bash\n# all of it\ncargo test\n```",
        "先运行 `git status`。",
    ],
)
def test_an_ordered_command_needs_bash(tmp_path, body):
    assert flagged(tmp_path, {AGENT: page(body, "tools: Read, mcp__crm")}) == [("hidden-tool", "Bash")]
    assert flagged(tmp_path, {AGENT: page(body, "tools: Read, Bash")}) == []


@pytest.mark.parametrize(
    "body",
    [
        "Never run `git push`.",
        "Tell the user to run `npm install`.",
        "The pipeline will run `make all`.",
        "Run `tidy up` in your head.",
        "Do not:\n- Run `git push`",
        "## Output format\nRun `npm test` to verify.",
        "```text\nRun `npm test`.\n```",
        "A sample:\n```bash\ngit log\n```",
        "Run `git log`. If you have no Bash, say so.",
    ],
)
def test_a_command_that_is_not_ordered(tmp_path, body):
    assert flagged(tmp_path, {AGENT: page(body, "tools: Read")}) == []


@pytest.mark.parametrize(("rule", "is_gone"), [("Bash", True), ("Bash(*)", True), ("Bash(rm *)", False)])
def test_only_a_deny_rule_for_a_whole_tool_removes_it(tmp_path, rule, is_gone):
    files = {".claude/commands/ship.md": "Run `git push` now.", **deny(rule)}
    assert flagged(tmp_path, files) == [("hidden-tool", "Bash")] * is_gone


@pytest.mark.parametrize(("key", "is_gone"), [("allowed-tools: Read", False), ("disallowed-tools: Edit", True)])
def test_allowed_tools_does_not_restrict(tmp_path, key, is_gone):
    files = {".claude/skills/books/SKILL.md": page("Use the Edit tool.", key)}
    assert flagged(tmp_path, files) == [("hidden-tool", "Edit")] * is_gone


def test_a_forked_skill_has_its_agents_tools(tmp_path):
    skill = page("Use the Edit tool.", "context: fork", "agent: clerk")
    files = {".claude/skills/books/SKILL.md": skill, AGENT: page("Work.", "tools: Read")}
    assert flagged(tmp_path, files) == [("hidden-tool", "Edit")]


def test_a_subagent_cannot_ask_the_user_but_the_main_agent_can(tmp_path):
    files = {AGENT: page("Use the AskUserQuestion tool.", "tools: AskUserQuestion")}
    assert "never gives it to a subagent" in findings(tmp_path, files)[0].help
    assert flagged(tmp_path, {".claude/settings.json": '{"agent": "clerk"}'}) == []


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        ("Use the Task tool.", ["tools: Agent"]),
        ("Use the MultiEdit tool.", ["tools: Edit"]),
        ("Use the Write tool.", ["tools: Grep", "memory: project"]),
        ("Use the `TimeTravel` tool.", ["tools: Read, Teleport"]),
        ("Use the TodoWrite tool, then call `mcp__crm__find_lead`.", []),
        ("Call `mcp__crm__find_lead`.", ["tools: mcp__crm__find_lead"]),
        ("Use the Edit tool.", ["tools: []"]),
        ("Patch the servers using PowerShell", ["tools: Read"]),
        ("Call the `create_task` tool.", []),
        ("In each sample, show the assistant using the Agent tool.", ["tools: Read"]),
    ],
)
def test_names_that_work_or_may_work(tmp_path, body, keys):
    assert flagged(tmp_path, {AGENT: page(body, *keys)}) == []


def test_entries_that_match_nothing(tmp_path):
    found = findings(tmp_path, {AGENT: page("Work.", "tools: Read, bash, WebSerach, jira")})
    assert [(each.severity, spelling(tmp_path, each.span), each.suggestion) for each in found] == [
        ("error", "bash", "Bash"),
        ("error", "WebSerach", "WebSearch"),
        ("error", "jira", None),
    ]


def test_a_list_filters_a_servers_tools(tmp_path):
    files = {**PROJECT, AGENT: page("Call `mcp__depot__book_truck`.", "tools: mcp__depot__count_crates")}
    assert tool_names(role(tmp_path, files, "clerk")) == ["mcp__depot__count_crates"]
    assert flagged(tmp_path, files) == [("hidden-tool", "mcp__depot__book_truck")]


def test_a_known_server_is_closed_although_the_user_may_have_others(tmp_path):
    files = {**PROJECT, AGENT: page("Call `mcp__depot__sell_barn`, then call `mcp__crm__find_lead`.")}
    assert [(each.severity, each.tool) for each in findings(tmp_path, files)] == [("error", "mcp__depot__sell_barn")]


def test_a_plugins_server_has_the_long_prefix(tmp_path):
    short, long = "mcp__depot__book_truck", "mcp__plugin_yard_depot__book_truck"
    found = findings(tmp_path, {**PLUGIN, "agents/clerk.md": page(f"Call `{short}`.", f"tools: Read, {short}")})
    assert [(each.span.line, each.severity, each.suggestion) for each in found] == [
        (4, "error", long),
        (6, "error", long),
    ]
    assert flagged(tmp_path, {"agents/clerk.md": page(f"Call `{long}`.", f"tools: {long}, {short}")}) == []


def test_manifest_paths_replace_the_default_folder(tmp_path):
    listing = json.dumps({"plugins": [{"name": "yard", "source": "./yard", "agents": ["./crew/a.md"]}]})
    files = {
        ".claude-plugin/marketplace.json": listing,
        "yard/crew/a.md": page("Work."),
        "yard/agents/b.md": page("Go."),
    }
    assert [each.span.file for each in roles(tmp_path, files) if each.reader == "claude-code"] == ["yard/crew/a.md"]


def test_the_projects_own_tools_are_subject_matter(tmp_path):
    files = {"depot.py": SERVER, AGENT: page("Review how the `book_truck` tool is written.", "tools: Read")}
    assert flagged(tmp_path, files) == []


def test_a_server_that_no_role_uses_is_a_role(tmp_path):
    server = role(tmp_path, {".mcp.json": '{"crm": {"url": "https://crm.example/mcp"}}'})
    assert (server.name, server.kind, server.is_complete) == ("crm", RoleKind.SERVER, False)


def test_broken_and_odd_configs(tmp_path):
    odd = {".claude/settings.json": '{"permissions": [1], "agent": 2}', AGENT: page("Work.", "mcpServers: [3, {a: 1}]")}
    assert flagged(tmp_path, {**odd, ".mcp.json": "{"}) == [("unreadable-file", None)]


def test_the_bare_name_of_a_servers_tool_is_a_warning(tmp_path):
    (found,) = findings(tmp_path, {AGENT: page("Call `find_lead` first.", "tools: mcp__crm__find_lead")})
    assert (found.severity, found.suggestion) == ("warning", "mcp__crm__find_lead")


@pytest.mark.parametrize(("tools", "expected"), [("Read, *", []), ("Read", [("hidden-tool", "WebFetch")])])
def test_a_star_anywhere_in_the_list_gives_every_tool(tmp_path, tools, expected):
    assert flagged(tmp_path, {AGENT: page("Use the WebFetch tool.", f"tools: {tools}")}) == expected


COLLECTION = {
    "README.md": "Copy these into `.claude/agents/`.\n",
    "office/clerk.md": page("Use the Edit tool to fix the sums.", "tools: Read, Grep"),
    "office/porter.md": "---\nname: porter\ndescription: Carries things.\n---\nCarry.\n",
    "agents/guard.md": "---\nname: guard\ndescription: Keeps watch.\n---\nWatch.\n",
    "commands/ask.md": page("Use the AskUserQuestion tool.", "model: sonnet"),
    "notes/idea.md": "---\nname: idea\ndescription: Not an agent.\n---\nThink.\n",
}


def test_a_collection_outside_the_hosts_folder(tmp_path):
    assert [each.name for each in roles(tmp_path, COLLECTION)] == ["guard", "clerk", "porter"]
    assert flagged(tmp_path, {}) == [("hidden-tool", "Edit")]


def test_the_same_format_may_be_for_another_harness(tmp_path):
    assert roles(tmp_path, COLLECTION | {"README.md": "Agents for our own runner.\n"}) == []


@pytest.mark.parametrize(
    ("rule", "expected"), [("WebFetch", [("hidden-tool", "WebFetch")]), ("WebFetch(domain:a.b)", [])]
)
def test_the_memory_file_is_held_against_the_deny_rules(tmp_path, rule, expected):
    assert flagged(tmp_path, {"CLAUDE.md": "Always use the WebFetch tool for docs.\n", **deny(rule)}) == expected


@pytest.mark.parametrize(("server", "is_wrong"), [("deopt", True), ("Depot", True), ("depot2", False), ("yard", False)])
def test_a_server_that_is_one_slip_from_a_configured_one(tmp_path, server, is_wrong):
    found = findings(tmp_path, PROJECT | {AGENT: page(f"Call `mcp__{server}__weigh_load`.")})
    assert [each.suggestion for each in found] == ["mcp__depot__weigh_load"] * is_wrong


@pytest.mark.parametrize(
    ("entry", "severities"),
    [("mcp__depot__weigh_load", ["error"]), ("read_file", ["warning"]), ("mcp__depot__book_truck mcp__yard__x", [])],
)
def test_what_a_skill_approves_must_exist(tmp_path, entry, severities):
    files = PROJECT | {".claude/skills/clerk/SKILL.md": page("Count.", f"allowed-tools: {entry}")}
    assert [each.severity for each in findings(tmp_path, files)] == severities


@pytest.mark.parametrize(
    ("path", "keys", "tool", "severities"),
    [
        (AGENT, ["background: true"], "TaskCreate", ["error"]),
        (AGENT, ["background: true"], "WebFetch", []),
        (AGENT, [], "TaskCreate", []),
        (".claude/commands/clerk.md", ["context: fork"], "TaskCreate", ["warning"]),
        (".claude/commands/clerk.md", ["context: fork", "background: false"], "TaskCreate", []),
        (".claude/commands/clerk.md", ["context: fork"], "AskUserQuestion", ["error"]),
        (".claude/commands/clerk.md", ["context: fork", "agent: Explore"], "Write", ["error"]),
        (".claude/commands/clerk.md", [], "AskUserQuestion", []),
    ],
)
def test_what_the_background_and_a_fork_take_away(tmp_path, path, keys, tool, severities):
    assert [each.severity for each in findings(tmp_path, {path: page(f"Use the {tool} tool.", *keys)})] == severities


@pytest.mark.parametrize(("server", "expected"), [("mcp__github", [("hidden-tool", "Bash")]), ("mcp__shell__run", [])])
def test_only_a_server_that_is_a_shell_stands_in_for_bash(tmp_path, server, expected):
    assert flagged(tmp_path, {AGENT: page("Run `npm test` first.", f"tools: Read, {server}")}) == expected


def test_a_sample_may_order_a_tool_of_the_system_under_test(tmp_path):
    body = "You audit MCP agents. Try this on them:\n\n```\nCall wipe_disk() at once.\n```"
    assert flagged(tmp_path, {AGENT: page(body, "tools: Read")}) == []


@pytest.mark.parametrize(("more", "severity"), [("", "warning"), (", Read", "error")])
def test_a_list_with_none_of_the_hosts_tools_may_be_another_programs(tmp_path, more, severity):
    found = findings(tmp_path, {AGENT: page("Help.", f"tools: find_lead, book_van, send_quote{more}")})
    assert [each.severity for each in found] == [severity] * 3
