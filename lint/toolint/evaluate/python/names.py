"""Reading and writing variables."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.values import MISSING, Dict, Env, Instance, Lazy, Seq, Unknown, Value, note_variable
from toolint.model import Kind

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def read(it: Interpreter, name: str) -> Value:
    env: Env | None = it.env.module.env if name in it.env.global_names else it.env
    while env is not None:
        if name in env.vars:
            history = env.parent is None and it.importer.histories.get(env.module)
            if history and (earlier := history.earlier(it, name)) is not MISSING:
                return earlier
            return read_from(it, env, name)
        env = env.parent
    return it.importer.unbound_name(it.env.module, name)


def peek(it: Interpreter, name: str) -> Value:
    """What a variable holds, without importing anything for it. MISSING if it is not set."""
    env: Env | None = it.env
    while env is not None and name not in env.vars:
        env = env.parent
    return env.vars[name] if env else MISSING


def is_builtin(name: str) -> bool:
    return hasattr(builtins, name)


def read_from(it: Interpreter, env: Env, name: str) -> Value:
    value = env.vars[name]
    if env.parent is None and (value is None or value is False or isinstance(value, (Seq, Dict, Instance))):
        it.global_writes.before_read(env.module, name)
        value = env.vars[name]
    if isinstance(value, Lazy):
        env.vars[name] = it.unknown(name, f"`{name}` is imported in a cycle")
        resolved = value.resolve()
        env.vars[name] = value if isinstance(resolved, Unknown) else resolved
        return resolved
    if it.probe and is_initial(value) and it.is_stale(env) and _is_rebound(it, env.module.file, name):
        return Unknown(name, f"`{name}` changes at run time", it.here, Kind.ARGUMENT, f"{env.module.file}:{name}")
    return value


def _is_rebound(it: Interpreter, file: str, name: str) -> bool:
    return it.index.facts(file).is_written_by_a_function(name)


def is_initial(value: Value) -> bool:
    """Whether it looks like state that has yet to be set."""
    return value is None or value is False or (type(value) is int and value == 0)


def write(it: Interpreter, name: str, value: Value, *, overwrite: bool = False) -> None:
    env = it.env
    if name in env.global_names:
        env = env.module.env
    elif name in env.outer_names:
        while env.parent is not None:
            env = env.parent
            if name in env.vars:
                break
    note_variable(value, name)
    if it.probe and env.epoch != it.probe.epoch:
        it.touch(env)
    if overwrite or it.path is env.born or (earlier := env.vars.get(name, MISSING)) is MISSING:
        env.vars[name] = value
    else:
        earlier = read_from(it, env, name) if isinstance(earlier, Lazy) else earlier
        env.vars[name] = merge(it.touch(env), value.resolve() if isinstance(value, Lazy) else value, earlier)
