"""What a run learnt through `Files`, as JSON, and whether a project would still answer the same.

Bytes are compared, never times, so no edit is too quick to be seen.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from toolint.project.dropped_words import dropped_words
from toolint.project.files import Files, Unreadable
from toolint.project.scans import SCANS, Question


def digest(value: object) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:32]


def recorded(files: Files) -> dict[str, Any]:
    numbers: dict[Question, int] = {}
    used = set(files.contents.used)
    scanned = {}
    for path in files.contents.keys() - used:
        answers = files.answers(path)
        asked = [numbers.setdefault(question, len(numbers)) for question in answers]
        scanned[path] = [digest(files.contents.peek(path)), asked, _digest_of_answers(answers.values())]
    return {
        "listings": {folder: digest(entries) for folder, entries in files.listings.items()},
        "ignored": {top: _digest_of_ignored(paths) for top, paths in files.ignored.items()},
        "openings": {path: digest(data) for path, data in files.openings.items()},
        "lookups": files.lookups,
        "unreadable": files.unreadable,
        "read": {path: digest(files.contents.peek(path)) for path in used},
        "scanned": scanned,
        "questions": list(numbers),
        "dropped": files.dropped and digest(files.dropped),
    }


def still_hold(record: dict[str, Any], files: Files) -> bool:
    """`files` is a fresh view of the project."""
    questions = record["questions"]
    try:
        return (
            all(digest(files.listing(folder)) == known for folder, known in record["listings"].items())
            and all(digest(files.read_bytes(path)) == known for path, known in record["read"].items())
            and all(_scans_alike(files, path, questions, *known) for path, known in record["scanned"].items())
            and all(files.kind(path) == known for path, known in record["lookups"].items())
            and all(not files.is_readable(path) for path in record["unreadable"])
            and files.unreadable == record["unreadable"]
            and all(digest(files.opening_of(path)) == known for path, known in record["openings"].items())
            and all(_digest_of_ignored(files.ignored_in(top)) == known for top, known in record["ignored"].items())
            and record["dropped"] in (None, digest(dropped_words(files.root, "HEAD")))
            and files.is_whole_record
        )
    except Unreadable:
        return False


def _scans_alike(files: Files, path: str, questions: list[Question], known: str, asked: list[int], said: str) -> bool:
    data = files.read_bytes(path)
    if digest(data) == known:
        return True
    again = (SCANS[name](data, *arguments) for name, arguments in map(questions.__getitem__, asked))
    return _digest_of_answers(again) == said


def _digest_of_ignored(paths: frozenset[str] | None) -> str:
    return digest(None if paths is None else sorted(paths))


def _digest_of_answers(answers: Iterable[object]) -> str:
    return digest([repr(sorted(answer) if isinstance(answer, set) else answer) for answer in answers])
