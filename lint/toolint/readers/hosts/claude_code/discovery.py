"""The reader for Claude Code. It loads the rest of this folder only if the scope has one of Claude Code's files."""

from __future__ import annotations

from toolint.model import Scope
from toolint.project.files import ancestors, join
from toolint.project.scans import has_match
from toolint.readers.context import Context
from toolint.readers.hosts.skills import SKILL

# Markdown outside any hidden folder, since those belong to some host.
_LOOSE = r"\A(?!(?:.*/)?(?:\.|SKILL\.md\Z)).*\.md\Z"
_HAS_A_NAME = r"\A(?:\xef\xbb\xbf)?\s*---\s*\n(?:(?!---).*\n){0,200}?name:"


def read_claude_code(context: Context, earlier: Scope) -> Scope:
    has_files = context.paths.named(r"\.claude/|\.claude-plugin/|\.mcp\.json")
    above = (join(folder, ".claude-plugin") for folder in ancestors(context.folder))
    described = context.paths.passing(_LOOSE, has_match, _HAS_A_NAME, "\ndescription")
    loose = [path for path in described if path not in context.claims]
    if not has_files and not loose and not any(map(context.files.is_folder, above)):
        return Scope(context.folder)
    from toolint.readers.hosts.claude_code.roles import read_roles

    return read_roles(context, loose, {tool.name for tool in earlier.tools if tool.is_own})


def claude_skills(context: Context) -> list[str]:
    """Each `SKILL.md` under `.claude/` or in a plugin, even one that Claude Code would not load."""
    return [path for path in context.paths.named(SKILL) if ".claude" in path.split("/") or _is_in_plugin(context, path)]


def _is_in_plugin(context: Context, path: str) -> bool:
    return any(
        context.files.is_folder(join(folder, ".claude-plugin")) and path.startswith(join(folder, "skills/"))
        for folder in ancestors(path)
    )
