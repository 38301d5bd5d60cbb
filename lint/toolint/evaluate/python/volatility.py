"""What differs from one request or process to the next: the time of day, random values, and a set's order.

In doubt a value counts as constant.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from toolint.evaluate.core.values import Args, Function, Seq, Unknown, Value, Volatility
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import Site, names_in, nodes_of, site_at
from toolint.index.tracing import Foreign, library_name, reached
from toolint.model import Span, Text
from toolint.model.text import CLOCK
from toolint.syntax.nodes import FunctionNode, lines_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_MINUTES_OR_FINER = r"%[-_0#]?[MSfXcTRrs]"
_DATE_AND_HOUR = len("2000-01-01T00:")
# Functions whose result changes whenever their argument does.
_CONVERTERS = frozenset(
    {"asctime", "ctime", "dumps", "fromtimestamp", "gmtime", "isoformat", "localtime", "round", "strftime"}
)
# These are matched against the names of libraries only.
_SENDS = r"(?i)\.(?:a?(?:ask|chat|complet(?:e|ion)|invoke|send|stream)|generate_content)(?:_\w+)?$"
_SENDS_BY_PATH = r"\.(?:completions|messages|responses)\.(?:create|parse)$"
_RUNS = r"\.a?run(?:_\w+)?$"
_SERVERS = ("fastmcp", "mcp")
_LEVELS = 2  # of the project's own calls that are followed

_Does = Callable[["Interpreter", Site, ast.Call, Foreign], bool]
_ANSWERS: WeakKeyDictionary[Index, dict[tuple[ast.AST, _Does], bool]] = WeakKeyDictionary()


def here(it: Interpreter, cause: str) -> Volatility | None:
    """For a value that the code under way takes from the clock or from chance."""
    if it.probe:
        return None
    loops = [loop for loop in it.loops if isinstance(loop, (ast.For, ast.AsyncFor, ast.While))]
    functions, places = [call.function for call in it.calls], [*(call.span for call in it.calls), it.here]
    return Volatility(cause, cache(partial(_is_per_request, it, functions, places, loops, it.in_callback)))


def _is_per_request(
    it: Interpreter, functions: list[Function], places: list[Span], loops: Sequence[ast.stmt], in_callback: bool
) -> bool:
    """Whether those calls run anew for each request, rather than once at import or start-up."""
    if any(_keeps_result(it, function, place.line) for function, place in zip(functions, places[1:], strict=True)):
        return False
    return (
        in_callback
        or any(_loop_sends(it, loop, places) for loop in loops)
        or any(it.leads_to_role(function) and _serves_a_request(it, function) for function in functions)
    )


def _serves_a_request(it: Interpreter, function: Function) -> bool:
    """Whether it is handed something and asks a model. One that waits for input is a whole session."""
    spec = function.node.args
    takes_input = len(spec.posonlyargs + spec.args + spec.kwonlyargs) > (function.owner is not None)
    if not takes_input or function.name == "__init__" or _starts_program(it, function):
        return False
    file, node = function.span.file, function.node
    return _reaches(it, file, node, _is_request) and not _reaches(it, file, node, _is_input)


def _loop_sends(it: Interpreter, loop: ast.stmt, places: list[Span]) -> bool:
    """The loop may be in any of the calls under way, or in the module that made the first."""
    files = (each.file for each in places if each.line in lines_of(loop) and each.file in it.modules)
    return any(
        loop in nodes_of(site_at(it.index, file, loop.lineno).node) and _reaches(it, file, loop, _is_request)
        for file in files
    )


def _starts_program(it: Interpreter, function: Function) -> bool:
    """Whether the module itself calls it, as a `__main__` block does."""
    calls = it.index.facts(function.span.file).module.calls
    return function.env.module in it.importer.main_blocks and any(call.name == function.name for call in calls)


def _reaches(it: Interpreter, file: str, node: ast.stmt | ast.expr, does: _Does) -> bool:
    """A function of the project is judged by what it calls, and a library's by its name.

    Files that have no part in any role are not entered.
    """
    answers = _ANSWERS.setdefault(it.index, {})
    if (node, does) not in answers:
        calls = reached(it.index, site_at(it.index, file, node.lineno), ast.walk(node), _LEVELS, it.routes.lines)
        answers[node, does] = any(does(it, *each) for each in calls)
    return answers[node, does]


def _is_request(it: Interpreter, site: Site, call: ast.Call, callee: Foreign) -> bool:
    if callee.member == "post":
        return it.routes.is_trigger(site.file, call.lineno)
    if callee.package and (callee.package in _SERVERS or not it.libraries.owner(callee.name)):
        return False
    if re.search(_RUNS, callee.name):  # on an unknown object, it may as well start a server
        return bool(callee.package)
    return bool(re.search(_SENDS, callee.name) or re.search(_SENDS_BY_PATH, callee.name))


def _is_input(it: Interpreter, site: Site, call: ast.Call, callee: Foreign) -> bool:
    return callee.name == "builtins.input"


def _keeps_result(it: Interpreter, function: Function, line: int) -> bool:
    """Whether what it works out on this line is stored for later calls."""
    decorators = getattr(function.node, "decorator_list", ())
    names = (library_name(it.index, function.span.file, dotted(each)) for each in decorators)
    return any("cache" in name.lower() for name in names) or line <= _last_lazy_store(function.node)


@lru_cache(maxsize=256)
def _last_lazy_store(function: FunctionNode) -> int:
    """The last line that fills an attribute, a table or a global which the function also looks in; else 0."""
    nodes = list(ast.walk(function))
    outer = {name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names}
    tested = {name for node in nodes if isinstance(node, ast.If) for name in names_in(node.test)}
    read = {_entry(node) for node in nodes if not isinstance(getattr(node, "ctx", None), ast.Store)} - {None}
    stores = [
        node.end_lineno or 0
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if _entry(target) in read
        or (dotted(target) in tested and (not isinstance(target, ast.Name) or target.id in outer))
    ]
    return max(stores, default=0)


def _entry(node: ast.AST) -> tuple[str, str] | None:
    """The table and the key of `table[key]` or `table.get(key)`, if the key is a variable."""
    match node:
        case ast.Subscript(table, ast.Name(key)) | ast.Call(ast.Attribute(table, "get"), [ast.Name(key), *_]):
            return dotted(table), key
    return None


def shows_minutes(time_format: str | None) -> bool:
    """Whether a `strftime` format changes within the hour. A date or an hour outlasts a provider's cache."""
    return re.search(_MINUTES_OR_FINER, (time_format or "").replace("%%", "")) is not None


def of_call(it: Interpreter, callee: Unknown, args: Args) -> Volatility | None:
    """What changes the result of a call that we don't follow."""
    name, cause = callee.attribute, callee.volatile
    if name in _CONVERTERS:
        cause = cause or next((v.volatile for v in args.values() if isinstance(v, Unknown) and v.volatile), None)
    if cause is None or cause.cause != CLOCK:
        return cause
    if name == "strftime":
        return cause if any(shows_minutes(it.string(value)) for value in args.values()) else None
    is_rounded = "minute" in args.keywords or any(it.string(value) == "hours" for value in args.values())
    return None if is_rounded else cause


def of_slice(whole: Unknown, end: Value) -> Volatility | None:
    """The start of a timestamp is only its date."""
    keeps_minutes = end is None or (isinstance(end, int) and not 0 <= end <= _DATE_AND_HOUR)
    return None if whole.volatile and whole.volatile.cause == CLOCK and not keeps_minutes else whole.volatile


def has_set_order(value: Value) -> bool:
    """Whether its order comes from the hashes of strings, which each process seeds anew."""
    if not isinstance(value, Seq):
        return False
    if value.kind == "set":
        return sum(isinstance(item.value, Text) for item in value.items) > 1
    return value.from_set and len(value.items) > 1


def in_order_of(source: Value, text: Text, span: Span) -> Text:
    """`text`, which spells the items of `source` at `span`, marked if their order varies."""
    return Text(piece._replace(shuffled=span) for piece in text.pieces) if has_set_order(source) else text
