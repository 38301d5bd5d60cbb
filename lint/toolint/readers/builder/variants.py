"""Splits a role into variants where a key that is known only at run time picks its prompt or its tools.

`Agent(instructions=PROMPTS[kind], tools=TOOLS[kind])` gives one variant for each key of those tables, so that each
prompt is checked against its own tools only.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from toolint.evaluate.core.evaluator import Evaluator
from toolint.model import FALSE, TRUE, Condition, Offer, Prompt, Text

_MAX_VARIANTS = 40
_LONG_PROMPT = 2_000  # characters
_MANY_TOOLS = 12


class Variant(NamedTuple):
    key: str  # "" if no key picks it
    within: Condition  # where this variant is the one that gets built


def variants(it: Evaluator, prompts: Sequence[Prompt], offers: Sequence[Offer], known: Condition) -> list[Variant]:
    """`known` is what must hold for the role to exist at all."""

    def has_text(within: Condition) -> bool:
        spelt = {piece.when: None for prompt in prompts for piece in prompt.text.pieces if piece.origin}
        return any(within.allows(when, TRUE) for when in spelt)

    lengths, counts = Counter[Condition](), Counter(offer.when for offer in offers)
    for piece in (piece for prompt in prompts for piece in prompt.text.pieces):
        lengths[piece.when] += len(piece.text)

    def are_alike(split: Sequence[Variant], kinds: int) -> bool:
        """A key that may leave much the same texts and tools whatever it is, as a backend's does, picks no agent."""
        conditions = lengths | counts
        kept = {frozenset(when for when in conditions if within.allows(when, TRUE)) for _, within in split}
        return len(kept) <= kinds or (_differ_little(kept, lengths, _LONG_PROMPT) and _differ_little(kept, counts, 0))

    pickers = {*_main_pickers(lengths, _LONG_PROMPT, known), *_main_pickers(counts, _MANY_TOOLS, known)}
    found = [Variant("", known)]
    for picker, table in it.logic.tables.items():
        if picker in pickers:
            other = ~it.logic.any_key(picker)
            split = [
                Variant(f"{before},{key}".strip(","), narrower)
                for before, within in found
                for key, when in (*table.items(), ("", other))
                if (narrower := within & when) is not FALSE and (key or has_text(narrower))
            ]
            if 0 < len(split) <= _MAX_VARIANTS and not (len(split) > len(found) and are_alike(split, len(found))):
                found = split
    return found


def has_unpaired_prompt_file(
    it: Evaluator, prompts: Sequence[Prompt], offers: Sequence[Offer], known: Condition
) -> bool:
    """Whether a key picks the prompt's file, as in `open(f"{kind}.md")`, but does not pick the tools."""
    unpaired = it.logic.file_pickers and it.logic.file_pickers - _tool_pickers(offers, known)
    return bool(unpaired and unpaired & _prompt_pickers(prompts, known))


def variant_text(it: Evaluator, text: Text, within: Condition) -> Text:
    """The text as one variant has it. A hole that stands for the key itself is filled with that variant's key."""
    text = text.given(within)
    if within is TRUE or not text.holes:
        return text
    pieces = []
    for piece in text.pieces:
        table = it.logic.tables.get(piece.hole.subject or "", {}) if piece.hole else {}
        # A key with a dot in it is an enum's member, which has another spelling as text.
        keys = [key for key, when in table.items() if "." not in key and within.implies(when)]
        pieces.append(piece._replace(text=keys[0], hole=None) if keys else piece)
    return Text(pieces)


def _prompt_pickers(prompts: Iterable[Prompt], known: Condition) -> set[str]:
    return _pickers((piece.when for prompt in prompts for piece in prompt.text.pieces), known)


def _main_pickers(sizes: Counter[Condition], much: int, known: Condition) -> Iterator[str]:
    """A key that picks only a line of a long prompt, or a few of many tools, makes no other agent of it."""
    picked = Counter[str]()
    for when, size in sizes.items():
        picked.update(dict.fromkeys(_pickers([when], known), size))
    return (picker for picker, size in picked.items() if sizes.total() - size <= max(much, 3 * size))


def _differ_little(kept: Collection[frozenset[Condition]], sizes: Counter[Condition], least: int) -> bool:
    """Whether the variants share at least `least`, and none adds more than a tenth to that."""
    shared = sum(size for when, size in sizes.items() if all(when in each for each in kept))
    return shared >= least and all(sum(sizes[when] for when in each) <= 1.1 * shared for each in kept)


def _tool_pickers(offers: Iterable[Offer], known: Condition) -> set[str]:
    return _pickers((offer.when for offer in offers), known)


def _pickers(conditions: Iterable[Condition], known: Condition) -> set[str]:
    """The unknown values that these conditions compare with a key."""
    distinct = dict.fromkeys(conditions)  # a set's order would differ between runs, and so would what is kept exact
    compared = (when for when in distinct if any(tested.value for tested in when.atoms()))  # `given` is dear
    return {tested.subject for when in compared for tested in when.given(known).atoms() if tested.value}
