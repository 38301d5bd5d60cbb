"""The reader for Claude Code. It loads the rest of this folder only if the scope has one of Claude Code's files."""

from __future__ import annotations

from toolint.model import Scope
from toolint.project.files import ancestors, join
from toolint.readers.context import Context
from toolint.readers.hosts.skills import SKILL


def read_claude_code(context: Context, _earlier: Scope) -> Scope:
    has_files = context.paths.named(r"\.claude/|\.claude-plugin/|\.mcp\.json")
    above = (join(folder, ".claude-plugin") for folder in ancestors(context.folder))
    if not has_files and not any(map(context.files.is_folder, above)):
        return Scope(context.folder)
    from toolint.readers.hosts.claude_code.roles import read_roles

    return read_roles(context)


def claude_skills(context: Context) -> list[str]:
    """Each `SKILL.md` under `.claude/` or in a plugin, even one that Claude Code would not load."""
    return [path for path in context.paths.named(SKILL) if ".claude" in path.split("/") or _is_in_plugin(context, path)]


def _is_in_plugin(context: Context, path: str) -> bool:
    return any(
        context.files.is_folder(join(folder, ".claude-plugin")) and path.startswith(join(folder, "skills/"))
        for folder in ancestors(path)
    )
