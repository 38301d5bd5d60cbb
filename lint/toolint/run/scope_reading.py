"""Gets one scope, from the cache or else from the readers."""

from __future__ import annotations

import gc
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING

from toolint.config.file import Config
from toolint.model import Scope
from toolint.model.condition import new_table
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.walk import ScopeFiles
from toolint.readers.context import Context, Shared
from toolint.readers.sweep.defined_names import with_defined_names
from toolint.run.options import Progress
from toolint.run.roomy_stack import with_roomy_stack
from toolint.run.scope_rows import ReadScope, rows_of, scope_from

if TYPE_CHECKING:
    from toolint.run.cache import Cache

# To collect them takes about a fifth as long as it took to make them.
_OBJECTS_BETWEEN_COLLECTIONS = 6_000_000


class ScopeReading:
    def __init__(self, layout: Layout, guard: Guard, progress: Progress, cache: Cache | None) -> None:
        self._layout, self._guard = layout, guard
        cache = cache if cache and cache.root == layout.files.root else None
        self._stored = cache.scopes if cache else None
        self._shared = Shared(progress, guard, cache.facts if cache else None, {})

    def scope(self, found: ScopeFiles, config: Config) -> Scope:
        """Call it in a new table of Conditions."""
        layout = self._layout
        key = [layout.named, found.folder, found.unlisted, config.file, config.tool_files, astuple(config.flags)]
        key.append(self._guard.limits)
        if self._stored and (read := self._stored.load(key, layout)):
            self._guard.steps += read.steps
        else:
            read = self._read(view := layout.view(), found, config)
            if self._stored:
                self._stored.save(key, read, view.files)
        layout.files.take_in(read.loaded, read.encodings)
        return with_defined_names(Context(layout, found, config, self._shared), scope_from(read.rows, read.moved))

    def _read(self, view: Layout, found: ScopeFiles, config: Config) -> ReadScope:
        """A syntax error in a function shows only when its body is read. The scope is then read again, knowing that."""
        from toolint.readers.pipeline import read_scope

        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:  # what the scopes before this one left
            gc.collect(0)
        guard, files = self._guard, view.files
        steps = guard.steps
        if config.file:
            files.read_bytes(config.file)  # the scope depends on it
        with new_table():
            for parses_whole_files in (False, True):
                context = Context(view, found, config, self._shared, parses_whole_files=parses_whole_files)
                scope = with_roomy_stack(partial(read_scope, context))
                guard.steps += context.steps
                if not context.met_broken_body():
                    break
            files.record.is_whole &= not guard.failures
            return ReadScope(rows_of(scope), guard.steps - steps, list(files.loaded), files.encodings)
