"""The default configuration: what a new user gets, who has overridden nothing and added nothing.

A settings file that the project lacks is read from its shipped example. Without one it counts as empty, so that
`settings.get("tools", DEFAULT)` and `Settings(**settings)` give their defaults.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.values import MISSING, Dict, Seq, Unknown, Value, parts_of
from toolint.identifiers import words_of
from toolint.model import Kind, Text
from toolint.model.condition import env_is_set

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

HOME = "~"  # stands for the user's home folder
_EXAMPLE_WORDS = ("example", "sample", "template", "dist", "default")
_CREDENTIAL = r"(?i)(?:key|token|secret|password)$"  # as settings files name one
_SETTINGS_SUFFIXES = (".json", ".toml", ".yaml", ".yml")


def examples_of(path: str) -> Iterator[str]:
    """The names that a shipped example of a settings file may have."""
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    for word in _EXAMPLE_WORDS if suffix in _SETTINGS_SUFFIXES else ():
        names = (*(f"{stem}{mark}{word}{suffix}" for mark in ".-_"), f"{name}.{word}", f"{word}.{name}")
        yield from (posixpath.join(folder, each) for each in names)


def is_example(file: str) -> bool:
    return not set(_EXAMPLE_WORDS[:-1]).isdisjoint(words_of(posixpath.basename(file)))


def as_users_copy(it: Evaluator, settings: Value) -> Value:
    """The user will have put their own keys where the example has placeholders."""
    for part in parts_of(settings):
        as_users_copy(it, part)
    if isinstance(settings, Dict):
        settings.is_users = True
        for key, entry in settings.entries.items():
            if isinstance(key, str) and isinstance(entry.value, Text) and re.search(_CREDENTIAL, key):
                settings.entries[key] = entry._replace(value=it.unknown(key, "it comes from the user's settings"))
    return settings


def is_users_own(it: Evaluator, path: Text) -> bool:
    """Whether a path lies in the home folder, or wherever a variable or a flag says."""
    chosen = (it.holes.get(hole.subject or "") for hole in path.holes[:1] if path.pieces[0].hole)
    return path.flat.startswith(HOME) or any(each and each.kind in (Kind.ENV, Kind.SETTING) for each in chosen)


def note_settings_read(it: Evaluator) -> None:
    it.settings_readers.update(call.function for call in it.calls)


def is_meant_for_the_user(it: Evaluator) -> bool:
    """Whether a refusal here asks the user to fill in a setting, such as a key, which they will then have done."""
    return bool(it.calls) and it.calls[-1].function in it.settings_readers and not it.probe


def empty_settings(it: Evaluator, file: Unknown) -> Dict:
    """A file in the project's own folder may as well be a list that the program needs, so its keys stay unknown."""
    note_settings_read(it)
    made = it.new(Dict())
    made.is_users, made.unlisted = True, None if file.absent_file == "users" else file
    return made


def default_for(it: Evaluator, key: str | None, default: Value) -> Value:
    """Notes that a user may put something where the default is an empty list or table."""
    if (isinstance(default, Seq) and not default.items) or (isinstance(default, Dict) and not default.entries):
        note_extension(it, key or "")
        if isinstance(default, Dict):
            default.is_users = True
    return default


def note_extension(it: Evaluator, name: str) -> None:
    if not it.probe:
        it.extensions.setdefault(it.here, name)


def environment_variable(it: Evaluator, name: str, default: Value = None) -> Value:
    value = Unknown(name, f"it comes from the environment variable {name}", it.here, Kind.ENV, name)
    return value if default is None or default is MISSING else merge(it.narrow(env_is_set(name)), value, default)
