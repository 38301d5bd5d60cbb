"""What may flow into the tools and into the system prompt of a role, where the evaluator lost track of them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache

from toolint.identifiers import words_of
from toolint.index.callers import calls_on
from toolint.index.inflow import Inflow, Line
from toolint.index.lookups import Index
from toolint.index.marks import Mark
from toolint.index.python import dotted
from toolint.index.routes import Routes
from toolint.index.scopes import Site, is_plain_type, receiver_of, site_at, walk
from toolint.index.slices import Seed, in_order
from toolint.index.statements import arguments_of, own_parts, statements_of, string_in
from toolint.project.limits import Limits
from toolint.syntax.nodes import Def, lines_of
from toolint.wire.requests import PROMPT_FIELDS, TEXT_FIELDS, TOOL_FIELDS

_SYSTEM_ROLES = frozenset({"developer", "system"})
_OTHER_ROLES = frozenset({"ai", "assistant", "human", "model", "tool", "user"})


class RoleInflow:
    def __init__(self, index: Index, routes: Routes, limits: Limits, tools: Container[Line]) -> None:
        """`tools` are the lines that define one. What a tool is made of plays no part."""
        self._index, self._routes, self._limits, self._tools = index, routes, limits, tools
        self._steps_left = limits.tracing_steps
        self.of_tools = cache(self._of_tools)

    def _new(self, is_end: Callable[[Site, ast.AST], bool]) -> Inflow:
        return Inflow(self._index, is_end)

    def _run(self, trace: Inflow, steps: int) -> Inflow:
        self._steps_left -= trace.run(min(steps, self._steps_left))
        return trace

    def _of_tools(self, line: Line, lost_at: tuple[Line, ...]) -> Inflow:
        """For the role that is built on `line`. `lost_at` are the lines at which the evaluator lost track."""

        def is_end(site: Site, node: ast.AST) -> bool:
            if isinstance(node, (Def, ast.Call, ast.Dict)) and (at := (site.file, node.lineno)) in self._tools:
                found.lines.add(at)
                return True
            return _is_plain(node) or self._is_reply(site, node)

        found = self._new(is_end)
        site, seeds = self._seeds(line, TOOL_FIELDS, self._mark(line).tools)
        own = (each for each in self._mark(line).kept if _is_name(each.node, receiver_of(site)))
        found.add(site, [*seeds, *in_order(own)])
        for each in (each for each in lost_at if self._index.covers(each[0])):
            site, statements = self._statements(each)
            found.add(site, (Seed(part) for statement in statements for part in own_parts(statement)))
        return self._run(found, self._limits.trace_steps // 2)

    def of_prompt(self, line: Line) -> Inflow:
        """First the conversation is searched for its system messages, since all else in it is run-time data."""
        found = self._new(self._is_reply)

        def is_end(site: Site, node: ast.AST) -> bool:
            if not isinstance(node, ast.expr):
                return False
            role = _role_of(node)
            found.add(site, map(Seed, _contents(node) if role in _SYSTEM_ROLES else _prompt_fields(node)))
            return role is not None or isinstance(node, ast.JoinedStr) or self._is_reply(site, node)

        site, given = self._seeds(line, PROMPT_FIELDS, ())
        found.add(site, given)
        if not given:
            conversation = self._new(is_end)
            conversation.add(*self._seeds(line, TEXT_FIELDS, self._mark(line).texts))
            self._run(conversation, self._limits.trace_steps)
        return self._run(found, self._limits.trace_steps)

    def _mark(self, line: Line) -> Mark:
        return self._routes.at(*line) or Mark(0, 0)

    def _statements(self, line: Line) -> tuple[Site, list[ast.stmt]]:
        site = site_at(self._index, *line)
        return site, statements_of(site.node).on(line[1])[-1:]

    def _seeds(self, line: Line, keywords: frozenset[str], marked: Iterable[Seed]) -> tuple[Site, list[Seed]]:
        site, statements = self._statements(line)
        calls = (each for statement in statements for each in walk(own_parts(statement)) if isinstance(each, ast.Call))
        given = [Seed(each.value) for call in calls for each in call.keywords if each.arg in keywords]
        return site, given or in_order(marked)

    def _is_reply(self, site: Site, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call) or not (mark := self._routes.at(site.file, node.lineno)) or mark.is_builder:
            return False
        sent = (each.node for each in (*mark.tools, *mark.texts))  # a call among these is no request
        return node in mark.handovers or (mark.distance == 0 and node not in walk(sent))


def functions_handed(index: Index, line: Line, callee: str, steps: int) -> list[Line]:
    """Those that may be the first argument of a call, as in `for each in TABLE.values(): register(each)`."""
    found = Inflow(index, lambda _, node: _is_plain(node) and not isinstance(node, Def))
    for use in calls_on(index, *line, callee):
        found.add(site_at(index, *line), map(Seed, use.call.args[:1] if use.call else ()))
    found.run(steps)
    return list(found.functions)


def start_of_value(index: Index, line: Line) -> Line:
    """Of the innermost call or dict that holds a line."""
    statements = statements_of(site_at(index, *line).node).on(line[1])[-1:] if index.covers(line[0]) else []
    parts = (each for statement in statements for each in walk(own_parts(statement)))
    around = (each for each in parts if isinstance(each, (ast.Call, ast.Dict)) and line[1] in lines_of(each))
    return line[0], max((each.lineno for each in around), default=line[1])


def _is_name(node: ast.AST, name: str | None) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _is_plain(node: ast.AST) -> bool:
    """Whether it gives a text or a number, and so no tool."""
    declared = node.returns if isinstance(node, Def) else getattr(node, "annotation", None)
    return isinstance(node, ast.JoinedStr) or is_plain_type(declared)


def _role_of(node: ast.expr) -> str | None:
    """Of a message, such as `{"role": "user"}`, `Message(Role.USER, text)`, `UserMessage(text)` or `("user", text)`."""
    spelt: list[ast.expr] = []
    if isinstance(node, ast.Dict):
        spelt = [value for key, value in zip(node.keys, node.values, strict=True) if string_in(key) == "role"]
    elif isinstance(node, ast.Tuple):
        spelt = node.elts[:1] if len(node.elts) == 2 else []
    elif isinstance(node, ast.Call):
        words = words_of(dotted(node).rpartition(".")[2])
        if len(words) == 2 and words[1] == "message" and words[0] in _SYSTEM_ROLES | _OTHER_ROLES:
            return words[0]
        spelt = [each.value for each in node.keywords if each.arg == "role"] or node.args[: len(node.args) > 1]
    for each in spelt:
        name = string_in(each) or (dotted(each).removesuffix(".value") if isinstance(each, ast.Attribute) else "")
        if (role := name.rpartition(".")[2].lower()) in _SYSTEM_ROLES | _OTHER_ROLES:
            return role if isinstance(node, ast.Dict) or "get" not in words_of(dotted(node)) else None
    return None


def _contents(message: ast.expr) -> list[ast.expr]:
    if isinstance(message, ast.Call):
        return arguments_of(message)
    return message.values if isinstance(message, ast.Dict) else getattr(message, "elts", [])


def _prompt_fields(node: ast.expr) -> Iterator[ast.expr]:
    """As in `Request(system_prompt=text)`."""
    if isinstance(node, ast.Call):
        yield from (each.value for each in node.keywords if each.arg in PROMPT_FIELDS)
