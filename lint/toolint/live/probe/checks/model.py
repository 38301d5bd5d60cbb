"""`model`: is the role's model still listed?"""

from __future__ import annotations

from difflib import get_close_matches

from toolint.live.probe.replies import Kind, Trouble
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict
from toolint.wording import listed

_NAME_ONE = "Name the model to try with `--model`."


def check_model(trial: Trial) -> Verdict:
    if not trial.spellings:
        return _unknown(trial)
    refusal = _refusal(trial)
    model = trial.quote(trial.model or "")
    if refusal:
        trial.obstacle = "the server lacks the model"
        state = "is listed, but not served" if trial.listed else "is not on the server"
        remedy = "Put that model on the server, or correct its name. `--model` tries the role on another."
        others = "" if trial.listed else f" {_offer(trial)}"
        return Verdict(False, f"`{model}` {state}. {refusal.what}{others}", "environment", remedy)
    if trial.name_is_guess:
        return Verdict(None, f"`{model}` is listed. That is `{trial.spellings[0]}` if its client drops the prefix.")
    if trial.listed:
        return Verdict(True, f"`{model}` is listed.")
    # llama.cpp answers to any name, and a gateway may have aliases that it doesn't list.
    if trial.server.listing is None:
        return Verdict(None, f"The server has no list of models, but did not refuse `{model}`.")
    return Verdict(
        None,
        f"`{model}` is not listed, but the server did not refuse it, so another model may answer. {_offer(trial)}",
    )


def _unknown(trial: Trial) -> Verdict:
    detail = "The role's model is not known"
    if trial.model:
        return Verdict(None, f"{detail}, so the server's only one is tried: `{trial.quote(trial.model)}`.")
    if trial.server.listing is not None or isinstance(trial.opening, Trouble):
        trial.obstacle = "there is no model to ask"
    return Verdict(None, f"{detail}. {_offer(trial)}", help=_NAME_ONE)


def _refusal(trial: Trial) -> Trouble | None:
    """Servers word it in many ways, so for a model that is not listed, any refusal that names it counts."""
    other = trial.refusal(Kind.REFUSED)
    names_it = other and not trial.listed and trial.server.listing is not None and str(trial.model) in other.what
    return other if names_it else trial.refusal(Kind.NO_MODEL)


def _offer(trial: Trial) -> str:
    if not trial.server.listing:
        return "The server lists no model."
    names = list(trial.server.listing)
    nearest_first = dict.fromkeys([*get_close_matches(trial.model or "", names), *names])
    return f"The server lists {listed([trial.quote(name) for name in nearest_first])}."
