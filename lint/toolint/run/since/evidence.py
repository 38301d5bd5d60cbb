"""Gives a check the change under review as evidence: the work tree against `HEAD`, or the commit of `--since`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from toolint.errors import ConfigError, ToolintError
from toolint.model import Role, Scope
from toolint.project.dropped_words import WordsUsed, dropped_words
from toolint.project.store import Store
from toolint.run.scope_reading import ReadScope
from toolint.run.scopes import Run
from toolint.run.since.suspects import Suspects

if TYPE_CHECKING:
    from toolint.run.since.changes import Changes


class Evidence:
    def __init__(self, run: Run, ref: str, run_on: Callable[[Store], Run]) -> None:
        self._run, self._ref, self._run_on = run, ref, run_on
        self._dropped = dropped_words(run.files.root, ref)
        self._scopes: list[ReadScope] = []
        self._keys: dict[Scope, list[str]] = {}  # of the words whose dropping matters to it

    def added_to(self, read: ReadScope) -> Scope:
        scope, layout, version = read
        self._scopes.append(read)
        dropped = self._dropped
        if version and scope.roles and (keys := version.load("words", None, layout)) is not None:
            self._keys[scope], dropped = keys, dropped.among(set(keys))
        if dropped.words:
            from toolint.run.since.lost_tools import with_lost_tools

            with self._run.guard.contained(f"the comparison with `{self._ref}`"), ExitStack() as open_commits:
                names = self._suspects(read)
                if any(names.values()) and (earlier := self._earlier(scope, open_commits)):
                    return with_lost_tools(scope, names, *earlier, self._dropped, self._run.files)
        return scope

    def words_used(self) -> WordsUsed:
        with self._run.running():
            for read in self._scopes:
                if read.scope not in self._keys:
                    self._suspects(read)
        keys = {key for each in self._keys.values() for key in each}
        return WordsUsed(sorted(keys), self._dropped.among(keys))

    def _suspects(self, read: ReadScope) -> dict[Role, dict[str, list[str]]]:
        files = self._run.files.view()
        self._run.files.record.parts.append(files.record)
        suspects = Suspects(read.scope, self._dropped, files)
        names = {role: suspects.of(role) for role in read.scope.roles}
        self._keys[read.scope] = sorted(suspects.keys)
        if read.version and read.scope.roles:
            read.version.save("words", None, files, self._keys[read.scope])
        return names

    def _earlier(self, scope: Scope, open_commits: ExitStack) -> tuple[Scope, Changes] | None:
        """A commit that can't be checked, say for its config, gives no evidence."""
        from toolint.project.commit_store import CommitStore, UnknownCommit
        from toolint.run.since.changes import Changes

        files = self._run.files
        files.record.is_whole = False
        with suppress(UnknownCommit, ConfigError, ToolintError):
            earlier = self._run_on(open_commits.enter_context(CommitStore(files.root, self._ref)))
            if before := earlier.scope_at(scope.folder):
                # A view of its own, so that the files which only the comparison opens don't count as checked.
                return before, Changes(earlier.files, files.view())
        return None
