"""Recognises a test for whether the model called tools, such as `if not reply.tool_calls`.

Only a provider's own words count. A user's variable, field or helper means whatever it was given.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from toolint.evaluate.python.facts.loop_limits import is_ordering, may_count, stops_at_limit, terms
from toolint.index.lookups import Index
from toolint.index.scopes import Element, Site, bound_in, filled_by, nodes_of, walk
from toolint.index.tracing import Foreign, Written, callees, sources

# `tool_calls`, `"tool_use"`, `"<function_call>"` or `ToolUseBlock`, but not `max_tool_calls`.
_CALLS = r"\W*(?:[A-Z][A-Za-z]*)?(?i:(?:tool_?(?:call|use)|function_?call)(?:s|_chunks|block|part)?)\W*"
_LAST_REPLY = frozenset({"stop", "end_turn"})
_TRACED = ast.Name | ast.Attribute | ast.Call | ast.Subscript


class ToolCallTests:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._known: dict[ast.AST, bool | None] = {}

    def means(self, site: Site, test: ast.AST) -> bool | None:
        """True for a test that holds when the model called tools, False for its opposite, else None."""
        if test not in self._known:
            self._known[test] = None  # for variables that are defined by each other
            self._known[test] = self._meaning(site, test)
        return self._known[test]

    def _meaning(self, site: Site, test: ast.AST) -> bool | None:
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                means = self.means(site, inner)
                return None if means is None else not means
            case ast.Compare(left, [op], [right]):
                return self._compares(site, left, op, right)
            case ast.Constant(str(text)):
                return _is_calls(text) or None
            case Element() | ast.Constant() | ast.JoinedStr() | ast.Dict() | ast.List() | ast.Tuple() | ast.BinOp():
                return None
            case ast.Subscript(_, ast.Constant(str(key))):
                return _is_calls(key) or None
            case ast.Call(_, arguments) if self._is_library_call(site, test):  # `len(calls)`, `reply.get("tool_calls")`
                return self._first(site, arguments)
            case ast.Name(name) if (means := self._gathers(site, name)) is not None:
                return means
        if isinstance(test, _TRACED):
            return next((means for means in self._of_sources(site, test) if means is not None), None)
        return self._first(site, list(ast.iter_child_nodes(test)))

    def _first(self, site: Site, parts: list[ast.expr] | list[ast.AST]) -> bool | None:
        return next((means for part in parts if (means := self.means(site, part)) is not None), None)

    def _is_library_call(self, site: Site, call: ast.Call) -> bool:
        is_lookup = isinstance(call.func, ast.Attribute) and call.func.attr == "get"
        found = callees(self._index, site, call)
        return all(isinstance(each, Foreign) and (is_lookup or each.package == "builtins") for each in found)

    def _of_sources(
        self, site: Site, node: ast.Name | ast.Attribute | ast.Call | ast.Subscript
    ) -> Iterator[bool | None]:
        for source in sources(self._index, site, node):
            if isinstance(source, Foreign):
                yield _is_calls(source.member) or None
            elif isinstance(source, Written) and (source.site == site or not self._also_counts(*source)):
                yield self.means(*source)

    def _also_counts(self, helper: Site, result: ast.expr) -> bool:
        """Whether a helper's answer may depend on a limit too, as `return reply.tool_calls and self.left` does."""
        others = (term for term in terms(result) if self.means(helper, term) is None)
        return stops_at_limit(self._index, helper) or any(
            is_ordering(term) or may_count(self._index, helper, term) for term in others
        )

    def _gathers(self, site: Site, name: str) -> bool | None:
        """For a list that is filled, or a flag that is set, where tool calls are seen."""
        for branch in nodes_of(site.node):
            if isinstance(branch, (ast.If, ast.For, ast.AsyncFor)):
                flags = [value for each, value in bound_in(branch.body) if each == name]
                flag = next((each.value for each in flags if isinstance(each, ast.Constant)), None)
                is_filled = any(filled_by(each) == name for each in walk(branch.body)) and _starts_empty(site, name)
                head = branch.test if isinstance(branch, ast.If) else branch.iter
                if (is_filled or isinstance(flag, bool)) and self.means(site, head):
                    return is_filled or flag is True
        return None

    def _compares(self, site: Site, left: ast.expr, op: ast.cmpop, right: ast.expr) -> bool | None:
        is_same = isinstance(op, (ast.Eq, ast.Is, ast.In))
        if isinstance(left, ast.Constant) and isinstance(op, (ast.In, ast.NotIn)):
            return is_same if self.means(site, left) else None
        if (isinstance(right, ast.Constant) and not right.value) or (isinstance(right, ast.List) and not right.elts):
            return not is_same if self.means(site, left) else None
        if isinstance(op, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            return None
        words = self._words(site, right)
        if any(map(_is_calls, words)):
            return is_same
        return (
            not is_same if words & _LAST_REPLY and any("reason" in word for word in self._words(site, left)) else None
        )

    def _words(self, site: Site, node: ast.expr, depth: int = 4) -> set[str]:
        """The strings in an expression, and the library's names that it stands for."""
        found = {
            part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)
        }
        for source in sources(self._index, site, node) if depth and isinstance(node, _TRACED) else ():
            if isinstance(source, Foreign):
                found.add(source.member)
            elif isinstance(source, Written):
                found |= self._words(*source, depth - 1)
        return found


def _is_calls(word: str) -> bool:
    return len(word) < 80 and re.fullmatch(_CALLS, word) is not None


def _starts_empty(site: Site, name: str) -> bool:
    """The conversation is also added to where tool calls are seen, but it starts with a prompt."""
    values = (value for each, value in bound_in(nodes_of(site.node)) if each == name)
    return any(isinstance(value, (ast.List, ast.Dict)) and ast.unparse(value) in ("[]", "{}") for value in values)
