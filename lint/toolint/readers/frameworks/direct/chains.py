"""Makes one role of an agent whose requests pass through a chain of handovers, as `handovers.py` notes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Instance
from toolint.model import Offer, Prompt, Role, Span
from toolint.readers.builder.role_builder import RoleBuilder

HANDED_BY = Slot[Instance | None](None)  # of a request or a handover: the handover that led to it
UNDER_WAY = "<handovers>"  # names the object whose HANDED_BY is the innermost handover under way
FILL = Slot[Callable[[RoleBuilder], None] | None](None)  # of a handover: adds what was handed over
NOT_SENT = "we did not see the request that is made with these tools"
_FILLED = Slot[RoleBuilder | None](None)


def with_what_was_handed(builder: RoleBuilder) -> RoleBuilder:
    """A request that is sent no tools at all has lost nothing, and may be a summary with a prompt of its own."""
    for handover in chain_from(HANDED_BY.get(builder.subject)) if builder.offers or builder.gaps else ():
        if not _blind_gaps(builder) and _system_origins(builder.prompts):
            break
        handed = _filled(builder, handover)
        own, names = _names(builder.offers), _names(handed.offers)
        if (
            names
            and own <= names
            and _blind_gaps(builder)
            and (own < names or _blind_gaps(handed) < _blind_gaps(builder))
        ):
            builder.offers += (offer for offer in handed.offers if offer.tool.name not in own)
            builder.gaps = list(handed.gaps)
        if _system_origins(handed.prompts) and not _system_origins(builder.prompts):
            builder.prompts = list(handed.prompts)
    return builder


def as_agents_own(role: Role, call: Instance) -> Role:
    """Names a role after the class or function that has the tools, and not after a provider's method."""
    first = list(chain_from(call))[-1]
    inner = next((each for each in reversed(first.callers) if each.function.name.isidentifier()), None)
    agent = inner.receiver if inner and isinstance(inner.receiver, Instance) else None
    is_adapter = FILL.get(call) is not None or (first is not call and any(each.receiver for each in call.callers[-1:]))
    is_helper = role.name.startswith("_") and bool(role.offers)
    if is_helper and not agent and (public := [each for each in first.callers if each.function.name[0].isalpha()]):
        inner, is_adapter = public[-1], True  # its helpers, such as one that streams and one that doesn't, are one role
    if inner is None or not (is_adapter or (agent and is_helper)):
        return role
    declared = getattr(agent.attrs.get("name"), "exact", None) if agent else None
    name = declared or (agent.type_name if agent else inner.function.name)
    outside = (each.function.name for each in reversed(first.callers) if each.receiver is None)
    return replace(
        role,
        name=name,
        former_names=(role.name,),
        variant=next(outside, "") if agent else "",
        reads=role.reads | {first.span.file},
        is_adapted=is_adapter,
    )


def one_for_each_agent(roles: Sequence[Role]) -> list[Role]:
    """Of the roles that the adapters of several providers make of one agent, keeps the one that we know best."""
    kept: list[Role] = []
    unsent = {role for role in roles if any(gap.reason == NOT_SENT for gap in role.gaps)}
    sent = [_system_origins(role.prompts) for role in roles if role.offers and role not in unsent]
    for role in roles:
        if role in unsent and not all(map(_system_origins(role.prompts).isdisjoint, sent)):
            continue
        twins = (at for at, other in enumerate(kept) if role.is_adapted and _is_same_agent(role, other))
        if (at := next(twins, None)) is None:
            kept.append(role)
        else:
            best, other = sorted((kept[at], role), key=_how_well_known, reverse=True)
            is_open = other.request.api not in (None, best.request.api)  # the user picks one
            kept[at] = replace(best, request=replace(best.request, api=None), model=None) if is_open else best
    return kept


def _is_same_agent(one: Role, other: Role) -> bool:
    if not other.is_adapted or (one.name, one.variant) != (other.name, other.variant):
        return False
    names, others = _names(one.offers), _names(other.offers)
    origins, other_origins = _system_origins(one.prompts), _system_origins(other.prompts)
    has_same_tools = names == others or (
        not (one.is_complete and other.is_complete) and (names <= others or others <= names)
    )
    return has_same_tools and (origins <= other_origins or other_origins <= origins)


def _how_well_known(role: Role) -> tuple[int, ...]:
    return len(_system_origins(role.prompts)), len(_names(role.offers)), role.is_complete, role.request.api is not None


def chain_from(link: Instance | None) -> Iterator[Instance]:
    """It, and each handover that led to it."""
    while link:
        yield link
        link = HANDED_BY.get(link)


def _filled(builder: RoleBuilder, handover: Instance) -> RoleBuilder:
    if (made := _FILLED.get(handover)) is None:
        _FILLED.set(handover, made := RoleBuilder(builder.reading, handover, builder.reader))
        fill = FILL.get(handover)
        assert fill
        with builder.reading.at(handover):
            fill(made)
    return made


def _names(offers: Iterable[Offer]) -> set[str]:
    return {offer.tool.name for offer in offers if not offer.tool.builtin}


def _blind_gaps(builder: RoleBuilder) -> int:
    return sum(gap.kind == "blind" for _, gap in builder.gaps)


def _system_origins(prompts: Iterable[Prompt]) -> set[Span]:
    """Where the prose of the system prompts is written."""
    pieces = (piece for prompt in prompts if prompt.kind == "system" for piece in prompt.text.pieces)
    return {piece.origin.span for piece in pieces if piece.origin and " " in piece.text.strip()}
