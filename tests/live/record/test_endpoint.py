import gzip
import io
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

import anthropic
import httpx
import openai
import pytest
from pydantic import BaseModel

from recordings import chat
from support import run
from toolint.live.record.endpoint import listening
from toolint.live.record.traffic import MAX_DISTINCT, Traffic
from toolint.live.record.upstream import Upstream
from toolint.wire.messages import CALL, SAID, steps_of
from toolint.wire.replies import reply_of

ASKED = [{"role": "user", "content": "Hello"}]
BODY = chat("You help the customers of a shop.", {"find_orders": "List the orders of one customer."})


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def url():
    with listening(Traffic([], None), None) as address:
        yield address


def strict(client, url):
    """It checks each reply against the provider's own types."""
    return client(base_url=url, api_key="none", max_retries=0, _strict_response_validation=True)


def test_the_openai_client_takes_each_answer(url):
    client, turn = strict(openai.OpenAI, f"{url}/v1"), {"model": "m", "messages": ASKED}
    with client.chat.completions.stream(**turn, stream_options={"include_usage": True}) as stream:
        choices = [*stream.get_final_completion().choices, *client.chat.completions.create(**turn).choices]
    assert [(each.message.content, each.finish_reason) for each in choices] == [("Done.", "stop")] * 2
    with client.responses.stream(model="m", input="Hello") as stream:
        responses = [stream.get_final_response(), client.responses.create(model="m", input="Hello")]
    assert [each.output_text for each in responses] == ["Done."] * 2
    assert list(client.models.list()) == []


def test_the_anthropic_client_takes_each_answer(url):
    client, turn = strict(anthropic.Anthropic, url), {"model": "m", "messages": ASKED}
    with client.messages.stream(**turn, max_tokens=9) as stream:
        messages = [stream.get_final_message(), client.beta.messages.create(**turn, max_tokens=9)]
    assert [(each.content[0].text, each.stop_reason) for each in messages] == [("Done.", "end_turn")] * 2
    assert client.messages.count_tokens(**turn).input_tokens


def test_a_client_that_asks_for_a_structure_gets_one(url):
    class Step(BaseModel):
        kind: Literal["ask", "act"]
        count: int | None

    class Plan(BaseModel):
        first: Step
        rest: list[Step]

    client, wanted = strict(openai.OpenAI, f"{url}/v1"), Plan(first=Step(kind="ask", count=0), rest=[])
    assert (
        client.chat.completions.parse(model="m", messages=ASKED, response_format=Plan).choices[0].message.parsed
        == wanted
    )
    assert client.responses.parse(model="m", input="Hello", text_format=Plan).output_parsed == wanted


@pytest.mark.parametrize(
    ("path", "body", "api", "media_type"),
    [
        ("/v1beta/models/m:generateContent", {"contents": []}, "gemini", "application/json"),
        ("/v1beta/models/m:streamGenerateContent?alt=sse", {"contents": []}, "gemini", "text/event-stream"),
        ("/v1beta/models/m:streamGenerateContent", {"contents": []}, "gemini", "application/json"),
        ("/api/chat", {"model": "m", "messages": ASKED}, "ollama", "application/x-ndjson"),
        ("/api/chat", {"model": "m", "messages": ASKED, "stream": False}, "ollama", "application/json"),
        (
            "/openai/deployments/m/chat/completions?api-version=1",
            {"messages": ASKED},
            "openai-chat",
            "application/json",
        ),
    ],
)
def test_the_path_says_which_form_to_answer_in(path, body, api, media_type):
    traffic = Traffic([], None)
    with listening(traffic, None) as url:
        reply = httpx.post(url + path, json=body)
    assert reply.headers["Content-Type"] == media_type
    assert steps_of(reply_of(reply.text).messages) == [(SAID, None, "Done.", None)]
    assert [(each.api, each.request["model"]) for each in traffic.recordings()] == [(api, "m")]


@pytest.mark.parametrize(
    "odd",
    [
        {"messages": 7},
        {"messages": [7, None, {"role": []}], "tools": {"a": 1}},
        {"input": {}, "system": 1, "format": [1]},
    ],
)
def test_a_request_of_an_odd_shape_is_still_answered(url, odd):
    assert httpx.post(f"{url}/v1/chat/completions", json=odd).status_code == 200


def test_a_packed_body_is_read_and_requests_past_the_limit_are_counted():
    traffic = Traffic([], None)
    with listening(traffic, None) as url, httpx.Client(headers={"Content-Encoding": "gzip"}) as client:
        for number in range(MAX_DISTINCT + 2):
            client.post(f"{url}/v1/messages", content=gzip.compress(json.dumps(BODY | {"top_k": number}).encode()))
    assert (len(traffic.recordings()), traffic.unsaved) == (MAX_DISTINCT, 2)


@contextmanager
def forwarding(answer, log=None):
    """Yields our URL, what the upstream server got, and the Traffic. `answer` is given that server's handler."""
    got = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            got.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.close_connection = True
            answer(self)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        traffic = Traffic([], log)
        with listening(traffic, Upstream(f"127.0.0.1:{server.server_port}/v1")) as url:
            yield url, got, traffic
        server.shutdown()


def whole(data, status=200, headers=""):
    head = f"HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {len(data)}\r\n\r\n"
    return lambda handler: handler.wfile.write(head.encode() + data)


@pytest.mark.parametrize(
    ("status", "header"), [(200, "X-Id: 7"), (429, "Retry-After: 3"), (307, "Location: /elsewhere")]
)
def test_a_request_and_its_reply_pass_unchanged(status, header):
    sent = json.dumps(BODY, indent=3).encode()
    with forwarding(whole(b"as it is", status, f"{header}\r\n")) as (url, got, traffic):
        reply = httpx.post(f"{url}/v1/chat/completions?a=%20b", content=sent, headers={"Authorization": "Bearer mine"})
    [(path, headers, body)] = got
    assert (path, headers["Authorization"], body) == ("/v1/chat/completions?a=%20b", "Bearer mine", sent)
    name, _, value = header.partition(": ")
    assert (reply.status_code, reply.headers[name], reply.text) == (status, value, "as it is")
    assert len(traffic.recordings()) == 1


def test_a_stream_is_handed_on_as_it_comes_and_breaks_where_it_broke():
    arrived = threading.Event()

    def answer(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n6\r\nfirst\n\r\n")
        handler.wfile.write(b"7\r\nsecond\n\r\n" if arrived.wait(30) else b"")

    lines = []
    with (
        forwarding(answer) as (url, _, traffic),
        pytest.raises(httpx.RemoteProtocolError),
        httpx.stream("POST", f"{url}/v1/messages", json=BODY, timeout=60) as reply,
    ):
        for line in reply.iter_lines():
            lines.append(line)
            arrived.set()
    assert lines == ["first", "second"]
    assert list(traffic.troubles) == ["the server's reply to `POST /v1/messages` broke off"]


def test_a_dead_server_is_named_to_the_command_and_to_the_user():
    traffic = Traffic([], None)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with listening(traffic, Upstream(f"http://127.0.0.1:{unused.getsockname()[1]}")) as url:
            reply = httpx.post(f"{url}/v1/messages", json=BODY)
    assert (reply.status_code, "can't be reached" in reply.text, len(traffic.troubles)) == (502, True, 1)


@pytest.mark.parametrize(
    ("base", "target", "path"),
    [
        ("", "/v1/messages", "/v1/messages"),
        ("/v1/", "/v1/messages", "/v1/messages"),
        ("/v1", "/messages", "/v1/messages"),
        ("/v1", "/api/chat", "/api/chat"),
        ("/api/v1", "/v1/chat/completions", "/api/v1/chat/completions"),
        ("/v1beta/openai", "/v1/chat/completions", "/v1beta/openai/chat/completions"),
        ("/anthropic", "/v1/messages", "/anthropic/v1/messages"),
    ],
)
def test_the_base_url_takes_the_place_of_ours(base, target, path):
    assert Upstream(f"http://127.0.0.1:1{base}").url_of(target) == f"http://127.0.0.1:1{path}"


CALLED = {"name": "find_order", "arguments": {}}
STREAMS = {
    "/v1/chat/completions": "data: "
    + json.dumps(
        {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "a", "function": CALLED | {"arguments": "{}"}}]}}]}
    )
    + "\n\ndata: [DONE]\n\n",
    "/api/chat": json.dumps({"message": {"role": "assistant", "tool_calls": [{"function": CALLED}]}, "done": False})
    + '\n{"message": {"role": "assistant", "content": ""}, "done": true}\n',
    "/v1/models/m:streamGenerateContent?alt=sse": "".join(
        f"data: {json.dumps({'candidates': [{'content': {'role': 'model', 'parts': [part]}}]})}\r\n\r\n"
        for part in ({"text": "One "}, {"text": "moment."}, {"functionCall": {"name": "find_order", "args": {}}})
    ),
}


@pytest.mark.parametrize("path", STREAMS)
def test_the_audit_reads_the_log(tmp_path, path):
    log, packed = io.BytesIO(), gzip.compress(STREAMS[path].encode())
    with forwarding(whole(packed, headers="Content-Encoding: gzip\r\n"), log) as (url, _, _):
        assert httpx.post(url + path, json=BODY).text == STREAMS[path]
    steps = steps_of(reply_of(json.loads(log.getvalue())["response"]).messages)
    assert [step[3] for step in steps if step[0] == CALL] == ["find_order"]
    result = run(tmp_path, "audit", "run.jsonl", "--format", "json", files={"run.jsonl": log.getvalue()})
    assert [(each["rule"], each["tool"]) for each in json.loads(result.stdout)["findings"]] == [
        ("rejected-call", "find_order")
    ]
