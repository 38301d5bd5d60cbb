"""Calls a function that nothing was seen to call, with an Unknown for each parameter."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Class,
    Descriptor,
    Function,
    Instance,
    Seq,
    Value,
    or_default,
)
from toolint.evaluate.python import schemas
from toolint.evaluate.python.command_line import parameter_value
from toolint.evaluate.python.driver import unseen_writes
from toolint.index.facts import last_part
from toolint.index.python import dotted
from toolint.model import TRUE, Kind, Text
from toolint.syntax.nodes import defaults_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_MAX_RECEIVERS = 30


class Uncalled:
    def __init__(self, it: Interpreter) -> None:
        self.it = it
        self.steps = 0  # for each call

    def call(self, function: Function) -> None:
        if function.owner:
            self._run_method(function, function.owner)
        elif self._is_due(function):
            self._call_with_unknowns(function, function)

    def call_postponed(self) -> None:
        it = self.it
        while it.later:
            owner, callee = it.later.pop(0)
            with it.unconditionally(), it.guard.contained("the start of the role that is built here", owner.span):
                it.path = owner.born
                it.call(callee)

    def build_role_classes(self) -> None:
        """A subclass of a library's agent or server is a role even if we never saw it built."""
        for cls in list(self.it.classes):
            is_role = any(isinstance(base, LibraryClass) and base.is_role for base in cls.foreign)
            if is_role and not cls.instances and not cls.subclasses:
                self._instantiate(cls)

    def _is_due(self, function: Function, on: Class | None = None) -> bool:
        return not self.it.has_run(function, on) or self.it.spending.was_starved(function, self.steps)

    def _run_method(self, method: Function, owner: Class) -> None:
        declared = owner.attrs.get(method.name)
        bases = [base for base in owner.foreign if isinstance(base, LibraryClass)]
        if method.name != "__init__" and any(base.find_method(method.name) for base in bases):
            return  # it passes a library's call on, and adds nothing unless the project makes that call
        if len(method.node.args.args) > 1 and any(base.is_role for base in bases) and self.it.has_run(method):
            return  # its callers have given their servers or agents all that they get
        if isinstance(declared, Descriptor) and declared.kind in ("staticmethod", "classmethod"):
            if self._is_due(method):
                self._call_with_unknowns(Bound(method, owner) if declared.kind == "classmethod" else method, method)
            return
        for cls in list(_family(owner))[:_MAX_RECEIVERS]:
            overridden = next(base for base in cls.mro if method.name in base.attrs or base is owner) is not owner
            if not self._is_due(method, cls) or overridden or (cls.subclasses and not cls.instances):
                continue
            receiver = cls.instances[0] if cls.instances else self._instantiate(cls)
            if isinstance(receiver, Instance):
                unseen_writes.open_attributes(self.it, receiver, cls, method)
            if self._is_due(method, cls):
                self._call_with_unknowns(Bound(method, receiver), method)

    def _instantiate(self, cls: Class) -> Value:
        init = cls.lookup("__init__")
        if isinstance(init, Function):
            return self._call_with_unknowns(cls, init)
        with self.it.unconditionally(cls.module.env):
            self.it.node = cls.node
            required = [field.name for field in schemas.fields_of(self.it, cls) if field.is_required]
        return self._guarded(cls, cls, dict.fromkeys(required, (cls.name, MISSING)))

    def _call_with_unknowns(self, callee: Value, function: Function) -> Value:
        spec = function.node.args
        named = [parameter.arg for parameter in spec.posonlyargs + spec.args][0 if callee is function else 1 :]
        named += [parameter.arg for parameter in spec.kwonlyargs]
        return self._guarded(
            callee, function, {name: (function.name, function.defaults.get(name, MISSING)) for name in named}
        )

    def _guarded(self, callee: Value, definition: Function | Class, parameters: dict[str, tuple[str, Value]]) -> Value:
        it = self.it
        module = definition.env.module if isinstance(definition, Function) else definition.module
        with it.unconditionally(module.env):
            it.node = definition.node
            it.assumptions.take_over(module.assumptions)
            receiver = callee.receiver if isinstance(callee, Bound) else None
            it.path = receiver.born if isinstance(receiver, Instance) else definition.born
            it.refill(max(self.steps, it.limits.least_steps))
            keywords = {name: self._parameter(name, *details) for name, details in parameters.items()}
            if isinstance(definition, Function):
                for name, value in keywords.items():
                    keywords[name] = or_default(parameter_value(it, definition, name), value)
                for name in filter(keywords.__contains__, _injected(definition.node.args)):
                    keywords[name] = it.unknown(name, f"`{name}` is filled in by the web framework")
            spec = definition.node.args if isinstance(definition, Function) else None
            has_rest = spec is not None and (spec.kwarg or spec.vararg) is not None
            rest = it.unknown("kwargs", f"nothing that we saw calls `{definition.name}`") if has_rest else None
            try:
                return it.apply(callee, Args([], keywords, definition.span, rest))
            except (RecursionError, MemoryError):
                return it.unknown(definition.name, f"`{definition.name}` nests too deep to evaluate")
            except Exception as error:
                it.env, it.node, it.probe = module.env, definition.node, None
                it.guard.crashed(error, f"`{definition.name}`", definition.span)
                it.abandon(definition.node, 0)
                return it.unknown(definition.name, f"toolint crashed on `{definition.name}`", Kind.UNCLEAR)
            finally:
                it.touched.clear()

    def _parameter(self, name: str, owner: str, default: Value) -> Value:
        reason = f"`{name}` is a parameter of `{owner}`, and nothing that we saw passes it"
        unknown = self.it.unknown(name, reason, Kind.PARAMETER)
        if not (isinstance(default, (Text, Seq)) and self.it.truth(default) is TRUE):
            return unknown
        return merge(self.it.fresh(Kind.UNCLEAR, f"`{name}` is not passed", f"`{name}` is passed"), default, unknown)


def _injected(spec: ast.arguments) -> Iterator[str]:
    """The parameters that are marked with FastAPI's `Depends`, which no caller is free to leave out."""
    defaults = defaults_of(spec)
    for parameter in spec.posonlyargs + spec.args + spec.kwonlyargs:
        nodes = (
            node for part in (parameter.annotation, defaults.get(parameter.arg)) if part for node in ast.walk(part)
        )
        if any(isinstance(node, ast.Call) and last_part(dotted(node.func)) == "Depends" for node in nodes):
            yield parameter.arg


def _family(cls: Class) -> Iterator[Class]:
    yield cls
    for subclass in cls.subclasses:
        yield from _family(subclass)
