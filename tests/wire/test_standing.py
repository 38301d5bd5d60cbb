import json

import pytest

from toolint.wire.requests import read_prompts
from toolint.wire.standing import standing_request

ASKED = "My card number is on the desk"
USER = {"role": "user", "content": ASKED}


@pytest.mark.parametrize(
    "body",
    [
        {"messages": [{"role": "system", "content": "Help."}, USER], "user": ASKED, "prediction": {"content": ASKED}},
        {"messages": [USER, {"role": "tool", "content": ASKED}, {"role": "developer", "content": "Help."}]},
        {"instructions": "Help.", "input": ASKED, "metadata": {"of": ASKED}},
        {"instructions": "Help.", "input": [USER], "prompt": {"id": "p1", "variables": {"city": "On the desk"}}},
        {"system": [{"type": "text", "text": "Help."}], "messages": [USER]},
        {"systemInstruction": {"parts": [{"text": "Help."}]}, "contents": [{"parts": [{"text": ASKED}]}]},
        {"system": "Help.", "prompt": ASKED, "images": ["desk"]},
    ],
)
def test_the_prompt_stays_and_all_that_a_user_said_goes(body):
    standing = standing_request({"model": "m", **body})
    assert [prompt.text.flat for prompt in read_prompts(standing)] == ["Help."]
    assert "desk" not in json.dumps(standing)


def test_a_message_that_the_prompt_quotes_is_masked():
    standing = standing_request({"messages": [{"role": "system", "content": f"They asked: {ASKED}. Help."}, USER]})
    assert standing["messages"] == [{"role": "system", "content": "They asked: ***. Help."}]


def test_what_a_provider_needs_to_reach_a_server_is_left_out():
    server = {"type": "mcp", "server_url": "https://example.com/mcp?key=hunter22", "headers": {"X-A": "hunter22"}}
    body = {"tools": [server], "mcp_servers": [{"name": "shop", "authorization_token": "hunter22"}], "input": []}
    standing = standing_request(body)
    assert "hunter22" not in json.dumps(standing)
    assert standing["mcp_servers"] == [{"name": "shop"}]
