"""Gives a check the change under review as evidence: the work tree against `HEAD`, or the commit of `--since`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from toolint.errors import ConfigError, ToolintError
from toolint.model import Scope
from toolint.project.dropped_words import WordsUsed, dropped_words
from toolint.project.store import Store
from toolint.run.scopes import Run

if TYPE_CHECKING:
    from toolint.run.since.changes import Changes


class Evidence:
    def __init__(self, run: Run, ref: str, run_on: Callable[[Store], Run]) -> None:
        self._run, self._ref, self._run_on = run, ref, run_on
        self._dropped = dropped_words(run.files.root, ref)
        self._scopes: list[Scope] = []

    def added_to(self, scope: Scope) -> Scope:
        self._scopes.append(scope)
        if self._dropped.words:
            from toolint.run.since.lost_tools import with_lost_tools
            from toolint.run.since.suspects import Suspects

            files = self._run.files
            with self._run.guard.contained(f"the comparison with `{self._ref}`"), ExitStack() as open_commits:
                suspects = Suspects(scope, self._dropped, files)
                names = {role: suspects.of(role) for role in scope.roles}
                if any(names.values()) and (earlier := self._earlier(scope, open_commits)):
                    return with_lost_tools(scope, names, *earlier, self._dropped, files)
        return scope

    def words_used(self) -> WordsUsed:
        from toolint.run.since.suspects import Suspects

        keys: set[str] = set()
        with self._run.running():
            for scope in self._scopes:
                suspects = Suspects(scope, self._dropped, self._run.files)
                for role in scope.roles:
                    suspects.of(role)
                keys |= suspects.keys
        return WordsUsed(sorted(keys), self._dropped.among(keys))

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
