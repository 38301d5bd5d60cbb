"""Reads plain data, whether it came from a file or from evaluated code.

A string may be `Located` or `Rendered`, and `Unresolved` may stand for any part that the evaluator could not know.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from toolint.identifiers import snake_case
from toolint.model import EMPTY, Hole, Text
from toolint.syntax.documents import Rendered, Unresolved, text_of


def field(data: object, *keys: str) -> object:
    """The first of these fields that is set, spelt as given or in snake case, as SDKs dump it."""
    if isinstance(data, Mapping):
        for key in keys:
            value = data.get(key)
            if value is None and not key.islower():
                value = data.get(snake_case(key))
            if value is not None:
                return value
    return None


def items(data: object) -> Sequence[object]:
    """The items of a list. Anything else that is set counts as a list of one."""
    return data if isinstance(data, (list, tuple)) else () if data is None else (data,)


def table(data: object) -> Mapping[Any, Any]:
    """Anything but a mapping counts as an empty one."""
    return data if isinstance(data, Mapping) else {}


def exact(value: object) -> str | None:
    """The one string that a value always is, else None."""
    if isinstance(value, Rendered):
        return value.text.exact
    return str(value) if isinstance(value, str) else None


def unknown_key(data: Mapping[Any, object]) -> Unresolved | None:
    """Stands for the fields that a mapping may hold besides those that we can see."""
    for key in data:
        if isinstance(key, Unresolved):
            return key
        if isinstance(key, Rendered) and key.text.exact is None:
            return Unresolved("a key is known only at run time", None)
    return None


def content_text(content: object) -> Text:
    """The text of a string, or of content blocks or parts. Images and the like add nothing."""
    if isinstance(content, str):
        return text_of(content)
    if isinstance(content, Unresolved):
        return Text.unknown(Hole("text", content.reason, content.span))
    if isinstance(content, Mapping):
        return content_text(field(content, "text", "parts", "content") or unknown_key(content))
    if isinstance(content, (list, tuple)):
        return Text.concat(map(content_text, content), "\n")
    return EMPTY
