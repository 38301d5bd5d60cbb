"""The parts of a docstring that frameworks send, cut from its Text so that each word keeps its place."""

from __future__ import annotations

import re

from toolint.evaluate.formatting import dedent
from toolint.model import Text

_GOOGLE = r"(?<=\n\n)\w[\w -]*:[ \t]*\n[ \t]+\S|^(?:Args|Arguments|Parameters|Returns|Raises):[ \t]*\n[ \t]+\S"
_NUMPY = r"^\w[\w ]*\n-{3,}[ \t]*$"
_SPHINX = r"^:(?:param|arg|type|returns?|rtype|raises?)\b"
_SECTION = re.compile(f"{_GOOGLE}|{_NUMPY}|{_SPHINX}", re.MULTILINE)
_ARGUMENTS = re.compile(r"^(?:Args:|Arguments:|Params:|Parameters\b|:param )", re.MULTILINE)


def raw(doc: Text) -> Text:
    return doc


def whole(doc: Text) -> Text:
    return dedent(doc, docstring=True).strip()


def before_sections(doc: Text) -> Text:
    text = whole(doc)
    section = _SECTION.search(text.flat)
    return text.slice(0, section.start()).strip() if section else text


def before_sections_if_it_has_arguments(doc: Text) -> Text:
    return before_sections(doc) if _ARGUMENTS.search(whole(doc).flat) else whole(doc)


def arguments(doc: Text) -> dict[str, Text]:
    """What a Google, NumPy or Sphinx docstring says of each parameter."""
    text = whole(doc)
    start = _ARGUMENTS.search(text.flat)
    if start is None:
        return {}
    import docstring_parser

    try:
        # From the section on: the parser dedents again, which a docstring that opens with one would not survive.
        parameters = docstring_parser.parse("Summary.\n\n" + text.flat[start.start() :]).params
    except (docstring_parser.ParseError, ValueError, IndexError):
        return {}
    found, position = {}, start.end()
    for parameter in parameters:
        lines = []
        for line in filter(None, map(str.strip, (parameter.description or "").split("\n"))):
            at = text.flat.find(line, position)
            lines.append(text.slice(at, at + len(line)) if at >= 0 else Text.plain(line))
            position = max(position, at + len(line))
        if lines:
            found[parameter.arg_name] = Text.concat(lines, "\n")
    return found
