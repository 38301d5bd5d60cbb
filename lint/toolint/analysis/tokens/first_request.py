"""Builds a role's first request, in the configuration that takes the most tokens."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from toolint.analysis.tokens.notations import Function, as_json
from toolint.analysis.tokens.vocabulary import count_bytes
from toolint.model import FALSE, HOLE, TRUE, Atom, Condition, Exposure, Kind, Offer, Role, Text, Tool
from toolint.model.atom import Assignment
from toolint.model.condition import atoms_in, literal

Message = Mapping[str, Any]  # as OpenAI's chat API has it, with `content` a string

_MAX_STARTS = 12
_BYTES_PER_TOKEN = 4


class FirstRequest(NamedTuple):
    messages: tuple[Message, ...]
    functions: dict[Tool, Function]  # of every tool that the role can be offered
    visible: tuple[Tool, ...]
    listed: tuple[Tool, ...]
    hidden: tuple[Tool, ...]  # those that a search can load, the listed ones too
    is_partial: bool  # the real request holds more, of a size that we don't know


def first_request(role: Role) -> FirstRequest:
    saved = role.request.messages
    prompts = [prompt for prompt in role.prompts if prompt.kind != "occasional"]
    if saved is not None:  # its own prompts are among its messages; the config may have added others
        prompts = [prompt for prompt in prompts if role.span.file not in prompt.text.files()]
    weights: Counter[Condition] = Counter()
    for piece in (piece for prompt in prompts for piece in prompt.text.pieces):
        weights[piece.when] += count_bytes(piece.text)
    functions = {offer.tool: _function(offer.tool) for offer in role.offers}
    for offer in role.offers:
        weights[_when(offer)] += _weight(offer.tool, functions[offer.tool]) if _is_visible(offer) else 1
    # What hangs on a run-time filter may never be there, so counting it could prove an overflow that isn't one.
    certain = {when: when.despite(_proves_nothing) for when in weights}
    assignment = heaviest(weights, certain)
    holding = {when for when in weights if certain[when].holds(assignment)}

    texts = [(each.kind, "".join(p.text for p in each.text.pieces if p.when in holding)) for each in prompts]
    messages = [
        {"role": speaker, "content": "\n\n".join(parts)}
        for kind, speaker in (("system", "system"), ("task", "user"))
        if (parts := [text for its_kind, text in texts if its_kind == kind and text])
    ]
    messages += map(dict, saved or ())
    offers = [offer for offer in role.offers if _when(offer) in holding]
    visible = dict.fromkeys(offer.tool for offer in offers if _is_visible(offer))
    return FirstRequest(
        messages=tuple({**message, "content": _without_holes(message["content"])} for message in messages),
        functions=functions,
        visible=tuple(visible),
        listed=tuple(offer.tool for offer in offers if offer.exposure is Exposure.LISTED),
        hidden=tuple(dict.fromkeys(offer.tool for offer in offers if offer.tool not in visible)),
        is_partial=bool(role.gaps)
        or any(HOLE in message["content"] for message in messages)
        or any(map(_is_partial, visible))
        or any(certain[when] is not when for when in weights.keys() - holding),
    )


def _function(tool: Tool) -> Function:
    schema = tool.schema if tool.schema is not None else {"type": "object", "properties": {}}
    return {"name": tool.name, "description": _without_holes(tool.description.fullest().flat), "parameters": schema}


def _without_holes(text: str) -> str:
    return text.replace(HOLE, "")


def _weight(tool: Tool, function: Function) -> int:
    return count_bytes(as_json(function)) if tool.tokens is None else tool.tokens * _BYTES_PER_TOKEN


def _is_partial(tool: Tool) -> bool:
    if tool.tokens is not None:
        return False
    texts: tuple[Text, ...] = (tool.description, *tool.parameter_texts)
    return not tool.schema_is_complete or (tool.builtin and tool.schema is None) or any(text.holes for text in texts)


def _is_rank(tested: Atom) -> bool:
    return tested.kind is Kind.RANK


def _proves_nothing(tested: Atom) -> bool:
    return tested.kind in (Kind.UNCLEAR, Kind.RANK)


def _when(offer: Offer) -> Condition:
    return offer.when.forget(_is_rank)


def _is_visible(offer: Offer) -> bool:
    """A tool that must win a ranking is loaded by a search like any other."""
    return offer.exposure is Exposure.VISIBLE and _when(offer) is offer.when


def heaviest(weights: Mapping[Condition, int], certain: Mapping[Condition, Condition]) -> Assignment:
    """Adds conditions greedily, heaviest first, from a few different starts. The result can always really occur."""
    merged: Counter[Condition] = Counter()
    for when, weight in weights.items():
        merged[certain[when]] += weight
    conditions = [when for when, _ in merged.most_common() if when not in (TRUE, FALSE)]
    possible = _one_value_each(atoms_in(conditions))
    assignments: list[Assignment] = []
    untried = conditions
    while untried and len(assignments) < _MAX_STARTS:
        chosen = possible
        for when in (untried[0], *conditions):
            if (narrower := chosen & when) is not FALSE:
                chosen = narrower
        assignments.append(next(chosen.cubes()))
        untried = [when for when in untried[1:] if not when.holds(assignments[-1])]
    return max(assignments, key=lambda each: sum(merged[when] for when in conditions if when.holds(each)), default={})


def _one_value_each(atoms: frozenset[Atom]) -> Condition:
    """No subject equals two values at once."""
    by_subject: dict[str, list[Condition]] = {}
    for tested in atoms:
        if tested.value is not None:
            by_subject.setdefault(tested.subject, []).append(literal(tested))
    possible = TRUE
    for _, tests in sorted(by_subject.items()):
        none, at_most_one = TRUE, TRUE
        for test in sorted(tests, key=lambda each: each.rank):
            none, at_most_one = none & ~test, none | (at_most_one & ~test)
        possible &= at_most_one
    return possible
