"""A file that was named, or that looks like an agent's, is checked or is reported with the cause."""

import json
import subprocess

import pytest

from support import flagged, report, request, write
from toolint.project import limits

TOOL = '''
from pathlib import Path
from agents import Agent, function_tool

@function_tool
def find_orders(email: str) -> str:
    """List the orders of a customer, newest first."""
    return email
'''
GOOD = {"good.json": request("Call `find_orders`.", "find_orders")}
STALE = request("Call `find_order`.", "find_orders")
FOUND = [("unknown-tool", "find_order")]
YAML = "name: a\nsystem_prompt: Call `find_order`.\ntools: [find_orders]\n"
SUBAGENT = "---\nname: rev\ndescription: Reviews code\ntools: Read\n---\nUse the Bash tool to run tests.\n"


def agent(instructions="'Call `find_order`.'"):
    return f"{TOOL}\na = Agent(name='a', instructions={instructions}, tools=[find_orders])\n"


def told(folder, files, *paths):
    """What the report says of each file, as a finding or a gap."""
    found = report(folder, {**GOOD, **files}, *paths)
    gaps = {each.gap.span.file: each.gap.reason for each in found.survey.gaps}
    return gaps | {each.span.file: each.message for each in found.findings}


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", YAML + "  model: [x\n", "YAML"),
        ("a.yaml", YAML.encode("utf-16"), "UTF-8"),
        ("a.yaml", (YAML + "# café").encode("latin-1"), "UTF-8"),
        ("a.py", agent().encode("utf-16"), "UTF-8"),
        ("a.py", agent("'Dear {{ name }}'") + "def broken(:\n", "not valid Python"),
        ("a.py", agent() + "{% if more %}\n", "template"),
        ("a.ipynb", json.dumps({"cells": [{"source": agent().splitlines(True)}]})[:-1], "JSON"),
        ("a.yaml", YAML + "# padding\n" * 20_000, "find_order"),
    ],
    ids=range(8),
)
def test_what_looks_like_an_agent_is_never_passed_over(tmp_path, name, content, cause):
    assert cause in told(tmp_path, {name: content})[name]


def test_other_files_are_passed_over_in_silence(tmp_path):
    assert not told(tmp_path, {"a.yaml": "jobs: [x\n", "b.ipynb": "{}", "c.bin": b"\0\xff", "d.py": "x = 1\n"})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.go", "package main\n", "finds no roles in `.go` files"),
        ("a.py", "x = 1\n", "no role is defined in it"),
        ("a.py", "def broken(:\n", "not valid Python"),
        ("a.yaml", "jobs: [x\n", "YAML"),
        ("a.txt", b"caf\xe9", "UTF-8"),
    ],
)
def test_a_named_file_that_nothing_uses_is_told_with_the_cause(tmp_path, name, content, cause):
    assert cause in told(tmp_path, {name: content}, "good.json", name)[name]


def test_a_named_prompt_or_config_is_not_told(tmp_path):
    files = {"a.py": agent("Path('p.md').read_text()"), "p.md": "Help.", "toolint.toml": ""}
    assert not told(tmp_path, files, "p.md", "toolint.toml")


def test_a_file_past_the_size_limit_is_told(tmp_path):
    padding = b"#" * limits.MAX_FILE_BYTES
    said = told(tmp_path, {"a.yaml": YAML.encode() + padding, "rows.json": b'{"rows": 1}' + padding})
    assert list(said) == ["a.yaml"] and "larger than" in said["a.yaml"]


def test_a_folder_past_the_depth_limit_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr("toolint.project.memo_store.MAX_FOLDER_DEPTH", 2)
    assert "levels deep" in told(tmp_path, {"a/b/c/d.json": STALE})["a/b/c"]


def test_python_that_is_mostly_data_is_refused_before_it_is_parsed(tmp_path):
    rows = "ROWS = [" + "1," * limits.MAX_CODE_CHARACTERS + "]\n"
    assert "MiB of code" in told(tmp_path, {"a.py": agent() + rows})["a.py"]


@pytest.mark.parametrize(
    ("reading", "encoding"),
    [
        ("Path('p.md').read_text(encoding='cp1252')", "cp1252"),
        ("Path('p.md').read_text('utf-16')", "utf-16"),
        ("open('p.md', encoding='latin-1').read()", "latin-1"),
        ("open('p.md', errors='replace').read()", "latin-1"),
        ("open('p.md', 'rb').read().decode('cp1252')", "cp1252"),
        ("Path('p.md').read_bytes().decode('utf-16')", "utf-16"),
    ],
)
def test_the_encoding_that_the_code_gives_is_honoured(tmp_path, reading, encoding):
    assert flagged(tmp_path, {"a.py": agent(reading), "p.md": "Café. Call `find_order`.".encode(encoding)}) == FOUND


def test_no_encoding_is_guessed(tmp_path):
    files = {"a.py": agent("Path('p.md').read_text()"), "p.md": "Café. Call `find_order`.".encode("latin-1")}
    assert "not valid UTF-8" in told(tmp_path, files)["p.md"]


def test_an_encoding_that_is_unknown_is_no_error(tmp_path):
    files = {"a.py": agent("Path('p.md').read_text(input())"), "p.md": "Café.".encode("latin-1")}
    assert flagged(tmp_path, files) == []


def test_git_says_what_is_ignored(tmp_path):
    git(tmp_path, "init")
    names = ["tracked.json", "untracked.json", "excluded.json"]
    write(tmp_path, {".gitignore": "*tracked.json\n", ".git/info/exclude": "excluded.json\n"})
    write(tmp_path, dict.fromkeys(names, STALE))
    git(tmp_path, "add", "-f", "tracked.json")
    assert list(told(tmp_path, {})) == ["tracked.json"]


def test_a_skill_called_test_is_a_skill(tmp_path):
    skill = "---\nname: test\ndescription: Runs the tests\n---\nUse the `bash` tool.\n"
    found = report(tmp_path, {".claude/skills/test/SKILL.md": skill, "tests/a.json": STALE})
    assert {role.span.file for role in found.survey.roles} == {".claude/skills/test/SKILL.md"}


def test_a_link_inside_the_root_is_followed_and_the_finding_is_in_the_real_file(tmp_path):
    write(tmp_path, {"shared/agents/rev.md": SUBAGENT, ".claude/settings.json": "{}"})
    (tmp_path / ".claude/agents").symlink_to("../shared/agents")
    (tmp_path / "shared/up").symlink_to("..")
    assert [(each.rule, each.span.file) for each in report(tmp_path, {}).findings] == [
        ("hidden-tool", "shared/agents/rev.md")
    ]
    ignoring = {"toolint.toml": '[per-path-ignores]\n".claude/agents/*" = ["hidden-tool"]\n'}
    assert not report(tmp_path, ignoring).findings


def test_a_link_to_a_skill_makes_no_second_one(tmp_path):
    write(tmp_path, {"skills/a/SKILL.md": "---\nname: a\ndescription: Helps\n---\nHelp.\n"})
    (tmp_path / "more").symlink_to("skills")
    assert [role.span.file for role in report(tmp_path, {}).survey.roles] == ["skills/a/SKILL.md"]


def test_a_link_out_of_the_root_is_told_and_not_followed(tmp_path):
    write(tmp_path / "outside", {"rev.md": SUBAGENT})
    write(tmp_path / "root", {".claude/settings.json": "{}"}).joinpath(".claude/agents").symlink_to("../../outside")
    assert "outside the project" in told(tmp_path / "root", {})[".claude/agents"]


def test_a_pointer_of_git_lfs_is_named_as_one_and_is_no_error(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"
    files = {"a.py": agent("Path('system.md').read_text()"), "system.md": pointer}
    [finding] = report(tmp_path, files).findings
    assert (finding.severity, "Git LFS" in finding.message) == ("warning", True)
