"""`template`: do the tools reach the model at all? It compares the role's request with the same one without tools."""

from __future__ import annotations

import re

from toolint.analysis.tokens.notations import Function
from toolint.live.probe.replies import Kind, Reply
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict
from toolint.wording import counted, listed


def check_template(trial: Trial) -> Verdict:
    if refusal := trial.refusal(Kind.NO_TOOLS):
        if trial.subject.role.request.tools_travel == "prompt if refused":
            trial.tool_obstacle = "the role's framework then puts the tools in the prompt"
            return Verdict(None, f"The tools are refused, but the role's framework expects that. {refusal.what}")
        return Verdict(False, f"The tools are refused. {refusal.what}", "server", tools_remedy(trial, refusal.what))
    bare = trial.rendered and trial.server.rendered(trial.body(trial.first_messages, with_tools=False))
    verdict = _by_prompts(trial, trial.rendered, bare) if trial.rendered and bare else _by_counts(trial)
    if verdict.passed is False:
        trial.tool_obstacle = "the model never sees the tools"
    trial.sees_tools = verdict.passed is True
    return verdict


def tools_remedy(trial: Trial, error: str = "") -> str:
    if "--enable-auto-tool-choice" in error:
        return trial.server.tool_parser
    return f"{trial.server.tool_template}, or use a model that was trained to call them."


def _by_prompts(trial: Trial, full: str, bare: str) -> Verdict:
    functions = trial.subject.functions
    missing = [function["name"] for function in functions if not _is_added(function, full, bare)]
    if not missing:
        return Verdict(True, f"The rendered prompt holds the role's {counted(len(functions), 'tool')}.")
    if len(missing) == len(functions):
        return _dropped(trial, "none of them is in the rendered prompt")
    return Verdict(None, f"The rendered prompt holds some tools, but {listed(missing)} could not be found in it.")


def _is_added(function: Function, full: str, bare: str) -> bool:
    """The role's own prompt may name a tool too. A template may escape a description, so only plain words count."""
    words = re.search(r"[A-Za-z ]{12,}", function["description"])
    return any(full.count(sign) > bare.count(sign) for sign in (function["name"], *([words[0]] if words else [])))


def _by_counts(trial: Trial) -> Verdict:
    functions, messages = trial.subject.functions, trial.first_messages
    full, bare = trial.used_tokens(messages), trial.used_tokens(messages, with_tools=False)
    if not (full and bare):
        return Verdict(None, "The server gave neither its rendered prompt nor a count of tokens to compare.")
    if full >= bare + 2 * len(functions):
        return Verdict(
            True, f"The role's {counted(len(functions), 'tool')} made the prompt {full - bare:,} tokens longer."
        )
    counts = f"the server counts {full:,} tokens with the tools and {bare:,} without"
    if full != bare or (trial.used_tokens_when_longer() or 0) <= full:
        return Verdict(None, f"Its counts don't follow the request: {counts}.")
    # A gateway may count the messages alone.
    reply = trial.reply(trial.subject.opening(trial.words))
    if not isinstance(reply, Reply) or reply.calls:
        return Verdict(None, f"Its counts may leave tools out: {counts}.")
    return _dropped(trial, counts)


def _dropped(trial: Trial, evidence: str) -> Verdict:
    detail = f"The chat template drops the role's {counted(len(trial.subject.functions), 'tool')}: {evidence}."
    if trial.subject.role.request.tools_travel == "list and prompt":
        return Verdict(None, f"{detail} But its framework also describes them in the prompt.")
    return Verdict(False, detail, "server", tools_remedy(trial))
