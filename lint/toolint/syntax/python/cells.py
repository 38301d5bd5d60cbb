"""Makes plain Python of a notebook's script. IPython's own syntax and broken cells go; every line keeps its number."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from toolint.model import Span
from toolint.project.files import Unreadable
from toolint.project.notebooks import MARK
from toolint.syntax.python.literals import STRING_OR_COMMENT
from toolint.syntax.python.parsing import parse_python, refuse_if_unfit

_RUNS_ITS_BODY = ("capture", "debug", "prun", "time", "timeit")  # cell magics, in the notebook's own namespace
_CELL_MAGIC = r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*+%%(\w*)"
_MARGIN = r"(?:[ \t]*+\n)*+([ \t]++)(?!#)"
_REST = r"(?:\\\n|.)*+"
_TIMED = r"%time[ \t]++(?=\w)"
_AUTOMAGICS = "autoreload|cat|cd|conda|env|load_ext|ls|matplotlib|mkdir|pip|uv"  # these need no `%`
_MAGIC = (
    rf"(?P<indent>[ \t]*+)(?:(?P<target>[\w.,()\[\] \t]++=[ \t]*+)[%!]{_REST}|[%!?]{_REST}|[\w.*]++\?\??[ \t]*+$"
    rf"|(?:{_AUTOMAGICS})[ \t]++(?!(?:if|in|is|not|and|or)\b)[\w~]{_REST})"
)
_TOKEN = rf"{STRING_OR_COMMENT}|\\\n|[\n()\[\]{{}}]"
_BOUND = r"(?m)^(?:(?:async +)?def +|class +|(?=\w+ *(?:[+|]?=|\[|\.(?:append|extend|insert|update)\b)))(\w+)"


class LeftOut(NamedTuple):
    """A cell that is not read."""

    span: Span
    reason: str
    text: str
    is_broken: bool


class Runnable(NamedTuple):
    source: str
    left_out: tuple[LeftOut, ...]


@lru_cache(maxsize=64)
def runnable(script: str, file: str) -> Runnable:
    """Raises Unreadable, but only for what is too large."""
    refuse_if_unfit(script, file)
    cells, left_out, first = [], [], 2
    for text in re.split(rf"(?m)^{MARK}\n", script)[1:]:
        magic, code = re.match(_CELL_MAGIC, text), "\n" * text.count("\n")
        if magic and magic[1] not in _RUNS_ITS_BODY:
            left_out.append(LeftOut(Span(file, first, 1, first, 1), f"it is a `%%{magic[1]}` cell", text, False))
        else:
            try:
                code = _valid("".join(_without_magics(text)), file)
            except Unreadable as error:
                line = first + min(error.fault.span.line, len(code)) - 1
                left_out.append(LeftOut(Span(file, line, 1, line, 1), error.fault.reason, text, True))
                code = _forgetting(text) + code
        cells.append(f"{MARK}\n{code}")
        first += text.count("\n") + 1
    return Runnable("".join(cells), tuple(left_out))


def _valid(code: str, file: str) -> str:
    parse_python(code, file)
    return code


def _without_magics(text: str) -> Iterator[str]:
    """A magic starts a statement. A `%` or `!` that opens a line of a string, or one inside brackets, is none."""
    at, magics = 0, re.compile(_MAGIC, re.MULTILINE)
    margin = re.match(_MARGIN, text)
    while at < len(text):
        if margin and text.startswith(margin[1], at):
            # IPython strips the first line's indent from all. Form feeds are no indent, and keep the columns.
            yield "\f" * len(margin[1])
            at += len(margin[1])
        if timed := re.compile(_TIMED).match(text, at):
            end = _statement_end(text, at)
            # The statement keeps its columns.
            yield "0;".ljust(len(timed[0])) + text[timed.end() : end]
        elif magic := magics.match(text, at):
            end = magic.end()
            yield magic["indent"] + (f"{magic['target']}output_of_magic" if magic["target"] else "pass")
            yield "\n" * magic[0].count("\n")
        else:
            yield text[at : (end := _statement_end(text, at))]
        at = end


def _statement_end(text: str, at: int) -> int:
    depth = 0
    for token in re.compile(_TOKEN).finditer(text, at):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)


def _forgetting(text: str) -> str:
    """A statement that makes unknown whatever a broken cell was meant to set, so that no older value stands in."""
    names = [name for name in dict.fromkeys(re.findall(_BOUND, text)) if name.isidentifier()]
    return " = ".join([*(name for name in names if not keyword.iskeyword(name)), "value_of_broken_cell"])
