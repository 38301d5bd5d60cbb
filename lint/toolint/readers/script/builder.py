"""Collects a role of a project of scripts: names it as its authors would, and reads tools in any of their forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Choice, Dict, Instance, Unknown, Value
from toolint.evaluate.script import properties
from toolint.evaluate.script.builtins.zod import Schema
from toolint.evaluate.script.driver.owners import name_in, place_with_its_owner
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.logic import NOT_YET
from toolint.evaluate.script.values import is_nullish
from toolint.model import FALSE, Exposure, Offer, Role, Text, rough_span
from toolint.model.condition import all_false, atoms_in
from toolint.project.files import stem
from toolint.readers.builder.collector import Collector, property_names
from toolint.readers.builder.heap_tools import TOOL
from toolint.readers.script.lacking import made_of
from toolint.readers.script.reading import ScriptReading, body_of, setting
from toolint.readers.tool_search import is_a_search, is_plainly_a_search


class ScriptBuilder(Collector):
    it: ScriptInterpreter
    reading: ScriptReading

    def resolved(self, value: Value) -> Value:
        """A setting that may also be a function which gives it for each request."""
        return self.it.each(value, lambda option: self.call_back(option) if innermost(option) else option)

    def each_entry(self, table: Value, take: Callable[[Value, Value], object]) -> None:
        """Calls `take` with each key and value of a table of tools. What is unknown becomes a Gap."""
        it = self.it

        def one(key: Value, value: Value) -> None:
            if not is_nullish(value) and value is not False:
                take(key, value)

        entries, rest = properties.properties_of(it, table)
        for when, key, value in entries:
            it.under(when, partial(it.each, value, partial(one, key)))
        if rest:
            self.unresolved(rest)

    def any_tool(self, value: Value, *, is_sent: bool = False) -> None:
        """A library's tool, or one in an API's own format."""
        it = self.it
        if isinstance(value, Instance) and value.is_a(TOOL):
            self.tool(value)
        elif isinstance(value, Dict) and "functionDeclarations" in value.entries and len(value.entries) == 1:
            self.each(it.attribute(value, "functionDeclarations"), self.any_tool)
        elif isinstance(value, Dict) or (isinstance(value, Instance) and value.cls):
            inner = value.entries["function"].value if isinstance(value, Dict) and "function" in value.entries else None
            self.reading.objects_read.update(each.span for each in (value, inner) if isinstance(each, (Dict, Instance)))
            # A field that is `undefined` here is more likely one that we failed to follow.
            is_whole = isinstance(value, Dict) and all(entry.value is not None for entry in value.entries.values())
            self.wire_tool(value, body_of(it, value), is_sent=is_sent and is_whole)
        elif is_sent or not (is_nullish(value) or value is False):  # no API takes an empty entry
            self.unresolved(value)

    def answer_is(self, schema: Value) -> None:
        """Notes the names in the schema of a structured answer, so that a prompt may use them."""
        if isinstance(schema, Unknown) and schema.call:  # as in `Output.object({ schema })`
            schema = self.it.settle(setting(self.it, schema.call.get(0), "schema"))
        if isinstance(schema, (Schema, Dict)):
            self.answer_words.update(property_names(self.it.data(schema)))
            self.words |= self.answer_words

    def roles(self, tools_keyword: str = "tools", model: Value = None) -> Iterator[Role]:
        self._settle_loaded_tools()
        if self.it.string(self.name) is None:
            self.name = Text.plain(self._name())
        return super().roles(tools_keyword, _model_id(self.it, model))

    def _settle_loaded_tools(self) -> None:
        """A tool that is sent only once a set holds its name, beside a tool that searches, is deferred."""
        later = {each for each in atoms_in(offer.when for offer in self.offers) if each.subject.startswith(NOT_YET)}
        at_first = all_false(later)
        has_search = any(is_a_search(offer.tool) and offer.when & at_first is not FALSE for offer in self.offers)

        def settle(offer: Offer) -> Offer:
            if offer.when & at_first is not FALSE:
                return replace(offer, when=offer.when.given(at_first))
            loaded = offer.when.forget(later.__contains__)
            return replace(offer, when=loaded, exposure=Exposure.DEFERRED) if has_search else offer

        self.offers[:] = map(settle, self.offers) if later else self.offers
        search = next((o.tool for o in self.offers if o.tool.is_own and is_plainly_a_search(o.tool)), None)
        if search and all(offer.exposure is Exposure.VISIBLE for offer in self.offers):
            self.gap(f"`{search.name}` may find further tools", rough_span(search.place))

    def _name(self) -> str:
        """Its variable; else the class or function that gives it its tools and its prompt; else its file."""
        subject = self.subject
        if subject.variables and not subject.is_request:
            return subject.variables[0]
        return next(filter(None, map(name_in, reversed(subject.callers))), stem(subject.span.file))


def read_each(
    reading: ScriptReading, model: LibraryClass, reader: str, fill: Callable[[ScriptBuilder], Iterable[Role]]
) -> Iterator[Role]:
    """The roles of each object of a model."""
    seen: set[object] = set()
    for subject in reading.it.instances_of(model):
        place_with_its_owner(reading.it, subject)
        # One request is met again on each provider's branch and in each retry, with the same texts and tools.
        key = (
            (subject.span.file, *map(name_in, subject.callers[-1:]), made_of(subject)) if model.is_request else subject
        )
        if key not in seen:
            seen.add(key)
            with reading.at(subject):
                yield from list(fill(ScriptBuilder(reading, subject, reader, subject.attrs.get("name"))))


def _model_id(it: ScriptInterpreter, model: Value) -> Value:
    """`openai("gpt-5")` names its model, and so does a client object, which the request's reader looks into."""
    if isinstance(model, Choice):
        return it.each(model, partial(_model_id, it))
    if isinstance(model, Unknown) and model.call and isinstance(model.call.get(0), Text):
        return model.call.get(0)
    return None if isinstance(model, Dict) or innermost(model) else model
