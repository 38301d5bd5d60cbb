"""State that all readers of one heap share: the evaluator, and the Tools converted so far.

A tool object is converted once, and its function gets one trial run, however many roles are offered it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.trials import Outcome, Trial, innermost
from toolint.evaluate.core.values import Instance, Value
from toolint.model import EMPTY, TRUE, Fault, Kind, Span, Text, Tool
from toolint.model.server import McpServer
from toolint.readers.builder.heap_tools import IS_BUILTIN, TOOL, TOOL_FUNCTION, TOOL_SCHEMA, TOOL_STYLE, Style
from toolint.readers.code_facts.needs import with_needs
from toolint.wire.schemas import schema_tool

# What a helper raises with these is meant for whoever wrote the harness, even if a framework passes it on.
_DEVELOPER_ERRORS = frozenset({"AssertionError", "ImportError", "NotImplementedError", "RuntimeError", "TypeError"})
_MAX_WORD_LENGTH = 60


class HeapReading(ABC):
    def __init__(self, it: Evaluator) -> None:
        self.it = it
        self.faults: list[Fault] = []
        self.host_tools: dict[str, Tool] = {}  # built-ins that a role is told of, but not given
        self.mcp_servers: dict[Hashable, McpServer] = {}
        self._tools: dict[Hashable, Tool] = {}
        self._sources: dict[int, Instance] = {}
        self._seen: set[Instance] = set()
        self._is_in_role = False

    @abstractmethod
    def trial(self, function: Value) -> Trial: ...

    @abstractmethod
    def schema_of(self, made: Instance) -> Any:
        """A heap tool's schema, as plain data."""

    @abstractmethod
    def implemented(self, tool: Tool, function: Value = None, forwards: frozenset[str] = frozenset()) -> Tool:
        """For a tool that is only a schema: adds the results of `function`, or of the project's one of its name."""

    @abstractmethod
    def _place_of(self, made: Instance) -> Span | None:
        """Where a heap tool is defined. None stands for where its name is spelt."""

    @abstractmethod
    def _clues_to(self, made: Instance) -> list[str]:
        """What its code calls a heap tool."""

    @contextmanager
    def at(self, subject: Instance) -> Iterator[None]:
        """Evaluates the block at the place, and under the conditions, where `subject` was built.

        A crash in the outermost such block is recorded and ends only that block, so one role can't lose the others.
        """
        is_outermost, self._is_in_role = not self._is_in_role, True
        contained = self.it.guard.contained("the role that is built here", subject.span)
        try:
            with contained if is_outermost else nullcontext(), self._placed(subject):
                yield
        finally:
            self._is_in_role = not is_outermost

    @contextmanager
    def _placed(self, subject: Instance) -> Iterator[None]:
        it = self.it
        module = it.modules.get(subject.span.file)
        with it.unconditionally(module.env if module else None):
            it.path = subject.born
            it.stand_at(subject)
            yield

    def tool(self, made: Instance, name: Text) -> Tool:
        """The Tool for a heap tool, under one of the names that it can have."""
        self._seen.add(made)
        if (made, name.flat) not in self._tools:
            with self._placed(made):
                self._tools[made, name.flat] = self._convert(made, name)
            self._sources[id(self._tools[made, name.flat])] = made
        return self._tools[made, name.flat]

    @property
    def converted_tools(self) -> list[Tool]:
        """Those that some role was offered, also if a filter then took them away."""
        return list(self._tools.values())

    def source_of(self, tool: Tool) -> Instance | None:
        """The heap tool that `tool` was made from."""
        return self._sources.get(id(tool))

    def with_results(self, tool: Tool, trial: Trial, style: Style, home: str) -> Tool:
        """Adds what a trial run shows that the tool can answer. `home` is the file of the tool's function."""
        texts: dict[Text, None] = {}
        for outcome in trial.outcomes:
            for text in outcome.texts if _reaches_model(outcome, style, home) else ():
                if " " in text.flat or not text.flat.isascii():
                    texts[_without_arguments(text)] = None
        words = frozenset(word for word in trial.words if len(word) <= _MAX_WORD_LENGTH)
        tool = with_needs(tool, trial, self.it.dependencies)
        return replace(tool, results=tuple(texts), words=tool.words | words)

    def tools_made_in(self, files: Collection[str]) -> list[Tool]:
        """Those of a framework, whether or not a role is offered them."""
        found = []
        for made in self.it.instances_of(TOOL):
            place = self._place_of(made) or made.span
            with self._placed(made):
                name = self.it.text(self.it.attribute(made, "name", EMPTY))
                found += [self.tool(made, name)] if name.exact and place.file in files else []
        return found

    def defined_tools(self) -> Iterator[Tool]:
        """The tools that no role was offered. Only their names matter, so their bodies are not read."""
        yield from self.host_tools.values()
        for made in self.it.instances_of(TOOL):
            with self.it.guard.contained("the tool that is defined here", made.span), self._placed(made):
                name = self.it.text(self.it.attribute(made, "name", EMPTY))
                if made not in self._seen and name.exact and not IS_BUILTIN.get(made):
                    yield self._convert(made, name, with_results=False)

    def _convert(self, made: Instance, name: Text, *, with_results: bool = True) -> Tool:
        it, function, style = self.it, TOOL_FUNCTION.get(made), TOOL_STYLE.get(made)
        inner = innermost(function)
        description = it.text(it.each(it.attribute(made, "description", None), lambda text: text or EMPTY))
        tool = schema_tool(name, description.given(made.born), self.schema_of(made), made.span)
        if tool.definition and style.all_required and style.closed and TOOL_SCHEMA.get(made) is None:
            tool = replace(tool, definition=replace(tool.definition, strict=True))
        spelt = style.rename(tool.name) if style.rename else tool.name
        clues = [tool.name, *self._clues_to(made)]
        tool = replace(
            tool,
            name=spelt,
            place=self._place_of(made) or tool.place,
            aliases=tuple(clue for clue in dict.fromkeys(clues) if clue != spelt and len(clue) > 2),
            builtin=IS_BUILTIN.get(made),
            function=inner.span if inner and inner is function and inner.env.parent is None else None,
        )
        tool = self._with_signature(tool, made)
        if inner is None or not with_results:
            return tool
        return self.with_results(self._with_body_facts(tool, function), self.trial(function), style, inner.span.file)

    def _with_signature(self, tool: Tool, made: Instance) -> Tool:
        """For a language in which a function's parameters say what a tool takes."""
        return tool

    def _with_body_facts(self, tool: Tool, function: Value) -> Tool:
        return tool


def _reaches_model(outcome: Outcome, style: Style, home: str) -> bool:
    if outcome.raised is None or not outcome.raised.isdisjoint(style.forwards):
        return True
    is_from_helper = isinstance(outcome.value, Instance) and outcome.value.span.file != home
    return "*" in style.forwards and not (is_from_helper and outcome.raised & _DEVELOPER_ERRORS)


def _without_arguments(text: Text) -> Text:
    """Drops tests of the tool's arguments, since the model can pass any. A text with alternative pieces is kept."""
    conditions = {piece.when for piece in text.pieces}
    if len(conditions) != 1 or TRUE in conditions:
        return text
    return text.map_conditions(lambda when: when.forget(lambda tested: tested.kind is Kind.ARGUMENT))
