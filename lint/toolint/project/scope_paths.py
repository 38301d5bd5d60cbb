"""The files of one scope, for readers to search. A result then depends on what was found, and not on the other files.

Each pattern is searched for in the path from the root.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from toolint.project.files import Files, lies_in
from toolint.project.notebooks import PYTHON_SUFFIXES
from toolint.project.record import Search
from toolint.project.scans import Argument, Splitter, has_all
from toolint.project.walk import ScopeFiles


def ending_in(suffixes: Iterable[str]) -> str:
    """A pattern for the paths whose `suffix` is one of these."""
    return rf"[^/.]\.*(?i:{'|'.join(map(re.escape, sorted(suffixes)))})\Z"


PYTHON = ending_in(PYTHON_SUFFIXES)


class ScopePaths:
    def __init__(self, files: Files, scope: ScopeFiles) -> None:
        self._files = files
        self._scope = scope
        self.folder = scope.folder
        self._order = {path: at for at, path in enumerate(scope.paths)}
        self._shared = files.store.searches.setdefault(scope.paths, {})
        self._matching: dict[str, list[str]] = {}
        self._contents: dict[str, dict[str, bytes]] = {}
        self._holders: dict[tuple[str, Splitter], dict[str, list[str]]] = {}
        files.record.scopes[scope.named, scope.folder] = scope.paths

    def __contains__(self, path: object) -> bool:
        self._files.record.opened.add(str(path))
        return path in self._order

    def in_order(self, *groups: Iterable[str]) -> list[str]:
        """What several searches found, as one would have given it."""
        return sorted({path for group in groups for path in group}, key=self._order.__getitem__)

    def named(self, pattern: str) -> Sequence[str]:
        search = Search(self._scope.named, self._scope.folder, pattern, None)
        return self._files.record.searches.setdefault(search, self._paths(pattern))

    def has_readable(self, pattern: str) -> bool:
        """One such file is proof enough, so the others may come and go."""
        readable = self._readable(pattern)
        if not readable:
            self.named(pattern)
        return bool(readable) and next(iter(readable)) in self

    def passing(self, pattern: str, question: Callable[..., object], *arguments: Argument) -> Sequence[str]:
        """The readable files for which one of `scans.SCANS` gives a true answer."""
        search = Search(self._scope.named, self._scope.folder, pattern, (question.__name__, arguments))
        if search not in (known := self._files.record.searches):
            # Each package of a workspace asks the same of those that it depends on.
            readable, shared = self._readable(pattern), self._shared
            if search not in shared:
                shared[search] = [path for path, data in readable.items() if question(data, *arguments)]
            known[search] = shared[search]
        return known[search]

    def holding(self, pattern: str, splitter: Splitter, *words: str, within: str = "") -> Sequence[str]:
        """Those below the folder `within` in which one of `scans.SPLITTERS` finds all the words. It is a look-up."""
        narrower = rf"(?s)\A(?={re.escape(within)}/).*?(?:{pattern})" if within else pattern
        search = Search(self._scope.named, self._scope.folder, narrower, ("has_all", (splitter.__name__, *words)))
        if search not in (known := self._files.record.searches):
            first, *others = sorted((self._by_word(pattern, splitter).get(word, []) for word in words), key=len)
            found = self.in_order(set(first).intersection(*others)) if others else first
            known[search] = [path for path in found if lies_in(path, within)] if within else found
        return known[search]

    def some_holding(self, pattern: str, splitter: Splitter, word: str, count: int) -> list[str]:
        """At most `count` of them. That there are no others is not recorded, so nothing may follow from it."""
        found = self._by_word(pattern, splitter).get(word, [])[:count]
        return [path for path in found if self._files.scan(path, has_all, splitter.__name__, word)]

    def unreadable(self, pattern: str) -> list[str]:
        readable = self._readable(pattern)
        return [path for path in self._paths(pattern) if path not in readable]

    def _paths(self, pattern: str) -> list[str]:
        if pattern not in self._matching:
            self._matching[pattern] = list(filter(re.compile(pattern).search, self._scope.paths))
        return self._matching[pattern]

    def _readable(self, pattern: str) -> dict[str, bytes]:
        if pattern not in self._contents:
            found = ((path, self._files.peek(path)) for path in self._paths(pattern))
            self._contents[pattern] = {path: data for path, data in found if data is not None}
            self._files.record.loadings.add((self._scope.named, self._scope.folder, pattern))
        return self._contents[pattern]

    def _by_word(self, pattern: str, splitter: Splitter) -> dict[str, list[str]]:
        if (pattern, splitter) not in self._holders:
            holders = self._holders[pattern, splitter] = defaultdict(list)
            for path, data in self._readable(pattern).items():
                for word in splitter(data):
                    holders[word].append(path)
        return self._holders[pattern, splitter]
