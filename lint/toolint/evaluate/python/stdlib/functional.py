"""`functools`, `asyncio`, `contextlib`, `inspect`, `operator` and `typing`: functions about functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Class,
    Descriptor,
    Function,
    Handler,
    Instance,
    Item,
    Module,
    Object,
    Partial,
    Unknown,
    Value,
)
from toolint.evaluate.python import subscripts
from toolint.evaluate.python.stdlib.reflection import member_names
from toolint.model import Kind, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()

# A coroutine is evaluated where it is called, so whatever runs one just hands its result on.
LIBRARY.function(
    "asyncio.run", "asyncio.create_task", "asyncio.ensure_future", "asyncio.wait_for", "asyncio.shield",
    "importlib.resources.as_file", "uvloop.run",
)(lambda _, args: args.get(0))  # fmt: skip
LIBRARY.function("typing.cast", "typing_extensions.cast")(lambda _, args: args.get(1))
LIBRARY.function("asyncio.gather")(lambda it, args: args.open or it.seq(args.positional))
LIBRARY.function("functools.cached_property")(lambda _, args: Descriptor("cached_property", args.get(0)))
LIBRARY.shape("run_until_complete")(lambda _, __, args: args.get(0))


def _rest(args: Args, skip: int = 1) -> Args:
    return Args(args.positional[skip:], args.keywords, args.span, args.open)


LIBRARY.function("functools.partial")(lambda it, args: Partial(args.get(0), _rest(args), it.new(Object())))
LIBRARY.function("asyncio.to_thread", "anyio.run", "anyio.to_thread.run_sync")(
    lambda it, args: it.apply(args.get(0), _rest(args))
)
LIBRARY.shape("run_in_executor")(lambda it, _, args: it.apply(args.get(1), _rest(args, 2)))


@LIBRARY.function("contextlib.contextmanager", "contextlib.asynccontextmanager")
def _context_manager(it: Interpreter, args: Args) -> Value:
    if function := innermost(args.get(0)):
        function.is_context_manager = True
    return args.get(0)


# Which of its functions a call runs depends on types that we seldom know.
_DISPATCHER = LIBRARY.cls("functools.singledispatch functools.singledispatchmethod")
_DISPATCHER.method("__call__")(lambda it, *_: it.unknown("result", "it is chosen by type", Kind.UNCLEAR))


@LIBRARY.shape("enter_context", "enter_async_context")
def _enter_context(it: Interpreter, callee: Unknown, args: Args) -> Value:
    return it.enter(args.get(0))


@LIBRARY.function("functools.update_wrapper")
def _update_wrapper(it: Interpreter, args: Args) -> Value:
    wrapper, wrapped = args.get(0), args.get(1)
    if isinstance(wrapper, (Function, Instance)):
        if isinstance(wrapped, Function):
            wrapper.attrs |= wrapped.attrs
            wrapper.state |= wrapped.state
        wrapper.attrs |= {name: it.attribute(wrapped, name) for name in ("__name__", "__doc__")}
        wrapper.attrs["__wrapped__"] = wrapped
    elif isinstance(wrapper, Partial) and wrapper.own:
        wrapper.own.attrs |= {name: it.attribute(wrapped, name) for name in ("__name__", "__doc__")}
    return wrapper


@LIBRARY.function("functools.wraps")
def _wraps(it: Interpreter, args: Args) -> Value:
    return Builtin("wraps", lambda it, inner: _update_wrapper(it, args.after(inner.get(0))))


@LIBRARY.function("functools.cache", "functools.lru_cache")
def _cache(it: Interpreter, args: Args) -> Value:
    function = args.get(0)
    if isinstance(function, Function):
        function.memo = {}
    return Builtin("lru_cache", _cache) if function is None or isinstance(function, int) else function


def _predicate(test: Callable[[Value], bool]) -> Handler:
    def decide(it: Interpreter, value: Value) -> Value:
        return (
            boolean(it.fresh(Kind.UNCLEAR, "it is one", "it is not one")) if isinstance(value, Unknown) else test(value)
        )

    return lambda it, args: it.each(args.get(0), lambda value: decide(it, value))


def _is_async(value: Value) -> bool:
    function = value.function if isinstance(value, (Bound, Partial)) else value
    return isinstance(function, Function) and isinstance(function.node, ast.AsyncFunctionDef)


def _is_abstract(value: Value) -> bool:
    members = [value.lookup(name) for name in member_names(value) or ()] if isinstance(value, Class) else []
    functions = [member.function if isinstance(member, Descriptor) else member for member in members]
    return any(isinstance(function, Function) and "abstractmethod" in function.decorators for function in functions)


LIBRARY.function("inspect.isfunction")(_predicate(lambda value: isinstance(value, Function)))
LIBRARY.function("inspect.ismethod")(_predicate(lambda value: isinstance(value, Bound)))
LIBRARY.function("inspect.isroutine")(_predicate(lambda value: isinstance(value, (Function, Bound, Builtin))))
LIBRARY.function("inspect.isclass")(_predicate(lambda value: isinstance(value, (Class, LibraryClass))))
LIBRARY.function("inspect.ismodule")(_predicate(lambda value: isinstance(value, Module)))
LIBRARY.function("inspect.isabstract")(_predicate(_is_abstract))
LIBRARY.function("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction")(_predicate(_is_async))
LIBRARY.function("inspect.isawaitable", "inspect.iscoroutine", "asyncio.iscoroutine")(lambda *_: False)


@LIBRARY.function("inspect.getmembers")
def _get_members(it: Interpreter, args: Args) -> Value:
    def members(owner: Value) -> Value:
        names, predicate = member_names(owner), args.get(1, "predicate")
        if names is None:
            return it.unknown("getmembers(…)")
        items = []
        for name in names:
            value = it.attribute(owner, name)
            when = it.truth(True if predicate is None else it.call(predicate, value))
            items.append(Item(when, it.seq((Text.plain(name), value), "tuple")))
        return containers.collect(it, items)

    return it.each(args.get(0), members)


@LIBRARY.function("operator.itemgetter")
def _item_getter(it: Interpreter, args: Args) -> Value:
    def get(it: Interpreter, inner: Args) -> Value:
        found = [subscripts.get_item(it, inner.get(0), key) for key in args.positional]
        return found[0] if len(found) == 1 else it.seq(found, "tuple")

    return Builtin("itemgetter", get)


@LIBRARY.function("operator.attrgetter")
def _attribute_getter(it: Interpreter, args: Args) -> Value:
    return Builtin("attrgetter", lambda it, inner: it.call(it.external("builtins.getattr"), inner.get(0), args.get(0)))


@LIBRARY.function("functools.reduce")
def _reduce(it: Interpreter, args: Args) -> Value:
    values = containers.certain_values(it, args.get(1))
    total = args.get(2, default=MISSING)
    for value in values or ():
        total = value if total is MISSING else it.call(args.get(0), total, value)
    return it.unknown("reduce(…)") if values is None or total is MISSING else total


@LIBRARY.function("fnmatch.fnmatch", "fnmatch.fnmatchcase")
def _fnmatch(it: Interpreter, args: Args) -> Value:
    name, pattern = it.string(args.get(0)), it.string(args.get(1))
    return (
        it.unknown("fnmatch(…)", kind=Kind.UNCLEAR) if name is None or pattern is None else fnmatchcase(name, pattern)
    )
