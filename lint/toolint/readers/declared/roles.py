"""Applies the config's `[[role]]` tables. A table amends the roles that it names, or else declares a new one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from toolint.config.file import unknown_name
from toolint.config.roles import RoleConfig
from toolint.errors import ConfigError
from toolint.model import Fault, Gap, Offer, Prompt, Role, Scope, Span, Tool
from toolint.model.condition import all_of, env_is_set
from toolint.project.files import parent, stem
from toolint.project.scripts import is_source
from toolint.readers.context import Context
from toolint.readers.declared.search import with_declared_search
from toolint.readers.declared.settings import with_own_settings
from toolint.readers.declared.sources import SourceReader
from toolint.readers.declared.tool_sources import python_tools, script_tools
from toolint.readers.mcp.links import McpLinks
from toolint.readers.sweep.signs import scripts_with_tool_shapes, with_tool_shapes
from toolint.syntax.documents import span_of


def with_servers_and_config(context: Context, scope: Scope) -> Scope:
    """Links MCP servers first, so that a table's `only` or `without` covers their tools too. Raises ConfigError."""
    links = McpLinks(context, scope)
    scope = links.linked()
    if context.config.role and context.config.folder == scope.folder:
        declarations = _Declarations(context, scope, links)
        for table in context.config.role:  # in order, so that a table can amend the role of an earlier one
            declarations.apply(table)
        scope = declarations.scope()
    return links.completed(scope)


class _Declarations:
    def __init__(self, context: Context, scope: Scope, links: McpLinks) -> None:
        self._context = context
        self._scope = scope
        self._sources = SourceReader(context, links)
        self._roles = list(scope.roles)
        self._declared: set[Role] = set()  # those that a table made, and no reader found
        self._tools: list[Tool] = []  # also those that `only` and `without` drop

    def apply(self, table: RoleConfig) -> None:
        for base, prompts in list(self._each(table, table.each) if table.each else self._named(table)):
            made = list(self._amended(base, table, prompts))
            if base in self._declared or base not in self._roles:
                self._declared.update(made)
            at = self._roles.index(base) if base in self._roles else len(self._roles)
            self._roles[at : at + 1] = made

    def scope(self) -> Scope:
        consumed = set(self._sources.tool_sources)
        roles = [role for role in self._roles if not self._is_mere_source(role, consumed)]
        holes = (hole for role in roles for prompt in role.prompts for hole in prompt.text.holes)
        faults = [*self._scope.faults, *self._sources.faults, *(hole.fault for hole in holes if hole.fault)]
        tools = dict.fromkeys([*self._scope.tools, *self._tools])
        return replace(self._scope, roles=tuple(roles), tools=tuple(tools), faults=tuple(dict.fromkeys(faults)))

    def _is_mere_source(self, role: Role, sources: Collection[str]) -> bool:
        """Whether a reader made `role` of a file that has no prompt, and that a table names under `tools`."""
        return role not in self._declared and not role.prompts and role.span.file in sources

    def _named(self, table: RoleConfig) -> Iterator[tuple[Role, Sequence[str]]]:
        name = str(table.name)
        # A tools file that happens to have the role's name is its source, not the role.
        sources = self._sources.expanded(table.tools or ())
        candidates = [role for role in self._roles if not self._is_mere_source(role, sources)]
        folder = self._context.config.folder
        ids = (name, f"{folder}/{name}")
        found = [role for role in candidates if name in (role.name, *role.former_names) or role.id in ids]
        if not (found or table.prompts or table.messages or table.tools):
            known = {role.name for role in candidates}
            complaint = unknown_name("role", name, known) if known else f"There is no role `{name}`."
            raise self._context.config.error(table.name, f"{complaint} To declare one, give it `prompts` or `tools`.")
        for role in found or [self._new(name, table.span, table)]:
            yield role, ()

    def _each(self, table: RoleConfig, pattern: str) -> Iterator[tuple[Role, Sequence[str]]]:
        paths = self._context.config.matches(self._context.files, pattern)
        stems = Counter(map(stem, paths))
        for path in paths:
            if found := [role for role in self._roles if role.span.file == path]:
                yield from ((role, ()) for role in found)
            else:
                name = stem(path) if stems[stem(path)] == 1 else parent(path).rpartition("/")[2] or stem(path)
                yield self._new(name, Span(path), table), (path,)

    def _new(self, name: str, span: Span, table: RoleConfig) -> Role:
        gap = Gap(table.span, "the config does not list its tools", remedy="add `tools` to its `[[role]]`")
        role = Role(name, "declared", span, gaps=(gap,), tools_span=table.span)
        complete_list = self._context.config.tool_files
        return self._with_tools(role, complete_list) if table.tools is None and complete_list else role

    def _amended(self, role: Role, table: RoleConfig, own_prompts: Sequence[str]) -> Iterator[Role]:
        sources = self._sources
        sources.reads.clear()
        if table.tools is not None:
            role = self._with_tools(role, sources.expanded(table.tools))
            role = replace(role, tools_span=span_of(list(table.tools), table.span))
        elif table.search:
            role = self._with_found_tools(role)
        if table.complete:
            role = replace(role, gaps=tuple(gap for gap in role.gaps if not gap.hides_tools))
        role = replace(
            role,
            offers=tuple(offer for offer in role.offers if table.keeps(offer.tool.name)),
            tool_names=tuple(name for name in role.tool_names if table.keeps(name.flat)),
        )
        role = _with_needs(role, table.needs)
        role = with_own_settings(self._context, role, table)
        if table.search:
            role = with_declared_search(self._context, role, table.search)
        prompts = dict.fromkeys([*own_prompts, *sources.expanded(table.prompts)])
        messages = sources.expanded(table.messages)
        for label, variables in table.combinations():
            added = [Prompt(text) for source in prompts for text in sources.prompts(source, variables)]
            added += [Prompt(text, "occasional") for source in messages for text in sources.messages(source, variables)]
            unknown = [hole for each in added if not each.text.files() for hole in each.text.holes[:1]]
            yield replace(
                role,
                prompts=(*role.prompts, *(prompt for prompt in added if prompt not in role.prompts)),
                gaps=(*role.gaps, *(Gap(hole.span or table.span, hole.reason, "prompt") for hole in unknown)),
                variant=",".join(filter(None, (role.variant, label))),
                reads=role.reads | sources.reads | {table.span.file},
            )

    def _with_found_tools(self, role: Role) -> Role:
        """What a search hides is in no request, so it is taken to find each tool that no other role has."""
        context, held = self._context, {offer.tool.name for each in self._roles for offer in each.offers}
        paths, scripts = with_tool_shapes(context.paths), scripts_with_tool_shapes(context.paths)
        tools = [*(python_tools(context, paths) if paths else ()), *(script_tools(context, scripts) if scripts else ())]
        found = {tool.name: tool for tool in tools if tool.name not in held}
        self._tools += found.values()
        return replace(role, offers=(*role.offers, *map(Offer, found.values())))

    def _with_tools(self, role: Role, sources: Sequence[str]) -> Role:
        """The declared tools stand for whatever could not be resolved. One that the role already has is not added."""
        read = [each for source in sources for each in self._sources.tools(source)]
        declared = [each for each in read if isinstance(each, Offer)]
        self._tools += [offer.tool for offer in declared]
        if not read and sources and all(is_source(source) for source in sources):
            self._sources.faults.append(
                Fault(Span(sources[0]), sources[0], "it is listed under `tools`, but defines none that we can read")
            )
        definitions = {offer.tool.name: offer.tool for offer in declared}
        offers = [
            replace(offer, tool=definitions.get(offer.tool.name, offer.tool)) if offer.tool.schema is None else offer
            for offer in role.offers
        ]
        had = {offer.tool.name for offer in offers}
        offers += [offer for offer in dict.fromkeys(declared) if offer.tool.name not in had]
        gaps = [*(gap for gap in role.gaps if gap.about != "tools"), *(each for each in read if isinstance(each, Gap))]
        return replace(role, offers=tuple(offers), gaps=tuple(gaps))


def _with_needs(role: Role, needs: Mapping[str, tuple[str, ...]]) -> Role:
    offered = {offer.tool.name for offer in role.offers}
    for name in needs:
        if name not in offered and role.is_complete:
            raise ConfigError(span_of(name, role.span), unknown_name(f"tool of `{role.name}` called", name, offered))

    def amended(offer: Offer) -> Offer:
        variables = all_of(env_is_set(str(name)) for name in needs[offer.tool.name])
        return replace(offer, tool=replace(offer.tool, needs=offer.tool.needs & variables))

    return replace(role, offers=tuple(amended(offer) if offer.tool.name in needs else offer for offer in role.offers))
