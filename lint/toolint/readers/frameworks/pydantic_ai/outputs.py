"""Adds the tools, such as `final_result`, through which a Pydantic AI agent gives its structured answer."""

from __future__ import annotations

import re
from collections.abc import Callable

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Class, External, Generic, Instance, Seq, Unknown, Value, last_name
from toolint.evaluate.python import facts
from toolint.model import Text
from toolint.readers.builder.heap_tools import IS_BUILTIN, TOOL_SCHEMA, or_else
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.readers.frameworks.pydantic_ai import library as lib

_NO_TOOL = ("str", "DeferredToolRequests", "DeferredToolCalls", "BinaryImage")
_NONE = External("None")  # as a member of a union
_STANDARD_TEXT = Text.plain("Ends the conversation with the final response.")
_PROMPTED_TOKENS = 84
_MAX_DEPTH = 4


def add_outputs(builder: RoleBuilder, output_type: Value) -> None:
    builder.fields_are_words(output_type)
    builder.it.each(output_type, lambda option: _add_outputs(builder, option))


def _add_outputs(builder: RoleBuilder, output_type: Value) -> None:
    it = builder.it
    members: list[Value] = []
    _each_member(builder, output_type, members.append)
    tools = [member for member in members if _is_tool(member)]
    if all(member is _NONE for member in tools):  # beside text alone, nothing is said with an empty answer
        tools = []

    def add(member: Value) -> None:
        builder.fields_are_words(member)
        if isinstance(member, Unknown):
            builder.unresolved(member)
        elif tools and _is_tool(member):
            _add_tool(builder, member, is_one_of_several=len(tools) > 1)
        elif isinstance(member, Instance):
            builder.framework_tokens += _PROMPTED_TOKENS * member.is_a(lib.PROMPTED_OUTPUT)
            _each_member(builder, it.attribute(member, "outputs", None), builder.fields_are_words)

    _each_member(builder, output_type, add)


def _each_member(builder: RoleBuilder, value: Value, take: Callable[[Value], object], depth: int = 0) -> None:
    """The members of a list or a union, however nested."""
    if isinstance(value, Generic) and last_name(value) in ("Union", "Optional"):
        parts = [*value.parameters, *([None] if last_name(value) == "Optional" else [])]
        value = builder.it.seq(_NONE if part is None else part for part in parts)
    if isinstance(value, Seq) and depth < _MAX_DEPTH:
        builder.each(value, lambda member: _each_member(builder, member, take, depth + 1))
    elif value is not None:
        take(value)


def _is_tool(member: Value) -> bool:
    if isinstance(member, Instance):
        return not (member.is_a(lib.TEXT_OUTPUT) or member.is_a(lib.PROMPTED_OUTPUT))
    return last_name(member) not in _NO_TOOL


def _add_tool(builder: RoleBuilder, member: Value, *, is_one_of_several: bool) -> None:
    it = builder.it
    options = member.attrs if isinstance(member, Instance) and member.is_a(lib.TOOL_OUTPUT) else {"type_": member}
    output = it.settle(options.get("type_"))
    builder.fields_are_words(output)
    is_model = isinstance(output, Class) and not output.members
    function = None if isinstance(output, Class) or not innermost(output) else output
    is_dict = isinstance(output, Instance) and output.is_a(lib.STRUCTURED_DICT)
    title = it.string(it.attribute(output, "name", None)) if is_dict else last_name(output)
    suffix = "_" + re.sub(r"[^\w-]", "", title or "StructuredDict") if is_one_of_several else ""
    own_text = lib.STYLE.describe(facts.docstring_of(it, output)) if is_model or function else Text()
    name = or_else(it, options.get("name"), lambda: Text.plain(f"final_result{suffix}"))
    description = or_else(it, options.get("description"), lambda: own_text or _STANDARD_TEXT)
    made = make_tool(it, function, lib.STYLE, name, description)
    builder.answer_words.update(filter(None, [it.string(name)]))
    IS_BUILTIN.set(made, True)
    if is_model:
        TOOL_SCHEMA.set(made, output)
    elif is_dict:
        TOOL_SCHEMA.set(made, it.attribute(output, "json_schema"))
    elif function is None and (schema := it.json_schema(None if output is _NONE else output)):
        TOOL_SCHEMA.set(made, {"type": "object", "properties": {"response": schema}, "required": ["response"]})
    builder.tool(made)
    builder.peers.add("final_result")  # people write it for any of the tools that end a run
