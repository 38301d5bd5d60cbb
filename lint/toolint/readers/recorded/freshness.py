"""Finds the files that spell a recorded request, and tells whether they have moved on since it was recorded."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from toolint.config.source_stamp import NO_SOURCE, SourceStamp
from toolint.project.files import Files, Unreadable, suffix
from toolint.project.layout import Layout
from toolint.project.own_output import is_own_output
from toolint.project.phrases import is_identifier, shares_words, spells_one_of, words
from toolint.project.scope_paths import ScopePaths, ending_in
from toolint.project.scripts import is_generated
from toolint.project.walk import RECORDING, ScopeFiles, scope_of
from toolint.readers.recorded.bodies import placed, texts_in, tool_names
from toolint.readers.recorded.placing import Placer
from toolint.readers.recorded.source_words import COMMENT, SourceWords
from toolint.readers.sweep.defined_names import CODE_SUFFIXES

# Logs hold every text that was ever sent. The others are large, and nobody writes a prompt in them.
_NO_SOURCE = (
    "csv|gguf|gif|gz|har|jar|jpe?g|jsonl|lock|log|map|mp[34]|ndjson|parquet|pdf|png|safetensors|snap|so|traj|wasm|wav"
    "|webp|zip"
)
_ANY_SOURCE = rf"(?is)\A(?!.*\.(?:{_NO_SOURCE})\Z)"
_SETTINGS = (".json", ".toml", ".yaml", ".yml")
_PROSE = (".md", ".txt")
_DIGEST_LENGTH = 12


class Placed(NamedTuple):
    body: dict[str, Any]
    files: tuple[str, ...]  # that spell its texts
    text: str  # the digest of what they spell


def stamp_of(layout: Layout, body: Mapping[str, Any], home: str) -> SourceStamp:
    """Searches the whole root. `home` is the folder in which the program was started."""
    used = _place(layout.files, body, _spelling(layout.files, layout.at("").scopes(), body, _ANY_SOURCE), home).files
    if not used:
        return NO_SOURCE
    return SourceStamp(used, _place(layout.files, body, used).text, code_digest(layout, body, used))


def place_again(layout: Layout, body: Mapping[str, Any], stamp: SourceStamp) -> Placed | None:
    """None if the source no longer spells what it did.

    A text may have moved, but only to a file of its own kind and project: a README that still quotes it proves nothing.
    """
    if not stamp.files:
        return Placed(dict(body), (), "")
    found = _place(layout.files, body, stamp.files)
    if found.text == stamp.text:
        return found._replace(files=stamp.files)
    kinds = ending_in(set(map(suffix, stamp.files)))
    used = _place(layout.files, body, _spelling(layout.files, _scopes_of(layout, stamp.files), body, kinds)).files
    found = _place(layout.files, body, used)
    return found if found.text == stamp.text else None


def code_digest(layout: Layout, body: Mapping[str, Any], used: Sequence[str]) -> str:
    """It changes when code may have changed what is sent. Comments, white space and the names of files don't count."""
    names = {word for text in texts_in(body) for word in words(text) if is_identifier(word)}.union(tool_names(body))
    sources = code_with(layout, names, used).values()
    return _digest(sorted(re.sub(rf"(?m)^{COMMENT}.*|[^\S\n]+|\n", "", source) for source in sources))


def code_with(layout: Layout, names: Iterable[str], used: Sequence[str]) -> dict[str, str]:
    """The sources of `used`, and of the code and settings in their scopes that spell one of the names."""
    files, wanted = layout.files, tuple(sorted(names))
    kinds = ending_in({*CODE_SUFFIXES, *_SETTINGS, *map(suffix, used)}.difference(_PROSE))
    found = (
        path
        for each in _scopes_of(layout, used)
        for path in ScopePaths(files, each).passing(kinds, spells_one_of, wanted)
    )
    return _sources(files, [*used, *(path for path in found if _is_written(files, path))])


def _scopes_of(layout: Layout, paths: Sequence[str]) -> list[ScopeFiles]:
    homes = sorted({scope_of(layout.files, path) for path in paths})
    return [each for home in homes for each in layout.at(home).scopes() if each.folder == home]


def _spelling(files: Files, scopes: Sequence[ScopeFiles], body: Mapping[str, Any], pattern: str) -> list[str]:
    texts = tuple(texts_in(body))
    found = (ScopePaths(files, scope).passing(pattern, shares_words, texts) for scope in scopes)
    return [path for paths in found for path in paths if _is_written(files, path)]


def _is_written(files: Files, path: str) -> bool:
    """Whether a person wrote it for the program, as far as we can tell."""
    if re.search(RECORDING, path) or is_generated(path) or path.rpartition("/")[2] == "toolint.toml":
        return False
    return not is_own_output(files, path)


def _place(files: Files, body: Mapping[str, Any], paths: Iterable[str], home: str = "") -> Placed:
    placer = Placer(SourceWords(_sources(files, paths), home))
    result = placed(body, placer)
    used = tuple(sorted(placer.files, key=lambda path: (-placer.files[path], path)))
    return Placed(result, used, _digest(sorted(map(json.dumps, placer.evidence))))


def _sources(files: Files, paths: Iterable[str]) -> dict[str, str]:
    """A file of variables is left out, since a finding would print its line."""
    found = {}
    for path in sorted(set(paths)):
        if files.is_file(path) and not files.is_env_file(path):
            with suppress(Unreadable):
                found[path] = files.read_source(path)
    return found


def _digest(parts: Sequence[str]) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:_DIGEST_LENGTH]
