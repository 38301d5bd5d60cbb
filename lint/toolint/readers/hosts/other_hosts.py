"""The reader for agent files of hosts whose tools we don't know, such as Gemini CLI.

Each file becomes an empty role with a Gap, so the report says that the file was not checked.
"""

from __future__ import annotations

import re

from toolint.model import Gap, Role, Scope, Span
from toolint.project.files import Unreadable
from toolint.readers.context import Context
from toolint.readers.hosts.skills import is_skill
from toolint.syntax.documents import span_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact

_HOSTS = (
    ("opencode", "OpenCode", r"(?:^|/)(?:\.opencode|\.config/opencode)/(?:agents?|modes?)/"),
    ("gemini-cli", "Gemini CLI", r"(?:^|/)\.gemini/agents/"),
    ("copilot", "GitHub Copilot", r"(?:^|/)\.github/agents/|\.(?:agent|chatmode)\.md$"),
)


def other_hosts_agents(context: Context) -> dict[str, tuple[str, str]]:
    """By path, as `_host_of` gives them."""
    paths = context.paths.named("(?i)" + "|".join(pattern for _, _, pattern in _HOSTS))
    return {path: host for path in paths if (host := _host_of(path))}


def read_other_hosts(context: Context, earlier: Scope) -> Scope:
    """Skips a file that some role already uses, such as one that the config names as a prompt."""
    hosts = other_hosts_agents(context)
    taken = context.claims.used_files() if hosts else set()
    roles = (_role(context, path, *host) for path, host in hosts.items() if path not in taken)
    return Scope(earlier.folder, tuple(roles))


def _host_of(path: str) -> tuple[str, str] | None:
    """The host's name as a role's `reader`, and as people write it."""
    lowered = path.lower()
    if not lowered.endswith(".md") or lowered.endswith("/readme.md") or "/.claude/" in f"/{lowered}" or is_skill(path):
        return None
    return next(((reader, host) for reader, host, pattern in _HOSTS if re.search(pattern, lowered)), None)


def _role(context: Context, path: str, reader: str, host: str) -> Role:
    try:
        name = read_frontmatter(context.files, path).data.get("name")
    except Unreadable:  # nothing in it would be checked anyway
        name = None
    span = span_of(name, Span(path))
    gap = Gap(span, f"it is an agent of {host}, whose files are not checked")
    return Role(exact(name) or path.rpartition("/")[2].partition(".")[0], reader, span, gaps=(gap,))
