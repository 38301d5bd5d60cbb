"""Recognises a request body of any provider, and finds its API, its prompts and its conversation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from toolint.identifiers import snake_case
from toolint.model import Prompt
from toolint.model.request import Api
from toolint.wire.messages import LOADING_ITEMS, is_instruction
from toolint.wire.tool_lists import has_tools, tool_lists
from toolint.wire.values import content_text, field, items

# As the SDKs' keyword arguments spell them.
TOOL_FIELDS = frozenset({"additionalModelRequestFields", "functions", "mcp_servers", "toolConfig", "tools"})
CONVERSATION_FIELDS = frozenset({"contents", "input", "messages"})
PROMPT_FIELDS = frozenset({"instructions", "system", "system_instruction", "system_message", "system_prompt"})
TEXT_FIELDS = CONVERSATION_FIELDS | PROMPT_FIELDS | {"prompt"}
BODY_ARGUMENTS = frozenset({"config", "extra_body", "json", "session"})  # these hold further fields
REQUEST_FIELDS = frozenset({
    "additional_model_request_fields", "anthropic_beta", "anthropic_version", "background", "betas", "cache_control",
    "cache_prompt", "cached_content", "chat_template_kwargs", "config", "container", "contents", "context_management",
    "conversation", "extra_body", "format", "frequency_penalty", "function_call", "functions", "generation_config",
    "guardrail_config", "include", "inference_config", "input", "instructions", "keep_alive", "logit_bias",
    "logprobs", "max_completion_tokens", "max_output_tokens", "max_tokens", "max_tool_calls", "mcp_servers",
    "messages", "metadata", "min_p", "modalities", "model", "model_id", "n", "options", "output_config",
    "parallel_tool_calls", "presence_penalty", "previous_response_id", "prompt", "prompt_cache_key",
    "prompt_cache_options", "prompt_cache_retention", "reasoning", "reasoning_effort", "repetition_penalty",
    "response_format", "safety_identifier", "safety_settings", "seed", "service_tier", "stop", "stop_sequences",
    "store", "stream", "stream_options", "system", "system_instruction", "temperature", "text", "think", "thinking",
    "tool_choice", "tool_config", "tools", "top_k", "top_logprobs", "top_p", "truncation", "user", "verbosity",
})  # fmt: skip
CONVERSATION_KEYS = ("messages", "input", "contents")
_INSTRUCTION_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")


def is_request(body: object, *, named: bool) -> bool:
    """`named`: the user pointed at this file, so less proof is needed."""
    if not isinstance(body, Mapping):
        return False
    has_messages = any(field(item, "role", "parts") is not None for item in conversation(body))
    has_prompt = isinstance(field(body, *_INSTRUCTION_KEYS), (str, list, Mapping))
    if has_tools(body):
        return has_messages or has_prompt or "contents" in body or (_has_model(body) and "input" in body)
    # With no tool to go by, it takes the whole shape: a record of a data set has a model and messages too.
    is_gemini = field(body, "contents") is not None and field(body, "systemInstruction") is not None
    is_bedrock = has_messages and isinstance(body.get("system"), list)
    is_call = _has_model(body) and (has_messages or (has_prompt and "input" in body) or _has_config_prompt(body))
    if named:
        return is_gemini or is_call or has_messages
    return (is_gemini or is_bedrock or is_call) and all(snake_case(key) in REQUEST_FIELDS for key in body)


def api_of(body: Mapping[str, Any]) -> Api | None:
    """None where the body would suit several."""
    tools = [tool for _, listed in tool_lists(body) for tool in items(listed) if isinstance(tool, Mapping)]
    if "contents" in body:
        return "gemini"
    if "messages" not in body:
        return "openai-responses" if "input" in body else None
    if field(body, "inferenceConfig", "toolConfig") is not None:
        return "bedrock"
    if "anthropic_version" in body or any("input_schema" in tool for tool in tools):
        return "anthropic"
    if any(key in body for key in ("options", "keep_alive", "think")):
        return "ollama"
    if "system" in body:
        return "bedrock" if "modelId" in body else "anthropic" if "max_tokens" in body else None
    speakers = [field(message, "role") for message in conversation(body)]
    is_chat = "functions" in body or any("function" in tool for tool in tools)
    return "openai-chat" if is_chat or "system" in speakers or "developer" in speakers else None


def conversation(body: Mapping[str, object]) -> Iterator[object]:
    """The messages and other items of a request."""
    for key in CONVERSATION_KEYS:
        yield from items(body.get(key))


def instructions_of(body: Mapping[str, Any]) -> list[object]:
    """The contents of the fields that hold a system prompt outside the conversation."""
    found = []
    for key in _INSTRUCTION_KEYS:
        if body.get(key):
            found.append(body[key])
    if "config" in body and (in_config := field(body["config"], "systemInstruction")):  # Gemini's SDK
        found.append(in_config)
    return found


def read_prompts(body: Mapping[str, object]) -> list[Prompt]:
    """The system and developer prompts. What users, the model and tools said belongs to one run, and is no prompt."""
    messages = [field(message, "content", "parts") for message in conversation(body) if is_instruction(message)]
    return [Prompt(text) for text in map(content_text, (*instructions_of(body), *messages)) if text]


def cached_content(body: Mapping[str, Any]) -> object:
    """The name of a Gemini cache, which may hold a prompt, tools and earlier turns."""
    return field(body, "cachedContent") or field(body.get("config"), "cachedContent")


def stored_history(body: Mapping[str, Any]) -> object:
    """The id of the earlier reply that a request continues, or "" if it continues a stored conversation.

    None if the request holds its whole history.
    """
    thread = body.get("thread")
    previous = thread.get("previous_message_id") if type(thread) is dict else body.get("previous_response_id")
    return previous or ("" if body.get("conversation") and type(body["conversation"]) is not list else None)


def without_turns(body: Mapping[str, Any], messages: Sequence[Any]) -> dict[str, Any]:
    """The request with only the `messages` that hold a prompt or define tools, and the fields that an API takes."""
    key = next((key for key in ("input", "contents") if key in body), "messages")
    kept = [message for message in messages if is_instruction(message) or message.get("type") in LOADING_ITEMS]
    return {name: value for name, value in body.items() if snake_case(name) in REQUEST_FIELDS} | {key: kept}


def _has_model(body: Mapping[str, Any]) -> bool:
    return isinstance(field(body, "model", "modelId", "anthropic_version"), str)


def _has_config_prompt(body: Mapping[str, Any]) -> bool:
    return "contents" in body and field(body.get("config"), "systemInstruction") is not None
