"""Reads tools from data files: the complete list that the user names, and unclaimed files shaped like tool lists."""

from __future__ import annotations

import re

from toolint.model import Fault, Gap, Offer, Scope, Span, Tool
from toolint.project.files import Unreadable, stem, suffix
from toolint.readers.context import Context
from toolint.readers.declared.tool_sources import declared_tools
from toolint.readers.files.saved_requests import is_on_a_site
from toolint.readers.mcp.links import McpLinks
from toolint.syntax.documents import PARSERS, load_document
from toolint.wire.documents import holds_tools, may_hold_tools, tools_in_document


def complete_list(context: Context, scope: Scope) -> tuple[list[Offer | Gap], list[Fault]]:
    found: list[Offer | Gap] = []
    faults = []
    for path in context.config.tool_files:
        try:
            found += (
                McpLinks(context, scope).named(path[4:], Span(context.config.file or ""))
                if path.startswith("mcp:")
                else declared_tools(context, path)
            )
        except Unreadable as error:
            faults.append(error.fault)
    return found, faults


def loose_tool_files(context: Context) -> tuple[dict[str, list[Tool]], list[Gap]]:
    """The tools by file, and a Gap for each file that looks like a list of tools but does not parse."""
    found, gaps = {}, []
    for path in context.scope.paths:
        if suffix(path) not in PARSERS or path in context.claims or path in context.config.tool_files:
            continue
        try:
            if (
                not is_on_a_site(path)
                and _may_hold_tools(context, path)
                and holds_tools(document := load_document(context.files, path))
            ):
                read = tools_in_document(document, path) or []
                found[path] = [each.tool for each in read if isinstance(each, Offer)]
        except Unreadable as error:  # no fault, since it may be a template, or allow comments
            if "tool" in stem(path).lower() and context.files.is_readable(path):
                gaps.append(Gap(error.fault.span, f"its tools were left out, since {error.fault.reason}", "file"))
    return {path: tools for path, tools in found.items() if tools}, gaps


def _may_hold_tools(context: Context, path: str) -> bool:
    is_hinted = re.search(r"(?i)tool(?!int)|function", path[len(context.scope.folder) :])
    if not is_hinted and suffix(path) != ".json":
        return False
    return may_hold_tools(context.files.read_for_signs(path), is_hinted=bool(is_hinted))
