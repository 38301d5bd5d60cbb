"""Evaluates a scope's Python entry modules, and has each reader take its Roles off the heap."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from toolint.model import Condition, Fault, Gap, Offer, Role, Scope
from toolint.project.files import suffix
from toolint.project.notebooks import is_notebook
from toolint.project.scans import has_line_with
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.context import Context
from toolint.readers.frameworks.catalogue import Listing, Reader
from toolint.syntax.python.literals import without_strings

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_TEMPLATE_TAG = r"\{%[-+]?\s*\w|\{\{-?\s*[\w.]+\s*[|}(\[-]"
_COMMANDS = r"(?:\.py|\.sh|Makefile|Dockerfile)\Z"
_MAKES = r"""(?:\b(?:cp|mv|ln) (?:-\w+ )*\S+ |\btee | >>? ?| -[oO] |\b(?:copy\w*|move)\(.+, *)["']?(?:\S*/)?"""


def read_python(context: Context) -> Scope:
    named = {path for path in context.named_files if suffix(path) == ".py"}
    named.update(path for path in context.named_files if is_notebook(path) and context.files.is_readable(path))
    seeds = sorted(named.union(*context.entry_modules.values()))
    if not seeds and not context.entry_modules:
        return Scope(context.folder)

    from toolint.evaluate.python.driver.entries import evaluate_routes
    from toolint.index.routes import Triggers

    reading, it = context.reading, context.reading.it
    is_library = it.index.leaves_out = cache(it.importer.search_path.is_library_source)
    seeds = [path for path in seeds if not is_library(path)]
    listed = list(zip(context.entry_modules, context.readers, strict=True))
    triggers = {path: Triggers(set(), set()) for path in seeds}
    for listing, reader in listed:
        for path in triggers.keys() & (context.entry_modules[listing] | named):
            triggers[path].builders.update(reader.triggers)
        # A request's trigger is a common name, such as `chat`. Without its sign it would cut a real route in two.
        for path in triggers.keys() & context.entry_modules[listing]:
            triggers[path].requests.update(reader.requests)
    evaluate_routes(it, triggers, context.progress)
    for listing, reader in listed:
        if reader.load_configs:
            with context.guard.contained(f"what the `{listing.module}` reader reads"):
                reader.load_configs(reading, context.configs_of(listing))
    roles = _roles_read(context, listed)
    if any(role.is_adapted for role in roles):
        from toolint.readers.frameworks.direct.chains import one_for_each_agent

        roles = one_for_each_agent(roles)
    roles = told_apart(roles)
    tools = dict.fromkeys([*(offer.tool for role in roles for offer in role.offers), *reading.defined_tools()])
    faults, templates = _broken_entries(it, seeds)
    faults += (each for each in reading.faults if not _is_made_by_project(context, each.file))
    found = Scope(context.folder, tuple(roles), tuple(tools), (*it.gaps, *templates), tuple(faults))
    return replace(found, mcp_servers=tuple(reading.mcp_servers.values()))


def _roles_read(context: Context, listed: Sequence[tuple[Listing, Reader]]) -> list[Role]:
    roles: list[Role] = []
    requests: list[Role] = []
    for listing, reader in {reader.read: (listing, reader) for listing, reader in listed}.values():
        count = len(roles)
        with context.guard.contained(f"what the `{listing.module}` reader reads"):
            roles += reader.read(context.reading)  # keeps those that came before a crash
        requests += roles[count:] if reader.requests else ()
    # An application may reach its model through several clients, so all requests are compared with each other.
    closing = set(requests).difference(without_closing_calls(requests))
    return [role for role in roles if role not in closing]


def _broken_entries(it: Interpreter, seeds: Sequence[str]) -> tuple[list[Fault], list[Gap]]:
    faults, gaps = [], []
    for file in (each for each in seeds if each in it.modules):
        if fault := it.modules[file].fault:
            if file not in it.layout.named and _is_template(
                file, it.files.read_bytes(file) if it.files.is_readable(file) else b""
            ):
                gaps.append(Gap(fault.span, "this is a template for Python, not Python", "file"))
            else:
                faults.append(fault)
        elif file in it.layout.named or any(mark.distance == 0 for mark in it.routes.lines[file].values()):
            it.index.sources.outline(file).parse_the_rest()
    return faults, gaps


def _is_made_by_project(context: Context, file: str) -> bool:
    """Whether a file that is not there is the target of a command or a copy, in code that we may not have run."""
    name = file.rpartition("/")[2]
    pattern = rf"{_MAKES}{re.escape(name)}(?![\w.-])"
    return not context.files.kind(file) and bool(context.paths.passing(_COMMANDS, has_line_with, name.lower(), pattern))


def _is_template(file: str, data: bytes) -> bool:
    """A tag inside a string is no sign: it would not have kept the file from parsing."""
    return "{{" in file or re.search(_TEMPLATE_TAG, without_strings(data.decode(errors="replace"))) is not None


def told_apart(roles: list[Role], *, by_conditions: bool = True) -> list[Role]:
    """Drops repeats of one role, and keeps a caller's name only where namesakes need it."""
    described = cache(Condition.describe)

    def is_offered_alike(one: Offer, other: Offer) -> bool:
        return not by_conditions or one.when is other.when or described(one.when) == described(other.when)

    distinct: list[Role] = []
    similar: dict[object, list[int]] = {}  # places in `distinct`
    for role in roles:
        texts = tuple(prompt.text.flat for prompt in role.prompts)
        tools = tuple(offer.tool.name for offer in role.offers)
        servers = tuple(connection.server for connection in role.connections)
        earlier = similar.setdefault((role.span, role.name, texts, tools, servers, role.is_complete), [])
        twin = next((at for at in earlier if all(map(is_offered_alike, role.offers, distinct[at].offers))), None)
        if twin is None:
            earlier.append(len(distinct))
            distinct.append(role)
        else:
            distinct[twin] = replace(distinct[twin], exists_when=distinct[twin].exists_when | role.exists_when)
    namesakes = Counter((role.span.file, role.name) for role in distinct)
    return [replace(role, variant="") if namesakes[role.span.file, role.name] == 1 else role for role in distinct]
