"""`first-call`, `second-call` and `streamed-call`."""

import pytest

from live.probe.mocks import CHAT, Raw, as_json, calls, chunk, error, events, has_prompt, has_result, obedient, says
from live.probe.projects import PASSED, UNDECIDED, verdict

CALL = '{"name": "find_order", "arguments": {"order_id": "test"}}'
TAGGED = f"<tool_call>\n{CALL}\n</tool_call>"
XML = '<tool_call><function=find_order><parameter=order_id>{"a</parameter></function></tool_call>'
SERVER, MODEL = (False, "server"), (False, "model")


def when(test, message):
    return lambda body: message if test(body) else obedient(body)


def is_streamed(body):
    return body.get("stream")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (says(TAGGED), SERVER),
        (says(XML), SERVER),
        (says('[TOOL_CALLS]find_order[ARGS]{"order_id": "test"}'), SERVER),
        (says(CALL), SERVER),
        (says(f"<think>I should look.</think>{TAGGED}"), SERVER),
        (says("", reasoning_content=f"I should look. {TAGGED}"), (False, None)),
        (says("", tokens=25), SERVER),
        (says("", finish_reason="tool_calls"), SERVER),
        (calls("find_order<|channel|>commentary"), SERVER),
        (calls(arguments={"order_id": "test"}), SERVER),
        (says(TAGGED.replace('"}}', '"}')), MODEL),
        (says(TAGGED.replace("}}", "}}}")), MODEL),
        (says(TAGGED.replace("find_order", "search_web")), MODEL),
        (calls("search_web"), MODEL),
        (calls(arguments='{"order_id": '), MODEL),
        (says("I am sorry, I can't."), MODEL),
        (says('find_order(order_id="test")'), (False, None)),
        (error(500, "Failed to parse input at pos 3"), SERVER),
        (error(400, "JSON schema conversion failed"), (False, "harness")),
        (error(400, "System role not supported"), (False, None)),
        (calls(), PASSED),
        (calls("refund_order"), PASSED),
        (calls(arguments=""), PASSED),
        (calls(content=f"Like this: {TAGGED}"), PASSED),
        (calls(finish_reason="stop"), PASSED),
        (says(TAGGED[:45], finish_reason="length"), UNDECIDED),
        (says(XML[:50], finish_reason="length"), UNDECIDED),
        (calls(arguments='{"order_id": ', finish_reason="length"), UNDECIDED),
        (says("Well, " * 50, finish_reason="length"), UNDECIDED),
        (says("", reasoning=f"Perhaps {TAGGED}", finish_reason="length"), UNDECIDED),
        (error(502, "Bad gateway"), UNDECIDED),
    ],
)
def test_the_first_reply_is_judged(serve, checks, message, expected):
    check = checks(serve(answer=lambda _: message))["first-call"]
    assert verdict(check) == expected, check["detail"]
    assert check["help"] or expected[0] is not False


def test_bare_json_is_the_models_fault_where_the_template_asks_for_tags(serve, checks):
    server = serve(answer=lambda _: says(CALL))
    plain = server.rendered
    server.rendered = lambda body: f'Answer with <tool_call>{{"name": ...}}</tool_call> {plain(body)}'
    assert verdict(checks(server)["first-call"]) == MODEL


def test_a_prompt_that_holds_the_model_back_does_not_fail_the_parser(serve, checks):
    found = checks(serve(answer=when(has_prompt, says("Please sign in first."))))
    assert verdict(found["first-call"]) == verdict(found["second-call"]) == PASSED
    assert "without the role's prompt" in found["first-call"]["detail"]


def test_a_model_that_runs_out_while_thinking_gets_more_room(serve, checks):
    thinking = says("", reasoning_content="Hm.", finish_reason="length")
    found = checks(serve(context=32768, answer=when(lambda body: body["max_tokens"] < 2000, thinking)))
    assert verdict(found["first-call"]) == PASSED


def test_fields_that_a_model_refuses_are_replaced_or_dropped(serve, checks):
    def strict(seen):
        if seen.path == CHAT and "max_tokens" in seen.body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        return seen.path == CHAT and "temperature" in seen.body and error(400, "'temperature' does not support 0")

    server = serve("other", intercept=strict)
    assert verdict(checks(server)["second-call"]) == PASSED
    assert "max_completion_tokens" in server.chats[-1]


@pytest.mark.parametrize("kind", ["llama.cpp", "ollama", "vllm", "other"])
def test_a_second_call_that_comes_back_as_text_blames_the_server(serve, checks, kind):
    found = checks(serve(kind, answer=when(has_result, says(TAGGED))))
    assert verdict(found["first-call"]) == verdict(found["streamed-call"]) == PASSED
    assert verdict(found["second-call"]) == SERVER
    assert "`finish_reason: stop`" in found["second-call"]["detail"]
    assert "<tool_call>" in found["second-call"]["reply"]


def test_the_history_answers_every_call_and_keeps_the_models_own_fields(serve, checks):
    first, second = calls()["tool_calls"][0] | {"extra_content": "signed"}, calls()["tool_calls"][0] | {"id": None}
    server = serve(answer=lambda _: calls(tool_calls=[first, second], reasoning_content="Hm.", annotations=["x"]))
    checks(server)
    _, _, turn, *results = next(filter(has_result, server.chats))["messages"]
    assert turn == {
        "role": "assistant",
        "content": "",
        "reasoning_content": "Hm.",
        "tool_calls": [first, second | {"id": "call00001"}],
    }
    assert [result["tool_call_id"] for result in results] == ["call_1", "call00001"]


def test_a_model_that_ignores_the_result_is_told_again(serve, checks):
    server = serve(answer=when(lambda body: body["messages"][-1]["role"] == "tool", says("It is busy.")))
    assert verdict(checks(server)["second-call"]) == PASSED


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (says("It is busy."), UNDECIDED),
        (error(400, "request (300 tokens) exceeds the available context size"), UNDECIDED),
        (error(500, "Conversation roles must alternate"), SERVER),
    ],
)
def test_other_replies_to_a_tool_result(serve, checks, message, expected):
    assert verdict(checks(serve(answer=when(has_result, message)))["second-call"]) == expected


def test_there_is_no_second_call_without_a_first(serve, checks):
    assert verdict(checks(serve(answer=lambda _: says(TAGGED)))["second-call"]) == UNDECIDED


WHOLE = chunk({"tool_calls": [calls()["tool_calls"][0] | {"index": 0}]})
NAME_IN_PARTS = [chunk({"tool_calls": [{"index": 0, "function": {"name": part}}]}) for part in ("find", "_order")]


@pytest.mark.parametrize(
    ("message", "expected", "words"),
    [
        (says(TAGGED), SERVER, "as plain text"),
        (calls(arguments='{"order_id": "test"}{"order_id": "test"}'), SERVER, "not a JSON object"),
        (says(""), SERVER, "neither text nor a call"),
        (Raw(200, events(WHOLE)), SERVER, "stream was cut"),
        (Raw(200, events(WHOLE), (("Content-Length", "9999"),)), SERVER, "was cut after"),
        (Raw(200, events(WHOLE, {"error": {"message": "out of memory"}})), SERVER, "out of memory"),
        (as_json({"choices": [{"message": calls()}]}), SERVER, "not a stream"),
        (Raw(200, events(WHOLE, "[DONE]")), PASSED, "parsed"),
        (Raw(200, b": ping\r\n\r\n" + events(WHOLE, chunk({}, "tool_calls"), {"choices": []})), PASSED, "parsed"),
        (Raw(200, events(*NAME_IN_PARTS, "[DONE]")), UNDECIDED, "only the start"),
        (says("Which order?"), UNDECIDED, "no call"),
    ],
)
def test_a_stream_is_compared_with_the_whole_reply(serve, checks, message, expected, words):
    check = checks(serve(answer=when(is_streamed, message)))["streamed-call"]
    assert (verdict(check), words in check["detail"]) == (expected, True), check["detail"]
