"""A model server on loopback that answers "done" in each API's format, and keeps each role's first request."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mock(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.role = None
        self.requests = {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.path == "/role":
            self.server.role = body
        elif self.server.role and "count_tokens" not in self.path:
            self.server.requests.setdefault(self.server.role, body)
        is_streamed = isinstance(body, dict) and body.get("stream")
        events = _events(self.path) if is_streamed else None
        data = "".join(events) if events else json.dumps(_reply(self.path))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if events else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data.encode())

    def log_message(self, *_):
        pass


def _reply(path):
    said, common = {"role": "assistant", "content": "done"}, {"id": "1", "model": "mock"}
    counts = {"input_tokens": 1, "output_tokens": 1}
    if "/responses" in path:
        text = {"type": "output_text", "text": "done", "annotations": []}
        message = {"type": "message", "id": "1", "role": "assistant", "status": "completed", "content": [text]}
        return common | {"object": "response", "created_at": 1, "status": "completed", "output": [message]}
    if "/messages" in path:
        blocks = [{"type": "text", "text": "done"}]
        return common | said | {"type": "message", "content": blocks, "stop_reason": "end_turn", "usage": counts}
    if "enerateContent" in path:
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": "done"}]}, "finishReason": "STOP"}]}
    if "/converse" in path:
        return {"output": {"message": said | {"content": [{"text": "done"}]}}, "stopReason": "end_turn"}
    if "/api/chat" in path:
        return common | {"message": said, "done": True}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    choice = {"index": 0, "message": said, "delta": said, "finish_reason": "stop"}
    return common | {"object": "chat.completion", "created": 1, "choices": [choice], "usage": usage}


def _events(path):
    reply = _reply(path)
    if "/completions" in path:
        return [f"data: {json.dumps(reply | {'object': 'chat.completion.chunk'})}\n\n", "data: [DONE]\n\n"]
    if "/responses" in path:
        events = [{"type": "response.completed", "response": reply, "sequence_number": 0}]
    elif "/messages" in path:
        events = [
            {"type": "message_start", "message": reply | {"content": []}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "done"}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": reply["usage"]},
            {"type": "message_stop"},
        ]
    else:
        return None
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
