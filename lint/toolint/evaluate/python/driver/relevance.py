"""Works out which statements of a function on a route can matter to the role that it builds.

A statement *feeds* the role if it sets or changes a variable that the role's tools or texts come from, however
indirectly. In `log = open_log(); tools = load(); Agent(tools=tools)`, the second statement feeds and the first is an
*aside*. One that only makes a request's client or its other arguments *sets up*.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from enum import Enum
from itertools import filterfalse
from typing import NamedTuple

from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.routes import Routes
from toolint.index.scopes import Site, names_in, parameters, walk
from toolint.index.slices import Seed, Slice, in_order
from toolint.index.statements import (
    Statements,
    arguments_of,
    blocks_of,
    is_filter,
    own_parts,
    statements_of,
    variable_of,
)


class Part(Enum):
    ROUTE = "route"  # it holds a line that builds a role, or that leads to one
    FEEDS = "feeds"
    HAS_A_SAY = "has a say"  # it makes what a test reads, or may change a feeding variable on the side
    SETS_UP = "sets up"
    ASIDE = "aside"


class Plan(NamedTuple):
    parts: dict[ast.stmt, Part]
    unused: set[int]  # the lines on the route whose results feed nothing


def plan_for(routes: Routes, site: Site, *, is_result_used: bool) -> Plan:
    body, marks = statements_of(site.node), routes.own_marks(site)
    marked = {line: body.on(line) for line in marks}
    on_route = dict.fromkeys(each for statements in marked.values() for each in statements)
    feeding = Slice(routes.slicer, site).add(
        in_order(seed for mark in marks.values() for seed in mark.tools | mark.texts)
    )
    builders = dict.fromkeys(each for line, mark in marks.items() if mark.is_builder for each in marked[line][-1:])
    for each in builders:
        feeding.add_statement(each)
        feeding.add([Seed(each)] if hasattr(each, "decorator_list") else [])
    if is_result_used:
        feeding.add_result()
        for change in (each for parameter in parameters(site.node) for each in body.changes.get(parameter.arg, ())):
            if change.how == "fills" and change.key in routes.attributes:  # the caller may read it afterwards
                feeding.add_statement(change.statement)
    flow = set(feeding.statements)
    feeding.widen()
    for each in _working_on(body, builders):
        feeding.add_statement(each)
    if any(mark.has_tools for mark in marks.values()):
        adding = (each for each in body.around if _adds_to_globals(routes.slicer.index, site.file, each))
        for each in (*adding, *_filters(body, on_route)):
            feeding.add_statement(each)
    setting = Slice(routes.slicer, site).widen()
    for each in filterfalse(builders.__contains__, on_route):
        setting.add_statement(each)
    parts = dict.fromkeys(body.around, Part.ASIDE)
    for part, statements in (
        (Part.SETS_UP, setting.statements),
        (Part.HAS_A_SAY, feeding.statements),
        (Part.FEEDS, flow),
        (Part.ROUTE, on_route),
    ):
        parts |= dict.fromkeys(statements, part)
    return Plan(
        parts, {line for line, statements in marked.items() if statements and statements[-1] not in feeding.statements}
    )


def _filters(body: Statements, on_route: Collection[ast.stmt]) -> Iterator[ast.stmt]:
    """Each `if ...: continue` of a loop on the route, since it decides which of the items become tools."""
    for loop in (each for each in body.around if isinstance(each, ast.For) and each in on_route):
        for guard in filter(is_filter, loop.body):
            yield from (guard, guard.body[-1])


def _working_on(body: Statements, builders: Collection[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that call something with what the builders give, or with whatever is made of that."""
    bound: dict[ast.stmt, set[str]] = {}
    for change in (each for changes in body.changes.values() for each in changes) if builders else ():
        if change.how == "binds" or isinstance(change.source, ast.List):
            bound.setdefault(change.statement, set()).add(
                f"{change.variable}.{change.key}" if change.key else change.variable
            )
    built: set[str] = set()
    for statement in body.around if builders else ():
        if statement in builders or (built and not built.isdisjoint(_called_with(statement))):
            built |= bound.get(statement, set())
            yield statement


def _called_with(statement: ast.stmt) -> Iterator[str]:
    for call in (each for each in walk(own_parts(statement), ast.stmt) if isinstance(each, ast.Call)):
        for variable, key in map(variable_of, (call.func, *arguments_of(call))):
            yield from (variable, f"{variable}.{key}")


def is_only_effect(index: Index, file: str, statement: ast.stmt) -> bool:
    """Whether it sets no variable, and at most calls functions that are handed no variable and add to no global."""
    if blocks := blocks_of(statement):
        return isinstance(statement, (ast.If, ast.Try)) and all(
            is_only_effect(index, file, each) for block in blocks for each in block
        )
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        is_bare = isinstance(call.func, ast.Name) and not any(map(names_in, arguments_of(call)))
        return is_bare and not _adds_to_globals(index, file, statement)
    return isinstance(statement, (ast.Pass, ast.Import, ast.ImportFrom))


def _adds_to_globals(index: Index, file: str, statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(callee)) | ast.Expr(ast.Await(ast.Call(callee))):
            return index.adds_to_globals(file, dotted(callee))
        case ast.Import(names) | ast.ImportFrom(_, names):
            return any(index.adds_to_globals(file, each.name) for each in names)
    return bool(getattr(statement, "decorator_list", None))  # a decorator may register it
