"""Collects a role of a Python project, whose tools may also be bare functions and ready-made toolkits."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    Class,
    Generic,
    Instance,
    Value,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import (
    Text,
)
from toolint.readers.builder.collector import Collector, property_names
from toolint.readers.builder.heap_tools import TOOL, Style
from toolint.readers.builder.prebuilt import offer_prebuilt
from toolint.readers.builder.reading import Reading
from toolint.readers.code_facts.skipped_names import fallback_tool_names, skipped_tool_names


class RoleBuilder(Collector):
    it: Interpreter
    reading: Reading

    def tool_or_function(self, value: Value, style: Style) -> None:
        if not (isinstance(value, Instance) and value.is_a(TOOL)) and innermost(value):
            self.tool(self.reading.wrap(value, style))
        else:
            super().tool_or_function(value, style)

    def prebuilt(self, value: Value) -> bool:
        """Offers the tools of a library's ready-made tool or toolkit. False if the tables don't list it."""
        return offer_prebuilt(self, value)

    def fields_are_words(self, value: Value, depth: int = 0) -> None:
        """Notes the names in an output type, so that a prompt may use them without their being taken for tools."""
        for _, option in self.it.options(value):
            if isinstance(option, (Class, Instance)):
                self.answer_words.update(property_names(self.it.json_schema(option)))
                self.answer_words.update([option.name] if isinstance(option, Class) else [])
                self.words |= self.answer_words
            elif isinstance(option, Generic) and depth < 3:
                for part in option.parameters:
                    self.fields_are_words(part, depth + 1)

    def unresolved(self, value: Value) -> None:
        if not self.prebuilt(value):
            super().unresolved(value)

    def unfound_names(self) -> Iterator[Text]:
        return skipped_tool_names(self.it, self.skips, self.offers)

    def fallback_names(self) -> frozenset[str]:
        return fallback_tool_names(self.it, self.offers)
