"""Reads the `messages` table of an SQLite log, as Hermes writes it, without blocking a running writer."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from toolint.audit.detectors.closings import is_summary
from toolint.audit.ledger import Ledger
from toolint.audit.logs.coverage import Coverage
from toolint.audit.sessions.threads import Threads
from toolint.wire.arguments import arguments_of
from toolint.wire.endings import Ending
from toolint.wire.messages import ASKED, CALL, MISSHAPEN, RESULT, SAID, Step, steps_of

SIGNATURE = b"SQLite format 3\0"
_COLUMNS = ("session_id", "role", "content", "tool_call_id", "tool_calls")
_FLAGS = {"compacted": "compacted", "finish_reason": "finish_reason = 'length'"}  # by the column that each needs
_ROWS_AT_ONCE = 200  # no lock is held between these
_JSON_CONTENT = "\0json:"  # how Hermes marks content that is a list of parts
_WAL = 2  # the value of byte 18 of the header

_decode = json.JSONDecoder().raw_decode


def connect(name: str, header: bytes) -> sqlite3.Connection:
    # Even a reader would leave `-wal` and `-shm` files beside a database in WAL mode. With none there, none is writing.
    real = Path(name).resolve()
    is_idle = header[18:19] == bytes([_WAL]) and not real.with_name(f"{real.name}-wal").exists()
    return sqlite3.connect(f"{real.as_uri()}?{'immutable=1' if is_idle else 'mode=ro'}", uri=True, timeout=10)


def rows_of(connection: sqlite3.Connection, columns: Collection[str] = ()) -> Iterator[Any]:
    """The messages that were there at the start."""
    first, last = connection.execute(
        "SELECT (SELECT min(rowid) FROM messages), (SELECT max(rowid) FROM messages)"
    ).fetchone()
    flags = (test if column in columns else "0" for column, test in _FLAGS.items())
    query = (
        f"SELECT rowid, {', '.join((*_COLUMNS, *flags))} FROM messages"
        f" WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}"
    )
    while rows := _fetch(connection, query, (first, last)):
        yield from rows
        first = rows[-1][0] + 1


def _fetch(connection: sqlite3.Connection, query: str, values: Sequence[object]) -> list[Any]:
    try:
        return connection.execute(query, values).fetchall()
    except sqlite3.OperationalError as error:
        if "decode" not in str(error):
            raise
        connection.text_factory = partial(bytes.decode, errors="replace")  # which is too slow to start with
        return connection.execute(query, values).fetchall()


class DatabaseLog:
    def __init__(
        self, name: str, connection: sqlite3.Connection, ledger: Ledger, threads: Threads, coverage: Coverage
    ) -> None:
        self._name, self._connection, self._ledger, self._threads = name, connection, ledger, threads
        self._sessions = self._columns("sessions")
        self._parents = dict(self._of_sessions("parent_session_id", "IS NOT NULL"))
        self._live = {session for session, _ in self._of_sessions("ended_at", "IS NULL")}
        self._lineages = {*self._parents, *self._parents.values()}
        self._copies: dict[str, _Copies] = {}
        self._coverage = coverage

    def read(self) -> None:
        """Raises sqlite3.Error."""
        columns = self._columns("messages")
        if missing := [column for column in _COLUMNS if column not in columns]:
            raise sqlite3.DatabaseError(f"it has no table `messages` with {', '.join(f'`{each}`' for each in missing)}")
        name, stream, last_session, thread, copies = self._name, self._threads.stream, None, None, None
        coverage, rows = self._coverage, rows_of(self._connection, columns)
        for row, session, role, content, call_id, calls, is_compacted, is_cut in rows:
            at = name, row
            try:
                steps = _steps(role, content, call_id, calls)
            except (ValueError, *MISSHAPEN):
                self._ledger.flaw(
                    name, row, "its `tool_calls` or its content is not JSON in a shape that toolint knows"
                )
                coverage.lose_message()
                continue
            except Exception as error:
                self._ledger.crashes.note_loss(error, "this record", at)
                continue
            if thread is None or session != last_session:
                last_session, session = session, str(session)
                thread, copies = stream((name, session), session, at), self._copies.get(session)
                if thread.find_instructions is None:
                    thread.find_instructions = partial(self._instructions, session)
                    thread.may_be_copy = False
                    thread.is_live = session in self._live if "ended_at" in self._sessions else None
                    thread.is_partial |= session in self._parents
            if copies is None and (is_compacted or thread.name in self._lineages):
                copies = self._copies_of(thread.name)
            if not coverage.has_calls:
                coverage.has_calls = any(step[0] == CALL for step in steps)
                coverage.look_for_calls({"role": role, "content": arguments_of(content)}, row)
            thread.take(new := steps if copies is None else copies.without(steps), at)
            if is_cut and (new or not steps):
                thread.end_reply(new, Ending("limit"), None, "")
            coverage.messages += 1

    def _columns(self, table: str) -> set[str]:
        return {name.lower() for (name,) in self._connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}

    def _of_sessions(self, column: str, test: str, *values: str) -> list[Any]:
        if not {"id", column} <= self._sessions:
            return []
        return _fetch(self._connection, f"SELECT id, {column} FROM sessions WHERE {column} {test}", values)

    def _instructions(self, session: str) -> str | None:
        return next(
            (str(text) for _, text in self._of_sessions("system_prompt", "IS NOT NULL AND id = ?", session)), None
        )

    def _copies_of(self, session: str) -> _Copies:
        parent = self._copies.get(self._parents.get(session, ""))
        self._copies[session] = copies = _Copies(parent)
        return copies


class _Copies:
    """Compaction, and a child session, write earlier rows again. Ids alone don't tell: local servers reuse them."""

    def __init__(self, parent: _Copies | None) -> None:
        self._seen: set[int] = parent._seen if parent else set()
        self._opening: object = None
        self._may_copy = parent is not None
        self._skipped: set[object] = set()

    def without(self, steps: list[Step]) -> list[Step]:
        return [step for step in steps if not self._is_copy(*step)]

    def _is_copy(self, kind: int, call_id: Any, body: Any, name: Any) -> bool:
        if kind == RESULT:
            return call_id in self._skipped
        if kind == CALL:
            key = hash((call_id, name, "".join(str(body)[:80].split())[:40]))
            self._may_copy = self._may_copy and key in self._seen
            (self._skipped.add if self._may_copy else self._skipped.discard)(call_id)
            self._seen.add(key)
            return self._may_copy
        key = hash(body)
        if is_summary(body) or (kind == ASKED and key == self._opening):
            self._may_copy = True
            return True
        if kind == ASKED and self._opening is None:
            self._opening = key
        is_copy = self._may_copy and kind == SAID and key in self._seen
        self._seen.add(key)
        return is_copy


def _steps(role: Any, content: Any, call_id: Any, calls: Any) -> list[Step]:
    if type(content) is bytes:
        content = content.decode(errors="replace")
    if type(content) is not str:
        content = None if content is None else str(content)
    elif content.startswith(_JSON_CONTENT):
        content = _decode(content, len(_JSON_CONTENT))[0]
    if role == "tool" and type(call_id) is str:
        return [(RESULT, call_id, content, None)]
    if calls and type(calls := arguments_of(calls)) is not list and calls is not None:
        raise ValueError(calls)
    return steps_of(({"role": role, "content": content or None, "tool_call_id": call_id, "tool_calls": calls},))
