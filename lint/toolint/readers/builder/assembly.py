"""Turns what a Collector has collected into finished Roles: names them, merges their offers and adds the request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from toolint.evaluate.core.assumptions import assumed
from toolint.evaluate.core.values import Instance, Value
from toolint.model import FALSE, TRUE, Atom, Condition, Exposure, Gap, Kind, Offer, Role, SearchPolicy, Text
from toolint.model.atom import is_customised
from toolint.model.condition import all_false, atoms_in
from toolint.project.files import stem
from toolint.readers.builder.connections import connections
from toolint.readers.builder.request_settings import read_request, tools_in_settings
from toolint.readers.builder.toolless import allow_planned_calls
from toolint.readers.builder.variants import Variant, has_unpaired_prompt_file, variant_text, variants
from toolint.readers.code_facts.needs import with_needs_given

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator
    from toolint.readers.builder.collector import Collector

_ADDS_TOOLS = r"(?i)mcp|server|plugin|extension|tool"  # the key of a setting, or the name of a folder


def assemble_roles(builder: Collector, tools_keyword: str, model: Value) -> Iterator[Role]:
    it, subject = builder.it, builder.subject
    known = assumed(subject.assumptions, subject.born, partial(_atoms_tested, builder))
    builder.reading.faults += [hole.fault for prompt in builder.prompts for hole in prompt.text.holes if hole.fault]
    if has_unpaired_prompt_file(it, builder.prompts, builder.offers, known):
        builder.gap("its prompt file is chosen at run time, and we can't tell which go with these tools")
    allow_planned_calls(builder)
    carriers = [model, *(each for each in builder.request_settings if each is not subject)]
    for name, span in tools_in_settings(it, carriers):
        builder.gap(f"`{name}` gives its model further tools", span)
    for variant in variants(it, builder.prompts, builder.offers, known):
        with it.on_path(variant.within):
            yield _role(builder, variant, tools_keyword, model)


def _atoms_tested(builder: Collector) -> frozenset[Atom]:
    """Those on which the role's tools, texts and Gaps depend."""
    tools = [offer.tool for offer in builder.offers]
    texts = [
        *(prompt.text for prompt in builder.prompts),
        *(text for tool in tools for text in (tool.description, *tool.results)),
    ]
    return atoms_in({
        builder.subject.born,
        *(offer.when for offer in builder.offers),
        *(when for tool in tools for when in (tool.needs, tool.expects_absence)),
        *(when for when, _ in builder.gaps),
        *(piece.when for text in texts if text.exact is None for piece in text.pieces),
    })  # fmt: skip


def _role(builder: Collector, variant: Variant, tools_keyword: str, model: Value) -> Role:
    it, subject, (key, within) = builder.it, builder.subject, variant
    prompts = [replace(each, text=text) for each in builder.prompts if (text := variant_text(it, each.text, within))]
    told = dict.fromkeys([subject.born, *(piece.when for each in prompts for piece in each.text.pieces)])
    gaps = [_by_default(gap, when & within, told, within) for when, gap in builder.gaps if within.allows(when, TRUE)]
    if not builder.offers:
        gaps = [gap._replace(kind="blind") if gap.kind == "extension" else gap for gap in gaps]
    gaps += [
        Gap(hole.span or subject.span, hole.reason, "prompt")
        for prompt in prompts
        for hole in prompt.text.holes[:1]
        if prompt.kind == "system" and not prompt.text.files()
    ]
    caller = subject.callers[-2].function.name if len(subject.callers) > 1 else ""
    reads = it.used_by([subject.span.file, *(call.span.file for call in subject.callers)])
    if builder.offers or subject.attrs.get("tools") is not None:
        gaps += _extensions(it, reads, has_tools=bool(builder.offers))
    if gaps or any(offer.when.given(within) is not TRUE for offer in builder.offers):
        builder.reading.faults += [fault for file, fault in it.broken_data.items() if file in reads]
    model_id, request = read_request(it, model, builder.api, builder.request_settings)
    return Role(
        name=_name(builder, key),
        reader=builder.reader,
        span=subject.span,
        prompts=tuple(prompts),
        offers=tuple(with_needs_given(offer, within) for offer in _simplified(builder.offers, within)),
        gaps=tuple(dict.fromkeys(gaps)),
        kind=builder.kind,
        route=(*(call.span for call in subject.callers), subject.span),
        is_one_call=subject.is_request,
        tools_span=it.keyword_span(subject, tools_keyword),
        exists_when=within,
        variant=key or caller or (subject.callers[-1].function.name if subject.callers else ""),
        model=model_id,
        request=replace(
            request,
            model_is_fixed=request.model_is_fixed and not builder.has_fallback,
            framework_tokens=builder.framework_tokens,
        ),
        search=builder.search or _own_ranking(builder.offers),
        connections=tuple(connections(builder.reading, subject, builder.links, within)),
        unbounded_loop=builder.unbounded_loop,
        calls_as_code=builder.calls_as_code,
        writes_its_calls=builder.writes_its_calls,
        only_answers=bool(builder.answer_words)
        and all(offer.tool.name in builder.answer_words for offer in builder.offers),
        peers=frozenset(builder.peers),
        words=frozenset(builder.words),
        tool_names=_tool_names(builder, within),
        meant_as_tools=builder.fallback_names(),
        reads=reads,
    )


def _by_default(gap: Gap, when: Condition, told: Iterable[Condition], within: Condition) -> Gap:
    """A Gap that is there only if the user gives some option is an extension.

    Not so if the option also brings the role itself or a part of its prompt, whose conditions are `told`.
    """
    as_shipped = all_false(filter(is_customised, when.atoms()))
    is_brought_along = (not (within & each).allows(as_shipped, TRUE) and each.allows(when, TRUE) for each in told)
    if when.allows(as_shipped, TRUE) or any(is_brought_along):
        return gap
    return gap._replace(kind="extension")


def _extensions(it: Evaluator, reads: frozenset[str], *, has_tools: bool) -> list[Gap]:
    """The first place in a role's code where a user's settings may add tools.

    An agent with no other tools is not meant to be run so, and its default configuration proves nothing.
    """
    found = (span for span, name in it.extensions.items() if span.file in reads and re.search(_ADDS_TOOLS, name))
    reason = "a user may add tools here, and by default there are none"
    return [Gap(span, reason, kind="extension" if has_tools else "blind") for span in islice(found, 1)]


def _name(builder: Collector, key: str) -> str:
    """The declared name; else the variant's key, or the class, variable, function or file that holds the role."""
    it, subject = builder.it, builder.subject
    name = it.settle(builder.name)
    spelt = variant_text(it, name, it.path).exact if isinstance(name, Text) else it.string(name)
    if declared := (spelt or "").strip():
        return declared
    for call in reversed(subject.callers):  # one call in a base class serves each subclass's prompt
        agent = call.receiver
        cls = agent.cls if isinstance(agent, Instance) and not subject.variables else None
        if cls and len(cls.mro) > 1 and any("prompt" in name.lower() for name in cls.attrs):
            return key or cls.name
    enclosing = [call.function.name for call in subject.callers if call.function.name.isidentifier()]
    owner = subject.callers[-1].receiver if subject.callers else None
    if enclosing and enclosing[-1] == "__init__" and isinstance(owner, Instance):
        enclosing[-1] = owner.type_name
    return key or next(iter([*subject.variables[:1], *enclosing[-1:]]), stem(subject.span.file))


def _own_ranking(offers: Iterable[Offer]) -> SearchPolicy | None:
    """The search policy of a project that sorts its tools by a run-time score and sends only the best."""
    is_ranked = any(tested.kind is Kind.RANK for tested in atoms_in(offer.when for offer in offers))
    return SearchPolicy("your ranking", matcher="ranking") if is_ranked else None


def _tool_names(builder: Collector, within: Condition) -> tuple[Text, ...]:
    """The names that the reader listed, and the names that a registry skipped."""
    skipped = (name.given(within) for name in builder.unfound_names())
    return tuple(dict.fromkeys([*builder.tool_names, *filter(None, skipped)]))


def _simplified(offers: Iterable[Offer], within: Condition) -> Iterator[Offer]:
    """One tool that is offered on rival branches becomes one offer."""
    merged: list[Offer] = []
    positions: dict[object, int] = {}
    for offer in offers:
        if not within.allows(offer.when, TRUE):
            continue
        identity = (offer.tool.name, offer.tool.place, offer.tool.description, offer.exposure)
        earlier = positions.setdefault(identity, len(merged))
        if earlier < len(merged) and merged[earlier].when & offer.when & within is FALSE:
            merged[earlier] = replace(offer, when=merged[earlier].when | offer.when)
        else:
            merged.append(offer)
    lost = within.lost_atoms() if any(offer.when is not TRUE for offer in merged) else set()
    for offer in merged:
        when = offer.when.given(within)
        if not lost.isdisjoint(when.atoms()):  # the role may exist only where it has the tool
            when |= when.table.new_atom(Kind.UNCLEAR)
        ranked = when.forget(lambda tested: tested.kind is Kind.RANK) if when is not TRUE else when
        # A tool that a ranking must first bring up is as good as hidden behind a search.
        yield replace(offer, when=ranked, exposure=offer.exposure if ranked is when else Exposure.DEFERRED)
