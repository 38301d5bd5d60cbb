"""Finds the calls that build a role, register a tool or send a request to a model.

A reader gives *triggers*: the endings of such calls, as `Agent` and `completions.create`. The trigger `tools.append`
stands for any change to an attribute called `tools`. With a mark in brackets, only some calls count: `post(json.model)`
needs that key in the argument `json`, and `list_tools(@)` is a decorator.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from toolint.index.facts import Call, FileFacts, first_part, last_part

ANY_SHAPE = "*"  # any call that is handed tools and a text


def triggered(facts: FileFacts, triggers: Collection[str]) -> Iterator[Call]:
    """A change to an attribute comes as a call with no name."""
    mark_of = {
        name: mark.rstrip(")") for name, _, mark in (each.partition("(") for each in triggers if each != ANY_SHAPE)
    }
    mark_of |= {each.alias: mark_of[each.name] for each in facts.imports if each.name in mark_of}
    endings = tuple(f".{name}" for name in mark_of)
    changed = tuple(ending.removesuffix(".append") for ending in endings if ending.endswith(".append"))
    names = {last_part(name.removesuffix(".append")) for name in mark_of}
    is_spelt = (*endings, *changed)
    for definition in facts.using(names, lambda dotted: f".{dotted}".endswith(is_spelt)):
        for call in definition.calls:
            if f".{call.name}".endswith(endings):
                needed = (mark for name, mark in mark_of.items() if f".{call.name}".endswith(f".{name}"))
                if any(not mark or call.may_have(mark) for mark in needed):
                    yield call
        # An object that sets an attribute of its own is being built, and is no framework's agent.
        for write in definition.writes:
            if write.target.endswith(changed) and (first_part(write.target), write.target.count(".")) != ("self", 1):
                yield Call("", write.line)
