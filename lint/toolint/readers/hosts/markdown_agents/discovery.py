"""Tells by its path which host an agent file is for. The rest of this folder is loaded only if there is one."""

from __future__ import annotations

import re

from toolint.model import Scope
from toolint.project.files import join, parent
from toolint.readers.context import Context
from toolint.readers.hosts.skills import is_skill

OPENCODE_CONFIG = r"(?:^|/)opencode\.jsonc?\Z"
GEMINI_MANIFEST = "gemini-extension.json"
_PATHS = {
    "opencode": rf"(?:^|/)(?:\.opencode|\.config/opencode)/(?:agents?|modes?)/.*\.md\Z|{OPENCODE_CONFIG}",
    "gemini-cli": r"(?:^|/)\.gemini/agents/.*\.md\Z",
    "copilot": r"(?:^|/)\.github/agents/.*\.md\Z|\.(?:agent|chatmode)\.md\Z",
}
_IN_AGENTS = r"(?:^|/)agents/[^/]+\.md\Z"


def markdown_agents(context: Context) -> dict[str, str]:
    """The host of each file."""
    paths = context.paths.named("(?i)" + "|".join((*_PATHS.values(), _IN_AGENTS)))
    return {path: host for path in paths if (host := _host_of(context, path))}


def read_markdown_agents(context: Context, earlier: Scope) -> Scope:
    """Skips a file that some role already uses, such as one that the config names as a prompt."""
    hosts = markdown_agents(context)
    if not hosts:
        return Scope(earlier.folder)
    from toolint.readers.hosts.markdown_agents.roles import read_roles

    taken = context.claims.used_files()
    return read_roles(context, {path: host for path, host in hosts.items() if path not in taken})


def _host_of(context: Context, path: str) -> str | None:
    lowered = path.lower()
    if f"/{lowered}".endswith("/readme.md") or "/.claude/" in f"/{lowered}" or is_skill(path):
        return None
    host = next((host for host, pattern in _PATHS.items() if re.search(pattern, lowered)), None)
    return host or ("gemini-cli" if context.files.is_file(join(parent(parent(path)), GEMINI_MANIFEST)) else None)
