"""Finds a server's API, and asks llama.cpp, Ollama and vLLM for what each reports beyond it.

A look-up gives None when it fails, since a gateway may pass on only `/v1`. Checked against llama.cpp b9222, the
source of Ollama 0.33, and the source and documentation of vLLM.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from toolint.live.probe.connection import Answer, Connection, Unreachable
from toolint.live.probe.replies import Kind, trouble_in, whole_number
from toolint.wire.values import field, items

Body = Mapping[str, Any]
Listing = dict[str, object]  # each model's entry, by its id

_GREETING = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}


class Server:
    """Any server with OpenAI's chat API."""

    name: str | None = None
    more_context = "Give the model more context on the server"
    tool_template = "Serve the model with a chat template that renders tools"
    tool_parser = "Give the server the tool parser and the chat template of this model, or update it."
    thought_parser = "Turn on the server's reasoning parser"
    # Request fields that may stop a model's thinking, likeliest first.
    thinking_switches: tuple[Body, ...] = (
        {"chat_template_kwargs": {"enable_thinking": False}},
        {"reasoning_effort": "none"},
        {"chat_template_kwargs": {"thinking": False}},
    )

    def __init__(self, connection: Connection, base: str, listing: Listing | None) -> None:
        self.connection = connection
        self.base = base
        self.listing = listing  # None if it has no list of models

    @property
    def shown(self) -> str:
        return self.connection.address.shown(self.base)

    def chat(self, body: Body) -> Answer:
        return self.connection.send(f"{self.base}/chat/completions", body)

    def listed_as(self, model: str) -> str | None:
        entries = (self.listing or {}).items()
        return next((name for name, entry in entries if model in (name, *items(field(entry, "aliases")))), None)

    def context(self, model: str | None) -> int | None:
        """The tokens that one request gets. Ask once the model has answered, since it may load only then."""
        return whole_number(self._entry(model), "max_model_len")

    def rendered(self, body: Body) -> str | None:
        """The prompt that the chat template makes of a request."""
        return None

    def count(self, body: Body) -> int | None:
        """The tokens of a request, even of one that is too long to be answered."""
        return None

    def _entry(self, model: str | None) -> object:
        return (self.listing or {}).get(model or "")

    def look_up(self, path: str, body: object = None, **query: str) -> object:
        """An endpoint of the server's own, which lies beside `/v1`."""
        answer = self.connection.look_up(self.base.removesuffix("/v1") + path, body, **query)
        return answer.data if answer.status == 200 else None


class LlamaCpp(Server):
    name = "llama.cpp"
    more_context = "Start llama.cpp with a larger `-c`, or with fewer slots (`-np`) to share it"
    tool_template = "Start llama.cpp with `--jinja` and a `--chat-template-file` that renders tools"
    tool_parser = "Start llama.cpp with this model's own chat template and without `--skip-chat-parsing`, or update it."
    thought_parser = "Start llama.cpp with `--reasoning-format deepseek`"

    def context(self, model: str | None) -> int | None:
        # As a router of several models, it must be told which.
        return whole_number(self.look_up("/props", model=model or ""), "default_generation_settings", "n_ctx") or (
            whole_number(self._entry(model), "meta", "n_ctx")
        )

    def rendered(self, body: Body) -> str | None:
        return _text(field(self.look_up("/apply-template", body), "prompt"))

    def count(self, body: Body) -> int | None:
        if (prompt := self.rendered(body)) is None:
            return None
        asked = {"model": body.get("model", ""), "content": prompt, "add_special": True}
        tokens = field(self.look_up("/tokenize", asked), "tokens")
        return len(tokens) if isinstance(tokens, list) else None


class Ollama(Server):
    name = "Ollama"
    more_context = "Raise OLLAMA_CONTEXT_LENGTH on the server, or `num_ctx` in the model's Modelfile"
    tool_template = "Create the model from a Modelfile whose `TEMPLATE` renders tools"
    tool_parser = (
        "Update Ollama and pull the model again. If you made it, its `TEMPLATE` must show how it writes calls."
    )
    thought_parser = "Update Ollama and pull the model again"
    thinking_switches = ({"reasoning_effort": "none"},)

    def listed_as(self, model: str) -> str | None:
        spellings = (model.lower(), f"{model.lower()}:latest")
        return next((name for name in self.listing or () if name.lower() in spellings), None)

    def context(self, model: str | None) -> int | None:
        loaded = items(field(self.look_up("/api/ps"), "models"))
        return next((whole_number(each, "context_length") for each in loaded if field(each, "name") == model), None)

    def rendered(self, body: Body) -> str | None:
        # A version without this option answers as usual, with one token.
        answer = self.chat({**body, "_debug_render_only": True, "max_tokens": 1})
        return _text(field(field(answer.data, "_debug_info"), "rendered_template"))


class Vllm(Server):
    name = "vLLM"
    more_context = "Start vLLM with a larger `--max-model-len`"
    tool_template = "Start vLLM with a `--chat-template` that renders tools"
    tool_parser = "Start vLLM with `--enable-auto-tool-choice` and the `--tool-call-parser` that fits the model."
    thought_parser = "Start vLLM with the `--reasoning-parser` that fits the model"

    def context(self, model: str | None) -> int | None:
        # An adapter's entry has no length, but names the model that it adapts.
        return super().context(model) or super().context(_text(field(self._entry(model), "parent")))

    def count(self, body: Body) -> int | None:
        asked = {key: body[key] for key in ("model", "messages", "tools", "chat_template_kwargs") if key in body}
        return whole_number(self.look_up("/tokenize", asked), "count")


def find_server(connection: Connection) -> Server:
    """Raises Unreachable."""
    base, listing = _find_api(connection)
    owners = [field(entry, "owned_by") for entry in (listing or {}).values()]
    plain = Server(connection, base, listing)
    if "vllm" in owners:
        return Vllm(connection, base, listing)
    if "llamacpp" in owners or field(plain.look_up("/props"), "default_generation_settings"):
        return LlamaCpp(connection, base, listing)
    if _text(field(plain.look_up("/api/version"), "version")):
        return Ollama(connection, base, listing)
    return plain


def _find_api(connection: Connection) -> tuple[str, Listing | None]:
    address, troubles = connection.address, []
    for base in address.bases:
        answer = connection.look_up(f"{base}/models")
        trouble = trouble_in(answer, connection)
        if trouble is None and (listing := _listing(answer.data)) is not None:
            return base, listing
        if trouble and trouble.kind is Kind.BROKEN and not answer.status:
            what = f"{address.shown()} does not answer in HTTP: {connection.quote(answer.cause).rstrip('.')}."
            raise Unreachable(what, "Check the port, and whether the server takes `http` or `https`.")
        if trouble and (not answer.status or trouble.kind in (Kind.SLOW, Kind.UNAVAILABLE)):
            raise Unreachable(trouble.what, trouble.remedy)
    # A server need not list its models, and a key need not be allowed to see them.
    for base in address.bases:
        answer = connection.send(f"{base}/chat/completions", _GREETING)
        trouble = trouble_in(answer, connection)
        if trouble and trouble.kind is Kind.UNREACHABLE:
            troubles.append(trouble)
        elif (trouble and trouble.kind is Kind.NO_MODEL) or answer.status not in (404, 405, 501):
            return base, None
    if troubles:
        raise Unreachable(troubles[0].what, troubles[0].remedy)
    tried = " or ".join(address.shown(f"{base}/chat/completions") for base in address.bases)
    raise Unreachable(f"Nothing is served at {tried}.", "Give the base URL that your OpenAI client uses.")


def _listing(data: object) -> Listing | None:
    entries = field(data, "data")
    if entries is None and field(data, "object") == "list":  # Ollama, before any model is pulled
        return {}
    if not isinstance(entries, list):
        return None
    return {name: entry for entry in entries if (name := _text(field(entry, "id")))}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
