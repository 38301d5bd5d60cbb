"""`context`: what context is really served, and how many tokens does the server count for the role's request?"""

from __future__ import annotations

from toolint.live.probe.replies import Kind
from toolint.live.probe.servers import Ollama
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict

_SMALLEST_REPLY = 32  # tokens; not even a short call fits in fewer


def check_context(trial: Trial) -> Verdict:
    tokens, context = trial.tokens, trial.context
    measured = {"prompt_tokens": tokens, "context": context}
    if overflow := _overflow(trial):
        trial.obstacle = "the request does not fit the context"
        if doubt := _doubt(trial):
            return Verdict(None, f"{overflow} But {doubt}.", measured=measured)
        remedy = f"{trial.server.more_context}. Or send fewer tools or a shorter prompt."
        return Verdict(False, overflow, "server", remedy, measured=measured)
    if tokens and context:
        detail = f"The request takes {tokens:,} of the {context:,} tokens served, which leaves {context - tokens:,}."
        return Verdict(True, detail, help=_advice(trial, tokens, context), measured=measured)
    counted = f"The server counts {tokens:,} tokens" if tokens else "The server gave no count of tokens"
    served = f"and serves {context:,}" if context else "and did not report its context"
    return Verdict(None, f"{counted} for the request, {served}.", measured=measured)


def _overflow(trial: Trial) -> str | None:
    tokens, context = trial.tokens, trial.context
    served = f" Only {context:,} are served." if context else ""
    if trial.reported_tokens is None and _is_cut(trial):
        return f"The server cuts the request: it counts {tokens:,} tokens, and no more when words are added.{served}"
    if tokens and context and context - tokens < _SMALLEST_REPLY:
        return f"The request takes {tokens:,} tokens, which leaves no room for a reply.{served}"
    refusal = trial.refusal(Kind.TOO_LONG)
    return refusal.what if refusal else None


def _is_cut(trial: Trial) -> bool:
    """Ollama cuts a long request to about half its context, so the count alone would look fine."""
    tokens = trial.tokens
    if tokens is None or trial.used_tokens_when_longer() != tokens:
        return False
    # Some servers put one made-up number in every reply.
    short = trial.used_tokens([{"role": "user", "content": "Hello"}], with_tools=False)
    return short is not None and short < tokens


def _doubt(trial: Trial) -> str | None:
    """Why the role's real request may fit all the same."""
    if trial.subject.is_guess:
        return "the role may send fewer tools than these"
    request = trial.subject.role.request
    may_set_it = "num_ctx" in request.options or not request.options_are_complete
    is_no_larger = request.context and trial.context and request.context <= trial.context
    if isinstance(trial.server, Ollama) and request.api in (None, "ollama") and may_set_it and not is_no_larger:
        return "the role may set `num_ctx` through Ollama's own API, and `/v1` takes no such field"
    return None


def _advice(trial: Trial, tokens: int, context: int) -> str | None:
    facts = trial.subject.facts
    if (declared := facts.settings.context) and declared > context:
        return f"The config gives this role {declared:,} tokens, so `toolint check` allows it more than it gets."
    if context - tokens < facts.reply_reserve:
        return f"That is little for replies and tool results. {trial.server.more_context}."
    return None
