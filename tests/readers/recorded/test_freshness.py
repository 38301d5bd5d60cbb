import json
import subprocess

import pytest

from recordings import chat, checked, edit, places, record, saved
from support import run, write

PROMPT = "You help the customers of a shop.\nCall `find_order` before you answer."
TOOLS = {"find_orders": "List the orders of one customer."}
MAIN = """
    package main

    const prompt = "You help the customers of a shop.\\n" +
        "Call `find_order` before you answer."

    var tools = []Tool{
        {Name: "find_orders", Description: "List the orders of one customer."},
    }
"""
ERROR = ("error", "unknown-tool", "main.go", 4)


@pytest.fixture
def project(tmp_path):
    record(tmp_path, {"main.go": MAIN, "README.md": PROMPT}, chat(PROMPT, TOOLS))
    assert places(checked(tmp_path)) == [ERROR]
    return tmp_path


def is_only_stale(report):
    return report["findings"] == [] and ["the recording is stale" in gap["reason"] for gap in report["gaps"]] == [True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`find_order`", "`find_orders`"),
        ("Call `find_order`", "Never call `find_order`"),
        ('answer."', 'answer, if you have that tool."'),
        ('answer."', 'answer." +\n" It may be missing."'),
        (' +\n    "Call', '\n    // "Call'),
        ('"find_orders"', '"find_order"'),
        ("Tool{\n", 'Tool{\n    {Name: "find_order", Description: "Give one order."},\n'),
        ("Tool{\n", "Tool{\n    orders.FindOrder,\n"),
    ],
)
def test_a_fault_that_may_have_been_mended_is_not_reported(project, old, new):
    edit(project, "main.go", old, new)
    assert is_only_stale(checked(project))
    assert "Run `toolint record` again." in run(project, "check").stdout


@pytest.mark.parametrize("name", ["order.go", "settings.yaml"])
def test_a_tool_may_have_been_added_in_a_new_file(project, name):
    assert is_only_stale(checked(project, files={name: 'register: "find_order"'}))


def test_a_recording_is_stale_once_its_source_is_gone(project):
    (project / "main.go").unlink()
    assert is_only_stale(checked(project))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("package main\n", "// The shop's agent.\n\npackage main\n", 6),
        ("package main\n", "package main\nfunc findOrders() int { return 1 }\n", 5),
        ('shop.\\n" +\n    "Call', "shop.\\nCall", 3),
        ("\n", "\r\n", 4),
    ],
)
def test_a_finding_follows_its_text_through_other_edits(project, old, new, line):
    edit(project, "main.go", old, new)
    report = checked(project)
    assert (places(report), report["gaps"]) == ([(*ERROR[:3], line)], [])


def test_a_finding_follows_its_text_into_another_file(project):
    (project / "main.go").rename(project / "agent.go")
    assert places(checked(project)) == [("error", "unknown-tool", "agent.go", 4)]


def test_a_baseline_and_a_saved_report_are_not_taken_for_new_code(project):
    (project / "report.json").write_text(json.dumps(checked(project)))
    run(project, "check", "--write-baseline", "known.json")
    assert places(checked(project)) == [ERROR]


def test_any_other_error_is_a_warning_once_the_code_has_changed(tmp_path):
    source = 'var t = Tool{Name: "find orders", Description: "List the orders of one customer."}\nvar on = true'
    record(tmp_path, {"main.go": source}, chat("Be brief.", {"find orders": TOOLS["find_orders"]}))
    assert places(checked(tmp_path)) == [("error", "invalid-schema", "main.go", 1)]
    edit(tmp_path, "main.go", "true", "false")
    [finding] = checked(tmp_path)["findings"]
    assert (finding["severity"], "may be stale" in finding["help"]) == ("warning", True)


def test_a_stale_recording_is_an_error_for_those_who_want_coverage_held(project):
    edit(project, "main.go", "`find_order`", "`find_orders`")
    assert [each[:2] for each in places(checked(project, "--select", "incomplete-role"))] == [
        ("error", "incomplete-role")
    ]


def test_an_uncommitted_edit_is_not_taken_for_the_loss_of_the_recorded_tools(tmp_path):
    prompt = "You help the customers of a shop. Call `find_orders` first. Use `find_orders` again if need be."
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    record(tmp_path, {"prompts/system.md": prompt, "main.go": MAIN}, chat(prompt, TOOLS))
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "-qm", "Record"], check=True)
    edit(tmp_path, "prompts/system.md", " Use `find_orders` again if need be.", "")
    assert is_only_stale(checked(tmp_path))


def test_a_fix_mends_the_prompt_file_and_never_the_recording(tmp_path):
    prompt = "You help the customers of a shop. Call `FindOrders` before you answer."
    record(tmp_path, {"prompts/system.md": prompt}, chat(prompt, TOOLS), chat("Call the `FindOrders` tool now.", TOOLS))
    before = saved(tmp_path)
    run(tmp_path, "check", "--fix")
    assert "`find_orders`" in (tmp_path / "prompts/system.md").read_text()
    assert saved(tmp_path) == before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<<<<<<< HEAD\n{}", "not valid JSON"),
        ("[]", "it needs `version` 1"),
        ('{"version": 2}', "upgrade toolint"),
        ('{"version": 1, "api": [], "source": {}, "request": {}}', "it needs `version` 1"),
        ('{"version": 1, "api": "gemini", "source": {"files": [1]}, "request": {}}', "it needs `version` 1"),
    ],
)
def test_a_broken_recording_is_reported_once(tmp_path, content, reason):
    record(tmp_path, {"toolint-requests/a.recorded.json": content}, chat("Be brief."))
    [finding] = checked(tmp_path)["findings"]
    assert (finding["rule"], reason in finding["message"]) == ("unreadable-file", True)


def test_a_recording_reads_nothing_outside_the_root(tmp_path):
    write(tmp_path, {"outside.go": MAIN})
    record(tmp_path / "project", {"main.go": MAIN}, chat(PROMPT, TOOLS))
    (tmp_path / "project/main.go").unlink()
    edit(tmp_path / "project", "toolint-requests/help-customers-shop.recorded.json", "../main.go", "../../outside.go")
    assert is_only_stale(checked(tmp_path / "project"))
