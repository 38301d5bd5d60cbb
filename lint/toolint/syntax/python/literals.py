"""Which source characters spell each character of a Python string literal.

`ast` gives one span to a whole implicit concatenation, and before 3.12 to every part of an f-string too.
"""

from __future__ import annotations

import re

from toolint.model.place import FIELD

_OPENING = re.compile(r"""#[^\n]*|(?P<prefix>[a-zA-Z]{0,2})(?P<quote>'''|\"\"\"|'|")""")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|[0-7]{1,3}|[\n\\'"abfnrtv])""")
_PLAIN = re.compile(r"""[^\\'"{}]+""")

STRING_OR_COMMENT = (
    r"""(?s)\#[^\n]*|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?|\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?"""
    r"""|'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?"""
)

_PREFIXES = ("", "b", "f", "r", "t", "u", "br", "rb", "fr", "rf", "tr", "rt")

_Character = tuple[str, int, int]


def decode_python_literal(spelling: str) -> tuple[str, list[tuple[int, int]]]:
    """The literal's value, with one FIELD for each f-string field, and the offsets that spell each character."""
    characters: list[_Character] = []
    position = 0
    while opening := _OPENING.search(spelling, position):
        position = _read_string(spelling, opening, characters) if opening["quote"] else opening.end()
    return "".join(character for character, _, _ in characters), [(start, end) for _, start, end in characters]


def decode_formatted_text(spelling: str, *, raw: bool) -> str:
    """The value of the text between two fields of an f-string."""
    pattern = r"\{\{|\}\}" + ("" if raw else "|" + _ESCAPE.pattern)
    return re.sub(pattern, lambda match: match[0][0] if match[0][0] in "{}" else _unescape(match[0]), spelling)


def _read_string(source: str, opening: re.Match[str], into: list[_Character]) -> int:
    prefix, quote, at = opening["prefix"].lower(), opening["quote"], opening.end()
    has_fields = "f" in prefix or "t" in prefix
    while at < len(source) and not source.startswith(quote, at):
        if plain := _PLAIN.match(source, at):
            into += zip(plain[0], range(at, plain.end()), range(at + 1, plain.end() + 1), strict=True)
            at = plain.end()
            continue
        character, end = source[at], at + 1
        if character == "\\" and "r" in prefix and source[end : end + 1] in ("\\", "'", '"'):
            into.append((character, at, end))
            character, at, end = source[end : end + 1], end, end + 1
        elif character == "\\" and "r" not in prefix and (escape := _ESCAPE.match(source, at)):
            character, end = _unescape(escape[0]), escape.end()
        elif has_fields and character in "{}" and source.startswith(character, end):
            end += 1
        elif has_fields and character == "{":
            character, end = FIELD, _field_end(source, end)
        if character:
            into.append((character, at, end))
        at = end
    return at + len(quote)


def _unescape(escape: str) -> str:
    return escape.encode("ascii", "replace").decode("unicode_escape", "replace")


def _field_end(source: str, at: int) -> int:
    """The end of the field whose expression starts at `at`."""
    depth = 0
    while at < len(source) and (depth or source[at] not in ":}"):
        opening = _OPENING.match(source, at)
        if opening and (opening["prefix"] or "").lower() in _PREFIXES:
            at = _read_string(source, opening, []) if opening["quote"] else opening.end()
        elif source[at].isalpha():  # a whole word, so that the end of `if"…"` is not taken for a prefix
            while source[at : at + 1].isalpha():
                at += 1
        else:
            depth += (source[at] in "([{") - (source[at] in ")]}")
            at += 1
    # In a format spec, quotes and `#` are plain characters.
    while at < len(source) and source[at] != "}":
        at = _field_end(source, at + 1) if source[at] == "{" else at + 1
    return min(at + 1, len(source))


def without_strings(source: str) -> str:
    """Python source with each string emptied and each comment dropped. It need not be valid."""
    return re.sub(STRING_OR_COMMENT, lambda found: "" if found[0][0] == "#" else '""', source)
