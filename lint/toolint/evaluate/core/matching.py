"""The user's regular expressions, on known text. They run in the `regex` package, which can time out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core.values import Unknown, Value
from toolint.model import Kind, Text
from toolint.project.limits import MAX_ITEMS, REGEX_SECONDS

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

_HUGE_REPEAT = re.compile(r"\{\d*,?\d{3}|\}\)*\{.*\}\)*\{")  # compiling those can't be timed out


def find(it: Evaluator, how: str, source: str, text: Text, flags: int) -> list[Any] | None:
    """The matches that the function `how` of `regex` gives, or None when they can't be known."""
    if it.is_spent or _HUGE_REPEAT.search(source) or (text.exact is None and how != "finditer"):
        return None
    import regex

    it.steps += 20 + (len(text.flat) >> 6)
    try:
        found = getattr(regex, how)(source, text.flat, flags=flags, timeout=REGEX_SECONDS)
        matches = list(found) if how == "finditer" else [found] if found else []
    except TimeoutError:
        it.files.record.is_whole = False  # a machine that is less busy may finish it
        it.steps += it.limits.statement_steps
        return None
    except (regex.error, ValueError, OverflowError):
        return None
    return matches if len(matches) <= MAX_ITEMS else None


def unknown_match(it: Evaluator, text: Value) -> Value:
    if (serialised := it.unknown_in(text)) and serialised.carries:
        return serialised.derived("", stable=False)
    return it.unknown(
        "match", kind=text.kind if isinstance(text, Unknown) and text.kind is Kind.ARGUMENT else Kind.UNCLEAR
    )


def group(match: Any, text: Text, key: int | str) -> Text | None:
    try:
        start, end = match.span(key)
    except (IndexError, OverflowError):
        return None
    return text.slice(start, end) if start >= 0 else None
