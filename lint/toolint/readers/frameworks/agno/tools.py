"""Agno's functions, the toolkits that users write, and its MCP clients. Checked against agno 3.1."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Bound, Dict, Instance, Seq, Unknown, Value, name_of
from toolint.evaluate.python import facts, subscripts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance
from toolint.model import FALSE, TRUE, Condition, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_FUNCTION, TOOL_SCHEMA, Style, or_else
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import decorator, fill_tool, make_tool

LIBRARY = Library("agno", distributions=["agno"])

_FUNCTION = LIBRARY.cls("Function", base=TOOL)
_TOOLKIT = LIBRARY.cls("Toolkit", "name")
_MCP_TOOLS = LIBRARY.cls("MCPTools MultiMCPTools", "command")

_REASONING_TOKENS = 440  # the instructions of `ReasoningTools`
_INJECTED = ("self", "agent", "team", "run_context", "images", "videos", "audios", "files")


def _prose(doc: Text) -> Text:
    """The first line and the rest lose the blank line between them."""
    text = docstrings.before_parsed_sections(doc)
    gap = re.match(r"([^\n]*\n)\s+", text.flat)
    return text.slice(0, gap.end(1)) + text.slice(gap.end()) if gap else text


_STYLE = Style(
    describe=_prose,
    argument_texts=("docstring", "field", "annotated"),
    dropped_types=("RunContext", "Agent", "Team"),
    dropped_names=_INJECTED,
    forwards=ANY_ERROR,
)
_EARLIER_STYLE = replace(_STYLE, dropped_names=(*_INJECTED, "session_state", "dependencies"))


def _style(it: Interpreter) -> Style:
    return _EARLIER_STYLE if it.dependencies.is_older_than("agno", (3, 0, 0)) else _STYLE


@_FUNCTION.method("__init__")
def _init_function(it: Interpreter, tool: Instance, args: Args) -> None:
    style, function = _style(it), args.get(None, "entrypoint")
    asked = [it.string(item.value) or "" for item in it.items(args.get(None, "user_input_fields"))]
    style = replace(style, dropped_names=(*style.dropped_names, *asked))  # the user fills these in, not the model
    if it.truth(args.get(None, "strict")) is TRUE:
        style = replace(style, all_required=True, closed=True)
    description = args.get(None, "description", Text() if function is None else None)
    fill_tool(it, tool, function, style, args.get(None, "name", args.open), description)
    TOOL_SCHEMA.set(tool, args.get(None, "parameters"))


def _tool(it: Interpreter, function: Value, args: Args) -> Value:
    return it.apply(_FUNCTION, args.with_arguments([], args.keywords | {"entrypoint": function}))


LIBRARY.function("tool")(decorator(_tool))


@_FUNCTION.static("from_callable")
def _from_callable(it: Interpreter, args: Args) -> Value:
    return it.call(_FUNCTION, entrypoint=args.get(0, "c"), name=args.get(1, "name"), strict=args.get(2, "strict"))


@_TOOLKIT.method("__init__")
def _init_toolkit(it: Interpreter, kit: Instance, args: Args) -> None:
    functions = it.record()
    functions.open = args.open
    tools = args.get(None, "tools", next((each for each in args.positional if isinstance(each, Seq)), it.seq()))
    kit.attrs |= {name: args.get(None, name) for name in ("include_tools", "exclude_tools", "instructions")}
    kit.attrs |= {"functions": functions, "async_functions": functions, "tools": tools}

    def register(*arguments: Value) -> Value:
        return it.call(it.attribute(kit, "register"), *arguments)

    def register_all() -> None:
        # The synchronous ones come last, since a plain run uses them.
        for when, pair, _ in it.items(args.get(None, "async_tools")):
            function, name = (subscripts.get_item(it, pair, index) for index in (0, 1))
            it.under(when, partial(register, function, name))
        for when, function, _ in it.items(tools):
            it.under(when, partial(register, function))

    it.under(it.truth(args.get(None, "auto_register", True)), register_all)


_TOOLKIT.method("get_functions", "get_async_functions")(lambda it, kit, args: it.attribute(kit, "functions"))


@_TOOLKIT.method("register")
def _register(it: Interpreter, kit: Instance, args: Args) -> None:
    functions = kit.attrs.get("functions")
    if not isinstance(functions, Dict):
        return

    def register(function: Value) -> None:
        is_tool = isinstance(function, Instance) and function.is_a(TOOL)
        if not is_tool and not innermost(function):
            lost = it.unknown("tools", f"we don't know which tool `{name_of(function)}` is")
            it.touch(functions)
            functions.open = function if isinstance(function, Unknown) else lost
            return
        own_name = it.attribute(function, "name") if is_tool else facts.declared_name(it, function)
        name = or_else(it, args.get(1, "name"), lambda: own_name)
        # A tool that the filter drops is made too, so that a mention of it is known for what it is.
        made = _bound(it, kit, function, name) if is_tool else make_tool(it, function, _style(it), name)
        containers.store(it, functions, name, made, _passes(it, kit, name))

    it.each(args.get(0, "function"), register)


def _bound(it: Interpreter, kit: Instance, tool: Value, name: Value) -> Instance:
    """A decorated method gets its `self` when a toolkit registers it."""
    assert isinstance(tool, Instance)
    function = TOOL_FUNCTION.get(tool)
    inner = innermost(function)
    takes_self = inner and not isinstance(function, Bound) and facts.signature_of(inner).positional[:1] == ("self",)
    made = copy_instance(it, tool, {"name": name})
    TOOL_FUNCTION.set(made, Bound(function, kit) if takes_self else function)
    return made


def _passes(it: Interpreter, kit: Instance, name: Value) -> Condition:
    included, excluded = (kit.attrs.get(key) for key in ("include_tools", "exclude_tools"))

    def holds(names: Value, default: bool) -> Condition:
        either = FALSE
        for when, option in it.options(names):
            either |= when & (it.truth(default) if option is None else it.logic.contains(option, name))
        return it.narrow(either)

    with it.filtering():
        return holds(included, True) & ~holds(excluded, False)


def add_tools(builder: RoleBuilder, tools: Value) -> Text:
    """Offers the tools, and returns the instructions that they add to the prompt."""
    it = builder.it
    notes: list[Text] = []

    def note(owner: Instance, by_default: bool) -> None:
        wanted = it.truth(owner.attrs.get("add_instructions", by_default))
        if text := builder.text(owner.attrs.get("instructions")):
            notes.append((text + Text.plain("\n")).only_when(it.path & wanted))

    def add(value: Value) -> None:
        if isinstance(value, Dict):
            builder.wire_tool(value)  # each model class rewrites it for its own API
        elif isinstance(value, Instance) and value.is_a(_TOOLKIT):
            _add_toolkit(builder, value, add)
            note(value, by_default=False)
        elif isinstance(value, Instance) and value.is_a(_MCP_TOOLS):
            _add_server(builder, value)
        else:
            builder.tool_or_function(value, _style(it))
            if isinstance(value, Instance) and value.is_a(TOOL):
                note(value, by_default=True)
            elif isinstance(value, Instance) and value.type_name.endswith(".ReasoningTools"):
                is_explained = it.truth(value.attrs.get("add_instructions")) is not FALSE
                builder.framework_tokens += _REASONING_TOKENS * is_explained

    builder.each(tools, add)
    return Text.concat(notes)


def _add_toolkit(builder: RoleBuilder, kit: Instance, add: Callable[[Value], None]) -> None:
    it = builder.it
    if kit.escaped:
        builder.unresolved(kit.escaped)
    builder.each(it.call(it.attribute(it.attribute(kit, "functions"), "values")), add)
    connect = innermost(it.attribute(kit, "connect"))
    lists_itself = kit.cls is not None and kit.cls.lookup("get_functions") is not MISSING
    if lists_itself or (connect and re.search(r"regist|functions|tools", it.source_of(connect))):
        builder.gap("a toolkit settles its tools only when it is used", kit.span)


def _add_server(builder: RoleBuilder, server: Instance) -> None:
    it = builder.it
    given = server.attrs.get("tool_name_prefix", server.open)
    prefix = "" if given is None else it.string(it.text(given) + Text.plain("_"))
    included = it.settle(server.attrs.get("include_tools"))
    if prefix is None or server.cls or not isinstance(included, Seq) or it.truth(included) is not TRUE:
        mark, is_one = builder.mark(), "Multi" not in server.type_name
        builder.mcp_server(None, server.span, (lambda name: f"{prefix}{name}") if prefix else None, is_one and server)
        builder.filtered(mark, lambda tool: _passes(it, server, Text.plain(tool.name)))
        if prefix is None or server.cls:
            builder.unfollowed(mark)
        return

    def offer(name: Value) -> None:
        if (spelt := it.string(name)) is None:
            builder.unresolved(name)
        else:
            aliases = (spelt,) if prefix else ()
            it.under(_passes(it, server, name), lambda: builder.builtin(prefix + spelt, aliases=aliases))

    builder.each(included, offer)
