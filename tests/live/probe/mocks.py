"""Model servers on loopback that behave like llama.cpp, Ollama, vLLM or none of them. A word is one token."""

import json
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

CHAT = "/v1/chat/completions"


class Raw(NamedTuple):
    """A response as it goes on the wire. With no status, `body` is all of it."""

    status: int | None
    body: bytes | Iterable[bytes] = b""
    headers: tuple[tuple[str, str], ...] = ()


class Seen(NamedTuple):
    path: str
    query: str
    headers: dict
    body: dict | None


def as_json(data, status=200, **headers):
    named = ((name.replace("_", "-"), value) for name, value in headers.items())
    return Raw(status, json.dumps(data).encode(), (("Content-Type", "application/json"), *named))


def error(status, message, **headers):
    return as_json({"error": {"message": message}}, status, **headers)


def events(*chunks):
    return b"".join(f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n".encode() for each in chunks)


def chunk(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def calls(name="find_order", arguments='{"order_id": "test"}', **more):
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"content": None, "tool_calls": [call], "finish_reason": "tool_calls", **more}


def says(text, **more):
    return {"content": text, "finish_reason": "stop", **more}


def obedient(body):
    ordered = re.search(r"Call (\w+)", body["messages"][-1]["content"])
    return calls(ordered[1]) if ordered and "tools" in body else says("Hello.")


def has_result(body):
    return any(message["role"] == "tool" for message in body["messages"])


def has_prompt(body):
    return body["messages"][0]["role"] == "system"


@dataclass
class Mock:
    kind: str = "llama.cpp"  # or "ollama", "vllm" or "other"
    answer: Callable = obedient  # the model: from a request to a message or a Raw
    intercept: Callable = lambda seen: None  # may give a Raw in place of any response
    models: tuple[str, ...] = ("small",)
    context: int = 4096
    keeps_tools: bool = True
    counts: Callable = lambda tokens: tokens  # what `usage` makes of the true count
    seen: list[Seen] = field(default_factory=list)

    def start(self):
        self.stopped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def stop(self):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def chats(self):
        return [each.body for each in self.seen if each.path == CHAT]

    def for_ever(self, part, first=b"", pause=0.01):
        yield first
        while not self.stopped.wait(pause):
            yield part

    def rendered(self, body):
        tools = [json.dumps(tool) for tool in body.get("tools", ())] if self.keeps_tools else []
        return " ".join([*tools, *(f"{each['role']}: {each['content']}" for each in body["messages"])])

    def tokens(self, body):
        return len(self.rendered(body).split())

    def respond(self, seen):
        self.seen.append(seen)
        if raw := self.intercept(seen):
            return raw
        if seen.path == CHAT:
            return self._chat(seen.body)
        data = self._listing() if seen.path == "/v1/models" else self._own(seen.path, seen.body)
        return error(404, "Not Found") if data is None else as_json(data)

    def _listing(self):
        more = {
            "llama.cpp": {"owned_by": "llamacpp"},
            "vllm": {"owned_by": "vllm", "max_model_len": self.context},
        }.get(self.kind, {"owned_by": "library"})
        entries = [{"id": name, "object": "model", "created": 1, **more} for name in self.models]
        return {"object": "list", "data": entries or None}

    def _own(self, path, body):
        match self.kind, path:
            case "llama.cpp", "/props":
                return {"default_generation_settings": {"n_ctx": self.context}}
            case "llama.cpp", "/apply-template":
                return {"prompt": self.rendered(body)}
            case "llama.cpp", "/tokenize":
                return {"tokens": [1] * len(body["content"].split())}
            case "vllm", "/tokenize":
                return {"count": self.tokens(body), "max_model_len": self.context}
            case "ollama", "/api/version":
                return {"version": "0.33.0"}
            case "ollama", "/api/ps":
                loaded = {each["model"] for each in self.chats}
                return {"models": [{"name": name, "context_length": self.context} for name in loaded]}
        return None

    def _chat(self, body):
        tokens = self.tokens(body)
        if self.kind != "llama.cpp" and body.get("model") not in self.models:
            return error(404, f"The model `{body.get('model')}` does not exist.")
        if self.kind == "ollama":
            if body.get("_debug_render_only"):
                return as_json({"_debug_info": {"rendered_template": self.rendered(body)}})
            tokens = tokens if tokens < self.context else self.context // 2
        elif self.kind == "llama.cpp" and tokens >= self.context:
            return error(400, f"request ({tokens} tokens) exceeds the available context size ({self.context} tokens)")
        elif tokens + body.get("max_tokens", 0) > self.context:
            return error(400, f"This model's maximum context length is {self.context} tokens.")
        is_one_token = 1 in (body.get("max_tokens"), body.get("max_completion_tokens"))
        message = says("I", finish_reason="length") if is_one_token else self.answer(body)
        if isinstance(message, Raw):
            return message
        message = {"role": "assistant", **message}
        finish_reason, written = message.pop("finish_reason"), message.pop("tokens", 1)
        if body.get("stream"):
            stream = events(*map(chunk, _deltas(message)), chunk({}, finish_reason), "[DONE]")
            return Raw(200, stream, (("Content-Type", "text/event-stream"),))
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        data = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
        if (counted := self.counts(tokens)) is not None:
            data["usage"] = {"prompt_tokens": counted, "completion_tokens": written, "total_tokens": counted + written}
        return as_json(data)


def _deltas(message):
    yield {"role": "assistant"}
    for key in ("reasoning_content", "reasoning", "content"):
        yield from ({key: part} for part in re.findall(r"(?s).{1,7}", message.get(key) or ""))
    for index, call in enumerate(message.get("tool_calls", ())):
        function = call["function"]
        yield {"tool_calls": [{**call, "index": index, "function": {"name": function["name"], "arguments": ""}}]}
        for part in re.findall(r"(?s).{1,7}", str(function["arguments"])):
            yield {"tool_calls": [{"index": index, "function": {"arguments": part}}]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        raw = self.server.mock.respond(Seen(url.path, url.query, dict(self.headers), json.loads(sent or "null")))
        with suppress(ConnectionError):  # the client may give up, as it should on a body without end
            if raw.status:
                self.send_response(raw.status)
                for header in raw.headers:
                    self.send_header(*header)
                self.end_headers()
            for part in [raw.body] if isinstance(raw.body, bytes) else raw.body:
                self.wfile.write(part)

    do_POST = do_GET

    def log_message(self, *_):
        pass
