"""Documents that a role searches by keyword."""

from __future__ import annotations

from dataclasses import dataclass

from toolint.model.place import Span
from toolint.model.text import Text


@dataclass(frozen=True, eq=False)
class KeywordIndex:
    """It lower-cases documents and queries, and splits them at whitespace and at `separators`."""

    name: str
    span: Span  # where keyword search is chosen
    documents: tuple[Text, ...]  # those that no embedding search beside it covers
    separators: str
    stop_words: frozenset[str] = frozenset()
    shortest: int = 1  # bytes; a shorter token is dropped

    def tokens(self, text: str) -> list[str]:
        words = text.lower().translate(dict.fromkeys(map(ord, self.separators), " ")).split()
        return [word for word in words if len(word.encode()) >= self.shortest and word not in self.stop_words]
