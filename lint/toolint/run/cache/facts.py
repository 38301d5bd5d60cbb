"""Keeps the index's facts of each source file, so that an edit costs a parse of the edited file alone."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from toolint.run.cache import folder
from toolint.run.cache.digests import digest
from toolint.run.cache.stamp import build_stamp

if TYPE_CHECKING:
    from toolint.index.facts import FileFacts, Gather

_MAX_CHARACTERS = folder.MAX_ENTRY_BYTES * 3 // 4  # JSON inside JSON takes more room


class StoredFacts:
    """One entry of the cache folder for each project. It holds a JSON string for each file, decoded when asked for."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._used: dict[str, tuple[FileFacts, int]] = {}  # each with the number of bodies whose facts are stored

    @cached_property
    def _stored(self) -> dict[str, str]:
        folder.note_use(self._file)
        return folder.load(self._file, build_stamp()) or {}

    def get(self, content: bytes, source: str, gather: Gather) -> FileFacts | None:
        from toolint.index.facts import FileFacts

        if (key := digest(content)) not in self._stored:
            return None
        facts = FileFacts.from_json(json.loads(self._stored[key]), source, gather)
        self._used[key] = facts, facts.gathered
        return facts

    def put(self, content: bytes, facts: FileFacts) -> None:
        self._used[digest(content)] = facts, -1

    def forget(self, content: bytes) -> None:
        self._used.pop(digest(content), None)
        self._stored.pop(digest(content), None)

    def save(self) -> None:
        """What this run needed comes first, so that old versions of files drop out."""
        grown = {key: facts for key, (facts, stored) in self._used.items() if facts.gathered > stored}
        if not grown:
            return
        needed = {key: self._stored.get(key, "") for key in self._used}
        needed |= {key: json.dumps(facts.as_json(), separators=(",", ":")) for key, facts in grown.items()}
        room = min(2 * sum(map(len, needed.values())) + 2**20, _MAX_CHARACTERS)
        kept = {}
        for key, facts in (needed | self._stored | needed).items():
            if (room := room - len(facts)) < 0:
                break
            kept[key] = facts
        folder.save(self._file, build_stamp(), kept)
