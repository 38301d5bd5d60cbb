"""Reads YAML values of a Docker Agent file leniently. Its strings are JavaScript template literals, with `${...}`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from toolint.model import EMPTY, Hole, Text
from toolint.syntax.documents import text_of
from toolint.wire.values import items

Table = Mapping[Any, Any]  # a YAML mapping, such as one agent or one toolset
_TOOL_CALL = r"\$\{\s*([a-z][a-z0-9_]*)\((?=\s*[{)])"


def strings(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str) and item]


def string(*values: object) -> str:
    """The first non-empty string. It is returned as it is, so it keeps its source position."""
    return next((value for value in values if isinstance(value, str) and value), "")


def expanded(value: object, *, calls_tools: bool = False) -> Text:
    """Each `${...}` becomes a hole. In a command it may call a tool, whose name then stays."""
    text = value if isinstance(value, Text) else text_of(value) if isinstance(value, str) else EMPTY
    parts, position = [], 0
    for start, end in _expressions(text.flat):
        expression = text.flat[start:end]
        hole = Text.unknown(Hole(" ".join(re.split(r"""["'`|?]""", expression[2:-1])[0].split())[:40]))
        parts.append(text.slice(position, start))
        if calls_tools and (call := re.match(_TOOL_CALL, expression)):
            parts += [text.slice(start + call.start(1), start + call.end()), hole, Text.plain(")")]
        else:
            parts.append(hole)
        position = end
    return Text.concat([*parts, text.slice(position)])


def called_tools(command: str) -> list[str]:
    return re.findall(_TOOL_CALL, command)


def _expressions(source: str) -> Iterator[tuple[int, int]]:
    start = depth = 0
    for brace in re.finditer(r"(?<!\\)\$\{|[{}]", source):
        if not depth:
            start, depth = brace.start(), int(brace[0] == "${")
            continue
        depth += -1 if brace[0] == "}" else 1
        if not depth:
            yield start, brace.end()
