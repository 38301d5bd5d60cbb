"""Finds the messages in a response of any provider, and puts a streamed response back together."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NamedTuple

from toolint.wire.arguments import arguments_of
from toolint.wire.messages import is_message

BODY_KEYS = ("body", "body_raw", "response_body", "content", "events", "chunks", "sse_events", "data", "text")


class Reply(NamedTuple):
    messages: list[Any]
    id: object = None  # by which a later request may go on from it


NO_REPLY = Reply([])


def is_response(record: dict[str, Any]) -> bool:
    return "choices" in record or "candidates" in record or record.get("object") == "response"


def reply_of(response: Any) -> Reply:
    """Nothing for an error, or for a body that was not kept. Raises one of `messages.MISSHAPEN`."""
    if type(response) is str:
        response = decoded(response)
    if type(response) is list:
        return Reply(response) if any(map(is_message, response)) else _assembled(response)
    if type(response) is not dict:
        return NO_REPLY
    if choices := response.get("choices") or response.get("candidates"):
        message = choices[0].get("message") or choices[0].get("content")
        return Reply([{"role": "assistant", **message}] if message else [], response.get("id"))
    if "role" in response:
        return Reply([response], response.get("id"))
    if type(output := response.get("output")) is list:
        return Reply(output, response.get("id"))
    if is_message(message := (output if type(output) is dict else response).get("message")):  # Bedrock, Ollama
        return Reply([message])
    return next((reply for key in BODY_KEYS if (reply := reply_of(response.get(key))).messages), NO_REPLY)


def is_anthropic_response(record: dict[str, Any]) -> bool:
    """It is a message with a few more fields, so only its place in a log shows that it answers a request."""
    return record.get("role") == "assistant" and "stop_reason" in record


def decoded(body: str) -> Any:
    """A body that was logged as text: its JSON, or the list of its events, which are server-sent or one to a line."""
    with suppress(ValueError):
        return json.loads(body)
    events = []
    for line in body.split("\n"):
        if line.startswith(("data:", "{")):
            with suppress(ValueError):  # `[DONE]`, or the event at which the stream broke
                events.append(json.loads(line.removeprefix("data:")))
    return events


def _assembled(events: list[Any]) -> Reply:
    events = [event["data"] if type(event.get("data")) is dict else event for event in events if type(event) is dict]
    if any("choices" in event for event in events):
        return _from_chat_chunks(events)
    if any(event.get("type") == "message_start" for event in events):
        return _from_message_events(events)
    if any("candidates" in event or "done" in event for event in events):
        return _from_whole_parts(events)
    last: dict[str, Any] = next(
        (event["response"] for event in reversed(events) if type(event.get("response")) is dict), {}
    )
    items = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
    return Reply(last.get("output") or items, last.get("id"))


def _from_chat_chunks(chunks: list[Any]) -> Reply:
    deltas = [choice.get("delta") or {} for chunk in chunks for choice in (chunk.get("choices") or ())[:1]]
    pieces: dict[object, list[Any]] = {}
    ids: dict[object, object] = {}  # Gemini gives its calls no index, or all the same, and only their ids differ
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or ()):
        index, function = piece.get("index"), piece.get("function") or {}
        if piece.get("id") and function.get("name"):
            ids[index] = piece["id"]
        pieces.setdefault((index, ids.get(index)), []).append({**function, "id": piece.get("id")})
    calls = [
        {"id": parts[0]["id"], "name": parts[0].get("name"), "arguments": _joined(parts, "arguments")}
        for parts in pieces.values()
    ]
    return Reply([{"role": "assistant", "content": _joined(deltas, "content"), "tool_calls": calls}])


def _from_message_events(events: list[Any]) -> Reply:
    blocks: dict[object, tuple[Any, list[Any]]] = {}
    reply_id = None
    for event in events:
        if event.get("type") == "message_start":
            reply_id = event["message"].get("id")
        elif event.get("type") == "content_block_start":
            blocks[event["index"]] = event["content_block"], []
        elif event.get("type") == "content_block_delta":
            blocks[event["index"]][1].append(event["delta"])
    content = [
        {
            **block,
            "text": _joined([block, *deltas], "text"),
            "input": arguments_of(_joined(deltas, "partial_json") or block.get("input")),
        }
        for block, deltas in blocks.values()
    ]
    return Reply([{"role": "assistant", "content": content}], reply_id)


def _from_whole_parts(events: list[Any]) -> Reply:
    """Gemini and Ollama split only text between events. Each call comes in one piece."""
    pieces = [message for event in events for message in reply_of(event).messages]
    if not any("parts" in piece for piece in pieces):
        calls = [call for piece in pieces for call in piece.get("tool_calls") or ()]
        return Reply([{"role": "assistant", "content": _joined(pieces, "content"), "tool_calls": calls}])
    parts = [part for piece in pieces for part in piece.get("parts") or () if not part.get("thought")]
    text = _joined(parts, "text")
    others = [part for part in parts if "text" not in part]
    return Reply([{"role": "model", "parts": [{"text": text}, *others] if text else others}])


def _joined(parts: list[Any], key: str) -> str:
    return "".join(part.get(key) or "" for part in parts)
