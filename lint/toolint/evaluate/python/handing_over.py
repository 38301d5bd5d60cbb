"""A call that hands tools to code which only sends them, such as `provider.chat(messages, tools)`.

A reader may note what is handed over, since what reaches the SDK is often lost in retries and conversions.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.values import Args, Dict, Instance, Value
from toolint.index.marks import Mark
from toolint.index.slices import in_order
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def handed_tools(it: Interpreter, node: ast.Call, args: Args, mark: Mark) -> Iterator[Value]:
    """The values that may be the tools, in the order of the arguments."""
    given: dict[ast.AST, Value] = {each.value: args.keywords.get(each.arg) for each in node.keywords if each.arg}
    if not any(isinstance(each, ast.Starred) for each in node.args):
        given |= zip(node.args, args.positional, strict=True)
    spread = {each.value for each in node.keywords if not each.arg}
    for seed in in_order(mark.tools):
        if seed.node in spread:
            yield from (args.get(None, key) for key in sorted(seed.keys or ()) if key in args.keywords)
        elif seed.node in given and seed.keys is None:
            yield given[seed.node]
        elif seed.node in given:
            holder = given[seed.node]
            yield from (it.each(holder, lambda one, key=key: _part(it, one, key)) for key in sorted(seed.keys or ()))  # type: ignore[misc]


def _part(it: Interpreter, holder: Value, key: str) -> Value:
    if isinstance(holder, Dict):
        return containers.lookup(it, holder, Text.plain(key), None)
    return holder.attrs.get(key) if isinstance(holder, Instance) else None
