"""`toolint show --since`."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from scratch import Repo
from support import request, run, write
from toolint.model import Text
from toolint.project.files import Files
from toolint.report.changes import markdown
from toolint.report.changes import text as text_format
from toolint.run.compare.comparison import compare_paths
from toolint.run.compare.passages import hunks, of_text
from toolint.run.options import Options
from toolint.run.printable import Printable

TOOLS = """
from agents import function_tool

@function_tool
def find_order(number: str) -> str:
    "Find an order by its number."

@function_tool
def issue_refund(number: str) -> str:
    "Send the money for an order back."

@function_tool
def run_shell(command: str) -> str:
    "Run a command."
"""
HEAD = "import os\nimport plugins\nfrom pathlib import Path\nfrom agents import Agent\nfrom tools import *\n"


def agent(name="support", tools="[find_order, issue_refund]", prompt='"You help customers."'):
    return f'Agent(name="{name}", instructions={prompt}, tools={tools})\n'


def project(*agents, tools=TOOLS):
    return {"tools.py": tools, "agent.py": HEAD + "".join(agents or [agent()])}


def subagent(tools=None, name="reviewer"):
    listing = f"tools: {tools}\n" if tools else ""
    return {f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Reviews.\n{listing}---\nYou review code.\n"}


def changed(folder, before, after):
    """None deletes a file."""
    repo = Repo(folder, before)
    repo.commit()
    repo.write({path: text for path, text in after.items() if text is not None})
    for path in (path for path, text in after.items() if text is None):
        (folder / path).unlink()
    return folder


def shown(folder, *arguments):
    result = run(folder, "show", "--since", "HEAD", *arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def data(folder, *arguments):
    return json.loads(shown(folder, "--format", "json", *arguments))


def changes(folder, *arguments):
    roles = data(folder, *arguments)["roles"]
    return {role["name"]: [(it["kind"], it["subject"], it["certain"]) for it in role["changes"]] for role in roles}


def statuses(folder, *arguments):
    return [(role["name"], role["status"], role["certain"]) for role in data(folder, *arguments)["roles"]]


def diff(folder):
    return [line for role in data(folder)["roles"] for change in role["changes"] for line in change["diff"]]


def test_the_text_has_tools_diffs_and_tokens(tmp_path):
    tools = TOOLS.replace("by its number.", "by its code.").replace("find_order(number: str", "find_order(number: int")
    after = project(agent(tools="[find_order, run_shell]", prompt='"You help customers.\\nBe brief."'), tools=tools)
    text, _, tokens = shown(changed(tmp_path, project(), after)).partition("\ntokens of the first request\n")
    assert text == (
        "Since `HEAD`: 1 role changed.\n\n"
        "role support\n"
        "  + gains run_shell: Run a command.\n"
        "  - loses issue_refund\n"
        "  description of find_order:\n"
        "    - Find an order by its number.\n"
        "    + Find an order by its code.\n"
        "  schema of find_order:\n"
        '    - properties.number.type: "string"\n'
        '    + properties.number.type: "integer"\n'
        "  prompt:\n"
        "      You help customers.\n"
        "    + Be brief.\n"
    )
    assert re.fullmatch(r"  [+-]\d+  support \(\d+ -> \d+\)\n", tokens)


def test_the_json_has_the_documented_shape_and_the_tokens_of_show(tmp_path):
    changed(tmp_path, project(), {})
    [before] = [it for it in json.loads(run(tmp_path, "show", "--format", "json").stdout)["roles"] if it["prompt"]]
    write(tmp_path, project(agent(tools="[find_order, issue_refund, run_shell]")))
    [after] = json.loads(run(tmp_path, "show", "--format", "json").stdout)["roles"]
    assert data(tmp_path, "--role", "support") == {
        "version": 1,
        "since": "HEAD",
        "compared": 1,
        "roles": [
            {
                **{key: after[key] for key in ("id", "name", "reader", "file", "line", "complete")},
                "status": "changed",
                "certain": True,
                "tokens": {"before": before["tokens"]["total"], "after": after["tokens"]["total"], "partial": False},
                "changes": [
                    {
                        "kind": "tool-gained",
                        "subject": "run_shell",
                        "before": None,
                        "after": [{"exposure": "visible", "when": None}],
                        "certain": True,
                        "diff": ["+Run a command."],
                    }
                ],
            }
        ],
    }


FROM_FILE = project(agent(prompt='Path("p.md").read_bytes().decode()')) | {"p.md": "One.\nTwo.\n"}
TWINS = [agent("twin", prompt=f'"You are number {word}."') for word in ("one", "two", "three")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (project(), {}),
        (project(), project("\n\n# a note\n", agent())),
        (project(), {"agent.py": None, "moved.py": HEAD + agent()}),
        (project(), project(agent(tools="[issue_refund, find_order]"))),
        (project(), project('NAME = "customers"\n', agent(prompt='f"You help {NAME}."'))),
        (project(*TWINS), project(*reversed(TWINS))),
        (FROM_FILE, {path: text.replace("\n", "\r\n").encode() for path, text in FROM_FILE.items()}),
        (FROM_FILE, {"p.md": b"\nOne.  \nTwo."}),
        ({"a.json": request("Hello.", "find")}, {"a.json": None, "new/b.json": request("Hello.", "find")}),
    ],
    ids=["same", "line", "file", "order", "spelling", "namesakes", "crlf", "spaces", "named after its file"],
)
@pytest.mark.parametrize("form", ["text", "markdown"])
def test_no_change_is_one_line(tmp_path, before, after, form):
    [line] = shown(changed(tmp_path, before, after), "--format", form).splitlines()
    assert "no change in what" in line
    assert data(tmp_path)["roles"] == []


def test_no_change_admits_what_is_unknown(tmp_path):
    changed(tmp_path, project(agent(tools="[find_order, issue_refund, run_shell, *plugins.load()]")), {})
    assert shown(tmp_path) == "Since `HEAD`: no change in what 1 role sees, though the tools of 1 are not all known.\n"


def test_a_shared_change_is_told_once(tmp_path):
    def team(tools, rule):
        agents = (agent(f"a{n}", "COMMON", f'"You do task {n}.\\n" + RULE') for n in range(45))
        return project(f"COMMON = {tools}\nRULE = {rule!r}\n", *agents)

    changed(tmp_path, team("[find_order]", "Ask first."), team("[find_order, run_shell]", "Never ask."))
    for form in ("text", "markdown"):
        text = shown(tmp_path, "--format", form)
        assert [text.count(each) for each in ("gains run_shell", "+ Never ask.", "ll 45 roles")] == [1, 1, 1]
        assert "You do task" not in text  # no one role's context stands for all
    assert len(data(tmp_path)["roles"]) == 45


def test_roles_come_and_go_with_untracked_files(tmp_path):
    before = {"a.json": request("You sell shoes.", "find_shoes"), "b.json": request("You stay.", "wait")}
    changed(tmp_path, before, {"a.json": None, "c.json": request("Forecast the rain.", "get_weather")})
    assert statuses(tmp_path) == [("c", "added", True), ("a", "removed", True)]
    text = shown(tmp_path)
    assert "added: role c\n  + has get_weather\n" in text and "removed: role a\n  - had find_shoes\n" in text
    assert "Forecast" not in text and "+ Forecast the rain." in shown(tmp_path, "--role", "c")


def test_the_last_role_may_go_but_there_must_have_been_one(tmp_path):
    assert statuses(changed(tmp_path / "a", subagent("Read"), dict.fromkeys(subagent()))) == [
        ("reviewer", "removed", True)
    ]
    result = run(changed(tmp_path / "b", {"notes.txt": "x"}, {}), "show", "--since", "HEAD")
    assert (result.exit_code, result.stdout, "No agent role" in result.stderr) == (2, "", True)


def test_a_renamed_role_keeps_its_past_and_answers_to_both_names(tmp_path):
    changed(tmp_path, project(), project(agent("helpdesk", "[find_order]")))
    expected = {"helpdesk": [("name", None, True), ("tool-lost", "issue_refund", True)]}
    assert changes(tmp_path, "--role", "support") == changes(tmp_path, "--role", "helpdesk") == expected
    result = run(tmp_path, "show", "--since", "HEAD", "--role", "helpdsk")
    assert (result.exit_code, "helpdesk" in result.stderr) == (2, True)


def test_a_new_namesake_does_not_shift_the_others(tmp_path):
    changed(tmp_path, project(*TWINS[1:]), project(*TWINS))
    assert statuses(tmp_path) == [("twin", "added", True)]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_tool_becomes_conditional_and_back(tmp_path, is_reversed):
    sides = [project(), project(agent(tools='[find_order] + ([issue_refund] if os.getenv("PAY") else [])'))]
    states = ["always visible", "visible when PAY is set"]
    if is_reversed:
        sides.reverse(), states.reverse()
    assert "! issue_refund: was {}, now {}".format(*states) in shown(changed(tmp_path, *sides))


def test_a_tool_goes_behind_tool_search(tmp_path):
    def body(**more):
        tool = {"name": "get_weather", "description": "Gets the weather.", "input_schema": {"type": "object"}, **more}
        search = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
        return {"r.json": json.dumps({"model": "claude", "system": "Help.", "messages": [], "tools": [search, tool]})}

    changed(tmp_path, body(), body(defer_loading=True))
    assert "! get_weather: was always visible, now hidden behind tool search" in shown(tmp_path)


def test_a_gap_makes_an_absence_uncertain(tmp_path):
    known, unknown = project(), project(agent(tools="[find_order, run_shell, *plugins.load()]"))
    assert changes(changed(tmp_path / "a", known, unknown))["support"] == [
        ("tool-gained", "run_shell", True),
        ("tool-lost", "issue_refund", False),
        ("gap", "tools", True),
    ]
    assert "may have lost issue_refund" in shown(tmp_path / "a") and "loses" not in shown(tmp_path / "a")
    assert changes(changed(tmp_path / "b", unknown, known))["support"][:2] == [
        ("tool-gained", "issue_refund", False),
        ("tool-lost", "run_shell", True),
    ]


def test_a_tool_that_was_defined_nowhere_is_surely_gained(tmp_path):
    before = project(agent(tools="[find_order, *plugins.load()]"), tools=TOOLS.replace("run_shell", "other"))
    after = project(agent(tools="[find_order, run_shell, *plugins.load()]"))
    assert changes(changed(tmp_path, before, after))["support"] == [("tool-gained", "run_shell", True)]


def test_a_schema_that_is_no_longer_known_loses_no_parameters(tmp_path):
    def side(schema):
        tool = f'{{"name": "find", "description": "Finds.", "input_schema": {schema}}}'
        call = f'anthropic.Anthropic().messages.create(model="m", system="Help.", messages=[], tools=[{tool}])'
        return {"app.py": f"import anthropic, plugins\n{call}\n"}

    changed(tmp_path, side({"type": "object", "properties": {"city": {"type": "string"}}}), side("plugins.schema()"))
    assert "? schema of find: was known, now unknown" in shown(tmp_path)
    assert "city" not in shown(tmp_path)


def test_rival_branches_under_a_tangle_of_tests_stay_apart(tmp_path):
    prompt = '"Be " + ("kind" if plugins.a() and plugins.b() else "curt") + "."'
    assert diff(changed(tmp_path, project(), project(agent(prompt=prompt))))[1].count("{end}") == 2


def test_a_terminal_marks_a_continued_line(tmp_path):
    changed(tmp_path, {"a.json": request("Old.", "find")}, {"a.json": request("Very " * 20 + "new.", "find")})
    lines = click.unstyle(text_format.rendered(compare_paths((), "HEAD", Options(), cwd=tmp_path), width=60)).split(
        "\n"
    )
    assert [line[:7] for line in lines if "Very" in line] == ["    + V", "    +: "]
    assert max(map(len, lines)) <= 60


def test_a_role_in_a_file_that_broke_is_not_surely_removed(tmp_path):
    changed(tmp_path, project(), {"agent.py": HEAD + agent() + "def (\n"})
    assert ("support", "removed", False) in statuses(tmp_path)
    assert "perhaps removed: role support" in shown(tmp_path)


def test_a_subagent_without_its_list_inherits_everything(tmp_path):
    found = changes(changed(tmp_path / "a", subagent("Read, Grep"), subagent()))["reviewer"]
    assert {("inherits", None, True), ("tool-gained", "Bash", True), ("tool-gained", "Write", True)} <= set(found)
    assert "so it inherits" in shown(tmp_path / "a")
    back = changes(changed(tmp_path / "b", subagent(), subagent("Read, Grep")))["reviewer"]
    assert ("tool-lost", "Bash", True) in back and ("inherits", None, True) not in back


def test_the_shorter_branch_of_a_prompt_counts(tmp_path):
    def side(word):
        return project(agent(prompt=f'"Hello.\\n" + ("Explain every step at length." if os.getenv("V") else "{word}")'))

    [removed, added] = [line for line in diff(changed(tmp_path, side("Hush."), side("Shout."))) if line[0] != " "]
    assert "{if V is unset}Hush.{end}" in removed and "{if V is unset}Shout.{end}" in added


def test_paths_narrow_both_sides(tmp_path):
    before = {"a/one.json": request("One.", "find"), "b/two.json": request("Two.", "look")}
    after = {"b/two.json": request("Two, and more.", "look"), "c/three.json": request("Three.", "draw")}
    changed(tmp_path, before, after)
    assert [statuses(tmp_path, path) for path in "abc"] == [[], [("two", "changed", True)], [("three", "added", True)]]


def test_a_role_that_stops_reading_the_path_is_not_removed(tmp_path):
    before = project(agent(prompt='Path("prompts/p.md").read_text()')) | {"prompts/p.md": "Old words."}
    assert statuses(changed(tmp_path, before, project()), "prompts")[0] == ("support", "changed", True)


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_a_changed_secret_is_reported_and_stays_hidden(tmp_path, form):
    def side(secret):
        prompt = 'f"Sign in with {PASSWORD}.\\n" + ("api_key: " if os.getenv("A") else "name: ") + ' + repr(secret * 2)
        tools = TOOLS.replace("find_order(number: str", f'find_order(number: str, token: str = "t{secret}"')
        return project(f'PASSWORD = "{secret}"\n', agent(prompt=prompt), tools=tools)

    text = shown(changed(tmp_path, side("hunter22"), side("swordf15")), "--format", form)
    assert "Sign in with ********." in text and "properties.token.default" in text
    assert "hunter" not in text and "swordf" not in text


HOSTILE = "```\n````\n</details><img src=x> @octocat [a](b) #1\n::error::x ##[error]\n\x1b[2J\u202e\U000e0041\rend"


def hostile(folder):
    after = {"a.json": request(f"{HOSTILE}\nNew.\n{HOSTILE}", "find", "<b>@all```")}
    after |= {"b.py": HEAD + f"Agent(name={HOSTILE!r}, instructions='Hi there.', tools=[])\n"}
    return changed(folder, {"a.json": request("```\nOld.\n::error::y", "find")}, after)


def test_a_users_text_stays_text_in_markdown(tmp_path):
    page = MarkdownIt().render(shown(hostile(tmp_path), "--format", "markdown"))
    assert "@octocat" in page and "+ New." in page
    outside = re.sub(r"(?s)<code[^>]*>[^<]*</code>", "", page)
    assert not re.search(r"@|#1|<img|<b>|<a |`", outside)
    assert outside.count("<details") == outside.count("</details>")


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_a_users_text_commands_no_terminal_or_runner(tmp_path, form):
    text = shown(hostile(tmp_path), "--format", form)
    assert not re.search(r"(?m)[\x00-\x09\x0b-\x1f\u202e\U000e0041]|^\s*::|##\[", text)


def test_one_word_in_a_long_line_is_easy_to_find(tmp_path):
    line = " ".join(f"word{number}" for number in range(400))
    changed(tmp_path, {"a.json": request(line, "find")}, {"a.json": request(line.replace("word200", "never"), "find")})
    text = shown(tmp_path)
    assert "word200" in text and "never" in text and "word100" not in text
    assert diff(tmp_path)[0] == f"-{line}"


def test_a_long_diff_is_cut_unless_its_role_is_named(tmp_path):
    lines = "\n".join(f"Rule {number}." for number in range(500))
    changed(tmp_path, {"a.json": request("Old.", "find")}, {"a.json": request(lines, "find")})
    assert "@@ and 441 more changed lines" in shown(tmp_path) and "--role NAME" in shown(tmp_path)
    assert "Rule 499." in shown(tmp_path, "--role", "a")


@pytest.mark.parametrize("room", [300, 1000, 4000, 20_000])
def test_markdown_fits_its_room_and_keeps_the_tools_longest(tmp_path, room):
    before = {f"r{n}.json": request("Old.", "find") for n in range(6)}
    after = {name: request(f"{name} 好\n" * 300, "find", "run_shell") for name in before}
    comparison = compare_paths((), "HEAD", Options(), cwd=changed(tmp_path, before, after))
    text = markdown.rendered(comparison, room=room)
    assert len(text.encode()) <= room and text.count("```") % 2 == 0
    assert "gains run_shell" in text or room == 300
    assert "lack of room" in text or "more changed lines" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--format", "markdown"], "needs `--since REF`"),
        (["--since", "HEAD", "--format", "html"], "no html format"),
        (["--since", "nowhere"], "no commit `nowhere`"),
        (["--since", ""], "empty name"),
        (["--since=--all"], "no commit"),
        (["--since", "HEAD", "gone"], "no file or folder"),
    ],
)
def test_bad_usage_is_explained(tmp_path, arguments, words):
    result = run(changed(tmp_path, project(), {}), "show", *arguments)
    assert (result.exit_code, result.stdout, words in result.stderr) == (2, "", True)


def test_a_commit_that_cannot_be_had_or_read_is_an_error(tmp_path):
    def error(folder, ref="HEAD"):
        result = run(folder, "show", "--since", ref)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr

    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a.json").write_text(request("Hi.", "find"))
    assert "needs a git repository" in error(tmp_path / "plain")
    broken = changed(tmp_path / "repo", project() | {"toolint.toml": "nonsense = ["}, {"toolint.toml": ""})
    assert "`HEAD` could not be read" in error(broken)
    (repo := Repo(broken)).commit()
    repo.git("clone", "-q", "--depth=1", broken.as_uri(), str(tmp_path / "shallow"))
    assert "fetch-depth: 0" in error(tmp_path / "shallow", "HEAD~1")


def test_the_cache_changes_nothing(tmp_path):
    changed(tmp_path, project(), project(agent(tools='[run_shell] if os.getenv("A") else [find_order]')))
    assert shown(tmp_path) == shown(tmp_path) == shown(tmp_path, "--no-cache")


def test_check_loads_none_of_this(tmp_path):
    code = "import sys; from toolint.cli import cli; cli(['check', '--since', 'HEAD'], standalone_mode=False);"
    code += (
        "print([name for name in sys.modules if name.startswith(('toolint.run.compare', 'toolint.report.changes'))])"
    )
    folder = changed(tmp_path, project(), project(agent(tools="[]", prompt='"Call `find_order`."')))
    assert subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True).stdout.endswith(b"[]\n")


def test_a_diff_accounts_for_every_line(tmp_path):
    chance, printable = random.Random(1), Printable(Files(tmp_path))
    for _ in range(300):
        old, new = ([f"line {chance.randrange(5)}" for _ in range(chance.randrange(12))] for _ in "ab")
        sides = [[of_text(Text.plain("\n".join(lines)), printable)] for lines in (old, new)]
        whole = [line for hunk in hunks(*sides, context=99) for line in hunk]
        assert bool(whole) == (old != new)
        if whole:
            assert [[text for sign, text in whole if sign != other] for other in "+-"] == [old, new]
        close = hunks(*sides)
        assert [line for hunk in close for line in hunk if line.sign != " "] == [it for it in whole if it.sign != " "]
        for hunk in close:
            assert "\n".join(text for sign, text in hunk if sign != "-") in "\n".join(new)


def test_random_edits_are_reported_exactly(tmp_path):
    chance, names = random.Random(2), ["find_order", "issue_refund", "run_shell"]
    for case in range(8):
        old, new = ({f"r{n}": set(chance.sample(names, chance.randint(1, 3))) for n in range(4)} for _ in "ab")
        sides = []
        for side in (old, new):
            agents = [agent(name, f"[{', '.join(sorted(side[name]))}]") for name in chance.sample(sorted(side), 4)]
            sides.append(project(*agents, agent("all", f"[{', '.join(names)}]")))
        assert changes(changed(tmp_path / str(case), *sides)) == {
            name: [("tool-gained", tool, True) for tool in sorted(new[name] - old[name])]
            + [("tool-lost", tool, True) for tool in sorted(old[name] - new[name])]
            for name in old
            if old[name] != new[name]
        }


def test_the_example_in_the_manual_is_true(tmp_path):
    def team(prompt, own, extra):
        billing = agent("billing", f"[find_order{extra}]", '"You send invoices."')
        return project(billing, agent("sales"), agent(tools=f"[find_order{own}{extra}]", prompt=repr(prompt)))

    before = team("You help customers.\nAsk before you refund.", ", issue_refund", "")
    after = team("You help customers.\nNever refund.", "", ", run_shell")
    output = shown(changed(tmp_path, before, after)).replace("`HEAD`", "`main`")
    assert f"```text\n{output}```" in (Path(__file__).parents[2] / "docs/reference/cli.md").read_text(encoding="utf-8")
