"""The facts and the syntax tree of each Python file, made when first asked for."""

from __future__ import annotations

import ast
from functools import partial
from typing import Protocol

from toolint.index.facts import NO_FACTS, FileFacts, Gather
from toolint.index.python import doings_of, facts_of
from toolint.index.unread_bodies import bodies_read
from toolint.project.files import Files, Unreadable
from toolint.project.notebooks import is_notebook
from toolint.project.record import BodiesRead
from toolint.syntax.python.cells import runnable
from toolint.syntax.python.outline import Outline


class FactsCache(Protocol):
    """Keeps the facts of files from one run to the next, by their content."""

    def get(self, content: bytes, source: str, gather: Gather) -> FileFacts | None: ...

    def put(self, content: bytes, facts: FileFacts) -> None: ...

    def forget(self, content: bytes) -> None: ...


class Sources:
    """With `is_whole`, each file is parsed at once, and one with any syntax error has no tree and no facts."""

    def __init__(self, files: Files, cache: FactsCache | None, *, is_whole: bool) -> None:
        self._files = files
        self._cache = None if is_whole else cache
        self._is_whole = is_whole
        self._outlines: dict[str, Outline] = {}
        self._errors: dict[str, Unreadable] = {}
        self._facts: dict[str, FileFacts] = {}

    def give_up_broken_files(self) -> bool:
        """Returns whether a body did not parse. The facts of its file were then wrong, and are not kept."""
        broken = [file for file, outline in self._outlines.items() if outline.has_broken_body]
        for file in broken if self._cache else ():
            self._cache.forget(self._content(file))  # type: ignore[union-attr]
        return bool(broken)

    def outline(self, file: str) -> Outline:
        """Raises Unreadable."""
        if file not in self._outlines:
            self._files.record.outlined[file] = partial(self._bodies_read, file)
            source, is_whole = self._files.peek_source(file), self._is_whole
            if is_notebook(file):
                source, is_whole = runnable(source, file).source, True
            self._outlines[file] = Outline(source, file, is_whole=is_whole)
        return self._outlines[file]

    def tree(self, file: str) -> ast.Module:
        """Raises Unreadable."""
        if file not in self._errors:
            try:
                return self.outline(file).tree
            except Unreadable as error:
                self._errors[file] = error
        raise self._errors[file]

    def facts(self, file: str) -> FileFacts:
        """A file that can't be parsed has none."""
        if file not in self._facts:
            try:
                self._facts[file] = self._stored(file) or self._gathered(file)
            except Unreadable:
                self._facts[file] = NO_FACTS
        return self._facts[file]

    def _bodies_read(self, file: str) -> BodiesRead | None:
        outline, facts = self._outlines.get(file), self._facts.get(file, NO_FACTS)
        if outline is None or outline.is_read_whole or file in self._errors:
            return None
        if facts is NO_FACTS:
            return bodies_read(outline.source, outline.places, outline.looked_at, (), ())
        read = outline.looked_at | facts.bodies_used()
        return bodies_read(outline.source, facts.bodies, read, facts.names_sought, facts.patterns_sought)

    def _content(self, file: str) -> bytes:
        return self._files.record.loaded[file]

    def _stored(self, file: str) -> FileFacts | None:
        if self._cache is None:
            return None
        outline = self.outline(file)
        return self._cache.get(self._content(file), outline.source, partial(doings_of, outline))

    def _gathered(self, file: str) -> FileFacts:
        self.tree(file)
        facts = facts_of(self.outline(file))
        if self._cache:
            self._cache.put(self._content(file), facts)
        return facts
