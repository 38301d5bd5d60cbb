"""Finds where a dispatcher turns down a tool because its schema has dropped out of a cache.

That is an `if name not in cache:` which raises or returns an error, in a function that goes on to call what `name`
selects. The cache must have a size: a registry that is only added to, or emptied on request, evicts nothing.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from toolint.evaluate.python.facts.bodies import refuses
from toolint.index.facts import last_part
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import Site, argument_for, bindings, nodes_of, parameters, site_at, walk
from toolint.index.tracing import Foreign, Written, callees, sources
from toolint.model import Span
from toolint.project.files import Unreadable
from toolint.syntax.nodes import Def, column_at

_REMOVALS = ("discard", "pop", "popitem", "popleft", "remove")
_NOT_THERE = r"(?i)\b(?:unknown|not (?:\w+ )?(?:loaded|found|available))\b"

# How the source spells each form that is accepted below. They rule files out before any is parsed.
_TESTED = r"\bnot[\s\\]+in[\s\\(]+([\w.]+)"
_MEASURED = r"\blen\s*\(\s*([\w.]+)"
_SHRUNK = rf"\bdel\s+([\w.]+)|\b(\w++)\.(?:{'|'.join(_REMOVALS)})\b"
_SIZED = r"\b(\w++)\s*(?::[^=\n]{1,200})?=[^=\n]{0,200}?(?:deque\b|Cache\b|\[\s*-[^\]\n]{1,200}:\s*\])"


def refusal_of_evicted_tool(index: Index) -> Span | None:
    """The test that turns the call down."""
    texts = {file: index.files.read_bytes(file).decode("utf-8-sig", "replace") for file in index.every_file()}
    bounders: dict[str, list[str]] = {}  # by a container's last name: the files that may give it a size
    for file, text in texts.items():
        for name in _bounded_in(text):
            bounders.setdefault(name, []).append(file)
    for file, text in texts.items():
        caches = {
            name
            for name in _spelt(_TESTED, text) & bounders.keys()
            if file in bounders[name] or re.search(rf"\.{name}\b|import\s[\w\s,(\\]*?(?:\b{name}\b|\*)", text)
        }
        for site, guard, key, cache in _guards(index, file, caches):
            later = [each for each in nodes_of(site.node) if getattr(each, "lineno", 0) > _end(guard.body[-1])]
            if _dispatches(index, site, key, later) and _evicts(index, site, cache, bounders):
                return _header(index, file, guard)
    return None


def _bounded_in(text: str) -> set[str]:
    measured = _spelt(_MEASURED, text)
    trimmed = measured and measured & _spelt(_SHRUNK, text)
    return trimmed | _spelt(_SIZED, text) if re.search(r"deque|Cache|\[\s*-", text) else trimmed


def _spelt(pattern: str, text: str) -> set[str]:
    return {last_part(match[match.lastindex or 0].removesuffix(".keys")) for match in re.finditer(pattern, text)}


def _end(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def _header(index: Index, file: str, guard: ast.If) -> Span:
    """From the `if` to the end of its test."""
    lines, last = index.files.read_source(file).split("\n"), _end(guard.test)
    end = column_at(lines[last - 1], guard.test.end_col_offset or 0)
    return Span(file, guard.lineno, guard.col_offset + 1, last, end)


def _branches(index: Index, file: str) -> Iterator[ast.If | ast.While]:
    with suppress(Unreadable):
        yield from (node for node in ast.walk(index.tree(file)) if isinstance(node, (ast.If, ast.While)))


def _guards(index: Index, file: str, caches: set[str]) -> Iterator[tuple[Site, ast.If, str, ast.expr]]:
    """Each `if key not in cache` that refuses. It may also test that the key is not elsewhere."""
    for node in _branches(index, file) if caches else ():
        for term in node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]:
            match term:
                case ast.Compare(key, [ast.NotIn()], [ast.Call(ast.Attribute(cache, "keys")) | cache]):
                    if isinstance(node, ast.If) and last_part(dotted(cache)) in caches and _turns_down(node.body):
                        yield site_at(index, file, node.lineno), node, ast.unparse(key), cache


def _turns_down(block: list[ast.stmt]) -> bool:
    texts = (each.value for each in ast.walk(block[-1]) if isinstance(each, ast.Constant))
    is_return = isinstance(block[-1], ast.Return)
    return refuses(block) or (is_return and any(re.search(_NOT_THERE, str(text)) for text in texts))


def _dispatches(index: Index, site: Site, key: str, nodes: list[ast.AST], levels: int = 2) -> bool:
    """Whether the nodes call what `key` selects, or hand the key to a function that does."""
    for call in (each for each in nodes if isinstance(each, ast.Call)):
        # Any object in a table has methods, but a tool's takes the model's arguments.
        is_spread = any(each.arg is None for each in call.keywords)
        entry = call.func.value if isinstance(call.func, ast.Attribute) and is_spread else call.func
        if any(_is_selected(each, key) for each in (entry, *bindings(site.node).get(ast.unparse(entry), ()))):
            return True
        is_handed = key in map(ast.unparse, (*call.args, *(each.value for each in call.keywords)))
        for callee in callees(index, site, call) if is_handed else ():
            if isinstance(callee, Foreign):
                if callee.member == "call_tool":  # of an MCP client
                    return True
            elif levels and isinstance(callee.node, Def):
                given = {each.arg: argument_for(callee, call, each.arg) for each in parameters(callee.node)}
                names = (name for name, value in given.items() if value and ast.unparse(value) == key)
                if any(_dispatches(index, callee, name, nodes_of(callee.node), levels - 1) for name in names):
                    return True
    return False


def _is_selected(node: ast.AST, key: str) -> bool:
    match node:
        case (
            ast.Subscript(_, chosen)
            | ast.Call(ast.Attribute(_, "get"), [chosen, *_])
            | ast.Call(ast.Name("getattr"), [_, chosen, *_])
        ):
            return ast.unparse(chosen) == key
    return False


def _evicts(index: Index, site: Site, cache: ast.expr, bounders: dict[str, list[str]]) -> bool:
    values = _values_of(index, site, cache)
    if any(_has_size(index, *each) for each in values):
        return True
    name = last_part(dotted(cache))
    return any(
        not values.isdisjoint(_values_of(index, site_at(index, file, trimmed.lineno), trimmed))
        for file in bounders.get(name, ())
        for branch in _branches(index, file)
        for trimmed in _trimmed(branch)
        if last_part(dotted(trimmed)) == name
    )


def _values_of(index: Index, site: Site, container: ast.expr) -> set[Written]:
    """The expressions that make a container, by which two spellings of it are known to be one."""
    found = sources(index, site, container) if isinstance(container, (ast.Name, ast.Attribute)) else ()
    return {each for each in found if isinstance(each, Written)}


def _has_size(index: Index, site: Site, value: ast.expr) -> bool:
    match value:
        case ast.Subscript(_, ast.Slice(ast.UnaryOp(ast.USub()), None)):  # `recent = recent[-8:]`
            return True
        case ast.Call(_, arguments, keywords):
            made_by = [each for each in callees(index, site, value) if isinstance(each, Foreign)]
            has_length = len(arguments) > 1 or any(each.arg == "maxlen" for each in keywords)
            return any(each.package == "cachetools" or (each.member == "deque" and has_length) for each in made_by)
    return False


def _trimmed(branch: ast.If | ast.While) -> Iterator[ast.expr]:
    """The containers that it measures and then takes from."""
    calls = (each for each in ast.walk(branch.test) if isinstance(each, ast.Call))
    measured = {dotted(each.args[0]) for each in calls if dotted(each) == "len" and each.args}
    for node in walk(branch.body) if measured else ():
        match node:
            case ast.Delete([ast.Subscript(container)]) if dotted(container) in measured:
                yield container
            case ast.Call(ast.Attribute(container, method)) if method in _REMOVALS and dotted(container) in measured:
                yield container
