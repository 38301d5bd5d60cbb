"""Decodes the arguments of a tool call."""

from __future__ import annotations

import ast
import json
import threading
from contextlib import suppress
from typing import Any
from warnings import catch_warnings

import orjson

_LONGEST_LITERAL = 2**16
_ONE_AT_A_TIME = threading.Lock()  # the filters of warnings belong to the whole process


def arguments_of(given: object) -> Any:
    """A dict, or else what the model sent in place of one."""
    if type(given) is not str:
        return {} if given is None else given
    try:
        return orjson.loads(given)
    except ValueError:
        pass
    try:  # as lenient as harnesses are
        return json.loads(given.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        return given


def python_arguments(given: str) -> dict[str, Any] | None:
    """For a logger that printed the dict, as in `{'path': 'a'}`."""
    if given.startswith("{'") and len(given) < _LONGEST_LITERAL:
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            _ONE_AT_A_TIME,
            catch_warnings(action="ignore"),
        ):
            return value if type(value := ast.literal_eval(given)) is dict else None
    return None
