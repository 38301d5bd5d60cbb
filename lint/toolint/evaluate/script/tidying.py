"""Spares a long prompt the trip, line by line, through a project's own `stripIndents`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.trials import run_trial
from toolint.evaluate.core.values import Args
from toolint.evaluate.script.values import Closure
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_LONG = 2_000  # characters; a shorter text costs little, and so gets its exact white space
# Each line is of a kind that some other function of a text would drop or change.
_SAMPLE = "  ---\n  # One\n\n    // two `three`\n  <!-- Four -->\n  - {{five}} {six} \n  - {{five}} {six}\n  ---\n"


def skipped_for(it: ScriptInterpreter, function: Closure, args: Args) -> Text | None:
    """The text itself, if it is long and the function changes nothing but the white space of a sample."""
    text = args.get(0)
    if it.probe or len(args.positional) != 1 or not isinstance(text, Text) or len(text.flat) < _LONG:
        return None
    key = function.syntax.id
    if key not in it.tidiers:
        it.tidiers[key] = b".split(" in (function.syntax.text or b"") and _only_tidies(it, function)
    return text if it.tidiers[key] else None


def _only_tidies(it: ScriptInterpreter, function: Closure) -> bool:
    trial = run_trial(it, function, it.limits.script_tool_steps, lambda: it.call(function, Text.plain(_SAMPLE)))
    results = [each.value.exact if isinstance(each.value, Text) else None for each in trial.outcomes]
    return len(results) == 1 and not trial.changed and (results[0] or "").split() == _SAMPLE.split()
