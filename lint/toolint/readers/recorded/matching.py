"""Closes the Gaps of each role in source that a recording shows, unless the code may have gained a tool since.

Both roles stay: the recorded role has the text that was really sent, and the one in source has every branch of it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from toolint.analysis.mentions import Judge, Mention, Vocabulary
from toolint.analysis.mentions.mention import texts_of
from toolint.model import TRUE, Kind, Role, Scope, Tool
from toolint.project.phrases import squashed, words
from toolint.readers.context import Context
from toolint.readers.recorded.freshness import code_with
from toolint.readers.recorded.roles import stale
from toolint.readers.recorded.senders import informed, sender_of


def matched(context: Context, scope: Scope) -> Scope:
    written = [role for role in scope.roles if not role.recorded]
    changed: dict[Role, Role] = {}
    sent_by: dict[Role, list[Role]] = {}
    vocabulary = Vocabulary(scope, context.config.not_tools)

    def doubt(role: Role, recorded: Role) -> str | None:
        has_changed = recorded.recorded and recorded.recorded.has_changed
        name = has_changed and _may_have_gained(context, _missing(role, vocabulary), recorded)
        return f"the code has changed, and may now offer `{name}`" if name else None

    for recorded in (role for role in scope.roles if role.recorded and not role.recorded.is_stale):
        sender = sender_of(recorded, written)
        role = changed[recorded] = informed(recorded, sender, written)
        if why := doubt(role, role):
            changed[recorded] = stale(role, why)
        elif sender:
            sent_by.setdefault(sender, []).append(role)
        for client in _clients_of(recorded, written):
            if why := doubt(client, recorded):
                changed[client] = replace(client, gaps=(*client.gaps, *stale(recorded, why).gaps))
    for sender, recordings in sent_by.items():
        closed = _closed(sender, recordings)
        if why := next(filter(None, (doubt(closed, each) for each in recordings)), None):
            changed |= {each: stale(each, why) for each, now in changed.items() if now in recordings}
        elif all(_was_sent(each, recordings) for each in _missing(closed, vocabulary)):
            changed[sender] = closed
    roles = tuple(changed.get(role, role) for role in scope.roles)
    dropped = _tools_of([role for role in changed if role.recorded]) - _tools_of(roles)
    return replace(scope, roles=roles, tools=tuple(tool for tool in scope.tools if tool not in dropped))


def _tools_of(roles: Sequence[Role]) -> set[Tool]:
    return {offer.tool for role in roles for offer in role.offers}


def _clients_of(server: Role, written: Sequence[Role]) -> list[Role]:
    places = {offer.tool.place for offer in server.offers}
    return [role for role in written if any(each.tool.is_relayed and each.tool.place in places for each in role.offers)]


def _closed(sender: Role, recordings: Sequence[Role]) -> Role:
    """A role that is sent no tools may still have some that its prompt describes, so its Gaps stay."""
    had = {offer.tool.name for offer in sender.offers}
    gained = {offer.tool.name: offer for each in recordings for offer in each.offers if offer.tool.name not in had}
    is_whole = all(each.is_complete and each.offers for each in recordings)
    kept = [gap for gap in sender.gaps if gap.about != "prompt" and not (gap.hides_tools and is_whole)]
    offers = (*sender.offers, *(replace(each, tool=replace(each.tool, is_relayed=True)) for each in gained.values()))
    return replace(
        sender, offers=offers, gaps=tuple(kept), reads=sender.reads | {each.span.file for each in recordings}
    )


def _missing(role: Role, vocabulary: Vocabulary) -> list[Mention]:
    offered = {offer.tool.name for offer in role.offers}
    return [
        each for each in Judge(role, vocabulary).mentions() if each.name not in offered and each.stance.expects_tool
    ]


def _was_sent(mention: Mention, recordings: Sequence[Role]) -> bool:
    """A branch that no recording took may come with tools that none of them shows."""
    is_always_there = mention.when.forget(lambda tested: tested.kind is Kind.ARGUMENT) is TRUE
    return is_always_there or any(mention.name in text.flat for each in recordings for text, _ in texts_of(each))


def _may_have_gained(context: Context, missing: Sequence[Mention], recorded: Role) -> str | None:
    """A missing name that the code spells outside the texts that mention it. Any other is surely still missing."""
    names = list(dict.fromkeys(each.name.rpartition("__")[2] for each in missing))
    code = code_with(context.layout, names, sorted(recorded.reads)) if names else {}
    origins = {piece.origin for each in missing for piece in each.text.pieces if piece.origin}
    in_texts = [origin.value for origin in origins if origin.span.file in code]
    in_texts = [text for text in in_texts if len(words(text)) > 1]  # a name alone is a constant, and may be a tool's
    offered = [squashed(offer.tool.name) for offer in recorded.offers]

    def count(name: str, sources: Iterable[str]) -> int:
        """`find_orders` is no spelling of `find_order`."""
        spellings = sorted({name, *(each for each in offered if name in each)}, key=len, reverse=True)
        return sum(re.findall("|".join(map(re.escape, spellings)), squashed(each)).count(name) for each in sources)

    return next(
        (name for name in names if count(squashed(name), code.values()) > count(squashed(name), in_texts)), None
    )
