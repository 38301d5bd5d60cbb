"""Calling a value."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core import containers, unseen_calls
from toolint.evaluate.core.choices import merge_all
from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Call,
    Choice,
    Dict,
    External,
    Instance,
    Item,
    Partial,
    Seq,
    Unknown,
    Value,
    name_of,
    or_default,
    parts_of,
    root_of,
)
from toolint.evaluate.script import classes, members, properties, skipping, statements, variables
from toolint.evaluate.script.values import (
    OWNER,
    THIS,
    UP_TO_CALLERS,
    YIELDS,
    Closure,
    given_by_callers,
    is_described,
    is_nullish,
)
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.syntax.script.trees import field, given_name, has_keyword, parameters_of, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_KEEPS_VALUE = frozenset({"toLowerCase", "toString", "toUpperCase", "trim", "trimEnd", "trimStart", "catch", "finally"})
_GOES_THROUGH_ITEMS = frozenset({"concat", "flatMap", "forEach", "map", "reduce"})
_EQUIPS_A_ROLE = re.compile(r"(?i)tool|plugin|\A(?:install|register)\Z")  # unlike `registerResource`
_MAX_RECURSION = 6
_MAX_WASTES = 2
_MAX_STALE = 3
_FEWEST_STEPS = 500
_TINY = 240  # bytes of a function that is cheaper to run than to doubt
_TOO_LONG = "takes too long to evaluate"


def closure(it: ScriptInterpreter, node: Node) -> Closure:
    name: str | None = it.facts.get(node.id)
    if name is None:
        name = it.facts[node.id] = given_name(node)
    it.at = node
    made = it.new(Closure(name, node, it.env))
    if not it.probe:
        it.closures[node.id] = made
        if node.id in it.route and node.parent and node.parent.type == "arguments":
            it.uncalled.add(made)
    return made


def call(it: ScriptInterpreter, callee: Value, args: Args) -> Value:
    return call_on(it, callee, None, args)


def call_method(it: ScriptInterpreter, owner: Value, name: str, args: Args) -> Value:
    if isinstance(owner, Choice):
        return it.each(owner, lambda option: call_method(it, option, name, args))
    return call_on(it, members.read(it, owner, name), owner, args)


def call_on(it: ScriptInterpreter, callee: Value, this: Value, args: Args) -> Value:
    if isinstance(callee, Closure):
        result = _run_or_skip(it, callee, this, args)
        if callee.name != "constructor":  # an object keeps its callback for later
            _call_back(it, args)
        return result
    if isinstance(callee, Builtin):
        try:
            return callee.handler(it, args)
        except OverflowError:
            return it.unknown("a number that is too large")
    if isinstance(callee, Unknown):
        return _call_unknown(it, callee, args)
    if isinstance(callee, Bound):
        return call_on(it, callee.function, callee.receiver, args)
    if isinstance(callee, Choice):
        return it.each(callee, lambda option: call_on(it, option, this, args))
    if isinstance(callee, Partial):
        return call_on(it, callee.function, this, args.after(*callee.args.positional))
    if isinstance(callee, LibraryClass):
        return classes.construct(it, callee, args)
    if isinstance(callee, External):
        stand_in = properties.as_unknown(it, callee)
        *_, owner, stand_in.attribute = ["", *callee.name.split(".")]
        stand_in.label = f"{owner}.{stand_in.attribute}".lstrip(".")
        return _call_unknown(it, stand_in, args)
    if is_nullish(callee) and isinstance(it.at, Node) and has_keyword(it.at, "?."):
        return None
    return it.unknown(f"{name_of(callee)}()", "we could not follow what is called here")


def given_items(it: ScriptInterpreter, args: Args, start: int = 0) -> list[Item]:
    """The arguments from `start` on, as the items of a list."""
    items = [
        Item(it.narrow(value.when), value.then)
        if isinstance(value, Choice) and value.otherwise is MISSING
        else Item(TRUE, value)
        for value in args.positional[start:]
    ]
    return [*items, *properties.unknown_items(args.open)]


def _call_unknown(it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    name, owner = callee.attribute or "", callee.owner
    if (result := it.libraries.call_by_shape(it, callee, args)) is not MISSING:
        return result
    if isinstance(owner, Unknown):
        if name in _KEEPS_VALUE:
            return owner
        if name == "then":
            return it.call(args.get(0), owner)
        if name in _GOES_THROUGH_ITEMS:
            return call_method(it, containers.collect(it, properties.unknown_items(owner)), name, args)
    if not it.probe and (result := it.stand_in_for(name, args)) is not MISSING:
        return result
    for watch in filter(None, map(it.libraries.watchers.get, (name, "*"))):
        watch(it, args.after(callee))
    keys = [key_of(value) for value in args.positional]
    is_plain = all(isinstance(key, (str, int)) for key in keys)
    result = callee.derived(f"({', '.join(map(repr, keys))[:60]})" if is_plain else "(…)", stable=is_plain)
    result.call = args
    if any(isinstance(value, Unknown) and value.kind is Kind.ARGUMENT for value in args.positional):
        result.kind = Kind.ARGUMENT
    if not it.probe:
        _open_what_it_may_fill(it, callee, name, args, result)
    hand_over(it, args, result, is_ours=callee.reason.endswith(UP_TO_CALLERS))
    return result


def _open_what_it_may_fill(it: ScriptInterpreter, callee: Unknown, name: str, args: Args, why: Unknown) -> None:
    if unseen_calls.FILLS.search(name):
        for value in (*unseen_calls.handed_to(callee, args), root_of(callee)):
            is_role = isinstance(value, Instance) and value.model is not None and value.model.is_role
            if isinstance(value, (Seq, Dict)) or (is_role and _EQUIPS_A_ROLE.search(name)):
                it.escape(value, why, depth=0)
    unseen_calls.open_first_argument(it, callee, args, why)


def hand_over(it: ScriptInterpreter, args: Args, why: Unknown, *, is_ours: bool) -> None:
    """Code that we can't see gets these arguments. It may call the functions, and the project's may add to the rest."""
    for value in args.positional if not it.probe else ():
        if is_ours and isinstance(value, Instance) and value.model:
            it.escape(value, why, depth=0)
        for part in (value, *(parts_of(value) if isinstance(value, Dict) else ())):
            if isinstance(part, Closure) and part.syntax.id in it.route and not _is_under_way(it, part):
                it.under(TRUE, partial(call_with_strangers, it, part))
            elif isinstance(part, Closure) and part is value:
                it.writers.open_what_it_adds_to(part, why)


def _call_back(it: ScriptInterpreter, args: Args) -> None:
    """As in `traced(() => ask())`, where we lost track of the callback inside `traced`."""
    for value in args.positional:
        if isinstance(value, Closure) and value.env is it.env and value in it.uncalled and not it.probe:
            it.under(TRUE, partial(call_with_strangers, it, value))


def call_with_strangers(it: ScriptInterpreter, function: Closure, this: Value = None) -> Value:
    """Calls as a caller that we don't know would."""
    it.met_strangers.add(function)
    return call_on(it, function, this, strangers_for(it, function))


def strangers_for(it: ScriptInterpreter, function: Closure) -> Args:
    given: list[Value] = []
    for parameter in parameters_of(function.syntax):
        pattern = field(parameter, "pattern") or parameter
        if pattern.type == "rest_pattern":
            return Args(given, {}, function.span, given_by_callers("rest", function.span))
        given.append(given_by_callers(spelling(pattern) if pattern.type == "identifier" else "options", function.span))
    return Args(given, {}, function.span)


def _is_under_way(it: ScriptInterpreter, function: Closure) -> int:
    return sum(isinstance(each.function, Closure) and each.function.syntax == function.syntax for each in it.calls)


def _run_or_skip(it: ScriptInterpreter, function: Closure, this: Value, args: Args) -> Value:
    node = function.syntax
    is_on_route = node.id in it.route and not it.probe
    is_tiny = node.end_byte - node.start_byte < _TINY
    if len(it.calls) > (it.limits.tool_depth + is_tiny if it.probe else it.limits.call_depth):
        return skipping.result_of_skipping(it, function, this, args, "is called too deep")
    is_a_helper = it.probe and it.calls and not is_tiny and not (is_described(this) and it.reach_the_tool())
    if is_a_helper and not skipping.may_word_an_answer(it, function, args):
        return it.chosen_value(f"{function.name}()")
    if (tidied := skipping.tidied(it, function, args)) is not None:
        return tidied
    depth = _is_under_way(it, function)
    is_blind = any(isinstance(value, Unknown) for value in args.positional[:2])
    if depth >= _MAX_RECURSION or (depth and not is_tiny and (is_on_route or is_blind)):
        return skipping.result_of_skipping(it, function, this, args, "keeps calling itself")
    if is_on_route and node.id in it.settled and not skipping.may_feed_a_request(it):
        return it.unknown("reply", "it is the model's reply")
    if is_on_route and it.steps < it.deadline + it.start_steps():
        return _run(it, function, this, args)
    is_spent = it.is_spent and (not is_tiny or it.steps > it.deadline + it.limits.overdraft_steps)
    is_futile = it.wasted[node.id] >= _MAX_WASTES and not it.probe and not any(map(is_described, args.positional))
    if is_spent or is_futile or (it.probe and len(it.calls) > 1 and it.stale[node.id] >= _MAX_STALE):
        return skipping.result_of_skipping(it, function, this, args, _TOO_LONG)
    if (
        is_tiny
        or (it.probe and not it.calls)
        or (it.calls and function.owner is None and function.env.parent is not None)
    ):
        return _run(it, function, this, args)  # such as a callback, which is part of the call under way
    left, surcharge, rewards, tried = it.deadline - it.steps, it.surcharge, it.rewards, len(it.tried)
    with it.budget(min(max(left // 2, _FEWEST_STEPS), it.limits.script_call_steps), guesses_cost=True):
        result = _run(it, function, this, args)
        it.wasted[node.id] += it.is_spent and it.rewards == rewards and not it.probe
        if it.probe:  # a dispatcher meets new code for each tool, and a helper that all tools share does not
            it.stale[node.id] = it.stale[node.id] + 1 if it.is_spent and len(it.tried) == tried else 0
        charged = it.surcharge - surcharge
    # Guesses count against the call that makes them, and not against its callers.
    it.steps, it.surcharge = it.steps - charged, it.surcharge - charged
    return result


def _run(it: ScriptInterpreter, function: Closure, this: Value, args: Args) -> Value:
    node = function.syntax
    outer = it.env, it.at, it.omissions, it.last_request
    entry, mark, touched = it.path, len(it.exits), len(it.touched)
    it.env = env = it.block(node, function.env)
    it.at, env.is_call, it.omissions, it.last_request = node, True, 0, None
    if node.type != "arrow_function":
        env.vars[THIS], env.vars[OWNER] = this, function.owner
        if node.type.startswith("generator") or (node.type == "method_definition" and has_keyword(node, "*")):
            env.vars[YIELDS] = it.seq()
    it.calls.append(Call(function, args.span, this))
    it.uncalled.discard(function)
    if isinstance(this, Instance) and not it.probe:
        it.entered.add((node.id, this))
    try:
        _bind(it, node, args)
        if function.name == "constructor":
            classes.enter_constructor(it, function, this)
        body, is_whole = field(node, "body"), True
        if body is not None and body.type == "statement_block":
            is_whole = statements.run_statements(it, body)
            is_run = is_whole and it.last_request is None
            it.leave("return", None if is_run else skipping.unknown_result(it, "result", f"it {_TOO_LONG}", this))
        else:
            it.leave("return", it.evaluate(body))
        if not (it.omissions or it.probe):
            it.finished.update((node.id, (node.id, this if isinstance(this, Instance) else None)))
    finally:
        it.calls.pop()
        it.env, it.at, it.omissions, it.last_request = outer
    returns = [(exit.when, exit.value) for exit in it.take_exits(mark, "return")]
    it.take_exits(mark, "break", "continue")
    it.rejoin(entry, mark)
    name = function.name or "a function"
    result = env.vars.get(YIELDS) or (
        merge_all(returns) if returns else it.unknown(f"{name}()", f"`{name}` fails here")
    )
    if not is_whole and not it.probe:
        why = it.cut_short(touched, f"{name}()")
        it.escape(result, why, depth=0)
        skipping.open_arguments(it, function, args, why)
    return result


def _bind(it: ScriptInterpreter, function: Node, args: Args) -> None:
    for index, parameter in enumerate(parameters_of(function)):
        pattern = field(parameter, "pattern") or parameter
        if pattern.type == "rest_pattern":
            variables.bind(it, pattern.named_child(0), containers.collect(it, given_items(it, args, index)), "const")
            continue
        if index < len(args.positional):
            given = or_default(args.positional[index], None)
        elif given := args.open and args.open.derived(f"[{index}]"):
            given.label = spelling(pattern) if pattern.type == "identifier" else "arguments"
        if it.path is not FALSE:
            variables.bind(it, pattern, variables.with_default(it, given, field(parameter, "value")), "const")


def function_member(it: ScriptInterpreter, function: Value, name: str) -> Value:
    """`name`, `call`, `apply` or `bind`."""
    if name == "name":
        return Text.plain(name_of(function))
    if name == "call":
        return Builtin(name, lambda it, args: call_on(it, function, args.get(0), args.without_first()))
    if name == "bind":
        return Builtin(name, lambda _, args: _bound(function, args))
    if name == "apply":
        return Builtin(name, lambda it, args: call_on(it, function, args.get(0), _spread(it, args.get(1), args)))
    return MISSING


def _bound(function: Value, args: Args) -> Value:
    bound = Bound(function, args.get(0))
    return Partial(bound, args.without_first()) if len(args.positional) > 1 else bound


def _spread(it: ScriptInterpreter, listed: Value, args: Args) -> Args:
    values = containers.certain_values(it, listed)
    return Args(values or [], {}, args.span, properties.as_unknown(it, listed) if values is None else None)
