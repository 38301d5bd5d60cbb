"""Makes a Role of each recording, and of a server's entry in the lock file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from toolint.config.lock import LockedServer, masks_as_unknown
from toolint.config.recording import Recording, read_recording
from toolint.config.source_stamp import SourceStamp
from toolint.model import Fault, Gap, Role, RoleKind, Scope, Span
from toolint.model.role import Recorded
from toolint.project.files import Unreadable, ancestors, join, parent
from toolint.project.scripts import is_source
from toolint.project.walk import RECORDING, RECORDINGS_FOLDER, scope_of
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.context import Context
from toolint.readers.files.saved_requests import request_role
from toolint.readers.recorded.freshness import code_digest, place_again
from toolint.readers.tool_search import with_host_search
from toolint.wire.request_fields import request_from


def with_recorded_roles(context: Context, scope: Scope, paths: list[str]) -> Scope:
    roles, faults = list[Role](), list[Fault]()
    for path in paths:
        context.progress(path)
        try:
            recording = read_recording(context.files, path)
        except Unreadable as error:
            faults += [error.fault] if path in context.paths else []
        else:
            if _home_of(context, path, recording.source) == context.folder:
                roles.append(_request_role(context, path, recording))
    roles = list(without_closing_calls(roles))
    tools = [offer.tool for role in roles for offer in role.offers]
    return replace(scope, roles=(*scope.roles, *roles), tools=(*scope.tools, *tools), faults=(*scope.faults, *faults))


def _home_of(context: Context, path: str, source: SourceStamp) -> str:
    """A recording that was made at the top of a monorepo belongs to the project whose code sent it."""
    files, folder = context.files, parent(path)
    code = next((file for file in source.files if is_source(file) and files.is_file(file)), None)
    home = scope_of(files, code) if code else None
    if home and folder in (join(above, RECORDINGS_FOLDER) for above in ancestors(home)):
        is_walked = any(each.folder == home for each in context.layout.scopes())
        if is_walked:
            return home
    return scope_of(files, path)


def _request_role(context: Context, path: str, recording: Recording) -> Role:
    def read(body: Mapping[str, Any]) -> Role:
        role = request_role(body, path)
        request = request_from(recording.api, body.get("model"), body)
        return with_host_search(replace(role, request=replace(request, messages=role.request.messages)))

    name = re.sub(RECORDING, "", path.rpartition("/")[2])
    blank = Role(name, "recording", Span(path), recorded=Recorded("Run `toolint record` again."))
    return _placed(context, blank, recording.request, recording.source, read)


def server_role(context: Context, entry: LockedServer, name: str, at: Span) -> Role:
    def read(body: Mapping[str, Any]) -> Role:
        return replace(request_role(body, at.file), request=blank.request, tools_span=None)

    command = f"toolint snapshot --name {name} -- COMMAND" if entry.is_unconfigured else "toolint snapshot"
    blank = Role(name, "mcp-snapshot", at, kind=RoleKind.SERVER, recorded=Recorded(f"Run `{command}` again."))
    return _placed(context, blank, entry.body(), entry.source, read)


def _placed(
    context: Context,
    blank: Role,
    body: Mapping[str, Any],
    stamp: SourceStamp,
    read: Callable[[Mapping[str, Any]], Role],
) -> Role:
    """`blank` has all that does not come from the body."""
    assert blank.recorded
    found = place_again(context.layout, body, stamp)
    if found is None:
        return stale(replace(blank, reads=frozenset(stamp.files)), "the source no longer has the text that it had")
    tools = {key: masks_as_unknown(found.body[key]) for key in ("tools", "functions") if key in found.body}
    has_changed = bool(found.files) and code_digest(context.layout, body, found.files) != stamp.code
    return replace(
        read(found.body | tools),
        name=blank.name,
        reader=blank.reader,
        span=blank.span,
        kind=blank.kind,
        reads=frozenset(found.files),
        recorded=blank.recorded._replace(has_changed=has_changed),
    )


def stale(role: Role, why: str) -> Role:
    """Nothing of a stale recording is checked: a fault in it may have been mended since."""
    assert role.recorded
    noun = "snapshot" if role.kind is RoleKind.SERVER else "recording"
    gap = Gap(role.span, f"the {noun} is stale, since {why}", remedy=role.recorded.remedy)
    recorded = role.recorded._replace(is_stale=True)
    return Role(role.name, role.reader, role.span, gaps=(gap,), kind=role.kind, reads=role.reads, recorded=recorded)
