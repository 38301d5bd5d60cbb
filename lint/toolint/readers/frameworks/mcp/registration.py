"""How tools get onto an MCP server: `fastmcp` 2 to 4, and the `mcp` SDK's FastMCP (1.x) and MCPServer (2.x)."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import ListSlot, Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Dict,
    External,
    Instance,
    Object,
    Partial,
    Seq,
    Unknown,
    Value,
    last_name,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import TRUE, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_FUNCTION, TOOL_SCHEMA, Style, or_else, set_function
from toolint.readers.builder.tools import decorator, make_tool, schema_of
from toolint.syntax.documents import rendered

FASTMCP = Library("fastmcp", distributions=["fastmcp"])
SDK = Library("mcp", distributions=["mcp"])

_SDK_1 = Style(describe=docstrings.raw, dropped_types=("Context",), forwards=ANY_ERROR, lists_variadics=True)
_SDK_2 = replace(_SDK_1, forwards=("ToolError",))
_FASTMCP = Style(
    describe=docstrings.before_known_sections,
    argument_texts=("annotated", "field", "docstring"),
    dropped_types=("Context", "Depends", "CurrentContext", "CurrentFastMCP", "CurrentAccessToken", "Progress"),
    closed=True,
    forwards=ANY_ERROR,
)
# Up to 3.2.3, and so in all of 2.x, the whole docstring is the description, and none of it describes a parameter.
_PARSES_DOCSTRINGS = (3, 2, 4)
_OLDER_FASTMCP = replace(_FASTMCP, describe=docstrings.whole, argument_texts=("annotated", "field"))

PRIVATE_TABLE = "_tools"  # of the tool manager, by name
SERVER = Library().cls("Server", "name instructions", lists="tools transforms providers middleware", is_role=True)
_FAST_SERVER = FASTMCP.cls("FastMCP", base=SERVER)
SDK.cls("FastMCP", base=SERVER)
_SDK_2_SERVER = SDK.cls("MCPServer", "name title description instructions", base=SERVER)
_FAST_TOOL = FASTMCP.cls("Tool FunctionTool", base=TOOL)
_SDK_TOOL = SDK.cls("tools.Tool base.Tool", base=TOOL)
_TOOL_META = FASTMCP.cls("ToolMeta")  # what the standalone `@tool` leaves on a function
# These serve skills as resources, and list no tools.
_SKILL_HOSTS = ("Claude", "Codex", "Copilot", "Cursor", "Gemini", "Goose", "OpenCode", "VSCode")
RESOURCE_PROVIDER = FASTMCP.cls(
    " ".join(["SkillProvider SkillsDirectoryProvider", *(f"{host}SkillsProvider" for host in _SKILL_HOSTS)])
)
# Tools registered on an object that we lost track of.
STRAY = Library().cls("UnknownServer")

# What is registered on a server. A switch is a call of `enable`, `disable` or `remove_tool`.
TOOLS, PROMPTS, MOUNTS, SWITCHES = ListSlot(), ListSlot(), ListSlot(), ListSlot()
SWITCHES_BEFORE = Slot[int | None](None)  # of a tool: how many switches its server had when it was registered
_TOOL_OPTIONS = Slot[Args | None](None)  # of a function: the arguments of the standalone `@tool` on it


def _fastmcp_style(it: Interpreter) -> Style:
    return _OLDER_FASTMCP if it.dependencies.is_older_than("fastmcp", _PARSES_DOCSTRINGS) else _FASTMCP


def style_of(it: Interpreter, server: Instance) -> Style:
    style = _fastmcp_style(it) if server.is_a(_FAST_SERVER) else _SDK_2 if server.is_a(_SDK_2_SERVER) else _SDK_1
    masks = it.truth(it.attribute(server, "mask_error_details", False)) is TRUE
    return replace(style, forwards=("ToolError",)) if masks else style


def _new_tool(it: Interpreter, function: Value, args: Args, style: Style) -> Instance:
    hidden = [it.string(item.value) or "" for item in it.items(args.get(None, "exclude_args"))]
    name = args.get(0, "name", args.open.derived("['name']") if args.open else None)
    made = make_tool(it, function, replace(style, dropped_names=tuple(hidden)), name, args.get(2, "description"))
    made.attrs |= {
        "fn": function,
        "tags": args.get(None, "tags") or it.seq(),
        "enabled": args.get(None, "enabled", True),
        "version": args.get(None, "version"),
    }
    return made


def _switch_count(server: Instance) -> int:
    switches = SWITCHES.get(server)
    return len(switches.items) if switches else 0


def _keep_tool(it: Interpreter, server: Instance, tool: Value) -> None:
    if isinstance(tool, Instance):
        SWITCHES_BEFORE.set(tool, _switch_count(server))
    TOOLS.append(it, server, tool)


def _keep(it: Interpreter, server: Instance, attribute: str, value: Value) -> None:
    it.touch(server)
    if isinstance(kept := server.attrs.setdefault(attribute, it.seq()), Seq):
        containers.append(it, kept, value)


@SERVER.method("tool")
def _tool(it: Interpreter, server: Instance, args: Args) -> Value:
    def register(it: Interpreter, function: Value, args: Args) -> Value:
        _keep_tool(it, server, _new_tool(it, function, args, style_of(it, server)))
        return function

    if "name_or_fn" in args.keywords:
        args = args.after(args.keywords["name_or_fn"])
    return decorator(register)(it, args)


@SERVER.method("add_tool")
def _add_tool(it: Interpreter, server: Instance, args: Args) -> Value:
    def add(tool: Value) -> Value:
        if isinstance(tool, External):  # it may be a Tool, whose name is not its variable's
            tool = it.unknown(tool.name, f"`{tool.name}` is third-party code")
        if (marked := _TOOL_OPTIONS.get(tool.function if isinstance(tool, (Bound, Partial)) else tool)) is not None:
            tool = _new_tool(it, tool, marked, style_of(it, server))
        elif not isinstance(tool, Unknown) and not (isinstance(tool, Instance) and tool.is_a(TOOL)):
            rest = Args(args.positional[1:], args.keywords, args.span, args.open)
            tool = _new_tool(it, tool, rest, style_of(it, server))
        elif isinstance(tool, Unknown) and it.string(args.get(1, "name")):
            tool = _new_tool(it, tool, Args(args.positional[1:], args.keywords, args.span), style_of(it, server))
        _keep_tool(it, server, tool)
        return tool

    return it.each(args.get(0, "fn", args.get(None, "tool")), add)


@SERVER.method("prompt")
def _prompt(it: Interpreter, server: Instance, args: Args) -> Value:
    def register(it: Interpreter, function: Value, args: Args) -> Value:
        PROMPTS.append(it, server, function)
        return function

    return decorator(register)(it, args)


@SERVER.method("mount", "import_server")
def _mount(it: Interpreter, server: Instance, args: Args) -> None:
    first, second = args.get(0, "server"), args.get(1, "namespace", args.get(None, "prefix", args.open))
    child, prefix = (second, first) if it.is_string(first) else (first, second)  # before 2.9 the prefix came first
    MOUNTS.append(it, server, it.record(child=child, prefix=prefix, names=args.get(None, "tool_names")))


@SERVER.method("add_provider")
def _add_provider(it: Interpreter, server: Instance, args: Args) -> None:
    def add(provider: Value) -> None:
        if isinstance(provider, Instance) and provider.is_a(SERVER):
            _mount(it, server, args.with_arguments([provider], args.keywords))
        else:
            _keep(it, server, "providers", provider)

    it.each(args.get(0, "provider"), add)


FASTMCP.function("FastMCPProvider")(lambda _, args: args.get(0, "server"))  # it lists what its server does


def _switch(kind: str) -> None:
    @SERVER.method(kind)
    def switch(it: Interpreter, server: Instance, args: Args) -> Value:
        names = it.seq([args.get(0, "name")]) if kind == "remove_tool" else args.get(None, "names")
        # A rule that we can't match hides nothing, and may bring back anything.
        unclear = any(name in args.keywords for name in ("keys", "version"))
        if (components := args.get(None, "components")) is not None:
            unclear |= it.logic.contains(components, Text.plain("tool")) is not TRUE
        rule = it.record(
            on=kind == "enable",
            names=None if unclear else names,
            tags=None if unclear else args.get(None, "tags"),
            only=args.get(None, "only"),
            removal=_switch_count(server) if kind == "remove_tool" else None,
        )
        if kind == "enable" or not unclear:
            SWITCHES.append(it, server, rule)
        return server


for _kind in ("enable", "disable", "remove_tool"):
    _switch(_kind)
SERVER.method("add_transform")(lambda it, server, args: _keep(it, server, "transforms", args.get(0)))
SERVER.method("add_tool_transformation")(lambda it, server, args: _keep(it, server, "transforms", args.get(1)))
SERVER.method("add_middleware")(lambda it, server, args: _keep(it, server, "middleware", args.get(0)))
SERVER.getter("local_provider", "_tool_manager")(lambda _, server: server)


@SERVER.getter(PRIVATE_TABLE)
def _private_table(it: Interpreter, server: Instance) -> Value:
    """What is stored in it counts as registered. What it already holds is left unknown."""
    table = it.new(Dict())
    table.born, table.open = server.born, it.unknown(PRIVATE_TABLE)
    it.touch(server)
    server.attrs[PRIVATE_TABLE] = table
    return table


@SERVER.method("__init__")
def _start_later(it: Interpreter, server: Instance, args: Args) -> None:
    """A `lifespan` function may register tools when the server starts."""
    if (lifespan := innermost(given := server.attrs.get("lifespan"))) and it.leads_to_role(lifespan) and not it.probe:
        it.later.append((server, Partial(given, args.with_arguments([server], {}))))


@_FAST_SERVER.static("as_proxy", "from_openapi", "from_fastapi")
@FASTMCP.function("create_proxy")
def _generated_server(it: Interpreter, args: Args) -> Value:
    source = it.unknown("backend", "its tools come from another server or an API description at run time")
    return it.call(_FAST_SERVER, **{**args.keywords, "providers": it.seq([source])})


def _rest(args: Args) -> Args:
    return Args(args.positional[1:], args.keywords, args.span, args.open)


_FAST_TOOL.static("from_function")(lambda it, args: _new_tool(it, args.get(0, "fn"), _rest(args), _fastmcp_style(it)))
_SDK_TOOL.static("from_function")(lambda it, args: _new_tool(it, args.get(0, "fn"), _rest(args), _SDK_1))


@_FAST_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    function = it.attribute(tool, "run") if tool.cls else tool.attrs.get("fn")
    set_function(tool, function, _FASTMCP)
    TOOL_SCHEMA.set(tool, it.attribute(tool, "parameters", None))


@FASTMCP.function("tools.tool", "function_tool.tool")
@decorator
def _standalone_tool(it: Interpreter, function: Value, args: Args) -> Value:
    if isinstance(function, Object):
        it.touch(function)
        _TOOL_OPTIONS.set(function, args)
        name = args.get(0, "name")
        options = {"description": None, "tags": None, "annotations": None, **args.keywords, "name": name}
        function.attrs["__fastmcp__"] = it.create(_TOOL_META, **options)
    return function


@_FAST_TOOL.static("from_tool")
@FASTMCP.function("TransformedTool.from_tool")
def _from_tool(it: Interpreter, args: Args) -> Value:
    def transform(original: Value) -> Value:
        if not isinstance(original, Unknown) and not (isinstance(original, Instance) and original.is_a(TOOL)):
            original = _new_tool(it, original, Args([], {}, args.span), _fastmcp_style(it))
        name = or_else(it, args.get(1, "name"), lambda: it.attribute(original, "name"))
        description = or_else(it, args.get(None, "description"), lambda: it.attribute(original, "description"))
        function = TOOL_FUNCTION.get(original) if isinstance(original, Instance) else original
        made = make_tool(it, function, _fastmcp_style(it), name, description or Text())
        if isinstance(original, Instance) and args.get(None, "transform_fn") is None:
            schema = schema_of(it, original, _fastmcp_style(it))
            TOOL_SCHEMA.set(made, _transformed(it, schema, args.get(None, "transform_args")))
        else:
            TOOL_SCHEMA.set(made, it.unknown("schema"))
        return made

    return it.each(args.get(0, "tool"), transform)


def _transformed(it: Interpreter, schema: Any, changes: Value) -> Any:
    if not isinstance(schema, dict) or not isinstance(changes, Dict):
        return schema
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    for old, entry in changes.entries.items():
        change = entry.value.attrs if isinstance(entry.value, Instance) else {}
        part, was_required = dict(properties.pop(old, {})), old in required
        required = [name for name in required if name != old]
        if "description" in change:
            part["description"] = rendered(it.text(change["description"]))
        if it.truth(change.get("hide")) is not TRUE:
            properties[new := it.string(change.get("name")) or old] = part
            required += [new] if was_required and "default" not in change else []
    return schema | {"properties": properties, "required": required}


@SDK.shape("tool", "add_tool")
@FASTMCP.shape("tool", "add_tool")
def _stray_tool(it: Interpreter, callee: Unknown, args: Args) -> Value:
    receiver = last_name(callee.owner).lower()
    if it.probe or not any(word in receiver for word in ("mcp", "server", "app")):
        return MISSING
    holder = it.create(STRAY)
    return (_tool if callee.attribute == "tool" else _add_tool)(it, holder, args)
