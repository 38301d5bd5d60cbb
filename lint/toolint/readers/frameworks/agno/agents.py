"""Agno's agents and teams. Checked against agno 3.1."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core import containers, splicing
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Dict, External, Instance, Seq, Value, last_name
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance
from toolint.model import FALSE, TRUE, Condition, Offer, Role, Text
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.agno.tools import LIBRARY, add_tools
from toolint.readers.frameworks.catalogue import Reader

_AGENT = LIBRARY.cls("Agent", lists="tools", is_role=True)
_TEAM = LIBRARY.cls("Team", "members", base=_AGENT, lists="members")

_FLAG_TOOLS = {
    "read_chat_history": {"get_chat_history": "num_chats"},
    "read_tool_call_history": {"get_tool_call_history": "num_calls"},
    "enable_agentic_memory": {"update_user_memory": "task*"},
    "enable_agentic_state": {"update_session_state": "session_state_updates*"},
    "search_past_sessions": {"search_past_sessions": "", "read_past_session": "session_id* num_runs"},
    "get_member_information_tool": {"get_member_information": ""},
    "skills": {
        "get_skill_instructions": "skill_name*",
        "get_skill_reference": "skill_name* reference_path",
        "get_skill_script": "skill_name* script_path execute args timeout",
    },
}
_TASK_TOOLS = {
    "create_task": "title* description assignee depends_on",
    "update_task_status": "task_id* status* result",
    "list_tasks": "",
    "add_task_note": "task_id* note*",
    "mark_all_complete": "summary*",
    "execute_task": "task_id* member_id*",
    "execute_tasks_parallel": "task_ids*",
}
# Their tools depend on further settings, or (second line) belong to earlier versions.
_OPTIONS_WITH_TOOLS = (
    "learning", "filesystem", "compaction", "offload_tool_results", "sandbox",
    "team", "search_session_history", "search_previous_sessions_history", "read_team_history",
    "enable_agentic_context", "enable_agentic_culture",
)  # fmt: skip
_EARLIER_DELEGATION = ("transfer_task_to_member", "forward_task_to_member", "run_member_agents")
_MODEL_TOOLS = {"search": "google_search", "grounding": "google_search", "url_context": "url_context"}
_STRICT_MODELS = ("OpenAIChat", "OpenAIResponses", "AzureOpenAI")
_TEAM_TOKENS = 300


@_AGENT.method("add_tool")
def _add_tool(it: Interpreter, agent: Instance, args: Args) -> None:
    tools = containers.collect(it, it.items(it.attribute(agent, "tools")))
    containers.append(it, tools, args.get(0, "tool"))
    it.set_attribute(agent, "tools", tools)


_AGENT.method("set_tools")(lambda it, agent, args: it.set_attribute(agent, "tools", args.get(0, "tools")))


@_AGENT.method("deep_copy")
def _deep_copy(it: Interpreter, agent: Instance, args: Args) -> Value:
    update = it.settle(args.get(None, "update"))
    entries = update.entries if isinstance(update, Dict) else {}
    changes = {key: entry.value for key, entry in entries.items() if isinstance(key, str)}
    copy = copy_instance(it, agent, {"tools": containers.copy(it, agent.attrs.get("tools"))} | changes)
    if update is not None and (not isinstance(update, Dict) or update.open or update.strays):
        copy.open = it.unknown("update", "we can't tell what its copy changes")
    return copy


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    members: dict[Instance, list[Instance]] = {}
    for team in it.instances_of(_TEAM):
        with reading.at(team):
            listed = it.items(_produced(it, it.attribute(team, "members", None)))
            options = [member for item in listed for _, member in it.options(item.value)]
            members[team] = [member for member in options if isinstance(member, Instance)]
    leaders = {member: team for team, its_members in members.items() for member in its_members}
    for agent in it.instances_of(_AGENT):
        with reading.at(agent):
            builder = RoleBuilder(reading, agent, "agno", it.attribute(agent, "name", None))
            for member in members.get(agent, ()):
                _note_member(builder, member)
            yield from _read_agent(builder, leaders.get(agent))


def _produced(it: Interpreter, value: Value) -> Value:
    """Tools, members and instructions can each be given as a function that returns them."""
    return it.each(value, lambda option: it.call_with_unknowns(option) if innermost(option) else option)


def _option(builder: RoleBuilder, name: str, default: Value = None) -> Value:
    """Unseen keywords are one Gap already, so they are not taken to set every option."""
    return default if builder.subject.open and name not in builder.subject.attrs else builder.get(name, default)


def _is_on(builder: RoleBuilder, name: str, default: bool = False) -> Condition:
    return builder.it.truth(_option(builder, name, default))


def _read_agent(builder: RoleBuilder, leader: Instance | None) -> list[Role]:
    it, agent = builder.it, builder.subject
    if unseen := agent.escaped or agent.open:
        builder.unresolved(unseen)
    notes = add_tools(
        builder, _produced(it, builder.get("tools", it.unknown("tools", "its class does not pass on its tools")))
    )
    model = builder.get("model") or (leader.attrs.get("model") if leader else None)
    if _is_strict(builder, model):
        builder.changed(0, _all_required)
    _add_flag_tools(builder)
    _add_model_tools(builder, model)
    if agent.is_a(_TEAM):
        builder.framework_tokens += _TEAM_TOKENS
        it.each_spelling(_option(builder, "mode"), lambda mode: _add_delegation(builder, mode))
    _add_prompt(builder, notes)
    for name in ("output_schema", "response_model", "input_schema"):
        builder.fields_are_words(_option(builder, name))
    return list(builder.roles(model=model))


def _is_strict(builder: RoleBuilder, model: Value) -> bool:
    is_native = _is_on(builder, "output_schema") & ~_is_on(builder, "use_json_mode") & ~_is_on(builder, "parser_model")
    return is_native is TRUE and isinstance(model, Instance) and model.type_name.endswith(_STRICT_MODELS)


def _all_required(offer: Offer) -> Offer:
    schema = offer.tool.schema
    if not schema or offer.tool.builtin:
        return offer
    return replace(offer, tool=replace(offer.tool, schema={**schema, "required": list(schema.get("properties", ()))}))


def _offer(builder: RoleBuilder, when: Condition, tools: dict[str, str]) -> None:
    def offer_all() -> None:
        for name, parameters in tools.items():
            builder.builtin(name, parameters)

    builder.it.under(when, offer_all)


def _add_flag_tools(builder: RoleBuilder) -> None:
    for flag, tools in _FLAG_TOOLS.items():
        _offer(builder, _is_on(builder, flag), tools)
    knows = _is_on(builder, "knowledge")
    retrieves = knows | _is_on(builder, "knowledge_retriever") | _is_on(builder, "retriever")
    filters = "" if _is_on(builder, "enable_agentic_knowledge_filters") is FALSE else " filters"
    _offer(
        builder, retrieves & _is_on(builder, "search_knowledge", True), {"search_knowledge_base": "query*" + filters}
    )
    _offer(builder, knows & _is_on(builder, "update_knowledge"), {"add_to_knowledge": "query* result*"})
    for option in _OPTIONS_WITH_TOOLS:
        builder.when(_option(builder, option), partial(builder.gap, f"`{option}` may add tools"))


def _add_model_tools(builder: RoleBuilder, model: Value) -> None:
    """Some model classes switch on tools that the provider runs."""
    for _, option in builder.it.options(model):
        settings = option.attrs if isinstance(option, Instance) else {}
        builder.peers |= {
            name for flag, name in _MODEL_TOOLS.items() if builder.it.truth(settings.get(flag)) is not FALSE
        }
        for name in ("mcp_servers", "skills"):
            builder.when(settings.get(name), lambda: builder.gap("its model brings tools of its own"))


def _add_delegation(builder: RoleBuilder, mode: Value) -> None:
    name = last_name(mode) if isinstance(mode, External) else builder.it.string(mode)
    builder.peers |= set(_EARLIER_DELEGATION)
    if name == "tasks":
        _offer(builder, TRUE, _TASK_TOOLS)
    elif name is None and mode is not None:
        builder.gap("the team's mode is known only at run time")
    else:
        to_all = _is_on(builder, "delegate_to_all_members") | _is_on(builder, "delegate_task_to_all_members")
        to_all = to_all if name is None else builder.it.truth(name in ("broadcast", "collaborate"))
        leads = _is_on(builder, "members")
        _offer(builder, leads & to_all, {"delegate_task_to_members": "task*"})
        _offer(builder, leads & ~to_all, {"delegate_task_to_member": "member_id* task*"})


def _note_member(builder: RoleBuilder, member: Instance) -> None:
    it = builder.it
    name = it.string(member.attrs.get("name")) or ""
    derived_id = re.sub(r"[ _-]+|(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()
    own_id = it.string(member.attrs.get("id"))
    builder.peers |= {name, own_id or derived_id, derived_id.replace("-", "_"), *member.variables}
    if _is_on(builder, "add_member_tools_to_context") is not FALSE:  # the leader is told who has which
        theirs = RoleBuilder(builder.reading, member, "agno")
        add_tools(theirs, _produced(it, member.attrs.get("tools")))
        builder.peers |= {offer.tool.name for offer in theirs.offers}


def _add_prompt(builder: RoleBuilder, notes: Text) -> None:
    def add(message: Value) -> None:
        if message is None:
            builder.when(
                _option(builder, "build_context", True), lambda: builder.add_prompt(_built_prompt(builder, notes))
            )
        else:
            is_message = isinstance(message, Instance) and "content" in message.attrs
            builder.add_prompt(
                _filled(builder, builder.text(builder.it.attribute(message, "content") if is_message else message))
            )

    builder.it.each(_option(builder, "system_message"), add)


def _built_prompt(builder: RoleBuilder, notes: Text) -> Text:
    it = builder.it

    def block(value: Value, tag: str = "") -> Text:
        text = builder.text(value)
        before, after = (f"<{tag}>\n", f"\n</{tag}>\n\n") if tag else ("", "\n")
        return (Text.plain(before) + text + Text.plain(after)).only_when(text.present()) if text else text

    instructions = it.each(_produced(it, builder.get("instructions")), lambda given: _bullets(it, given))
    parts = [
        block(_option(builder, "description")),
        block(_option(builder, "role"), "your_role"),
        block(_option(builder, "goal"), "your_goal"),
        block(instructions),
        block(it.under(_is_on(builder, "add_datetime_to_context"), lambda: _clock(builder))).only_when(
            _is_on(builder, "add_datetime_to_context")
        ),
        notes,
    ]
    ending = block(_option(builder, "expected_output"), "expected_output") + block(
        _option(builder, "additional_context")
    )
    return (_filled(builder, Text.concat(parts)) + ending).strip()


def _bullets(it: Interpreter, instructions: Value) -> Value:
    if not isinstance(instructions, Seq):
        return instructions
    items = it.items(instructions)
    lines = [it.text(item.value) for item in items]
    marked = [text if len(lines) == 1 or "\n" in text.flat.strip() else Text.plain("- ") + text for text in lines]
    return splicing.join(it, Text.plain("\n"), [i._replace(value=t) for i, t in zip(items, marked, strict=True)])


def _clock(builder: RoleBuilder) -> Text:
    it = builder.it
    now = it.call(it.external("datetime.datetime.now"))
    if (layout := _option(builder, "datetime_format")) is not None:
        now = it.call(it.attribute(now, "strftime"), layout)
    return Text.plain("Current time: ") + it.text(now)


def _filled(builder: RoleBuilder, text: Text) -> Text:
    """`{key}` gets its starting value. An unknown key stays as it is written."""
    it = builder.it
    if _is_on(builder, "resolve_in_context", True) is FALSE:
        return text
    tables = [it.settle(_option(builder, name)) for name in ("metadata", "dependencies", "session_state")]
    values = {key: entry.value for each in tables if isinstance(each, Dict) for key, entry in each.entries.items()}
    matches = (match for match in re.finditer(r"\{(\w+)\}", text.flat) if match[1] in values)
    return splicing.splice(it, text, matches, lambda match: it.text(_produced(it, values[match[1]])))


READER = Reader(
    (LIBRARY,), ("Agent", "Team", "add_tool", "set_tools", "deep_copy", "tools.append", "knowledge.append"), read
)
