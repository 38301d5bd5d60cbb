"""The `mcp` SDK's low-level Server, whose handlers list the tools and dispatch the calls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.evaluate.core.state import BranchingSlot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Builtin, Instance, Value, or_default
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.probe import try_call
from toolint.model import Offer, Role, RoleKind, Text
from toolint.readers.builder.heap_tools import ANY_ERROR, Style
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.mcp.registration import SDK

_SERVER = SDK.cls("server.Server lowlevel.Server", "name version instructions", is_role=True)
_PARAMS = SDK.cls("CallToolRequestParams")
_LIST_TOOLS, _CALL_TOOL = BranchingSlot(), BranchingSlot()  # a server's decorated handlers


def _handler(name: str, slot: BranchingSlot) -> None:
    """1.x registers handlers by decorator; 2.x takes them as `on_...` arguments, with other signatures."""

    @_SERVER.method(name)
    def decorator(it: Interpreter, server: Instance, args: Args) -> Value:
        def register(it: Interpreter, inner: Args) -> Value:
            slot.assign(it, server, inner.get(0))
            return inner.get(0)

        return Builtin(name, register)


_handler("list_tools", _LIST_TOOLS)
_handler("call_tool", _CALL_TOOL)


def read(reading: Reading) -> Iterator[Role]:
    for server in reading.it.instances_of(_SERVER):
        with reading.at(server):
            yield from _read_server(RoleBuilder(reading, server, "mcp", reading.it.attribute(server, "name")))


def _read_server(builder: RoleBuilder) -> list[Role]:
    it = builder.it
    builder.kind = RoleKind.SERVER
    builder.sent_with("mcp")
    builder.prompt(builder.get("instructions"))
    lister = it.settle(or_default(_LIST_TOOLS.get(builder.subject), builder.get("on_list_tools")))

    def add_listed(function: Value) -> None:
        if not innermost(function):
            builder.gap("we found no handler that lists its tools")
            return
        listed = it.each(
            builder.call_back(function), lambda r: it.attribute(r, "tools") if isinstance(r, Instance) else r
        )
        builder.each(listed, builder.wire_tool)

    it.each(lister, add_listed)
    builder.changed(0, lambda offer: _with_results(builder, offer))
    return list(builder.roles("on_list_tools"))


def _with_results(builder: RoleBuilder, offer: Offer) -> Offer:
    it, name = builder.it, Text.plain(offer.tool.name)
    arguments = it.chosen_value("arguments")
    if inner := innermost(handler := it.settle(_CALL_TOOL.get(builder.subject))):
        trial, style = try_call(it, handler, name, arguments), Style(forwards=ANY_ERROR)
    elif inner := innermost(handler := it.settle(builder.get("on_call_tool"))):
        request = it.call(_PARAMS, name=name, arguments=arguments)
        trial, style = try_call(it, handler, it.chosen_value("context"), request), Style(forwards=("MCPError",))
    else:
        return offer
    return replace(offer, tool=builder.reading.with_results(offer.tool, trial, style, inner.span.file))


READER = Reader((SDK,), ("Server", "list_tools(@)", "call_tool(@)"), read)
