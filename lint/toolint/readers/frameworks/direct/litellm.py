"""LiteLLM's `completion` and `responses`, alone or on a Router. Checked against litellm 1.114."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Instance, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role
from toolint.model.request import Api
from toolint.readers.builder import chat_format
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import CLIENT, likely
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls

LIBRARY = Library("litellm", distributions=["litellm"])
_CALL = Library().cls("LiteLlmCall", base=model_calls.CALL)
_RESPONSES_CALL = Library().cls("LiteLlmResponsesCall", base=_CALL)
_ROUTER = LIBRARY.cls("Router", "model_list")
_COMPLETIONS = ("completion", "acompletion", "completion_with_retries", "acompletion_with_retries")
_RESPONSES = ("responses", "aresponses")


def _completion(it: Interpreter, args: Args, router: Instance | None = None) -> Value:
    return model_calls.record_call(it, _CALL, router, model_calls.by_keyword(args, "model messages"))


def _responses(it: Interpreter, args: Args, router: Instance | None = None) -> Value:
    return model_calls.record_call(it, _RESPONSES_CALL, router, model_calls.by_keyword(args, "input model"))


LIBRARY.function(*_COMPLETIONS)(_completion)
LIBRARY.function(*_RESPONSES)(_responses)
_ROUTER.method(*_COMPLETIONS)(lambda it, router, args: _completion(it, args, router))
_ROUTER.method(*_RESPONSES)(lambda it, router, args: _responses(it, args, router))


def read(reading: Reading) -> Iterator[Role]:
    return model_calls.read_calls(reading, reading.it.instances_of(_CALL), "litellm", _fill)


def _fill(builder: RoleBuilder) -> Api | None:
    fields = builder.subject.attrs
    chat_format.add_chat(builder)
    chat_format.add_openai_tools(builder, lambda tool, _: builder.wire_tool(tool))
    chat_format.gap_if_set(builder, "prompt_id", chat_format.STORED_PROMPT)
    is_routed = CLIENT.get(builder.subject) is not None  # then the model is a name for a group of deployments
    # Unseen keywords may hold an `api_base`, and a Router's deployments have their own.
    if builder.subject.open or is_routed:
        fields.setdefault("api_base", builder.it.unknown("api_base"))
    builder.has_fallback = is_routed or fields.get("fallbacks") is not None
    return None if is_routed or "custom_llm_provider" in fields else _api(builder)


def _api(builder: RoleBuilder) -> Api | None:
    """For other providers LiteLLM rewrites names and schemas, so their APIs' limits don't hold for the source."""
    model = builder.it.text(likely(builder.it, builder.get("model"))[0]).flat
    if re.match(r"ollama(?:_chat)?/", model):
        return "ollama"
    if not re.match(r"(?:openai|azure|hosted_vllm|lm_studio)/|(?:ft:)?gpt-\d|o\d", model):
        return None
    return "openai-responses" if builder.subject.is_a(_RESPONSES_CALL) or "/responses/" in model else "openai-chat"


READER = Reader((LIBRARY,), (), read, requests=(*_COMPLETIONS, *_RESPONSES))
