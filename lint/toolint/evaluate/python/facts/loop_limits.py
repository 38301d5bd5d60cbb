"""Whether the calls in or around a loop may hold it up or end it: waits, deadlines, and helpers that count."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache

from toolint.index.facts import first_part, last_part
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import Site, bindings, nodes_of, receiver_of, walk
from toolint.index.tracing import Foreign, callees, reached

_LEVELS = 3  # of the project's own calls that are followed

# These are matched against the names of libraries only.
_WAITS = r"(?:a?input|ask|prompt|confirm|readline|recv|receive|listen|poll|dequeue|get_nowait|b[lr]pop)(?:_|$)"
_LIMITS = r"(?i)budget|deadline|quota|(?<!rate)(?<!rate_)limit|^builtins\.next$"
_DEADLINES = frozenset({"alarm", "fail_after", "move_on_after", "timeout", "timeout_at", "wait_for"})
_EXITS = frozenset({"builtins.exit", "builtins.quit", "os._exit", "sys.exit"})


def waits(index: Index, site: Site, nodes: Iterable[ast.AST]) -> bool:
    """Whether the nodes reach a library's wait for a person or a queue."""
    return any(_is_wait(*each) for each in reached(index, site, nodes, _LEVELS))


def _is_wait(site: Site, call: ast.Call, callee: Foreign) -> bool:
    is_from_queue = callee.member == "get" and (not call.args or callee.package in ("multiprocessing", "queue"))
    hands_on_input = any(dotted(each) == "input" for each in call.args) and not site.binder_of("input")  # to a thread
    return is_from_queue or hands_on_input or re.match(_WAITS, callee.member) is not None


def sets_deadline(index: Index, site: Site) -> bool:
    """Whether a function uses a library's deadline, itself or through a context manager of the project."""
    nodes = nodes_of(site.node)
    managers = [each.context_expr for each in nodes if isinstance(each, ast.withitem)]
    calls = (*reached(index, site, nodes, 0), *reached(index, site, managers, 1))
    return any(callee.member in _DEADLINES for *_, callee in calls)


@cache
def _plain_methods() -> frozenset[str]:
    import logging  # only for a loop that needs judging, since every check pays for what start-up imports

    return frozenset({"flush", "write"}).union(*map(dir, (dict, list, set, str, logging.Logger)))


def is_opaque(callee: Site | Foreign) -> bool:
    """Whether we know nothing of what it does."""
    return isinstance(callee, Foreign) and not callee.package and callee.member not in _plain_methods()


def is_plain(callee: Site | Foreign) -> bool:
    """Whether its result follows from its arguments alone, as that of `len` or `str.strip` does."""
    if not isinstance(callee, Foreign):
        return False
    if callee.package in ("builtins", "json"):
        return callee.member not in ("input", "next", "open")
    return callee.member in _plain_methods()


def may_raise_at_limit(index: Index, site: Site, nodes: Iterable[ast.AST], levels: int = _LEVELS) -> bool:
    """Whether a call that stands alone, as `budget.spend()` does, may be there to raise."""
    for callee in (each for call in _unused_calls(nodes) for each in callees(index, site, call)):
        if isinstance(callee, Foreign):
            if (is_opaque(callee) and levels == _LEVELS) or (callee.package and re.search(_LIMITS, callee.name)):
                return True
        elif stops_at_limit(index, callee, ast.Raise) or (
            levels > 1 and may_raise_at_limit(index, callee, nodes_of(callee.node), levels - 1)
        ):
            return True
    return False


def refuses_at_limit(index: Index, function: Site) -> bool:
    """For a function between a loop and its request, which can end the loop by what it returns too."""
    nodes = nodes_of(function.node)
    return stops_at_limit(index, function) or may_raise_at_limit(index, function, nodes, _LEVELS - 1)


def _unused_calls(nodes: Iterable[ast.AST]) -> Iterator[ast.Call]:
    for node in nodes:
        value = node.value if isinstance(node, ast.Expr) else getattr(node, "context_expr", None)
        if isinstance(call := value.value if isinstance(value, ast.Await) else value, ast.Call):
            yield call


def stops_at_limit(index: Index, function: Site, *ways: type[ast.stmt]) -> bool:
    """Whether it raises or returns under a test that may count its calls, or read a clock."""

    def stops(node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return any(isinstance(each, Foreign) and each.name in _EXITS for each in callees(index, function, node))
        return isinstance(node, ways or (ast.Raise, ast.Return))

    return any(
        any(may_count(index, function, term) for term in terms(node.test))
        and (isinstance(node, ast.Assert) or any(map(stops, walk([*node.body, *node.orelse]))))
        for node in nodes_of(function.node)
        if isinstance(node, (ast.If, ast.Assert))
    )


def may_count(index: Index, site: Site, term: ast.AST, depth: int = 2) -> bool:
    """A count outlives the call, so it is no argument and no result of a library."""
    match term:
        case ast.Compare(_, [ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()]) | ast.Compare(
            _, _, [ast.Constant(str())]
        ):
            return False
        case ast.Compare() if is_ordering(term) and any(isinstance(each, ast.Attribute) for each in ast.walk(term)):
            return True
        case ast.Call(_, arguments):
            found = callees(index, site, term)
            if all(map(is_plain, found)):
                return any(may_count(index, site, each, depth) for each in arguments)
            return not any(isinstance(each, Foreign) and each.package for each in found)
        case ast.Name() | ast.Attribute():
            return _is_state(index, site, dotted(term), depth)
    return any(may_count(index, site, each, depth) for each in ast.iter_child_nodes(term))


def _is_state(index: Index, site: Site, name: str, depth: int) -> bool:
    root, writers = first_part(name), {each.name for each, _ in index.facts(site.file).writes_to(last_part(name))}
    if writers - {"__init__"}:
        return True
    if root == receiver_of(site) or root not in bindings(site.node):
        return "." in name and not writers
    values = bindings(site.node)[root]
    if "." in name:
        return any(isinstance(each, ast.arg) for each in values) and index.is_defined_in_more(last_part(name), 0)
    return depth > 0 and any(may_count(index, site, each, depth - 1) for each in values if isinstance(each, ast.expr))


def terms(test: ast.expr) -> Iterator[ast.expr]:
    if isinstance(test, ast.BoolOp):
        for part in test.values:
            yield from terms(part)
    elif isinstance(test, ast.UnaryOp):
        yield from terms(test.operand)
    else:
        yield test


def is_ordering(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and any(isinstance(op, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)) for op in node.ops)
