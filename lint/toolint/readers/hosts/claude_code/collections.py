"""Finds subagents that are kept outside `.claude/`, for users to copy there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from toolint.project.files import Unreadable, ancestors, join, parent
from toolint.project.scans import has_match
from toolint.readers.context import Context
from toolint.readers.hosts.claude_code.tools import claude_tools
from toolint.readers.hosts.lists import listed_names
from toolint.syntax.frontmatter import Frontmatter, read_frontmatter
from toolint.wire.values import exact

_MODEL = "sonnet|opus|haiku|inherit|claude-"


def collected(context: Context, paths: list[str], own_tools: set[str]) -> Iterator[tuple[str, Frontmatter]]:
    """Other harnesses copy the format, so a README must name Claude Code, and the tools may not be the project's."""
    agents = {path: page for path in paths if _is_announced(context, path) and (page := _agent_page(context, path))}
    sure = {path for path, page in agents.items() if _is_for_claude(page.data, own_tools)}
    folders = {context.folder, *map(parent, sure)}
    for path, page in agents.items():
        # With no list, only its place tells it from a page of docs.
        is_placed = parent(path) in folders or bool(re.search(r"(?:\A|/)(?:sub-?)?agents/", path))
        if path in sure or (is_placed and "tools" not in page.data):
            yield path, page


def _is_announced(context: Context, path: str) -> bool:
    readmes = (join(folder, name) for folder in ancestors(path) for name in ("README.md", "readme.md", "Readme.md"))
    files = context.files
    return any(
        files.is_file(readme) and files.scan(readme, has_match, r"(?i)\.claude[/\\]agents|claude.code.{0,30}agents")
        for readme in readmes
    )


def _agent_page(context: Context, path: str) -> Frontmatter | None:
    try:
        page = read_frontmatter(context.files, path)
    except Unreadable:
        return None
    data = page.data
    if re.search(r"(?:\A|/)(?:commands|skills)/", path) or not data.keys().isdisjoint(
        ("allowed-tools", "argument-hint")
    ):
        return None  # it runs in the main conversation, which has more tools
    return page if re.fullmatch(r"[\w.-]+", exact(data.get("name")) or "") and data.get("description") else None


def _is_for_claude(data: Mapping[str, Any], own_tools: set[str]) -> bool:
    listed = {entry.flat for entry in listed_names(data.get("tools"))}
    if not listed:
        return "tools" not in data and bool(re.match(_MODEL, exact(data.get("model")) or ""))
    return listed.isdisjoint(own_tools) and not listed.isdisjoint(claude_tools().names)
