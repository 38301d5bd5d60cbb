"""Says which calls need not be run, and what a call gives that was not run to its end."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core.material import has_material
from toolint.evaluate.core.trials import run_trial
from toolint.evaluate.core.values import Args, Choice, Dict, Instance, Seq, Unknown, Value
from toolint.evaluate.script.values import Closure, script_of
from toolint.evaluate.script.writers import may_change
from toolint.model import Kind, Text
from toolint.syntax.script.trees import bound_names, field, holder_of, parameters_of, parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_SENTENCE_OR_HAND_OVER = re.compile(
    rb"""["'`][^"'`\n;=]*?[^\W\d]{2} \w+ \w|[\x80-\xff]{6}|\breturn (?:await )?[\w.]+\(|process\.env"""
)
_LONG = 2_000  # characters; a shorter text costs little, and so gets its exact white space
# Each line is of a kind that some other function of a text would drop or change.
_SAMPLE = "  ---\n  # One\n\n    // two `three`\n  <!-- Four -->\n  - {{five}} {six} \n  - {{five}} {six}\n  ---\n"


def tidied(it: ScriptInterpreter, function: Closure, args: Args) -> Text | None:
    """For a project's own `stripIndents`: a long text itself, if only the white space of a sample changes."""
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


def may_word_an_answer(it: ScriptInterpreter, function: Closure, args: Args) -> bool:
    """A trial run looks for sentences, so it leaves out a helper that has none, is given none and hands on to none."""
    source, holder = function.syntax.text or b"", holder_of(it.at) if isinstance(it.at, Node) else None
    if holder is not None and holder.type == "expression_statement":  # its result is dropped, as a logger's is
        return b"throw " in source or any(isinstance(value, Seq) for value in args.positional)
    if function.syntax.id not in it.wordy:
        it.wordy[function.syntax.id] = _SENTENCE_OR_HAND_OVER.search(source) is not None
    return len(it.calls) == 1 or it.wordy[function.syntax.id] or has_material(args.positional)


def may_feed_a_request(it: ScriptInterpreter) -> bool:
    """Whether the call being made is an argument, or sets a variable that a later statement on a route spells."""
    holder = holder_of(it.at) if isinstance(it.at, Node) else None
    if holder is None or holder.type != "variable_declarator" or (statement := holder.parent) is None:
        return holder is not None and holder.type == "arguments"
    later = (each for each in parts(statement.parent) if each.start_byte > statement.start_byte and each.id in it.route)
    spelt = {word for each in later for word in re.findall(r"[\w$]+", spelling(each))}
    return not spelt.isdisjoint(bound_names(field(holder, "name")))


def result_of_skipping(it: ScriptInterpreter, function: Closure, this: Value, args: Args, reason: str) -> Unknown:
    name = function.name or "a function"
    skipped = unknown_result(it, f"{name}()", f"`{name}` {reason}", this)
    it.omissions += 1
    open_arguments(it, function, args, skipped)
    return skipped


def unknown_result(it: ScriptInterpreter, label: str, reason: str, this: Value) -> Unknown:
    result = it.unknown(label, reason, Kind.UNCLEAR)
    if it.probe and isinstance(this, Instance) and this.epoch:  # such as a reply that the tool has added its lines to
        result.carries = (this,)
    return result


def open_arguments(it: ScriptInterpreter, function: Closure, args: Args, why: Unknown) -> None:
    for parameter, value in zip(parameters_of(function.syntax), args.positional, strict=False):
        if not it.probe and isinstance(value, (Seq, Dict, Instance, Choice)):
            names, script = bound_names(parameter), script_of(function.env)
            is_open = isinstance(value, Seq) or (isinstance(value, Instance) and value.model is not None)
            if any(may_change(script, function.syntax, name, by_handing_on=is_open) for name in names):
                it.escape(value, why, depth=0)
