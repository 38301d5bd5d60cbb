"""Decides whether a role's texts tell the model to load a deferred tool before calling it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention
from toolint.analysis.mentions.cues import Cues
from toolint.analysis.mentions.scan import scan
from toolint.model import Exposure

_SENTENCE = re.compile(r"[^.!?。！？\n]+")
_LOOK_BACK = 400
_SENTENCE_REACH = 1000  # on each side of a name


def exposure_of(facts: RoleFacts, name: str) -> Exposure | None:
    """The most that the model sees of a tool at first; None if the role lacks it."""
    exposures = {offer.exposure for offer in facts.offers.get(name, ())}
    return next((exposure for exposure in Exposure if exposure in exposures), None)


def hidden_mentions(facts: RoleFacts) -> Iterator[tuple[Mention, Exposure]]:
    if all(offer.exposure is Exposure.VISIBLE for offer in facts.role.offers):
        return
    for mention in facts.checkable_mentions:
        exposure = exposure_of(facts, mention.name)
        if exposure and exposure is not Exposure.VISIBLE and facts.expects(mention):
            yield mention, exposure


def always_loads_first(facts: RoleFacts) -> bool:
    """Whether the prompt, or the search's own description, makes it a rule to load a tool before calling it."""
    texts = [prompt.text.flat for prompt in facts.role.prompts]
    searches = facts.role.search.tools if facts.role.search else ()
    own = [offer.tool.description.flat for name in searches for offer in facts.offers.get(name, ())]
    return any(_says_to_load_first(facts, text, is_own=text in own) for text in (*texts, *own))


def _says_to_load_first(facts: RoleFacts, text: str, *, is_own: bool) -> bool:
    cues = scan(text).cues
    return any(
        cues.has("load_first", sentence) and (is_own or _speaks_of_search(facts, cues, sentence))
        for sentence in _SENTENCE.findall(text.lower())
    )


def is_loaded_nearby(facts: RoleFacts, mention: Mention) -> bool:
    """Whether its own sentence, the one before it, or what leads up to its list sends the model to the search."""
    text = mention.text.flat
    start = mention.candidate.line.start if mention.candidate.heads_line else mention.sentence[0]
    start, end = max(start, mention.start - _SENTENCE_REACH), min(mention.sentence[1], mention.end + _SENTENCE_REACH)
    reach = _LOOK_BACK * (8 if mention.candidate.heads_line else 1)
    before = text[max(start - reach, 0) : start].rpartition("\n\n")[2]
    earlier = [sentence for sentence in _SENTENCE.findall(before.lower()) if sentence.strip()]
    is_listed = mention.candidate.line.kind in ("item", "row")
    sentences = [*(earlier if is_listed else earlier[-1:]), *_SENTENCE.findall(text[start:end].lower())]
    return any(_speaks_of_search(facts, mention.candidate.run.scan.cues, sentence) for sentence in sentences)


def _speaks_of_search(facts: RoleFacts, cues: Cues, sentence: str) -> bool:
    searches = facts.role.search.tools if facts.role.search else ()
    is_named = any(name.lower() in sentence for name in searches) or cues.has("tool_search", sentence)
    return is_named and not cues.has("last_resort", sentence)
