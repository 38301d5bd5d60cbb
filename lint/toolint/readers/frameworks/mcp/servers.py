"""Reads an MCP server as a role: its registered tools, after mounts, `enable`/`disable` calls and transforms."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.values import Dict, Function, Instance, Item, Value, span_of
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Condition, Exposure, Kind, Role, RoleKind, SearchPolicy, Text, any_of
from toolint.readers.builder.heap_tools import TOOL
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.mcp.registration import (
    FASTMCP,
    MOUNTS,
    PRIVATE_TABLE,
    PROMPTS,
    RESOURCE_PROVIDER,
    SDK,
    SERVER,
    STRAY,
    SWITCHES,
    SWITCHES_BEFORE,
    TOOLS,
    style_of,
)
from toolint.readers.frameworks.mcp.versions import latest_versions
from toolint.readers.tool_search import ALL_FIELDS

_ADDED_BY_TRANSFORM = {
    "ResourcesAsTools": {"list_resources": "", "read_resource": "uri*"},
    "PromptsAsTools": {"list_prompts": "", "get_prompt": "name* arguments"},
}
_LISTING_HOOKS = ("on_list_tools", "list_tools", "_list_tools", "_list_tools_mcp", "_mcp_list_tools", "get_tools")
_SEARCH_TRANSFORMS = {"BM25SearchTransform": "query*", "RegexSearchTransform": "pattern*"}


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    roles: dict[Instance, list[Role]] = {}
    for server in it.instances_of(SERVER):
        with reading.at(server):
            roles[server] = _read_server(RoleBuilder(reading, server, "mcp", it.attribute(server, "name", None)))
    inside = {server: _mounted(it, server) for server in roles}
    for server, own in roles.items():
        hosts = [role for host in roles if server in inside[host] - {host} for role in roles[host]]
        is_cycle = server in inside[server]
        yield from (_as_mounted(role, hosts) if hosts and not is_cycle else role for role in own)


def _mounted(it: Interpreter, server: Instance) -> set[Instance]:
    """The servers mounted in it, at any depth."""
    found: set[Instance] = set()
    pending = [server]
    while pending:
        for item in it.items(MOUNTS.get(pending.pop())):
            for _, child in it.options(item.value.entries["child"].value if isinstance(item.value, Dict) else None):
                if isinstance(child, Instance) and child not in found:
                    found.add(child)
                    pending.append(child)
    return found


def _as_mounted(role: Role, hosts: list[Role]) -> Role:
    """A mounted server's texts may count on whatever its hosts list, under the names that they give it."""
    hosted = [offer.tool for host in hosts for offer in host.offers]
    places = {tool.place for tool in hosted}
    return replace(
        role,
        # The host answers for these definitions. Judged here too, each fault would be reported under two names.
        offers=tuple(
            replace(offer, tool=replace(offer.tool, builtin=True)) if offer.tool.place in places else offer
            for offer in role.offers
        ),
        peers=role.peers | {tool.name for tool in hosted},
        gaps=tuple(dict.fromkeys([*role.gaps, *(gap for host in hosts for gap in host.gaps if gap.about == "tools")])),
    )


def _read_server(builder: RoleBuilder) -> list[Role]:
    it = builder.it
    builder.kind = RoleKind.SERVER
    builder.sent_with("mcp")
    builder.prompt(builder.get("instructions"))
    _add_tools(builder, builder.subject)
    # We can't tell which server these belong to, so each is given the benefit of the doubt.
    known, mark = {offer.tool.name for offer in builder.offers}, len(builder.offers)
    for holder in it.instances_of(STRAY):
        for item in it.items(TOOLS.get(holder)):
            name = it.string(it.attribute(item.value, "name"))
            if name is None:
                builder.gap("a tool whose name we don't know is registered here", holder.span)
            elif name not in known and isinstance(item.value, Instance):
                known.add(name)
                builder.tool(item.value)
    # Nor do their texts prove what this server must offer. One with no other tool is plainly theirs.
    if 0 < mark < len(builder.offers):
        is_here = it.fresh(Kind.UNCLEAR, "it is registered on this server", "it is registered elsewhere")
        builder.filtered(mark, lambda _: is_here)
    for unknown in it.blind_imports:
        builder.unresolved(unknown)
    if not builder.offers and not builder.gaps:
        builder.gap("we saw no tool registered on it")
    return list(builder.roles())


def _add_tools(builder: RoleBuilder, server: Instance) -> None:
    it, mark = builder.it, len(builder.offers)
    if server.escaped:
        builder.unresolved(server.escaped)

    def add(tool: Value) -> None:
        tool = (
            tool if isinstance(tool, Instance) and tool.is_a(TOOL) else builder.reading.wrap(tool, style_of(it, server))
        )
        it.under(_is_enabled(it, server, tool), lambda: builder.tool(tool))

    builder.each(containers.collect(it, latest_versions(it, it.items(TOOLS.get(server)))), add)
    builder.each(server.attrs.get("tools"), add)
    it.each(server.attrs.get(PRIVATE_TABLE), lambda table: _add_table(builder, table, add))
    for name in sorted(_replaced_parts(server)):
        builder.gap(f"its `{name}` is replaced, which may change its tools", server.span)
    builder.each(MOUNTS.get(server), lambda mount: _add_mount(builder, server, mount))
    builder.each(server.attrs.get("providers"), lambda provider: _add_provider(builder, provider))
    builder.each(server.attrs.get("transforms"), lambda transform: _apply_transform(builder, mark, transform))
    for item in it.items(server.attrs.get("middleware")):
        for _, layer in it.options(item.value):
            if isinstance(layer, Instance) and "ToolInjection" in layer.type_name:
                builder.gap("a middleware changes its tools at run time", layer.span)
            elif isinstance(layer, Instance):
                _apply_own_listing(builder, mark, layer, "a middleware changes its tools at run time")
    _apply_own_listing(builder, mark, server, "its class has its own way to list tools")
    for when, function, _ in it.items(PROMPTS.get(server)):
        for outcome in builder.reading.trial(function).outcomes:
            for text in outcome.texts if outcome.raised is None else ():
                builder.add_prompt(text.only_when(when), "occasional")


def _add_provider(builder: RoleBuilder, provider: Value) -> None:
    if not (isinstance(provider, Instance) and provider.is_a(RESOURCE_PROVIDER) and not provider.cls):
        builder.unresolved(provider)


def _add_table(builder: RoleBuilder, table: Value, add: Callable[[Value], None]) -> None:
    it = builder.it
    if isinstance(table, Dict):
        builder.each(
            containers.collect(it, (Item(each.when, each.value) for each in containers.entries_of(it, table))), add
        )
        if table.open and table.open.label != PRIVATE_TABLE:
            builder.unresolved(table.open)
    elif table is not None:
        builder.unresolved(table)


def _replaced_parts(server: Instance) -> set[str]:
    return server.attrs.keys() & {*_LISTING_HOOKS, "_tool_manager", "_local_provider", "_mcp_server"}


def _apply_own_listing(builder: RoleBuilder, mark: int, owner: Instance, reason: str) -> None:
    """A hook that asks the library for the tools, and makes none of its own, can only hide some."""
    it = builder.it
    for hook in (owner.cls.lookup(name) for name in _LISTING_HOOKS if owner.cls):
        if isinstance(hook, Function):
            called = facts.names_called(it, hook)
            is_made = any(re.search(r"Tool(?:\.from_\w+)?$", name) for name in called)
            if is_made or not any(name.rpartition(".")[2] in ("call_next", *_LISTING_HOOKS) for name in called):
                builder.gap(reason, owner.span)
            else:
                builder.filtered(mark, lambda _: it.fresh(Kind.UNCLEAR, "it is listed", "it is filtered out"))


def _is_enabled(it: Interpreter, server: Instance, tool: Instance, name: Value = None) -> Condition:
    def has_tag(wanted: Value) -> Condition:
        return any_of(i.when & it.logic.contains(wanted, i.value) for i in it.items(tool.attrs.get("tags")))

    enabled = it.truth(tool.attrs.get("enabled", True)) & ~has_tag(server.attrs.get("exclude_tags"))
    enabled &= it.logic.is_none(server.attrs.get("include_tags")) | has_tag(server.attrs.get("include_tags"))
    with it.filtering():
        for when, rule, _ in it.items(SWITCHES.get(server)):
            if isinstance(rule, Dict):
                on, names, tags, only = (rule.entries[key].value for key in ("on", "names", "tags", "only"))
                removal, before = rule.entries["removal"].value, SWITCHES_BEFORE.get(tool)
                if isinstance(removal, int) and before is not None and removal < before:
                    continue  # it was registered after its namesake was removed
                matches = TRUE if on or names is not None or tags is not None else FALSE
                matches &= TRUE if names is None else it.logic.contains(names, name or it.attribute(tool, "name"))
                matches &= TRUE if tags is None else has_tag(tags)
                after = (enabled & ~it.truth(only)) | matches if on else enabled & ~matches
                enabled = (when & after) | (~when & enabled)
    return enabled


def _add_mount(builder: RoleBuilder, parent: Instance, mount: Value) -> None:
    it, mark = builder.it, len(builder.offers)
    assert isinstance(mount, Dict)
    child, prefix, names = (it.settle(mount.entries[key].value) for key in ("child", "prefix", "names"))
    builder.each(
        it.seq([child]),
        lambda one: (
            _add_tools(builder, one) if isinstance(one, Instance) and one.is_a(SERVER) else builder.unresolved(one)
        ),
    )
    if isinstance(names, Dict):
        builder.renamed(mark, lambda old: (it.string(names.entries[old].value) or old) if old in names.entries else old)
    if names is not None and not _is_spelt_out(it, names):
        builder.gap("the names of a mounted server's tools are known only at run time", mount.span)
    if spelt := it.string(prefix):
        builder.renamed(mark, lambda name: f"{spelt}_{name}")
    elif it.truth(prefix) is not FALSE:
        builder.gap("the namespace of a mounted server is known only at run time", mount.span)
    untagged = Instance("Tool")
    if it.items(SWITCHES.get(parent)) and not any(_uses_tags(item.value) for item in it.items(SWITCHES.get(parent))):
        builder.filtered(mark, lambda tool: _is_enabled(it, parent, untagged, Text.plain(tool.name)))


def _is_spelt_out(it: Interpreter, names: Value) -> bool:
    if not isinstance(names, Dict) or names.open or names.strays:
        return False
    return all(it.string(entry.value) for entry in names.entries.values())


def _uses_tags(rule: Value) -> bool:
    return not isinstance(rule, Dict) or rule.entries["tags"].value is not None


def _apply_transform(builder: RoleBuilder, mark: int, transform: Value) -> None:
    it = builder.it
    kind = transform.type_name.rpartition(".")[2] if isinstance(transform, Instance) else ""
    if isinstance(transform, Instance) and kind in _SEARCH_TRANSFORMS:
        pinned = {it.string(item.value) for item in it.items(transform.attrs.get("always_visible"))}
        builder.changed(
            mark, lambda offer: offer if offer.tool.name in pinned else replace(offer, exposure=Exposure.DEFERRED)
        )
        search = it.string(transform.attrs.get("search_tool_name")) or "search_tools"
        bridge = it.string(transform.attrs.get("call_tool_name")) or "call_tool"
        builder.builtin(search, _SEARCH_TRANSFORMS[kind])
        builder.builtin(bridge, "name* arguments")
        loads = transform.attrs.get("max_results", 5)
        builder.search = SearchPolicy(
            "FastMCP",
            (search, bridge),
            "bm25" if kind.startswith("BM25") else "regex",
            fields=ALL_FIELDS,
            loads=loads if isinstance(loads, int) else None,
            is_exact=True,
            joins_request=False,
            place=transform.span,
        )
    elif kind in _ADDED_BY_TRANSFORM:
        for name, parameters in _ADDED_BY_TRANSFORM[kind].items():
            builder.builtin(name, parameters)
    elif (
        isinstance(transform, Instance)
        and kind == "Namespace"
        and transform.call
        and (prefix := it.string(transform.call.get(0, "prefix")))
    ):
        builder.renamed(mark, lambda name: f"{prefix}_{name}")
    else:
        builder.gap("a transform changes its tools in a way that we don't follow", span_of(transform))


READER = Reader(
    (FASTMCP, SDK),
    ("FastMCP", "MCPServer", "tool", "add_tool", "mount", "import_server", f"{PRIVATE_TABLE}.append"),
    read,
)
