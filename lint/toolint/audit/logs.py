"""Opens each log, tells its kind, and has it read into one ledger."""

from __future__ import annotations

import gzip
import io
import os
import re
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from toolint.audit.database import SIGNATURE, DatabaseLog, connect
from toolint.audit.envelopes import JsonLog
from toolint.audit.ledger import Ledger
from toolint.audit.requests import Requests
from toolint.audit.threads import Threads
from toolint.errors import ToolintError
from toolint.project.files import shown_path

STANDARD_INPUT = "-"
_BUFFER = 2**18  # bytes; a line may be a whole conversation
_LOG_NAME = r"(?i)\.(?:(?:json|jsonl|ndjson|traj)(?:\.gz)?|db|sqlite3?)$"


def log_files(paths: Sequence[str], cwd: Path) -> list[str]:
    """Each once, in the order given. A folder stands for the logs below it."""
    files: dict[str, str] = {}
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise ToolintError(f"There is no file or folder `{path}`.")
        for file in _below(path) if os.path.isdir(path) else [path]:
            files.setdefault(os.path.realpath(file), shown_path(Path(os.path.abspath(file)), cwd))
    return list(files.values())


def _below(folder: str) -> list[str]:
    def walk() -> Iterator[str]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if name not in (".git", "node_modules", ".venv")]
            paths = (os.path.join(parent, name) for name in names if re.search(_LOG_NAME, name))
            yield from filter(os.path.isfile, paths)

    # Requests that are saved one to a file must come in order, and `10` comes after `9`.
    return sorted(walk(), key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))


def read_logs(files: Sequence[str], ledger: Ledger, progress: Callable[[str], None]) -> Requests:
    threads, requests = Threads(ledger), Requests(ledger)
    for name in files:
        progress(name)
        try:
            if not _read(name, ledger, threads, requests):
                ledger.flaw(name, None, "it has no message in a shape that toolint knows")
        except (OSError, EOFError, UnicodeError, zlib.error, sqlite3.Error) as error:
            ledger.flaw(name, None, str(getattr(error, "strerror", None) or error))
            ledger.is_incomplete = True
    threads.close_all()
    return requests


def _read(name: str, ledger: Ledger, threads: Threads, requests: Requests) -> bool:
    with ExitStack() as stack:
        opener = gzip.open if name.lower().endswith(".gz") else open
        raw: Any = sys.stdin.buffer if name == STANDARD_INPUT else stack.enter_context(opener(name, "rb"))
        file = io.BufferedReader(raw, _BUFFER)
        header = file.peek(100)
        log: DatabaseLog | JsonLog
        if header.startswith(SIGNATURE):
            stack.close()  # closing any handle of a file later would drop the locks that SQLite holds on it
            log = DatabaseLog(name, stack.enter_context(closing(connect(Path(name), header))), ledger, threads)
            try:
                log.read()
            finally:
                threads.close_all()  # while their prompts can still be looked up
        else:
            log = JsonLog(name, ledger, threads, requests)
            log.read(file)
        return log.has_messages
