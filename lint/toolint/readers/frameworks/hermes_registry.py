"""Tools that Hermes Agent, or a plugin for it, registers in code. Checked against hermes-agent 0.19.0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Args, Instance, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import TRUE, Kind, Role, RoleKind, Text
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_SCHEMA, Style
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.readers.frameworks.catalogue import Reader

LIBRARY = Library()
_STYLE = Style(forwards=ANY_ERROR)
_TOOLSET = Slot[Value](None)  # the name of the toolset that a tool is registered in
_HAS_CHECK = Slot(False)  # a `check_fn` decides at run time whether the tool is offered


@LIBRARY.watch("register", "register_tool")
def _register(it: Interpreter, args: Args) -> None:
    """Watched rather than modelled, because in Hermes itself the registry is the project's own code."""
    schema, toolset = it.settle(args.get(2, "schema")), args.get(1, "toolset")
    if schema is None or toolset is None or args.get(3, "handler") is None:
        return

    def field(name: str) -> Value:
        return it.call(it.attribute(schema, "get"), Text.plain(name))

    made = make_tool(it, it.settle(args.get(3, "handler")), _STYLE, args.get(0, "name"), field("description") or Text())
    TOOL_SCHEMA.set(made, field("parameters") or {})
    _TOOLSET.set(made, toolset)
    _HAS_CHECK.set(made, args.get(4, "check_fn") is not None)


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    named: dict[str, Instance] = {}
    for tool in it.instances_of(TOOL):
        if _TOOLSET.is_set(tool) and (name := it.string(tool.attrs["name"])):
            named.setdefault(name, tool)
    if not named:
        return
    first = min(named.values(), key=lambda tool: tool.span)
    with reading.at(first), it.on_path(TRUE):
        builder = RoleBuilder(reading, first, "hermes", Text.plain("hermes"))
        for name, tool in named.items():
            # Each user switches toolsets on and off, and Hermes rewrites some descriptions to match.
            toolset = it.string(_TOOLSET.get(tool)) or name
            on = it.logic.test(("toolset", toolset), Kind.UNCLEAR, f"`{toolset}` is on", f"`{toolset}` is off")
            if _HAS_CHECK.get(tool):
                on &= it.fresh(Kind.UNCLEAR, "its check passes", "its check fails")
            it.under(on, partial(builder.tool, tool))
            builder.words.add(toolset)
        builder.gap("Hermes adds the tools of plugins and MCP servers at run time", kind="outside")
        yield from [replace(role, kind=RoleKind.SERVER) for role in builder.roles()]


READER = Reader((LIBRARY,), ("registry.register(handler)", "register_tool(handler)"), read)
