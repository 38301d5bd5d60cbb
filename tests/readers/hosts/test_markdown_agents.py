import json
import random

import pytest

from support import findings, flagged, report, role, roles, spelling, tool_names
from toolint.model import Severity

GEMINI, OPENCODE, COPILOT = ".gemini/agents/clerk.md", ".opencode/agents/clerk.md", ".github/agents/clerk.agent.md"
ERROR, WARNING = Severity.ERROR, Severity.WARNING


def page(body, *keys):
    return "\n".join(["---", "description: Keeps the books.", *keys, "---", body, ""])


def verdicts(folder, files):
    return [(each.rule, each.tool, each.severity) for each in findings(folder, files)]


@pytest.mark.parametrize(
    ("path", "reader"),
    [
        ("agents/clerk.agent.md", "copilot"),
        (".github/agents/clerk.md", "copilot"),
        (".opencode/agent/team/clerk.md", "opencode"),
        (GEMINI, "gemini-cli"),
        ("shop/agents/clerk.md", "gemini-cli"),
    ],
)
def test_a_file_is_known_by_its_path_and_without_a_list_may_have_any_tool(tmp_path, path, reader):
    files = {path: page("Call the `send_mail` tool."), "shop/gemini-extension.json": "{}"}
    (found,) = roles(tmp_path, files)
    assert (found.name, found.reader, found.is_complete) == ("clerk", reader, False)
    assert flagged(tmp_path, files) == []


@pytest.mark.parametrize(
    ("entry", "severity", "suggestion"),
    [
        ("grep_serch", ERROR, "grep_search"),
        ("ReadFile", ERROR, "read_file"),
        ("Bash", ERROR, "run_shell_command"),
        ("patch_file", WARNING, None),
    ],
)
def test_gemini_an_entry_is_an_error_only_if_plainly_misnamed(tmp_path, entry, severity, suggestion):
    (found,) = findings(tmp_path, {GEMINI: page("Count.", f"tools: [glob, {entry}]")})
    assert (found.rule, found.tool, found.severity, found.suggestion) == ("unknown-tool", entry, severity, suggestion)


def test_gemini_takes_former_names_and_servers(tmp_path):
    listed = "tools: [search_file_content, mcp_depot_count, mcp_yard_*]"
    found = role(tmp_path, {GEMINI: page("Call `grep_search` and the `mcp_yard_open` tool.", listed)})
    assert tool_names(found) == ["grep_search", "mcp_depot_count", "complete_task"]
    assert flagged(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Call `write_file` to save it.", [("hidden-tool", "write_file", ERROR)]),
        ("Call `invoke_agent` for the rest.", [("hidden-tool", "invoke_agent", ERROR)]),
        ("Run `git diff` first.", [("hidden-tool", "run_shell_command", ERROR)]),
        ("Use the `TodoWrite` tool to plan.", [("unknown-tool", "TodoWrite", ERROR)]),
        ("Use the `WebFetch` tool to read pages.", []),
        ("In Claude Code, use the `TodoWrite` tool.", []),
        ("Calling loadLevel twice is slow.", []),
    ],
)
def test_gemini_the_prompt_is_held_against_the_list(tmp_path, body, expected):
    assert verdicts(tmp_path, {GEMINI: page(body, "tools: [web_fetch, invoke_agent]")}) == expected


def test_files_that_a_host_does_not_load_are_no_roles(tmp_path):
    files = {GEMINI: page("Count.", "kind: remote"), ".gemini/agents/_draft.md": page("Count.")}
    assert roles(tmp_path, files | {OPENCODE: page("Count.", "disable: true")}) == []


@pytest.mark.parametrize(
    ("keys", "is_hidden"),
    [
        (["tools: {bash: false}"], True),
        (["permission: {bash: deny}"], True),
        (["permission: {'*': deny, read: allow}"], True),
        (["permission: {bash: {'git *': allow, '*': deny}}"], True),
        (["permission: {bash: {'*': deny, 'git *': allow}}"], False),
        (["permission: {'*': deny, bash: ask}"], False),
        (["tools: {bash: false}", "permission: {bash: allow}"], False),
        (["tools: {read: true}"], False),
        (["tools: [read]", "permission: 7"], False),
    ],
)
def test_opencode_the_last_rule_decides(tmp_path, keys, is_hidden):
    found = verdicts(tmp_path, {OPENCODE: page("Use the `bash` tool to run the tests.", *keys)})
    assert found == [("hidden-tool", "bash", ERROR)] * is_hidden


def test_opencode_one_switch_covers_every_way_to_edit(tmp_path):
    assert {"edit", "write", "apply_patch"}.isdisjoint(
        tool_names(role(tmp_path, {OPENCODE: page("", "tools: {write: false}")}))
    )


def test_opencode_the_projects_config_applies_unless_the_agent_overrides_it(tmp_path):
    config = {"opencode.jsonc": '{\n// offline\n"permission": {"webfetch": "deny",}, "port": {env:PORT}}'}
    body = "Use the `webfetch` tool."
    assert flagged(tmp_path, config | {OPENCODE: page(body)}) == [("hidden-tool", "webfetch")]
    assert flagged(tmp_path, {OPENCODE: page(body, "tools: {webfetch: true}")}) == []


def test_opencode_reads_the_agents_of_its_config(tmp_path):
    agents = {
        "clerk": {"prompt": "{file:./clerk.txt}", "tools": {"bash": False}},
        "scout": {"prompt": "Use the `grep` tool.", "permission": {"grep": "deny"}},
        "plan": {"model": "local/small"},
    }
    files = {"opencode.json": json.dumps({"agent": agents}), "clerk.txt": "Use the `bash` tool.\n"}
    assert flagged(tmp_path, files) == [("hidden-tool", "bash"), ("hidden-tool", "grep")]


def test_opencode_a_misnamed_switch_is_reported_but_not_a_tool_of_the_projects_own(tmp_path):
    files = {OPENCODE: page("Count.", "tools: {web_fetch: false, depot_count: false, list: true}")}
    (found,) = findings(tmp_path, files)
    assert (spelling(tmp_path, found.span), found.suggestion) == ("web_fetch", "webfetch")
    assert flagged(tmp_path, {".opencode/tools/web_fetch.ts": "export default {}\n"}) == []


def test_opencode_a_broken_config_is_named(tmp_path):
    (found,) = report(tmp_path, {OPENCODE: page("Count."), "opencode.json": '{"agent": '}).findings
    assert (found.rule, found.span.file) == ("unreadable-file", "opencode.json")


@pytest.mark.parametrize(
    ("listed", "severity"),
    [
        ("[read, search]", ERROR),
        ("[]", ERROR),
        ("[read, 'depot/*']", ERROR),
        ("[read, my-set]", WARNING),
        ("[read, 'edit/editFiles']", None),
        ("[editFiles]", None),
        ("Read, Write", None),
        ("['*']", None),
    ],
)
def test_copilot_any_name_of_a_group_gives_it(tmp_path, listed, severity):
    found = verdicts(tmp_path, {COPILOT: page("Use the `edit` tool to write the plan.", f"tools: {listed}")})
    assert found == ([("hidden-tool", "edit", severity)] if severity else [])


def test_copilot_passes_over_other_products_names_but_not_a_slip(tmp_path):
    listed = "tools: [serach, web_search, run_shell_command, terraform]"
    assert verdicts(tmp_path, {COPILOT: page("Count.", listed)}) == [("unknown-tool", "serach", ERROR)]


def test_a_bom_and_crlf_change_nothing(tmp_path):
    saved = "\ufeff" + page("Use the `edit` tool.", "tools: [read]").replace("\n", "\r\n")
    assert flagged(tmp_path, {COPILOT: saved.encode()}) == [("hidden-tool", "edit")]


@pytest.mark.parametrize("seed", range(12))
def test_any_value_under_any_key_is_read_without_a_failure(tmp_path, seed):
    chance = random.Random(seed)

    def value(depth=2):
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(["bash", "*", "deny", "", "[", "mcp__", "fork", "{file:}", 7, None, True, "読む"])
        inner = [value(depth - 1) for _ in range(chance.randrange(3))]
        return chance.choice([inner, {chance.choice([*keys, "*", "clerk"]): each for each in inner}])

    keys = ["name", "tools", "permission", "agent", "skills", "context", "background", "prompt", "mcp", "allowed-tools"]
    paths = [GEMINI, OPENCODE, COPILOT, ".claude/agents/clerk.md", ".claude/commands/clerk.md"]
    body = "Use the `bash` tool. Run `sh .claude/go.sh`. Use the `x-y` skill."
    files = {path: page(body, *(f"{key}: {json.dumps(value())}" for key in keys)) for path in paths}
    survey = report(tmp_path, files | {"opencode.json": json.dumps({key: value(3) for key in keys})}).survey
    assert not survey.failures
    assert set(paths) <= {each.span.file for each in survey.roles}
