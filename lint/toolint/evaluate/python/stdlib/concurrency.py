"""`contextvars` and thread pools. Work that is handed to another thread is evaluated where it is handed over."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Instance, Value, or_default

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
CONTEXT_VARIABLE = LIBRARY.cls("contextvars.ContextVar", "name")
_TOKEN = LIBRARY.cls("contextvars.Token", "old_value")
_FUTURE = LIBRARY.cls("concurrent.futures.Future", "value")
_EXECUTOR = LIBRARY.cls("concurrent.futures.ThreadPoolExecutor concurrent.futures.thread.ThreadPoolExecutor")


@CONTEXT_VARIABLE.method("__init__")
def _start_unset(it: Interpreter, variable: Instance, args: Args) -> None:
    variable.attrs["value"] = variable.attrs.get("default", MISSING)


@CONTEXT_VARIABLE.method("get")
def _get(it: Interpreter, variable: Instance, args: Args) -> Value:
    """While a tool runs, whatever called it may have set the variable."""
    unset = it.unknown("context variable", "nothing that we saw sets this context variable")
    return (
        unset if it.is_stale(variable) else it.settle(or_default(variable.attrs["value"], args.get(0, default=unset)))
    )


@CONTEXT_VARIABLE.method("set")
def _set(it: Interpreter, variable: Instance, args: Args) -> Value:
    token = it.create(_TOKEN)
    token.attrs["old_value"] = variable.attrs["value"]
    it.set_attribute(variable, "value", args.get(0))
    return token


@CONTEXT_VARIABLE.method("reset")
def _reset(it: Interpreter, variable: Instance, args: Args) -> None:
    """Under `contextmanager` the whole generator runs before the block, which must still see the value."""
    is_in_generator = bool(it.calls) and it.is_generator(it.calls[-1].function)
    if isinstance(token := it.settle(args.get(0)), Instance) and token.is_a(_TOKEN) and not is_in_generator:
        it.set_attribute(variable, "value", token.attrs["old_value"])


def _call_first(it: Interpreter, _: Instance, args: Args) -> Value:
    return it.apply(args.get(0), args.without_first())


LIBRARY.cls("contextvars.Context contextvars.copy_context").method("run")(_call_first)
_EXECUTOR.method("submit")(lambda it, pool, args: it.create(_FUTURE, _call_first(it, pool, args)))
_FUTURE.method("result")(lambda it, future, _: future.attrs.get("value", it.unknown("result")))
LIBRARY.function("concurrent.futures.as_completed", "asyncio.as_completed")(lambda _, args: args.get(0))


@_EXECUTOR.method("map")
def _map(it: Interpreter, pool: Instance, args: Args) -> Value:
    return it.call(it.external("builtins.map"), *args.positional)
