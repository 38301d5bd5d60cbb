"""One function for each kind of expression."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core import containers
from toolint.evaluate.core.values import (
    MISSING,
    NULL,
    Args,
    Bound,
    Choice,
    Descriptor,
    Dict,
    DictEntry,
    Item,
    Seq,
    Unknown,
    Value,
    or_default,
)
from toolint.evaluate.script import calls, classes, members, operators, properties, texts, variables
from toolint.evaluate.script.logic import number_in
from toolint.evaluate.script.values import THIS, YIELDS, is_nullish
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.syntax.script.trees import (
    CLASSES,
    WRAPPERS,
    access_in,
    call_in,
    field,
    has_keyword,
    inside,
    name_in,
    parts,
    spelling,
)

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_ACCESSES = ("member_expression", "subscript_expression")


def unsupported(it: ScriptInterpreter, node: Node) -> Value:
    it.at = node
    return it.unknown("value", "the code here does not parse" if node.is_error else "we don't evaluate this syntax")


def _name(it: ScriptInterpreter, node: Node) -> Value:
    return variables.read(it, name_in(node))


def _this(it: ScriptInterpreter, node: Node) -> Value:
    return or_default(variables.peek(it, THIS), None)


def _array(it: ScriptInterpreter, node: Node) -> Value:
    items: list[Item] = []
    for part in parts(node):
        if part.type == "spread_element":
            items += it.items(it.evaluate(inside(part)))
        else:
            items.append(Item(TRUE, it.evaluate(part)))
    it.at = node
    return containers.collect(it, items)


def _object(it: ScriptInterpreter, node: Node) -> Value:
    it.at = node
    made = it.new(Dict())
    for part in parts(node):
        kind = part.type
        if kind == "pair":
            key = texts.key(it, field(part, "key"))
            if isinstance(key, Text) and key.exact == "description" and not it.probe:
                it.described.append(made)
                it.reward(node.id)
            _put(it, made, key, it.evaluate(field(part, "value")))
        elif kind == "shorthand_property_identifier":
            _put(it, made, texts.key(it, part), _name(it, part))
        elif kind == "spread_element":
            properties.assign(it, made, it.evaluate(inside(part)))
        elif kind == "method_definition" and not has_keyword(part, "set"):
            method = calls.closure(it, part)
            value = Descriptor("property", method) if has_keyword(part, "get") else method
            _put(it, made, texts.key(it, field(part, "name")), value)
        elif kind == "ERROR":
            made.open = it.unknown("properties", "the code here does not parse")
    return made


def _put(it: ScriptInterpreter, made: Dict, key: Value, value: Value) -> None:
    if isinstance(key, Text) and key.exact is not None:
        made.entries[key.exact] = DictEntry(TRUE, key, value)
    else:
        containers.store(it, made, key, value)


def _access(it: ScriptInterpreter, node: Node) -> Value:
    source, name, index, is_inherited = access_in(node)
    if is_inherited:
        return classes.inherited(it, name)
    owner = it.evaluate(source)
    if index is None:
        return _on_each(it, node, owner, lambda option: members.read(it, option, name))
    key = it.evaluate(index)
    return _on_each(it, node, owner, lambda option: members.subscript(it, option, key))


def _on_each(it: ScriptInterpreter, access: Node, owner: Value, use: Callable[[Value], Value]) -> Value:
    """Without `?.` the code counts on there being an owner, so where we see none, we have missed something."""
    if not (isinstance(owner, Choice) or is_nullish(owner)):
        return use(owner)

    def one(option: Value) -> Value:
        if not is_nullish(option):
            return use(option)
        if _is_optional(access):
            return None
        if option is owner:
            return it.unknown(spelling(field(access, "object"))[-40:], kind=Kind.UNCLEAR)
        it.path = FALSE  # the other branches give the result
        return None

    owner = it.settle(owner)
    return it.each(owner, one)


def _is_optional(node: Node | None) -> bool:
    while node is not None and node.type in (*_ACCESSES, "call_expression", "non_null_expression"):
        if has_keyword(node, "optional_chain") or has_keyword(node, "?."):
            return True
        node = node.named_child(0)
    return False


def _call(it: ScriptInterpreter, node: Node) -> Value:
    callee, kind, given = call_in(node)
    if callee is None or given is None:
        return unsupported(it, node)
    if kind == "super":
        return classes.call_super(it, arguments(it, node, given))
    if kind == "import":
        return it.loader.import_later(arguments(it, node, given).get(0))
    if kind not in _ACCESSES:
        function = it.evaluate(callee)
        return _noted(it, node, partial(calls.call, it, function, arguments(it, node, given)))
    source, name, index, is_inherited = access_in(callee)
    if is_inherited:
        method = Bound(it.evaluate(callee), _this(it, node))
        return _noted(it, node, partial(calls.call, it, method, arguments(it, node, given)))
    owner = it.evaluate(source)
    if is_nullish(owner) and _is_optional(callee):
        return None
    key = None if name else it.evaluate(index)
    args = arguments(it, node, given, raw=name == "raw")

    def on(option: Value) -> Value:
        if name:
            return calls.call_method(it, option, name, args)
        return calls.call_on(it, members.subscript(it, option, key), option, args)

    return _noted(it, node, partial(_on_each, it, callee, owner, on))


def _noted(it: ScriptInterpreter, node: Node, call: Callable[[], Value]) -> Value:
    if it.path is FALSE:
        return None
    omissions, result = it.omissions, call()
    if it.omissions == omissions and not it.probe:
        it.reached.add(node.id)
    return result


def _new(it: ScriptInterpreter, node: Node) -> Value:
    callee = it.evaluate(field(node, "constructor"))
    return _noted(it, node, partial(it.construct, callee, arguments(it, node, field(node, "arguments"))))


def arguments(it: ScriptInterpreter, call: Node, given: Node | None, *, raw: bool = False) -> Args:
    """An item that is spread in on some branches only is MISSING on the others."""
    values: list[Value] = []
    rest: Unknown | None = None
    if given is not None and given.type == "template_string":
        fixed, fields = texts.template_of(it, given, raw=raw)
        values = [it.seq(fixed, "tuple"), *map(it.evaluate, fields)]
    else:
        for part in parts(given):
            if part.type != "spread_element":
                values.append(it.evaluate(part))
                continue
            for when, value, many in it.items(it.evaluate(inside(part))):
                if many and isinstance(value, Unknown):
                    rest = rest or value
                else:
                    values.append(value if when is TRUE else Choice(when, value, MISSING))
    it.at = call
    return Args(values, {}, it.here, rest)


def _conditional(it: ScriptInterpreter, node: Node) -> Value:
    when = it.truth(it.evaluate(field(node, "condition")))
    sides = (partial(it.evaluate, field(node, side)) for side in ("consequence", "alternative"))
    return it.branch(when, *sides)


def _assignment(it: ScriptInterpreter, node: Node) -> Value:
    value = it.evaluate(field(node, "right"))
    variables.bind(it, field(node, "left"), value, "const" if has_keyword(node, "using") else "assign")
    return value


def _sequence(it: ScriptInterpreter, node: Node) -> Value:
    return [it.evaluate(part) for part in parts(node)][-1]


def _yield(it: ScriptInterpreter, node: Node) -> Value:
    """A generator runs to its end at once, and gives a list."""
    value = it.evaluate(found[0]) if (found := parts(node)) else None
    if isinstance(kept := variables.peek(it, YIELDS), Seq):
        (containers.extend if has_keyword(node, "*") else containers.append)(it, kept, value)
    return it.unknown("yield")


def _regexp(it: ScriptInterpreter, node: Node) -> Value:
    source = (Text.plain(spelling(field(node, part))) for part in ("pattern", "flags"))
    return it.call(it.libraries.resolve(it, "RegExp"), *source)


def _meta(it: ScriptInterpreter, node: Node) -> Value:
    return it.loader.meta(it.module) if spelling(node).startswith("import") else it.unknown("new.target")


EVALUATORS: dict[str, Callable[[ScriptInterpreter, Node], Value]] = {
    **dict.fromkeys(WRAPPERS, lambda it, node: it.evaluate(inside(node))),
    **dict.fromkeys(("arrow_function", "function_expression", "generator_function"), calls.closure),
    **dict.fromkeys(_ACCESSES, _access),
    **dict.fromkeys(CLASSES, classes.define),
    "array": _array,
    "assignment_expression": _assignment,
    "augmented_assignment_expression": operators.augmented,
    "binary_expression": operators.binary,
    "call_expression": _call,
    "false": lambda *_: False,
    "identifier": _name,
    "meta_property": _meta,
    "new_expression": _new,
    "null": lambda *_: NULL,
    "number": lambda _, node: number_in(spelling(node).replace("_", "").removesuffix("n")),
    "object": _object,
    "regex": _regexp,
    "sequence_expression": _sequence,
    "string": texts.string,
    "template_string": texts.template,
    "ternary_expression": _conditional,
    "this": _this,
    "true": lambda *_: True,
    "unary_expression": operators.unary,
    "undefined": lambda *_: None,
    "update_expression": operators.update,
    "yield_expression": _yield,
}
