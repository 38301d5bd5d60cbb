"""Cuts a docstring as each framework does, for example before its `Args:` section.

The result is a slice of the original Text, so a finding can still point at a word in the source.
"""

from __future__ import annotations

import re

from toolint.evaluate.core.reshaping import dedent
from toolint.model import Text

_BLOCK = r"[ \t]*\n[ \t]+\S"
_AFTER_BLANK = r"(?:\A|(?<=\n\n))"
_PARAMETERS = "args|arguments|params|parameters"
_KNOWN_HEADINGS = (
    f"(?:(?:keyword|other|type) )?(?:{_PARAMETERS})|raises?|exceptions|returns?|yields?|receives|examples?|attributes"
    "|functions|methods|classes|modules|warns|warnings?|attention|caution|danger|error|hint|important|notes?"
    "|references|see also|tip|todo"
)
_NUMPY = rf"^(?:{_KNOWN_HEADINGS})\n-{{3,}}[ \t]*$"
_SPHINX = r"^:(?:param|arg|type|returns?|rtype|raises?)\b"
# A Google heading may have a title after its colon, and needs a blank line above it.
_ANY_SECTION = rf"{_AFTER_BLANK}\w[\w -]*:(?: [^\n]*)?{_BLOCK}|^(?:{_PARAMETERS}):{_BLOCK}|{_NUMPY}|{_SPHINX}"
_KNOWN_SECTION = rf"{_AFTER_BLANK}(?:{_KNOWN_HEADINGS}):(?: [^\n]*)?{_BLOCK}|{_NUMPY}|{_SPHINX}"
_PARSED_SECTION = (
    rf"^(?:{_PARAMETERS}|raises|exceptions|attributes|examples?|returns|yields):[ \t]*$|{_NUMPY}|{_SPHINX}"
)
_ARGUMENTS = re.compile(r"^(?:Args:|Arguments:|Params:|Parameters\b|:param )", re.MULTILINE)


def raw(doc: Text) -> Text:
    return doc


def whole(doc: Text) -> Text:
    return dedent(doc, docstring=True).strip()


def before_sections(doc: Text) -> Text:
    """Any heading over an indented block ends it, even one such as `Rules:`."""
    text = whole(doc)
    # The first prose counts, even if sections come before it.
    opening = re.match(r"(?:\w[\w -]*:[^\n]*\n(?:[ \t][^\n]*+\n++)++)+(?=\S)", text.flat)
    return _before(_ANY_SECTION, text.slice(opening.end(), len(text.flat)) if opening else doc)


def before_known_sections(doc: Text) -> Text:
    """Headings of the author's own stay in."""
    return _before(_KNOWN_SECTION, doc)


def before_parsed_sections(doc: Text) -> Text:
    """As `docstring_parser` cuts it: at fewer headings, but however they are spaced."""
    return _before(_PARSED_SECTION, doc)


def _before(pattern: str, doc: Text) -> Text:
    text = whole(doc)
    section = re.search(pattern, text.flat, re.MULTILINE | re.IGNORECASE)
    return text.slice(0, section.start()).strip() if section else text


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
