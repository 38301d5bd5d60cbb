"""A scope's scripts, parsed when they are first needed, and the places in them that name something."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from toolint.index.script.outline import Outline
from toolint.index.script.resolution import Resolver
from toolint.model import Span
from toolint.project.files import Files, Unreadable, parent
from toolint.project.limits import MAX_SCRIPT_CHARACTERS
from toolint.project.scans import has_match, has_word, word_offsets
from toolint.project.scope_paths import ScopePaths
from toolint.project.scripts import is_minified, is_script, sources_in
from toolint.syntax.script.parsing import Script

_NAMES = ("identifier", "private_property_identifier", "property_identifier", "shorthand_property_identifier")
_IMPORTED = rb"""(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']"""


class Site(NamedTuple):
    """A node, with its file."""

    script: Script
    node: Node

    @property
    def span(self) -> Span:
        return self.script.span(self.node)


class Generated(Unreadable):
    """A file is minified or huge, so it is some tool's output."""


class ScriptIndex:
    def __init__(self, files: Files, paths: ScopePaths) -> None:
        self.files = files
        self.folder = paths.folder
        self.resolver = Resolver(files)
        self.packages = self.resolver.packages
        self.outline = cache(Outline)
        self._paths = paths
        self._sources = sources_in(paths.folder)
        self._scripts: dict[str, Script] = {}

    def beside(self, paths: ScopePaths) -> ScriptIndex:
        """That of another package, with the same trees."""
        other = copy(self)
        other.folder, other._paths, other._sources = paths.folder, paths, sources_in(paths.folder)
        return other

    def script(self, path: str) -> Script:
        """Raises Unreadable."""
        if path not in self._scripts:
            source = self.files.read_source(path)
            if is_minified(source):
                raise Generated(path, "it is minified")
            if len(source) > MAX_SCRIPT_CHARACTERS:
                raise Generated(path, f"it has more than {MAX_SCRIPT_CHARACTERS:,} characters")
            self._scripts[path] = Script(path, source)
        return self._scripts[path]

    def readable(self, paths: Iterable[str]) -> Iterator[Script]:
        for path in paths:
            try:
                yield self.script(path)
            except Unreadable:
                continue

    def reachable_from(self, path: str) -> set[str]:
        """The file, and those that it may import, however indirectly."""
        found, pending = {path}, [path]
        while pending:
            for script in self.readable([pending.pop()]):
                specifiers = (each.decode() for each in re.findall(_IMPORTED, script.data))
                targets = {self.resolver.resolve(parent(script.path), each) or path for each in specifiers}
                pending += filter(is_script, targets - found)
                found |= targets
        return found

    def matching(self, pattern: str, *words: str) -> Sequence[str]:
        """The scope's source files that have a match. `words` must be there too, which is quicker to rule out."""
        return self._paths.passing(self._sources, has_match, pattern, *words)

    def naming(self, name: str, before: str = "", after: str = "") -> Sequence[str]:
        """The files in which `name` is a whole word, with these patterns around it. `before` has a fixed length."""
        return self._paths.passing(self._sources, has_word, name, before, after)


def offsets(script: Script, name: str, before: str = "", after: str = "", within: Node | None = None) -> Iterator[int]:
    start, end = (within.start_byte, within.end_byte) if within else (0, None)
    return word_offsets(script.data, name, before, after, start, end)


def mentions(script: Script, name: str, before: str = "", after: str = "", within: Node | None = None) -> list[Site]:
    """The same as nodes, without those in comments, strings and types."""
    nodes = map(script.node_at, offsets(script, name, before, after, within))
    return [Site(script, node) for node in nodes if node.type in _NAMES]
