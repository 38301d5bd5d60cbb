"""What a string or a template literal stands for, and which source characters spell each of its own."""

from __future__ import annotations

import re
import sys

from tree_sitter import Node

from toolint.model.place import FIELD
from toolint.syntax.script.parsing import parse
from toolint.syntax.script.trees import spelling

_ESCAPE = re.compile(
    r"\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"
    r"|\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,6})\}|([\s\S]))"
)
_SIMPLE_ESCAPES = {**dict(zip("0btnvfr", "\0\b\t\n\v\f\r", strict=True)), "\n": ""}


def string_value(node: Node) -> str:
    return unescaped(spelling(node)[1:-1])


def unescaped(raw: str) -> str:
    return _ESCAPE.sub(_character, raw) if "\\" in raw else raw


def template_parts(node: Node) -> tuple[list[str], list[Node]]:
    """The raw texts around a literal's `${...}` fields, and the fields. There is one text more than fields."""
    data, first, texts, position = node.text or b"", node.start_byte, [], 1
    fields = [child for child in node.named_children if child.type == "template_substitution"]
    for each in fields:
        texts.append(data[position : each.start_byte - first].decode())
        position = each.end_byte - first
    return [*texts, data[position:-1].decode()], fields


def decode_script_literal(source: str) -> tuple[str, list[tuple[int, int]]]:
    """The literal's value, with one FIELD for each `${...}`, and the offsets that spell each character."""
    quote = parse(source.encode()).descendant_for_byte_range(0, 1)
    texts, fields = template_parts(quote.parent) if quote and quote.parent else ([source[1:-1]], [])
    characters: list[tuple[str, int, int]] = []
    position = 1
    for raw, after in zip(texts, [*fields, None], strict=True):
        for match in re.finditer(rf"{_ESCAPE.pattern}|[\s\S]", raw):
            if character := _character(match) if match.lastindex else match[0]:
                characters.append((character, position + match.start(), position + match.end()))
        position += len(raw)
        if after is not None:
            characters.append((FIELD, position, position := position + len(spelling(after))))
    return "".join(character for character, _, _ in characters), [(start, end) for _, start, end in characters]


def _character(escape: re.Match[str]) -> str:
    if escape[1]:
        return bytes.fromhex(escape[1] + escape[2]).decode("utf-16-be")
    if escape[6]:
        return _SIMPLE_ESCAPES.get(escape[6], escape[6])
    code = int(escape[3] or escape[4] or escape[5], 16)
    return "\ufffd" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else chr(code)
