"""Google's Agent Development Kit. Checked against google-adk 2.17."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from toolint.evaluate.core import splicing
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    External,
    Instance,
    Seq,
    Value,
    last_name,
    name_of,
    span_of,
    variables_of,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, Hole, Role, Text
from toolint.readers.builder.heap_tools import IS_BUILTIN, TOOL, TOOL_FUNCTION, TOOL_SCHEMA, Style, outline_schema
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import likely, with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import fill_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.syntax.documents import Unresolved
from toolint.wire.hosted import other_names

LIBRARY = Library("google.adk", distributions=["google-adk"])

STYLE = Style(dropped_names=("tool_context",), dropped_types=("ToolContext", "Context"))
# By the library's own name for it: the name that the model sees, and its parameters. None is no tool at all.
BUILT_INS: dict[str, tuple[str, str | None] | None] = {
    "BuiltInCodeExecutor": ("code_execution", None),
    "GoogleSearchTool": ("google_search", None),
    "LoadArtifactsTool": ("load_artifacts", "artifact_names"),
    "LoadMemoryTool": ("load_memory", "query*"),
    "UrlContextTool": ("url_context", None),
    "VertexAiSearchTool": ("vertex_ai_search", None),
    "built_in_code_execution": ("code_execution", None),
    "enterprise_web_search": ("enterprise_web_search", None),
    "exit_loop": ("exit_loop", ""),
    "get_user_choice": ("get_user_choice", "options*"),
    "google_maps_grounding": ("google_maps", None),
    "google_search": ("google_search", None),
    "load_artifacts": ("load_artifacts", "artifact_names"),
    "load_memory": ("load_memory", "query*"),
    "load_web_page": ("load_web_page", "url*"),
    "request_input": ("adk_request_input", None),
    "transfer_to_agent": ("transfer_to_agent", "agent_name* transfer_reason"),
    "url_context": ("url_context", None),
    "ExampleTool": None,
    "PreloadMemoryTool": None,
    "preload_memory": None,
}
# What `bypass_multi_tools_limit` turns these into.
_BESIDE_OTHER_TOOLS = {
    "GoogleSearchTool": ("google_search_agent", "request*"),
    "VertexAiSearchTool": ("discovery_engine_search", "query*"),
}
# Ids for which ADK picks a class that describes the tools in the prompt.
_GEMMA_IDS = r"gemma-(?!4)|ollama/gemma3"
_STATE_KEY = re.compile(r"(?<![$\\{])\{+((?:\w+[:.])?[A-Za-z_]\w*)\??\}+")

BASE_AGENT = LIBRARY.cls("BaseAgent SequentialAgent LoopAgent ParallelAgent RemoteA2aAgent", lists="sub_agents")
AGENT = LIBRARY.cls("LlmAgent Agent", base=BASE_AGENT, lists="tools", is_role=True)
_BASE_TOOL = LIBRARY.cls("BaseTool", "name description", base=TOOL)
_FUNCTION_TOOL = LIBRARY.cls("FunctionTool AuthenticatedFunctionTool", "func", base=_BASE_TOOL)
_LONG_RUNNING_TOOL = LIBRARY.cls("LongRunningFunctionTool", base=_FUNCTION_TOOL)
_AGENT_TOOL = LIBRARY.cls("AgentTool", "agent", base=_BASE_TOOL)
_RETRIEVAL = LIBRARY.cls("VertexAiRagRetrieval FilesRetrieval LlamaIndexRetrieval", base=_BASE_TOOL)
_ADAPTER = LIBRARY.cls("LangchainTool CrewaiTool", "tool", base=_BASE_TOOL)
_TOOLSET = LIBRARY.cls("BaseToolset")
MCP_TOOLSET = LIBRARY.cls("McpToolset MCPToolset", base=_TOOLSET)
_SERVER_TOOLS = Library().cls("ServerTools", "toolset")  # all that an MCP toolset lists
_WRAPPED_AGENT = Slot[Value](None)  # of an AgentTool
LIBRARY.function("inject_session_state")(lambda it, args: _with_state_holes(it, it.text(args.get(0)), set()))


@_BASE_TOOL.method("__init__")
def _init_base_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    is_retrieval = tool.is_a(_RETRIEVAL)
    TOOL_SCHEMA.set(tool, outline_schema("query*") if is_retrieval else Unresolved("it is declared in code", tool.span))
    if tool.cls and tool.cls.lookup("run_async") is not MISSING:
        TOOL_FUNCTION.set(tool, it.attribute(tool, "run_async"))
    if tool.is_a(_ADAPTER):
        for name in ("name", "description"):
            tool.attrs.setdefault(name, it.attribute(tool.attrs.get("tool"), name))


@_FUNCTION_TOOL.method("__init__")
def _init_function_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    fill_tool(it, tool, it.settle(tool.attrs.get("func")), STYLE, None, None)
    description = it.text(tool.attrs["description"])
    if description and tool.is_a(_LONG_RUNNING_TOOL):  # a hole, so that no rule judges the framework's words
        note = Hole("note on long-running tools", "the framework adds it")
        tool.attrs["description"] = description + Text.plain("\n\n") + Text.unknown(note)


@_AGENT_TOOL.method("__init__")
def _init_agent_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    agent = tool.attrs.get("agent")
    fill_tool(it, tool, None, STYLE, it.attribute(agent, "name"), it.attribute(agent, "description", None) or Text())
    TOOL_SCHEMA.set(tool, it.attribute(agent, "input_schema", None) or outline_schema("request*"))
    _WRAPPED_AGENT.set(tool, agent)
    tool.variables += variables_of(agent)[:1]


@_TOOLSET.method("_is_tool_selected")
def _is_selected(it: Interpreter, toolset: Instance, args: Args) -> Value:
    tool, context = args.get(0, "tool"), args.get(1, "readonly_context")

    def passes(allowed: Value) -> Value:
        if isinstance(allowed, Seq) and allowed.items:
            return boolean(it.logic.contains(allowed, it.attribute(tool, "name")))
        return True if it.truth(allowed) is FALSE else it.call(allowed, tool, context)

    return it.each(toolset.attrs.get("tool_filter", toolset.open), passes)


@MCP_TOOLSET.method("get_tools")
def _listed_tools(it: Interpreter, toolset: Instance, args: Args) -> Value:
    return it.seq([it.call(_SERVER_TOOLS, toolset)])


@AGENT.method("clone")
def _clone(it: Interpreter, agent: Instance, args: Args) -> Value:
    return it.call(it.attribute(agent, "model_copy"), update=args.get(0, "update"))


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    everyone = it.instances_of(BASE_AGENT)
    parents = {child: agent for agent in everyone for child in _children(it, agent)}
    wrapped = {_WRAPPED_AGENT.get(tool) for tool in it.instances_of(_AGENT_TOOL)} - parents.keys()
    peers = {name for agent in everyone if agent not in wrapped for name in _names(it, agent)}
    in_trees = {name for agent in (*parents, *parents.values()) for name in _names(it, agent)}
    as_tools = {name for agent in everyone if agent in wrapped for name in _names(it, agent)}
    state_keys = {it.string(agent.attrs.get("output_key")) or "" for agent in everyone}
    for agent in it.instances_of(AGENT):
        with reading.at(agent):
            builder = RoleBuilder(reading, agent, "google-adk", it.attribute(agent, "name"))
            builder.peers, builder.words = set(peers), set(state_keys)
            _read_agent(builder, parents)
            if any(offer.tool.name in as_tools for offer in builder.offers):
                # No transfer reaches an agent outside every tree, so this one could only have it as a tool.
                builder.peers -= peers - in_trees - set(_names(it, agent))
            builder.sent_with("gemini", builder.get("generate_content_config"))
            model = builder.get("model")
            roles = list(builder.roles(model=model))
            is_gemma = re.match(_GEMMA_IDS, it.string(likely(it, model)[0]) or "")
            yield from with_tools_travelling(roles, "prompt") if is_gemma else roles


def _sub_agents(it: Interpreter, agent: Instance) -> list[Value]:
    return [option for item in it.items(agent.attrs.get("sub_agents")) for _, option in it.options(item.value)]


def _children(it: Interpreter, agent: Instance) -> list[Instance]:
    return [child for child in _sub_agents(it, agent) if isinstance(child, Instance)]


def _names(it: Interpreter, agent: Instance) -> list[str]:
    return [it.string(agent.attrs.get("name")) or "", *agent.variables]


def _read_agent(builder: RoleBuilder, parents: dict[Instance, Instance]) -> None:
    it, agent = builder.it, builder.subject
    root, seen = agent, set()
    while root in parents and root not in seen:
        seen.add(root)
        root = parents[root]
    builder.prompt(it.each(builder.get("static_instruction"), lambda text: _content(it, text)))
    for instruction in (it.attribute(root, "global_instruction", None), builder.get("instruction")):
        text = builder.text(instruction, it.request_value("context"))
        builder.add_prompt(text if innermost(instruction) else _with_state_holes(it, text, builder.words))
    if builder.subject.escaped:
        builder.unresolved(builder.subject.escaped)
    builder.each(builder.get("tools"), lambda tool: _add_tool(builder, tool))
    if last_name(executor := builder.get("code_executor")).startswith("BuiltInCodeExecutor") and isinstance(
        executor, Instance
    ):
        _add_tool(builder, executor)
    _add_delegation(builder, parents.get(agent))
    builder.fields_are_words(builder.get("output_schema"))
    if it.truth(builder.get("output_schema")) is not FALSE:
        builder.words.add("set_model_response")  # a tool with some models only
    for callback in (builder.get("before_model_callback"), builder.get("before_agent_callback")):
        for each in _callbacks(it, callback):
            if (function := innermost(each)) and re.search(r"\.(append_)?tools", it.source_of(function)):
                builder.gap("a callback changes its tools at run time", function.span)


def _callbacks(it: Interpreter, value: Value) -> Iterator[Value]:
    for _, option in it.options(value):
        for each in [item.value for item in option.items] if isinstance(option, Seq) else [option]:
            yield from (callback for _, callback in it.options(each))


def _content(it: Interpreter, content: Value) -> Value:
    """The text of a `types.Content`."""
    if not isinstance(content, Instance):
        return content
    text_of_part = Builtin("text", lambda it, args: it.attribute(args.get(0), "text"))
    return it.call(it.external("builtins.map"), text_of_part, it.attribute(content, "parts"))


def _with_state_holes(it: Interpreter, text: Text, keys: set[str]) -> Text:
    def fill(match: re.Match[str]) -> Text:
        keys.add(re.split("[:.]", match[1])[-1])
        return Text.unknown(Hole(match[1], "it comes from the session's state"))

    return splicing.substitute(it, text, _STATE_KEY, fill)


def _add_tool(builder: RoleBuilder, tool: Value) -> None:
    if isinstance(tool, Instance) and tool.is_a(_FUNCTION_TOOL) and isinstance(tool.attrs.get("func"), External):
        tool = tool.attrs["func"]
    is_foreign = isinstance(tool, External) or (isinstance(tool, Instance) and not tool.cls and not tool.model)
    kind = tool.type_name.rpartition(".")[2] if isinstance(tool, Instance) else last_name(tool).removesuffix("_tool")
    origin = tool.type_name if isinstance(tool, Instance) else name_of(tool)
    if is_foreign and kind in BUILT_INS and LIBRARY.owns(origin):
        bypasses = (
            isinstance(tool, Instance) and builder.it.truth(tool.attrs.get("bypass_multi_tools_limit")) is not FALSE
        )
        if bypasses and kind in _BESIDE_OTHER_TOOLS and _may_have_other_tools(builder):
            default, parameters = _BESIDE_OTHER_TOOLS[kind]
            given = tool.attrs.get("name") if isinstance(tool, Instance) and kind == "VertexAiSearchTool" else None
            if name := default if given is None else builder.it.string(given):
                builder.builtin(name, parameters)
            else:
                builder.gap("the name of its search tool is known only at run time", span_of(tool))
            builder.words |= {"google_search", "vertex_ai_search"}
        elif entry := BUILT_INS[kind]:
            builder.builtin(*entry, aliases=(kind,), other_names=other_names(entry[0]))
            builder.peers |= other_names(entry[0])
    elif kind == "SkillToolset":
        for name in ("list_skills", "load_skill", "load_skill_resource"):
            builder.builtin(name)
        builder.gap("a skill may bring tools of its own", span_of(tool))
    elif isinstance(tool, Instance) and tool.is_a(_SERVER_TOOLS) and isinstance(tool.attrs["toolset"], Instance):
        _add_listed(builder, tool.attrs["toolset"])
    elif isinstance(tool, Instance) and (tool.is_a(_TOOLSET) or kind.endswith("Toolset")):
        _add_toolset(builder, tool)
    else:
        builder.tool_or_function(tool, STYLE)


def _may_have_other_tools(builder: RoleBuilder) -> bool:
    it = builder.it
    is_child = any(builder.subject in _children(it, agent) for agent in it.instances_of(AGENT))
    return is_child or len(it.items(builder.get("tools"))) > 1 or bool(it.items(builder.get("sub_agents")))


def _add_toolset(builder: RoleBuilder, toolset: Instance) -> None:
    it, mark = builder.it, builder.mark()
    if toolset.cls and toolset.cls.lookup("get_tools") is not MISSING:
        builder.each(builder.call_back(it.attribute(toolset, "get_tools")), lambda tool: _add_tool(builder, tool))
    else:
        _add_listed(builder, toolset)
    prefix = toolset.attrs.get("tool_name_prefix", toolset.open)
    if spelt_prefix := it.string(prefix):
        builder.renamed(mark, lambda name: f"{spelt_prefix}_{name}")
    elif it.truth(prefix) is not FALSE:
        builder.unfollowed(mark)
        builder.gap("the prefix of its tools is known only at run time", toolset.span)


def _add_listed(builder: RoleBuilder, toolset: Instance) -> None:
    """The tools of one of the library's toolsets, after its filter and before its prefix."""
    it, mark = builder.it, builder.mark()
    allowed = it.settle(toolset.attrs.get("tool_filter"))
    if isinstance(allowed, Seq) and allowed.items:  # an empty filter keeps everything
        builder.each(
            allowed, lambda name: builder.builtin(spelt) if (spelt := it.string(name)) else builder.unresolved(name)
        )
    elif toolset.is_a(MCP_TOOLSET):
        builder.mcp_server(None, toolset.span, parameters=toolset)
        if toolset.cls or toolset.open or it.truth(allowed) is not FALSE:
            builder.unfollowed(mark)
    else:
        builder.unresolved(toolset)


def _is_called_as_tool(it: Interpreter, agent: Value) -> bool:
    return isinstance(agent, Instance) and it.string(agent.attrs.get("mode")) in ("task", "single_turn")


def _add_child_as_tool(builder: RoleBuilder, child: Value) -> None:
    made = builder.it.create(_AGENT_TOOL, child)
    IS_BUILTIN.set(made, True)
    builder.tool(made)


def _add_delegation(builder: RoleBuilder, parent: Instance | None) -> None:
    it, targets = builder.it, FALSE
    for item in it.items(builder.get("sub_agents")):
        child = it.settle(item.value)
        name = it.string(it.attribute(child, "name"))
        if name and _is_called_as_tool(it, child):
            it.under(item.when, partial(_add_child_as_tool, builder, child))
        else:
            targets |= item.when
            if item.many or name is None:
                builder.gap("not all of its sub-agents are known", span_of(child))
    mode = it.string(builder.get("mode"))
    if mode == "task":
        builder.builtin("finish_task")
    elif parent and parent.is_a(AGENT) and mode != "single_turn":
        targets |= ~it.truth(builder.get("disallow_transfer_to_parent"))
        if any(peer is not builder.subject and not _is_called_as_tool(it, peer) for peer in _sub_agents(it, parent)):
            targets |= ~it.truth(builder.get("disallow_transfer_to_peers"))
    if not any(offer.tool.name == "transfer_to_agent" for offer in builder.offers):
        it.under(
            targets,
            lambda: builder.builtin("transfer_to_agent", "agent_name*", "Hands the conversation to another agent."),
        )


READER = Reader(
    (LIBRARY,), ("Agent", "LlmAgent", "SequentialAgent", "LoopAgent", "ParallelAgent", "tools.append"), read
)
