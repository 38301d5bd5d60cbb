"""Reads the spans of OpenTelemetry traces as requests with their responses.

exports (a file's format) -> conventions (a span's attributes) -> store (the order of the run) -> pairs
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from toolint.audit.ledger import At
from toolint.audit.logs.traces.conventions import operation_of
from toolint.audit.logs.traces.exports import TRACE_KEYS, entries_in, is_trace, span_of
from toolint.audit.logs.traces.pairs import Pairs
from toolint.audit.logs.traces.store import Store
from toolint.wire.messages import MISSHAPEN

__all__ = ["TRACE_KEYS", "Traces", "is_trace"]

_FEW = 2  # requests that were cut
_BLANK_FOR_EACH_READ = 4  # fewer may be a client's own spans, beside those of an instrumentation


class UnauditedTraceError(OSError):
    """Like any log that can't be read to its end, it is named with this reason, and fails the audit."""


class Traces:
    def __init__(self) -> None:
        self._store: Store | None = None
        self._file = ""
        self._failure: sqlite3.Error | None = None

    def take(self, record: dict[str, Any], at: At) -> bool:
        """Whether the record was one of a trace. If a span is misshapen, keeps the others and then raises."""
        if not is_trace(record):
            return False
        self._file = at[0]
        self._store = self._store or Store()
        is_whole = True
        for entry in entries_in(record) if self._failure is None else ():
            try:
                if (operation := operation_of(span_of(entry), at[1])) is not None:
                    self._store.add(operation)
            except (*MISSHAPEN, ValueError, OverflowError):
                is_whole = False
            except sqlite3.Error as error:  # the disk is full
                self._failure = error
                break
        if not is_whole:
            raise LookupError("a misshapen span")
        return True

    def records(self) -> Iterator[tuple[dict[str, Any], At]]:
        """Once the log has ended: its requests, in the order of the run."""
        if self._store is None:
            return
        with closing(self._store) as store:
            self._store = None
            if self._failure is not None:
                raise UnauditedTraceError(f"its spans could not be sorted in a temporary file: {self._failure}")
            pairs = Pairs(store)
            for record, line in pairs:
                yield record, (self._file, line)
        is_blank = pairs.blank_requests > _BLANK_FOR_EACH_READ * pairs.requests
        if (is_blank or pairs.cut_requests > _FEW) and not pairs.lone_runs:
            raise UnauditedTraceError(
                f"the messages of {pairs.blank_requests:,} of its {pairs.blank_requests + pairs.requests:,} requests "
                "were not recorded, or were cut. Have the instrumentation capture content in full, and if that "
                "writes log records, put them in this file"
            )
