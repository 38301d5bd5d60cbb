"""Gets one scope, from the cache or else from the readers."""

from __future__ import annotations

import gc
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from toolint.config.file import Config
from toolint.model import Scope
from toolint.model.condition import new_table
from toolint.project.files import Encoding
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.walk import ScopeFiles
from toolint.readers.context import Context, Shared
from toolint.readers.sweep.defined_names import with_defined_names
from toolint.run.options import Progress
from toolint.run.roomy_stack import with_roomy_stack
from toolint.run.scope_rows import Rows, rows_of, scope_from

if TYPE_CHECKING:
    from toolint.run.cache import Cache
    from toolint.run.cache.scopes import Version

# To collect them takes about a fifth as long as it took to make them.
_OBJECTS_BETWEEN_COLLECTIONS = 6_000_000


class ReadScope(NamedTuple):
    scope: Scope
    layout: Layout  # the view through which rules learn more of the project
    version: Version | None  # where results for this scope are kept


class _Stored(NamedTuple):
    rows: Rows
    steps: int
    encodings: Mapping[str, Sequence[str]]


class ScopeReading:
    def __init__(self, layout: Layout, guard: Guard, progress: Progress, cache: Cache | None) -> None:
        self._layout, self._guard = layout, guard
        cache = cache if cache and cache.root == layout.files.root else None
        self._stored = cache.scopes if cache else None
        self._shared = Shared(progress, guard, cache.facts if cache else None, {})

    def scope(self, found: ScopeFiles, config: Config) -> ReadScope:
        """Call it in a new table of Conditions."""
        layout, version = self._layout, None
        key = [layout.named, found.folder, found.unlisted, config.file, config.tool_files, astuple(config.flags)]
        key.append(self._guard.limits)
        if self._stored and (known := self._stored.load(key, layout)):
            opened, version = known
            read, loaded = _Stored(*opened.result), opened.loaded
            self._guard.steps += read.steps
            scope = scope_from(read.rows, opened.moved)
        else:
            read, loaded = self._read(view := layout.view(), found, config), list(view.files.loaded)
            version = self._stored.save(key, view.files, read) if self._stored else None
            scope = scope_from(read.rows, lambda span: span)
        layout.files.take_in(loaded, {path: Encoding(*each) for path, each in read.encodings.items()})
        later = layout.view()
        later.files.take_in((), layout.files.encodings)
        layout.files.record.parts.append(later.files.record)
        return ReadScope(with_defined_names(Context(later, found, config, self._shared), scope), later, version)

    def _read(self, view: Layout, found: ScopeFiles, config: Config) -> _Stored:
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
            return _Stored(rows_of(scope), guard.steps - steps, files.encodings)
