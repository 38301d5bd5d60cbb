"""A model on loopback that makes the call that the user's question names, then closes, and logs each exchange."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer

from model_server import _reply as text_reply
from script import CALLS, CLOSING


class ScriptedModel(HTTPServer):
    def __init__(self, log):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.log = log
        self.made = set()
        self.exchanges = 0

    def answer(self, path, request):
        self.exchanges += 1
        reply = text_reply(path) | {"id": f"reply_{self.exchanges}", "model": request["model"]}
        asked = re.findall(r"Do job (\w+)", json.dumps(request))
        call_id = next((each for each in asked if each not in self.made), None)
        self.made.add(call_id)
        shape = _responses if "/responses" in path else _messages if "/messages" in path else _chat
        shape(reply, call_id)
        with self.log.open("a", encoding="utf-8") as file:
            print(json.dumps({"request": request, "response": reply}), file=file)
        return reply


def _scripted(call_id):
    return CALLS[call_id.removeprefix("call_")]


def _chat(reply, call_id):
    message = {"role": "assistant", "content": None if call_id else CLOSING}
    if call_id:
        name, arguments = _scripted(call_id)
        message["tool_calls"] = [
            {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        ]
    reply["choices"] = [{"index": 0, "message": message, "finish_reason": "tool_calls" if call_id else "stop"}]


def _responses(reply, call_id):
    if call_id:
        name, arguments = _scripted(call_id)
        reply["output"] = [{"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}]
    else:
        reply["output"][0]["content"][0]["text"] = CLOSING
    reply["output"][0] |= {"id": f"item_of_{reply['id']}", "status": "completed"}


def _messages(reply, call_id):
    if call_id:
        name, arguments = _scripted(call_id)
        reply["content"] = [{"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)}]
        reply["stop_reason"] = "tool_use"
    else:
        reply["content"][0]["text"] = CLOSING


def _chunks(reply):
    """Only Chat is streamed; the log holds the whole reply either way."""
    (choice,) = reply["choices"]
    calls = [call | {"index": 0} for call in choice["message"].get("tool_calls", ())]
    delta = choice["message"] | ({"tool_calls": calls} if calls else {})
    only = {"index": 0, "delta": delta, "finish_reason": choice["finish_reason"]}
    return f"data: {json.dumps(reply | {'object': 'chat.completion.chunk', 'choices': [only]})}\n\ndata: [DONE]\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, request)
        is_streamed = request.get("stream")
        data = (_chunks(reply) if is_streamed else json.dumps(reply)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
