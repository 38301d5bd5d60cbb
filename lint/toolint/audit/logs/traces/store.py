"""Keeps the operations of a log until it has ended, and gives them back in the order of the run.

No window would do: a span is written when it ends, its events may come in another batch, and Phoenix exports the newest
first. So they go into a nameless database, which SQLite moves to a temporary file once it outgrows its cache.
"""

from __future__ import annotations

import json
import math
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from toolint.audit.logs.traces.messages import calls_in, parsed
from toolint.audit.logs.traces.operations import MODEL, OTHER, TOOL, Operation
from toolint.audit.sessions.copies import LONG_ID

_CANDIDATES = 64  # runs that are tried for one call
# Texts are kept as their hashes, since a log's may be long or no valid Unicode.
_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -16000;
    CREATE TABLE bodies (body);
    CREATE TABLE pieces (span, is_log_record, start, digest, body, trace, UNIQUE (span, is_log_record, start, digest));
    CREATE INDEX pieces_of_trace ON pieces (trace, is_log_record, start);
    CREATE TABLE runs (span UNIQUE, parent, trace, name, call, arguments, start, body, is_claimed DEFAULT 0);
    CREATE INDEX runs_of_call ON runs (call, start);
    CREATE INDEX runs_of_trace ON runs (trace, call, start);
    CREATE TABLE carried (call, scope, start, PRIMARY KEY (call, scope, start)) WITHOUT ROWID;
    CREATE TABLE sessions (trace PRIMARY KEY, name) WITHOUT ROWID;
    CREATE TABLE blank_traces (trace PRIMARY KEY) WITHOUT ROWID;
"""


class Store:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_TABLES)
        self._run = self._database.execute

    def close(self) -> None:
        self._database.close()

    def add(self, operation: Operation) -> None:
        """One that was exported twice is kept once."""
        trace, span = hash(operation.trace), hash((operation.trace, operation.id))
        if operation.session is not None and operation.trace:
            self._run("INSERT OR IGNORE INTO sessions VALUES (?, ?)", (trace, json.dumps(operation.session)))
        if not operation.kind:
            return
        body = self._run("INSERT INTO bodies VALUES (?)", (json.dumps(vars(operation)),)).lastrowid
        if operation.kind == TOOL:
            parent, call = hash((operation.trace, operation.parent)), hash(operation.call_id or "")
            row = span, parent, trace, hash(operation.name), call, _digest(operation.arguments), operation.start, body
            self._run("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)", row)
            return
        digest = hash(str((operation.told, operation.reply))) if operation.start else body
        piece = span, operation.is_log_record, operation.start, digest, body, trace if operation.kind == MODEL else None
        self._run("INSERT OR IGNORE INTO pieces VALUES (?, ?, ?, ?, ?, ?)", piece)

    def requests(self) -> Iterator[Operation]:
        """Each with what its log records add."""
        for (span,) in self._run("SELECT span FROM pieces GROUP BY span ORDER BY min(start), min(body)"):
            pieces = self._run("SELECT body FROM pieces WHERE span = ? ORDER BY is_log_record, start, body", (span,))
            request = self._load(next(pieces)[0])
            if request.kind == OTHER:  # an agent's events repeat those of its requests
                continue
            for (body,) in pieces:
                piece = self._load(body)
                if request.is_log_record and request.reply is not None and piece.history:
                    yield request  # these requests have no spans of their own
                    request = piece
                else:
                    request.told += piece.told
                    request.is_partial |= piece.is_partial
                    request.fill_from(piece)
            yield request

    def session_of(self, trace: str) -> str | None:
        row = self._run("SELECT name FROM sessions WHERE trace = ?", (hash(trace),)).fetchone()
        return None if row is None else str(json.loads(row[0]))

    def note_request(self, request: Operation) -> None:
        """Which calls it goes on from."""
        if request.is_blank:
            self._run("INSERT OR IGNORE INTO blank_traces VALUES (?)", (hash(request.trace),))
            return
        turn = request.latest_turn
        ids = {call["id"] for call in calls_in(turn)} | {
            each["tool_call_id"] for each in turn if each["role"] == "tool"
        }
        rows = [(hash(each), scope, request.start) for each in ids for scope in _scopes(request, each)]
        self._database.executemany("INSERT OR IGNORE INTO carried VALUES (?, ?, ?)", rows)

    def is_carried_on(self, request: Operation, call_id: str) -> bool:
        """Whether a later request holds this call of its reply."""
        query = "SELECT 1 FROM carried WHERE call = ? AND scope = ? AND start > ?"
        scopes = _scopes(request, call_id)
        return any(self._run(query, (hash(call_id), scope, request.start)).fetchone() for scope in scopes)

    def claim_run(self, request: Operation, call_id: str, name: str, arguments: str) -> Operation | None:
        """The run of a call in its reply. One that has no id is known by its name, and its arguments or its time."""
        trace, call = hash(request.trace), hash(call_id)
        query = "SELECT rowid, body, arguments, start FROM runs"
        query += " WHERE call = ? AND start >= ? AND name = ? AND NOT is_claimed"
        in_trace = f"{query} AND trace = ? ORDER BY start LIMIT {_CANDIDATES}"
        runs = self._run(in_trace, (call, request.start, hash(name), trace)).fetchall() if call_id else []
        if not runs:
            runs = self._run(in_trace, (hash(""), request.start, hash(name), trace)).fetchall()
            until = self._next_request(request) if runs else 0
            runs = [run for run in runs if run[2] == _digest(arguments)] or [run for run in runs if run[3] <= until]
        if not runs and len(call_id) >= LONG_ID:
            runs = self._run(f"{query} LIMIT 1", (call, request.start, hash(name))).fetchall()
        if not runs:
            return None
        self._run("UPDATE runs SET is_claimed = 1, call = ? WHERE rowid = ?", (call, runs[0][0]))
        return self._load(runs[0][1])

    def _next_request(self, request: Operation) -> float:
        query = "SELECT min(start) FROM pieces WHERE trace = ? AND is_log_record = 0 AND start > ?"
        return self._run(query, (hash(request.trace), request.end)).fetchone()[0] or math.inf

    def run_before(self, request: Operation, call_id: str) -> Operation | None:
        """The one that gave a result in its history."""
        query = "SELECT body FROM runs WHERE call = ? AND start <= ? {} ORDER BY start DESC LIMIT 1"
        values = hash(call_id), request.start
        if len(call_id) >= LONG_ID:
            row = self._run(query.format(""), values).fetchone()
        else:
            row = self._run(query.format("AND trace = ?"), (*values, hash(request.trace))).fetchone()
        return self._load(row[0]) if row and call_id else None

    def lone_runs(self, *, of_all_traces: bool) -> Iterator[Iterator[Operation]]:
        """By trace, those that no request shows. A second span around the same run is left out."""
        query = """
            SELECT trace, body FROM runs AS run
            WHERE NOT is_claimed AND (? OR trace IN blank_traces)
                AND NOT EXISTS (SELECT 1 FROM runs WHERE span = run.parent AND name = run.name AND span != run.span)
            ORDER BY min(start) OVER (PARTITION BY trace), trace, start
        """
        for _, rows in groupby(self._run(query, (of_all_traces,)), itemgetter(0)):
            yield (self._load(body) for _, body in rows)

    def _load(self, body: int) -> Operation:
        return Operation(**json.loads(self._run("SELECT body FROM bodies WHERE rowid = ?", (body,)).fetchone()[0]))


def _scopes(request: Operation, call_id: str) -> tuple[int, ...]:
    """Where an id means one call. A short one, such as `call_0`, comes again in other runs."""
    return (0,) if len(call_id) >= LONG_ID else (hash(request.trace), hash(request.opening or request.trace))


def _digest(arguments: str | None) -> int | None:
    return None if arguments is None else hash(json.dumps(parsed(arguments), sort_keys=True))
