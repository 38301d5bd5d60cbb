"""One evaluator for each kind of expression."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, failed_lookups
from toolint.evaluate.core.choices import arrangements, boolean, merge, merge_all
from toolint.evaluate.core.library import Handover
from toolint.evaluate.core.material import is_a_find
from toolint.evaluate.core.values import MISSING, Args, Builtin, Choice, Dict, Env, Item, Seq, SeqKind, Unknown, Value
from toolint.evaluate.python import formatting, loops, names, operators, subscripts
from toolint.evaluate.python.definitions import make_function
from toolint.evaluate.python.handing_over import handed_tools
from toolint.evaluate.python.volatility import has_set_order
from toolint.model import FALSE, TRUE, Kind, Origin, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_KEEP_ITEMS = ("list", "tuple", "sorted", "filter")
YIELDS = "<yields>"  # the variable in which a generator's call collects its items


def unsupported(it: Interpreter, node: ast.expr) -> Value:
    return it.unknown("expression", f"a {type(node).__name__} expression is not evaluated")


def _constant(it: Interpreter, node: ast.Constant) -> Value:
    if not isinstance(node.value, str):
        return node.value
    text = it.literals.get(node)
    if text is None:
        text = it.literals[node] = Text.written(Origin(it.env.module.span_of(node), "python", node.value))
    return text


def _attribute(it: Interpreter, node: ast.Attribute) -> Value:
    if node.attr == "update" and isinstance(node.value, ast.Attribute) and node.value.attr == "__dict__":
        owner = it.evaluate(node.value.value)  # reading `__dict__` gives a copy, which would lose the change
        return Builtin("update", lambda it, args: _update_attributes(it, owner, args))
    return it.attribute(it.evaluate(node.value), node.attr)


def _update_attributes(it: Interpreter, owner: Value, args: Args) -> None:
    changes, setter = it.apply(it.external("builtins.dict"), args), it.external("builtins.setattr")
    for key in it.items(changes):
        value = key.value if key.many else subscripts.get_item(it, changes, key.value)
        it.under(key.when, partial(it.call, setter, owner, key.value, value))


def _subscript(it: Interpreter, node: ast.Subscript) -> Value:
    owner = it.evaluate(node.value)
    if isinstance(node.slice, ast.Slice):
        bounds = [it.evaluate(part) if part else None for part in (node.slice.lower, node.slice.upper, node.slice.step)]
        return it.each(owner, lambda option: subscripts.get_slice(it, option, bounds))
    return subscripts.get_item(it, owner, it.evaluate(node.slice))


def _call(it: Interpreter, node: ast.Call) -> Value:
    callee = it.evaluate(node.func)
    args = arguments_of(it, node)
    if it.path is FALSE:
        return None
    it.node = node
    if mark := it.routes.at(args.span.file, node.lineno):
        it.reached.add((args.span.file, node.lineno))
    if mark and node in mark.handovers and it.libraries.on_handover and not it.probe:
        handover = Handover(callee, args, list(handed_tools(it, node, args, mark)), mark.distance > 0)
        return it.libraries.on_handover(it, handover, partial(_watched, it, node, callee, args))
    return _watched(it, node, callee, args)


def _watched(it: Interpreter, node: ast.Call, callee: Value, args: Args) -> Value:
    if isinstance(node.func, ast.Attribute) and not it.probe and (watcher := it.libraries.watchers.get(node.func.attr)):
        watcher(it, args)
    result = it.apply(callee, args)
    is_copy = it.has_skips and isinstance(callee, Builtin) and callee.name.rpartition(".")[2] in _KEEP_ITEMS
    return failed_lookups.inherit(it, result, *args.positional) if is_copy else result


def arguments_of(it: Interpreter, node: ast.Call) -> Args:
    args = Args([], {}, it.env.module.span_of(node), node=node)
    for argument in node.args:
        if not isinstance(argument, ast.Starred):
            args.positional.append(it.evaluate(argument))
            continue
        for item in _spread(it, it.evaluate(argument.value)):
            if item.many and isinstance(item.value, Unknown):
                args.open = item.value
            else:
                args.positional.append(merge(item.when, item.value, MISSING))
    for keyword in node.keywords:
        if keyword.arg:
            args.keywords[keyword.arg] = it.evaluate(keyword.value)
            continue
        spread = it.new(Dict())
        containers.update(it, spread, it.evaluate(keyword.value))
        args.open = spread.open or (it.unknown("**arguments") if spread.strays else args.open)
        for key, entry in spread.entries.items():
            if isinstance(key, str):
                args.keywords[key] = merge(it.narrow(entry.when), entry.value, MISSING)
    return args


def _spread(it: Interpreter, source: Value) -> list[Item]:
    """The items of a `*` argument by position: rivals for one place become one value."""
    items = it.items(source)
    cases = arrangements(items, it.path)
    if not cases or len({len(row) for _, row in cases}) > 1:
        return items
    return [Item(TRUE, merge_all([(when, row[at]) for when, row in cases])) for at in range(len(cases[0][1]))]


def _display(kind: SeqKind) -> Callable[[Interpreter, Any], Value]:
    def evaluate(it: Interpreter, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items: list[Item] = []
        spread = []
        for element in node.elts:
            if isinstance(element, ast.Starred):
                spread.append(it.evaluate(element.value))
                items += it.items(spread[-1])
            else:
                items.append(Item(TRUE, it.evaluate(element)))
        it.node = node
        return failed_lookups.inherit(it, containers.collect(it, items, kind), *spread)

    return evaluate


def _dict(it: Interpreter, node: ast.Dict) -> Value:
    if not node.keys or node.keys[0] is not None:
        return _dict_after(it, node, MISSING)
    first = it.evaluate(node.values[0])
    # In `{**tools[-1], "cache_control": ...}`, one dict for all that may come last would mix those tools up.
    if isinstance(first, Choice) and any(is_a_find(option) for _, option in it.options(first)):
        return it.each(first, partial(_dict_after, it, node))
    return _dict_after(it, node, first)


def _dict_after(it: Interpreter, node: ast.Dict, first: Value) -> Value:
    """`first` is the value of the `**` with which it opens, if any."""
    it.node = node
    made = it.new(Dict())
    if first is not MISSING:
        containers.update(it, made, first)
    for key, value in islice(zip(node.keys, node.values, strict=True), first is not MISSING, None):
        if key is None:
            containers.update(it, made, it.evaluate(value))
        else:
            containers.store(it, made, it.evaluate(key), it.evaluate(value))
    return made


def _comprehend(
    it: Interpreter, generators: list[ast.comprehension], made: Seq | Dict, emit: Callable[[], None]
) -> Value:
    """`emit` adds to `made`. Returns what the outermost `for` runs over."""

    def leave_open() -> None:
        it.escape(made, it.unknown("items", "they take too long to evaluate", Kind.UNCLEAR))

    def run(index: int, source: Value) -> None:
        generator = generators[index]

        def passes(position: int) -> None:
            if position < len(generator.ifs):
                it.under(it.truth(it.evaluate(generator.ifs[position])), lambda: passes(position + 1))
            elif index + 1 < len(generators):
                run(index + 1, it.evaluate(generators[index + 1].iter))
            else:
                emit()

        loops.iterate(it, generator, source, lambda: passes(0), leave_open)

    first, outer = it.evaluate(generators[0].iter), it.env
    it.env = Env(outer.module, outer, it.path, it.probe.epoch if it.probe else 0)
    try:
        run(0, first)
    finally:
        it.env = outer
    return first


def _list_comprehension(it: Interpreter, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
    it.node = node
    made = it.new(Seq())
    source = _comprehend(it, node.generators, made, lambda: containers.append(it, made, it.evaluate(node.elt)))
    made.from_set = has_set_order(source)
    return containers.collect(it, made.items, "set") if isinstance(node, ast.SetComp) else made


def _dict_comprehension(it: Interpreter, node: ast.DictComp) -> Value:
    it.node = node
    made = it.new(Dict())
    _comprehend(
        it, node.generators, made, lambda: containers.store(it, made, it.evaluate(node.key), it.evaluate(node.value))
    )
    return made


def _binary(it: Interpreter, node: ast.BinOp) -> Value:
    left, right = it.evaluate(node.left), it.evaluate(node.right)
    result = operators.binary(it, node.op, left, right)
    return failed_lookups.inherit(it, result, left, right) if isinstance(node.op, ast.Add) else result


def _bool_op(it: Interpreter, node: ast.BoolOp, index: int = 0) -> Value:
    value = it.evaluate(node.values[index])
    if index + 1 == len(node.values):
        return value
    decides = it.truth(value) if isinstance(node.op, ast.Or) else ~it.truth(value)
    return it.branch(decides, lambda: value, lambda: _bool_op(it, node, index + 1))


def _conditional(it: Interpreter, node: ast.IfExp) -> Value:
    when = it.truth(it.evaluate(node.test))
    return it.branch(when, lambda: it.evaluate(node.body), lambda: it.evaluate(node.orelse))


def _compare(it: Interpreter, node: ast.Compare) -> Value:
    left, holds = it.evaluate(node.left), TRUE
    for operator, operand in zip(node.ops, node.comparators, strict=True):
        right = it.evaluate(operand)
        holds &= operators.compare(it, operator, left, right)
        left = right
    return boolean(it.narrow(holds))


def _unary(it: Interpreter, node: ast.UnaryOp) -> Value:
    value = it.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        return boolean(~it.truth(value))
    return it.each(value, lambda option: _signed(it, node.op, option))


def _signed(it: Interpreter, op: ast.unaryop, value: Value) -> Value:
    if isinstance(value, (int, float)) and not isinstance(op, ast.Invert):
        return -value if isinstance(op, ast.USub) else value
    return value.derived("", stable=False) if isinstance(value, Unknown) else it.unknown("number")


def _named(it: Interpreter, node: ast.NamedExpr) -> Value:
    value = it.evaluate(node.value)
    it.assign(node.target, value)
    return value


def _yield(it: Interpreter, node: ast.Yield | ast.YieldFrom) -> Value:
    value = it.evaluate(node.value) if node.value else None
    collected = it.env.vars.get(YIELDS)
    if not isinstance(collected, Seq):
        collected = it.env.vars[YIELDS] = it.new(Seq())
        collected.born = it.env.born
    (containers.append if isinstance(node, ast.Yield) else containers.extend)(it, collected, value)
    if it.calls and it.calls[-1].function.is_context_manager and not it.probe:
        # All of it runs before the `with` block does, so what it tidies up afterwards must not count as gone.
        it.env.resumed = it.fresh(Kind.UNCLEAR, "the `with` block is over", "the `with` block is under way")
        it.under(~it.env.resumed, partial(it.leave, "return"))
    return it.unknown("yield")


def _name(it: Interpreter, node: ast.Name) -> Value:
    value = names.read(it, node.id)
    return it.settle(value) if isinstance(value, Choice) else value


EVALUATORS: dict[type[ast.expr], Callable[[Interpreter, Any], Value]] = {
    ast.Attribute: _attribute,
    ast.Await: lambda it, node: it.evaluate(node.value),
    ast.BinOp: _binary,
    ast.BoolOp: _bool_op,
    ast.Call: _call,
    ast.Compare: _compare,
    ast.Constant: _constant,
    ast.Dict: _dict,
    ast.DictComp: _dict_comprehension,
    ast.GeneratorExp: _list_comprehension,
    ast.IfExp: _conditional,
    ast.JoinedStr: formatting.f_string,
    ast.Lambda: make_function,
    ast.List: _display("list"),
    ast.ListComp: _list_comprehension,
    ast.Name: _name,
    ast.NamedExpr: _named,
    ast.Set: _display("set"),
    ast.SetComp: _list_comprehension,
    ast.Subscript: _subscript,
    ast.Tuple: _display("tuple"),
    ast.UnaryOp: _unary,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
if template_string := getattr(ast, "TemplateStr", None):  # 3.14
    EVALUATORS[template_string] = formatting.f_string
