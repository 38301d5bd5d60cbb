"""Saves a run's recordings in a folder. Each takes the place of its earlier version, and other files are left alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from toolint.config.recording import Recording, recording_from
from toolint.errors import ToolintError
from toolint.live.record.traffic import identity
from toolint.project.files import Unreadable, join, normal, shown_path
from toolint.project.layout import Layout
from toolint.project.limits import MAX_FILE_BYTES
from toolint.project.phrases import phrases, words
from toolint.project.walk import RECORDING_SUFFIX, RECORDINGS_FOLDER
from toolint.project.writing import write_file
from toolint.readers.recorded.bodies import tool_names
from toolint.readers.recorded.freshness import code_digest, place_again, stamp_of
from toolint.syntax.documents import parse_json
from toolint.wire.requests import read_prompts

_NAME_WORDS = 3
_OPENINGS = frozenset({"a", "an", "and", "are", "for", "of", "re", "the", "to", "you"})  # "You are the agent of ..."
_LEAST_LIKENESS = 0.5


class Outcome(NamedTuple):
    path: Path
    state: Literal["written", "unchanged", "not sent", "stale"]  # the last two are those of earlier runs
    recording: Recording


class _Earlier(NamedTuple):
    path: Path
    recording: Recording
    is_stale: bool
    may_be_outdated: bool  # its code has changed, or it has none that could tell


class Folder:
    def __init__(self, path: Path, layout: Layout) -> None:
        self._path, self._layout = path, layout
        inside = layout.files.relative(path)
        self._home = RECORDINGS_FOLDER if inside is None else normal(inside)  # where its paths start

    def save(self, recordings: Sequence[Recording]) -> list[Outcome]:
        earlier = list(self._earlier())
        pairs = [(_likeness(new, old), at, old.path) for at, new in enumerate(recordings) for old in earlier]
        paths: dict[int, Path] = {}
        for likeness, at, path in sorted(pairs, key=lambda pair: -pair[0]):
            if likeness >= _LEAST_LIKENESS and at not in paths and path not in paths.values():
                paths[at] = path
        by_path = {old.path: old for old in earlier}
        outcomes = []
        for at, new in enumerate(recordings):
            old = by_path.pop(paths[at]) if at in paths else None
            if old and not old.is_stale and identity(old.recording) == identity(new):
                new = old.recording  # so that a clock in the prompt does not change the file
            outcomes.append(self._write(old.path if old else self._free_path(new), new))
        left = (Outcome(old.path, "stale" if old.is_stale else "not sent", old.recording) for old in by_path.values())
        return sorted([*outcomes, *left], key=lambda outcome: outcome.path)

    def _earlier(self) -> Iterator[_Earlier]:
        for path in sorted(self._path.glob(f"*{RECORDING_SUFFIX}")):
            with suppress(OSError, ValueError, Unreadable):  # `check` reports such a file
                file = join(self._home, path.name)
                old = recording_from(parse_json(path.read_text("utf-8-sig"), file), file)
                found = place_again(self._layout, old.request, old.source)
                is_same = (
                    found and found.files and code_digest(self._layout, old.request, found.files) == old.source.code
                )
                yield _Earlier(path, old, found is None, not is_same)

    def _free_path(self, recording: Recording) -> Path:
        said = [word.lower() for word in _prompt_words(recording) if word.isalpha() and word.lower() not in _OPENINGS]
        name = (
            "-".join(said[:_NAME_WORDS]) or re.sub(r"\W+", "-", str(recording.request.get("model"))).strip("-").lower()
        )
        names = ((name[:60] or "request") + (f"-{number}" if number > 1 else "") for number in count(1))
        return next(path for each in names if not (path := self._path / (each + RECORDING_SUFFIX)).exists())

    def _write(self, path: Path, recording: Recording) -> Outcome:
        recording = recording._replace(
            source=stamp_of(self._layout, recording.request, self._layout.files.relative(Path.cwd()) or "")
        )
        text, shown = recording.text(self._home), shown_path(path, Path.cwd())
        data = text.encode(errors="backslashreplace")
        if len(data) > MAX_FILE_BYTES:
            raise ToolintError(f"`{shown}` was not written: it would be larger than {MAX_FILE_BYTES // 2**20} MiB.")
        try:
            if path.is_file() and path.read_text("utf-8-sig", "replace") == data.decode():
                return Outcome(path, "unchanged", recording)
            self._path.mkdir(parents=True, exist_ok=True)
            write_file(path, data)
        except OSError as error:
            raise ToolintError(f"`{shown}` can't be written: {error.strerror}.") from error
        return Outcome(path, "written", recording)


def _likeness(new: Recording, old: _Earlier) -> float:
    """How surely `new` is what `old` has become. While its source is the same, it is another role's request."""
    if identity(new) == identity(old.recording):
        return 3
    prompts = _overlap(*({*phrases(_prompt_words(each), 2)} for each in (new, old.recording)))
    tools = _overlap(*({*tool_names(each.request)} for each in (new, old.recording)))
    if old.is_stale:
        return prompts + tools
    return prompts + tools / 10 if old.may_be_outdated and prompts >= _LEAST_LIKENESS else 0


def _overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / len(one | other) if one or other else _LEAST_LIKENESS


def _prompt_words(recording: Recording) -> list[str]:
    return [word for prompt in read_prompts(recording.request) for word in words(prompt.text.flat)]
