"""The model and the request settings of a role, from whatever objects its framework keeps them in."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from toolint.evaluate import plain
from toolint.evaluate.formatting import as_string
from toolint.evaluate.interpreter import Interpreter
from toolint.evaluate.values import Choice, Dict, Instance, Unknown, Value
from toolint.model import Request, Text
from toolint.model.request import Api
from toolint.project.documents import Unresolved, rendered
from toolint.readers.request_fields import NESTED, request_from

_MODEL_FIELDS = ("model", "model_id", "model_name", "id", "modelId")
_CLIENT_FIELDS = ("openai_client", "client", "provider", "http_client")
_NOT_SETTINGS = ("messages", "input", "contents", "tools", "functions", "system", "instructions")
# By a model class's dotted name or an id's `provider:` prefix; the first that matches wins.
_APIS: tuple[tuple[str, Api | None], ...] = (
    ("litellm|router", None),
    ("responses", "openai-responses"),
    ("ollama", "ollama"),
    ("bedrock", "bedrock"),
    ("anthropic|claude", "anthropic"),
    ("gemini|google", "gemini"),
    ("openai", "openai-chat"),
)


def read_request(
    it: Interpreter, model: Value, api: Api | None, settings: Iterable[Value]
) -> tuple[str | None, Request]:
    """`model` is an id or a framework's model object. `api` is what the framework uses unless that says otherwise."""
    carriers, is_fixed = list(settings), True
    for _ in range(3):
        model, is_only = likely(it, model)
        is_fixed &= is_only
        if not isinstance(model, Instance) or as_string(model):
            break
        carriers += [model, *(model.attrs.get(name) for name in _CLIENT_FIELDS)]
        api = _api_of(model.type_name if not model.cls else " ".join(model.cls.foreign_names), api)
        first = model.call.get(0) if model.call else None
        model = next((model.attrs[name] for name in _MODEL_FIELDS if name in model.attrs), first)
    text = as_string(model)
    name = text.given(it.path).exact if text else None
    if name and (prefix := re.match(r"([a-z_-]+)[:/]", name)):
        api = _api_of(prefix[1], api) if prefix[1] != "openai" or api is None else api
    fields: dict[Any, object] = {}
    for carrier in carriers:
        fields = _fields(it, likely(it, carrier)[0]) | fields
    return name, request_from(api, rendered(text) if text else None, fields, is_fixed=is_fixed and name is not None)


def _api_of(clue: str, default: Api | None) -> Api | None:
    return next((api for pattern, api in _APIS if re.search(pattern, clue.lower())), default)


def likely(it: Interpreter, value: Value) -> tuple[Value, bool]:
    """What a value is unless something at run time overrides it, and whether nothing can."""
    value = it.settle(value)
    if not isinstance(value, Choice):
        return value, not isinstance(value, Text) or value.exact is not None
    known = [option for _, option in it.options(value) if option is not None and not isinstance(option, Unknown)]
    return (known[0] if known else None), False


def _fields(it: Interpreter, carrier: Value, depth: int = 0) -> dict[Any, object]:
    if isinstance(carrier, Unknown):
        return {Unresolved(carrier.reason, carrier.span): None}
    if isinstance(carrier, Dict):
        return dict(plain.to_data(it, carrier))
    if not isinstance(carrier, Instance) or depth > 2:
        return {}
    fields = _fields(it, carrier.open)
    for name, given in carrier.attrs.items():
        value = likely(it, given)[0]
        if name in NESTED and isinstance(value, Instance):
            fields[name] = _fields(it, value, depth + 1)
        elif name.endswith("timeout") and isinstance(value, Instance) and value.call:  # httpx.Timeout
            fields[name] = plain.to_data(it, value.attrs.get("read", value.call.get(0, "timeout")))
        elif name.isidentifier() and name not in _NOT_SETTINGS:
            fields[name] = plain.to_data(it, value if value is not None else given)
    return fields
