"""Reads a role's model id and request settings from the objects that its framework keeps them in.

`ChatOpenAI(model="qwen3", base_url=URL, timeout=30)` gives the id, the API, the server and the timeout.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from toolint.evaluate.core import plain
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Choice, Dict, External, Instance, Seq, Unknown, Value
from toolint.model import Request, Role, Span, Text
from toolint.model.request import Api, ToolsTravel
from toolint.readers.builder.clients import client_of, is_redirected, litellm_tools
from toolint.syntax.documents import Unresolved, rendered
from toolint.wire.request_fields import NESTED, request_from

CLIENT = Slot[Value](None)  # of a direct call to an API: the object that the call was made on

_MODEL_FIELDS = ("model", "model_id", "model_name", "id", "modelId")
_CLIENT_FIELDS = ("openai_client", "client", "provider", "async_client")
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


def read_request(it: Evaluator, model: Value, api: Api | None, settings: Iterable[Value]) -> tuple[str | None, Request]:
    """`model` is an id or a framework's model object. `api` is what the framework uses unless that says otherwise."""
    carriers, is_fixed = list(settings), True
    clients = [CLIENT.get(each) for each in carriers if isinstance(each, Instance)]
    for _ in range(3):
        model, is_only = likely(it, model)
        is_fixed &= is_only
        if not isinstance(model, Instance) or as_string(model):
            break
        clients.append(model)
        api = _api_of(model.type_name if not model.cls else " ".join(model.cls.foreign_names), api)
        model = _model_in(model)
    clients = [inner for client in clients for inner in _with_inner_clients(it, client)]
    rows = [client_of(each) for each in clients if isinstance(each, Instance)]
    text = as_string(model)
    name = text.given(it.path).exact if text else None
    if name and (prefix := re.match(r"[a-z_-]+[:/]", name)):
        api = _api_of_prefix(prefix[0], api)
    api = next((row.api for row in rows if row.api), api)
    fields: dict[Any, object] = {}
    for carrier in (*carriers, *clients):
        fields = _fields(it, likely(it, carrier)[0]) | fields
    for row in rows:
        fields = dict(row.fields) | fields
    request = request_from(api, rendered(text) if text else None, fields, is_fixed=is_fixed and name is not None)
    is_unseen = not request.base_url and (any(map(_may_hide_url, clients)) or is_redirected(it, api))
    return name, replace(
        request,
        base_url_is_unknown=request.base_url_is_unknown or is_unseen,
        tools_travel=next((row.tools for row in rows if row.tools), litellm_tools(it, name or "")),
    )


def tools_in_settings(it: Evaluator, carriers: Iterable[Value]) -> Iterator[tuple[str, Span]]:
    """Lists that a framework passes on to the provider unseen, as in `OpenAIResponses(built_in_tools=[...])`."""
    for carrier in (likely(it, each)[0] for each in carriers):
        named = {str(key): entry.value for key, entry in carrier.entries.items()} if isinstance(carrier, Dict) else {}
        for name, value in (carrier.attrs if isinstance(carrier, Instance) and not carrier.cls else named).items():
            if name.endswith(("_tools", "mcp_servers")) and isinstance(value, Seq) and value.items:
                yield name, value.span


def with_tools_travelling(roles: Iterable[Role], how: ToolsTravel) -> list[Role]:
    """For a framework that describes tools in the prompt. Where the model's own class already does, that holds."""
    return [
        role
        if role.request.tools_travel == "prompt"
        else replace(role, request=replace(role.request, tools_travel=how))
        for role in roles
    ]


def _model_in(made: Instance) -> Value:
    """The id, or the further model object, that a model object holds."""
    row = client_of(made)
    first = made.call.get(0) if made.call and not row.positional else None
    default = Text.plain(row.fields["model"]) if "model" in row.fields and not made.open else None
    return next((made.attrs[name] for name in _MODEL_FIELDS if name in made.attrs), first or default)


def _with_inner_clients(it: Evaluator, client: Value, depth: int = 0) -> Iterator[Value]:
    """A client and those that it holds or wraps, as in `OpenAIProvider(openai_client=...)` and `wrap_openai(...)`."""
    chosen = likely(it, client)[0]
    client = (
        next((option for _, option in it.options(client) if option is not None), None) if chosen is None else chosen
    )
    if isinstance(client, (Unknown, External)):
        yield client
    elif isinstance(client, Instance) and not as_string(client) and depth < 3:
        yield client
        held = [client.attrs.get(name) for name in _CLIENT_FIELDS]
        given = client.call.positional if client.call and not client.cls and not client.model else []
        # The first argument may be an unknown model id, so only an object counts as a client there.
        wrapped = [each for each in given[:1] if isinstance(each, Instance)] + given[1:2]
        for inner in (*held, *wrapped):
            yield from _with_inner_clients(it, inner, depth + 1)


def _may_hide_url(client: Value) -> bool:
    return not isinstance(client, Instance) or client.open is not None


def _api_of(clue: str, default: Api | None) -> Api | None:
    return next((api for pattern, api in _APIS if re.search(pattern, clue.lower())), default)


def _api_of_prefix(prefix: str, default: Api | None) -> Api | None:
    if prefix == "ollama:" and default in ("openai-chat", "openai-responses"):
        return "openai-chat"  # a framework that is built on OpenAI's client, such as Pydantic AI, uses Ollama's `/v1`
    return default if default and prefix[:-1] == "openai" else _api_of(prefix, default)


def likely(it: Evaluator, value: Value) -> tuple[Value, bool]:
    """The usual value, as `"gpt-5"` is for `os.getenv("MODEL", "gpt-5")`, and whether that is the only one."""
    value = it.settle(value)
    if not isinstance(value, Choice):
        return value, not isinstance(value, Text) or value.exact is not None
    known = [option for _, option in it.options(value) if option is not None and not isinstance(option, Unknown)]
    return (known[0] if known else None), False


def _fields(it: Evaluator, carrier: Value, depth: int = 0) -> dict[Any, object]:
    if isinstance(carrier, Unknown):
        return {Unresolved(carrier.reason, carrier.span): None}
    if isinstance(carrier, Dict):
        return dict(plain.to_data(it, carrier))
    if not isinstance(carrier, Instance) or depth > 2:
        return {}
    fields = _fields(it, carrier.open)
    first, attrs = client_of(carrier).positional, carrier.attrs
    if first and carrier.call and carrier.call.positional and not carrier.cls:
        attrs = {first: carrier.call.get(0), **attrs}
    for name, given in attrs.items():
        value = likely(it, given)[0]
        if name in NESTED and isinstance(value, Instance):
            fields[name] = _fields(it, value, depth + 1)
        elif name.endswith("timeout") and isinstance(value, Instance) and value.call:  # httpx.Timeout
            fields[name] = plain.to_data(it, value.attrs.get("read", value.call.get(0, "timeout")))
        elif name.isidentifier() and name not in _NOT_SETTINGS:
            fields[name] = plain.to_data(it, value if value is not None else given)
    return fields
