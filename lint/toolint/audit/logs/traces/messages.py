"""Turns the messages of a span into those of OpenAI's Chat, whichever convention spells them."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import orjson

from toolint.audit.calls.offered import NOT_RECORDED
from toolint.audit.logs.traces.exports import Attributes
from toolint.wire.messages import CALL, INSTRUCTED, RESULT, SAID, speaker_of, steps_of

Message = dict[str, Any]

REDACTED = "__REDACTED__"  # OpenInference's word for what it hides
_ROLES = {SAID: "assistant", INSTRUCTED: "system", RESULT: "tool"}
_BLOCK_KEYS = frozenset({"text", "toolUse", "toolResult", "reasoningContent"})
_BLOCK_TYPES = ("tool_use", "tool_result", "thinking", "image", "image_url")


def parsed(value: Any) -> Any:
    """A structure that may have been recorded as text. None if that is no JSON, as when it was cut."""
    if type(value) is not str:
        return value
    with suppress(ValueError):
        return orjson.loads(value)
    with suppress(ValueError):  # NaN, or half of a surrogate pair
        return json.loads(value)
    return None


def numbered(attributes: Attributes, prefix: str) -> dict[int, Attributes]:
    """The items of a flattened list, in order."""
    items: dict[int, Attributes] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key[len(prefix) :].partition(".")
            if index.isdecimal():
                items.setdefault(int(index), {})[rest] = value
    return dict(sorted(items.items()))


def unflattened(message: Attributes) -> dict[str, Any]:
    """A message of OpenInference, or of OpenLLMetry, which has the same fields without the prefixes."""
    message = {key.removeprefix("message."): value for key, value in message.items()}
    contents = numbered(message, "contents.").values()
    calls = [*numbered(message, "tool_calls.").values()] or [each for each in contents if "tool_call.id" in each]
    if name := message.get("function_call_name") or message.get("function_call.name"):
        given = message.get("function_call_arguments_json", message.get("function_call.arguments"))
        calls.append({"name": name, "arguments": given})
    parts = [
        {"type": each.get("message_content.type"), "content": each.get("message_content.text")} for each in contents
    ]
    has_text = any(part["type"] == "text" for part in parts)
    return message | {
        "content": None if has_text else message.get("content"),
        "parts": [part for part in parts if part["type"] in ("text", "reasoning")],
        "tool_calls": [{key.rpartition(".")[2]: value for key, value in call.items()} for call in calls],
    }


def chat_messages(message: dict[str, Any]) -> list[Message]:
    """Several, since each result is a message of its own. What was not recorded is None."""
    role = _ROLES.get(speaker_of(message.get("role")), "user")  # type: ignore[arg-type]
    call_id = message.get("tool_call_id") or message.get("id")
    content = message.get("content")
    parts = list(message.get("parts") or ())
    if role == "tool" and call_id and not parts:
        return [result_message(call_id, content)]
    parts += _blocks_in(content)
    for call in message.get("tool_calls") or ():
        parts.append({**call, **(call.get("function") or {}), "type": "tool_call"})
    texts: list[str] = []
    thoughts: list[str] = []
    calls, results = [], []
    for part in parts:
        kind = part.get("type")
        if kind in ("text", "reasoning", "thinking"):
            text = part.get("content", part.get("text", part.get("thinking")))
            if type(text) is str and text != REDACTED:
                (texts if kind == "text" else thoughts).append(text)
        elif kind == "tool_call":
            calls.append(call_of(part.get("id"), part.get("name"), part.get("arguments")))
        elif kind == "tool_call_response":  # Pydantic AI says `result`
            results.append(result_message(part.get("id"), part.get("response", part.get("result"))))
        else:  # a provider's own block
            for step, step_id, body, detail in steps_of([{"role": "assistant", "content": [part]}]):
                if step == CALL:
                    calls.append(call_of(step_id, detail, body))
                elif step == RESULT:
                    results.append(result_message(step_id, body) | ({"is_error": True} if detail else {}))
                elif step == SAID:
                    texts.append(body)
    text = "\n".join(texts) if texts else None
    if role == "tool" and not calls:
        return results or [result_message(call_id, text)]
    said: Message = {"role": "assistant" if calls else role, "content": text}
    if calls:
        said["tool_calls"] = calls
    if thoughts:
        said["reasoning_content"] = "\n".join(thoughts)
    if said["role"] == "assistant":  # results beside its calls are of tools that the provider ran
        return [said, *results]
    return [*results, said] if texts or not results else results


def _blocks_in(content: Any) -> list[Any]:
    """Strands and OpenLLMetry record a provider's blocks as JSON in the place of the text."""
    blocks = parsed(content) if type(content) is str and content.startswith("[{") else content
    if type(blocks) is list and all(
        type(block) is dict and (not _BLOCK_KEYS.isdisjoint(block) or block.get("type") in _BLOCK_TYPES)
        for block in blocks
    ):
        return blocks
    return [{"type": "text", "content": _text(content)}]


def call_of(call_id: object, name: object, arguments: Any) -> dict[str, Any]:
    given = unrecorded_arguments(call_id) if arguments == REDACTED else _text(arguments)
    function = {"name": str(name or ""), "arguments": "{}" if given is None else given}
    return {"id": str(call_id or ""), "type": "function", "function": function}


def unrecorded_arguments(call_id: object) -> str:
    """They must parse, and differ from those of any other call, or they would look malformed or repeated."""
    return json.dumps({NOT_RECORDED: str(call_id)})


def result_message(call_id: object, content: Any) -> Message:
    if type(content) is list and content and all(type(block) is dict and "text" in block for block in content):
        content = "\n".join(str(block["text"]) for block in content)
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": _text(content)}


def _text(value: Any) -> str | None:
    if value is None or value == REDACTED:
        return None
    return value if type(value) is str else json.dumps(value, ensure_ascii=False)


def calls_in(messages: list[Message]) -> list[dict[str, Any]]:
    return [call for message in messages for call in message.get("tool_calls", ())]


def joined_reply(messages: list[Message]) -> Message:
    """OpenAI's Responses gives a turn as several items."""
    said = [message for message in messages if message["role"] != "tool"]
    reply: Message = {"role": "assistant", "content": None}
    for key in ("content", "reasoning_content"):
        if texts := [message[key] for message in said if message.get(key) is not None]:
            reply[key] = "\n".join(texts)
    answered = {message["tool_call_id"] for message in messages if message["role"] == "tool"}
    calls = [call for call in calls_in(said) if call["id"] not in answered]
    return reply | {"tool_calls": calls} if calls else reply
