"""Evaluates a reference in the config to a script's name, such as `src/prompts.ts:SYSTEM`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from toolint.config.file import unknown_name
from toolint.evaluate.core import plain
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Choice, Dict, Instance, Seq, Unknown, Value
from toolint.evaluate.script import classes, properties
from toolint.evaluate.script.values import Closure, ScriptClass, ScriptModule
from toolint.identifiers import snake_case
from toolint.model import Gap, Offer, Span, Text
from toolint.readers.builder.heap_tools import TOOL, Style
from toolint.readers.builder.request_settings import likely
from toolint.readers.context import Context
from toolint.readers.declared.references import CONTEXT_FIELDS
from toolint.readers.script.builder import ScriptBuilder
from toolint.readers.script.reading import setting
from toolint.syntax.documents import span_of
from toolint.wire.definitions import ENTRY_KEYS


class ScriptReference:
    """Raises ConfigError when it names nothing, and Unreadable when its file can't be read."""

    def __init__(self, context: Context, spelling: str) -> None:
        self._config = context.config
        self._spelling = spelling
        self._reading = context.script_reading
        self._it = self._reading.it
        source = spelling.rpartition(":")[0]
        if not (paths := context.files.glob(context.config.folder, source)):
            raise self._config.error(spelling, f"There is no file `{source}` in the project.")
        self._it.index.script(paths[0])
        module = self._it.loader.load(paths[0])
        assert isinstance(module, ScriptModule)
        self._module = module

    @property
    def files(self) -> frozenset[str]:
        return frozenset({self._module.file, *self._module.uses})

    def text(self, variables: Mapping[str, object]) -> Text:
        """A function is called with the variables that it has parameters for."""
        with self._building() as (builder, value):
            if isinstance(value, Closure):
                value = self._it.apply(value, self._arguments(value, variables))
            if isinstance(value, Dict):
                entries = properties.properties_of(self._it, value).entries
                return Text.concat([builder.text(entry.value).only_when(entry.when) for entry in entries], "\n\n")
            return builder.text(value)

    def tools(self) -> list[Offer | Gap]:
        with self._building() as (builder, value):
            self._it.each(builder.resolved(value), partial(self._offer, builder, None))
            return [*builder.offers, *(gap for _, gap in builder.gaps)]

    def context_size(self, model: str | None) -> int | None:
        """A number; or a table, or a function, that gives one for `model`, alone or as a field of its entry."""
        it = self._it
        with self._building() as (_, value):
            if innermost(value):
                value = it.call(value, plain.from_data(it, model and str(model)))
            elif isinstance(value, Dict) and model in value.entries:
                value = value.entries[model].value
            value = likely(it, value)[0]
            if isinstance(value, Dict):
                fields = {snake_case(str(key)): entry.value for key, entry in value.entries.items()}
                value = likely(it, next((fields[name] for name in CONTEXT_FIELDS if name in fields), None))[0]
            return value if type(value) is int and value > 0 else None

    def _offer(self, builder: ScriptBuilder, key: Value, value: Value) -> None:
        """A tool, a tool's class, or a list or a table of them. `key` names one that has no name of its own."""
        it = self._it
        value = classes.construct_for_strangers(it, value) if isinstance(value, ScriptClass) else value
        is_object = isinstance(value, Dict) or (isinstance(value, Instance) and not value.is_a(TOOL))
        is_described = is_object and isinstance(setting(it, value, "description"), (Text, Choice))
        if isinstance(value, Seq):
            builder.each(value, partial(self._offer, builder, None))
        elif is_described and isinstance(value, (Dict, Instance)) and (name := setting(it, value, "name") or key):
            builder.tool(self._reading.tool_of(value, name, Style()))
        elif isinstance(value, ScriptModule) or (
            isinstance(value, Dict) and value.entries.keys().isdisjoint(ENTRY_KEYS)
        ):
            builder.each_entry(value, partial(self._offer, builder))
        else:
            builder.any_tool(value)

    def _arguments(self, function: Closure, variables: Mapping[str, object]) -> Args:
        it = self._it
        known = it.record(**{str(name): plain.from_data(it, each) for name, each in variables.items()})
        known.open = it.request_value("request")
        given = [it.attribute(known, name) if name else known for name in function.parameter_names]
        return Args(given, {}, it.here)

    @contextmanager
    def _building(self) -> Iterator[tuple[ScriptBuilder, Value]]:
        subject = Instance("role")
        subject.span = span_of(self._spelling, Span(self._module.file))
        with self._it.unconditionally(self._module.env):
            yield ScriptBuilder(self._reading, subject, "declared"), self._value()

    def _value(self) -> Value:
        it, module = self._it, self._module
        first, *rest = self._spelling.rpartition(":")[2].split(".")
        is_own = first in module.outline.declarations
        value = it.loader.variable(module, first) if is_own else it.loader.export(module, first)
        if not is_own and (value is None or (isinstance(value, Unknown) and first not in module.outline.exports)):
            known = {*module.outline.declarations, *it.loader.export_names(module)[0]}
            reason = unknown_name("name", first, known) if known else f"There is no name `{first}`."
            raise self._config.error(self._spelling, f"In `{module.file}`: {reason}")
        for name in rest:
            if (value := it.attribute(value, name, None)) is None:
                raise self._config.error(self._spelling, f"`{self._spelling}` has no value: `{name}` is unset.")
        return it.settle(value)
