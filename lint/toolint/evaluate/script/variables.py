"""Declares, reads and writes variables, also through destructuring patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from tree_sitter import Node

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.values import (
    MISSING,
    Choice,
    Dict,
    Env,
    Item,
    Lazy,
    Seq,
    Unknown,
    Value,
    note_variable,
)
from toolint.evaluate.script import members, properties, texts
from toolint.evaluate.script.values import Block, Home, ScriptModule, script_of
from toolint.model import FALSE, TRUE
from toolint.syntax.script.trees import WRAPPERS, field, inside, name_in, parts

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

Binding = Literal["const", "let", "var", "assign"]


def read(it: ScriptInterpreter, name: str) -> Value:
    env: Env | None = it.env
    while env is not None:
        if name in env.vars:
            return read_from(it, env, name)
        env = env.parent
    module = it.env.module
    return it.loader.variable(module, name) if isinstance(module, ScriptModule) else None


def read_from(it: ScriptInterpreter, env: Env, name: str) -> Value:
    value = env.vars[name]
    if isinstance(value, Lazy):
        env.vars[name] = it.unknown(name, f"`{name}` depends on itself")
        value = env.vars[name] = value.resolve()
    if isinstance(env, Block) and name in env.rebindable:
        return it.writers.checked(value, _home(env, name), lambda: env.vars[name])
    return value


def peek(it: ScriptInterpreter, name: str, seen_from: Env | None = None) -> Value:
    """What a variable holds, without loading anything for it. MISSING if it is not set."""
    env = _holder(seen_from or it.env, name)
    return env.vars[name] if env else MISSING


def declare(it: ScriptInterpreter, name: str, value: Value, binding: Binding = "const") -> None:
    env = it.env
    if binding == "var":
        while isinstance(env, Block) and not env.is_call and env.parent is not None:
            env = env.parent
        if name in env.vars:
            write(it, name, value)
            return
    if binding != "const" and isinstance(env, Block):
        env.rebindable |= {name}
    env.vars[name] = value
    _note_holder(it, value, env, name)


def write(it: ScriptInterpreter, name: str, value: Value) -> None:
    if _holder(it.env, name) is None:
        read(it, name)  # its module may have yet to run
    env = _holder(it.env, name) or it.env.module.env
    earlier = env.vars.get(name)
    earlier = read_from(it, env, name) if isinstance(earlier, Lazy) else earlier
    env.vars[name] = merge(it.touch(env), value, earlier)
    _note_holder(it, value, env, name)


def bind(it: ScriptInterpreter, target: Node | None, value: Value, binding: Binding) -> None:
    """`target` is a name, a pattern, or the member that an assignment writes to."""
    if target is None:
        return
    kind = target.type
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        if binding == "assign":
            write(it, name_in(target), value)
        else:
            declare(it, name_in(target), value, binding)
    elif kind == "object_pattern":
        _bind_properties(it, target, value, binding)
    elif kind == "array_pattern":
        _bind_items(it, target, value, binding)
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        bind(it, field(target, "left"), with_default(it, value, field(target, "right")), binding)
    elif kind in ("member_expression", "subscript_expression"):
        members.write(it, it.evaluate(field(target, "object")), members.key_in(it, target), value)
    elif kind in WRAPPERS:
        bind(it, inside(target), value, binding)


def with_default(it: ScriptInterpreter, value: Value, default: Node | None) -> Value:
    if default is None or not (value is None or isinstance(value, (Choice, Unknown))):
        return value
    return it.branch(it.logic.equal(value, None), lambda: it.evaluate(default), lambda: it.settle(value))


def _bind_properties(it: ScriptInterpreter, pattern: Node, value: Value, binding: Binding) -> None:
    taken: list[Value] = []
    for part in parts(pattern):
        if part.type == "rest_pattern":
            rest = value if isinstance(value, Unknown) else properties.without(it, value, taken)
            bind(it, part.named_child(0), rest, binding)
            continue
        is_pair = part.type == "pair_pattern"
        taken.append(texts.key(it, field(part, "key") if is_pair else field(part, "left") or part))
        bind(it, field(part, "value") if is_pair else part, members.subscript(it, value, taken[-1]), binding)


def _bind_items(it: ScriptInterpreter, pattern: Node, value: Value, binding: Binding) -> None:
    index = 0
    for part in pattern.children:
        if part.type == ",":
            index += 1
        elif part.type == "rest_pattern":
            items = it.items(value)
            is_placed = all(item.when is TRUE and not item.many for item in items[:index])
            rest = items[index:] if is_placed else [Item(TRUE, it.unknown("rest"), many=True)]
            bind(it, part.named_child(0), containers.collect(it, rest), binding)
        elif part.is_named and part.type != "comment" and it.path is not FALSE:
            source = containers.collect(it, it.items(value)) if isinstance(value, Seq) else value
            bind(it, part, members.subscript(it, source, index), binding)


def _holder(env: Env | None, name: str) -> Env | None:
    while env is not None and name not in env.vars:
        env = env.parent
    return env


def _home(env: Block, name: str) -> Home:
    return Home(name, ((script_of(env), env.syntax),), env)


def _note_holder(it: ScriptInterpreter, value: Value, env: Env, name: str) -> None:
    note_variable(value, name)
    if isinstance(value, (Seq, Dict)) and isinstance(env, Block):
        it.writers.note(value, _home(env, name))
