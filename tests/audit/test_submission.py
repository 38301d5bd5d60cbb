import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openai.types.chat import ChatCompletionMessage

import toolint
from runs import call, did, flat, result, said, system, together, tool, user

ASK = user("Write the report.")
CLAIM = said("I used the `fetch_sales` tool, and sales rose.")
SAVED = said("I saved the report to `report.md`.")


def refused(*messages, **options):
    verdict = toolint.check_submission(flat(*messages), **options)
    assert bool(verdict) == verdict.ok == (not verdict.findings)
    return [finding.rule for finding in verdict.findings]


@pytest.mark.parametrize(("content", "state"), [(None, "missing"), (" \n", "empty")])
def test_a_named_file_must_be_there_and_hold_something(tmp_path, content, state):
    if content is not None:
        (tmp_path / "report.md").write_text(content)
    text = str(toolint.check_submission([ASK, SAVED], workspace=tmp_path))
    assert f"`report.md` as written, but that file is {state}. Write it" in text
    (tmp_path / "report.md").write_text("Sales rose.")
    assert refused(ASK, SAVED, workspace=tmp_path) == []


def test_nothing_outside_the_workspace_is_looked_at(tmp_path):
    (tmp_path / "inside").mkdir()
    (tmp_path / "empty.md").touch()
    for path in ("../empty.md", tmp_path / "empty.md"):
        assert refused(ASK, said(f"I saved the report to `{path}`."), workspace=tmp_path / "inside") == []
    assert refused(ASK, SAVED) == []


def test_a_cited_tool_must_have_been_called():
    assert refused(ASK, CLAIM) == ["unbacked-claim"]
    assert refused(ASK, did("fetch_sales"), CLAIM) == []
    assert refused(ASK, said("I could not use the `fetch_sales` tool.")) == []


def test_a_name_is_taken_for_a_tool_by_the_list_the_prompt_or_its_form():
    claim = said("I ran `sales_digest`, and all is well.")
    assert refused(ASK, claim) == []
    assert refused(system("You have sales_digest."), ASK, claim) == ["unbacked-claim"]
    assert not toolint.check_submission({"messages": [ASK, claim], "tools": [tool("sales_digest")]})
    assert refused(ASK, said("I ran `run_tests`, and all is well.")) == ["unbacked-claim"]
    assert refused(ASK, did("read_file", "def run_tests(): ..."), said("I used `run_tests` in the script.")) == []


def test_only_the_last_message_is_judged_and_a_second_try_is_refused_again(tmp_path):
    for shortcut in (CLAIM, SAVED):
        refusal = user(str(toolint.check_submission([ASK, shortcut], workspace=tmp_path)))
        assert len(refused(ASK, shortcut, refusal, shortcut, workspace=tmp_path)) == 1
        assert refused(ASK, shortcut, refusal, said("I could not do it."), workspace=tmp_path) == []


def test_an_answer_may_be_handed_in_as_a_call(tmp_path):
    handed_in = call("finish", {"summary": CLAIM["content"], "deliverables": ["report.md"]})
    assert refused(ASK, handed_in, workspace=tmp_path) == ["empty-deliverable", "unbacked-claim"]
    (tmp_path / "report.md").write_text("Sales rose.")
    assert refused(ASK, did("fetch_sales"), handed_in, workspace=tmp_path) == []
    assert refused(ASK, call("submit_order", {"file": "order.csv"}), workspace=tmp_path) == []


def test_a_question_needs_two_options():
    lone = call("ask_user", {"options": ["May or June"]})
    assert refused(ASK, lone) == refused(ASK, did("ask_user", "May", {"options": ["May"]}), lone) == ["single-choice"]
    assert refused(ASK, call("ask_user", {"options": ["May", "June"]})) == []


def batch(*names):
    return together(*(did("delegate", arguments={"task": name}) for name in names))


def test_the_last_batch_may_not_be_sent_again_in_any_order():
    assert refused(ASK, batch("a", "b"), batch("b", "a")[0]) == ["repeated-batch"]
    assert refused(ASK, batch("a", "b"), batch("a", "c")[0]) == []
    assert refused(ASK, batch("a", "b"), said("Done."), user("Again, please."), batch("a", "b")[0]) == []


def test_a_repeat_stays_refused_however_the_refusal_was_given():
    refusal = str(toolint.check_submission(flat(ASK, did("fetch"), call("fetch"))))
    for answer in (result("x", refusal), user(refusal)):
        assert refused(ASK, did("fetch"), call("fetch", id="x"), answer, call("fetch")) == ["repeated-batch"]


def test_polling_and_one_more_try_are_no_repeat():
    assert refused(ASK, did("get_export", "pending"), call("get_export")) == []
    assert refused(ASK, did("fetch", "Error: down"), call("fetch")) == []
    assert refused(ASK, did("fetch", "Error: down"), did("fetch", "Error: down"), call("fetch")) == ["repeated-batch"]


TEXT = CLAIM["content"]


@pytest.mark.parametrize(
    "last",
    [
        [{"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": TEXT}]}],
        [
            {"type": "reasoning"},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]},
        ],
        [{"role": "model", "parts": [{"text": TEXT}]}],
        [{"type": "ai", "content": TEXT}],
        [ChatCompletionMessage(role="assistant", content=TEXT)],
    ],
)
def test_every_wire_format_is_read(last):
    assert refused(ASK, last) == ["unbacked-claim"]


def test_the_calls_of_one_turn_may_be_items_of_their_own():
    def item(id, name):
        return {"type": "function_call", "call_id": id, "name": name, "arguments": "{}"}

    outputs = [{"type": "function_call_output", "call_id": id, "output": "done"} for id in "12"]
    assert refused(ASK, item("1", "a"), item("2", "b"), outputs, item("3", "a"), item("4", "b")) == ["repeated-batch"]


@pytest.mark.parametrize(
    "messages", [[], [ASK], "text", [7], [ASK, object()], [ASK, {"role": "assistant", "tool_calls": [7]}], None]
)
def test_what_cannot_be_judged_is_an_error_and_no_pass(messages):
    with pytest.raises(toolint.ToolintError):
        toolint.check_submission(messages)


def test_a_secret_in_the_message_is_not_repeated():
    verdict = toolint.check_submission([ASK, said("I used the `fetch_sales` tool with sk-proj-A1b2C3d4E5f6G7h8I9j0.")])
    assert (verdict.ok, "A1b2C3d4" in str(verdict)) == (False, False)


def test_threads_do_not_see_each_others_runs(tmp_path):
    runs = [(ASK, CLAIM), (ASK, did("fetch_sales"), CLAIM), (ASK, SAVED), (ASK, did("a"), call("a"))] * 50
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda run: refused(*run, workspace=tmp_path), runs))
    assert found == [["unbacked-claim"], [], ["empty-deliverable"], ["repeated-batch"]] * 50


def test_the_example_takes_each_shortcut_and_then_does_the_work(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples/submission-loop/loop.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert (printed.count("was not accepted"), printed.splitlines()[-1][:9]) == (4, "accepted:")
