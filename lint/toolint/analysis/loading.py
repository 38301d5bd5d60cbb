"""Which hidden tools a role's texts count on, and whether they say to load them first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention
from toolint.analysis.mentions.scan import scan
from toolint.model import Exposure

_SENTENCE = re.compile(r"[^.!?。！？\n]+")
_LOOK_BACK = 400


def exposure_of(facts: RoleFacts, name: str) -> Exposure | None:
    """The most that the model sees of a tool at first; None if the role lacks it."""
    exposures = {offer.exposure for offer in facts.offers.get(name, ())}
    return next((exposure for exposure in Exposure if exposure in exposures), None)


def hidden_mentions(facts: RoleFacts) -> Iterator[tuple[Mention, Exposure]]:
    if all(offer.exposure is Exposure.VISIBLE for offer in facts.role.offers):
        return
    for mention in facts.mentions:
        exposure = exposure_of(facts, mention.name)
        if exposure and exposure is not Exposure.VISIBLE and facts.expects(mention):
            yield mention, exposure


def always_loads_first(facts: RoleFacts) -> bool:
    """Whether the prompt, or the search's own description, makes it a rule to load a tool before calling it."""
    texts = [prompt.text.flat for prompt in facts.role.prompts]
    searches = facts.role.search.tools if facts.role.search else ()
    own = [offer.tool.description.flat for name in searches for offer in facts.offers.get(name, ())]
    return any(
        scan(text).cues.has("load_first", sentence) and (text in own or _speaks_of_search(facts, text, sentence))
        for text in (*texts, *own)
        for sentence in _SENTENCE.findall(text.lower())
    )


def is_loaded_nearby(facts: RoleFacts, mention: Mention) -> bool:
    """Whether its own sentence, or what leads up to it in its paragraph, sends the model to the search."""
    text = mention.text.flat
    start = mention.candidate.line.start if mention.candidate.heads_line else mention.sentence[0]
    reach = _LOOK_BACK * (8 if mention.candidate.heads_line else 1)
    before = text[max(start - reach, 0) : start].rpartition("\n\n")[2]
    sentences = _SENTENCE.findall((before + text[start : mention.sentence[1]]).lower())
    return any(_speaks_of_search(facts, text, sentence) for sentence in sentences)


def _speaks_of_search(facts: RoleFacts, text: str, sentence: str) -> bool:
    cues, searches = scan(text).cues, facts.role.search.tools if facts.role.search else ()
    is_named = any(name.lower() in sentence for name in searches) or cues.has("tool_search", sentence)
    return is_named and not cues.has("last_resort", sentence)
