"""Finds false claims: the model's last message says "I used `send_mail`", but the session has no such call."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from toolint.analysis.mentions.cues import runner_words
from toolint.analysis.mentions.scan import Candidate, Form, Scan
from toolint.analysis.mentions.spelling import Shape
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import Claim
from toolint.audit.markers import entries, marker
from toolint.audit.quoting import KEPT, passage_within
from toolint.identifiers import words_of

_LOOKED_AT = 20_000
_MOST_SENTENCES = 20
_sentences_in = re.compile(r"(?:[^.!?。！？\n]++|[.!?](?=\w))++[.!?。！？]?").findall
_names_in = re.compile(
    r"\b(?:[A-Za-z][A-Za-z0-9]*+(?:[_-]++[A-Za-z0-9]++)++|[A-Za-z][a-z]++[A-Z]\w*+|(?<=`)[A-Za-z]\w++"
    r"|[A-Za-z]++(?=\W{0,3} tool\b| ?工具))",
    re.ASCII,
).findall
_is_item = re.compile(r"\s*(?:[-*•]|\d+[.)]) ").match
_HINTS = entries("claims", "needs")


def claims_in(closing: str, session: SessionState) -> Iterator[Claim]:
    called, tools = session.called, session.ledger.tools
    prose = own_words(closing)
    # Few sentences get as far as the mention finder.
    sentences = [
        sentence
        for line in prose.split("\n")
        if _may_claim(line)
        for sentence in _sentences_in(line)
        if _may_claim(sentence) and not all(_is_backed(name, called) for name in _names_in(sentence, 0, KEPT))
    ]
    if not sentences or any("delegates" in tools[name].purposes for name in called):
        return
    # With a shell, `grep` may have run as a program, and so may "the `jq` tool".
    has_shell = any(word in runner_words() for name in called for word in words_of(name))
    for sentence in sentences[:_MOST_SENTENCES]:
        for mention in Scan(sentence[:KEPT]).candidates:
            if mention.form is Form.EMBEDDED or not _is_claimed(mention) or _is_backed(mention.name, called):
                continue
            offer = session.offered.offers.get(mention.name)
            # A provider runs its hosted tools itself, and need not show their calls.
            if (offer and offer.tool.builtin) or _is_in_others_list(sentence, prose):
                continue
            run = mention.run
            says_tool = run.scan.cues.has("named_after", run.after) or run.scan.cues.has("named_before", run.before)
            is_word = mention.shape is Shape.WORD
            if not is_word or ((says_tool or mention.form is Form.BACKTICK) and not has_shell):
                # Beside real calls, "the `filesystem` tool" or "the **OpenMeteo** tool" may be their server.
                is_name = mention.shape is Shape.SNAKE or (mention.is_marked and not called)
                said, is_named = passage_within(closing, sentence), says_tool and is_name and not has_shell
                claim = Claim(session.name, mention.name, session.at, said, is_named_as_tool=is_named)
                claim.shows_calls = bool(called or session.offered.offers)
                yield claim


def own_words(closing: str) -> str:
    """What the model tells the user, without code, quotations and thoughts."""
    if "```" in closing or ">" in closing:
        closing = closing.rpartition("</think>")[2]  # a chat template may have opened that tag
        closing = re.sub(r"(?s)```.*?(?:```|$)|<(think(?:ing)?)>.*?(?:</\1>|$)|(?m:^>[^\n]*)", "", closing)
    return closing[:_LOOKED_AT]


def _may_claim(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def _is_backed(name: str, called: Collection[str]) -> bool:
    """A model often drops or adds a server's prefix, or spells a name its own way."""
    if name in called or not called:
        return bool(called)
    spelling, stems = _spelled(name)
    return any(
        spelling in other or stems <= others or (len(others) > 1 and spelling.endswith(other))
        for other, others in map(_spelled, called)
    )


@lru_cache(maxsize=1 << 10)
def _spelled(name: str) -> tuple[str, frozenset[str]]:
    words = words_of(name)
    return "".join(words), frozenset(word.removesuffix("s") for word in words)


def _is_in_others_list(sentence: str, prose: str) -> bool:
    """An item with no subject takes it from the line that opens its list, as in "The other agent:"."""
    *above, start = prose[: prose.find(sentence)].split("\n")
    if not _is_item(start + sentence) or re.search(r"\b(?:I|[Ww]e)\b|我", sentence):
        return False
    lead = next((line for line in reversed(above) if line.strip() and not _is_item(line)), "")
    return bool(marker("claims", "not_own_list").search(re.split(r"[.!?] ", lead)[-1]))


def _is_claimed(mention: Candidate) -> bool:
    run, cues = mention.run, mention.run.scan.cues
    is_said = cues.has("claimed_before", run.before) or cues.has("claimed_after", run.after)
    return (is_said or cues.has("claimed", run.around)) and not cues.has("unclaimed", run.around)
