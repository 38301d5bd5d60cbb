"""smolagents. Checked against smolagents 1.26."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from toolint.evaluate.core import containers, plain
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import MISSING, Args, Dict, Instance, Unknown, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Role, Text, any_of
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
    ANY_ERROR,
    IS_BUILTIN,
    TOOL,
    TOOL_FUNCTION,
    TOOL_SCHEMA,
    TOOL_STYLE,
    Style,
    or_else,
    outline_schema,
    set_function,
)
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import decorator, make_tool, signature_schema
from toolint.readers.frameworks.catalogue import Reader
from toolint.syntax.documents import Unresolved

LIBRARY = Library("smolagents", distributions=["smolagents"])


def _summary(doc: Text) -> Text:
    text = docstrings.whole(doc)
    section = re.search(r"^[ \t]*(?:Args|Returns|Raises):", text.flat, re.MULTILINE)
    return text.slice(0, section.start()).strip() if section else text


_STYLE = Style(describe=_summary, argument_texts=("docstring",), forwards=ANY_ERROR)
_CODE_TOKENS, _CALLING_TOKENS = 1950, 780
_CHARACTERS_PER_TOKEN = 4
# Stands in for the library's own template, so that what a user adds to that is still read.
_STANDARD = "{# standard prompt #}{{ custom_instructions }}"
# What the standard templates call in their examples, which they say use "notional tools". Projects keep copies of them.
_NOTIONAL = (
    "ask_search_agent document_qa image_generator image_qa image_transformer python_interpreter search translator"
    " visit_webpage web_search wiki wikipedia_search"
)
_BUILT_IN = {
    "final_answer": ("answer*", "Provides a final answer to the given problem."),
    "web_search": ("query*", ""),
    "visit_webpage": ("url*", ""),
    "python_interpreter": ("code*", ""),
}

_AGENT = LIBRARY.cls("MultiStepAgent", "tools model prompt_templates", is_role=True)
_CALLING_AGENT = LIBRARY.cls("ToolCallingAgent", base=_AGENT)
_CODE_AGENT = LIBRARY.cls("CodeAgent", base=_AGENT)
LIBRARY.cls("ManagedAgent", "agent name description")  # of early versions
_TOOL_CLASS = LIBRARY.cls("Tool", base=TOOL)
_FINAL_ANSWER = LIBRARY.cls("FinalAnswerTool", base=_TOOL_CLASS, defaults={"name": Text.plain("final_answer")})
_MCP_SERVER = LIBRARY.cls("MCPClient", "server_parameters")
_RUN = Library().cls("Run", "agent variables")
_LISTED = Slot[list[Value] | None](None)  # of an agent: the tools that its constructor was given

LIBRARY.function("tool")(decorator(lambda it, function, _: make_tool(it, function, _STYLE)))
LIBRARY.function("ToolCollection.from_mcp")(lambda it, args: it.apply(_MCP_SERVER, args))
_MCP_SERVER.getter("tools")(lambda _, server: server)
_MCP_SERVER.method("__enter__", "get_tools")(lambda _, server, __: server)
_MCP_SERVER.method("__iter__")(lambda it, server, _: it.seq([server]))
_TOOL_CLASS.static("from_langchain")(lambda _, args: args.get(0, "langchain_tool"))


@_TOOL_CLASS.static("from_space")
def _from_space(it: Interpreter, args: Args) -> Value:
    made = make_tool(it, None, _STYLE, args.get(1, "name", args.open), args.get(2, "description", Text()))
    TOOL_SCHEMA.set(made, Unresolved("the Space lists its inputs at run time", args.span))
    return made


def _built_in(it: Interpreter, name: str) -> Instance:
    parameters, description = _BUILT_IN[name]
    made = make_tool(it, None, _STYLE, Text.plain(name), Text.plain(description))
    TOOL_SCHEMA.set(made, outline_schema(parameters))
    IS_BUILTIN.set(made, True)
    return made


def _by_name(it: Interpreter, values: Value) -> Dict:
    """The dict that an agent makes of a list. It keeps namesakes, which the library refuses, under unknown keys."""
    table = it.record()

    def put(value: Value) -> None:
        if isinstance(value, Unknown):
            table.open = table.open or value
        elif value is not None:
            name = it.attribute(value, "name")
            entry = table.entries.get(it.string(name))
            is_taken = entry is not None and it.narrow(entry.when) is not FALSE
            containers.store(it, table, name if it.string(name) and not is_taken else it.unknown("name"), value)

    for item in it.items(or_else(it, values, it.seq)):
        it.under(item.when, partial(it.each, item.value, put))
    return table


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    tools = _by_name(it, it.attribute(agent, "tools", None))
    _LISTED.set(agent, [entry.value for entry in (*tools.entries.values(), *tools.strays)])

    def add_base_tools() -> None:
        for name in ("python_interpreter", "web_search", "visit_webpage"):
            if name != "python_interpreter" or (agent.model is _CALLING_AGENT and agent.cls is None):
                containers.store(it, tools, Text.plain(name), _built_in(it, name))

    it.under(it.truth(it.attribute(agent, "add_base_tools", False)), add_base_tools)
    given = tools.entries["final_answer"].when if "final_answer" in tools.entries else FALSE
    it.under(~given, lambda: containers.store(it, tools, Text.plain("final_answer"), _built_in(it, "final_answer")))
    agent.attrs |= {
        "tools": tools,
        "managed_agents": _by_name(it, it.attribute(agent, "managed_agents", None)),
        "prompt_templates": or_else(it, it.attribute(agent, "prompt_templates", None), lambda: _standard_templates(it)),
    }


def _standard_templates(it: Interpreter) -> Dict:
    return it.record(
        system_prompt=Text.plain(_STANDARD),
        planning=it.record(initial_plan=Text(), update_plan_pre_messages=Text(), update_plan_post_messages=Text()),
        managed_agent=it.record(task=Text(), report=Text()),
        final_answer=it.record(pre_messages=Text(), post_messages=Text()),
    )


@_AGENT.method("run")
def _run(it: Interpreter, agent: Instance, args: Args) -> Value:
    it.call(_RUN, agent, args.get(4, "additional_args"))
    return it.unknown("result", "it is the result of a run")


def read(reading: Reading) -> Iterator[Role]:
    for agent in reading.it.instances_of(_AGENT):
        with reading.at(agent):
            yield from _read_agent(RoleBuilder(reading, agent, "smolagents", reading.it.attribute(agent, "name", None)))


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it, agent = builder.it, builder.subject
    _each_value(builder, "tools", _add_tool)
    _each_value(builder, "managed_agents", _add_managed_agent)
    if agent.escaped:
        builder.unresolved(agent.escaped)
    if not _LISTED.is_set(agent) or any(
        agent.cls and agent.cls.lookup(name) is not MISSING for name in ("_setup_tools", "tools_and_managed_agents")
    ):
        builder.gap("its class has its own way to list tools")
    _add_prompts(builder)
    if agent.is_a(_CODE_AGENT):
        builder.calls_as_code = True
        passed = [run.attrs.get("variables") for run in it.instances_of(_RUN) if run.attrs["agent"] is agent]
        for names in (*passed, _entry(it, builder.get("executor_kwargs"), "additional_functions")):
            builder.peers |= _keys(it, names)
    else:  # each tool is also written into the prompt
        written = (f"{each.tool.name}: {each.tool.description.flat} {each.tool.schema}" for each in builder.offers)
        builder.framework_tokens += sum(map(len, written)) // _CHARACTERS_PER_TOKEN
        builder.sent_with(None, it.record(tool_choice=Text.plain("required")))
    return with_tools_travelling(
        builder.roles(model=builder.get("model")), "prompt" if agent.is_a(_CODE_AGENT) else "list and prompt"
    )


def _entry(it: Interpreter, table: Value, key: str) -> Value:
    return it.each(table, lambda one: None if one is None else it.call(it.attribute(one, "get"), Text.plain(key)))


def _keys(it: Interpreter, table: Value) -> set[str]:
    return {str(key) for _, one in it.options(table) if isinstance(one, Dict) for key in one.entries}


def _each_value(builder: RoleBuilder, field: str, add: Callable[[RoleBuilder, Value], None]) -> None:
    it = builder.it

    def walk(table: Value) -> None:
        if not isinstance(table, Dict):
            builder.each(table, lambda value: add(builder, value))
            return
        for entry in (*table.strays, *table.entries.values()):
            it.under(entry.when, partial(builder.each, it.seq([entry.value]), partial(add, builder)))
        if table.open:
            builder.unresolved(table.open)

    it.each(builder.get(field, it.seq()), walk)
    builder.peers |= _keys(it, builder.get(field))  # a call is looked up by the key, which need not be the name


def _add_tool(builder: RoleBuilder, tool: Value) -> None:
    it, mark = builder.it, len(builder.offers)
    if isinstance(tool, Instance) and tool.is_a(_MCP_SERVER):
        builder.mcp_server(None, tool.span, parameters=tool)
    elif isinstance(tool, Instance) and tool.is_a(_FINAL_ANSWER) and not (tool.cls and "inputs" in tool.cls.attrs):
        IS_BUILTIN.set(tool, True)
        builder.builtin(it.string(it.attribute(tool, "name")) or "final_answer", *_BUILT_IN["final_answer"])
    elif isinstance(tool, Instance) and tool.is_a(_TOOL_CLASS):
        schema = _schema_of_inputs(plain.to_data(it, it.attribute(tool, "inputs")))
        set_function(tool, it.attribute(tool, "forward", None), _STYLE)
        TOOL_SCHEMA.set(tool, schema)
        builder.tool(tool)
    else:
        if isinstance(tool, Instance) and TOOL_STYLE.get(tool) is _STYLE and TOOL_SCHEMA.get(tool) is None:
            TOOL_SCHEMA.set(tool, _schema_of_function(it, TOOL_FUNCTION.get(tool)))
        builder.tool_or_function(tool, _STYLE)
    listed = _LISTED.get(builder.subject)
    if listed is not None and not any(tool is one for value in listed for _, one in it.options(value)):
        _replace_namesakes(builder, mark)


def _replace_namesakes(builder: RoleBuilder, mark: int) -> None:
    """What is put into the dict later takes the place of a tool of its name."""
    later = builder.offers[mark:]
    builder.offers[:mark] = [
        replace(offer, when=when)
        for offer in builder.offers[:mark]
        if (when := offer.when & ~any_of(new.when for new in later if new.tool.name == offer.tool.name)) is not FALSE
    ]


def _schema_of_inputs(inputs: Any) -> Any:
    if not isinstance(inputs, dict):
        return inputs if isinstance(inputs, Unresolved) else outline_schema("")
    required = []
    for name, spec in inputs.items():
        if isinstance(spec, dict):
            if not spec.pop("nullable", False) and isinstance(name, str):
                required.append(name)
            if spec.get("type") in ("any", "image", "audio"):  # the library's own types, which JSON Schema lacks
                del spec["type"]
    return {"type": "object", "properties": inputs, "required": required}


def _schema_of_function(it: Interpreter, function: Value) -> Any:
    """A parameter that takes None is optional, and a closing `(choices: [...])` in its text is an enum."""
    schema = signature_schema(it, function, _STYLE)
    for name, spec in schema.get("properties", {}).items() if isinstance(schema, dict) else ():
        if not isinstance(spec, dict):
            continue
        if {"type": "null"} in spec.get("anyOf", ()) and name in schema.get("required", ()):
            schema["required"].remove(name)
        if choices := re.search(r"\(choices:\s*(\[.*\])\s*\)\s*$", str(spec.get("description", "")), re.IGNORECASE):
            with suppress(ValueError, RecursionError):
                spec["enum"] = json.loads(choices[1])
    return schema


def _add_managed_agent(builder: RoleBuilder, agent: Value) -> None:
    it = builder.it
    if not isinstance(agent, Instance):
        builder.unresolved(agent)
        return
    made = make_tool(it, None, _STYLE, it.attribute(agent, "name"), it.attribute(agent, "description", Text()))
    # What the description says of the other agent's tools is not said to this one.
    TOOL_SCHEMA.set(made, outline_schema("task* additional_args"))
    IS_BUILTIN.set(made, True)
    made.span, made.variables = agent.span, agent.variables[:1]
    builder.tool(made)


def _add_prompts(builder: RoleBuilder) -> None:
    it = builder.it
    templates, instructions = builder.get("prompt_templates"), builder.text(builder.get("instructions"))

    def rendered(template: Value) -> Text:
        source = builder.text(template)
        if "notional tools" in source.flat:
            builder.peers.update(_NOTIONAL.split())
        if source.exact == _STANDARD or (source.holes and not source.files()):
            return instructions
        if "{" not in source.flat:
            return source
        variables = {name: builder.get(name) for name in ("tools", "managed_agents", "name")}
        for name in ("task", "authorized_imports", "code_block_opening_tag", "code_block_closing_tag"):
            variables[name] = it.request_value(name)
        render = it.attribute(it.call(it.external("jinja2.Template"), source), "render")
        return it.text(it.call(render, custom_instructions=instructions, **variables))

    system = _entry(it, templates, "system_prompt")
    if _STANDARD in builder.text(system).flat or not builder.text(system).files():
        builder.framework_tokens += _CODE_TOKENS if builder.subject.is_a(_CODE_AGENT) else _CALLING_TOKENS
    builder.add_prompt(it.text(it.each(system, rendered)))
    for group, part, is_used in (
        ("planning", "initial_plan", it.truth(builder.get("planning_interval"))),
        ("managed_agent", "task", TRUE if builder.get("description") is not None else FALSE),
    ):
        template = builder.text(_entry(it, _entry(it, templates, group), part))
        if is_used is not FALSE and template.files():
            builder.add_prompt(rendered(template).only_when(is_used), "occasional")


READER = Reader((LIBRARY,), ("CodeAgent", "ToolCallingAgent", "MultiStepAgent", "tools.update"), read)
