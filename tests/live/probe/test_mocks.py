"""The other tests prove little unless a real client takes the mocks for servers."""

import pytest

from live.probe.projects import TOOLS

openai = pytest.importorskip("openai")


@pytest.mark.parametrize("kind", ["llama.cpp", "ollama", "vllm", "other"])
def test_the_openai_client_accepts_the_replies(serve, kind):
    http = openai.DefaultHttpxClient(trust_env=False)
    options = {"api_key": "none", "http_client": http, "_strict_response_validation": True}
    with openai.OpenAI(base_url=f"{serve(kind).url}/v1", **options) as client:
        request = {"model": "small", "messages": [{"role": "user", "content": "Call find_order."}], "tools": TOOLS}
        [whole] = client.chat.completions.create(**request).choices[0].message.tool_calls
        chunks = list(client.chat.completions.create(**request, stream=True))
        assert [model.id for model in client.models.list()] == ["small"]
    pieces = [piece.function for each in chunks for piece in each.choices[0].delta.tool_calls or ()]
    assert pieces[0].name == whole.function.name == "find_order"
    assert "".join(piece.arguments for piece in pieces) == whole.function.arguments == '{"order_id": "test"}'
