"""Finds false claims: the model's last message says "I used `send_mail`", but the session has no such call."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from toolint.analysis.mentions.cues import runner_words
from toolint.analysis.mentions.scan import Candidate, Form, Scan
from toolint.analysis.mentions.spelling import Shape
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import Claim
from toolint.audit.markers import entries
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
_HINTS = entries("claims", "needs")


def claims_in(closing: str, session: SessionState) -> Iterator[Claim]:
    called, tools = session.called, session.ledger.tools
    prose = closing[:_LOOKED_AT]
    if "```" in prose or ">" in prose:
        prose = re.sub(r"(?s)```.*?(?:```|$)|(?m:^>[^\n]*)", "", prose)
    # Few sentences get as far as the mention finder.
    sentences = [
        sentence
        for sentence in _sentences_in(prose)
        if _may_claim(sentence) and not all(_is_backed(name, called) for name in _names_in(sentence, 0, KEPT))
    ]
    if not sentences or any("delegates" in tools[name].purposes for name in called):
        return
    # With a shell, `grep` may have run as a program, and so may "the `jq` tool".
    has_shell = any(word in runner_words() for name in called for word in words_of(name))
    for sentence in sentences[:_MOST_SENTENCES]:
        for mention in Scan(sentence[:KEPT]).candidates:
            if mention.form is Form.EMBEDDED or _is_backed(mention.name, called) or not _is_claimed(mention):
                continue
            run = mention.run
            says_tool = run.scan.cues.has("named_after", run.after) or run.scan.cues.has("named_before", run.before)
            is_word = mention.shape is Shape.WORD
            if not is_word or ((says_tool or mention.form is Form.BACKTICK) and not has_shell):
                is_named = says_tool and not has_shell and (mention.is_marked or mention.shape is Shape.SNAKE)
                said = passage_within(closing, sentence)
                claim = Claim(session.name, mention.name, session.at, said, is_named_as_tool=is_named)
                claim.shows_calls = bool(called or session.offered.offers)
                yield claim


def _may_claim(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def _is_backed(name: str, called: Collection[str]) -> bool:
    """A model often leaves out a server's prefix, or spells a name its own way."""
    if name in called:
        return True
    spelling = "".join(words_of(name))
    return any(spelling in "".join(words_of(other)) for other in called)


def _is_claimed(mention: Candidate) -> bool:
    run, cues = mention.run, mention.run.scan.cues
    is_said = cues.has("claimed_before", run.before) or cues.has("claimed_after", run.after)
    return (is_said or cues.has("claimed", run.around)) and not cues.has("unclaimed", run.around)
