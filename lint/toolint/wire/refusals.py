"""Finds the error in a response, and tells from its words why the server refused the request."""

from __future__ import annotations

import re
from typing import Any, Literal

from toolint.wire.replies import BODY_KEYS, decoded

Refusal = Literal["no parser", "no tools", "too long", "bad tools", "unpaired"]

# The first that matches counts. Each comment names whose words the row has.
_WORDINGS: dict[Refusal, str] = {
    # llama.cpp, vLLM
    "no parser": r"requires --jinja|requires --enable-auto-tool-choice",
    # Ollama, OpenRouter, Bedrock, Gemini, Groq
    "no tools": r"(?:does not|doesn't) support (?:tool|function call)|no endpoints found that support tool use"
    r"|function calling is not enabled|\b(?:tools?|tool calling|tool use)\W{0,2} (?:is|are) not supported",
    # OpenAI and vLLM, llama.cpp and Ollama, Anthropic, Gemini, Bedrock
    "too long": r"maximum context length|context_length_exceeded|exceed_context_size"
    r"|(?:exceeds?|longer than|greater than) (?:the )?(?:available |maximum |model's )*(?:context|model len)"
    r"|(?:prompt|input) is too long|input token count.{0,30} exceeds",
    # OpenAI, Anthropic, Gemini
    "unpaired": r"must be followed by tool messages|must be a response to a prece+ding message|no tool output found for"
    r"|ids were found without .?tool_result|unexpected .?tool_use_id|number of function response parts",
    # The same three
    "bad tools": r"invalid schema for function|invalid '?(?:tools|functions)\b|\btools(?:\.\d+|\[\d+\])[.:]"
    r"|tool names must be unique|duplicate function declaration|function_declarations\[\d+\]",
}
_LOOKED_AT = 2000  # characters


def refusal_in(error: str) -> Refusal | None:
    text = error[:_LOOKED_AT].lower()
    return next((kind for kind, wording in _WORDINGS.items() if re.search(wording, text)), None)


def error_of(data: Any, depth: int = 0) -> str:
    """The words of an error body, which a logger may have wrapped or kept as text. Empty if there are none."""
    if type(data) is str:
        inner = decoded(data) if data.startswith(("{", "[", "data:", "event:")) else None
        return (error_of(inner, depth + 1) if inner else "") or data
    if type(data) is list:
        return next(filter(None, (error_of(each, depth + 1) for each in reversed(data) if type(each) is dict)), "")
    if type(data) is not dict or depth > 4:
        return ""
    found = (error_of(data.get(key), depth + 1) for key in ("error", "message", "detail", "response", *BODY_KEYS))
    return next(filter(None, found), "")
