"""MCP servers. Checked against @modelcontextprotocol/sdk 1.32, @modelcontextprotocol/server 2.6 and fastmcp 4.20."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import BranchingSlot, ListSlot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Dict, Instance, Unknown, Value, last_name, or_default, root_of
from toolint.evaluate.script import members
from toolint.evaluate.script.builtins.zod import Schema, is_shape, is_zod_3
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.index.script.triggers import Trigger
from toolint.model import TRUE, Kind, Offer, Role, RoleKind, Text
from toolint.project.files import parent
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, Style
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, body_of, fill_tool, setting

SDK = Library("@modelcontextprotocol/sdk", "@modelcontextprotocol/server")
APPS = Library("@modelcontextprotocol/ext-apps")
FASTMCP = Library("fastmcp")
HANDLER = Library("mcp-handler", "@vercel/mcp-adapter")

_ANY_SERVER = Library().cls("AnyServer", is_role=True)
_LOW_LEVEL = SDK.cls("Server", base=_ANY_SERVER)
_SERVER = SDK.cls("McpServer", base=_ANY_SERVER)
_FAST = FASTMCP.cls("FastMCP EdgeFastMCP", base=_ANY_SERVER)
_REGISTERED = Library().cls("RegisteredTool", base=TOOL)
STYLE = Style(forwards=ANY_ERROR)

_TOOLS, _PROMPTS = ListSlot(), ListSlot()
_LISTER, _CALLER, _IS_ENABLED = BranchingSlot(), BranchingSlot(), BranchingSlot()
_HANDLERS = {
    "ListToolsRequestSchema": _LISTER,
    "tools/list": _LISTER,
    "CallToolRequestSchema": _CALLER,
    "tools/call": _CALLER,
}


@_ANY_SERVER.method("constructor")
def _construct(it: ScriptInterpreter, server: Instance, args: Args) -> None:
    instructions = setting(it, args.get(0), "instructions") if isinstance(args.get(0), Dict) else None
    server.attrs["name"] = setting(it, args.get(0), "name")
    server.attrs["instructions"] = setting(it, args.get(1), "instructions") or instructions


_SERVER.getter("server")(lambda _, server: server)  # the low-level one inside it, which has the same tools


@_ANY_SERVER.getter("tools")
def _listed(it: ScriptInterpreter, server: Instance) -> Value:
    def ask(lister: Value) -> Value:
        return setting(it, it.call_with_unknowns(lister), "tools") if lister is not None else None

    return it.each(or_default(_LISTER.get(server), None), ask)


@_ANY_SERVER.method("setRequestHandler")
def _set_handler(it: ScriptInterpreter, server: Instance, args: Args) -> None:
    if slot := _HANDLERS.get(it.string(args.get(0)) or last_name(args.get(0))):
        slot.assign(it, server, args.get(1))


def _register(
    it: ScriptInterpreter, server: Value, args: Args, name: Value, description: Value, schema: Value, function: Value
) -> Instance:
    made = it.allocate(_REGISTERED, args)
    fill_tool(made, name, description, listed_schema(it, schema, server), function, STYLE, "input")
    made.attrs["server"] = server
    if isinstance(server, Instance):
        _TOOLS.append(it, server, made)
        it.reward(made.span)
    return made


def listed_schema(it: ScriptInterpreter, schema: Value, server: Value = None) -> Value:
    """Version 1 of the SDK lists no properties for a schema that is more than an object."""
    if not isinstance(schema, Schema) or (isinstance(server, Instance) and server.is_a(_FAST)):
        return schema
    is_first = it.index.packages.version(parent(it.here.file), "@modelcontextprotocol/server") is None
    is_wrapped = schema.kind != "object" or schema.is_transformed or (schema.is_refined and is_zod_3(it, schema))
    return None if is_first and is_wrapped and schema.kind != "any" else schema


def _register_tool(it: ScriptInterpreter, server: Value, args: Args) -> Value:
    config = args.get(1)
    return _register(
        it,
        server,
        args,
        args.get(0, default=args.open),
        setting(it, config, "description"),
        setting(it, config, "inputSchema"),
        args.get(2),
    )


def _tool(it: ScriptInterpreter, server: Value, args: Args) -> Value:
    """`tool(name, description?, shape?, annotations?, handler)`."""
    rest = args.positional[1:-1]
    is_text = bool(rest) and any(isinstance(option, Text) for _, option in it.options(rest[0]))
    description = rest.pop(0) if is_text or (len(rest) > 1 and isinstance(rest[0], Unknown)) else None
    is_schema = bool(rest) and (not isinstance(rest[0], Dict) or is_shape(it, rest[0]))
    function = args.positional[-1] if args.positional else None
    return _register(
        it, server, args, args.get(0, default=args.open), description, rest[0] if is_schema else args.open, function
    )


def _add_tool(it: ScriptInterpreter, server: Value, args: Args, given: Value) -> Value:
    name, description = setting(it, given, "name"), setting(it, given, "description")
    made = _register(it, server, args, name, description, setting(it, given, "parameters"), body_of(it, given))
    if isinstance(given, Dict):
        made.span = given.span
        if "canAccess" in given.entries:
            _IS_ENABLED.set(
                made, merge(it.fresh(Kind.UNCLEAR, "the user may use it", "the user may not use it"), True, False)
            )
    return made


_SERVER.method("registerTool")(_register_tool)
_SERVER.method("tool")(_tool)
_FAST.method("addTool")(lambda it, server, args: it.each(args.get(0), partial(_add_tool, it, server, args)))
APPS.function("registerAppTool")(lambda it, args: _register_tool(it, args.get(0), args.without_first()))


@_FAST.method("addTools")
def _add_tools(it: ScriptInterpreter, server: Instance, args: Args) -> None:
    for when, given, _ in it.items(args.get(0)):
        it.under(when, partial(it.each, given, partial(_add_tool, it, server, args)))


@_FAST.method("removeTool", "removeTools")
def _remove_tools(it: ScriptInterpreter, server: Instance, args: Args) -> None:
    names = containers.collect(it, it.items(it.seq([given]) if it.is_string(given := args.get(0)) else given))
    if held := _TOOLS.get(server):
        containers.remove_where(it, held, (it.logic.contains(names, it.attribute(i.value, "name")) for i in held.items))


@SDK.shape("registerTool", "tool", "addTool")
def _on_a_stranger(it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    """A tool is registered with a server that we don't know."""
    if callee.attribute == "addTool":
        is_tool = isinstance(given := args.get(0), Dict) and "execute" in given.entries
        return _add_tool(it, callee.owner, args, given) if is_tool else MISSING
    if len(args.positional) < 2 or not innermost(args.positional[-1]):
        return MISSING
    return (_tool if callee.attribute == "tool" else _register_tool)(it, callee.owner, args)


SDK.shape("tasks.registerToolTask")(lambda it, callee, args: _register_tool(it, root_of(callee), args))
_REGISTERED.method("enable")(lambda it, made, _: _IS_ENABLED.assign(it, made, True))
_REGISTERED.method("disable", "remove")(lambda it, made, _: _IS_ENABLED.assign(it, made, False))


@_REGISTERED.method("update")
def _update(it: ScriptInterpreter, made: Instance, args: Args) -> None:
    for name in ("name", "description"):
        if (value := setting(it, args.get(0), name)) is not None:
            members.set_field(it, made, name, value)
    if (enabled := setting(it, args.get(0), "enabled")) is not None:
        _IS_ENABLED.assign(it, made, enabled)


@_ANY_SERVER.method("prompt", "registerPrompt", "addPrompt")
def _add_prompt(it: ScriptInterpreter, server: Instance, args: Args) -> Value:
    last = args.positional[-1] if args.positional else None
    _PROMPTS.append(it, server, setting(it, last, "load") if isinstance(last, Dict) else last)
    return it.unknown("prompt")


@HANDLER.function("createMcpHandler", "default")
def _create_handler(it: ScriptInterpreter, args: Args) -> Value:
    options = args.get(1)
    it.call(args.get(0), it.construct(_SERVER, args.with_arguments([setting(it, options, "serverInfo"), options], {})))
    return it.unknown("handler")


def read(reading: ScriptReading) -> Iterator[Role]:
    it = reading.it
    registered, servers = it.instances_of(_REGISTERED), it.instances_of(_ANY_SERVER)
    placed = {it.string(each.attrs["name"]) for each in registered if isinstance(each.attrs["server"], Instance)}
    strays = [each for each in registered if not isinstance(each.attrs["server"], Instance)]
    strays = [each for each in strays if (name := it.string(each.attrs["name"])) is None or name not in placed]
    if not servers and any(it.string(each.attrs["name"]) for each in strays):
        with reading.at(strays[0]):  # another package makes the server, and may add to it
            server = it.allocate(_SERVER, Args([], {}, strays[0].span))
            server.born, server.escaped = (
                TRUE,
                it.unknown("server", "we could not follow the code that makes its server"),
            )
    is_alone = len({it.string(each.attrs.get("name")) for each in servers}) <= 1
    return read_each(reading, _ANY_SERVER, "mcp", partial(_fill, set(registered), strays, is_alone))


def _fill(kept: set[Instance], strays: list[Instance], is_alone: bool, builder: ScriptBuilder) -> Iterable[Role]:
    """`strays` are the tools whose server we lost track of. Where there is only one server, they may be its."""
    it, server = builder.it, builder.subject
    builder.kind = RoleKind.SERVER
    builder.sent_with("mcp")
    builder.prompt(server.attrs.get("instructions"))
    builder.each(_listed(it, server), builder.any_tool)
    builder.changed(0, partial(_with_results, builder))
    # A function that was evaluated by itself and again through its callers has registered its tools twice.
    latest = {
        (item.value.span, it.text(item.value.attrs["name"]).flat, item.when): item
        for item in it.items(_TOOLS.get(server))
        if isinstance(item.value, Instance) and item.value in kept
    }
    is_unlisted = it.logic.is_none(or_default(_LISTER.get(server), None))  # a handler of its own has the last word
    for when, made, _ in latest.values():
        it.under(when & is_unlisted, partial(_offer, builder, made))
    for when, function, _ in it.items(_PROMPTS.get(server)):
        it.under(when, partial(_add_prompt_texts, builder, function))
    for made in (
        {it.string(each.attrs["name"]): each for each in strays}.values() if is_alone and is_unlisted is TRUE else ()
    ):
        it.under(it.fresh(Kind.UNCLEAR, "it is registered", "it is not registered"), partial(_offer, builder, made))
    if server.escaped:
        builder.unresolved(server.escaped)
    elif strays and not is_alone:
        builder.gap("a tool is registered here with a server that we could not follow", strays[0].span)
    elif not builder.offers and not builder.gaps:
        builder.gap("we found no tools of this server")
    return builder.roles()


def _offer(builder: ScriptBuilder, made: Value) -> None:
    it = builder.it
    if isinstance(made, Instance):
        enabled = it.truth(or_default(_IS_ENABLED.get(made), True))
        # Code that turns a tool off at the start nearly always turns it on later.
        if enabled is not TRUE and it.index.matching(r"\.enable\(\)|enabled: (?!false)", "enable"):
            enabled |= it.fresh(Kind.UNCLEAR, "it has been turned on", "it is still off")
        it.under(enabled, partial(builder.tool, made))


def _add_prompt_texts(builder: ScriptBuilder, function: Value) -> None:
    for outcome in builder.reading.trial(function).outcomes if innermost(function) else ():
        for text in (text for text in outcome.texts if outcome.raised is None and " " in text.flat):
            builder.add_prompt(text, "occasional")


def _with_results(builder: ScriptBuilder, offer: Offer) -> Offer:
    """Those of the low-level handler, when it is called for this tool."""
    it, handler = builder.it, builder.it.settle(_CALLER.get(builder.subject))
    if (inner := innermost(handler)) is None or offer.tool.results:
        return offer
    params = it.record(name=Text.plain(offer.tool.name), arguments=it.chosen_value("arguments"))
    request = it.record(params=params)
    params.open = request.open = it.chosen_value("request")
    trial = builder.reading.trial(handler, request)
    return replace(offer, tool=builder.reading.with_results(offer.tool, trial, STYLE, inner.span.file))


READER = ScriptReader(
    (SDK, APPS, FASTMCP, HANDLER),
    (
        *map(Trigger, ("EdgeFastMCP", "FastMCP", "McpServer", "createMcpHandler", "registerAppTool")),
        Trigger("Server", is_common=True),
        Trigger("setRequestHandler", r"\.", r"\(\s*(?:[\w.]*(?:ListTools|CallTool)|.tools/)"),
        Trigger("registerTool", r"\.", fewest_arguments=2),
        Trigger("tool", r"\.", r"\s*[(<]", fewest_arguments=2),
        *(Trigger(name, r"\.") for name in ("addTool", "addTools")),
    ),
    read,
)
