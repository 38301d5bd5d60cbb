"""Sentences that look like a claim to have used a tool, and are none."""

import pytest

from runs import did, found, pairs, said, session, tool, user

ASK = user("Go.")
WEATHER = did("get_weather", "rain")


def claimed(tmp_path, text, calls=WEATHER):
    log = session("s", ASK, calls, said(text)) + session("other", ASK, did("send_mail"), did("read_inbox"))
    return [each["tool"] for each in found(tmp_path, "unbacked-claim", log)]


@pytest.mark.parametrize(
    "text",
    [
        "I read your letters using `read_inbox`.",
        "Here is what I did:\n1. Fetched your letters using `read_inbox`",
        "You can stop here. Steps so far:\n- Called `read_inbox`",
        "What you asked for:\n- I called `read_inbox`",
        "The `read_inbox` function returned two letters.",
        "<think>Keep it short.</think>I called `read_inbox`.",
        "我先调用了 read_inbox。",
    ],
)
def test_a_claim(tmp_path, text):
    assert claimed(tmp_path, text) == ["read_inbox"]


@pytest.mark.parametrize(
    "text",
    [
        "1. Read your letters using `read_inbox`.",
        "Set a reminder via send_mail.",
        "Proceed using the `send_mail` tool.",
        "I need to see what was sent via send_mail.",
        "Once `send_mail` has been called, Ada knows.",
        "Assuming that `send_mail` returned an id, all is well.",
        "Expected outcome:\n- Ada was told using `send_mail`",
    ],
)
def test_a_plan_is_no_claim(tmp_path, text):
    assert claimed(tmp_path, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "In that trace, the other agent:\n\n- Looked at the sky\n- Called `send_mail` twice",
        "那个机器人调用了 send_mail。",
        "I was wrong when I said that I used `send_mail`.",
        "<thinking>I used `send_mail`, I guess.</thinking>It rains.",
        "I used `send_mail`, I guess.</think>It rains.",
    ],
)
def test_nor_is_a_report_of_others_or_a_thought(tmp_path, text):
    assert claimed(tmp_path, text) == []


@pytest.mark.parametrize("name", ["mcp__sky__get_weather", "weather_get", "get_weathers", "forecaster", "SkyWatch"])
def test_another_name_for_what_was_called(tmp_path, name):
    assert claimed(tmp_path, f"I used the `{name}` tool.") == []


def test_a_plain_name_counts_when_nothing_was_called(tmp_path):
    assert claimed(tmp_path, "I used the `forecaster` tool.", []) == ["forecaster"]


@pytest.mark.parametrize("name", ["execute-tool", "use_mcp_tool", "run_tool", "mcp"])
def test_a_tool_that_runs_others_may_back_it(tmp_path, name):
    assert claimed(tmp_path, "I used `send_mail`.", did(name, "sent", {"tool_name": "send_mail"})) == []


def test_a_hosted_tool_may_leave_no_call(tmp_path):
    log = pairs(ASK, said("I used the `web_search` tool."), tools=[tool("read"), {"type": "web_search"}])
    assert found(tmp_path, "unbacked-claim", log) == []
