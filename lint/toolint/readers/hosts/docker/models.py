"""Reads which model an agent of a Docker Agent file uses, with the context and output limits that the file sets."""

from __future__ import annotations

from dataclasses import replace

from toolint.model.request import Request
from toolint.readers.hosts.docker.tools import docker_tools
from toolint.readers.hosts.docker.values import Table, string
from toolint.wire.request_fields import request_from
from toolint.wire.values import table


def read_model(document: Table, spelt: object) -> tuple[str | None, Request]:
    """Of several models that take turns, the one with the smallest stated context counts."""
    models = table(document.get("models"))
    names = [name.strip() for name in string(spelt).split(",")]
    entries = [table(models.get(name)) or {"model": name} for name in names]
    if not entries[0].get("provider") and "," in string(entries[0].get("model")):
        names = [name.strip() for name in entries[0]["model"].split(",")]
        entries = [table(models.get(name)) or {"model": name} for name in names]
    return min((_read(document, entry) for entry in entries), key=lambda found: found[1].context or 2**62)


def _read(document: Table, entry: Table) -> tuple[str | None, Request]:
    provider, model = string(entry.get("provider")), string(entry.get("model"))
    if not provider:
        provider, _, model = model.partition("/")
    defaults = table(table(document.get("providers")).get(provider))
    provider = string(defaults.get("provider"), provider)
    entry = {**defaults, **entry}
    options = {**table(defaults.get("provider_opts")), **table(entry.get("provider_opts"))}
    name = str(model) if model and "$" not in model else None
    url = string(entry.get("base_url"))
    api = docker_tools().apis.get(provider)
    # When a request to Anthropic overflows, the host sends it again with the output limit that fits.
    limit = None if api == "anthropic" else entry.get("max_tokens")
    fields = {"max_tokens": limit, "base_url": url if url and "$" not in url else None}
    request = request_from(None if url else api, model if name else None, fields)
    request = replace(
        request,
        base_url_is_unknown="$" in url,
        is_local=request.is_local or provider in docker_tools().local_providers,
        options_are_complete=False,  # the host turns its own keys, such as `thinking_budget`, into further fields
    )
    key = next((key for key in options if key == "context_size"), None)
    size = str(options.get(key))
    if key is None or not size.isdecimal() or len(size) > 12 or not int(size):
        return name, request
    # The host lowers an output limit that would fill the window.
    output = request.max_output if (request.max_output or 0) < int(size) else None
    return name, replace(request, context=int(size), context_place=key.origin.span, max_output=output)
