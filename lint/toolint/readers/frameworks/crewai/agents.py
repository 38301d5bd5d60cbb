"""CrewAI, where a role is an agent at work on one task. Checked against crewai 1.15."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from toolint.evaluate.core import splicing
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import MISSING, Dict, Instance, Value, name_of, span_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Condition, Kind, Role, Text, any_of
from toolint.model.request import ToolsTravel
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import read_request, with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.crewai.objects import (
    AGENT,
    CREW,
    IS_FILTERED,
    LIBRARY,
    MCP_SERVER,
    RUN,
    STYLE,
    TASK,
    TOOL_CLASS,
    UNREAD_CONFIG,
    complete_tool,
    wire_name,
)

_MANAGER = "Crew Manager"
_AGENT_TOKENS, _TASK_TOKENS, _MANAGER_TOKENS, _DELEGATION_TOKENS = 10, 35, 102, 160
_DELEGATION = {
    "Delegate work to coworker": "task* context* coworker*",
    "Ask question to coworker": "question* context* coworker*",
}
_DELEGATES_BY_DEFAULT_BEFORE = (0, 60, 0)
_SENDS_TOOLS_SINCE = (1, 9, 0)
# The prefixes of local models that CrewAI calls without LiteLLM, and since when it then falls back on a refusal.
_OWN_CLIENTS, _OWN_CLIENTS_SINCE = ("openai", "hosted_vllm", "ollama", "ollama_chat"), (1, 15, 0)
_PLACEHOLDER = r"\{([A-Za-z_][\w-]*)\}"


class _Job(NamedTuple):
    agent: Instance | None  # None for the built-in manager, or for an agent that we could not follow
    task: Instance | None = None
    crew: Instance | None = None
    when: Condition = TRUE
    manages: bool = False


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    with it.unconditionally():
        jobs = list(_jobs(it))
    has_stray_tools = any(job.agent is None and not job.manages and _lists_tools(job.task) for job in jobs)
    for job in jobs:
        subject = job.task or job.agent
        assert subject is not None
        with reading.at(subject):
            if (path := it.path & job.when) is FALSE:
                continue
            it.path = path
            builder = RoleBuilder(reading, subject, "crewai", _name(it, job))
            if job.task is None and has_stray_tools and not _runs(it, subject):
                builder.gap("we can't tell which tasks it is given, and a task's tools replace its own")
            yield from _read_job(builder, job)


def _lists_tools(task: Instance | None) -> bool:
    return task is not None and task.call is not None and task.call.get(None, "tools") is not None


def _instances(it: Interpreter, value: Value) -> list[tuple[Condition, Instance | None]]:
    return [(when, one if isinstance(one, Instance) and one.is_a(AGENT) else None) for when, one in it.options(value)]


def _members(it: Interpreter, crew: Instance, field: str) -> list[Value]:
    return [one for item in it.items(it.attribute(crew, field, None)) for _, one in it.options(item.value)]


def _runs(it: Interpreter, target: Instance | None) -> list[Instance]:
    """Where an agent or a crew is started, also as another object built by the same line."""
    return [run for run in it.instances_of(RUN) if target and span_of(run.attrs["target"]) == target.span]


def _jobs(it: Interpreter) -> Iterator[_Job]:
    crews: dict[int, list[Instance]] = {}
    for crew in it.instances_of(CREW):
        for member in {id(one) for field in ("agents", "tasks") for one in _members(it, crew, field)}:
            crews.setdefault(member, []).append(crew)

    def in_use(model: LibraryClass, field: str) -> list[Instance]:
        """Where a function's object was seen in a crew, a call of that function on its own adds nothing."""
        marks = {one: (one.span, it.text(it.attribute(one, field, None)).flat) for one in it.instances_of(model)}
        seen = {mark for one, mark in marks.items() if id(one) in crews}
        return [one for one, mark in marks.items() if id(one) in crews or mark not in seen or _runs(it, one)]

    jobs = []
    for task in in_use(TASK, "description"):
        homes: Sequence[Instance | None] = crews.get(id(task)) or (None,)
        for home in homes:
            is_led = it.logic.equal(it.attribute(home, "process", None), Text.plain("hierarchical"))
            for field, owner, within in (("agent", task, ~is_led), ("manager_agent", home, is_led)):
                for when, agent in _instances(it, it.attribute(owner, field, None)) if within is not FALSE else ():
                    jobs.append(_Job(agent, task, home, within & when, manages=owner is home))
    yield from jobs
    busy = {job.agent for job in jobs}
    for agent in in_use(AGENT, "role"):
        if _runs(it, agent) or agent not in busy:
            yield _Job(agent, crew=next(iter(crews.get(id(agent), ())), None))


def _name(it: Interpreter, job: _Job) -> Value:
    if job.agent is None:
        return Text.plain(_MANAGER) if job.manages else None
    return Text.plain(it.string(it.attribute(job.agent, "role", None)) or _label(job.agent))


def _label(made: Instance) -> str:
    return next(iter([*made.variables[:1], *(call.function.name for call in made.callers[-1:])]), "")


def _read_job(builder: RoleBuilder, job: _Job) -> list[Role]:
    it, agent, task = builder.it, job.agent, job.task
    _add_texts(builder, job)
    own = it.attribute(task, "tools", None)
    has_own = it.truth(own)
    it.under(has_own, lambda: builder.each(own, lambda tool: _add_tool(builder, tool)))
    if agent:
        it.under(~has_own, lambda: builder.each(it.attribute(agent, "tools"), lambda tool: _add_tool(builder, tool)))
    elif not job.manages or it.attribute(job.crew, "manager_agent", None) is not None:
        builder.gap("we can't tell which agent does this task")
    builder.renamed(0, wire_name)
    _number_namesakes(builder)
    _add_implicit_tools(builder, job)
    for owner in (agent, task, job.crew if job.crew and job.crew.open else None):
        if owner and (unknown := owner.escaped or owner.open or UNREAD_CONFIG.get(owner)):
            builder.unresolved(unknown)
    if job.manages and job.crew:
        _note_tools_of_coworkers(builder, job.crew)
    _accept_other_spellings(builder)
    builder.sent_with("openai-chat", it.record(max_tokens=it.attribute(agent, "max_tokens", None)))
    model = it.attribute(agent, "llm", None) if agent else it.attribute(job.crew, "manager_llm", None)
    home = agent or (job.crew if job.manages else None) or builder.subject
    variant = (it.string(it.attribute(task, "name", None)) or _label(task)) if task else ""
    return [
        replace(
            role,
            span=home.span,
            tools_span=role.tools_span or it.keyword_span(home, "tools"),
            variant=",".join(dict.fromkeys(filter(None, (variant, role.variant)))),
        )
        for role in with_tools_travelling(builder.roles(model=model), _tools_travel(it, model))
    ]


def _tools_travel(it: Interpreter, model: Value) -> ToolsTravel:
    """Up to 1.8 the tools are always described in the prompt. Later they are if LiteLLM doesn't know the model."""
    if it.dependencies.is_older_than("crewai", _SENDS_TOOLS_SINCE):
        return "prompt"
    name, request = read_request(it, model, None, ())
    provider, is_prefixed, _ = (name or "").partition("/")
    has_own_client = not it.dependencies.is_older_than("crewai", _OWN_CLIENTS_SINCE) and not request.options.get(
        "is_litellm"
    )
    if request.is_local and not (has_own_client and (not is_prefixed or provider in _OWN_CLIENTS)):
        return "prompt"
    return "prompt if refused"


def _add_texts(builder: RoleBuilder, job: _Job) -> None:
    it = builder.it
    inputs = [run.attrs.get("inputs") for run in _runs(it, job.crew)]

    def fill(match: re.Match[str]) -> Text:
        given = [each.entries.get(match[1]) if isinstance(each, Dict) else None for each in inputs]
        values = [entry and entry.value for entry in given]
        spelt = {it.string(value) for value in values}
        # A long input is the material to work on, so what it names are not orders.
        if len(spelt) == 1 and (only := spelt.pop()) and "\n" not in only:
            return it.text(values[0])
        return it.text(it.request_value(match[1]))

    def add(owner: Instance | None, fields: str, kind: Literal["system", "task"]) -> None:
        for field in fields.split() if owner else ():
            text = builder.text(it.attribute(owner, field, None))
            builder.add_prompt(splicing.substitute(it, text, re.compile(_PLACEHOLDER), fill).strip(), kind)

    add(job.agent, "role backstory goal system_template prompt_template", "system")
    add(job.task, "description expected_output", "task")
    for field in ("output_json", "output_pydantic", "response_model"):
        builder.fields_are_words(it.attribute(job.task, field, None))
    builder.framework_tokens = (_AGENT_TOKENS if job.agent else _MANAGER_TOKENS) + (_TASK_TOKENS if job.task else 0)


def _add_tool(builder: RoleBuilder, tool: Value) -> None:
    it = builder.it
    if isinstance(tool, Instance) and tool.is_a(MCP_SERVER):
        mark = builder.mark()
        builder.mcp_server(None, tool.span, wire_name, tool)
        if IS_FILTERED.get(tool) or (tool.call and tool.call.positional[1:]):
            builder.unfollowed(mark)
    elif isinstance(tool, Instance) and tool.is_a(TOOL_CLASS):
        complete_tool(it, tool)
        builder.tool(tool)
    elif isinstance(tool, Instance) and tool.cls and not tool.model and (body := _name_of_body(tool)):
        name, description = (it.attribute(tool, field) for field in ("name", "description"))
        schema = it.attribute(tool, "args_schema", None if body == "func" else MISSING)
        made = make_tool(it, it.attribute(tool, body), STYLE, name, description, schema=schema)
        made.cls = tool.cls
        builder.tool(made)
    else:
        builder.tool_or_function(tool, STYLE)


def _name_of_body(tool: Instance) -> str | None:
    """For an object of the project's own class that renames a prebuilt tool, or that has the shape of LangChain's."""
    cls = tool.cls
    if cls and cls.lookup("name") is not MISSING and any(LIBRARY.owns(name_of(base)) for base in cls.foreign):
        return "_run"
    return "func" if tool.attrs.keys() >= {"name", "description", "func"} else None


def _number_namesakes(builder: RoleBuilder) -> None:
    """A tool whose name is taken gets the first free one of `name_2`, `name_3` and so on."""
    taken: dict[str, Condition] = {}
    listed, builder.offers = builder.offers, []
    for offer in listed:
        tool, left, count = offer.tool, offer.when, 1
        while left is not FALSE:
            earlier = taken.get(tool.name, FALSE)
            if (free := left & ~earlier) is not FALSE:
                builder.offers.append(replace(offer, tool=tool, when=free))
                taken[tool.name] = earlier | free
            left, count = left & earlier, count + 1
            tool = replace(offer.tool, name=wire_name(f"{offer.tool.name}_{count}"))


def _add_implicit_tools(builder: RoleBuilder, job: _Job) -> None:
    it = builder.it

    def has(field: str, *owners: Instance | None) -> Condition:
        known = [one for one in owners or (job.agent, job.crew) if one and (field in one.attrs or not one.open)]
        return any_of(it.truth(it.attribute(owner, field, None)) for owner in known)

    def add(when: Condition, name: str, parameters: str | None, tokens: int | None = None) -> None:
        mine = any_of(offer.when for offer in builder.offers if offer.tool.name == wire_name(name))
        it.under(when & ~mine, lambda: builder.builtin(wire_name(name), parameters, aliases=(name,), tokens=tokens))

    def perhaps(when: Condition, reason: str) -> Condition:
        return when & it.logic.test(reason, Kind.UNCLEAR, reason, f"it is not so that {reason}")

    for name, parameters in _DELEGATION.items():
        add(_delegates(it, job), name, parameters, _DELEGATION_TOKENS)
    memories = [one for owner in (job.agent, job.crew) for _, one in it.options(it.attribute(owner, "memory", None))]
    is_read_only = any(isinstance(one, Instance) and it.truth(one.attrs.get("read_only")) is TRUE for one in memories)
    add(has("memory"), "Search memory", "queries*")
    add(FALSE if is_read_only else has("memory"), "Save to memory", "contents*")
    add(has("artifacts"), "save_artifact", None)
    add(has("skills"), "load_skill", "skill_name*")
    add(perhaps(has("multimodal"), "the model takes only text"), "Add image to content", "image_url* action*")
    files = has("input_files", job.task, *_runs(it, job.crew), *_runs(it, job.agent))
    for name, parameters_ in (("read_file", "file_name*"), ("inspect_spreadsheet", None), ("query_spreadsheet", None)):
        add(perhaps(files, "an input file needs a tool"), name, parameters_)
    builder.peers.add(wire_name("Read a deferred tool result"))  # added in mid-run, after a result that is too long
    if has("allow_code_execution") is not FALSE:
        builder.peers |= {"code_interpreter", "Code Interpreter", "CodeInterpreterTool"}  # earlier versions add it
    it.under(has("mcps"), lambda: builder.mcp_server(None, job.agent.span if job.agent else None))
    it.under(has("apps"), lambda: builder.gap("the tools of its apps are listed by the platform"))
    it.under(has("from_repository"), lambda: builder.gap("it is defined in a repository on the platform"))
    for coworker in _members(it, job.crew, "agents") if job.crew else ():
        builder.peers.add((it.string(it.attribute(coworker, "role", None)) or "").strip())


def _delegates(it: Interpreter, job: _Job) -> Condition:
    if job.manages:
        return TRUE
    default = it.dependencies.is_older_than("crewai", _DELEGATES_BY_DEFAULT_BEFORE)
    allowed = it.truth(it.attribute(job.agent, "allow_delegation", default)) if job.agent else FALSE
    if job.task is None and (job.crew or _runs(it, job.agent)):
        return FALSE
    if job.crew is None:  # it may join one where we can't see
        return allowed
    return allowed if any(one is not job.agent for one in _members(it, job.crew, "agents")) else FALSE


def _note_tools_of_coworkers(builder: RoleBuilder, crew: Instance) -> None:
    """A manager hands the work on, so its texts may name the tools of those who do it."""
    others = RoleBuilder(builder.reading, builder.subject, builder.reader)
    for coworker in _members(builder.it, crew, "agents"):
        others.each(builder.it.attribute(coworker, "tools", None), lambda tool: _add_tool(others, tool))
    builder.peers |= {wire_name(offer.tool.name) for offer in others.offers}
    if others.gaps:
        builder.gap("it hands work to agents whose tools are not all known", others.gaps[0][1].span)


def _accept_other_spellings(builder: RoleBuilder) -> None:
    """Any spelling that is cleaned to a tool's name calls that tool."""
    tools = [offer.tool for offer in builder.offers]
    names = {tool.name for tool in tools} | builder.peers
    texts = [
        *(prompt.text for prompt in builder.prompts),
        *(t for one in tools for t in (one.description, *one.results)),
    ]
    spellings = {word for text in texts for word in re.findall(r"\w+(?:[-.]\w+)*", text.flat)}
    spellings.update(alias for tool in tools for alias in tool.aliases)
    builder.peers |= {spelt for spelt in spellings - names if wire_name(spelt) in names}


READER = Reader((LIBRARY,), ("Agent", "LiteAgent", "Task", "ConditionalTask", "Crew", "kickoff", "tools.append"), read)
