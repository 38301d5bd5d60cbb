"""What became of a call, and whose fault the words of its error show it to be."""

from __future__ import annotations

import re
from functools import lru_cache

from toolint.audit.markers import entries, marker

OUTCOMES = ("ok", "malformed", "invalid", "unknown", "failed", "unanswered")
OK, MALFORMED, INVALID, UNKNOWN, FAILED, UNANSWERED = range(len(OUTCOMES))

_is_withheld = marker("text", "withheld").match
_NEEDS = {outcome: entries(outcome, "needs") for outcome in ("unknown", "malformed", "invalid")}
_may_blame_model = re.compile("|".join(re.escape(word) for words in _NEEDS.values() for word in words)).search


def blame(tool: str, error: str) -> int | None:
    """None for a call that the user or the harness withheld."""
    if _is_withheld(error):
        return None
    lowered = error.lower()
    # Whatever a traceback says of arguments is about some call inside the tool.
    return _by_words(tool, lowered) if _may_blame_model(lowered) and not lowered.startswith("traceback") else FAILED


@lru_cache(maxsize=1 << 12)
def _by_words(tool: str, error: str) -> int:
    if (tool.lower() in error and _says("unknown", error)) or marker("unknown", "nameless").match(error):
        return UNKNOWN
    return MALFORMED if _says("malformed", error) else INVALID if _says("invalid", error) else FAILED


def _says(outcome: str, error: str) -> bool:
    return any(word in error for word in _NEEDS[outcome]) and bool(marker(outcome, "patterns").search(error))
