"""Gives a role the tools of the MCP servers that it connects to.

The tools come from the server's source if the repository has it, or else from the snapshot in the lock file.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from toolint.model import FALSE, TRUE, Exposure, Fault, Gap, Kind, Offer, Prompt, Role, RoleKind, Scope, Span, Tool
from toolint.model.server import Connection, McpServer
from toolint.project.files import Unreadable, join
from toolint.project.scripts import is_script, is_source
from toolint.project.walk import LOCK_NAME, scope_of
from toolint.readers.context import Context
from toolint.readers.frameworks.evaluation import read_python
from toolint.readers.script.evaluation import read_scripts
from toolint.readers.tool_search import with_host_search
from toolint.syntax.documents import span_of

if TYPE_CHECKING:
    from toolint.config.lock import Lock, LockedServer


class McpLinks:
    """A server's texts and definitions are checked once, with its own Role. Clients get copies marked `is_relayed`."""

    def __init__(self, context: Context, scope: Scope) -> None:
        self._context = context
        self._scope = scope
        self._sources: dict[McpServer, Role | None] = {}
        self._recorded: dict[Span, Role] = {}  # the Roles made of the snapshot's entries
        self._tools: list[Tool] = []
        self._faults: list[Fault] = []

    def linked(self) -> Scope:
        """The scope with each Connection's Gap swapped for its server's tools, where they are known."""
        if self._context.files.is_file(path := join(self._scope.folder, LOCK_NAME)) and self._lock:
            for entry in (each for each in self._lock.entries if each.is_unconfigured):
                self._role_of(entry, entry.name or "mcp", span_of(entry.name, Span(path)))
        roles = (self._linked(role) if role.connections else role for role in self._scope.roles)
        scope = replace(self._scope, roles=tuple(role for role in roles if role))
        known = frozenset(server for server, source in self._sources.items() if source and source.is_complete)
        return replace(scope, linked_servers=known)

    def named(self, name: str, at: Span) -> list[Offer | Gap]:
        """What `mcp:NAME` stands for: a configured server, one in source, or an entry of the snapshot."""
        server = next((each for each in self._scope.mcp_servers if each.name == name), None)
        gap = Gap(at, f"the tools of the MCP server `{name}` are known only at run time", kind="outside")
        written = [role for role in _servers_in(self._scope) if role.name == name]
        found = self._find(server, gap) if server else gap
        if found is gap and len(written) == 1:
            found = written[0]
        elif found is gap and self._lock and (entry := self._lock.entry_named(name)):
            found = self._role_of(entry, name, span_of(entry.name, at) if entry.is_unconfigured else at)
        if isinstance(found, Gap):
            return [found]
        return [*self._offers(found, Connection(server or McpServer(name, at), gap)), *_tool_gaps(found)]

    def completed(self, scope: Scope) -> Scope:
        """Adds the roles of the recorded servers that were used, and the tools that a filter keeps from a role."""
        if not (self._recorded or self._tools or self._faults):
            return scope
        return replace(
            scope,
            roles=(*scope.roles, *self._recorded.values()),
            tools=(*scope.tools, *self._tools),
            faults=(*scope.faults, *self._faults),
        )

    def _linked(self, role: Role) -> Role | None:
        """None if `role` was a placeholder for an unused server, and the snapshot gives that server a full Role."""
        stands_in = role.kind is RoleKind.SERVER and len(role.connections) == 1 and not (role.prompts or role.offers)
        settled = set()
        for connection in [each for each in role.connections if each.gap in role.gaps]:
            found = self._find(connection.server, connection.gap)
            if isinstance(found, Gap):
                role = role if found is connection.gap else replace(role, gaps=(*role.gaps, found))
            else:
                role = self._with_server(role, connection, found)
                if stands_in and found in self._recorded.values():
                    self._recorded = {
                        key: replace(each, reads=each.reads | role.reads | {role.span.file}) if each is found else each
                        for key, each in self._recorded.items()
                    }
                    return None
            if found is not connection.gap:
                settled.add(connection)
        # Several connections may share one Gap, which stays while any of them is open.
        closed = {each.gap for each in settled} - {each.gap for each in role.connections if each not in settled}
        return with_host_search(replace(role, gaps=tuple(gap for gap in dict.fromkeys(role.gaps) if gap not in closed)))

    def _with_server(self, role: Role, connection: Connection, server: Role) -> Role:
        instructions = [
            Prompt(prompt.text.only_when(connection.when), is_relayed=True)
            for prompt in server.prompts
            if connection.forwards_instructions and prompt.kind == "system"
        ]
        # A reader may already know some names from a filter; now they have definitions.
        offers = self._offers(server, connection)
        names = {offer.tool.name for offer in offers}
        kept = [each for each in role.offers if not (each.tool.schema is None and each.tool.name in names)]
        return replace(
            role,
            prompts=(*role.prompts, *instructions),
            offers=(*kept, *offers),
            gaps=(*role.gaps, *_tool_gaps(server)),
            peers=role.peers | {each.tool.name for each in server.offers if each.exposure is not Exposure.VISIBLE},
            reads=role.reads | {server.span.file, connection.server.span.file},
        )

    def _offers(self, server: Role, connection: Connection) -> list[Offer]:
        offers, given = [], connection.server.env
        names = {offer.tool.name: connection.rename(offer.tool.name) for offer in server.offers}
        # A tool that is filtered out would have had the prefix of its siblings.
        prefix = next((new.removesuffix(old) for old, new in names.items() if new and new.endswith(old)), "")
        for offer in server.offers:
            bare, name = offer.tool.name, names[offer.tool.name]
            # The command line and the configured variables may well switch a tool on.
            when = offer.when.forget(lambda tested: tested.kind is not Kind.ENV or tested.subject in given)
            tool = replace(offer.tool, is_relayed=True, needs=TRUE, expects_absence=FALSE, only_answer=None)
            if (spelt := name or prefix + bare) != bare:
                tool = replace(tool, name=spelt, aliases=(bare, *tool.aliases))
            self._tools.append(tool)
            if offer.exposure is not Exposure.VISIBLE:
                continue  # only the server's own search reaches it
            if name is not None:
                offers.append(Offer(tool, when & connection.when, connection.exposure(name)))
        return offers

    def _find(self, server: McpServer, gap: Gap) -> Role | Gap:
        """The server's own Role, or else the Gap that is left."""
        if server not in self._sources:
            self._sources[server] = self._source_of(server)
        source = self._sources[server]
        if source and source.is_complete:
            return source
        entry = self._lock.entry_for(server) if self._lock else None
        if entry and not entry.is_stale(server):
            return self._role_of(entry, server.name or "mcp", server.span)
        if source or not (entry or self._has_orphan(server)):
            return source or gap
        whose = f"the MCP server `{server.name}`" if server.name else "an MCP server"
        reason = f"the config of {whose} has changed since the snapshot"
        return gap._replace(reason=reason, remedy="Run `toolint snapshot` again.")

    def _has_orphan(self, server: McpServer) -> bool:
        """A server without a name is known by its config alone, so an entry that fits no server shows a change."""
        return server.name is None and any(
            (entry.name, entry.file) == (None, server.span.file) and all(map(entry.is_stale, self._scope.mcp_servers))
            for entry in (self._lock.entries if self._lock else ())
        )

    def _source_of(self, server: McpServer) -> Role | None:
        from toolint.readers.mcp.launch import launch_of

        files, index = self._context.files, self._context.index
        if (launch := launch_of(index, server, self._scope.folder)) is None:
            return None
        folder = scope_of(files, launch.file)
        servers = _servers_in(self._scope) if folder == self._scope.folder else self._servers_elsewhere(folder)
        reach = self._context.script_index.reachable_from if is_script(launch.file) else index.reachable_from
        reached = reach(launch.file) if servers else set()
        found = [role for role in servers if role.span.file in reached]
        if len(found) > 1 and launch.variable:
            return next((role for role in found if self._is_assigned_to(launch.variable, role)), None)
        if len(found) > 1:
            found = [role for role in found if not role.peers]  # a mounted server has its host's tools as peers
        return found[0] if len(found) == 1 else None

    def _is_assigned_to(self, variable: str, server: Role) -> bool:
        line = self._context.files.read_source(server.span.file).split("\n")[server.span.line - 1]
        return line.partition("=")[0].partition(":")[0].strip() == variable

    def _servers_elsewhere(self, folder: str) -> list[Role]:
        context = self._context
        known = context.shared.servers
        if folder not in known:
            layout = context.layout.at(folder).view()
            servers: list[Role] = []
            known[folder] = layout.files, servers
            for scope in (each for each in layout.scopes() if each.folder == folder):
                other = Context(layout, scope, context.config, context.shared)
                servers += [*_servers_in(read_python(other)), *_servers_in(read_scripts(other))]
                context.guard.steps += other.steps
        view, servers = known[folder]
        context.files.record.parts.append(view.record)
        context.files.take_in(view.loaded, view.encodings)
        return servers

    @cached_property
    def _lock(self) -> Lock | None:
        from toolint.config.lock import read_lock

        try:
            return read_lock(self._context.files, self._scope.folder)
        except Unreadable as error:
            self._faults.append(error.fault)
            return None

    def _role_of(self, entry: LockedServer, name: str, configured: Span) -> Role:
        from toolint.readers.recorded.roles import server_role

        at = span_of(list(entry.tools), configured)
        if at not in self._recorded:
            self._recorded[at] = server_role(self._context, entry, str(name), at)
        return self._recorded[at]


def _servers_in(scope: Scope) -> list[Role]:
    return [
        role
        for role in scope.roles
        if role.kind is RoleKind.SERVER and not role.connections and is_source(role.span.file)
    ]


def _tool_gaps(server: Role) -> list[Gap]:
    gaps = [gap for gap in server.gaps if gap.hides_tools]
    if any(offer.exposure is not Exposure.VISIBLE for offer in server.offers):
        gaps.append(
            Gap(server.span, f"the MCP server `{server.name}` keeps tools behind a search of its own", kind="outside")
        )
    return gaps
