"""Reads a request's settings (URL, context size, output limit, timeout) under any of their usual names.

They may come from a request body, a client's arguments or a model's settings.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from toolint.identifiers import snake_case
from toolint.model import EMPTY, HOLE, Place, Request
from toolint.model.request import Api
from toolint.syntax.documents import Unresolved, text_of
from toolint.wire.values import exact, unknown_key

# Tables of a client's own arguments, among which may be its URL.
_CLIENT_TABLES = ("client_args", "client_kwargs", "client_params", "http_options")
# Tables whose fields count as the request's own.
NESTED = frozenset({
    "additional_args", "additional_kwargs", "additional_model_request_fields", "config", "extra_args", "extra_body",
    "generation_config", "inference_config", "model_kwargs", "model_settings", "options", "params", "provider_opts",
    "request_params", "settings", *_CLIENT_TABLES,
})  # fmt: skip
_CONTENT = frozenset({"contents", "functions", "input", "instructions", "messages", "system", "tool_config", "tools"})
_SECRET = re.compile(r"key|secret|password|credential|headers|(?<!max_)token$")
_BASE_URL = (
    "base_url", "api_base", "openai_api_base", "anthropic_api_url", "host", "endpoint", "endpoint_url",
    "azure_endpoint",
)  # fmt: skip
_CONTEXT = ("num_ctx", "context_size", "context_length", "context_window", "n_ctx")
_OUTPUT = ("max_completion_tokens", "max_output_tokens", "max_tokens", "num_predict", "max_new_tokens")
_TIMEOUT = ("timeout", "request_timeout", "default_request_timeout")
_LOCAL_URL = re.compile(
    r"(?:\w+://)?(?:localhost|127\.|0\.0\.0\.0|\[::1\]|10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\."
    r"|host\.docker\.internal|[\w.-]+\.(?:local|lan)\b|[\w-]+(?::[\d{]|/|$)|[^/]*:11434\b)"
)
_LOCAL_PREFIX = re.compile(r"(?:litellm[/:])?(?:ollama(?:_chat)?|lm_?studio|hosted_vllm|llamafile|dmr)[/:]")


def request_from(api: Api | None, model: object, fields: Mapping[Any, object], *, is_fixed: bool = False) -> Request:
    """`fields` is plain data; of two fields with one name, the outer and then the earlier wins."""
    options, is_complete = _flattened(fields)
    base_url, is_unknown = _base_url(options)
    name = exact(model) or ""
    is_local = bool(_LOCAL_URL.match(base_url)) if base_url else api == "ollama" or bool(_LOCAL_PREFIX.match(name))
    context_key = next((key for key in options if key in _CONTEXT and _number(options[key])), None)
    return Request(
        api=api,
        base_url=base_url and re.sub(r"(?<=//)[^/@]*@|\?.*", "", base_url),
        base_url_is_unknown=is_unknown,
        is_local=is_local,
        context=_whole(options, _CONTEXT),
        context_place=_key_place(fields, context_key) if context_key else None,
        max_output=_whole(options, _OUTPUT),
        timeout=next(filter(None, (_number(options.get(name)) for name in _TIMEOUT)), None),
        model_place=_place(model),
        model_is_fixed=is_fixed,
        options={key: value for key, value in options.items() if key not in _BASE_URL},
        options_are_complete=is_complete,
    )


def _base_url(options: Mapping[str, object]) -> tuple[str | None, bool]:
    """The URL, if it says anything of its server, and whether its host is unknown."""
    key = next((name for name in _BASE_URL if options.get(name)), None)
    if key is None:
        return None, False
    given = options[key]
    renderings = text_of(given).renderings() if isinstance(given, str) else []
    # Of `os.getenv("HOST", "localhost")` the default counts, which is the rendering with the fewest holes.
    text = min(renderings, key=lambda each: len(each.holes), default=EMPTY)
    host, port = re.split(r"[:/]|$", re.sub(r"^\w+://(?:[^/@]*@)?", "", text.flat) + "/", maxsplit=2)[:2]
    if host and HOLE not in host:
        return text.shown(), False
    # Whatever an `azure_endpoint` is, Azure serves it.
    return (text.shown() if port == "11434" else None), key != "azure_endpoint"


def _flattened(fields: Mapping[Any, object], depth: int = 0) -> tuple[dict[str, Any], bool]:
    options: dict[str, Any] = {}
    inner, is_complete = [], True
    for key, value in fields.items():
        name = snake_case(exact(key) or "")
        if not name or (name in NESTED and isinstance(value, Unresolved)):
            is_complete = False
        elif name in NESTED and isinstance(value, Mapping) and depth < 3:
            inner.append(_flattened(value, depth + 1))
        elif name not in _CONTENT and not _SECRET.search(name) and value is not None:
            options[name] = value
        if name in _CLIENT_TABLES and (unseen := unknown_key(value) if isinstance(value, Mapping) else value):
            inner.append(({"base_url": unseen}, False))
    for nested, complete in inner:
        options, is_complete = nested | options, is_complete and complete
    return options, is_complete


def _number(value: object) -> float | None:
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 < value < 2**40 else None


def _whole(options: Mapping[str, object], names: tuple[str, ...]) -> int | None:
    return next((int(number) for name in names if (number := _number(options.get(name)))), None)


def _place(value: object) -> Place | None:
    text = text_of(value) if isinstance(value, str) else None
    return text.spelling_at(0, len(text.flat)) if text else None


def _key_place(fields: Mapping[Any, object], name: str, depth: int = 0) -> Place | None:
    for key, value in fields.items():
        if snake_case(exact(key) or "") == name:
            return _place(key)
        if isinstance(value, Mapping) and depth < 3 and (place := _key_place(value, name, depth + 1)):
            return place
    return None
