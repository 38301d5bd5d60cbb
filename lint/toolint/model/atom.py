"""The yes-or-no facts that a Condition is made of, and how they are put into words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """What an atom tests, which says how far two atoms can be trusted to be independent."""

    ENV = "env"
    MODULE = "module"
    PROGRAM = "program"
    SETTING = "setting"  # a command-line flag, a settings field or a template variable
    PARAMETER = "parameter"  # of a function that nothing calls
    ARGUMENT = "argument"  # chosen by the model when it calls a tool, or what befalls that call
    OPAQUE = "opaque"  # a test that we could not follow; two of them may be the same test
    UNCLEAR = "unclear"  # a run-time filter, or a formula too large to keep; proves nothing
    RANK = "rank"  # an item is among the best matches of a run-time ranking

    __hash__ = object.__hash__  # Enum's own is written in Python, and every atom is hashed many times


class Atom(NamedTuple):
    """One yes-or-no fact about `subject`; with `value`, that the subject equals it."""

    kind: Kind
    subject: str
    if_true: str
    if_false: str
    value: str | None = None
    is_switch: bool = False  # an unclear test of a run-time setting for one known name, as in `enabled["maps"]`


Assignment = Mapping[Atom, bool]

# Tests that we could not follow. The other kinds describe a configuration, which a finding can name.
VAGUE = frozenset({Kind.OPAQUE, Kind.UNCLEAR, Kind.PARAMETER, Kind.ARGUMENT})

_LONGEST_CODE = 60  # characters of a test that a description quotes
UNTOLD = "further tests in the code come out that way"


def is_customised(tested: Atom) -> bool:
    """Whether it is false in the default configuration."""
    return tested.kind is Kind.SETTING and tested.subject.startswith("--")


def in_words(cube: Assignment) -> str:
    # That a subject equals one value already says that it is set and equals no other.
    pinned = {tested.subject for tested, value in cube.items() if value and tested.value is not None}
    said = {
        tested.if_true if value else tested.if_false
        for tested, value in cube.items()
        if tested.subject not in pinned or (value and tested.value is not None)
    }
    return " and ".join(sorted(set(map(_readable, said))))


def _readable(phrase: str) -> str:
    """Code such as `line.strip().split()[0]` tells a person nothing, so only what it starts from is named."""
    code = re.match(r"`([^`]*)`", phrase)
    if code is None or (len(code[1]) <= _LONGEST_CODE and len(re.findall(r"\(\)|\[-?\d+\]|…", code[1])) < 2):
        return phrase
    subject = re.match(r"(?:self\.)?[A-Za-z_]\w*", code[1])
    return f"a test of `{subject[0]}` comes out that way" if subject else UNTOLD
