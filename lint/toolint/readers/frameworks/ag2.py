"""AG2, and AutoGen before 0.4: the package `autogen`. Checked against the source of ag2 0.14.

Group chats, handoffs and capabilities give an agent tools from outside, so its tool set always has a Gap.
"""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import ListSlot
from toolint.evaluate.core.values import Args, Builtin, Dict, Instance, Seq, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_FUNCTION, TOOL_SCHEMA, Style, or_else
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import fill_tool, make_tool
from toolint.readers.frameworks.catalogue import Reader

LIBRARY = Library("autogen", distributions=["ag2", "autogen", "pyautogen"])

_STYLE = Style(
    describe=docstrings.raw,
    argument_texts=("annotated", "field"),
    dropped_types=("ChatContext", "BaseContext", "ContextVariables", "Depends"),
    dropped_names=("context_variables",),
    forwards=ANY_ERROR,
)

_AGENT = LIBRARY.cls("ConversableAgent SwarmAgent", "name system_message", is_role=True)
LIBRARY.cls("AssistantAgent", "name system_message llm_config", base=_AGENT)
_PROXY = LIBRARY.cls("UserProxyAgent", "name", base=_AGENT)
_TOOL = LIBRARY.cls("Tool", base=TOOL)

_REGISTERED = ListSlot()  # an agent's tools from `register_for_llm` and `register_function`


@_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    given = (tool.attrs.get(key, tool.open) for key in ("func_or_tool", "name", "description"))
    fill_tool(it, tool, *_parts(it, *given))
    TOOL_SCHEMA.set(tool, tool.attrs.get("parameters_json_schema"))


def _parts(it: Interpreter, source: Value, name: Value, description: Value) -> tuple[Value, Style, Value, Value]:
    """What a tool is made of, when `source` is a function or another tool."""
    if not isinstance(source, Instance):
        return source, _STYLE, name, description
    return (
        TOOL_FUNCTION.get(source),
        _STYLE,
        or_else(it, name, lambda: it.attribute(source, "name")),
        or_else(it, description, lambda: it.attribute(source, "description")),
    )


def _made(it: Interpreter, source: Value, name: Value, description: Value) -> Value:
    if isinstance(source, Instance) and name is None and description is None:
        return source
    return make_tool(it, *_parts(it, source, name, description))


def _register(it: Interpreter, agent: Value, source: Value, args: Args) -> Value:
    name, description = args.get(None, "name", args.open), args.get(None, "description")
    made = it.each(source, lambda one: _made(it, one, name, description))

    def keep(caller: Value) -> None:
        if isinstance(caller, Instance) and caller.is_a(_AGENT):
            _REGISTERED.append(it, caller, made)

    it.each(agent, keep)
    return made


@LIBRARY.function("tools.tool", "tool.tool")
def _tool(it: Interpreter, args: Args) -> Value:
    name, description = args.get(0, "name", args.open), args.get(1, "description")
    return Builtin("tool", lambda it, inner: it.each(inner.get(0), lambda one: _made(it, one, name, description)))


@LIBRARY.function("register_function")
def _register_function(it: Interpreter, args: Args) -> None:
    _register(it, args.get(None, "caller"), args.get(0, "f", args.open), args)


@_AGENT.method("register_for_llm")
def _register_for_llm(it: Interpreter, agent: Instance, args: Args) -> Value:
    return Builtin("register_for_llm", lambda it, inner: _register(it, agent, inner.get(0), args))


@_AGENT.method("register_for_execution")
def _register_for_execution(it: Interpreter, agent: Instance, args: Args) -> Value:
    return Builtin("register_for_execution", lambda it, inner: inner.get(0))


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    agents = it.instances_of(_AGENT)
    names = {it.string(it.attribute(agent, "name")) or "" for agent in agents}
    for agent in agents:
        with reading.at(agent):
            builder = RoleBuilder(reading, agent, "ag2", it.attribute(agent, "name"))
            builder.peers |= names
            config = builder.get("llm_config")
            if config is not False and not (config is None and agent.is_a(_PROXY)):  # these never call a model
                yield from _read_agent(builder, config)


def _read_agent(builder: RoleBuilder, config: Value) -> list[Role]:
    it = builder.it
    builder.prompt(builder.get("system_message"))
    builder.words.add("TERMINATE")
    builder.gap("a group chat, a handoff or a capability can give an `autogen` agent tools that we don't see")
    functions = builder.get("functions")
    for tools in (functions if isinstance(functions, Seq) else it.seq([functions]), _REGISTERED.get(builder.subject)):
        builder.each(tools or it.seq(), lambda tool: builder.tool_or_function(tool, _STYLE))
    for key in ("tools", "functions"):
        if isinstance(config, Dict) and key in config.entries:
            builder.each(config.entries[key].value, builder.wire_tool)
    # A later registration replaces an earlier one of the same name.
    builder.offers[:] = {(offer.tool.name, offer.when): offer for offer in builder.offers}.values()
    return list(builder.roles("functions"))


READER = Reader(
    (LIBRARY,), ("ConversableAgent", "AssistantAgent", "SwarmAgent", "register_function", "register_for_llm"), read
)
