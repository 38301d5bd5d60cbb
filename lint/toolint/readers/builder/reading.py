"""The reading of a Python heap: its functions and classes as tools."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from toolint.evaluate.core.trials import Trial, innermost
from toolint.evaluate.core.values import Bound, Class, Function, Instance, Value
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.probe import likeness_of, try_call
from toolint.model import Span, Tool
from toolint.model.definition import Definition
from toolint.readers.builder.heap_reading import HeapReading
from toolint.readers.builder.heap_tools import TOOL_FUNCTION, TOOL_STYLE, Style
from toolint.readers.builder.own_tools import body_of, is_named, name_of_own, own_tool
from toolint.readers.builder.tools import make_tool, schema_of, unlisted_keywords

_MAX_OBJECTS = 200  # of one class


class Reading(HeapReading):
    it: Interpreter

    def __init__(self, it: Interpreter) -> None:
        super().__init__(it)
        self._own_tools: dict[Instance, Tool | None] = {}
        self._wrapped: dict[Hashable, Instance] = {}
        self._implemented: dict[Hashable, Tool] = {}
        self._trials: dict[Hashable, Trial] = {}
        self._functions: dict[str, list[Function]] | None = None
        self._objects: dict[str, Instance] | None = None

    def wrap(self, function: Value, style: Style) -> Instance:
        """The tool that a framework makes of a bare function."""
        key = (_identity(function), style)
        if key not in self._wrapped:
            with self.it.unconditionally():
                self._wrapped[key] = make_tool(self.it, function, style)
        return self._wrapped[key]

    def own_tool(self, made: Instance, forwards: frozenset[str] = frozenset()) -> Tool | None:
        """The Tool for an object of the project's own class, if it is one."""
        if made not in self._own_tools:
            with self._placed(made):
                self._own_tools[made] = own_tool(self, made, forwards)
        return self._own_tools[made]

    def trial(self, function: Value) -> Trial:
        """A tool that is built anew for each agent gets one trial run."""
        if (key := likeness_of(function)) not in self._trials:
            self._trials[key] = try_call(self.it, function)
        return self._trials[key]

    def implemented(self, tool: Tool, function: Value = None, forwards: frozenset[str] = frozenset()) -> Tool:
        if self._functions is None:
            self._functions = {}
            for each in self.it.functions:
                if each.env.parent is None and each.owner is None:
                    self._functions.setdefault(each.name, []).append(each)
        namesakes = self._functions.get(tool.name, [])
        if function is None and (made := self._objects_by_name().get(tool.name)):
            function = body_of(self.it, made)
            tool = replace(tool, aliases=(*tool.aliases, *({made.type_name} - {tool.name})))
        inner = innermost(function := function or (namesakes[0] if len(namesakes) == 1 else None))
        if inner is None:
            return tool
        written = tool.definition or Definition()
        # One tool may be written out anew for each provider.
        form = (written.wrapper, written.schema_key, written.is_sent_as_written, written.strict)
        key = (inner, forwards, tool.name, tool.place, tool.description.flat, repr(tool.schema), form)
        if key not in self._implemented or tool.description.is_conditional:
            with_facts = self._with_body_facts(tool, function)
            self._implemented[key] = self.with_results(
                with_facts, self.trial(function), Style(forwards=forwards), inner.span.file
            )
        return self._implemented[key]

    def schema_of(self, made: Instance) -> Any:
        return schema_of(self.it, made, TOOL_STYLE.get(made))

    def _place_of(self, made: Instance) -> Span | None:
        function = TOOL_FUNCTION.get(made)
        if isinstance(cls := made.cls or function, Class):
            return cls.span
        inner = innermost(function)
        return inner.span if inner and inner.name.isidentifier() else None

    def _clues_to(self, made: Instance) -> list[str]:
        inner = innermost(TOOL_FUNCTION.get(made))
        return [*made.variables, *([inner.name, *inner.variables] if inner else [])]

    def _with_signature(self, tool: Tool, made: Instance) -> Tool:
        inner = innermost(TOOL_FUNCTION.get(made))
        names = frozenset(facts.signature_of(inner).names if inner else ())
        return replace(tool, signature=names, also_takes=unlisted_keywords(self.it, made))

    def _with_body_facts(self, tool: Tool, function: Value) -> Tool:
        body = facts.body_facts(self.it, function, tool.parameters)
        return replace(tool, demands=body.demands, only_answer=body.only_answer) if body else tool

    def _objects_by_name(self) -> dict[str, Instance]:
        """The objects of the project's own tool classes."""
        if self._objects is None:
            self._objects = {}
            for made in (made for cls in list(self.it.classes) for made in cls.instances[:_MAX_OBJECTS]):
                if not made.model and is_named(made) and body_of(self.it, made):
                    with self._placed(made):
                        if name := name_of_own(self.it, made):
                            self._objects.setdefault(name.flat, made)
        return self._objects


def _identity(function: Value) -> Hashable:
    return (id(function.function), id(function.receiver)) if isinstance(function, Bound) else function
