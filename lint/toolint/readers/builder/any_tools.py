"""Offers the tools in a value whose form no framework prescribes: a list, a registry, an object or a function."""

from __future__ import annotations

import re
from functools import partial
from itertools import islice

from toolint.evaluate.core import containers, plain
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Bound, Choice, Class, Dict, Function, Instance, Seq, Value, parts_of
from toolint.evaluate.python import facts
from toolint.model import Gap
from toolint.project.limits import MAX_ALTERNATIVES
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import TOOL, Style
from toolint.readers.builder.own_tools import is_named
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.syntax.documents import rendered
from toolint.wire import tools as wire
from toolint.wire.definitions import ENTRY_KEYS

_REGISTRY_DEPTH = 2  # an object, and its table
_MAX_COUNTED = 50
_STYLE = Style(describe=docstrings.before_known_sections, argument_texts=("field", "annotated", "docstring"))


def offer_any(builder: RoleBuilder, value: Value) -> None:
    builder.each(builder.it.seq([value]), partial(_offer, builder))


def _offer(builder: RoleBuilder, value: Value) -> None:
    if isinstance(value, Seq):
        builder.each(value, partial(_offer, builder))
    elif isinstance(value, Dict):
        if any(key in value.entries for key in ENTRY_KEYS):
            builder.wire_tool(value)
        else:
            _offer_table(builder, value)
    elif isinstance(value, Instance) and value.is_a(TOOL):
        builder.tool(value)
    elif isinstance(value, (Instance, Class)):
        _offer_object(builder, value)
    else:
        _offer_function(builder, value)


def _offer_function(builder: RoleBuilder, value: Value) -> None:
    """A tool decorator from a library that we don't model may give the function another name."""
    mark, function = len(builder.offers), innermost(value)
    builder.tool_or_function(value, _STYLE)
    if function is None or not function.decorators:
        return
    for call in facts.decorator_calls(builder.it, function):
        if re.search("(?i)tool|function", call.callee):
            given = [argument for keyword, argument in call.keywords.items() if "name" in keyword] or call.positional
            name = builder.it.string(given[0]()) if given else None
            if name and re.fullmatch(r"[\w.-]+", name):
                builder.renamed(mark, lambda _, name=name: name)  # type: ignore[misc]
            elif given:
                builder.gap(f"a decorator may rename `{function.name}`", function.span)


def _offer_table(builder: RoleBuilder, table: Dict) -> None:
    """A dict from the name that the model calls to the tool."""
    it = builder.it

    def offer(key: Value, value: Value) -> None:
        name, mark = it.string(key), len(builder.offers)
        if name is None:
            builder.unresolved(it.unknown_in(key)) if it.unknown_in(key) else builder.gap(
                "the name of a tool is unknown", table.span
            )
        elif isinstance(value, Dict) and not any(key in value.entries for key in ENTRY_KEYS):
            for read in wire.read_tool({**plain.to_data(it, value), "name": rendered(it.text(key))}, value.span):
                builder.gap(read.reason, read.span) if isinstance(read, Gap) else builder.offer(read.tool)
        else:
            _offer(builder, value)
            if innermost(value) and not isinstance(value, Instance):
                builder.renamed(mark, lambda _: name)

    for entry in containers.entries_of(it, table):
        it.under(entry.when, partial(builder.each, it.seq([entry.value]), partial(offer, entry.key)))
    if table.open:
        builder.unresolved(table.open)


def _offer_object(builder: RoleBuilder, value: Instance | Class) -> None:
    """An object of the project's own tool class, or one that holds such objects."""
    made = facts.unbuilt(builder.it, value) if isinstance(value, Class) else value
    if tool := builder.reading.own_tool(made, builder.forwards):
        builder.offer(tool)
    elif made.cls and (held := _held_tools(made)) is not None:
        offer_any(builder, held)
        if made.escaped:
            builder.unresolved(made.escaped)
    elif not made.cls and not made.model and "name" in made.attrs:  # an SDK's typed dict
        builder.wire_tool(made)
    else:
        builder.unresolved(value)


def holds_tools(value: Value, depth: int = _REGISTRY_DEPTH) -> bool:
    """Whether a value is a list, a table or a registry with a tool in it. Nothing is evaluated for this."""
    return _count(value, depth) > 0


def _held_tools(registry: Instance) -> Value:
    """The largest of a registry's lists and tables that hold tools."""
    best = max(registry.attrs.values(), key=lambda part: _count(part, 1), default=None)
    return best if _count(best, 1) else None


def _count(value: Value, depth: int) -> int:
    options = [value]
    for each in options:  # which grows as it goes
        options += parts_of(each) if isinstance(each, Choice) and len(options) < MAX_ALTERNATIVES else ()
    holders = (
        each
        for each in options
        if isinstance(each, (Seq, Dict)) or (isinstance(each, Instance) and each.cls and depth > 1)
    )
    return max(
        (sum(_weight(part, holder, depth) for part in islice(parts_of(holder), _MAX_COUNTED)) for holder in holders),
        default=0,
    )


def _weight(part: Value, holder: Value, depth: int) -> int:
    if isinstance(holder, Instance):
        return _count(part, depth - 1)
    if isinstance(part, Choice):
        return _weight(part.then, holder, depth)
    return _is_like_a_tool(part) or (isinstance(holder, Seq) and depth > 1 and isinstance(part, (Function, Bound)))


def _is_like_a_tool(value: Value) -> bool:
    if isinstance(value, Instance):
        return value.is_a(TOOL) or (is_named(value) and "role" not in value.attrs)
    return (
        isinstance(value, Dict) and "role" not in value.entries and any(key in value.entries for key in ENTRY_KEYS[1:])
    )
