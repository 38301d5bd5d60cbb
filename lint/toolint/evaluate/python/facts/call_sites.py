"""What the source of a call says: where its keywords are, which method it names, and whether it has a fallback."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache

from toolint.evaluate.core.values import Args
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.scopes import Site, argument_for, inputs_of, names_in, nodes_of, site_at


def called_method(args: Args) -> str:
    """`stream` for `client.messages.stream(...)`. Empty if the call is not written as a method call."""
    return args.node.func.attr if args.node and isinstance(args.node.func, ast.Attribute) else ""


def with_current_call(it: Interpreter, args: Args) -> Args:
    """An operator, as in `prompt | model.bind_tools(tools=...)`, takes its keywords' places from the latest call."""
    return args if args.node else Args(args.positional, args.keywords, args.span, args.open, it.call_node)


def has_fallback(it: Interpreter, args: Args) -> bool:
    """Whether the request under way takes its model from a loop, or is made again in an `except`."""
    if (request := args.node) is None:
        return False
    if _loop_picks_model(it, request):
        return True
    functions = [call.function for call in it.calls]
    senders = {_callee(request), *(function.name for function in functions)}
    return any(senders & _called_on_failure(function.node) for function in functions)


def _loop_picks_model(it: Interpreter, request: ast.Call) -> bool:
    """Follows the model's name back through the calls under way, to the target of a `for`."""
    loops = [loop for loop in it.loops if isinstance(loop, ast.For)]
    if not loops:
        return False
    site = site_at(it.index, it.env.module.file, request.lineno)
    names = {name for value in _models(site, request) for name in names_in(value)}
    for call in (*reversed(it.calls), None):
        names = inputs_of(site.node, names)
        if any(names & names_in(loop.target) for loop in loops if loop in nodes_of(site.node)):
            return True
        if call is None or (module := it.modules.get(call.span.file)) is None:
            break
        callee, site = site, site_at(it.index, module.file, call.span.line)
        made = (
            each for each in nodes_of(site.node) if isinstance(each, ast.Call) and module.span_of(each) == call.span
        )
        passed = (argument_for(callee, each, name) for each in made for name in names)
        names = {name for name in names if "." in name}.union(*(names_in(each) for each in passed if each))
    return False


def _models(site: Site, request: ast.Call) -> Iterator[ast.expr]:
    """What is given as `model`: in the request, or anywhere in a function that gathers its keywords first."""
    is_spread = any(each.arg is None for each in request.keywords)
    for node in nodes_of(site.node) if is_spread else request.keywords:
        match node:
            case ast.keyword("model", value) | ast.Assign([ast.Subscript(_, ast.Constant("model"))], value):
                yield value
            case ast.Dict(keys, values):
                yield from (v for k, v in zip(keys, values, strict=True) if getattr(k, "value", None) == "model")


@lru_cache(maxsize=256)
def _called_on_failure(function: ast.AST) -> frozenset[str]:
    handlers = (node for node in ast.walk(function) if isinstance(node, ast.ExceptHandler))
    return frozenset(_callee(node) for handler in handlers for node in ast.walk(handler) if isinstance(node, ast.Call))


def _callee(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")
