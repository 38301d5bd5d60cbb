"""What became of a call, and whose fault the words of its error show it to be."""

from __future__ import annotations

from functools import lru_cache

from toolint.audit.markers import entries, lower_case_marker

OUTCOMES = ("ok", "malformed", "invalid", "unknown", "failed", "unanswered")
OK, MALFORMED, INVALID, UNKNOWN, FAILED, UNANSWERED = range(len(OUTCOMES))

_is_withheld = lower_case_marker("text", "withheld").match
_NEEDS = {outcome: entries(outcome, "needs") for outcome in ("unknown", "malformed", "invalid")}
_ANY_NEED = [word for words in _NEEDS.values() for word in words]


def blame(tool: str, error: str) -> int | None:
    """None for a call that the user or the harness withheld."""
    error = error.lower()
    if _is_withheld(error):
        return None
    for word in _ANY_NEED:
        if word in error:
            # Whatever a traceback says of arguments is about some call inside the tool.
            return FAILED if error.startswith("traceback") else _by_words(tool, error)
    return FAILED


@lru_cache(maxsize=1 << 12)
def _by_words(tool: str, error: str) -> int:
    if (tool.lower() in error and _says("unknown", error)) or lower_case_marker("unknown", "nameless").match(error):
        return UNKNOWN
    return MALFORMED if _says("malformed", error) else INVALID if _says("invalid", error) else FAILED


def _says(outcome: str, error: str) -> bool:
    return any(word in error for word in _NEEDS[outcome]) and bool(lower_case_marker(outcome, "patterns").search(error))
