"""LlamaIndex's agents and workflows. Checked against llama-index-core 0.14.26."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Instance, Seq, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, Condition, Kind, Role
from toolint.readers.builder.heap_tools import TOOL_FUNCTION
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import likely, read_request
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.llama_index.tools import FUNCTION_TOOL, LIBRARY, STYLE, add_tool

_REACT_PROMPT_TOKENS = 500
_HANDOFF_TOKENS = 130
# Before this version of llama-index-llms-ollama, the client's default context was a constant.
_ASKS_FOR_CONTEXT_SINCE, _OLD_CONTEXT = (0, 5, 6), 3900
_FIELDS = "name description system_prompt tools tool_retriever can_handoff_to llm"

_AGENT = LIBRARY.cls("FunctionAgent", _FIELDS, lists="tools", is_role=True)
_REACT_AGENT = LIBRARY.cls("ReActAgent ReActAgentWorker", base=_AGENT)
_CODE_AGENT = LIBRARY.cls("CodeActAgent", f"code_execute_fn {_FIELDS}", base=_AGENT)
# Removed in 0.13.
_OLD_AGENT = LIBRARY.cls(
    "OpenAIAgent OpenAIAgentWorker FunctionCallingAgent FunctionCallingAgentWorker", "tools llm", base=_AGENT
)
_WORKFLOW = LIBRARY.cls("AgentWorkflow", "agents initial_state root_agent")


class _Team(NamedTuple):
    workflow: Instance
    members: list[tuple[Condition, Instance]]
    is_open: bool  # it may have members that we can't see


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    def own(tools: Value) -> Value:
        return it.seq() if tools is None else containers.copy(it, tools) if isinstance(tools, Seq) else tools

    agent.attrs["tools"] = it.each(agent.attrs.get("tools"), own)


def _built(it: Interpreter, model: LibraryClass, args: Args, *positional: str) -> Value:
    keywords = dict(zip(positional, args.positional, strict=False)) | args.keywords
    keywords["tools"] = keywords.pop("tools_or_functions", keywords.get("tools", args.open))
    return it.apply(model, args.with_arguments([], keywords))


_REACT_AGENT.static("from_tools")(lambda it, args: _built(it, _REACT_AGENT, args, "tools", "tool_retriever", "llm"))
_OLD_AGENT.static("from_tools")(lambda it, args: _built(it, _OLD_AGENT, args, "tools", "tool_retriever", "llm"))


@_WORKFLOW.static("from_tools_or_functions")
def _workflow_of_one(it: Interpreter, args: Args) -> Value:
    """It is read as its agent, which then goes by the workflow's variable. A model without tool calls gets ReAct."""
    llm = likely(it, args.get(1, "llm"))[0]
    default = not _is_class(llm, "OpenAILike")
    calls = llm.attrs.get("is_function_calling_model", llm.open or default) if isinstance(llm, Instance) else True
    return _built(it, _REACT_AGENT if it.truth(calls) is FALSE else _AGENT, args, "tools", "llm", "system_prompt")


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    teams = [_team(reading, workflow) for workflow in it.instances_of(_WORKFLOW)]
    for agent in it.instances_of(_AGENT):
        with reading.at(agent):
            name = None if agent.open and "name" not in agent.attrs else it.attribute(agent, "name", None)
            yield from _read_agent(RoleBuilder(reading, agent, "llama-index", name), teams)


def _team(reading: Reading, workflow: Instance) -> _Team:
    it = reading.it
    with reading.at(workflow):
        items = it.items(it.attribute(workflow, "agents"))
        found = [(item.when & when, member) for item in items for when, member in it.options(item.value)]
    members = [(when, member) for when, member in found if isinstance(member, Instance)]
    return _Team(workflow, members, len(members) < len(found))


def _read_agent(builder: RoleBuilder, teams: list[_Team]) -> list[Role]:
    agent = builder.subject
    builder.prompt(builder.get("system_prompt"))
    if agent.escaped:
        builder.unresolved(agent.escaped)
    builder.each(builder.get("tools") or builder.it.seq(), lambda tool: _add_tool(builder, tool))
    builder.when(builder.get("tool_retriever"), lambda: builder.gap("its `tool_retriever` picks tools at run time"))
    _read_shared_settings(builder, agent)
    _add_handoff(builder, teams)
    if agent.is_a(_REACT_AGENT) or agent.is_a(_CODE_AGENT):
        builder.calls_as_code = True  # the tools are written into the prompt, and called in plain text
    else:
        builder.renamed(0, lambda name: re.sub(r"[^a-zA-Z0-9_-]", "_", name))
    if agent.is_a(_REACT_AGENT):
        builder.prompt(agent.attrs.get("context"))
        builder.framework_tokens = _REACT_PROMPT_TOKENS
        builder.words |= {"Thought", "Action", "Observation", "Answer"}
    elif agent.is_a(_CODE_AGENT):
        _add_template(builder, agent.attrs.get("code_act_system_prompt"))
        builder.peers.add("execute")
    builder.sent_with(None, _implied_settings(builder))
    return list(builder.roles(model=builder.get("llm")))


def _implied_settings(builder: RoleBuilder) -> Value:
    """Workflow agents stream. Ollama's client always sends a `num_ctx`, so the server's own setting never counts."""
    it = builder.it
    settings = {} if builder.subject.is_a(_OLD_AGENT) else {"stream": builder.get("streaming", True)}
    llm = likely(it, builder.get("llm"))[0]
    if _is_class(llm, "Ollama") and read_request(it, llm, None, ())[1].context is None:
        assert isinstance(llm, Instance)
        is_old = it.dependencies.is_older_than("llama-index-llms-ollama", _ASKS_FOR_CONTEXT_SINCE)
        is_default = is_old and not llm.open and not llm.attrs.keys() & {"context_window", "additional_kwargs"}
        settings["num_ctx"] = _OLD_CONTEXT if is_default else it.unknown("num_ctx", "it is the model's full context")
    return it.record(**settings)


def _is_class(value: Value, name: str) -> bool:
    if not isinstance(value, Instance):
        return False
    return name in (value.cls.foreign_names if value.cls else [value.type_name.rpartition(".")[2]])


def _add_tool(builder: RoleBuilder, tool: Value) -> None:
    if builder.subject.is_a(_CODE_AGENT):  # it is shown the functions themselves
        function = TOOL_FUNCTION.get(tool) if isinstance(tool, Instance) and tool.is_a(FUNCTION_TOOL) else tool
        if innermost(function) and not isinstance(function, Instance):
            builder.tool_or_function(function, STYLE)
            return
    add_tool(builder, tool)


def _add_template(builder: RoleBuilder, template: Value) -> None:
    if isinstance(template, Instance) and template.call:
        template = template.call.get(0, "template")
    builder.prompt(template)


def _read_shared_settings(builder: RoleBuilder, owner: Instance) -> None:
    """What both an agent and its workflow can have."""
    if owner.cls and any(owner.cls.lookup(name) is not MISSING for name in ("get_tools", "take_step")):
        builder.gap(f"`{owner.cls.name}` has its own way to list tools")
    builder.fields_are_words(owner.attrs.get("output_cls"))
    if state := owner.attrs.get("initial_state"):
        builder.words |= {builder.it.string(item.value) or "" for item in builder.it.items(state)}


def _add_handoff(builder: RoleBuilder, teams: list[_Team]) -> None:
    it, agent = builder.it, builder.subject
    allowed = builder.get("can_handoff_to")
    is_free = it.logic.is_none(allowed)
    own = [team for team in teams if any(member is agent for _, member in team.members)]
    offered = FALSE
    for team in own:
        _read_shared_settings(builder, team.workflow)
        for when, member in team.members:
            name = it.attribute(member, "name")
            builder.peers |= {it.string(name) or "", *member.variables}
            if member is not agent:
                offered |= when & (is_free if allowed is None else is_free | it.logic.contains(allowed, name))
    # It may have partners, or a whole workflow, that we did not see.
    if any(team.is_open for team in own or teams) or (not own and allowed is not None):
        unseen = it.fresh(Kind.UNCLEAR, "it has an agent to hand off to", "it has no agent to hand off to")
        offered |= unseen & (is_free | it.truth(allowed))
    if isinstance(allowed, Seq):
        builder.peers |= {it.string(item.value) or "" for item in it.items(allowed)}
    about = "Passes the conversation to another agent of the workflow."
    it.under(offered, lambda: builder.builtin("handoff", "to_agent* reason*", about, tokens=_HANDOFF_TOKENS))


READER = Reader(
    (LIBRARY,),
    ("FunctionAgent", "ReActAgent", "CodeActAgent", "AgentWorkflow", "from_tools", "from_tools_or_functions",
     "tools.append"),
    read,
)  # fmt: skip
