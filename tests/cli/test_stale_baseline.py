import json

import pytest

from scratch import Repo
from support import run

READ = ("check", "--baseline", "known.json")


def agent(*tools):
    text = " ".join(f"Call the `{tool}` tool." for tool in tools)
    return f'from agents import Agent\nAgent(name="clerk", instructions="Be kind. {text}")\n'


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path, {"a/x.py": agent("issue_refund"), "b/y.py": agent("close_ticket"), "c.py": agent()})
    run(tmp_path, "check", "--write-baseline", "known.json")
    repo.commit()
    return repo


def stale(repo, *options):
    """Also asks the cache."""
    outputs = {run(repo.folder, *READ, "--format", "json", *options, *more).stdout for more in ([], [], ["--no-cache"])}
    assert len(outputs) == 1
    return [(each["file"], each["subject"]) for each in json.loads(outputs.pop()).get("stale_baseline", ())]


def test_a_mended_finding_is_told_and_the_run_passes(repo):
    assert stale(repo) == []
    repo.write({"a/x.py": agent()})
    assert stale(repo) == stale(repo, "a") == stale(repo, "--since", "HEAD") == [("a/x.py", "issue_refund")]
    for form in ("text", "github"):
        result = run(repo.folder, *READ, "--format", form)
        assert result.exit_code == 0
        assert "no longer found:\n  - a/x.py: unknown-tool `issue_refund`\n" in result.stdout
        assert "--write-baseline" in result.stdout
    run(repo.folder, "check", "--write-baseline", "known.json")
    assert stale(repo) == []


@pytest.mark.parametrize(
    "options", [("b",), ("c.py",), ("--select", "vague-description"), ("--ignore", "unknown-tool")]
)
def test_what_was_not_checked_is_not_stale(repo, options):
    assert stale(repo, *options) == []
    repo.write({"a/x.py": agent()})
    assert stale(repo, *options) == []


def test_what_since_sets_aside_is_not_stale(repo):
    assert stale(repo, "--since", "HEAD") == []


def test_a_deleted_file_is_stale_only_under_the_named_paths(repo):
    assert stale(repo) == []
    (repo.folder / "a/x.py").unlink()
    assert (stale(repo), stale(repo, "b")) == ([("a/x.py", "issue_refund")], [])


@pytest.mark.parametrize(
    "change",
    [
        {"toolint.toml": 'exclude = ["a"]'},
        {"a/x.py": agent("issue_refund") + "("},
        {"a/x.py": agent("a_b").encode("utf-16")},
    ],
)
def test_a_file_that_was_left_out_proves_nothing(repo, change):
    repo.write(change)
    assert stale(repo) == []


def test_a_warning_that_became_an_error_is_not_stale(repo):
    file = repo.folder / "known.json"
    file.write_text(file.read_text().replace('"error"', '"warning"'))
    assert stale(repo) == []


def test_an_ignore_comment_is_not_judged_without_its_rule(repo):
    repo.write({"c.py": agent() + "x = 1  # toolint: ignore[unknown-tool]\n"})
    run(repo.folder, "check", "--write-baseline", "known.json")
    assert "unused-ignore" in (repo.folder / "known.json").read_text()
    assert stale(repo, "--ignore", "unknown-tool") == []


def test_many_and_odd_entries_stay_short_and_inert(repo):
    files = ["\x1b[2J", "a\0b", "../x", "/x", "", "\ud800", *map(str, range(20))]
    rows = [[file, "unknown-tool", "password=hunter2", "error", ""] for file in files]
    repo.write({"known.json": json.dumps({"toolint-baseline": 1, "findings": rows})})
    text = run(repo.folder, *READ).stdout
    assert "more, which `--format json` lists" in text
    assert not any(each in text + str(stale(repo)) for each in ("\x1b", "\0", "hunter2"))
