"""AutoGen AgentChat. Checked against autogen-agentchat 0.7.5."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Dict, Function, Instance, Seq, Value, span_of, variables_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import EMPTY, Offer, Role, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
    ANY_ERROR,
    IS_BUILTIN,
    TOOL,
    TOOL_SCHEMA,
    Style,
    or_else,
    outline_schema,
    set_function,
)
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import fill_tool, make_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.syntax.documents import Unresolved

LIBRARY = Library(
    "autogen_agentchat",
    "autogen_core",
    "autogen_ext",
    distributions=["autogen-agentchat", "autogen-core", "autogen-ext"],
)

_STYLE = Style(
    describe=docstrings.raw,
    argument_texts=("annotated",),
    dropped_names=("cancellation_token",),
    closed=True,
    forwards=ANY_ERROR,
)
_DEFAULT_PROMPT_TOKENS = 24
# What decides the tools of a request. The project may have replaced it.
_INTERNALS = ("_workbench", "_call_llm")

_AGENT = LIBRARY.cls(
    "AssistantAgent", "name model_client", lists="tools handoffs _handoff_tools _system_messages", is_role=True
)
_TEAM = LIBRARY.cls("Swarm RoundRobinGroupChat SelectorGroupChat MagenticOneGroupChat GraphFlow", "participants")
_HANDOFF = LIBRARY.cls("Handoff")
_TOOL = LIBRARY.cls("BaseTool BaseStreamTool", "args_type return_type name description", base=TOOL)
LIBRARY.cls("BaseToolWithState", "args_type return_type state_type name description", base=_TOOL)
_FUNCTION_TOOL = LIBRARY.cls("FunctionTool", "func description name", base=_TOOL)
_HTTP_TOOL = LIBRARY.cls("HttpTool", "name host port json_schema headers description", base=_TOOL)
_AGENT_TOOL = LIBRARY.cls("AgentTool", "agent", base=_TOOL)
_TEAM_TOOL = LIBRARY.cls("TeamTool", "team name description", base=_TOOL)
_WORKBENCH = LIBRARY.cls("StaticWorkbench StaticStreamWorkbench", "tools tool_overrides")
_MCP_WORKBENCH = LIBRARY.cls("McpWorkbench", "server_params tool_overrides")
LIBRARY.cls("ToolOverride")


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    # It keeps a list of its own, so only a later change to `_tools` counts.
    agent.attrs["_tools"] = it.each(
        agent.attrs.get("tools"), lambda tools: containers.copy(it, tools) if isinstance(tools, Seq) else tools
    )


@_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    schema = it.attribute(tool, "args_type", None) or Unresolved("its arguments can't be followed", tool.span)
    set_function(tool, it.attribute(tool, "run", None), _STYLE)
    TOOL_SCHEMA.set(tool, schema)


@_FUNCTION_TOOL.method("__init__")
def _init_function_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    function, name, description = (tool.attrs.get(key, tool.open) for key in ("func", "name", "description"))
    fill_tool(it, tool, function, _STYLE, name, description)


@_HTTP_TOOL.method("__init__")
def _init_http_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    TOOL_SCHEMA.set(tool, it.attribute(tool, "json_schema"))


@_TEAM_TOOL.method("__init__")
def _init_team_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    TOOL_SCHEMA.set(tool, outline_schema("task*"))


@_AGENT_TOOL.method("__init__")
def _init_agent_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    agent = it.attribute(tool, "agent")
    tool.attrs |= {"name": it.attribute(agent, "name"), "description": it.attribute(agent, "description", EMPTY)}
    TOOL_SCHEMA.set(tool, outline_schema("task*"))
    IS_BUILTIN.set(tool, True)  # what it says of the other agent's tools is not said to this one
    tool.variables += variables_of(agent)[:1]


@LIBRARY.function("LangChainToolAdapter")
def _adapt(it: Interpreter, args: Args) -> Value:
    def adapted(tool: Value) -> Value:
        return it.unknown(tool.name, "we can't follow this LangChain tool") if isinstance(tool, Function) else tool

    return it.each(args.get(0, "langchain_tool", args.open), adapted)


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    teams = [_members(reading, team) for team in it.instances_of(_TEAM)]
    for agent in it.instances_of(_AGENT):
        with reading.at(agent):
            builder = RoleBuilder(reading, agent, "autogen", it.attribute(agent, "name"))
            for member in (member for team in teams if agent in team for member in team):
                builder.peers |= {it.string(it.attribute(member, "name")) or "", *member.variables}
            yield from _read_agent(builder)


def _members(reading: Reading, team: Instance) -> list[Instance]:
    it = reading.it
    with reading.at(team):
        items = it.items(it.attribute(team, "participants"))
        return [member for item in items for _, member in it.options(item.value) if isinstance(member, Instance)]


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it, agent = builder.it, builder.subject
    builder.prompt(builder.get("system_message"))
    if "system_message" not in agent.attrs:
        builder.framework_tokens = _DEFAULT_PROMPT_TOKENS
    builder.words.add("TERMINATE")
    if agent.escaped:
        builder.unresolved(agent.escaped)
    if _replaces(agent, *_INTERNALS) or "_tools" not in agent.attrs:
        builder.gap("the project has its own way to list this agent's tools")
    _add_tools(builder, agent.attrs.get("_tools"))
    it.each(builder.get("workbench"), lambda given: _add_workbenches(builder, given))
    builder.each(builder.get("handoffs") or it.seq(), lambda handoff: _add_handoff(builder, handoff))
    _add_tools(builder, builder.get("_handoff_tools"))
    builder.fields_are_words(builder.get("output_content_type"))
    return list(builder.roles(model=builder.get("model_client")))


def _replaces(owner: Instance, *names: str) -> bool:
    return any(name in owner.attrs or (owner.cls and owner.cls.lookup(name) is not MISSING) for name in names)


def _add_tools(builder: RoleBuilder, tools: Value) -> None:
    def add(tool: Value) -> None:
        if isinstance(tool, Instance) and (tool.model is None or (tool.is_a(_TOOL) and _replaces(tool, "schema"))):
            builder.unresolved(tool)
        else:
            builder.tool_or_function(tool, _STYLE)

    builder.it.each(tools, lambda given: None if given is None else builder.each(given, add))


def _add_workbenches(builder: RoleBuilder, given: Value) -> None:
    if given is not None:
        builder.each(
            given if isinstance(given, Seq) else builder.it.seq([given]), lambda one: _add_workbench(builder, one)
        )


def _add_workbench(builder: RoleBuilder, workbench: Value) -> None:
    it = builder.it
    if not isinstance(workbench, Instance) or _replaces(workbench, "list_tools"):
        builder.unresolved(workbench)
    elif workbench.is_a(_MCP_WORKBENCH):
        names = {old: new for old, (new, _) in _overrides(builder, workbench).items()}
        builder.mcp_server(None, workbench.span, lambda name: names.get(name, name), workbench)
    elif workbench.is_a(_WORKBENCH):
        mark, overrides = builder.mark(), _overrides(builder, workbench)
        _add_tools(builder, it.attribute(workbench, "tools"))

        def described(offer: Offer) -> Offer:
            _, text = overrides.get(offer.tool.name, ("", None))
            return offer if text is None else replace(offer, tool=replace(offer.tool, description=text))

        builder.changed(mark, described)
        builder.renamed(mark, lambda name: overrides[name][0] if name in overrides else name)
    else:
        builder.unresolved(workbench)


def _overrides(builder: RoleBuilder, workbench: Instance) -> dict[str, tuple[str, Text | None]]:
    """The new name and description of each tool that the workbench changes."""
    it, found = builder.it, {}
    given = it.attribute(workbench, "tool_overrides", None)
    entries = containers.entries_of(it, given) if isinstance(given, Dict) else []
    for entry in entries:
        name, description = (it.attribute(entry.value, key, None) for key in ("name", "description"))
        old, new = it.string(entry.key), it.string(entry.key if name is None else name)
        if old and new and it.path.implies(entry.when):
            found[old] = (new, None if description is None else it.text(description))
    is_known = given is None or (isinstance(given, Dict) and not containers.unknown_entries(it, given))
    if not is_known or len(found) < len(entries):
        builder.gap("its workbench renames tools in a way that is known only at run time", workbench.span)
    return found


def _add_handoff(builder: RoleBuilder, handoff: Value) -> None:
    it = builder.it
    target, name, description = handoff, None, None
    if isinstance(handoff, Instance) and handoff.is_a(_HANDOFF):
        target, name, description = (it.attribute(handoff, key, None) for key in ("target", "name", "description"))
    elif not it.is_string(handoff):
        builder.unresolved(handoff)
        return

    def standard_name(spelling: Value) -> Value:
        spelt = it.string(spelling)
        builder.peers.add(spelt or "")
        return spelling if spelt is None else Text.plain(f"transfer_to_{spelt}".lower())

    standard = it.each_spelling(target, standard_name)
    about = or_else(it, description, lambda: Text.plain("Handoff to ") + it.text(target) + Text.plain("."))
    chosen = it.branch(it.truth(name), lambda: name, lambda: standard)
    made = make_tool(it, None, _STYLE, chosen, about, schema=outline_schema(""), is_builtin=description is None)
    made.span = span_of(handoff) or made.span
    builder.tool(made)


READER = Reader(
    (LIBRARY,),
    ("AssistantAgent", "Swarm", "RoundRobinGroupChat", "SelectorGroupChat", "MagenticOneGroupChat", "GraphFlow",
     "_tools.append"),
    read,
)  # fmt: skip
