"""Evaluates a `module:name` reference in the config, such as `app.prompts:SYSTEM`, to a prompt, tools or a number."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from toolint.config.file import unknown_name
from toolint.evaluate.core import containers, plain
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Dict, External, Instance, Module, Unknown, Value, name_of
from toolint.evaluate.python import facts
from toolint.model import Gap, Offer, Span, Text
from toolint.project.files import Unreadable
from toolint.project.notebooks import is_python
from toolint.readers.builder.any_tools import offer_any
from toolint.readers.builder.request_settings import likely
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.context import Context
from toolint.readers.declared.references import CONTEXT_FIELDS
from toolint.syntax.documents import span_of


class CodeReference:
    """Raises ConfigError when it names nothing, and Unreadable when its module can't be parsed."""

    def __init__(self, context: Context, spelling: str) -> None:
        self._context = context
        self._spelling = spelling
        self._it = context.reading.it
        self._module = self._load()

    @property
    def files(self) -> frozenset[str]:
        return self._it.used_by([self._module.file]) - {""}

    def text(self, variables: Mapping[str, object]) -> Text:
        """A function is called with the variables that it has parameters for."""
        it = self._it
        with self._building() as (builder, value):
            if innermost(value):
                taken = {parameter.name for parameter in facts.parameters_of(it, value) or ()}
                known = {str(name): plain.from_data(it, each) for name, each in variables.items() if name in taken}
                value = it.apply(value, Args([], known, it.here, it.request_value("request")))
            if isinstance(value, Dict):
                return Text.concat(
                    [builder.text(entry.value).only_when(entry.when) for entry in containers.entries_of(it, value)],
                    "\n\n",
                )
            return builder.text(value)

    def tools(self) -> list[Offer | Gap]:
        with self._building() as (builder, value):
            if innermost(value) and not isinstance(value, Instance) and "tools" in name_of(value).lower():
                value = builder.call_back(value)
            offer_any(builder, value)
            if lost := next(filter(None, map(self._why_lost, builder.unresolved_values)), None):
                raise Unreadable(self._module.file, f"`{self._spelling}` no longer resolves: {lost}")
            return [*builder.offers, *(gap for _, gap in builder.gaps)]

    def context_size(self, model: str | None) -> int | None:
        """A number; or a catalogue, or a function, that gives one for `model`, alone or as a field of its entry."""
        it = self._it
        with self._building() as (_, value):
            if innermost(value) and not isinstance(value, Instance):
                given = [plain.from_data(it, model and str(model))] if facts.parameters_of(it, value) else []
                value = it.apply(value, Args(given, {}, it.here))
            elif isinstance(value, Dict) and model in value.entries:
                value = value.entries[model].value
            value = likely(it, value)[0]
            if isinstance(value, (Dict, Instance)):
                fields = plain.to_data(it, value) if isinstance(value, Dict) else value.attrs
                value = likely(it, next((fields[name] for name in CONTEXT_FIELDS if name in fields), None))[0]
            return value if type(value) is int and value > 0 else None

    def _why_lost(self, value: Value) -> str | None:
        """For an import of a module or a name that the project does not have."""
        if isinstance(value, Unknown) and isinstance(value.owner, Module) and not value.fault:
            return f"`{value.owner.name}` has no `{value.attribute}`"
        if (
            isinstance(value, Unknown)
            and isinstance(value.owner, Unknown)
            and value.owner.label == value.label.rpartition(".")[0]
        ):
            return value.reason if value.reason.endswith("is not in the project") else None
        package = value.name.partition(".")[0] if isinstance(value, External) else ""
        is_own = package and self._it.importer.search_path.find(self._module.file, package, 0, [])
        return f"there is no `{name_of(value)}`" if is_own else None

    def _load(self) -> Module:
        config, importer = self._context.config, self._it.importer
        source, _, name = self._spelling.rpartition(":")
        if is_python(source):
            paths = self._context.files.glob(config.folder, source)
            module = importer.load_file(paths[0]) if paths else None
        else:
            location = importer.search_path.find(config.file or "", source, 0, [name.partition(".")[0]])
            module = importer.load(location) if location else None
        if module is None:
            raise config.error(self._spelling, f"There is no module `{source}` in the project.")
        if fault := module.fault:
            raise Unreadable(fault.file, fault.reason, fault.span.line, fault.span.column)
        return module

    @contextmanager
    def _building(self) -> Iterator[tuple[RoleBuilder, Value]]:
        subject = Instance("role")
        subject.span = span_of(self._spelling, Span(self._module.file))
        with self._it.unconditionally(self._module.env):
            self._it.refill()
            yield RoleBuilder(self._context.reading, subject, "declared"), self._value()

    def _value(self) -> Value:
        it, module = self._it, self._module
        first, *rest = self._spelling.rpartition(":")[2].split(".")
        value = it.importer.member(module, first)
        if value is MISSING and module.star_imports:
            value = it.importer.unbound_name(module, first)
        if value is MISSING:
            known = it.importer.public_names(module)
            reason = unknown_name("name", first, known) if known else f"There is no name `{first}`."
            raise self._context.config.error(self._spelling, f"In the module `{module.name}`: {reason}")
        for name in rest:
            if (value := it.attribute(value, name, None)) is None:
                raise self._context.config.error(self._spelling, f"`{self._spelling}` has no value: `{name}` is unset.")
        return it.settle(value)
