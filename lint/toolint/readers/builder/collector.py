"""Collects one role's prompts, tools and Gaps while a reader walks the agent object on the heap.

Whatever a reader adds holds only under the interpreter's current path. So a tool that is added inside
`builder.when(flag, ...)`, `builder.each`, `it.each` or `it.under` is offered only where that branch is taken.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

from toolint.evaluate.core.failed_lookups import Skip, skips_of
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    External,
    Instance,
    Mutable,
    Seq,
    Unknown,
    Value,
    name_of,
    root_of,
    span_of,
)
from toolint.model import (
    FALSE,
    Condition,
    Exposure,
    Gap,
    Offer,
    Prompt,
    Role,
    RoleKind,
    SearchPolicy,
    Span,
    Text,
    Tool,
)
from toolint.model.gap import GapKind, gap_for_unknown
from toolint.model.request import Api
from toolint.readers.builder.assembly import assemble_roles
from toolint.readers.builder.connections import Change, Mark, ServerLink, links_since, server_from
from toolint.readers.builder.heap_reading import HeapReading
from toolint.readers.builder.heap_tools import TOOL, Style, outline_schema
from toolint.readers.mcp.config import gap_for
from toolint.wire import tools

_MAX_DEPTH = 12
_MAX_NESTED = 2_000  # lists inside lists, for one role: a list that holds another twice doubles them at each level


class Collector:
    def __init__(self, reading: HeapReading, subject: Instance, reader: str, name: Value = None) -> None:
        self.reading = reading
        self.it = reading.it
        self.subject = subject
        self.reader = reader
        self.name = name
        self.prompts: list[Prompt] = []
        self.offers: list[Offer] = []
        self.gaps: list[tuple[Condition, Gap]] = []
        self.links: list[ServerLink] = []  # the MCP servers that the role connects to
        self.skips: list[Skip] = []  # failed lookups in the code that filled its lists
        self.unresolved_values: list[Value] = []  # those that stood where tools do, and became Gaps
        self.answer_words: set[str] = set()  # the names of its output types and their fields
        self.api: Api | None = None
        self.request_settings: tuple[Value, ...] = ()
        self.forwards: frozenset[str] = frozenset()  # the exception classes whose text its loop sends to the model
        self.has_fallback = False  # the code around its request tries another model
        self.answers_with_calls = False  # its tools are the members of a union in its structured answer
        # `Role` and `Request` explain these fields.
        self.kind = RoleKind.AGENT
        self.peers: set[str] = set()
        self.words: set[str] = set()
        self.tool_names: tuple[Text, ...] = ()
        self.search: SearchPolicy | None = None
        self.unbounded_loop: Span | None = None
        self.calls_as_code = False
        self.writes_its_calls = False
        self.framework_tokens = 0
        self.is_vertex: bool | None = None
        self._depth = 0
        self._nested = 0

    def subagent(self, definition: Mutable, name: Value) -> Self:
        """A builder for a role that is written as data inside this one, as in `subagents=[{"name": ...}]`.

        One definition can serve several parents, so each pairing gets a subject that exists on the current path only.
        """
        subject = Instance("subagent")
        subject.span = definition.span if definition.span.file else self.subject.span
        subject.born = self.it.path
        subject.callers, subject.assumptions = self.subject.callers, self.subject.assumptions
        if isinstance(definition, Instance):
            subject.attrs, subject.call, subject.open = definition.attrs, definition.call, definition.open
            subject.cls, subject.model, subject.state = definition.cls, definition.model, definition.state
        return type(self)(self.reading, subject, self.reader, name)

    def get(self, name: str, default: Value = None) -> Value:
        return self.it.attribute(self.subject, name, default)

    def each(self, values: Value, take: Callable[[Value], object]) -> None:
        """Calls `take` on each item of a list, once for each value that the item can have. An unknown becomes a Gap."""
        it = self.it

        def one(value: Value) -> None:
            if isinstance(value, Unknown) or self._depth > _MAX_DEPTH or self._is_one_list_too_many(value):
                self.unresolved(value)
            elif value is not None:
                take(value)

        self.skips += skips_of(values)
        self._depth += 1
        for when, value, _ in it.items(values):
            it.under(when, partial(it.each, value, one))
        self._depth -= 1

    def when(self, value: Value, action: Callable[[], Value]) -> None:
        self.it.under(self.it.truth(value), action)

    # Texts

    def prompt(self, value: Value, kind: Literal["system", "task", "occasional"] = "system") -> None:
        """A string, or a list of them. A function is called with unknowns."""
        self.add_prompt(self.text(value), kind)

    def add_prompt(self, text: Text, kind: Literal["system", "task", "occasional"] = "system") -> None:
        if text := text.only_when(self.it.path):
            self.prompts.append(Prompt(text, kind))

    def text(self, value: Value, *arguments: Value) -> Text:
        it = self.it

        def resolve(option: Value, depth: int = 0) -> Value:
            if innermost(option) and depth < _MAX_DEPTH:
                return it.each(self.call_back(option, *arguments), lambda result: resolve(result, depth + 1))
            if self._is_one_list_too_many(option) or (isinstance(option, Seq) and depth >= _MAX_DEPTH):
                return it.unknown("list", "it is too large to evaluate")
            if isinstance(option, Seq):
                parts = [
                    it.text(it.each(i.value, lambda v: resolve(v, depth + 1))).only_when(i.when)
                    for i in it.items(option)
                ]
                return Text.concat(parts, "\n")
            return Text() if option is None else option

        return it.text(it.each(value, resolve))

    def _is_one_list_too_many(self, value: Value) -> bool:
        self._nested += isinstance(value, Seq)
        return isinstance(value, Seq) and self._nested > _MAX_NESTED

    def call_back(self, function: Value, *arguments: Value) -> Value:
        """Calls a user's callback as the framework would. Whatever else it takes is known only per request."""
        return self.it.call_with_unknowns(function, *arguments)

    # Tools

    def offer(self, tool: Tool, exposure: Exposure = Exposure.VISIBLE) -> None:
        self.offers.append(Offer(tool, self.it.path, exposure))

    def tool(self, made: Instance, exposure: Exposure = Exposure.VISIBLE) -> None:
        """Offers an instance of `TOOL`."""

        def named(name: Value) -> None:
            text = self.it.text(name).given(self.it.path)
            if text.exact:
                self.offer(self.reading.tool(made, text), exposure)
            else:
                hole = next(iter(text.holes), None)
                self.gap(f"the name of a tool is unknown{': ' + hole.reason if hole else ''}", made.span)

        self.it.each_spelling(self.it.attribute(made, "name"), named)

    def tool_or_function(self, value: Value, style: Style) -> None:
        if isinstance(value, Instance) and value.is_a(TOOL):
            self.tool(value)
        else:
            self.unresolved(value)

    def builtin(self, name: str, parameters: str | None = None, description: str = "", **more: Any) -> None:
        """Offers a tool that the framework or the provider defines. `parameters` is as in `outline_schema`."""
        schema = None if parameters is None else outline_schema(parameters)
        place = self.subject.span
        self.offer(Tool(name, place, Text.plain(description), schema, schema is not None, builtin=True, **more))

    def wire_tool(self, value: Value, function: Value = None, *, is_sent: bool = False) -> None:
        """Offers a tool that is given as a dict in some API's format."""
        at = span_of(value) or self.subject.span
        for read in tools.read_tool(self.it.data(value), at, is_sent=is_sent):
            if isinstance(read, Gap):
                self.gaps.append((self.it.path, read))
            else:
                self.offer(
                    read.tool if read.tool.builtin else self.reading.implemented(read.tool, function, self.forwards),
                    read.exposure,
                )

    def mark(self) -> int:
        """The current end of the offers. `changed`, `renamed` and `filtered` act on what is added after it."""
        mark = Mark(len(self.offers))
        mark.links = len(self.links)
        return mark

    def changed(self, mark: int, change: Change) -> None:
        """Renames, defers or drops the offers made since `mark`, and the tools of the servers added since."""
        for link in links_since(self.links, mark):
            link.changes.append((self.it.path, change))
        self.offers[mark:] = [new for offer in self.offers[mark:] if (new := change(offer)) and new.when is not FALSE]

    def renamed(self, mark: int, rename: Callable[[str], str]) -> None:
        def change(offer: Offer) -> Offer:
            old, new = offer.tool.name, rename(offer.tool.name)
            return (
                offer
                if new == old
                else replace(offer, tool=replace(offer.tool, name=new, aliases=(old, *offer.tool.aliases)))
            )

        self.changed(mark, change)

    def filtered(self, mark: int, keeps: Callable[[Tool], Condition]) -> None:
        """Keeps each offer since `mark` only where `keeps` holds. Outside the current path, nothing changes."""
        path = self.it.path
        with self.it.filtering():
            self.changed(mark, lambda offer: replace(offer, when=offer.when & (~path | keeps(offer.tool))))

    def gap(self, reason: str, span: Span | None = None, kind: GapKind | None = None) -> None:
        gap = gap_for_unknown(span if span and span.file else self.subject.span, reason)
        self.gaps.append((self.it.path, gap._replace(kind=kind or gap.kind)))

    def mcp_server(
        self,
        label: str | None,
        span: Span | None,
        rename: Callable[[str], str] | None = None,
        parameters: Value = None,
        *,
        forwards_instructions: bool = False,
    ) -> None:
        """An MCP server that the role connects to. `rename` gives the name under which the model sees a tool of it."""
        at, mark = span if span and span.file else self.subject.span, self.mark()
        server = server_from(self.it, label, parameters, at)
        gap = gap_for(server)
        self.gaps.append((self.it.path, gap))
        if server.command or server.url:
            server = self.reading.mcp_servers.setdefault((at, label, server.command, server.args, server.url), server)
        self.links.append(ServerLink(server, gap, self.it.path, mark, forwards_instructions))
        if rename:
            self.renamed(mark, rename)

    def unfollowed(self, mark: int) -> None:
        """The servers added since `mark` keep their Gaps, because we can't tell what becomes of their tools."""
        for link in links_since(self.links, mark):
            link.is_followed = False

    def unresolved(self, value: Value) -> None:
        """For a value that the reader does not recognise. Adds a Gap."""
        self.unresolved_values.append(value)
        if not isinstance(value, Unknown):
            self.gap(
                f"we don't know which tools `{name_of(value)}` gives",
                span_of(value),
                "outside" if _is_foreign(value) else None,
            )
            return
        self.gap(value.reason, value.span, "outside" if _is_foreign(value) else None)
        if value.fault:
            self.reading.faults.append(value.fault)

    def unfound_names(self) -> Iterator[Text]:
        """The names that a registry was asked for in vain, while the role's tools were gathered."""
        yield from ()

    def fallback_names(self) -> frozenset[str]:
        """As `Role.meant_as_tools`."""
        return frozenset()

    # The result

    def sent_with(self, api: Api | None, *settings: Value) -> None:
        """The API that the framework uses by default, and the objects that hold its request settings."""
        self.api, self.request_settings = api, settings

    def roles(self, tools_keyword: str = "tools", model: Value = None) -> Iterator[Role]:
        """One Role, or one for each key that picked its texts or tools. `model` is an id or a model object."""
        return assemble_roles(self, tools_keyword, model)


def _is_foreign(value: Value) -> bool:
    """Whether a library made it, as it does a toolkit."""
    value = root_of(value)
    return isinstance(value, External) or (isinstance(value, Instance) and not value.cls and not value.model)


def property_names(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from (
            str(name) for name in (*schema.get("properties", ()), *schema.get("enum", ())) if isinstance(name, str)
        )
        inner = (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties"))
        for part in (*schema.get("properties", {}).values(), *inner):
            yield from property_names(part)
