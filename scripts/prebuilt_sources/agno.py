"""Agno's toolkits, whose constructors pick methods by flags. One that does so in any other way is left out."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

from prebuilt_sources.package import (
    Def,
    Entries,
    Entry,
    Found,
    argument,
    calls,
    defaults,
    last_name,
    public,
    signature,
    string,
    target,
)

_HIDDEN = ("agent", "team", "run_context", "images", "videos", "audios", "files")
_LOGS = ("error", "warning", "log_debug", "log_error", "log_warning")
_UNCLEAR = "?"


class _Unreadable(Exception):
    pass


def read(site: Path) -> Entries:
    for name, found in public(site, "agno.tools"):
        if found.descends_from("Toolkit"):
            try:
                yield f"{name}()", _toolkit(found, found.member("__init__"))
            except _Unreadable:
                yield f"{name}()", {}


def _toolkit(cls: Found, init: Found | None) -> Entry:
    if init is None or init.module == "agno.tools.toolkit":
        raise _Unreadable
    supers = [call for call in calls(init.node) if ast.unparse(call.func) == "super().__init__"]
    if len(supers) != 1 or any(argument(supers[0], None, f"{way}clude_tools") for way in ("in", "ex")):
        raise _Unreadable
    given = argument(supers[0], 1, "tools")
    parameters = defaults(init.node)
    inits = [base.member("__init__") for base in cls.lineage()]
    inits = list(dict.fromkeys(filter(None, inits)))
    parent = next(iter(inits[inits.index(init) + 1 :]), None)
    if parent and parent.module != "agno.tools.toolkit":
        return _passed_on(_toolkit(cls, parent), supers[0], parameters)
    picked = _Constructor(init.node, given).picked
    registers = sum(ast.unparse(call.func) == "self.register" for call in calls(cls.node))
    if not picked or registers > sum(ast.unparse(call.func) == "self.register" for call in calls(init.node)):
        raise _Unreadable
    tools = []
    for name, tests in picked.items():
        method = cls.member(name)
        if not method or not isinstance(method.node, Def) or "tool" in map(last_name, method.node.decorator_list):
            raise _Unreadable
        tools.append([name, signature(method.node, _HIDDEN), _joined("or", tests)])
    entry = {"tools": tools, "takes": " ".join(parameters), "filters": True, "key": _key(init.node)}
    return entry | {"on": _on(parameters, tools)}


def _on(parameters: dict[str, ast.expr | None], tools: list[Any]) -> str:
    """The flags that are on by default."""
    return " ".join(
        name
        for name, value in parameters.items()
        if f"'{name}'" in repr([tool[2] for tool in tools]) and getattr(value, "value", True)
    )


def _passed_on(parent: Entry, call: ast.Call, parameters: dict[str, ast.expr | None]) -> Entry:
    """A subclass that only hands its flags to its base, under the same names."""
    for keyword in call.keywords:
        if f"'{keyword.arg}'" in repr(parent["tools"]) and ast.unparse(keyword.value) != keyword.arg:
            raise _Unreadable
    inherited = [name for name in parent["takes"].split() if name not in parameters]
    on = [*_on(parameters, parent["tools"]).split(), *(name for name in parent["on"].split() if name in inherited)]
    return parent | {"takes": " ".join([*parameters, *inherited]), "on": " ".join(on)}


def _joined(operator: str, tests: list[Any]) -> Any:
    """A test is True, a flag's name, or an operator and its operands."""
    if operator == "or" and True in tests:
        return True
    tests = [test for test in tests if test is not True]
    return [operator, *tests] if len(tests) > 1 else next(iter(tests), True)


class _Constructor:
    """Which methods an `__init__` registers, and under what tests."""

    def __init__(self, init: Def, given: ast.expr | None) -> None:
        self.picked: dict[str, list[Any]] = {}
        self._list = ast.unparse(given) if isinstance(given, ast.Name | ast.Attribute) else None
        stores = [node for node in ast.walk(init) if isinstance(getattr(node, "ctx", None), ast.Store)]
        stored = [ast.unparse(node) for node in stores]
        self._flags = {name: name for name in defaults(init) if name not in stored}
        for node in init.body:
            is_copy = isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Name)
            if is_copy and node.value.id in self._flags and stored.count(target(node)) == 1:
                self._flags[target(node)] = node.value.id
        if given and not self._list:
            self._add(given, True)
        self._walk(init.body, True)

    def _walk(self, body: list[ast.stmt], when: Any) -> None:
        for node in body:
            value = getattr(node, "value", None)
            callee = ast.unparse(value.func) if isinstance(value, ast.Call) else ""
            if isinstance(node, ast.If):
                test = self._test(node.test)
                self._walk(node.body, _joined("and", [when, test]))
                self._walk(node.orelse, _joined("and", [when, ["not", test]]))
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and target(node) == self._list:
                if self.picked and when is True and not isinstance(node, ast.AugAssign):
                    raise _Unreadable
                self._add(value or ast.List([]), when)
            elif callee in (f"{self._list}.append", "self.register") and not argument(value, 1, "name"):
                self._add(ast.List(value.args[:1]), when)
            elif callee == f"{self._list}.extend":
                self._add(value.args[0], when)
            elif callee != "super().__init__" and any(
                ast.unparse(part) in (self._list, "self.register")
                for part in ast.walk(node)
                if isinstance(part, ast.Name | ast.Attribute)
            ):
                raise _Unreadable

    def _add(self, methods: ast.expr, when: Any) -> None:
        if not isinstance(methods, ast.List):
            raise _Unreadable
        for method in methods.elts:
            if ast.unparse(method) != f"self.{last_name(method)}":
                raise _Unreadable
            self.picked.setdefault(last_name(method), []).append(when)

    def _test(self, node: ast.expr) -> Any:
        if isinstance(node, ast.BoolOp):
            return _joined("or" if isinstance(node.op, ast.Or) else "and", [self._test(each) for each in node.values])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return ["not", self._test(node.operand)]
        return self._flags.get(ast.unparse(node), _UNCLEAR)


def _key(init: Def) -> list[str] | None:
    """The variable and the keyword of a key whose absence is only logged. A client built from it might raise."""
    for node in init.body:
        value = getattr(node, "value", None)
        if not (isinstance(value, ast.BoolOp) and len(value.values) == 2 and last_name(value.values[1]) == "getenv"):
            continue
        keyword, variable, held = ast.unparse(value.values[0]), string(value.values[1].args[0]), target(node)
        checks = [each for each in init.body if isinstance(each, ast.If) and ast.unparse(each.test) == f"not {held}"]
        logs = any(last_name(call) in _LOGS for c in checks for call in calls(c))
        raises = any(isinstance(part, ast.Raise) for check in checks for part in ast.walk(check))
        is_used = any(held in ast.unparse(call) for call in calls(init))
        if logs and not raises and not is_used and variable and keyword in defaults(init):
            return [variable, keyword]
    return None
