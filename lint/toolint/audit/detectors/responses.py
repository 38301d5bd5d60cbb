"""Reads what a response says besides its messages: that it was cut, that the request was, or that it was refused."""

from __future__ import annotations

import re
from typing import Any

import orjson

from toolint.audit.detectors.leaks import leak_in
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import Call, Cut, CutPrompt, Leak, RefusedRequest
from toolint.audit.quoting import passage
from toolint.model.finding import Blame
from toolint.wire.endings import Ending, output_limit
from toolint.wire.messages import CALL, INSTRUCTED, SAID, Step
from toolint.wire.refusals import refusal_in
from toolint.wire.values import content_text

# No tokenizer has fewer tokens than a text has of these: words, groups of digits, and runs of other letters.
_PIECE = re.compile(r"[A-Za-z]+|\d{1,3}|[^\W\x00-\u2e7f]{1,4}|(?<!\w)[^\W\d_]+")
_SHORTFALL = 0.8  # of those pieces
_MOST_CHARACTERS_A_TOKEN = 6  # English has about 4; up to this, a request is not looked at more closely
_FEWEST_COUNTED = 11  # mocks and gateways that don't count say 1 or 10
_FEWEST_LOST = 15
_SMALLEST_OLLAMA_CONTEXT = 1000


def note_refusal(session: SessionState, error: str) -> None:
    if kind := refusal_in(error):
        blame: Blame = "server" if kind == "no parser" else "harness"
        refused = RefusedRequest(session.name, None, session.at, passage(error), blame=blame, kind=kind)
        session.ledger.refusals.add(refused, kind)


def note_broken_call(session: SessionState) -> None:
    """Gemini and Bedrock keep a call that they can't parse, and only say so."""
    leak = Leak(session.name, None, session.at, blame="model", form="", ended_session=True, is_broken=True)
    session.ledger.leaks.add(leak, "withheld")


def note_cut(
    session: SessionState, ending: Ending, request: dict[str, Any] | None, last: Call | None, said: str
) -> bool:
    """`last` is the call that the reply ended with. False if only an answer was cut, which its reader can see."""
    limit = output_limit(request) if request else None
    # Providers count a few tokens differently, and a log may lack the count.
    is_reached = limit is not None and ending.stop == "limit" and not 0 < ending.reply_tokens < 0.9 * limit
    blame: Blame | None = "harness" if is_reached or ending.stop == "context" else "server" if request else None
    cut = Cut(session.name, None, session.at, blame=blame, limit=limit if is_reached else None)
    cut.reply_tokens = ending.reply_tokens
    if last is not None:
        cut.tool, last.damage = last.tool.name, cut
        return True
    is_thinking = said.lstrip().startswith("<think>") and "</think>" not in said
    leak = None if is_thinking else leak_in(said)
    if leak is not None and leak.is_tagged and not (leak.is_closed and not leak.has_broken_json):
        cut.tool = leak.tool
    elif is_thinking or not said.strip():
        cut.is_in_call = False
        if limit is not None and limit <= 1:
            return True  # a request for one token only tests the connection
    else:
        return False
    session.ledger.cuts.add(cut)
    return True


def note_cut_prompt(session: SessionState, ending: Ending, request: dict[str, Any], history: list[Step]) -> None:
    counted, tools = ending.prompt_tokens, session.offered.text if request.get("tools") else ""
    size = len(tools) + len(session.instructions)
    for step in history:
        size += len(body) if type(body := step[2]) is str else len(orjson.dumps(body, default=str))
    if size < _MOST_CHARACTERS_A_TOKEN * counted or counted < _FEWEST_COUNTED or _lets_the_server_cut(request):
        return
    if (known := session.ledger.cut_prompts.get(session.name, None)) is not None and counted == known.counted:
        known.count += 1
        return
    texts = [_text(step) for step in history]
    if not any(step[0] == INSTRUCTED for step in history):
        texts.append(session.instructions)
    sizes = [len(_PIECE.findall(text)) for text in texts]
    least = sum(sizes) + (0 if request.get("tool_choice") == "none" else len(_PIECE.findall(tools)))
    if counted < _SHORTFALL * least and least - counted >= _FEWEST_LOST and not _may_be_cached(ending, history, sizes):
        cut = CutPrompt(session.name, None, session.at, blame="server", counted=counted, least=least)
        cut.is_tools_only = counted >= sum(sizes)
        session.ledger.cut_prompts.add(cut)


def _text(step: Step) -> str:
    """Without images, and without the arguments of calls, which a template may write in any form."""
    return "" if step[0] == CALL else content_text(step[2]).flat


def _lets_the_server_cut(request: dict[str, Any]) -> bool:
    return bool(request.get("context_management") or request.get("transforms")) or request.get("truncation") == "auto"


def _may_be_cached(ending: Ending, history: list[Step], sizes: list[int]) -> bool:
    """Whether the count may be of only what is new since the last request."""
    if not ending.is_from_ollama:
        return False
    last_turn = max((at for at, step in enumerate(history) if step[0] in (CALL, SAID)), default=0)
    return ending.prompt_tokens < _SMALLEST_OLLAMA_CONTEXT or sum(sizes[last_turn:]) <= ending.prompt_tokens <= 2 * sum(
        sizes[last_turn:]
    )
