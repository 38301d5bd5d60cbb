from itertools import cycle

import pytest

from live.probe.mocks import Raw, calls, chunk, error, events, has_prompt, obedient, says
from live.probe.projects import PASSED, UNDECIDED, agent, shop, verdict

THOUGHT = "Let me see which tool fits here."
ASK = ("--ask", "Where is my bell?", "--expect", "find_order")


def thinks_unless(is_off, field="reasoning_content"):
    return lambda body: calls() if is_off(body) else calls(**{field: THOUGHT})


def template_switch(body):
    return body.get("chat_template_kwargs", {}).get("enable_thinking") is False


def effort_switch(body):
    return body.get("reasoning_effort") == "none"


@pytest.mark.parametrize(
    ("kind", "answer", "named"),
    [
        ("llama.cpp", thinks_unless(template_switch), '`"chat_template_kwargs": {"enable_thinking": false}`'),
        ("ollama", thinks_unless(effort_switch, "reasoning"), '`"reasoning_effort": "none"`'),
        ("other", thinks_unless(effort_switch), '`"reasoning_effort": "none"`'),
        ("vllm", thinks_unless(lambda _: False, "reasoning"), "No switch"),
    ],
)
def test_thinking_is_measured_and_its_switch_is_found(serve, checks, kind, answer, named):
    check = checks(serve(kind, answer=answer))["thinking"]
    assert verdict(check) == PASSED
    assert "7 words" in check["detail"] and named in check["detail"]


def test_a_switch_is_not_believed_while_the_thought_may_still_end(serve, checks):
    def answer(body):
        return says(THOUGHT, finish_reason="length") if body["max_tokens"] < 99 else calls(content=f"{THOUGHT}</think>")

    check = checks(serve("vllm", answer=answer))["thinking"]
    assert "No switch" in check["detail"] and "--reasoning-parser" in check["help"]


def test_an_empty_thought_is_none(serve, checks):
    check = checks(serve(answer=lambda _: calls(content="<think>\n\n</think>")))["thinking"]
    assert "without thinking" in check["detail"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("extra_body={'enable_thinking': False}", (False, "harness")),
        ("max_tokens=5", (False, "harness")),
        ("timeout=1e-9", (False, "harness")),
        ("extra_body={'chat_template_kwargs': {'enable_thinking': False}}", PASSED),
        ("extra_body={'enable_thinking': question.thinks}", PASSED),
        ("max_tokens=5, extra_body=question.extras", PASSED),
        ("max_tokens=5, extra_body={'thinking': {'type': 'disabled'}}", PASSED),
        ("max_tokens=500, timeout=600", PASSED),
        ("timeout=1e-9, stream=True", PASSED),
    ],
)
def test_thinking_fails_only_where_it_defeats_a_setting(serve, checks, arguments, expected):
    found = checks(serve(answer=thinks_unless(template_switch)), files={"agent.py": agent(arguments)})
    assert verdict(found["thinking"]) == expected


def test_a_thought_without_end_is_seen_in_a_stream(serve, checks):
    def answer(body):
        part = events(chunk({"reasoning_content": "hm "})) if body.get("stream") else b" "
        return calls() if template_switch(body) else Raw(200, server.for_ever(part))

    server = serve(answer=answer)
    found = checks(server, "--timeout", "1")
    assert verdict(found["first-call"]) == verdict(found["thinking"]) == UNDECIDED
    assert "--timeout" in found["first-call"]["help"]
    assert "thinks: over" in found["thinking"]["detail"] and "enable_thinking" in found["thinking"]["detail"]


def asked(prompted, bare):
    """A model whose replies to the question go round these, one letter each."""
    replies = {"Y": calls(), "o": calls("refund_order"), "n": says("No idea."), "!": error(500, "out of memory")}
    replies["t"] = says('<tool_call>{"name": "find_order", "arguments": {}}</tool_call>')
    replies["c"] = says('<tool_call>{"name": "find_order", "argu', finish_reason="length")
    turns = {True: cycle(prompted), False: cycle(bare)}
    return lambda body: replies[next(turns[has_prompt(body)])] if "bell" in str(body["messages"]) else obedient(body)


@pytest.mark.parametrize(
    ("prompted", "bare", "times", "expected"),
    [
        ("n", "Y", 10, (False, "harness")),
        ("oooYn", "Y", 10, (False, "harness")),
        ("n", "Y", 3, (False, "harness")),
        ("n", "o", 10, (False, "model")),
        ("t", "t", 10, (False, None)),
        ("nnnnY", "YYYnn", 5, (False, None)),
        ("n", "!", 10, (False, None)),
        ("Y", "n", 10, PASSED),
        ("YYYYn", "Y", 10, PASSED),
        ("YYYnn", "YYYYn", 5, UNDECIDED),
        ("n", "Y", 1, UNDECIDED),
        ("nnn!", "Y", 10, UNDECIDED),
        ("!", "Y", 10, UNDECIDED),
        ("c", "Y", 10, UNDECIDED),
        ("!", "Y", 1, UNDECIDED),
        ("YY!YY", "Y", 5, PASSED),
    ],
)
def test_ask_blames_the_prompt_only_for_a_large_difference(serve, checks, prompted, bare, times, expected):
    check = checks(serve(answer=asked(prompted, bare)), *ASK, "--times", str(times))["ask"]
    assert verdict(check) == expected, check["detail"]


def test_ask_tells_what_came_first_and_samples_as_the_role_does(serve, checks):
    server = serve(answer=asked("oooYn", "Y"))
    check = checks(server, *ASK, files=shop(temperature=0.7))["ask"]
    assert "`refund_order` in 6 of 10, `find_order` in 2 of 10, no call in 2 of 10." in check["detail"]
    assert list(check["measured"].values()) == [2, 10, 10, 10]
    assert "refund_order" in check["reply"]
    assert {body["temperature"] for body in server.chats[-20:]} == {0.7}


def test_ask_without_an_expected_tool_only_reports(serve, checks):
    check = checks(serve(answer=asked("o", "Y")), *ASK[:2], "--times", "2")["ask"]
    assert verdict(check) == UNDECIDED
    assert check["detail"] == "With the role's prompt: `refund_order` in 2 of 2. Without it: `find_order` in 2 of 2."
