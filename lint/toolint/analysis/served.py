"""The context that a role's requests really get, which for a local model is its server's choice and not its card's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from toolint.model import Place, Request, Role
from toolint.model.settings import Server, Settings
from toolint.project.shipped import shipped

DEFAULT_REPLY_RESERVE = 1024

_THIS_MACHINE = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]", "host.docker.internal")
_CONTEXT_FIELDS = ("num_ctx", "context_size", "context_length", "n_ctx")


class Served(NamedTuple):
    tokens: int | None
    source: str  # to follow "from"; without `tokens`, why the context is unknown
    is_default: bool = False  # nothing sets it, and the server may give more on a larger machine
    place: Place | None = None
    is_presumed: bool = False  # nothing proves that this source applies to the role
    holds_reply: bool = True  # False for a limit on the input alone
    is_local: bool = False


class ToolCap(NamedTuple):
    tools: int
    api: str


def _data() -> dict[str, Any]:
    return shipped(__file__, "served.toml")


def served_context(role: Role, model: str | None, settings: Settings, servers: Sequence[Server]) -> Served:
    request = role.request
    local = _local_server(request, model)
    is_local = not _is_ollama_cloud(request, model) and (request.is_local or local is not None)
    if settings.context:
        source = "the config" if settings.context_place else "`--context`"
        return Served(settings.context, source, place=settings.context_place, is_local=is_local)
    if settings.context_reason:
        return Served(None, settings.context_reason, place=settings.context_place, is_local=is_local)
    # Ollama's OpenAI-compatible endpoint takes no `num_ctx`.
    is_ignored = local == "ollama" and "num_ctx" in request.options and "/v1" in (request.base_url or "")
    if request.context and not is_ignored:
        return Served(request.context, "the request", place=request.context_place, is_local=is_local)
    if not is_local:
        named = [] if request.base_url else [each for each in servers if each.kind != "modelfile"]
        named = [each for each in named if _serves(each, model)]
        return _hosted(model) or _agreed(named, is_presumed=True) or _unlisted(role, model)
    if not is_ignored and any(name in request.options for name in _CONTEXT_FIELDS):
        return Served(None, "the request sets it to a value known only at run time", is_local=True)
    if local == "ollama" and not request.options_are_complete and "/v1" not in (request.base_url or ""):
        return Served(None, "some of the request's options are unknown, and they may set it", is_local=True)
    found = _from_servers(request, model, local, servers) or _default(local)
    return found._replace(source=f"{found.source}, since `/v1` ignores `num_ctx`") if is_ignored else found


def reply_reserve(request: Request, settings: Settings, served: Served) -> int:
    """The tokens of the context to keep free for the reply."""
    if not served.holds_reply:
        return 0
    if settings.reply_reserve is not None:
        return settings.reply_reserve
    # On a local server, an output limit as large as the context only means "no limit".
    is_no_limit = served.is_local and served.tokens and (request.max_output or 0) >= served.tokens
    return DEFAULT_REPLY_RESERVE if is_no_limit else request.max_output or DEFAULT_REPLY_RESERVE


def tool_cap(request: Request, model: str | None) -> ToolCap | None:
    """Other servers speak these APIs without the cap, so the host or the model must be the maker's own."""
    host, name = _address(request)[0], _bare_id(model or "")
    for api, cap in _data()["caps"].items():
        # No other API serves Gemini models, whatever library builds the request.
        if request.api == api or (api == "gemini" and request.api is None):
            is_makers = re.fullmatch(cap["hosts"], host) if host else re.fullmatch(cap["models"], name)
            if is_makers and not request.is_local:
                return ToolCap(cap["tools"], cap["name"])
    return None


def brings_own_tool_format(request: Request, model: str | None, servers: Sequence[Server]) -> bool:
    """Whether something other than the model's stock template may write the tools into the prompt."""
    local = _local_server(request, model)
    if local and _data()["local"][local].get("writes_tools"):
        return True
    # LiteLLM puts them into the prompt for Ollama's `generate` endpoint.
    is_prompted = request.api != "openai-chat" and (model or "").startswith("ollama/")
    return is_prompted or any(each.has_own_template for each in servers)


def servers_reached(request: Request, model: str | None, servers: Sequence[Server]) -> tuple[str | None, list[Server]]:
    """The kind of local server that the requests go to, if known, and the project's files that may set it up."""
    reached = _at_address(request, servers)
    kinds = {each.kind for each in reached}
    kind = kinds.pop() if len(kinds) == 1 else _local_server(request, model)
    running = reached or [each for each in servers if each.kind != "modelfile" and kind in (None, each.kind)]
    modelfiles = [each for each in servers if each.kind == "modelfile" and (not each.models or _serves(each, model))]
    return kind, running + (modelfiles if kind in (None, "ollama") else [])


def _at_address(request: Request, servers: Sequence[Server]) -> list[Server]:
    host, port = _address(request)
    return [each for each in servers if host in each.hosts or (host in _THIS_MACHINE and port in each.ports)]


def _bare_id(model: str) -> str:
    name = re.sub(r"^(?:[a-z_-]+:|(?:[a-z]+\.)?anthropic\.)(?=[a-z])", "", model.strip().lower().rpartition("/")[2])
    name = re.sub(r"(?:[-@]20\d\d-?\d\d-?\d\d)?(?:-v\d+(?::\d+)?)?$", "", name)
    return name.replace(".", "-") if name.startswith("claude") else name


def _hosted(model: str | None) -> Served | None:
    if model is None:
        return None
    name = _bare_id(model)
    for limit, table in _data()["hosted"].items():
        for pattern, tokens in table.items():
            if re.fullmatch(pattern, name):
                source = f"the table of hosted models, checked on {_data()['checked']}"
                return Served(tokens, source, holds_reply=limit == "window")
    return None


def _unlisted(role: Role, model: str | None) -> Served:
    if model:
        return Served(None, f"`{model}` is not in the table of hosted models")
    return Served(None, "its client chooses the model" if role.is_server else "the model is unknown")


def _address(request: Request) -> tuple[str, int | None]:
    found = re.match(r"(?:\w+://)?(\[[^\]]*\]|[^/:]*)(?::(\d{1,5}))?", (request.base_url or "").lower())
    return (found[1], int(found[2]) if found[2] else None) if found else ("", None)


def _local_server(request: Request, model: str | None) -> str | None:
    """The key of a server with a known default, if the requests go to one."""
    host, port = _address(request)
    if host and not request.is_local:
        return None
    prefix = re.match(r"([\w-]+)[/:]", (model or "").lower())
    clues = " ".join([request.api or "", prefix[1] if prefix else "", host])
    servers = _data()["local"].items()
    return next((key for key, each in servers if re.search(each["sign"], clues) or port == each["port"]), None)


def _is_ollama_cloud(request: Request, model: str | None) -> bool:
    return _local_server(request, model) == "ollama" and (model or "").endswith((":cloud", "-cloud"))


def _serves(server: Server, model: str | None) -> bool:
    name = (model or "").lower().removesuffix(":latest")
    return bool(server.models & {name, re.sub(r"^[\w-]+[/:]", "", name)})


def _from_servers(request: Request, model: str | None, local: str | None, servers: Sequence[Server]) -> Served | None:
    running = [each for each in servers if each.kind != "modelfile"]
    reached = _at_address(request, running)
    kinds = {each.kind for each in reached}
    if kinds == {"ollama"} or (local == "ollama" and not kinds):
        return _from_ollama(model, reached, servers)
    if reached or local:
        return _agreed(reached)
    # A server on the host's network publishes no port.
    unplaced = [each for each in running if not each.ports and each.is_set]
    return _agreed([each for each in running if _serves(each, model)] or unplaced, is_presumed=True)


def _from_ollama(model: str | None, reached: Sequence[Server], servers: Sequence[Server]) -> Served:
    """A Modelfile outranks the server's variable. It does not hold its own name, so one without a name may apply."""
    modelfiles = [each for each in servers if each.kind == "modelfile" and each.is_set]
    daemons = [each for each in reached or servers if each.kind == "ollama"]
    return (
        _agreed([each for each in modelfiles if _serves(each, model)])
        or _agreed([each for each in modelfiles if not each.models or model is None], is_presumed=True)
        or _agreed([each for each in daemons if each.is_set], is_presumed=not all(each.is_set for each in daemons))
        or _default("ollama")
    )


def _agreed(servers: Sequence[Server], *, is_presumed: bool = False) -> Served | None:
    """Of several deployments, the smallest; unless all agree, it is only presumed."""
    if not servers:
        return None
    least = min(servers, key=lambda each: (each.context is None, each.context or 0))
    is_presumed |= any(each.context != least.context for each in servers)
    return Served(least.context, least.source, place=least.place, is_presumed=is_presumed, is_local=True)


def _default(local: str | None) -> Served:
    if local is None:
        return Served(None, "its model runs on a local server, and no file says what that gives", is_local=True)
    server = _data()["local"][local]
    return Served(server["default"], f"{server['name']}'s default", is_default=True, is_local=True)
