"""Reads a span by OpenTelemetry's GenAI conventions (1.27 to 1.41), OpenInference's or OpenLLMetry's."""

from __future__ import annotations

import re
from typing import Any

from toolint.audit.logs.traces.exports import Attributes, Event, Span, flat
from toolint.audit.logs.traces.messages import (
    REDACTED,
    Message,
    call_of,
    calls_in,
    chat_messages,
    joined_reply,
    numbered,
    parsed,
    result_message,
    unflattened,
    unrecorded_arguments,
)
from toolint.audit.logs.traces.operations import MODEL, OTHER, TOOL, Operation

_KIND_KEYS = ("gen_ai.operation.name", "openinference.span.kind", "llm.request.type", "traceloop.span.kind")
_KINDS = dict.fromkeys(("chat", "generate_content", "text_completion", "completion", "llm"), MODEL)
_KINDS |= {"execute_tool": TOOL, "tool": TOOL}
_REQUEST_MARKS = (
    "gen_ai.request.model",
    "gen_ai.input.messages",
    "gen_ai.prompt.0",
    "gen_ai.completion.0",
    "llm.input_",
)
_SESSION_KEYS = ("session.id", "gen_ai.conversation.id")
_PROVIDER_KEYS = ("gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system")
_PROMPT_TOKENS = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_COMPLETION_TOKENS = ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
_CACHED_TOKENS = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_creation.input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "llm.token_count.prompt_details.cache_write",
)
_SETTINGS = ("model", "max_tokens", "max_completion_tokens", "max_output_tokens", "previous_response_id", "tool_choice")
_FINISH_REASONS = {
    "end_turn": "stop", "stop_sequence": "stop", "completed": "stop",
    "max_tokens": "length", "max_output_tokens": "length",
    "tool_call": "tool_calls", "tool_use": "tool_calls", "function_call": "tool_calls",
}  # fmt: skip
_SPEAKERS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CHOICE = "gen_ai.choice"
_is_json_key = re.compile(r"(?:messages|definitions|instructions|json_schema|parameters)$").search
_SHORTEST_ROUND_LIMIT = 200


def operation_of(span: Span, line: int) -> Operation | None:
    """None for a span that has nothing to do with a model. Raises one of `messages.MISSHAPEN`, or a ValueError."""
    attributes = span.attributes
    for event in span.events:
        if event.name.startswith("gen_ai.") and event.name != _CHOICE and event.name not in _SPEAKERS:
            attributes = flat(event.fields) | attributes
    session = _name(_first(attributes, *_SESSION_KEYS))
    if (kind := _kind(span, attributes)) is None and session is None:
        return None
    operation = Operation(kind or "", span.trace, span.id, span.parent, span.name, span.start, span.end, line)
    operation.is_log_record, operation.session, operation.error = span.is_log_record, session, _error(span)
    if kind == MODEL:
        _read_request(operation, attributes, span)
    elif kind == TOOL:
        _read_run(operation, attributes, span.events)
    return operation


def _kind(span: Span, attributes: Attributes) -> str | None:
    said = [kind for key in _KIND_KEYS if (kind := str(attributes.get(key, "")).lower()) not in ("", "unknown")]
    if said:
        return next((_KINDS[kind] for kind in said if kind in _KINDS), OTHER)
    if span.is_log_record:
        return MODEL if span.events[0].name.startswith("gen_ai.") else None
    return MODEL if any(key.startswith(_REQUEST_MARKS) for key in attributes) else None


def _error(span: Span) -> str | None:
    if span.error is None:
        return None
    thrown = next((flat(event.fields) for event in reversed(span.events) if event.name == "exception"), {})
    kind = _name(thrown.get("exception.type") or span.attributes.get("error.type"))
    message = _name(thrown.get("exception.message")) or span.error
    return ": ".join(filter(None, (kind and kind.rpartition(".")[2], message))) or "its span has the status ERROR"


def _read_request(request: Operation, attributes: Attributes, span: Span) -> None:
    parameters = _object(attributes.get("llm.invocation_parameters"))
    request.settings = {key: parameters[key] for key in _SETTINGS if parameters.get(key) is not None}
    model = _first(attributes, "gen_ai.request.model", "llm.request.model_name") or parameters.get("model")
    if model := _name(model or attributes.get("llm.model_name")):
        request.settings["model"] = model
    if type(most := attributes.get("gen_ai.request.max_tokens")) is int:
        request.settings["max_tokens"] = most
    if (given := attributes.get("gen_ai.system_instructions")) is not None:
        request.instructions = _instructions(given)
        request.is_partial = request.instructions is None

    flattened = numbered(attributes, "llm.input_messages.") or numbered(attributes, "gen_ai.prompt.")
    inputs = _messages(_first(attributes, "gen_ai.input.messages", "gen_ai.prompt"), flattened)
    request.messages = _chat(inputs) or None
    missing = max(flattened, default=-1) + 1 - len(inputs)
    request.is_partial |= span.has_lost_some or missing > 0
    request.has_lost_messages = missing > 1  # the first may be left for a system prompt
    request.tools = None if span.has_lost_some else _tools(attributes)

    flattened = numbered(attributes, "llm.output_messages.") or numbered(attributes, "gen_ai.completion.")
    outputs = _messages(_first(attributes, "gen_ai.output.messages", "gen_ai.completion"), flattened)
    for name, fields in span.events:
        if name in _SPEAKERS:
            request.told += chat_messages({**fields, "role": _SPEAKERS[name]})
        elif name == _CHOICE and not fields.get("index") and not outputs:
            message = fields.get("message")
            outputs = [fields | (message if type(message) is dict else {"content": message})]
    if (attributes.get("gen_ai.request.choice.count") or parameters.get("n") or 1) != 1:
        del outputs[1:]
    if outputs:
        request.reply = joined_reply(_chat([{**output, "role": "assistant"} for output in outputs]))
    elif span.has_lost_some and request.error is None:  # this SDK drops the newest, so the history is stale
        request.messages, request.told = None, []
    request.finish_reason = _finish_reason(attributes, outputs)
    request.reply_id = _name(attributes.get("gen_ai.response.id") or _object(attributes.get("output.value")).get("id"))
    request.usage = _usage(attributes)

    limit = _length_limit(attributes)
    request.is_partial |= limit is not None or REDACTED in attributes.values()
    for call in calls_in([*request.history, request.reply or {}]) if limit else ():
        if len(given := call["function"]["arguments"]) == limit and parsed(given) is None:
            call["function"]["arguments"] = unrecorded_arguments(call["id"])


def _instructions(given: Any) -> str | None:
    parts = parsed(given) if type(given) is not str or given.startswith("[{") else given
    text: str | None = chat_messages({"parts" if type(parts) is list else "content": parts})[-1]["content"]
    return text


def _messages(whole: Any, flattened: dict[int, Attributes]) -> list[Any]:
    if type(messages := parsed(whole)) is list:
        return messages
    return [message for message in map(unflattened, flattened.values()) if "role" in message]


def _chat(messages: list[Any]) -> list[Message]:
    return [each for message in messages for each in chat_messages(message)]


def _tools(attributes: Attributes) -> list[Any] | None:
    """All of them, or None. Part of the list would make a real tool look unknown."""
    listed = numbered(attributes, "llm.tools.") or numbered(attributes, "llm.request.functions.")
    if len(listed) <= max(listed, default=-1):
        return None
    tools = [parsed(each.get("tool.json_schema", each)) for each in listed.values()]
    tools = tools or parsed(attributes.get("gen_ai.tool.definitions"))
    if tools is None:  # only the request itself can show that there were none
        sent = _object(attributes.get("input.value"))
        return [] if "model" in sent and "messages" in sent and not sent.get("tools") else None
    if type(tools) is not list or not all(type(tool) is dict for tool in tools):
        return None
    if tools and all(tool.keys() <= {"type", "name"} for tool in tools):  # as the conventions advise by default
        return None
    tools = [_chat_tool(tool) for tool in tools]
    return None if None in tools else tools


def _chat_tool(tool: dict[str, Any]) -> dict[str, Any] | None:
    if "name" not in tool or tool.get("type", "function") != "function":
        return tool
    function = {key: tool[key] for key in ("name", "description", "strict") if tool.get(key) is not None}
    if (schema := _first(tool, "parameters", "input_schema")) is not None:
        if (schema := parsed(schema)) is None:
            return None
        function["parameters"] = schema
    return {"type": "function", "function": function}


def _finish_reason(attributes: Attributes, outputs: list[Any]) -> str | None:
    reasons = _first(attributes, "gen_ai.response.finish_reasons", "llm.finish_reason")
    reasons = parsed(reasons) or reasons  # Jaeger has an array as text
    reason = _name(reasons[0] if type(reasons) is list and reasons else reasons)
    reason = reason or (_name(outputs[-1].get("finish_reason")) if outputs else None)
    return reason and _FINISH_REASONS.get(reason.lower(), reason.lower())


def _usage(attributes: Attributes) -> dict[str, int] | None:
    """Anthropic and Bedrock count cached tokens apart, and not every instrumentation adds them."""
    usage = {}
    if type(written := _first(attributes, *_COMPLETION_TOKENS)) is int:
        usage["completion_tokens"] = written
    if type(read := _first(attributes, *_PROMPT_TOKENS)) is int:
        cached = [count for key in _CACHED_TOKENS if type(count := attributes.get(key)) is int]
        if (cached or "openai" in str(_first(attributes, *_PROVIDER_KEYS)).lower()) and sum(cached) <= read:
            usage["prompt_tokens"] = read
    return usage or None


def _length_limit(attributes: Attributes) -> int | None:
    """The SDK cuts a long value without a mark. That shows when the longest is broken JSON, or of a round length."""
    longest = max((len(value) for value in attributes.values() if type(value) is str), default=0)
    if longest >= _SHORTEST_ROUND_LIMIT and not (longest % 100 and longest % 256):
        return longest
    for key, value in attributes.items():
        if type(value) is str and len(value) == longest and value.startswith(("{", "[")):
            is_json = _is_json_key(key) or attributes.get(key.removesuffix("value") + "mime_type") == "application/json"
            if is_json and parsed(value) is None:
                return longest
    return None


def _read_run(run: Operation, attributes: Attributes, events: list[Event]) -> None:
    name = _first(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name")
    run.name = _name(name) or run.name.removeprefix("execute_tool ")
    run.call_id = _name(_first(attributes, "gen_ai.tool.call.id", "tool.id", "tool_call.id"))
    arguments = _first(attributes, "gen_ai.tool.call.arguments", "input.value")
    if _object(arguments):
        run.arguments = call_of(None, None, arguments)["function"]["arguments"]
    result = _first(attributes, "gen_ai.tool.call.result", "output.value", "traceloop.entity.output")
    if result is None:  # Strands records it as a message
        outputs = _messages(attributes.get("gen_ai.output.messages"), {})
        outputs += [{"role": "tool", "content": fields.get("message")} for name, fields in events if name == _CHOICE]
        result = next((message["content"] for message in _chat(outputs)), None)
    elif (dumped := _object(result)).get("type") == "tool" and (message := _object(dumped.get("data"))):
        result = message.get("content")  # LangChain's ToolMessage
        run.call_id = run.call_id or _name(message.get("tool_call_id"))
        run.error = run.error or (str(result) if message.get("status") == "error" else None)
    run.result = result_message(None, result)["content"]


def _first(attributes: Attributes, *keys: str) -> Any:
    return next((value for key in keys if (value := attributes.get(key)) is not None), None)


def _name(value: object) -> str | None:
    return str(value) if type(value) in (str, int) and value != "" else None


def _object(value: Any) -> dict[str, Any]:
    return value if type(value := parsed(value)) is dict else {}
