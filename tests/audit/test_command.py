import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from runs import audit, did, found, lines, outcomes, pairs, result, said, session, system, together, tool, user
from support import run
from toolint.audit import ledger
from toolint.audit.logs import requests

STORY = Path(__file__).parents[2] / "examples" / "dumb-model"
ASK = user("Go.")
BROKEN = [did("send_fax", "Error: no line", {"n": n}) for n in range(10)]
LOG = session("calm", ASK, did("read"), said("I did not need send_fax.")) + session("storm", ASK, BROKEN, did("read"))
PROJECT = {
    "app/agent.py": '''
        from agents import Agent, function_tool

        @function_tool
        def read(path: str) -> str:
            """Read one of the office's files."""

        @function_tool
        def send_fax(number: str) -> str:
            """Send a page to a fax number."""

        @function_tool
        def shred_paper(path: str) -> str:
            """Destroy a paper for good."""

        clerk = Agent(name="clerk", instructions="Be brief. Call shred_paper last.", tools=[read, send_fax])
    ''',
}
JOINED = ["--project", "app"]


def command(folder, *arguments, log=LOG, files=None):
    return run(folder, "audit", "run.jsonl", *arguments, files={"run.jsonl": lines(log), **(files or {})})


def places(findings):
    return [
        (each["file"], each["line"], [(note["file"], note["line"]) for note in each["related"]]) for each in findings
    ]


def test_the_json_has_the_split_for_all_for_each_tool_and_for_each_session(tmp_path):
    output = audit(tmp_path, LOG)
    nothing = dict.fromkeys(("ok", "malformed", "invalid", "unknown", "failed", "unanswered"), 0)
    assert (output["version"], output["sessions"], output["calls"]) == (1, 2, 12)
    assert output["outcomes"] == nothing | {"ok": 2, "failed": 10}
    assert output["by_tool"][1] == {"tool": "send_fax", "calls": 10} | nothing | {"failed": 10}
    assert output["by_session"][0] == {"session": "calm", "calls": 1} | nothing | {"ok": 1}
    assert [(each["rule"], each["severity"], each["tool"], each["session"]) for each in output["findings"]] == [
        ("broken-tool", "error", "send_fax", None),
        ("failure-burst", "warning", "send_fax", "storm"),
    ]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 1),
        (["--ignore", "broken-tool"], 0),
        (["--select", "failure-burst"], 0),
        (["--select", "failure-burst", "--fail-on", "warning"], 1),
        (["--session", "calm"], 0),
        (["--tool", "read"], 0),
    ],
)
def test_exit_codes(tmp_path, arguments, code):
    assert command(tmp_path, *arguments).exit_code == code


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.jsonl"], "no file or folder `gone.jsonl`"),
        (["--workspace", "gone"], "no folder `gone`"),
        (["--project", "gone"], "no file or folder `gone`"),
        (["--project", ".git"], "No agent role or tool was found"),
        (["--session", "storn"], "`storm`"),
        (["--select", "broken-tools"], "`broken-tool`"),
    ],
)
def test_a_job_that_cannot_be_done_exits_2(tmp_path, arguments, words):
    done = command(tmp_path, *arguments)
    assert (done.exit_code, words in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("content", [b"", b"[]", b'{"rows": [1]}', b"just words\n", bytes(range(256))])
def test_a_log_with_no_message_is_no_pass(tmp_path, content):
    done = run(tmp_path, "audit", "log", files={"log": content})
    assert (done.exit_code, done.stdout) == (2, "")
    assert "log: it has no message in a shape that toolint knows." in done.stderr


def test_a_log_that_cannot_be_opened_does_not_stop_the_rest(tmp_path):
    done = command(tmp_path, "bad.gz", files={"bad.gz": b"not zipped"})
    assert (done.exit_code, "Audited 12 calls" in done.stdout, "bad.gz: Not a gzipped" in done.stdout) == (
        2,
        True,
        True,
    )


def test_a_session_is_printed_in_the_order_of_its_calls(tmp_path):
    made, *answers = together(did("read", "ok", {"path": "a"}), did("list", "Error: down"))
    log = session("s", ASK, made, answers[::-1]) + session("t", did("other"))
    assert command(tmp_path, "--session", "s", log=log).stdout.startswith(
        '#  Tool  Outcome  Arguments\n1  read  ok       {"path": "a"}\n2  list  failed   {} -> "Error: down"\n'
    )
    output = audit(tmp_path, log, options=["--session", "s"])
    assert ([each["tool"] for each in output["timeline"]], output["calls"], output["sessions"]) == (
        ["read", "list"],
        2,
        1,
    )


def test_a_tool_is_counted_by_its_calls_and_not_by_its_mentions(tmp_path):
    assert "`send_fax` was called 10 times in 1 session." in command(tmp_path, "--tool", "send_fax").stdout
    assert "`sendFax` was never called.\n  Did you mean `send_fax`?" in command(tmp_path, "--tool", "sendFax").stdout
    assert outcomes(audit(tmp_path, LOG, options=["--tool", "read"])) == {"ok": 2}


def test_with_a_project_a_finding_points_at_the_definition(tmp_path):
    findings = found(tmp_path, "broken-tool", LOG, options=JOINED, files=PROJECT)
    assert places(findings) == [("app/agent.py", 8, [("run.jsonl", 6)])]


def test_with_a_project_a_rejected_call_points_at_the_order(tmp_path):
    [finding] = found(
        tmp_path, "rejected-call", ASK, did("shred_paper", "Unknown tool: shred_paper"), options=JOINED, files=PROJECT
    )
    assert places([finding]) == [("app/agent.py", 15, [("app/agent.py", 12), ("run.jsonl", 2)])]
    assert (finding["column"], "hidden" in finding["message"]) == (58, True)


def test_a_projects_schema_explains_a_failure_of_a_tool_that_works(tmp_path):
    log = [did("read", "text", {"path": "a"}), did("read", "Error: it broke"), did("send_fax", "Error: it broke")]
    assert outcomes(audit(tmp_path, log, options=JOINED, files=PROJECT)) == {"ok": 1, "invalid": 1, "failed": 1}


def test_a_project_says_which_tool_searches_and_which_are_deferred(tmp_path):
    files = PROJECT | {"toolint.toml": '[[role]]\nname = "clerk"\n[role.search]\ntool = "read"'}
    log = [did("send_fax", "Unknown tool: send_fax"), did("read", "[]", {"path": "fax"}), said("I can't.")]
    search, rejection = audit(tmp_path, ASK, log, options=JOINED, files=files)["findings"]
    assert (search["rule"], "behind a tool search" in rejection["message"]) == ("fruitless-search", True)


def test_a_project_says_what_was_offered_where_the_log_does_not(tmp_path):
    log = [session(f"s{n}", ASK, did("read")) for n in range(10)]
    assert [each["tool"] for each in found(tmp_path, "never-called", log, options=JOINED, files=PROJECT)] == [
        "send_fax"
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"toolint.toml": 'ignore = ["broken-tool"]'},
        {
            "app/agent.py": PROJECT["app/agent.py"].replace(
                "number: str) -> str:", "number):  # toolint: ignore[broken-tool] x"
            )
        },
    ],
)
def test_the_projects_ignores_hold_and_a_check_takes_them_too(tmp_path, files):
    assert found(tmp_path, "broken-tool", LOG, options=JOINED, files=PROJECT | files) == []
    checked = json.loads(run(tmp_path, "check", "app", "--no-cache", "--format", "json").stdout)
    assert [each["rule"] for each in checked["findings"]] == ["hidden-tool"]


def test_a_check_refuses_to_select_a_rule_that_it_cannot_run(tmp_path):
    flagged = run(tmp_path, "check", "--select", "broken-tool", files=PROJECT)
    configured = run(tmp_path, "check", files={"toolint.toml": 'select = ["broken-tool"]'})
    assert [(each.exit_code, "toolint audit" in each.stderr) for each in (flagged, configured)] == [(2, True)] * 2


def test_explain_knows_the_rules_of_an_audit(tmp_path):
    assert "never-called" in run(tmp_path, "explain").stdout
    assert run(tmp_path, "explain", "leaked-call").stdout.startswith("# leaked-call (error)")


def asked(prompt, *tools):
    return pairs(system(prompt), ASK, did("find_orders"), said("Done."), tools=[tool("find_orders"), *tools])


def test_the_static_rules_run_once_on_each_distinct_request(tmp_path):
    log = [asked(f"It is 12:{n}. Call `find_order` first.") for n in range(3)], asked("Call `track_parcel` last.")
    findings = audit(tmp_path, *log)["findings"]
    assert [(each["rule"], each["tool"], each["line"]) for each in findings] == [
        ("unknown-tool", "find_order", 1),
        ("unknown-tool", "track_parcel", 7),
    ]
    assert findings[1]["message"].endswith('It says: "Call `track_parcel` last."')


def test_a_logged_requests_fault_points_into_the_project(tmp_path):
    findings = found(tmp_path, "hidden-tool", asked("Call shred_paper last."), options=JOINED, files=PROJECT)
    assert places(findings) == [("app/agent.py", 15, [("run.jsonl", 1)])]


@pytest.mark.parametrize(
    "log",
    [
        asked("Call `find_orders` first."),
        asked("Load `track_parcel`, then call `track_parcel`.", tool("search_tools")),
        asked("Help.", tool("mcp__ink__draw", "Draws a shape. Call `read_me` first."), tool("mcp__ink__read_me")),
    ],
)
def test_a_request_that_may_be_sound_is_not_blamed(tmp_path, log):
    assert audit(tmp_path, log)["findings"] == []


def test_what_a_limit_leaves_out_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr(requests, "MAX_CHECKED_REQUESTS", 1)
    monkeypatch.setattr(ledger, "MAX_EPISODES", 2)
    refusals = [session(f"s{n}", did("fax", "Unknown tool: fax")) for n in range(5)]
    assert audit(tmp_path, asked("Help."), asked("Be kind."), refusals)["notes"] == [
        "The static rules did not run on 1 more distinct request.",
        "Up to 3 more findings of the commonest rules were not kept.",
    ]


@pytest.mark.parametrize("arguments", [[], ["--format", "json"], ["--session", "s\x1b[2J"], ["--tool", "dial"]])
def test_a_logs_text_is_quoted_short_without_secrets_and_stays_text(tmp_path, arguments):
    secret = "sk-" + "Zq7" * 12
    error = f"Error: \x1b[31m##[error]{'x' * 60} {secret} " + "private " * 50 + "THE END"
    calls = [did("dial", error, {"key": secret, "n": n}) for n in range(10)]
    log = session(
        "s\x1b[2J", user("MY QUESTION"), calls, did("::evil\x07", "Unknown tool: ::evil\x07"), result(secret, "")
    )
    shown = command(tmp_path, *arguments, log=log + session(secret, did(secret))).stdout
    assert "Error: " in shown
    assert [each for each in ("Zq7", "THE END", "MY QUESTION", "\x1b", "\x07", "##[", "\n::") if each in shown] == []


def test_the_example_tells_its_story_through_a_pipe():
    log = subprocess.run([sys.executable, STORY / "make_log.py"], capture_output=True, check=True).stdout
    done = subprocess.run([sys.executable, "-m", "toolint", "audit", "-"], input=log, capture_output=True)
    [quoted] = re.findall(r"```text\n(.*?)```", (STORY / "README.md").read_text("utf-8"), re.DOTALL)
    assert (done.returncode, done.stdout.decode().replace("\r\n", "\n")) == (1, quoted)
    assert sum(b'"role": "tool"' in line and b"error" in line for line in log.splitlines()) == 2327
