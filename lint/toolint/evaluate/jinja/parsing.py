"""jinja2's syntax tree, tied to the characters of its source."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser
from jinja2.sandbox import SandboxedEnvironment

from toolint.model import Place, Span, Text
from toolint.project.files import Unreadable
from toolint.project.limits import MAX_NESTING

Syntax = tuple[tuple[str, str | bool], ...]  # the arguments of an Environment that its lexer reads

_TOO_DEEP = "it is nested too deeply"


class Template:
    """Nodes have no columns, so the parser is given each token's offset as its line: `lineno` is an offset here."""

    def __init__(self, source: Text, syntax: Syntax) -> None:
        self.source = source
        self._strings: dict[int, str] = {}
        self._starts: list[int] = []  # of each `{{`
        self._ends: list[int] = []
        lexing = environment(syntax)
        parser = Parser(lexing, "")
        parser.stream = TokenStream(lexing.lexer.wrap(self._tokens(lexing)), None, None)
        self.tree = parser.parse()
        self.blocks = {block.name: block for block in self.tree.find_all(nodes.Block)}

    def _tokens(self, lexing: SandboxedEnvironment) -> Iterator[tuple[int, str, str]]:
        position = 0
        for _, kind, spelling in lexing.lexer.tokeniter(self.source.flat, None):
            start = max(self.source.flat.find(spelling, position), position)  # the lexer drops only whitespace
            position = start + len(spelling)
            if kind == "string":
                self._strings[start] = spelling
            elif kind == "variable_begin":
                self._starts.append(start)
            elif kind == "variable_end":
                self._ends.append(start + len(spelling.rstrip()))
            yield start, kind, spelling

    def data(self, node: nodes.TemplateData) -> Text:
        return self.source.slice(node.lineno, node.lineno + len(node.data))

    def constant(self, node: nodes.Const) -> Text:
        """Each word of a string is looked for in turn, since escapes change what lies between them."""
        position = node.lineno + 1
        if self._strings.get(node.lineno, "")[1:-1] == node.value:
            return self.source.slice(position, position + len(node.value))
        parts = []
        for part in re.split(r"([^\w`-]+)", node.value):
            at = self.source.flat.find(part, position, position + len(part) + 40)
            parts.append(self.source.slice(at, at + len(part)) if at >= 0 else Text.plain(part))
            position = at + len(part) if at >= 0 and part.strip() else position
        return Text.concat(parts)

    def interpolation(self, node: nodes.Node) -> Place | None:
        """The `{{ }}` that holds a node."""
        index = bisect_right(self._starts, node.lineno) - 1
        return self.source.spelling_at(self._starts[index], self._ends[index]) if index >= 0 else None


def span_at(source: Text, offset: int) -> Span:
    """The line that spells a character, or else the literal that holds it."""
    quote = source.spelling_at(offset, offset + 1) or source.spelling_at(0, len(source.flat))
    if quote is None:
        return Span("")
    span = quote.origin.span
    if quote.origin.syntax != "plain":
        return span
    line = span.line + quote.origin.value.count("\n", 0, quote.start)
    return Span(span.file, line, 1, line, 2)


@lru_cache(maxsize=16)
def environment(syntax: Syntax) -> SandboxedEnvironment:
    options: dict[str, Any] = dict(syntax)
    return SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], **options)


def _nests_too_deeply(tree: nodes.Node) -> bool:
    """The parser reads `a + b + …` in a loop, but every walk of its tree recurses."""
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in node.iter_child_nodes()]
    return bool(level)


@lru_cache(maxsize=256)
def parse(source: Text, syntax: Syntax) -> Template:
    if "\r" in source.flat:
        lines = [source.slice(*line.span(1)) for line in re.finditer(r"([^\r]*)(?:\r\n?|\Z)", source.flat)]
        lines = lines if source.flat.endswith(("\r", "\r\n")) else lines[:-1]
        source = Text.concat(part for line in lines for part in (Text.plain("\n"), line)).slice(1)
    try:
        tree = environment(syntax).parse(source.flat)  # for errors, which then have true line numbers
        if not _nests_too_deeply(tree):
            return Template(source, syntax)
        reason, line = _TOO_DEEP, 1
    except TemplateSyntaxError as error:
        reason, line = str(error.message), error.lineno
    except RecursionError:
        reason, line = _TOO_DEEP, 1
    except (AssertionError, ValueError) as error:  # delimiters that clash, or a number that is too long
        reason, line = str(error), 1
    span = span_at(source, sum(len(before) + 1 for before in source.flat.split("\n")[: line - 1]))
    raise Unreadable(span.file, f"it is not valid Jinja: {reason}", span.line, span.column)
