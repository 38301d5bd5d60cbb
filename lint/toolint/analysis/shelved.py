"""Tells from a path that its owner has put the file aside, as with `archive/agent.py` and `agent_old.py`."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from toolint.analysis.mentions.cues import word_list
from toolint.identifiers import words_without_digits
from toolint.model import Role, RoleKind, Scope, Span


def shelf_holding(span: Span, role: Role | None, scope: Scope) -> str | None:
    """For a finding at `span`: the shelf on which it lies, or on which its role is built."""
    spans: Iterable[Span | None] = [span]
    if role and role.kind not in (RoleKind.SWEEP, RoleKind.SKILL) and not role.host:
        # A recording or a saved request has no route, and shows what was really sent wherever it is kept.
        spans = (*role.route, role.tools_span, span) if role.route else ()
    return next(filter(None, (shelf_of(each.file, scope.defines) for each in spans if each)), None)


def shelf_of(file: str, defines: Callable[[str], bool]) -> str | None:
    """The start of the path, up to the folder or file whose name says so."""
    parts = file.split("/")
    for depth, part in enumerate(parts, 1):
        is_folder = depth < len(parts)
        if _says_shelved(words_without_digits(part if is_folder else part.rpartition(".")[0]), is_folder, defines):
            return "/".join(parts[:depth]) + ("/" if is_folder else "")
    return None


def _says_shelved(words: tuple[str, ...], is_folder: bool, defines: Callable[[str], bool]) -> bool:
    retired, copies = word_list("retired"), word_list("copies")
    if is_folder and words and (words[0] in retired or words[-1] in retired or word_list("shelves").issuperset(words)):
        return True
    # `mail_backup.py` may be about backups. It is a copy if the project also has a `mail`.
    return any(word in retired | copies and defines("_".join(words[:at])) for at, word in enumerate(words) if at)
