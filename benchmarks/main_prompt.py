"""Finds a place in a project's main prompt at which the speed benchmark can add a word."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from toolint.model import Quote, RoleKind, Span
from toolint.run.check import survey_paths
from toolint.syntax.positions import SourceMap


class MainPrompt(NamedTuple):
    space: Span  # between two words
    scope: str  # the folder of the project that holds its role


def main_prompt(root: Path) -> MainPrompt | None:
    """The longest text of the role with the most tools of its own. A server with no prompt has its descriptions."""
    survey = survey_paths(cwd=root)
    roles = [(role, project.folder) for project in survey.projects for role in project.roles]
    roles = [(role, folder) for role, folder in roles if role.kind is not RoleKind.SWEEP]
    for role, folder in sorted(roles, key=lambda pair: -sum(offer.tool.is_own for offer in pair[0].offers)):
        texts = [prompt.text for prompt in role.prompts] or [offer.tool.description for offer in role.offers]
        for piece in sorted((piece for text in texts for piece in text.pieces), key=lambda each: -len(each.text)):
            if piece.origin and (space := re.search(r"(?<= the) (?=[a-z])", piece.text)):
                quote = Quote(piece.origin, piece.offset + space.start(), piece.offset + space.end())
                return MainPrompt(SourceMap(survey.files).resolve(quote), folder)
    return None


def add_word(root: Path, space: Span) -> None:
    lines = (root / space.file).read_bytes().decode().split("\n")
    line = lines[space.line - 1]
    lines[space.line - 1] = f"{line[: space.column]}same {line[space.column :]}"
    (root / space.file).write_bytes("\n".join(lines).encode())
