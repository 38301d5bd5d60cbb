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
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact

_MODEL = "sonnet|opus|haiku|inherit|claude-"


def collected(context: Context, paths: list[str], own_tools: set[str]) -> Iterator[str]:
    """Other harnesses copy the format, so a README must name Claude Code, and the tools may not be the project's."""
    agents = {path: data for path in paths if _is_announced(context, path) and (data := _agent_data(context, path))}
    folders = {parent(path) for path, data in agents.items() if _is_for_claude(data, own_tools)}
    for path, data in agents.items():
        # With no list, only its place tells it from a page of docs.
        is_placed = parent(path) in (*folders, context.folder) or bool(re.search(r"(?:\A|/)(?:sub-?)?agents/", path))
        if _is_for_claude(data, own_tools) or (is_placed and "tools" not in data):
            yield path


def _is_announced(context: Context, path: str) -> bool:
    readmes = (join(folder, name) for folder in ancestors(path) for name in ("README.md", "readme.md", "Readme.md"))
    files = context.files
    return any(
        files.is_file(readme) and files.scan(readme, has_match, r"(?i)\.claude[/\\]agents|claude.code.{0,30}agents")
        for readme in readmes
    )


def _agent_data(context: Context, path: str) -> Mapping[str, Any] | None:
    try:
        data = read_frontmatter(context.files, path).data
    except Unreadable:
        return None
    if re.search(r"(?:\A|/)(?:commands|skills)/", path) or not data.keys().isdisjoint(
        ("allowed-tools", "argument-hint")
    ):
        return None  # it runs in the main conversation, which has more tools
    return data if re.fullmatch(r"[\w.-]+", exact(data.get("name")) or "") and data.get("description") else None


def _is_for_claude(data: Mapping[str, Any], own_tools: set[str]) -> bool:
    listed = {entry.flat for entry in listed_names(data.get("tools"))}
    if not listed:
        return "tools" not in data and bool(re.match(_MODEL, exact(data.get("model")) or ""))
    return listed.isdisjoint(own_tools) and not listed.isdisjoint(claude_tools().names)
