"""LangChain's and LangGraph's ready-made agents.

Checked against langchain 1.7, langchain-classic 1.1, langgraph 1.3, langgraph-supervisor 0.0.31, langgraph-swarm 0.1.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Dict, Generic, Instance, Seq, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role, Text
from toolint.readers.builder.heap_tools import IS_BUILTIN, or_else, outline_schema
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.langchain.calls import HAS_FALLBACK, SENDS, mark_used, parts_of, read_calls
from toolint.readers.frameworks.langchain.library_middleware import ANTHROPIC
from toolint.readers.frameworks.langchain.messages import TEMPLATE, add_messages, content_text, fill
from toolint.readers.frameworks.langchain.middleware import apply_middleware
from toolint.readers.frameworks.langchain.tools import GRAPH, LIBRARY, MCP, add_tool, new_tool, runnable_as_tool

SUPERVISOR = Library("langgraph_supervisor", distributions=["langgraph-supervisor"])
SWARM = Library("langgraph_swarm", distributions=["langgraph-swarm"])

_CALLING_AGENTS = "create_tool_calling_agent create_openai_tools_agent create_openai_functions_agent"
_TEXT_AGENTS = "create_react_agent create_structured_chat_agent create_json_chat_agent create_xml_agent"

_AGENT = Library().cls("Agent", "model tools")
_CREATED = LIBRARY.cls("create_agent", base=_AGENT)
GRAPH.cls("create_react_agent", base=_AGENT)
_SUPERVISOR = SUPERVISOR.cls("create_supervisor", "agents", base=_AGENT)
_CLASSIC = LIBRARY.cls(_CALLING_AGENTS, "llm tools prompt", base=_AGENT)
_TEXT_AGENT = LIBRARY.cls(_TEXT_AGENTS, base=_CLASSIC)  # its tools are only listed in its prompt
_INITIALIZED = LIBRARY.cls("initialize_agent", "tools llm agent", base=_TEXT_AGENT)
_TOOL_STRATEGY = LIBRARY.cls("ToolStrategy", "schema")
_OTHER_STRATEGY = LIBRARY.cls("ProviderStrategy AutoStrategy", "schema")
_RUN = Library().cls("Run", "agent messages")
_DESTINATION = Slot[Value](None)  # of a handoff tool: the name of the agent that takes over

_AGENT.method("compile", "with_config", "with_retry")(lambda it, agent, args: agent)
_AGENT.method("as_tool")(runnable_as_tool)


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    for name in ("model", "llm"):
        mark_used(it, agent.attrs.get(name))
    # A later change to such a list is not seen.
    for name in filter(agent.attrs.__contains__, ("tools", "middleware", "agents")):
        agent.attrs[name] = containers.copy(it, agent.attrs[name])


@_AGENT.method(*SENDS)
def _run(it: Interpreter, agent: Instance, args: Args) -> Value:
    given = it.settle(args.get(0, "input"))
    if isinstance(given, Dict) and "messages" in given.entries:
        it.call(_RUN, agent, containers.copy(it, given.entries["messages"].value))
    return it.unknown("result", "it is the result of a run")


def _handoff(it: Interpreter, agent_name: Value, prefix: Value, name: Value = None, about: Value = None) -> Instance:
    def standard(option: Value) -> Value:
        spelt = it.string(option)
        cleaned = it.text(option) if spelt is None else Text.plain(re.sub(r"\s+", "_", spelt.strip()).lower())
        return it.text(or_else(it, prefix, lambda: Text.plain("transfer_to_"))) + cleaned

    asking = Text.plain("Ask agent '") + it.text(agent_name) + Text.plain("' for help")
    made = new_tool(
        it,
        or_else(it, name, lambda: it.each_spelling(agent_name, standard)),
        or_else(it, about, lambda: asking),
        outline_schema(""),
    )
    _DESTINATION.set(made, agent_name)
    IS_BUILTIN.set(made, about is None)
    return made


@SUPERVISOR.function("create_handoff_tool")
@SWARM.function("create_handoff_tool")
def _handoff_tool(it: Interpreter, args: Args) -> Value:
    agent_name, name = args.get(None, "agent_name", args.open), args.get(None, "name", args.open)
    return _handoff(it, agent_name, None, name, args.get(None, "description"))


@SUPERVISOR.function("create_forward_message_tool")
def _forward_tool(it: Interpreter, args: Args) -> Value:
    made = new_tool(it, Text.plain("forward_message"), None, outline_schema("from_agent*"))
    IS_BUILTIN.set(made, True)
    return made


def read(reading: Reading) -> Iterator[Role]:
    it, roles = reading.it, []
    agents = it.instances_of(_AGENT)
    names = {name for agent in agents if (name := it.string(agent.attrs.get("name")))}
    for agent in agents:
        with reading.at(agent):
            builder = RoleBuilder(
                reading, agent, "langchain", agent.attrs.get("supervisor_name", agent.attrs.get("name"))
            )
            builder.peers |= names
            roles += _read_agent(builder)
    return without_closing_calls([*roles, *read_calls(reading)])


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it, agent = builder.it, builder.subject
    model = builder.get("llm" if agent.is_a(_CLASSIC) else "model")
    for name in ("system_prompt", "prompt", "state_modifier", "messages_modifier"):
        if name in agent.attrs or (name == "prompt" and agent.open):
            it.each(builder.get(name), lambda prompt: _add_prompt(builder, prompt))
    options = it.settle(agent.attrs.get("agent_kwargs")) if agent.is_a(_INITIALIZED) else None
    for key, entry in options.entries.items() if isinstance(options, Dict) else ():
        if key in ("prefix", "suffix", "system_message", "format_instructions"):
            it.each(entry.value, lambda prompt: _add_prompt(builder, prompt))
    has_own_handoffs = False

    def add(tool: Value) -> None:
        nonlocal has_own_handoffs
        if _DESTINATION.is_set(tool):
            builder.peers.add(it.string(_DESTINATION.get(tool)) or "")
            has_own_handoffs = True
        metadata = tool.attrs.get("metadata") if isinstance(tool, Instance) else None
        has_own_handoffs |= isinstance(metadata, Dict) and any(
            "destination" in str(k).lower() for k in metadata.entries
        )
        add_tool(builder, tool)

    builder.each(builder.get("tools"), add)
    if agent.is_a(_SUPERVISOR) and not has_own_handoffs:
        prefix = builder.get("handoff_tool_prefix")
        builder.each(
            builder.get("agents"), lambda one: add_tool(builder, _handoff(it, it.attribute(one, "name"), prefix))
        )
    if agent.is_a(_CREATED):
        apply_middleware(builder, builder.get("middleware"))
    it.each(agent.attrs.get("response_format"), lambda output: add_output(builder, output))
    # An agent that has no prompt of its own is told what to do in the message that starts its run.
    roles = ("system",) if any(prompt.text.files() for prompt in builder.prompts) else ("system", "user", "human")
    for run in it.instances_of(_RUN):
        if run.attrs["agent"] is agent:
            it.under(run.born, partial(add_messages, builder, run.attrs["messages"], roles))
    # A loop that tries again starts each run with the same messages.
    builder.prompts = list({(each.text.flat, *each.text.pieces[:1]): each for each in builder.prompts}.values())
    builder.sent_with(None)
    bare = it.each(model, lambda one: parts_of(one)["model"])
    builder.has_fallback |= HAS_FALLBACK.get(it.settle(model))
    # No API checks the names of tools that are only listed in the prompt.
    return list(builder.roles(model=None if agent.is_a(_TEXT_AGENT) else bare))


def _add_prompt(builder: RoleBuilder, prompt: Value) -> None:
    it = builder.it
    if isinstance(prompt, Instance) and prompt.is_a(TEMPLATE):
        add_messages(builder, fill(it, prompt))
    elif innermost(prompt):
        add_messages(builder, builder.call_back(prompt, it.request_value("state")))
    elif isinstance(prompt, Instance) and not it.is_string(prompt):
        builder.prompt(it.attribute(prompt, "text"))
    else:
        builder.add_prompt(content_text(it, prompt))


def add_output(builder: RoleBuilder, output: Value) -> None:
    """A `response_format`. Unless the strategy is named, the model decides whether the schema becomes a tool."""
    strategy = output if isinstance(output, Instance) and output.model in (_TOOL_STRATEGY, _OTHER_STRATEGY) else None
    schema = builder.it.settle(strategy.attrs.get("schema") if strategy else output)
    if isinstance(schema, Seq) and schema.items:  # a prompt, then the schema
        schema = schema.items[-1].value
    builder.fields_are_words(schema)
    if strategy and strategy.is_a(_TOOL_STRATEGY):
        builder.each(builder.it.seq(_members(schema)), lambda member: add_tool(builder, member, is_answer=True))


def _members(schema: Value) -> list[Value]:
    return [one for part in schema.parameters for one in _members(part)] if isinstance(schema, Generic) else [schema]


LIBRARIES = (LIBRARY, GRAPH, MCP, ANTHROPIC, SUPERVISOR, SWARM)
_BUILDERS = ("create_agent", "create_supervisor", "initialize_agent", *_CALLING_AGENTS.split(), *_TEXT_AGENTS.split())
READER = Reader(LIBRARIES, (*_BUILDERS, *SENDS, "bind_tools", "with_structured_output", "LLMChain"), read)
