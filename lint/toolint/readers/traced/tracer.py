"""Turns what may flow into a line of code into the project's tools and texts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from toolint.evaluate.python import facts
from toolint.index.inflow import Inflow, Line
from toolint.index.role_inflow import RoleInflow, start_of_value
from toolint.model import Role, Text, Tool, rough_span
from toolint.project.files import Unreadable, join, parent, stem
from toolint.project.notebooks import is_python
from toolint.readers.context import Context
from toolint.readers.files.loaders import file_prompt
from toolint.readers.files.placeholders import fill_placeholders
from toolint.readers.sweep.in_settings import lines_referenced
from toolint.readers.sweep.loose_prompts import prompt_files

# With these, code gathers classes and objects that it does not name.
_REFLECTION = frozenset(
    {"__subclasses__", "entry_points", "exec_module", "getmembers", "import_module", "iter_modules", "walk_packages"}
)
_LEAST_PROSE = 200  # characters in one file; less is more likely a label or a message
_FEWEST_WORDS = 3


class Tracer:
    """All its traces share one budget, and give nothing once that is spent."""

    def __init__(self, context: Context, tools: Sequence[Tool]) -> None:
        self.reads: frozenset[str] = frozenset()  # the files that the traces so far have passed through
        self._context, self._it, self._tools = context, context.reading.it, tools

    @cached_property
    def _inflow(self) -> RoleInflow:
        return RoleInflow(self._context.index, self._it.routes, self._it.limits, set().union(*self._lines.values()))

    def sources(self) -> dict[str, list[Line]]:
        """The lines that send tools which their own function has, by the class or function that holds them.

        Those nearest to a request come first.
        """
        lines = (
            (mark.distance, file, line)
            for file, marks in self._it.routes.lines.items()
            for line, mark in marks.items()
            if mark.is_source and mark.converses
        )
        found: dict[str, list[Line]] = {}
        for _, file, line in sorted(lines):
            around = self._context.index.facts(file).around(line)
            found.setdefault(around[0].name if around else stem(file), []).append((file, line))
        return found

    def tools_of(self, role: Role) -> list[Tool]:
        route = [(each.file, each.line) for each in role.route]
        lost = [(gap.span.file, gap.span.line) for gap in role.gaps if gap.hides_tools and gap.kind == "blind"]
        lost = [(file, line) for file, line in lost if not self._context.index.fault_in(file)]
        if source := next((each for each in route if (mark := self._it.routes.at(*each)) and mark.is_source), None):
            return self.tools_at(source)
        if role.writes_its_calls:
            return self._among(self._inflow.of_tools(route[-1], tuple(route)))
        mark = self._it.routes.at(*route[-1])
        is_built = mark is not None and mark.is_builder
        return self._among(self._inflow.of_tools(route[-1], tuple(lost))) if is_built else []

    def tools_at(self, line: Line) -> list[Tool]:
        return self._among(self._inflow.of_tools(line, ()))

    def _among(self, found: Inflow) -> list[Tool]:
        """A type says little where the code names its tools one by one."""
        self._note(found)
        loaded = self._files_loaded(found)
        named = {tool for tool, lines in self._lines.items() if lines & found.lines or _line_of(tool)[0] in loaded}
        if len(named) <= 1 or not found.is_whole or not found.names.isdisjoint(_REFLECTION):
            named.update(tool for tool, lines in self._lines.items() if lines & found.lines_by_type)
        if "import_module" in found.names:
            named.update(tool for tool in self._tools if _line_of(tool) in self._referenced)
        return [each for each in self._tools if each in named]

    @cached_property
    def _referenced(self) -> set[Line]:
        return set(lines_referenced(self._context))

    @cached_property
    def _lines(self) -> dict[Tool, set[Line]]:
        """Of each tool's name, and of the expression that defines it."""
        return {each: {_line_of(each), start_of_value(self._context.index, _line_of(each))} for each in self._tools}

    def _files_loaded(self, found: Inflow) -> set[str]:
        """The data files of tools that the code names, or that lie beside it."""
        words, homes = _words(each.text for each in found.spelt()), {parent(file) for file, _ in found.lines}
        files = {file for file, _ in map(_line_of, self._tools) if not is_python(file)}
        return {each for each in files if each.rpartition("/")[2].lower() in words or parent(each) in homes}

    def texts_at(self, line: Line) -> list[Text]:
        """Those that take the fewest guesses, or one more."""
        found = self._inflow.of_prompt(line)
        self._note(found)
        fewest = next((each for each in sorted(set(found.strings.values())) if any(self._texts(found, each))), None)
        return [] if fewest is None else list(self._texts(found, fewest + 1))

    def _texts(self, found: Inflow, most_guesses: int) -> Iterator[Text]:
        strings = found.spelt(most_guesses)
        for path in self._files_named({each.text for each in strings}, found):
            try:
                yield file_prompt(self._context, path)
            except Unreadable:  # the sweep says so
                continue
        prose = sorted(each for each in strings if _is_prose(each.text))
        sizes = Counter[str]()
        for each in prose:
            sizes[each.file] += len(each.text)
        for file in (file for file, size in sizes.items() if size >= _LEAST_PROSE):
            values = facts.UnrunCode(self._it, file).literals(each.written for each in prose if each.file == file)
            yield Text.concat([fill_placeholders(self._it.text(each), {}) for each in values], "\n")

    def _files_named(self, strings: Iterable[str], found: Inflow) -> list[str]:
        """By their names, or by their stems if the code also names their folder or lies in it."""
        words = _words(strings)
        stems = words | {each.lower() for each in found.names}
        homes = {parent(file) for file, _ in found.lines}
        return [
            path
            for path in prompt_files(self._context, also={join(home, each) for home in homes for each in words})
            if path.rpartition("/")[2].lower() in words
            or (stem(path).lower() in stems and (parent(path) in homes or stem(parent(path)).lower() in words))
        ]

    def _note(self, found: Inflow) -> None:
        self.reads |= {file for file, _ in found.lines}


def _line_of(tool: Tool) -> Line:
    span = rough_span(tool.place)
    return span.file, span.line


def _words(strings: Iterable[str]) -> set[str]:
    """The parts of those that may be paths."""
    return {part.lower() for each in strings if " " not in each for part in re.split(r"[/\\:]", each)}


def _is_prose(text: str) -> bool:
    return len(text.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS or not text.isascii()
