"""What a hand-written loop's dispatcher adds to its role: the harness's own error texts, and a home-made tool search.

The dispatcher is the function to which the loop passes each call. Trial runs of it show what it answers to a name that
it does not know, and which tool loads further tools.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import Trial, innermost
from toolint.evaluate.core.values import Bound, Dict, Instance, Seq, Value
from toolint.evaluate.python import facts
from toolint.evaluate.python.probe import try_call
from toolint.model import Exposure, Kind, SearchPolicy, Span, Text
from toolint.readers.builder.any_tools import holds_tools, offer_any
from toolint.readers.builder.heap_tools import ANY_ERROR
from toolint.readers.builder.role_builder import RoleBuilder

DISPATCHER = Slot[facts.Dispatcher | None](None)  # of a request
_LOADS_TOOLS = r"(?i)search|find|load|discover"  # in a tool's name; only such a tool is given the trial


def errors_passed_on(call: Instance) -> frozenset[str]:
    function = innermost(dispatcher.callee) if (dispatcher := DISPATCHER.get(call)) else None
    caught = facts.errors_passed_on(function) if function else frozenset()
    return ANY_ERROR if "Exception" in caught else caught


def add_dispatcher(builder: RoleBuilder) -> None:
    if not (dispatcher := DISPATCHER.get(builder.subject)) or not builder.offers:
        return
    stranger = builder.it.unknown("name", "the model chooses it", Kind.UNCLEAR)
    refusals = dict(_answers(_trial(builder, dispatcher, stranger)))
    for text in refusals.values():
        builder.add_prompt(text, "occasional")
    session = dispatcher.callee.receiver if isinstance(dispatcher.callee, Bound) else None
    if isinstance(session, Instance):
        for offer in [each for each in builder.offers if re.search(_LOADS_TOOLS, each.tool.name)]:
            changed = _trial(builder, dispatcher, Text.plain(offer.tool.name)).changed
            caches = (name for name, held in session.attrs.items() if isinstance(held, (Seq, Dict)) and held in changed)
            if (cache := next(caches, None)) and "tool" in f"{offer.tool.name} {offer.tool.description.flat}".lower():
                _add_search(builder, dispatcher, session, offer.tool.name, cache, set(refusals))
                return


def _add_search(
    builder: RoleBuilder, dispatcher: facts.Dispatcher, session: Instance, search: str, cache: str, refusals: set[Span]
) -> None:
    """The tools that the session holds, and does not send, are those that the search can load."""
    shown, mark = {offer.tool.name for offer in builder.offers}, builder.mark()
    for held in filter(holds_tools, session.attrs.values()):
        offer_any(builder, held)
    hidden = {offer.tool.name: offer for offer in builder.offers[mark:] if offer.tool.name not in shown}
    builder.offers[mark:] = [replace(offer, exposure=Exposure.DEFERRED) for offer in hidden.values()]
    if not hidden:
        builder.gap(f"`{search}` may load further tools")
        return
    bounds = facts.bounds_of(builder.it, session.cls, cache) if session.cls else ()
    keeps = next((each for each in bounds if type(each) is int), None)

    def refused(name: str) -> set[Span]:
        return refusals.intersection(dict(_answers(_trial(builder, dispatcher, Text.plain(name)))))

    refusal = min(refused(next(iter(hidden))) - refused(min(shown - {search}, default=search)), default=None)
    builder.search = SearchPolicy(
        "your search",
        (search,),
        keeps=keeps,
        evicted_call="fails" if refusal else "runs",
        place=session.span,
        refusal_place=refusal,
    )


def _trial(builder: RoleBuilder, dispatcher: facts.Dispatcher, name: Value) -> Trial:
    it, (callee, name_at) = builder.it, dispatcher
    if isinstance(name_at, str):
        return try_call(it, callee, known={name_at: name})
    return try_call(it, callee, *(it.chosen_value("context") for _ in range(name_at)), name)


def _answers(trial: Trial) -> Iterator[tuple[Span, Text]]:
    """Each sentence that it may return, by where that is written."""
    for text in (text for outcome in trial.outcomes if outcome.raised is None for text in outcome.texts):
        origin = next((piece.origin for piece in text.pieces if piece.origin and " " in piece.text.strip()), None)
        if origin:
            yield origin.span, text.map_conditions(lambda when: when.forget(lambda _: True))
