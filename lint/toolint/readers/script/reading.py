"""The reading of a heap of scripts: its objects as tools, and their functions' trial runs."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import Trial, innermost, run_trial
from toolint.evaluate.core.values import MISSING, NULL, Args, Bound, Dict, Instance, Value
from toolint.evaluate.script.builtins.zod import Mode, to_json
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.values import Closure, MapValue
from toolint.index.script.shapes import BODIES, SCHEMAS
from toolint.model import Span, Tool
from toolint.readers.builder.heap_reading import HeapReading
from toolint.readers.builder.heap_tools import (
    TOOL,
    TOOL_SCHEMA,
    TOOL_STYLE,
    Style,
    set_function,
    tightened,
)
from toolint.syntax.documents import Unresolved

SCHEMA_MODE = Slot[Mode]("input")


class ScriptReading(HeapReading):
    it: ScriptInterpreter

    def __init__(self, it: ScriptInterpreter) -> None:
        super().__init__(it)
        self.objects_read: set[Span] = set()  # where the definitions are that some reader has made a tool of
        self._made: dict[Hashable, Instance] = {}
        self._trials: dict[Hashable, Trial] = {}
        self._bodies: dict[str, Value] | None = None
        self._probed = 0

    def tool_of(
        self, source: Dict | Instance, name: Value, style: Style, mode: Mode = "input", schema: Value = None
    ) -> Instance:
        """The heap tool for an object with a description, a schema and a function. Roles that share one share this."""
        it = self.it
        if (key := (source, it.text(name).flat, style, mode)) not in self._made:
            with it.on_path(source.born):
                schema = setting(it, source, *SCHEMAS) if schema is None else schema
                made = self._made[key] = make_tool(
                    it, name, setting(it, source, "description"), schema, body_of(it, source), style, mode
                )
            made.span, made.attrs["id"] = source.span, setting(it, source, "id")
            homes = it.homes.get(source, ()) if isinstance(source, Dict) else ()
            made.variables = source.variables if isinstance(source, Instance) else [home.name for home in homes]
            self.objects_read.add(made.span)
        return self._made[key]

    def trial(self, function: Value, *first: Value) -> Trial:
        it = self.it
        if (key := (function, *first)) not in self._trials:
            limits, before = it.limits, it.work
            steps = int(limits.script_tool_steps / max(self._probed * 4 / limits.trial_steps, 1) ** 2)

            def call() -> Value:
                return it.apply(function, Args(list(first), {}, it.here, it.chosen_value("arguments")))

            self._trials[key] = run_trial(it, function, max(steps, limits.script_tool_steps // 5), call)
            self._probed += it.work - before
        return self._trials[key]

    def schema_of(self, made: Instance) -> Any:
        it, given, style = self.it, TOOL_SCHEMA.get(made), TOOL_STYLE.get(made)
        if isinstance(given, (dict, Unresolved)):
            return given
        if given is None:
            return {"type": "object", "properties": {}}
        schema = it.data(to_json(it, given, SCHEMA_MODE.get(made)))
        is_plain = isinstance(schema, dict) and isinstance(schema.get("properties"), dict)
        return tightened(schema, style) if is_plain and style.all_required else schema

    def implemented(self, tool: Tool, function: Value = None, forwards: frozenset[str] = frozenset()) -> Tool:
        function = function or self._bodies_by_name().get(tool.name)
        if (inner := innermost(function)) is None:
            return tool
        return self.with_results(tool, self.trial(function), Style(forwards=forwards), inner.span.file)

    def _bodies_by_name(self) -> dict[str, Value]:
        """From the project's own tool objects, and from its tables of handlers."""
        if self._bodies is None:
            it, self._bodies = self.it, {}
            objects = [made for cls in it.classes.values() for made in cls.instances[:1] if "name" in made.attrs]
            for made in list[Value]((*objects, *it.described)):
                if (name := it.string(setting(it, made, "name"))) and (body := body_of(it, made)):
                    self._bodies.setdefault(name, body)
            for table in [each for each in it.homes if isinstance(each, Dict)]:
                if all(isinstance(entry.value, Closure) for entry in table.entries.values()):
                    self._bodies = {str(key): entry.value for key, entry in table.entries.items()} | self._bodies
        return self._bodies

    def _place_of(self, made: Instance) -> Span | None:
        return None

    def _clues_to(self, made: Instance) -> list[str]:
        return [*made.variables[:1], *filter(None, [self.it.string(made.attrs.get("id"))])]


def make_tool(
    it: ScriptInterpreter,
    name: Value,
    description: Value,
    schema: Value,
    function: Value,
    style: Style,
    mode: Mode = "input",
) -> Instance:
    made = it.create(TOOL)
    fill_tool(made, name, description, schema, function, style, mode)
    return made


def fill_tool(
    made: Instance, name: Value, description: Value, schema: Value, function: Value, style: Style, mode: Mode
) -> None:
    made.attrs |= {"name": name, "description": description}
    set_function(made, function, style)
    TOOL_SCHEMA.set(made, schema)
    SCHEMA_MODE.set(made, mode)


def setting(it: ScriptInterpreter, holder: Value, *names: str) -> Value:
    """The first of these that an object has. None if it surely has none of them."""

    def of(option: Value) -> Value:
        if isinstance(option, Dict) and not isinstance(option, MapValue):
            name = next((name for name in names if name in option.entries), names[0])
        elif isinstance(option, Instance):
            own = (
                name
                for name in names
                if name in option.attrs or (option.cls and option.cls.lookup(name) is not MISSING)
            )
            name = next(own, names[0])
        else:
            name = names[0]
        found = it.attribute(option, name, None)
        return None if found is NULL else found

    return it.each(holder, of)


def body_of(it: ScriptInterpreter, source: Value) -> Value:
    function = it.settle(setting(it, source, *BODIES))
    if isinstance(function, Closure) and function.spells("this"):
        return Bound(function, source)
    return function if innermost(function) else None
