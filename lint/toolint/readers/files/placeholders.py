"""Approximates templates in languages that we don't evaluate.

A placeholder becomes a hole in the Text, and the body of an `if` or a loop becomes a conditional piece. This covers
`{x}`, `${x}`, `<%= x %>`, Handlebars, Mustache, Go's `text/template`, and Jinja or Liquid that does not parse.
Nothing here can fail: a tag that is not understood becomes a hole or stays text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from toolint.model import FALSE, TRUE, Condition, Hole, Kind, Text
from toolint.model.condition import atom
from toolint.syntax.documents import text_of

_TAG = re.compile(
    r"""
      \{\{!--(?s:.{0,4000}?)--\}\} | \{\#(?s:.{0,4000}?)\#\}
    | \$?\{\{\{?[~-]?(?P<double>(?!\s*["'])[^{}]{1,400}?)[~-]?\}?\}\}
    | \{%[-+]?(?P<statement>[^%]{1,400}?)[-+]?%\}
    | <%[=-]?(?P<embedded>[^%]{1,400})%>
    | \$\{(?P<dollar>[^{}\n]{1,200})\}
    | \{(?P<single>[A-Za-z_][\w.]{0,80})\??(?:![rsa])?(?::[\w.<>^%,]{1,12})?\}
    | \$(?P<bare>[A-Za-z_]\w*)
    """,
    re.VERBOSE,
)
_ELSE = re.compile(r"(?:else|\^)$|(?:else +if|elif|elsif) +(?P<test>.+)", re.DOTALL)
_OPENING = re.compile(
    r"(?:#?(?P<word>if|unless|each|with|range) +|for +\S+ +in +|(?P<sign>[#^]) *)(?P<test>.+)", re.DOTALL
)
_CLOSING = re.compile(r"/[^*]|end\w*$")
_MAX_DEPTH = 50


@dataclass
class _Block:
    outer: Condition  # when the block as a whole is reached
    taken: Condition  # when one of its branches so far is


def fill_placeholders(text: Text, variables: Mapping[str, object]) -> Text:
    parts: list[Text] = []
    blocks: list[_Block] = []
    when, position = TRUE, 0
    for tag in _TAG.finditer(text.flat):
        body = (tag[tag.lastgroup] if tag.lastgroup else "!").strip()
        if tag["bare"] and body not in variables:  # a price, or a shell variable
            continue
        parts.append(text.slice(position, tag.start()).only_when(when))
        position = tag.end()
        is_control = bool(tag["double"] or tag["statement"])
        if is_control and (branch := _ELSE.match(body)) and blocks:
            test = _test(branch["test"], variables) if branch["test"] else TRUE
            when = blocks[-1].outer & ~blocks[-1].taken & test
            blocks[-1].taken |= test
        elif is_control and (opening := _OPENING.match(body)):
            test = _test(opening["test"], variables) if len(blocks) < _MAX_DEPTH else TRUE
            test = ~test if opening["word"] == "unless" or opening["sign"] == "^" else test
            blocks.append(_Block(when, test))
            when &= test
        elif is_control and _CLOSING.match(body):
            when = blocks.pop().outer if blocks else when
        elif not (tag["statement"] or body.startswith(("!", "/*"))):
            parts.append(_value(text, tag, body, variables).only_when(when & text.when_at(*tag.span())))
    return Text.concat([*parts, text.slice(position).only_when(when)]) if parts else text


def _lookup(expression: str, variables: Mapping[str, object]) -> object:
    value: object = variables
    for key in expression.lstrip(".$& ").split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _test(expression: str, variables: Mapping[str, object]) -> Condition:
    if expression.startswith("not "):
        return ~_test(expression[4:].strip(), variables) if not expression.startswith("not not") else TRUE
    if (value := _lookup(expression, variables)) is not None:
        return TRUE if value else FALSE
    if compared := re.fullmatch(r"""\(?eq +(\S+) +["'](.*)["']\)?|(\S+) *===? *["'](.*)["']""", expression):
        value = _lookup(compared[1] or compared[3], variables)
        if value is not None:
            return TRUE if value == (compared[2] or compared[4]) else FALSE
    name = " ".join(expression.lstrip(".").split())
    return atom(Kind.SETTING, f"template {name}", f"`{name}` is true", f"`{name}` is false")


def _value(text: Text, tag: re.Match[str], expression: str, variables: Mapping[str, object]) -> Text:
    value = _lookup(expression, variables)
    if not isinstance(value, (str, int, float)):
        return Text.unknown(Hole(" ".join(expression.lstrip(".").split())[:40], "it is filled in at run time"))
    filled = text_of(value) if isinstance(value, str) else Text.plain(str(value))
    if len(filled.flat.split()) != 1:
        return filled
    return Text(piece._replace(via=text.spelling_at(*tag.span())) for piece in filled.pieces)
