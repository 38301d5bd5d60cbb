"""Offers the tools of a library's ready-made tool or toolkit, such as `DuckDuckGoTools()`, from our tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import MISSING, Args, External, Instance, Item, Seq, Unknown, Value, variables_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.environment import is_assigned
from toolint.model import FALSE, TRUE, Condition, Kind, Span, Text, Tool, all_of, any_of
from toolint.model.condition import env_is_set
from toolint.model.gap import LISTED_BY_A_SERVER
from toolint.readers.builder.heap_tools import outline_schema
from toolint.readers.builder.prebuilt_table import Prebuilt, TableRow, look_up

if TYPE_CHECKING:
    from toolint.readers.builder.role_builder import RoleBuilder

LIBRARY = Library()


class _Member(NamedTuple):
    when: Condition
    name: Value
    parameters: str | None


_PICKED = Slot[tuple[Prebuilt, _Member] | None](None)  # of one tool in the list that a toolkit hands out


@LIBRARY.shape("list_tools")
def _listed_by_a_server(it: Interpreter, callee: Unknown, args: Args) -> Value:
    return it.unknown("list_tools()", LISTED_BY_A_SERVER)


def offer_prebuilt(builder: RoleBuilder, value: Value) -> bool:
    it = builder.it
    if isinstance(value, Instance) and (picked := _PICKED.get(value)):
        toolkit, member = picked
        _offer(builder, value, toolkit, member._replace(when=TRUE, name=value.attrs["name"]))
        return True
    if (prebuilt := look_up(value, it.dependencies)) is None:
        return False
    newest, *older = prebuilt.rows
    members = list(_members(it, prebuilt, newest))
    for member in members:
        it.under(member.when, partial(_offer, builder, value, prebuilt, member))
    offered = {it.string(member.name) for member in members}
    for row in older:
        for name in {it.string(member.name) or "" for member in _members(it, prebuilt, row)} - offered - {""}:
            builder.peers |= {name, _shown_name(prebuilt, name)}
    if newest.get("loads"):
        builder.gap(f"`{prebuilt.label}` lets the model load further tools")
    if newest.get("filters") and isinstance(value, Instance):
        if value.escaped:
            builder.unresolved(value.escaped)
        if any(name.startswith("enable_") and name not in newest["takes"].split() for name in prebuilt.keywords):
            builder.gap(f"`{prebuilt.label}` is given a flag of a release that we don't know", value.span)
    return True


def _offer(builder: RoleBuilder, value: Value, prebuilt: Prebuilt, member: _Member) -> None:
    it, row = builder.it, prebuilt.rows[0]
    place = prebuilt.call.span if prebuilt.call else builder.subject.span

    def named(name: Value) -> None:
        if not (spelt := it.string(name)):
            builder.gap(f"we can't tell the name of a tool from `{prebuilt.label}`", place)
            return
        shown = _shown_name(prebuilt, spelt)
        builder.peers |= {spelt} - {shown}
        clues = dict.fromkeys([prebuilt.label, *variables_of(value)])
        tool = _outline(prebuilt, shown, member.parameters, place)
        aliases = tuple(clue for clue in clues if clue != shown and len(clue) > 2)
        builder.offer(replace(tool, aliases=aliases, needs=_needs(it, prebuilt, row)))

    it.each_spelling(member.name, named)


def _outline(prebuilt: Prebuilt, name: str, parameters: str | None, place: Span) -> Tool:
    row = prebuilt.rows[0]
    is_narrowed = row.get("narrows") and prebuilt.call and (prebuilt.call.values() or prebuilt.call.open)
    if parameters is None or is_narrowed or "args_schema" in prebuilt.keywords:
        return Tool(name, place, schema_is_complete=False, builtin=True)
    if row.get("fixes"):
        parameters = " ".join(each for each in parameters.split() if each not in prebuilt.keywords)
    older = [
        tool[1] or "**"
        for each in prebuilt.rows[1:]
        for tool in each["tools"]
        if _shown_name(prebuilt, tool[0]) == name
    ]
    also_takes = frozenset(each if each == "**" else each.rstrip("*") for each in " ".join(older).split())
    return Tool(name, place, schema=outline_schema(parameters), builtin=True, also_takes=also_takes)


def _shown_name(prebuilt: Prebuilt, name: str) -> str:
    if prebuilt.distribution != "crewai-tools":
        return name
    from toolint.readers.frameworks.crewai.objects import wire_name

    return wire_name(name)


def _needs(it: Interpreter, prebuilt: Prebuilt, row: TableRow) -> Condition:
    variable, *keywords = row.get("key", [""])
    if not variable or any(prebuilt.argument(row, keyword) is not None for keyword in keywords):
        return TRUE
    return TRUE if is_assigned(it, variable) else env_is_set(variable)


def _members(it: Interpreter, prebuilt: Prebuilt, row: TableRow) -> Iterator[_Member]:
    """A member whose name is no string stands for tools that we don't know."""
    if "menu" in row:
        for when, choice, _ in it.items(prebuilt.argument(row, row["takes"])):
            for picked, key in it.options(choice):
                for name, parameters in row["menu"].get(it.string(key), [(None, None)]):
                    yield _Member(when & picked, name and Text.plain(name), parameters)
        return
    for name, parameters, *tests in row["tools"]:
        spelt = name and Text.plain(name)
        when = all_of(_holds(it, prebuilt, row, test) for test in tests) & _is_kept(it, prebuilt, row, spelt)
        if when & it.path is not FALSE:
            yield _Member(when, prebuilt.argument(row, "name", spelt) if row.get("renames") else spelt, parameters)


def _holds(it: Interpreter, prebuilt: Prebuilt, row: TableRow, test: Any) -> Condition:
    if test == "?":
        return it.truth(it.unknown(prebuilt.label, f"`{prebuilt.label}` decides when it is built", Kind.UNCLEAR))
    if isinstance(test, str):
        return it.truth(prebuilt.argument(row, test, test in row.get("on", "").split()))
    operator, *operands = test
    parts = [_holds(it, prebuilt, row, operand) for operand in operands]
    return ~parts[0] if operator == "not" else any_of(parts) if operator == "or" else all_of(parts)


def _is_kept(it: Interpreter, prebuilt: Prebuilt, row: TableRow, name: Value) -> Condition:
    def is_in(names: Value) -> Condition:
        return FALSE if names is None else it.truth(names) & it.logic.contains(names, name)

    with it.filtering():
        if row.get("filters"):
            included, excluded = (prebuilt.argument(row, f"{way}clude_tools") for way in ("in", "ex"))
            return (it.logic.is_none(included) | is_in(included)) & ~is_in(excluded)
        selected = prebuilt.argument(row, row["selects"]) if "selects" in row else None
        return ~it.truth(selected) | is_in(selected)


def _as_list(it: Interpreter, prebuilt: Prebuilt, span: Span) -> Seq:
    """A real list of named objects, because projects go on to filter it and append to it."""
    tools = it.new(Seq())
    for member in _members(it, prebuilt, prebuilt.rows[0]):
        if member.name is None:
            tools.items.append(
                Item(member.when, it.unknown(prebuilt.label, f"we don't know all tools of `{prebuilt.label}`"), True)
            )
            continue
        made = it.new(Instance(prebuilt.label + ".tool"))
        made.span, made.attrs = span, {"name": member.name}
        _PICKED.set(made, (prebuilt, member))
        tools.items.append(Item(member.when, made))
    return tools


@LIBRARY.shape("get_tools")
def _get_tools(it: Interpreter, method: Unknown, args: Args) -> Value:
    prebuilt = look_up(method.owner, it.dependencies)
    return _as_list(it, prebuilt, args.span) if prebuilt and prebuilt.distribution.startswith("langchain") else MISSING


@LIBRARY.function(
    *(
        f"{package}.{module}load_tools"
        for package in ("langchain", "langchain_classic", "langchain_community")
        for module in ("agents.", "agents.load_tools.", "agent_toolkits.", "agent_toolkits.load_tools.")
    )
)
def _load_tools(it: Interpreter, args: Args) -> Value:
    result = it.unknown("load_tools()")
    result.owner, result.call = External("langchain_community.load_tools"), args
    prebuilt = look_up(result, it.dependencies)
    return _as_list(it, prebuilt, args.span) if prebuilt else result


@LIBRARY.shape("register")
def _register(it: Interpreter, method: Unknown, args: Args) -> Value:
    if look_up(method.owner, it.dependencies):
        it.escape(method.owner, it.unknown(method.label, f"`{method.label}` adds to a ready-made toolkit"))
    return MISSING
