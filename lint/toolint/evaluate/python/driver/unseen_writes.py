"""Marks a variable as incomplete if a function that we did not run, or cut short, may add to it.

`global_writes.py` does the same for the writers of a global anywhere in the project.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import options
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Class,
    Dict,
    Function,
    Instance,
    Seq,
    Unknown,
    Value,
)
from toolint.index.facts import Definition, first_part, last_part
from toolint.index.python import ADDING_METHODS, dotted
from toolint.index.scopes import site_at
from toolint.model import Kind, Span
from toolint.project.notebooks import is_python

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

Placed = tuple[str, Definition]  # a definition, and its file


def open_attributes(it: Interpreter, receiver: Instance, cls: Class, still_to_run: Function) -> None:
    """Opens what the other methods write, since someone else calls them in an order that we don't know."""
    methods = methods_of(cls)
    reached = {each.name for _, each in reached_from(it, placed(it, [still_to_run]), (), placed(it, methods))}
    unrun = (each for each in methods if each.name not in (*reached, "__init__") and not it.has_run(each, cls))
    for writer in placed(it, unrun):
        for name in own_attributes(writer[1]):
            open_variable(it, receiver.attrs, name, writer)


def open_after_cut(it: Interpreter, function: Function, receiver: Value) -> None:
    """Opens what a function that was cut short or skipped might have gone on to write."""
    module, cls = function.env.module, receiver.cls if isinstance(receiver, Instance) else None
    for writer in reached_from(it, placed(it, [function]), [module.file], placed(it, methods_of(cls))):
        for name in own_attributes(writer[1]) if isinstance(receiver, Instance) else ():
            assert isinstance(receiver, Instance)
            open_variable(it, receiver.attrs, name, writer)
        for write in writer[1].writes if writer[0] == module.file else ():
            open_variable(it, module.env.vars, write.target, writer)


def open_handed(it: Interpreter, value: Value, why: Unknown) -> None:
    """For what is handed to code that did not run: a list or a dict, or a registry with those that it fills."""
    it.escape(value, why, depth=0)
    for _, held in options(value):
        if isinstance(held, Instance) and held.cls and any(map(_container, held.attrs.values())):
            for name in sorted({name for names in entered_by(it, held.cls).values() for name in names}):
                it.escape(_container(held.attrs.get(name)), why, depth=0)


def entered_by(it: Interpreter, cls: Class | None) -> dict[str, set[str]]:
    """For each method, the attributes that it enters its arguments into."""
    entered: dict[str, set[str]] = {}
    for _, method in placed(it, methods_of(cls)):
        for name in own_attributes(method):
            if method.enters_into(f"self.{name}"):
                entered.setdefault(method.name, set()).add(name)
    return entered


def open_for_callbacks(it: Interpreter, args: Args, why: Unknown) -> None:
    """Opens what the functions that a library is handed may write to, in their object or in the function around them.

    `global_writes.py` sees to the globals. A decorator is left out, since most functions of an application have one.
    """
    for given in args.values() if args.node else ():
        if isinstance(given, Builtin) and given.name in ADDING_METHODS:  # as in `discover(tools.append)`
            it.call(given, why)
        function, receiver = given if isinstance(given, Bound) else (given, None)
        if not isinstance(function, Function) or (function.env.parent is None and receiver is None):
            continue
        for target in _written_by(it, function):
            if isinstance(receiver, Instance) and target.startswith("self."):
                it.escape(_container(receiver.attrs.get(target.removeprefix("self."))), why, depth=0)
            else:
                it.escape(_container(_captured(function, target)), why, depth=0)


def _written_by(it: Interpreter, function: Function) -> list[str]:
    """What it adds to, by its dotted name."""
    if isinstance(function.node, ast.Lambda):
        owner, _, method = dotted(function.node.body).rpartition(".")
        return [owner] if method in ADDING_METHODS else []
    facts = it.facts_of(function)
    return [write.target for write in facts.writes if write.adds] if facts else []


def _captured(function: Function, target: str) -> Value:
    """A variable of a function around it, or an attribute of one."""
    name, _, attribute = target.partition(".")
    env = function.env
    while env.parent is not None and name not in env.vars:
        env = env.parent
    value = env.vars[name] if env.parent is not None else None
    return value.attrs.get(attribute) if attribute and isinstance(value, Instance) else value


def _container(value: Value) -> Value:
    return value if isinstance(value, (Seq, Dict)) else None


def awaiting_set_up(it: Interpreter, held: Instance) -> Iterator[tuple[str, str]]:
    """The attributes that stay None until someone else calls a method, each after that method's name."""
    unset = {name for name, value in held.attrs.items() if value is None}
    methods = [each for each in methods_of(held.cls) if unset and each.name != "__init__"]
    facts = {each: found for each in methods if (found := it.facts_of(each))}
    called = {call.name.removeprefix("self.") for each in facts.values() for call in each.calls}
    setters = [(each, name) for each in facts for name in own_attributes(facts[each]) if name in unset]
    # An object that sets an attribute itself, when that is first asked for, waits for nobody.
    lazy = {name for each, name in setters if each.name in called or _returns(each, name)}
    return ((each.name, name) for each, name in setters if name not in lazy and _sets_otherwise(each.node, name, None))


def _returns(method: Function, attribute: str) -> bool:
    returned = (each.value for each in ast.walk(method.node) if isinstance(each, ast.Return) and each.value)
    return any(getattr(part, "attr", None) == attribute for each in returned for part in ast.walk(each))


def _sets_otherwise(function: ast.AST, name: str, start: bool | None) -> bool:
    """Unlike one that closes an object, and sets the attribute or variable back to how it started."""
    assignments = (each for each in ast.walk(function) if isinstance(each, (ast.Assign, ast.AnnAssign)))
    return any(
        last_part(dotted(target)) == name and getattr(each.value, "value", True) is not start
        for each in assignments
        for target in (each.targets if isinstance(each, ast.Assign) else [each.target])
    )


def attributes_written(it: Interpreter, cls: Class, method: str) -> list[str]:
    """Those that a method, or one that it calls, may set or add to, spelt as `self.tools`."""
    methods = placed(it, methods_of(cls))
    reached = reached_from(it, [each for each in methods if each[1].name == method], (), methods)
    return [f"self.{first_part(name)}" for _, each in reached for name in own_attributes(each)]


def open_registries(it: Interpreter, why: Unknown) -> None:
    """Opens what a module that we could not import may have added to, by calling a function that adds to it."""
    for file, module in it.modules.items():
        for name, value in module.env.vars.items():
            if isinstance(value, (Seq, Dict)):
                if module.file and any(
                    write.adds and write.target == name for _, write in it.index.facts(file).writes_to(name)
                ):
                    it.escape(value, why)
            elif isinstance(value, Instance) and any(
                write.adds and write.target.startswith("self.")
                for _, method in placed(it, methods_of(value.cls))
                for write in method.writes
            ):
                it.escape(value, why)


def open_variable(it: Interpreter, variables: dict[str, Value], name: str, writer: Placed) -> None:
    value, (file, definition) = variables.get(name, MISSING), writer
    place = Span(file, definition.line, 1, definition.line, 1)
    why = Unknown(name, f"`{definition.name}` may fill `{name}` at run time", place, Kind.UNCLEAR)
    if isinstance(value, (Seq, Dict)):
        it.escape(value, why)
    elif value is None or (value is False and _sets_otherwise(site_at(it.index, file, place.line).node, name, False)):
        variables[name] = why


def own_attributes(method: Definition) -> Iterator[str]:
    return (write.target.removeprefix("self.") for write in method.writes if write.target.startswith("self."))


def methods_of(cls: Class | None) -> list[Function]:
    return [value for base in (cls.mro if cls else ()) for value in base.attrs.values() if isinstance(value, Function)]


def placed(it: Interpreter, functions: Iterable[Function]) -> list[Placed]:
    return [(function.span.file, found) for function in functions if (found := it.facts_of(function))]


def reached_from(
    it: Interpreter, starts: list[Placed], files: Iterable[str], methods: Iterable[Placed] = ()
) -> Iterator[Placed]:
    """`starts`, and the `methods` and functions of `files` that they may call, however indirectly.

    A call is matched by its last name alone.
    """
    tables = {file: it.index.facts(file) for file in files if is_python(file)}
    methods_by_name: dict[str, list[Placed]] = {}
    for method in methods:
        methods_by_name.setdefault(method[1].name, []).append(method)
    found, called = list(starts), set[str]()
    for placed in found:  # which grows as it goes
        yield placed
        for call in placed[1].calls:
            if (name := last_part(call.name)) not in called:
                called.add(name)
                found += [(file, each) for file, table in tables.items() for each in table.functions_named(name)]
                found += methods_by_name.get(name, ())
