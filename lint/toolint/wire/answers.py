"""A short final message in the form of each API, whole or as a stream. It never holds a call, so no tool is run.

`conformance/record/` gives each to the provider's own client.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from toolint.wire.endpoints import Endpoint
from toolint.wire.values import field

Json = dict[str, Any]

_TEXT = "Done."
_MOMENT = "2026-01-01T00:00:00Z"
_DEEPEST = 8
_BLANKS = {"string": _TEXT, "integer": 0, "number": 0, "boolean": False, "null": None, "array": []}


class Answer(NamedTuple):
    media_type: str
    text: str


def answer_to(endpoint: Endpoint, body: Json, number: int) -> Answer:
    """`number` tells it from the other answers of a run."""
    whole, events = _FORMS[endpoint.api](endpoint.with_model(body), _text_for(body), f"{number:024}")
    if not endpoint.is_streamed(body):
        return as_json(whole)
    if endpoint.api == "ollama":
        return Answer("application/x-ndjson", "".join(json.dumps(each) + "\n" for each in events))
    if endpoint.api == "gemini" and not endpoint.wants_events:
        return as_json(events)
    lines = [
        (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n" for each in events
    ]
    return Answer("text/event-stream", "".join(lines) + ("data: [DONE]\n\n" if endpoint.api == "openai-chat" else ""))


def side_answer(path: str) -> Answer | None:
    """For what clients ask before they send a request: the models, a model's abilities, and the size of a prompt."""
    replies: dict[str, Json] = {
        r"/models": {"object": "list", "data": [], "models": [], "has_more": False},
        r"/api/(?:tags|ps)": {"models": []},
        r"/api/version": {"version": "0.0.0"},
        r"/api/show": {"capabilities": ["completion", "tools"], "template": "", "details": {}, "model_info": {}},
        r"/count_tokens|/input_tokens": {"input_tokens": 1},
        r":countTokens": {"totalTokens": 1},
        r"\A": {},
    }
    return next((as_json(reply) for end, reply in replies.items() if re.search(rf"(?:{end})/?\Z", path)), None)


def as_json(data: object) -> Answer:
    return Answer("application/json", json.dumps(data))


def _text_for(body: Json) -> str:
    """A client that asked for JSON would fail on a sentence, and never get to its next role."""
    wanted = field(body, "response_format", "format") or field(field(body, "text", "output_config"), "format")
    schema = field(field(wanted, "json_schema") or wanted, "schema") or wanted
    config = field(body, "generationConfig")
    if field(config, "responseMimeType") == "application/json":
        schema = field(config, "responseJsonSchema", "responseSchema") or "json"
    if schema is None or field(schema, "type") == "text":
        return _TEXT
    return json.dumps(_least(schema, schema, 0))


def _least(schema: Any, root: Any, depth: int) -> object:
    """The plainest value of a JSON Schema's type. Bounds and patterns are not met."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return {}
    if isinstance(reference := schema.get("$ref"), str):
        return _least(field(field(root, "$defs", "definitions"), reference.rpartition("/")[2]), root, depth + 1)
    if "const" in schema:
        return schema["const"]
    for key in ("enum", "anyOf", "oneOf", "allOf"):
        if isinstance(choices := schema.get(key), list) and choices:
            return choices[0] if key == "enum" else _least(choices[0], root, depth + 1)
    if isinstance(properties := schema.get("properties"), dict):
        return {name: _least(each, root, depth + 1) for name, each in properties.items()}
    kind = schema.get("type")
    return _BLANKS.get(str(kind[0] if isinstance(kind, list) and kind else kind).lower(), {})


def _chat(body: Json, text: str, number: str) -> tuple[Json, list[Json]]:
    common = {"id": f"chatcmpl-{number}", "created": 1, "model": body.get("model", "")}
    message, usage = (
        {"role": "assistant", "content": text},
        {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    )
    chunk = common | {"object": "chat.completion.chunk"}
    chunks = [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        *([chunk | {"choices": [], "usage": usage}] if field(body.get("stream_options"), "include_usage") else []),
    ]
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return common | {"object": "chat.completion", "choices": [choice], "usage": usage}, chunks


def _responses(body: Json, text: str, number: str) -> tuple[Json, list[Json]]:
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed", "content": [part]}
    usage = {
        "input_tokens": 0,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": 0,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 0,
    }
    whole = {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": body.get("model", ""),
        "status": "completed",
        "output": [item],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage,
    }
    at = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    events: list[tuple[str, Json]] = [
        ("created", {"response": whole | {"status": "in_progress", "output": [], "usage": None}}),
        ("output_item.added", {"output_index": 0, "item": item | {"status": "in_progress", "content": []}}),
        ("content_part.added", at | {"part": part | {"text": ""}}),
        ("output_text.delta", at | {"delta": text, "logprobs": []}),
        ("output_text.done", at | {"text": text, "logprobs": []}),
        ("content_part.done", at | {"part": part}),
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": whole}),
    ]
    numbered = enumerate(events)
    return whole, _typed((f"response.{kind}", data | {"sequence_number": at}) for at, (kind, data) in numbered)


def _anthropic(body: Json, text: str, number: str) -> tuple[Json, list[Json]]:
    stop, usage = {"stop_reason": "end_turn", "stop_sequence": None}, {"input_tokens": 0, "output_tokens": 0}
    common = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body.get("model", "")}
    whole = common | stop | {"content": [{"type": "text", "text": text}], "usage": usage}
    events: list[tuple[str, Json]] = [
        ("message_start", {"message": whole | {"content": [], "stop_reason": None}}),
        ("content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}),
        ("content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": text}}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": stop, "usage": usage}),
        ("message_stop", {}),
    ]
    return whole, _typed(events)


def _gemini(body: Json, text: str, number: str) -> tuple[Json, list[Json]]:
    whole = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
        "modelVersion": body.get("model", ""),
        "responseId": number,
    }
    return whole, [whole]


def _ollama(body: Json, text: str, _: str) -> tuple[Json, list[Json]]:
    def said(words: str) -> Json:
        content = {"message": {"role": "assistant", "content": words}} if "messages" in body else {"response": words}
        return {"model": body.get("model", ""), "created_at": _MOMENT} | content

    end = {"done": True, "done_reason": "stop", "prompt_eval_count": 0, "eval_count": 0}
    return said(text) | end, [said(text) | {"done": False}, said("") | end]


def _typed(events: Iterable[tuple[str, Json]]) -> list[Json]:
    return [{"type": kind, **data} for kind, data in events]


_FORMS: dict[str, Callable[[Json, str, str], tuple[Json, list[Json]]]] = {
    "openai-chat": _chat,
    "openai-responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "ollama": _ollama,
}
