"""Gives a check the change under review as evidence: the work tree against `HEAD`, or the commit of `--since`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from toolint.errors import ConfigError, ToolintError
from toolint.model import Scope
from toolint.project.dropped_words import dropped_words
from toolint.project.store import Store
from toolint.run.scopes import Run

if TYPE_CHECKING:
    from toolint.run.since.changes import Changes


class Evidence:
    def __init__(self, run: Run, ref: str, run_on: Callable[[Store], Run]) -> None:
        self._run, self._ref, self._run_on = run, ref, run_on
        self.dropped = dropped_words(run.files.root, ref)

    def added_to(self, scope: Scope) -> Scope:
        if self.dropped.words:
            from toolint.run.since.lost_tools import with_lost_tools

            with self._run.guard.contained(f"the comparison with `{self._ref}`"), ExitStack() as open_commits:
                return with_lost_tools(scope, self.dropped, self._run.files, lambda: self._earlier(scope, open_commits))
        return scope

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
