"""Which files git ignores, and patterns in the style of `.gitignore`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

from toolint.project.files import Files, Unreadable, ancestors, join
from toolint.project.limits import MAX_WILDCARDS

Matcher = Callable[[str], bool | None]


class GitIgnore:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._matchers: dict[str, Matcher | None] = {}
        self._ignored_in = cache(self._ask_git)

    def ignores(self, path: str, *, folder: bool = False) -> bool:
        """Of a path that exists. Only git knows what it tracks, and what `.git/info/exclude` and its config add."""
        above, _, name = path.rpartition("/")
        if (ignored := self._ignored_in(above := self._files.real(above))) is None:
            return self.would_ignore(join(above, name), folder=folder)
        return ignored(name)

    def _ask_git(self, folder: str) -> Callable[[str], bool] | None:
        """Says of each name in a folder whether git ignores it."""
        self._files.record.is_whole = False
        top = next((above for above in (folder, *ancestors(folder)) if ".git" in self._files.entries(above)), "")
        if (ignored := self._files.store.ignored_in(top)) is None:
            return None
        inside = folder[len(top) :].lstrip("/")
        is_all_ignored = not ignored.isdisjoint((inside, *ancestors(inside)))
        return lambda name: is_all_ignored or join(inside, name) in ignored

    def would_ignore(self, path: str, *, folder: bool = False) -> bool:
        """By the `.gitignore` files alone: for a file that is not there, or a project that is no repository."""
        for above in ancestors(path):
            if matcher := self._matcher(above):
                verdict = matcher(path[len(above) :].lstrip("/") + ("/" if folder else ""))
                if verdict is not None:
                    return verdict
        return False

    def _matcher(self, folder: str) -> Matcher | None:
        if folder not in self._matchers:
            self._matchers[folder] = None
            if ".gitignore" in self._files.entries(folder):
                try:
                    data = self._files.read_bytes(join(folder, ".gitignore"))
                except Unreadable:
                    return None
                self._matchers[folder] = ignore_matcher(data.decode("utf-8-sig", "replace").splitlines())
        return self._matchers[folder]


def is_too_wild(pattern: str) -> bool:
    return len(re.findall(r"\*++/?+(?=.)", pattern.removeprefix("**/"))) > MAX_WILDCARDS


def ignore_matcher(lines: Sequence[str]) -> Matcher:
    """Says of a path whether git-style patterns ignore it (True), keep it (False) or pass over it (None)."""
    from pathspec import GitIgnoreSpec

    lines = [line for line in lines if not is_too_wild(line)]

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # git passes over a malformed line
        spec = GitIgnoreSpec.from_lines(filter(is_valid, lines))
    return lambda path: spec.check_file(path).include
