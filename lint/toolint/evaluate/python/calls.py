"""Calling a value."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from toolint.evaluate.core import unseen_calls
from toolint.evaluate.core.choices import merge_all
from toolint.evaluate.core.keys import NO_KEY, key_of
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.material import has_material
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Call,
    Choice,
    Class,
    Descriptor,
    Dict,
    DictEntry,
    Env,
    External,
    Function,
    Generic,
    Instance,
    Item,
    Partial,
    Seq,
    Unknown,
    Value,
    last_name,
    name_of,
    or_default,
    root_of,
)
from toolint.evaluate.python import construction, definitions, volatility
from toolint.evaluate.python.driver import unseen_writes
from toolint.evaluate.python.driver.filling import may_be_filled
from toolint.evaluate.python.driver.spending import Allowance
from toolint.evaluate.python.expressions import YIELDS
from toolint.model import FALSE, TRUE, Condition, Kind, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

# How libraries name the methods that change what they are handed. The project's own are looked up in the index.
_REGISTERS = re.compile(r"regist|add_|setup|install|load|mount|attach|plugin|tools|populate|discover", re.IGNORECASE)
_SERIALISES = frozenset({"dump", "dumps", "safe_dump", "model_dump_json", "json", "to_json", "to_dict", "pformat"})
_KEEPS_VALUE = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "get_secret_value", "copy"})
_MAX_RECURSION = 6
_TOO_LONG = "takes too long to evaluate"


def call(it: Interpreter, callee: Value, args: Args) -> Value:
    if isinstance(callee, Builtin):
        try:
            return callee.handler(it, args)
        except OverflowError:  # the user's numbers reach real functions, such as `str.split`
            return it.unknown("a number that is too large")
    if isinstance(callee, Function):
        result = _call_function(it, callee, args)
        it.global_writes.after_call(callee, result)
        return result
    if isinstance(callee, Bound):
        return call(it, callee.function, args.after(callee.receiver))
    if isinstance(callee, Unknown):
        result = it.libraries.call_by_shape(it, callee, args)
        return _call_unknown(it, callee, args) if result is MISSING else result
    if isinstance(callee, (Class, LibraryClass)):
        return construction.construct(it, callee, args)
    if isinstance(callee, Choice):
        return it.each(callee, lambda option: call(it, option, args))
    if isinstance(callee, Partial):
        keywords = callee.args.keywords | args.keywords
        joined = Args(callee.args.positional + args.positional, keywords, args.span, args.open or callee.args.open)
        return call(it, callee.function, joined)
    if isinstance(callee, (Generic, Descriptor)):
        return call(it, callee.base if isinstance(callee, Generic) else callee.function, args)
    if isinstance(callee, External):
        return _call_external(it, callee, args)
    if isinstance(callee, Instance) and len(it.calls) < it.limits.call_depth and not it.is_spent:
        it.steps += 1
        return call(it, it.attribute(callee, "__call__"), args)
    return it.unknown(f"{name_of(callee)}()")


def _call_external(it: Interpreter, callee: External, args: Args) -> Value:
    name = last_name(callee)
    if name[:1].isupper() or callee.name == "builtins.object":
        made = it.new(Instance(callee.name))
        made.call, made.open, made.span = args, args.open, args.span
        made.attrs = dict(args.keywords)
        if not it.probe:
            unseen_writes.open_for_callbacks(it, args, it.unknown(name, f"`{name}` may call it"))
        return made
    stand_in = Unknown(name, f"`{name}()` is third-party code", args.span, symbol=callee.name)
    stand_in.attribute = name
    result = _call_unknown(it, stand_in, args)
    if isinstance(result, Unknown):
        result.owner = callee
    return result


def _call_unknown(it: Interpreter, callee: Unknown, args: Args) -> Value:
    name = callee.attribute or ""
    if name in _KEEPS_VALUE and isinstance(callee.owner, Unknown):
        return callee.owner
    keys = [key_of(value) for value in args.values()]
    plain = all(isinstance(key, str | int | None) for key in keys)
    result = callee.derived(f"({', '.join(map(repr, keys))[:60]})" if plain else "(…)", stable=plain)
    result.call = args
    if name == "get" and args.positional and isinstance(keys[0], str) and isinstance(callee.owner, Unknown):
        result = callee.owner.derived(f"[{keys[0]!r}]")  # the same value as a subscript gives
        if it.probe:
            it.probe.words.add(keys[0])
    elif result.kind in (Kind.PARAMETER, Kind.SETTING):
        result.kind = Kind.OPAQUE
    for value in args.values():
        if isinstance(value, Unknown) and value.kind in (Kind.ARGUMENT, Kind.UNCLEAR):
            result.kind = value.kind
    result.volatile = volatility.of_call(it, callee, args)
    if name in _SERIALISES:
        result.carries = (callee.owner, *args.positional)
    elif not it.probe:
        _hand_over(it, callee, args)
    return result


def _hand_over(it: Interpreter, callee: Unknown, args: Args) -> None:
    """Code that we can't follow gets these arguments. It may add to some, and call the functions among them."""
    why = it.unknown(f"{callee.label}(…)", f"`{callee.label}` is handed it, and can't be followed")
    for value in unseen_calls.handed_to(callee, args):
        if isinstance(value, (Instance, Seq, Dict)) and _may_change(it, callee, value):
            it.escape(value, why)
    unseen_calls.open_first_argument(it, callee, args, why)
    unseen_writes.open_for_callbacks(it, args, why)


def _may_change(it: Interpreter, callee: Unknown, value: Instance | Seq | Dict) -> bool:
    """Whether a call that we can't follow may add to what it is handed, as `plugin.register(server)` does."""
    name, root = callee.attribute or "", root_of(callee.owner)
    is_library = root is None or isinstance(root, External) or (isinstance(root, Instance) and not root.cls)
    if not is_library and (own := it.index.functions_named(name)):
        is_table = isinstance(value, Dict)  # whose methods are mostly called to read it
        return any(each.doings.fills_parameter if is_table else each.changes_arguments for _, each in own)
    if not isinstance(value, Instance):
        return bool(unseen_calls.FILLS.search(name))
    return not name or bool(_REGISTERS.search(name))


def _call_function(it: Interpreter, function: Function, args: Args) -> Value:
    key = tuple(key_of(value) for value in args.values()) if function.memo is not None and not it.probe else (NO_KEY,)
    if function.memo is None or NO_KEY in key:
        return _run_or_skip(it, function, args)
    if key not in function.memo:
        if it.is_spent:
            return _skipped(it, function, args, _TOO_LONG)
        left = it.deadline - it.steps
        with it.unconditionally():
            it.refill(left)
            function.memo[key] = it.unknown(f"{function.name}()", f"`{function.name}` calls itself")
            function.memo[key] = _run_or_skip(it, function, args)
    return function.memo[key]


def _run_or_skip(it: Interpreter, function: Function, args: Args) -> Value:
    if it.probe and (allowance := it.spending.for_messages(function)):
        return _run_for_messages(it, function, args, allowance)
    if it.is_spent:
        return _skipped(it, function, args, _TOO_LONG)
    if len(it.calls) > (it.limits.tool_depth if it.probe else it.limits.call_depth):
        return _skipped(it, function, args, "is called too deep")
    depth = sum(under_way.function is function for under_way in it.calls)
    if depth >= _MAX_RECURSION or (depth and any(isinstance(value, Unknown) for value in args.positional[:2])):
        return _skipped(it, function, args, "keeps calling itself")
    if it.spending.is_a_repeat(function, args):
        return it.unknown(f"{function.name}()", "it is the model's reply")
    allowance = it.spending.allowance(function, args)
    return _run(it, function, args, allowance) if allowance else _skipped(it, function, args, _TOO_LONG)


def _run_for_messages(it: Interpreter, function: Function, args: Args, allowance: Allowance) -> Value:
    """The conditions at the end of a long tool make every test costly, so the helper runs without them."""

    def plain(value: Value) -> Value:
        return it.chosen_value("value") if isinstance(value, Choice) and not has_material([value]) else value

    args = Args(
        list(map(plain, args.positional)),
        {name: plain(each) for name, each in args.keywords.items()},
        args.span,
        args.open,
    )
    left, mark = it.deadline - it.steps, len(it.exits)
    with it.on_path(TRUE):
        worded = _run(it, function, args, allowance)
        returns = it.path
    it.exits[mark:] = [
        each._replace(when=when) for each in it.exits[mark:] if (when := each.when & it.path) is not FALSE
    ]
    it.path &= returns
    it.deadline = it.steps + left
    return worded


def _skipped(it: Interpreter, function: Function, args: Args, reason: str) -> Unknown:
    skipped = it.unknown(f"{function.name}()", f"`{function.name}` {reason}", Kind.UNCLEAR)
    if not it.probe:
        if reason is _TOO_LONG:
            it.spending.note_unfinished(function, args)
        _open_arguments(it, function, args, skipped)
    return skipped


def _run(it: Interpreter, function: Function, args: Args, allowance: Allowance) -> Value:
    env = Env(function.env.module, function.env, it.path, it.probe.epoch if it.probe else 0)
    _bind(it, function, args, env.vars)
    receiver = args.positional[0] if function.owner and args.positional else None
    if not it.probe:
        it.entered.add((function.node, None))
        it.entered_lines.add((function.span.file, function.node.lineno))
        if isinstance(receiver, Instance):
            it.entered.add((function.node, receiver.cls))
    outer, node, entry, mark, touched = it.env, it.node, it.path, len(it.exits), len(it.touched)
    work, made, rewards = it.work - it.imported_work, len(it.instances), it.rewards
    cuts = it.spending.route_cuts
    it.env, rounds_left, it.rounds_left = env, it.rounds_left, 1
    it.calls.append(Call(function, args.span, receiver))
    try:
        with it.budget(allowance.steps, guesses_cost=allowance.guesses_cost, is_beside_roles=allowance.is_toolless):
            if isinstance(function.node, ast.Lambda):
                it.leave("return", it.evaluate(function.node.body))
            else:
                if not it.probe and it.leads_to_role(function):
                    it.spending.plan(function, args)
                it.execute(function.node.body)
                it.leave("return", None)
            was_cut = it.is_spent
    finally:
        it.calls.pop()
        it.env, it.node, it.rounds_left = outer, node, rounds_left
    returns = [(exit.when, exit.value) for exit in it.take_exits(mark, "return")]
    it.rejoin(entry, mark)
    if YIELDS in env.vars or (returns and returns[-1][1] is None and definitions.may_yield(it, function)):
        result: Value = env.vars.get(YIELDS) or it.seq()
    elif returns and not _is_abstract(function):
        result = merge_all(returns)
    else:
        result = it.unknown(f"{function.name}()", f"`{function.name}` gives no result here")
    work = it.work - it.imported_work - work
    has_raised = it.probe is not None and len(it.exits) > mark  # a tool's errors are what its trial run looks for
    if allowance.likeness and work >= it.limits.long_call_steps and len(it.instances) == made and not has_raised:
        it.spending.note_long_call(allowance.likeness, work, () if was_cut else (result, *set(it.touched[touched:])))
    if was_cut:
        it.spending.note_overrun(function, args, allowance.steps, was_rewarded=it.rewards > rewards)
    elif work > it.limits.side_steps:
        it.spending.note_costly_run(function, args)
    if not it.probe and it.leads_to_role(function):
        it.spending.note_route_run(function, allowance.steps, it.instances[made:], it.spending.route_cuts > cuts)
    if was_cut and not it.probe:
        why = it.cut_short(touched, f"{function.name}()")
        it.escape(result, why, depth=0)
        _open_arguments(it, function, args, why)
    return result


def _open_arguments(it: Interpreter, function: Function, args: Args, why: Unknown) -> None:
    for value in may_be_filled(it, function, args):
        if function.owner and value is args.get(0):  # of its own object, only what it writes has been opened
            it.escape(value, why, depth=0)
        else:
            unseen_writes.open_handed(it, value, why)


def _is_abstract(function: Function) -> bool:
    if isinstance(function.node, ast.Lambda):
        return False
    last = function.node.body[-1]
    is_stub = isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant) and last.value.value is Ellipsis
    return is_stub or "abstractmethod" in function.decorators


def _bind(it: Interpreter, function: Function, args: Args, variables: dict[str, Value]) -> None:
    parameters = function.node.args
    positional = parameters.posonlyargs + parameters.args
    keywords = dict(args.keywords)
    for index, parameter in enumerate(positional + parameters.kwonlyargs):
        name = parameter.arg
        given = (
            args.positional[index]
            if index < min(len(args.positional), len(positional))
            else keywords.pop(name, MISSING)
        )
        if given is MISSING or isinstance(given, Choice):
            default = _from_open(args.open, name) if args.open else function.defaults.get(name, MISSING)
            given = or_default(given, it.unknown(name) if default is MISSING else default)
        variables[name] = given
    if parameters.vararg:
        rest = it.new(Seq(kind="tuple"))
        rest.items = [Item(*present(it, value)) for value in args.positional[len(positional) :]]
        if args.open:
            rest.items.append(Item(TRUE, args.open, many=True))
        variables[parameters.vararg.arg] = rest
    if parameters.kwarg:
        named = variables[parameters.kwarg.arg] = it.new(Dict())
        named.open = args.open
        for name, value in keywords.items():
            when, value = present(it, value)
            if when is not FALSE:
                named.entries[name] = DictEntry(when, Text.plain(name), value)


def _from_open(rest: Unknown, name: str) -> Unknown:
    value = rest.derived(f"[{name!r}]")
    value.label = name
    return value


def present(it: Interpreter, argument: Value) -> tuple[Condition, Value]:
    """When an argument is passed, and what it is then."""
    if isinstance(argument, Choice) and argument.otherwise is MISSING:
        return it.narrow(argument.when), argument.then
    return (FALSE if argument is MISSING else TRUE), argument
