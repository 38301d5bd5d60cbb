"""Classes, enums and the making of objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Choice,
    Descriptor,
    Dict,
    External,
    Instance,
    Unknown,
    Value,
)
from toolint.evaluate.script import calls, injection, members, properties, texts, variables
from toolint.evaluate.script.values import OWNER, THIS, Closure, ScriptClass, given_by_callers
from toolint.identifiers import snake_case
from toolint.syntax.script.trees import field, given_name, has_keyword, parameters_of, parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LEVEL = Slot(0)  # of a modelled object: `ScriptInterpreter.level` when it was made
_MARKS_A_PROPERTY = ("accessibility_modifier", "override_modifier", "readonly")


def define(it: ScriptInterpreter, node: Node) -> ScriptClass:
    heritage = next((part for part in node.named_children if part.type == "class_heritage"), None)
    extends = next((part for part in parts(heritage) if part.type == "extends_clause"), None)
    base = it.settle(it.evaluate(field(extends, "value"))) if extends else None
    outer, it.at = it.env, node
    it.env = env = it.block(node, outer)
    cls = it.new(ScriptClass(given_name(node), node, env, base))
    env.vars |= {THIS: cls, OWNER: cls, spelling(field(node, "name")): cls}
    if not it.probe:
        it.classes[node.id] = cls
    try:
        for member in parts(field(node, "body")):
            _add_member(it, cls, member)
    finally:
        it.env = outer
    return cls


def _add_member(it: ScriptInterpreter, cls: ScriptClass, member: Node) -> None:
    kind = member.type
    if kind == "class_static_block":
        it.execute(field(member, "body"))
    if kind not in ("abstract_method_signature", "method_definition", "public_field_definition"):
        return
    name, keywords = it.string(texts.key(it, field(member, "name"))) or "", {each.type for each in member.children}
    table = cls.statics if "static" in keywords else cls.attrs
    is_injected = "decorator" in keywords and kind == "public_field_definition" and not field(member, "value")
    if "abstract" in keywords or is_injected:
        table[name] = given_by_callers(name, it.module.place(member))
    elif kind == "method_definition":
        method = calls.closure(it, member)
        method.owner, earlier = cls, table.get(name)
        accessor = earlier if isinstance(earlier, Descriptor) else Descriptor("property", None)
        if "get" in keywords or "set" in keywords:
            table[name] = accessor._replace(function=method) if "get" in keywords else accessor._replace(setter=method)
        else:
            table[name] = method
    elif "static" in keywords:
        members.set_field(it, cls, name, it.evaluate(value) if (value := field(member, "value")) else None)
    elif "declare" not in keywords:
        cls.initialisers.append((name, field(member, "value")))


def define_enum(it: ScriptInterpreter, node: Node) -> Dict:
    made, env = it.new(Dict()), it.block(node, it.env)
    following: Value = 0
    for member in parts(field(node, "body")):
        key, given = texts.key(it, field(member, "name") or member), field(member, "value")
        value = env.vars[it.text(key).flat] = it.evaluate_in(env, given) if given else following
        containers.store(it, made, key, value)
        if isinstance(value, int):
            containers.store(it, made, it.text(value), key)
        following = value + 1 if isinstance(value, int) else it.unknown("member")
    return made


def construct(it: ScriptInterpreter, callee: Value, args: Args) -> Value:
    if isinstance(callee, Choice):
        return it.each(callee, lambda option: construct(it, option, args))
    if isinstance(callee, (ScriptClass, LibraryClass)):
        made = it.allocate(callee, args)
        _initialise(it, callee, made, args)
        return made
    if isinstance(callee, Closure):
        made = it.new(Instance(callee.name))
        result = calls.call_on(it, callee, made, args)
        return result if isinstance(result, (Dict, Instance)) else made
    if isinstance(callee, External):
        made = it.new(Instance(callee.name))
        made.call = args
        _initialise(it, callee, made, args)
        return made
    return calls.call(it, callee, args) if isinstance(callee, (Builtin, Unknown)) else it.unknown("object")


def construct_for_strangers(it: ScriptInterpreter, cls: ScriptClass) -> Value:
    """Makes an object as a caller that we don't know would."""
    constructor = cls.lookup("constructor")
    if not isinstance(constructor, Closure):
        return construct(it, cls, Args([], {}, cls.span))
    args = calls.strangers_for(it, constructor)
    return construct(it, cls, Args(injection.injected(it, cls, constructor, args.positional), {}, cls.span, args.open))


def _initialise(it: ScriptInterpreter, cls: Value, made: Instance, args: Args) -> None:
    if isinstance(cls, ScriptClass):
        if "constructor" in cls.attrs:
            omissions = it.omissions
            result = calls.call_on(it, cls.attrs["constructor"], made, args)
            if it.omissions > omissions and isinstance(result, Unknown):
                made.escaped = result
        else:
            _initialise(it, cls.base, made, args)
            _set_fields(it, cls, made)
    elif isinstance(cls, LibraryClass) and (constructor := cls.find_method("constructor")):
        made.call = args
        constructor(it, made, args)
    elif cls is not None:
        why = properties.as_unknown(it, cls)
        if not made.cls:  # a client or a model, whose settings a request is sent with
            take_options(it, made, args.get(0), rename=True)
        calls.hand_over(it, args, why, is_ours=False)


def take_options(it: ScriptInterpreter, made: Instance, options: Value, *, rename: bool = False) -> None:
    """The properties of an object of options become attributes. With `rename`, as Python would spell them."""
    if isinstance(options, (Dict, Unknown, Choice)):
        entries, made.open = properties.properties_of(it, options)
        for when, key, value in entries:
            if (name := it.string(key)) is not None:
                made.attrs[snake_case(name) if rename else name] = merge(when, value, None)


def enter_constructor(it: ScriptInterpreter, function: Closure, this: Value) -> None:
    """Sets the fields that a constructor's parameters declare, and those of a class that has no `super` to wait for."""
    if isinstance(this, Instance) and isinstance(cls := function.owner, ScriptClass):
        for parameter in parameters_of(function.syntax):
            if any(has_keyword(parameter, mark) for mark in _MARKS_A_PROPERTY):
                name = spelling(field(parameter, "pattern"))
                members.set_field(it, this, name, it.env.vars.get(name))
        if cls.base is None:
            _set_fields(it, cls, this)


def call_super(it: ScriptInterpreter, args: Args) -> Value:
    this, cls = variables.peek(it, THIS), variables.peek(it, OWNER)
    if isinstance(this, Instance) and isinstance(cls, ScriptClass):
        _initialise(it, cls.base, this, args)
        _set_fields(it, cls, this)
    return this


def inherited(it: ScriptInterpreter, name: str) -> Value:
    """`super.name`."""
    this, cls = variables.peek(it, THIS), variables.peek(it, OWNER)
    base = cls.base if isinstance(cls, ScriptClass) else None
    found = (base.static(name) if this is cls else base.lookup(name)) if isinstance(base, ScriptClass) else MISSING
    if isinstance(found, Descriptor):
        return it.call(Bound(found.function, this))
    if found is MISSING and isinstance(this, Instance) and this.model and (method := this.model.find_method(name)):
        return Builtin(name, lambda it, args: method(it, this, args))
    return it.unknown(f"super.{name}") if found is MISSING else found


def _set_fields(it: ScriptInterpreter, cls: ScriptClass, made: Instance) -> None:
    env = it.block(cls.syntax, cls.env)
    env.vars[THIS] = made
    for name, value in cls.initialisers:
        if value is not None:
            members.set_field(it, made, name, it.evaluate_in(env, value))
