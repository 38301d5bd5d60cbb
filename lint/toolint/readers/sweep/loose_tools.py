"""Reads tools from data files: the complete list that the user names, and unclaimed files shaped like tool lists."""

from __future__ import annotations

import re
from itertools import filterfalse

from toolint.model import Fault, Gap, Offer, Scope, Span, Tool
from toolint.project.files import Unreadable, stem
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.readers.context import Context
from toolint.readers.declared.tool_sources import declared_tools
from toolint.readers.files.saved_requests import is_on_a_site
from toolint.readers.mcp.links import McpLinks
from toolint.syntax.documents import PARSERS, load_document
from toolint.wire.documents import COMMON_TOOL_KEY, SURE_TOOL_KEY, holds_tools, tools_in_document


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
    for path in _may_hold_tools(context):
        if path in context.claims or path in context.config.tool_files or is_on_a_site(path):
            continue
        try:
            if holds_tools(document := load_document(context.files, path)):
                read = tools_in_document(document, path) or []
                found[path] = [each.tool for each in read if isinstance(each, Offer)]
        except Unreadable as error:  # no fault, since it may be a template, or allow comments
            if "tool" in stem(path).lower():
                gaps.append(Gap(error.fault.span, f"its tools were left out, since {error.fault.reason}", "file"))
    return {path: tools for path, tools in found.items() if tools}, gaps


def _may_hold_tools(context: Context) -> list[str]:
    def is_hinted(path: str) -> bool:
        return re.search(r"(?i)tool(?!int)|function", path[len(context.folder) :]) is not None

    paths = context.paths
    hinted = filter(is_hinted, paths.passing(ending_in(PARSERS), has_match, COMMON_TOOL_KEY))
    return paths.in_order(hinted, filterfalse(is_hinted, paths.passing(ending_in([".json"]), has_match, SURE_TOOL_KEY)))
