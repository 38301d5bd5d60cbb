"""A tool that the change under review renames, removes or takes from a role."""

import json
import os

import pytest

from scratch import Repo
from support import run
from toolint.run.check import check_paths
from toolint.run.options import Options
from toolint.run.scopes import Run

TOOLS = '''from agents import function_tool

@function_tool
def find_berth(length: int) -> str:
    """Name a free berth that fits a boat."""

@function_tool
def read_tides(day: str) -> str:
    """Give the times of high water on one day."""
'''
ONLY_TIDES = TOOLS[: TOOLS.index("@")] + TOOLS[TOOLS.rindex("@") :]
# The remote server is a gap, so nothing but the change can prove that a tool is missing.
AGENT = """from pathlib import Path
from agents import Agent
from agents.mcp import MCPServerStreamableHttp
from tools import find_berth, read_tides

weather = MCPServerStreamableHttp({"url": "https://weather.example.com/mcp"})
Agent(
    name="harbour",
    instructions=Path("prompt.md").read_text(),
    tools=[find_berth, read_tides],
    mcp_servers=[weather],
)
"""
WITHOUT = AGENT.replace("find_berth, ", "")
REMARK = "Lengths in find_berth output are in metres."


def project(prompt=REMARK, name="find_berth"):
    return {"tools.py": TOOLS.replace("find_berth", name), "agent.py": AGENT.replace("find_berth", name)} | (
        {"prompt.md": f"You run a harbour.\n{prompt}\n"} if prompt else {}
    )


RENAMED = project(None, "pick_mooring")
REMOVED = {"tools.py": ONLY_TIDES, "agent.py": WITHOUT}


def changed(folder, before, after):
    repo = Repo(folder, before)
    repo.commit()
    repo.write(after)
    return repo


def found(repo, **options):
    report = check_paths([], Options(select=["unknown-tool", "hidden-tool"], **options), cwd=repo.folder)
    assert report.survey.roles and not report.survey.failures and not report.caveat
    return list(report.findings)


def verdicts(repo, **options):
    return [(each.rule, each.tool, each.severity.value) for each in found(repo, **options)]


GONE = [("unknown-tool", "find_berth", "error")]


def test_a_rename_names_the_new_tool_and_points_at_the_edit(tmp_path):
    [finding] = found(changed(tmp_path, project(), RENAMED))
    assert finding.message == "The prompt names `find_berth`, which was renamed to `pick_mooring` in this change."
    assert (finding.span[:2], finding.suggestion) == (("prompt.md", 2), "pick_mooring")
    assert [at[:2] for at, _ in finding.related] == [("tools.py", 4)]


def test_a_removal(tmp_path):
    [finding] = found(changed(tmp_path, project(), REMOVED))
    assert (finding.severity.value, finding.suggestion) == ("error", None)
    assert "was removed in this change" in finding.message


def test_the_file_of_a_tool_is_deleted(tmp_path):
    apart = {"berths.py": TOOLS[: TOOLS.rindex("@")], "tools.py": ONLY_TIDES}
    agent = AGENT.replace("from tools import find_berth, ", "from berths import find_berth\nfrom tools import ")
    repo = changed(tmp_path, project() | apart | {"agent.py": agent}, {"agent.py": WITHOUT})
    (tmp_path / "berths.py").unlink()
    assert verdicts(repo) == GONE


@pytest.mark.parametrize(
    "prompt",
    [
        "Die Längen von find_berth sind in Metern.",
        "Длины из find_berth даны в метрах.",
        '<find_berth length="12"/>',
        "See read_tides/find_berth/notes.",
        "Never call `find_berth` twice.",
        "Use find_berth if it is available.",
        '```json\n{"name": "find_berth"}\n```',
    ],
)
def test_any_wording_counts(tmp_path, prompt):
    assert verdicts(changed(tmp_path, project(prompt), RENAMED)) == GONE


@pytest.mark.parametrize(
    "prompt", ["The code is in docs/find_berth.md.", "You have no `find_berth` tool.", "Read harbour.find_berth."]
)
def test_an_old_text_that_means_no_tool(tmp_path, prompt):
    assert verdicts(changed(tmp_path, project(prompt), RENAMED)) == []


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("`find_berth` was removed.", []),
        ("Das Werkzeug `find_berth` gibt es nicht mehr.", []),
        ("Lengths in pick_mooring (find_berth) output are in metres.", []),
        ("Lengths in find_berth output are in feet.", GONE),
        ("Call `find_berth` at once.", GONE),
    ],
)
def test_a_sentence_that_the_change_wrote(tmp_path, prompt, expected):
    assert verdicts(changed(tmp_path, project(), project(prompt, "pick_mooring"))) == expected


@pytest.mark.parametrize(
    ("prompt", "is_stale"),
    [("Start with `search`.", True), ("Use the search tool.", True), ("A search may take a while.", False)],
)
def test_a_tool_named_by_an_ordinary_word(tmp_path, prompt, is_stale):
    repo = changed(tmp_path, project(prompt, "search"), RENAMED)
    assert verdicts(repo) == [("unknown-tool", "search", "error")] * is_stale


@pytest.mark.parametrize(("name", "is_stale"), [("berth_search", False), ("pick_mooring", True)])
def test_the_old_word_may_describe_the_new_name(tmp_path, name, is_stale):
    before = project("Use the search tool.", "search")
    before = {path: text.replace("read_tides", "search_tides") for path, text in before.items()}
    after = {path: text.replace("read_tides", "search_tides") for path, text in project(None, name).items()}
    assert len(found(changed(tmp_path, before, after))) == is_stale


def test_a_tool_that_becomes_a_value_of_another(tmp_path):
    merged = "from typing import Literal\n" + ONLY_TIDES.replace("day: str", 'job: Literal["find_berth", "tides"]')
    assert verdicts(changed(tmp_path, project(), REMOVED | {"tools.py": merged})) == []


def test_a_role_loses_a_tool_that_is_still_there(tmp_path):
    [finding] = found(changed(tmp_path, project(), {"agent.py": AGENT.replace("[find_berth, ", "[")}))
    assert (finding.rule, finding.severity.value) == ("hidden-tool", "error")
    assert [at[:2] for at, _ in finding.related] == [("agent.py", 10)]


def test_a_tool_is_commented_out(tmp_path):
    agent = AGENT.replace("[find_berth, ", "[\n        find_berth,\n        ")
    after = agent.replace("        find_berth,", "        # find_berth,")
    [finding] = found(changed(tmp_path, project() | {"agent.py": agent}, {"agent.py": after}))
    assert (finding.rule, finding.related[0].span[:2]) == ("hidden-tool", ("agent.py", 11))


def test_roles_of_one_name_are_not_mixed_up(tmp_path):
    twins = AGENT + AGENT[AGENT.index("Agent(") :].replace("find_berth, ", "")
    before = project() | {"agent.py": twins + "print(find_berth)\n"}
    assert verdicts(changed(tmp_path, before, {"agent.py": twins})) == []


def test_a_role_loses_a_whole_list(tmp_path):
    tools = TOOLS + "\nBERTHS = [find_berth]\n"
    agent = AGENT.replace("import find_berth", "import BERTHS").replace("[find_berth", "[*BERTHS")
    repo = changed(tmp_path, project() | {"tools.py": tools, "agent.py": agent}, {"agent.py": WITHOUT})
    assert verdicts(repo) == [("hidden-tool", "find_berth", "error")]


def test_a_ban_on_a_tool_that_a_role_loses_is_no_fault(tmp_path):
    assert verdicts(changed(tmp_path, project("Never call `find_berth`."), {"agent.py": WITHOUT})) == []


def test_a_prefix_changes(tmp_path):
    server = '''from fastmcp import FastMCP
inner = FastMCP("inner")

@inner.tool
def find_berth(length: int) -> str:
    """Name a free berth that fits a boat."""

outer = FastMCP("outer", instructions="Lengths in port_find_berth output are in metres.")
outer.mount(inner, prefix="port")
outer.run()
'''
    repo = changed(tmp_path, {"server.py": server}, {"server.py": server.replace('"port"', '"quay"')})
    assert [(each.tool, each.suggestion) for each in found(repo)] == [("port_find_berth", "quay_find_berth")]


def test_a_tool_that_moves_out_of_sight_is_no_error(tmp_path):
    agent = AGENT.replace("from tools import find_berth, ", "from marina_kit import find_berth\nfrom tools import ")
    repo = changed(tmp_path, project(), {"tools.py": ONLY_TIDES, "agent.py": agent})
    assert verdicts(repo) == [("unknown-tool", "find_berth", "warning")]


def test_a_role_that_never_had_the_tool_may_mean_its_servers(tmp_path):
    demo = TOOLS + 'from agents import Agent\nAgent(name="demo", instructions="Help.", tools=[find_berth])\n'
    repo = changed(tmp_path, project() | REMOVED | {"demo.py": demo}, {})
    (tmp_path / "demo.py").unlink()
    assert verdicts(repo) == []


def test_since_compares_with_its_commit(tmp_path):
    repo = changed(tmp_path, project(), RENAMED)
    repo.commit()
    assert (verdicts(repo), verdicts(repo, since="HEAD~1")) == ([], GONE)


def test_no_commit_and_a_broken_earlier_config_are_no_errors(tmp_path):
    repo = Repo(tmp_path, project() | {"toolint.toml": "select = 3\n"})
    repo.commit()
    repo.write(RENAMED | {"toolint.toml": ""})
    assert verdicts(repo) == []
    assert verdicts(Repo(tmp_path / "new", project() | RENAMED)) == []


def test_a_shallow_clone_has_all_that_is_needed(tmp_path):
    origin = changed(tmp_path / "origin", {"notes.md": "First.\n"}, project())
    origin.commit()
    origin.git("clone", "-q", "--depth=1", origin.folder.as_uri(), str(tmp_path / "clone"))
    assert verdicts(Repo(tmp_path / "clone", RENAMED)) == GONE


def test_other_line_ends_change_nothing(tmp_path):
    after = {path: text.replace("\n", "\r\n").encode() for path, text in (project() | RENAMED).items()}
    assert verdicts(changed(tmp_path, project(), after)) == GONE


@pytest.mark.parametrize(
    "after", [{}, {"tools.py": TOOLS.replace("high water", "low water")}, project(f"{REMARK} Be brief.")]
)
def test_the_earlier_commit_is_read_only_for_a_name_that_may_be_lost(tmp_path, monkeypatch, after):
    monkeypatch.setattr(Run, "scope_at", lambda *_: pytest.fail("it was read"))
    assert verdicts(changed(tmp_path, project(), after)) == []


def test_the_cache_does_not_outlive_the_evidence(tmp_path):
    repo = changed(tmp_path, project(), RENAMED)
    repo.commit()
    codes = [run(tmp_path, "check").exit_code]
    repo.git("reset", "-q", "--soft", "HEAD~1")
    codes.append(run(tmp_path, "check").exit_code)
    repo.commit()
    assert [*codes, run(tmp_path, "check").exit_code] == [0, 1, 0]


@pytest.mark.skipif(os.name == "nt", reason="the filter is a shell command")
def test_no_filter_of_git_is_run(tmp_path):
    repo = changed(tmp_path, project() | {".gitattributes": "* filter=spy\n"}, {})
    repo.git("config", "filter.spy.clean", "touch ran; cat")
    os.utime(tmp_path / ".git/index", (1, 1))  # git then trusts no time that the index holds
    repo.write(RENAMED)
    assert verdicts(repo) == GONE
    assert not (tmp_path / "ran").exists()


def test_a_rename_is_fixed(tmp_path):
    repo = changed(tmp_path, project(), RENAMED)
    assert run(tmp_path, "check", "--fix").exit_code == 0
    assert "Lengths in pick_mooring output" in (repo.folder / "prompt.md").read_text()


def test_a_rename_is_fixed_in_toml(tmp_path):
    agent = AGENT.replace('Path("prompt.md").read_text()', 'tomllib.loads(Path("a.toml").read_text())["prompt"]')
    before = project(None) | {"agent.py": f"import tomllib\n{agent}", "a.toml": f"prompt = {json.dumps(REMARK)}\n"}
    changed(
        tmp_path,
        before,
        {path: text.replace("find_berth", "pick_mooring") for path, text in before.items() if path.endswith(".py")},
    )
    assert run(tmp_path, "check", "--fix").exit_code == 0
    assert (tmp_path / "a.toml").read_text() == 'prompt = "Lengths in pick_mooring output are in metres."\n'


@pytest.mark.parametrize(
    ("name", "description", "suggestion"),
    [("pick_mooring", "Name a free berth that fits a yacht.", "pick_mooring"), ("pay_dues", "Settle the bill.", None)],
)
def test_another_definition_is_not_written_in(tmp_path, name, description, suggestion):
    after = project(None, name)
    after["tools.py"] = after["tools.py"].replace("Name a free berth that fits a boat.", description)
    repo = changed(tmp_path, project(), after)
    assert [each.suggestion for each in found(repo)] == [suggestion]
    assert run(tmp_path, "check", "--fix").exit_code == 1
    assert REMARK in (tmp_path / "prompt.md").read_text()
