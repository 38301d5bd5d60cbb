"""What a response of any provider says besides its messages: why it ended, what it thought, and what was counted.

Checked against openai 3.77.0, anthropic 2.25.0, google-genai 3.12.0, ollama 0.6.5 and Bedrock's Converse in botocore.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from toolint.wire.replies import BODY_KEYS, decoded

Stop = Literal["limit", "context", "broken call"]

THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking")
STOP_KEYS = ("finish_reason", "stop_reason", "finishReason", "done_reason", "stopReason")
STOPS: dict[str, Stop] = {
    "length": "limit",
    "max_tokens": "limit",
    "max_output_tokens": "limit",
    "model_context_window_exceeded": "context",
    "malformed_function_call": "broken call",
    "malformed_tool_use": "broken call",
}
_PROMPT_KEYS = ("prompt_tokens", "input_tokens", "inputTokens", "promptTokenCount", "prompt_token_count")
# Anthropic and Bedrock count these apart from the rest of the prompt.
_CACHE_KEYS = (
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cacheReadInputTokens",
    "cacheWriteInputTokens",
)
_REPLY_KEYS = ("completion_tokens", "output_tokens", "outputTokens", "candidatesTokenCount", "candidates_token_count")
_GEMINI_THOUGHT_KEYS = ("thoughtsTokenCount", "thoughts_token_count")
_HOLDERS = (
    "body", "candidates", "choices", "content", "data", "delta", "events", "message", "output", "parts",
    "reasoningContent", "response", "summary",
)  # fmt: skip
_DEEPEST = 8
_USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata")
_LIMIT_KEYS = (
    "max_completion_tokens",
    "max_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "maxTokens",
    "num_predict",
)
_SETTINGS_KEYS = ("generationConfig", "generation_config", "config", "inferenceConfig", "options")


class Ending(NamedTuple):
    stop: Stop | None = None  # None for any usual reason
    prompt_tokens: int = 0  # with those from a cache; 0 if it does not say
    reply_tokens: int = 0  # with those of thinking
    is_from_ollama: bool = False  # some versions of which leave cached tokens out of the count


def ending_of(response: Any) -> Ending:
    """Of a whole response, or of the events of a stream."""
    stop, prompt_tokens, reply_tokens, is_from_ollama = None, 0, 0, False
    for part in _parts(response):
        stop = stop_of(part) or stop
        if "done" in part or part.get("system_fingerprint") == "fp_ollama":
            is_from_ollama = True
            prompt_tokens, reply_tokens = _sum(part, ("prompt_eval_count",)), _sum(part, ("eval_count",))
        for key in _USAGE_KEYS:
            if type(usage := part.get(key)) is dict:
                prompt_tokens = max(_most(usage, _PROMPT_KEYS) + _sum(usage, _CACHE_KEYS), prompt_tokens)
                reply_tokens = max(_most(usage, _REPLY_KEYS) + _sum(usage, _GEMINI_THOUGHT_KEYS), reply_tokens)
    return Ending(stop, prompt_tokens, reply_tokens, is_from_ollama)


def stop_of(part: dict[str, Any]) -> Stop | None:
    """Also of a message that a harness logged with its reason."""
    reason = part.get("reason")  # of `incomplete_details`
    for key in STOP_KEYS:
        reason = part.get(key) or reason
    return STOPS.get(reason.lower()) if type(reason) is str else None


def thoughts_of(response: Any, depth: int = 0) -> str:
    """Of a response, a stream or a single message."""
    data = _unpacked(response) if not depth else response
    if type(data) is list:
        return "".join(thoughts_of(each, depth + 1) for each in data)
    if type(data) is not dict or depth > _DEEPEST:
        return ""
    if data.get("thought") or data.get("type") in ("reasoning_text", "summary_text"):
        return str(data.get("text") or "")
    if type(text := next(filter(None, map(data.get, THOUGHT_KEYS)), None)) is str:
        return text
    if type(bedrock := data.get("reasoningText")) is dict:
        return str(bedrock.get("text") or "")
    return "".join(
        thoughts_of(data[key], 0 if key == "body" and not depth else depth + 1) for key in _HOLDERS if key in data
    )


def output_limit(request: dict[str, Any]) -> int | None:
    holders = (request, *(each for key in _SETTINGS_KEYS if type(each := request.get(key)) is dict))
    return next((limit for holder in holders if (limit := _most(holder, _LIMIT_KEYS))), None)


def _parts(data: Any, depth: int = 0) -> list[dict[str, Any]]:
    """The objects of a response that may hold one of these facts, outermost first."""
    data = _unpacked(data)
    if type(data) is list:
        return [part for each in data if type(each) is dict for part in _parts(each, depth)]
    if type(data) is not dict or depth > 3:
        return []
    if type(choices := data.get("choices") or data.get("candidates")) is list:
        return [data, *(each for each in choices[:1] if type(each) is dict)]
    inner = (
        "response",
        "incomplete_details",
        "delta",
        "message",
        *(() if "role" in data or "type" in data else BODY_KEYS),
    )
    return [data, *(part for key in inner if key in data for part in _parts(data[key], depth + 1))]


def _unpacked(data: Any) -> Any:
    if type(data) is not str:
        return data
    return decoded(data) if data.startswith(("{", "[", "data:", "event:")) else None


def _most(table: dict[str, Any], keys: tuple[str, ...]) -> int:
    for key in keys:
        if type(number := table.get(key)) is int and number > 0:
            return number
    return 0


def _sum(table: dict[str, Any], keys: tuple[str, ...]) -> int:
    total = 0
    for key in keys:
        if type(number := table.get(key)) is int:
            total += number
    return total
