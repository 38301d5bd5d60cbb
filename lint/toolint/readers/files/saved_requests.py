"""The reader for request bodies and `tools/list` replies saved as JSON, by a harness in any language."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from toolint.model import Fault, Gap, Offer, Role, RoleKind, Scope, Span
from toolint.project.files import Files, Unreadable, stem, suffix
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.readers.claims import Claim, Use
from toolint.readers.context import Context
from toolint.syntax.documents import load_document, span_of
from toolint.wire.chat import chat_messages
from toolint.wire.documents import SAVED_KEY, refuse_zod_dumps, was_meant_as_saved
from toolint.wire.hosted import other_names_in
from toolint.wire.request_fields import request_from
from toolint.wire.request_tools import requested_tools
from toolint.wire.requests import api_of, is_request, read_prompts
from toolint.wire.tool_lists import has_tool_for_code, is_tool_list, list_holder, listed_tools, tool_lists
from toolint.wire.values import exact, field

_SITE_FOLDERS = frozenset({"doc", "docs", "documentation", "i18n", "locales", "site", "website", "www"})


def read_saved_requests(context: Context, earlier: Scope) -> Scope:
    """Skips a file from which an earlier role has its tools. A broken file is a fault if it was meant as a request."""
    roles: list[Role] = []
    faults: list[Fault] = []
    paths = context.paths
    for path in paths.in_order(context.named_files, paths.passing(ending_in([".json"]), has_match, SAVED_KEY)):
        if suffix(path) != ".json" or context.claims.has(path, Use.ROLE, Use.TOOLS):
            continue
        named = path in context.layout.named
        try:
            role = _read_file(context.files, path, named=named)
            if role and (named or role.kind is not RoleKind.SERVER or not is_on_a_site(path)):
                roles.append(role)
                context.claims.add([path], _claim(role))
        except Unreadable as error:
            if named or _was_meant(context.files, path):
                faults.append(error.fault)
    tools = (offer.tool for role in roles for offer in role.offers)
    return Scope(earlier.folder, tuple(roles), tuple(tools), faults=tuple(faults))


def is_on_a_site(path: str) -> bool:
    """A documentation site's data and an interface's translations are for people. No model is sent them."""
    return not _SITE_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def _claim(role: Role) -> Claim:
    """A plain agent file can pass for a list of tools, or for a request whose tools we can't read."""
    if role.kind is RoleKind.SERVER:
        return Claim(role.reader, Use.TOOL_LIST, is_firm=False)
    return Claim(role.reader, Use.ROLE, is_firm=role.is_complete)


def _read_file(files: Files, path: str, *, named: bool) -> Role | None:
    try:
        document = json.loads(files.read_source(path))  # far faster than a parse with positions
    except (ValueError, RecursionError):
        document = load_document(files, path)  # says where and why
    if is_request(document, named=named):
        return request_role(load_document(files, path), path)
    return _tool_list(load_document(files, path), path) if is_tool_list(document) else None


def _was_meant(files: Files, path: str) -> bool:
    try:
        return was_meant_as_saved(files.read_bytes(path).replace(b"\0", b"").decode("ascii", "ignore"))
    except Unreadable:
        return False


def request_role(body: Mapping[str, Any], path: str) -> Role:
    role = _role(body, requested_tools(body, Span(path)), path, "saved-request")
    return replace(role, request=replace(role.request, messages=chat_messages(body)))


def _tool_list(document: Any, path: str) -> Role:
    body = list_holder(document)
    refuse_zod_dumps(found := listed_tools(body, Span(path)), path)
    return replace(_role(body, found, path, "tool-list"), kind=RoleKind.SERVER)


def _role(body: Mapping[str, Any], found: Sequence[Offer | Gap], path: str, reader: str) -> Role:
    lists, offers = tool_lists(body), tuple(each for each in found if isinstance(each, Offer))
    return Role(
        name=stem(path),
        reader=reader,
        span=Span(path),
        prompts=tuple(read_prompts(body)),
        offers=offers,
        peers=other_names_in(offers),
        gaps=tuple(each for each in found if isinstance(each, Gap)),
        tools_span=span_of(lists[0][0], Span(path)) if lists else None,
        model=exact(field(body, "model", "modelId")),
        request=request_from(api_of(body), field(body, "model", "modelId"), body),
        calls_as_code=has_tool_for_code(body),
    )
