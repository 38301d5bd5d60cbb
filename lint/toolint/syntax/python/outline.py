"""Parses a module without its function bodies, each of which is parsed when it is first read.

Bodies are four fifths of an application, and few of them ever matter. They are found by their indentation, with
patterns that step over strings and comments. Where that goes wrong the outline does not parse, and the whole file is
parsed instead.
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import NamedTuple

from toolint.project.files import Unreadable
from toolint.syntax.nodes import Def, FunctionNode, lines_of
from toolint.syntax.python.parsing import parse_current_syntax, parse_python, refuse_if_unfit

_PADDING_PER_LINE = 300  # empty lines that take about as long to parse as one line of code takes to renumber
_MAX_BRACKET_DEPTH = 6  # in a signature
_MAX_FROM_CHARACTERS = 200  # of `from a.b.c`

# A comment, a string, or a backslash with the character after it.
_SKIPPED = (
    r"""\#[^\n]*+|\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"""
    r"""|"(?!"")(?:[^"\\\n]++|\\.)*+"|'(?!'')(?:[^'\\\n]++|\\.)*+'|\\."""
)
_REST_OF_LINE = rf"""(?:[^'"#\\\n]++|{_SKIPPED})*+"""
_EMPTY_LINES = r"(?:\n[ \t]*+(?:\#[^\n]*+)?(?=\n))*+"
_IMPORT = r"import\b[ \t]*+(?:\((?:[^)#]++|\#[^\n]*+)*+\)|(?:[\w.,* \t]++|\\\n)*+)"
_TO_IMPORT = rf"""(?s)(?:[^'"#\\i]++|(?<=\w)i|i(?!mport\b)|{_SKIPPED})*+({_IMPORT})"""
_FROM = r"from\b[\w. \t]++(?:\\\n[ \t]*+)?\Z"
_DEF = r"([ \t]*+)(?:async +)?def "


class Body(NamedTuple):
    """The place of a function's body, if no other function holds it and it starts on a line of its own."""

    def_line: int
    first_line: int
    end_line: int
    start: int  # offsets in the source
    end: int


class _Postponed:
    load: Callable[[], list[ast.stmt]]
    place: Body

    @cached_property
    def body(self) -> list[ast.stmt]:
        return self.load()


class PostponedDef(ast.FunctionDef, _Postponed):
    pass


class PostponedAsyncDef(ast.AsyncFunctionDef, _Postponed):
    pass


class Outline:
    """One source file. With `is_whole`, all of it is parsed at once, so that `tree` shows any syntax error."""

    def __init__(self, source: str, file: str, *, is_whole: bool = False) -> None:
        self.source = source
        self.has_broken_body = False  # one that has been asked for does not parse
        self.places: list[Body] = []  # of the bodies that `tree` has postponed
        self.looked_at: set[Body] = set()
        self._file = file
        self._is_whole = is_whole
        self._was_parsed_whole = False
        self._bodies: dict[Body, list[ast.stmt]] = {}

    @cached_property
    def tree(self) -> ast.Module:
        """Raises Unreadable."""
        refuse_if_unfit(self.source, self._file)
        bodies = {} if self._is_whole else {each.def_line: each for each in find_bodies(self.source)}
        if bodies:
            with suppress(Unreadable):
                tree = parse_python("".join(_without(self.source, bodies)), self._file)
                self._postpone(tree, bodies)
                if not bodies:
                    return tree
        return self._whole

    def body(self, place: Body) -> list[ast.stmt]:
        if place not in self._bodies:
            self._bodies[place] = self._parse(place)
            self.looked_at.add(place)
        return self._bodies[place]

    @property
    def is_read_whole(self) -> bool:
        return self._is_whole or self.has_broken_body or self._was_parsed_whole

    def text_of(self, node: FunctionNode) -> str:
        """Its whole lines."""
        lines = lines_of(node)
        holder = bisect_right(self.places, lines[-1], key=attrgetter("first_line")) - 1
        self.looked_at.update(each for each in self.places[max(holder, 0) : holder + 1] if lines[0] <= each.end_line)
        return "\n".join(self.lines[lines.start - 1 : lines.stop - 1])

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    def imports_in(self, place: Body) -> Iterator[ast.Import | ast.ImportFrom]:
        """Those of a body, which is not parsed for this."""
        at = place.start
        while self.source.find("import", at, place.end) >= 0 and (
            found := re.compile(_TO_IMPORT).match(self.source, at, place.end)
        ):
            at = found.end()
            before = re.search(_FROM, self.source[max(found.start(1) - _MAX_FROM_CHARACTERS, 0) : found.start(1)])
            with suppress(SyntaxError, Unreadable):
                (statement,) = parse_current_syntax(f"{before[0] if before else ''}{found[1]}", self._file).body
                assert isinstance(statement, (ast.Import, ast.ImportFrom))
                yield statement

    def parse_the_rest(self) -> None:
        """Only to set `has_broken_body`."""
        for place in set(self.places).difference(self._bodies):
            self._parse(place, is_kept=False)

    @cached_property
    def _whole(self) -> ast.Module:
        self._was_parsed_whole = True
        return parse_python(self.source, self._file)

    def _parse(self, place: Body, *, is_kept: bool = True) -> list[ast.stmt]:
        above = place.first_line - 2 if is_kept else 0
        padding = above if above < _PADDING_PER_LINE * (place.end_line - above) else 0
        try:
            try:
                text = "\n" * padding + f"def _():\n{self.source[place.start : place.end]}"
                function: ast.AST = parse_python(text, self._file).body[0]
                if padding < above:
                    ast.increment_lineno(function, above)
            except Unreadable:  # the patterns may have cut it short
                function = next(
                    node for node in ast.walk(self._whole) if isinstance(node, Def) and node.lineno == place.def_line
                )
        except Unreadable:
            self.has_broken_body = True
            return ast.parse("\n" * above + "pass").body
        assert isinstance(function, Def)
        return function.body

    def _postpone(self, holder: ast.AST, bodies: dict[int, Body]) -> ast.AST | None:
        """Takes from `bodies` each one that it finds. Returns the postponed function with which `holder` ends."""
        last = None
        for block in _blocks(holder):
            for at, node in enumerate(block):
                last = None
                if not isinstance(node, Def):
                    last = self._postpone(node, bodies)
                elif len(node.body) == 1 and node.lineno in bodies:
                    block[at] = last = self._postponed(node, bodies.pop(node.lineno))
        if last and hasattr(holder, "end_lineno"):
            vars(holder).update({name: vars(last)[name] for name in ("end_lineno", "end_col_offset")})
        return last

    def _postponed(self, node: Def, place: Body) -> ast.AST:
        kind = PostponedDef if isinstance(node, ast.FunctionDef) else PostponedAsyncDef
        twin = kind.__new__(kind)
        last_line = self.source[self.source.rfind("\n", 0, place.end) + 1 : place.end]
        vars(twin).update(vars(node), end_lineno=place.end_line, end_col_offset=len(last_line.rstrip().encode()))
        vars(twin).update(place=place, load=partial(self.body, place))
        del vars(twin)["body"]
        self.places.append(place)
        return twin


def postponed_body(function: Def) -> Body | None:
    return function.place if isinstance(function, _Postponed) else None


def find_bodies(source: str) -> Iterator[Body]:
    to_next_def, header = _patterns()
    text = f"\n{source}"  # so that the first line starts as the others do
    at = counted = line = 0
    while found := to_next_def.match(text, at):
        at = found.end()
        signature = header.match(text, at)
        if signature and (end := _block(found[1]).match(text, signature.end()).end()) > signature.end():  # type: ignore[union-attr]
            def_line = line + text.count("\n", counted, at)
            first_line = def_line + text.count("\n", at, signature.end()) + 1
            line = first_line - 1 + text.count("\n", signature.end(), end)
            yield Body(def_line, first_line, line, signature.end(), end - 1)
            at = counted = end


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One leads to the name of the next function, and the other from there to the end of its signature's line."""
    brackets = "(?!)"
    for _ in range(_MAX_BRACKET_DEPTH):
        brackets = rf"""[(\[{{](?:[^'"#()\[\]{{}}]++|\#[^\n]*+|"[^"\\\n]*+"|'[^'\\\n]*+'|{brackets})*+[)\]}}]"""
    return (
        re.compile(rf"(?s)(?:\n(?![ \t]*+(?:async +)?def ){_REST_OF_LINE}|(?!\n){_REST_OF_LINE})*+\n{_DEF}"),
        re.compile(rf"""(?:[^'"#:\n\\(\[{{]++|"[^"\n]*+"|'[^'\n]*+'|{brackets})*+:[ \t]*+(?:\#[^\n]*+)?(?=\n)"""),
    )


@cache
def _block(indent: str) -> re.Pattern[str]:
    """The lines that are indented more, up to the last that holds code."""
    return re.compile(rf"(?s)(?:{_EMPTY_LINES}\n{indent}[ \t]++(?=[^#\n]){_REST_OF_LINE}(?![^\n]))*+")


def _without(source: str, bodies: dict[int, Body]) -> Iterator[str]:
    """The source with `pass` for each body, and every other line where it was."""
    at = 0
    for body in bodies.values():
        indent = re.compile(r"(?m)^[ \t]++(?=[^#\n])").search(source, body.start)
        yield from (
            source[at : body.start],
            indent[0] if indent else "",
            "pass",
            "\n" * (body.end_line - body.first_line),
        )
        at = body.end
    yield source[at:]


def _blocks(node: ast.AST) -> Iterator[list[ast.AST]]:
    return filter(None, (getattr(node, name, None) for name in ("cases", "body", "handlers", "orelse", "finalbody")))
