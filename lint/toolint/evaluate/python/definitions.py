"""`def`, `lambda` and `class`."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Class,
    Descriptor,
    Env,
    External,
    Field,
    Function,
    Generic,
    Instance,
    Module,
    Unknown,
    Value,
    last_name,
)
from toolint.evaluate.python import metaclasses, names
from toolint.model import Span, Text
from toolint.syntax.nodes import FunctionNode, defaults_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_ENUMS = frozenset({"Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"})


def make_function(it: Interpreter, node: FunctionNode) -> Function:
    parameters = node.args
    defaults: dict[str, Value] = {}
    if parameters.defaults or parameters.kw_defaults:
        defaults = {name: it.evaluate(default) for name, default in defaults_of(parameters).items()}
    it.node = node
    closure = it.env.parent if it.env.is_class and it.env.parent else it.env
    function = it.new(Function("<lambda>" if isinstance(node, ast.Lambda) else node.name, node, closure, defaults))
    function.span = _name_span(it.env.module, node)
    if not it.probe:
        it.functions.append(function)
    return function


def define_function(it: Interpreter, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    names.write(it, node.name, _decorated(it, node.decorator_list, make_function(it, node)))


def define_class(it: Interpreter, node: ast.ClassDef) -> None:
    names.write(it, node.name, _decorated(it, node.decorator_list, make_class(it, node)))


def make_class(it: Interpreter, node: ast.ClassDef) -> Class:
    bases = [base.base if isinstance(base, Generic) else base for base in map(it.evaluate, node.bases)]
    bases = [next((option for _, option in it.options(base)), base) for base in bases]
    keywords = {keyword.arg: it.evaluate(keyword.value) for keyword in node.keywords if keyword.arg}
    cls = it.new(Class(node.name, node, it.env.module, bases))
    cls.span = _name_span(it.env.module, node)
    metaclasses.adopt(it, cls, keywords.pop("metaclass", None))
    _run_body(it, cls, keywords)
    if cls.foreign_names & _ENUMS:
        _make_members(it, cls)
    if not it.probe:
        it.classes.append(cls)
        for base in bases:
            if isinstance(base, Class):
                base.subclasses.append(cls)
    for name, value in list(cls.attrs.items()):
        if isinstance(value, Instance) and value.cls and (hook := value.cls.lookup("__set_name__")) is not MISSING:
            it.call(hook, value, cls, Text.plain(name))
    metaclasses.run_hooks(it, cls, bases, keywords)
    hook = cls.lookup("__init_subclass__", after=cls)
    if hook is not MISSING:
        it.apply(Bound(hook.function if isinstance(hook, Descriptor) else hook, cls), Args([], keywords, cls.span))
    return cls


def _run_body(it: Interpreter, cls: Class, keywords: dict[str, Value]) -> None:
    outer, first_function = it.env, len(it.functions)
    it.env = body = Env(outer.module, outer, it.path, cls.epoch)
    body.is_class = True
    try:
        it.execute(cls.node.body)
    finally:
        it.env = outer
    cls.attrs = body.vars
    if keywords.get("total") is False:
        cls.attrs["__total__"] = False
    for node in cls.node.body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and not _is_class_var(node.annotation):
            cls.fields[node.target.id] = Field(node.annotation, body, body.vars.get(node.target.id, MISSING))
    for function in [*it.functions[first_function:], *body.vars.values()]:
        if isinstance(function, Function) and function.owner is None and function.node in cls.node.body:
            function.owner = cls


def _is_class_var(annotation: ast.expr) -> bool:
    head = annotation.value if isinstance(annotation, ast.Subscript) else annotation
    return "ClassVar" in (getattr(head, "id", None), getattr(head, "attr", None))


def _make_members(it: Interpreter, cls: Class) -> None:
    is_string = bool(cls.foreign_names & {"StrEnum", "str"})
    for name, value in list(cls.attrs.items()):
        if name.startswith("_") or isinstance(value, (Function, Descriptor)):
            continue
        if isinstance(value, Unknown) and last_name(value.owner) == "auto":
            numbers = [number for each in cls.members.values() if isinstance(number := each.attrs["value"], int)]
            last = max(numbers, default=0)
            following = 1 << last.bit_length() if cls.foreign_names & {"Flag", "IntFlag"} else last + 1
            value = Text.plain(name.lower()) if "StrEnum" in cls.foreign_names else following
        member = cls.attrs[name] = cls.members[name] = it.new(Instance(cls.name))
        member.cls = cls
        member.attrs = {"name": Text.plain(name), "value": value}
        if is_string:
            member.string = value


def _decorated(it: Interpreter, decorators: list[ast.expr], subject: Value) -> Value:
    for node, decorator in reversed([(node, it.evaluate(node)) for node in decorators]):
        it.node = node
        subject = it.each(decorator, lambda option, inner=subject: _decorate(it, option, inner))  # type: ignore[misc]
    return subject


def _decorate(it: Interpreter, decorator: Value, subject: Value) -> Value:
    result = it.call(decorator, subject)
    is_foreign = isinstance(decorator, (External, Unknown)) or (
        isinstance(decorator, Instance) and not decorator.cls and not decorator.model
    )
    if not isinstance(result, Unknown) and not (is_foreign and isinstance(result, Instance) and not result.model):
        return result
    # A decorator that we can't follow nearly always keeps the name, the docstring and the behaviour.
    if isinstance(subject, Function):
        subject.decorators += (last_name(decorator).removesuffix("()"),)
    return subject


def _name_span(module: Module, node: FunctionNode | ast.ClassDef) -> Span:
    """The name in a `def` or `class` line."""
    if isinstance(node, ast.Lambda):
        return module.span_of(node)
    keyword = 6 if isinstance(node, ast.ClassDef) else 10 if isinstance(node, ast.AsyncFunctionDef) else 4
    column = node.col_offset + keyword + 1
    return Span(module.file, node.lineno, column, node.lineno, column + len(node.name))


def may_yield(it: Interpreter, function: Function) -> bool:
    node = function.node
    if node not in it.generators:
        it.generators[node] = "yield" in it.source_of(function) and _yields(node)
    return it.generators[node]


def _yields(node: ast.AST) -> bool:
    return any(
        isinstance(child, (ast.Yield, ast.YieldFrom)) or (not isinstance(child, FunctionNode) and _yields(child))
        for child in ast.iter_child_nodes(node)
    )
