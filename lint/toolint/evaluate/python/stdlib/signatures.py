"""`inspect.signature`, from which hand-written registries make the schemas of their tools."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Bound, Dict, Function, Instance, Value, or_default
from toolint.evaluate.python import schemas
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_KIND_NAMES = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD")
_KINDS = {name: number for number, name in enumerate(_KIND_NAMES)}
LIBRARY.names.update({f"inspect.Parameter.{name}": value for name, value in _KINDS.items()})
LIBRARY.value("inspect.Parameter.empty")(lambda it: it.new(Instance("inspect._empty")))
LIBRARY.value("inspect.Signature.empty", "inspect._empty")(lambda it: it.external("inspect.Parameter.empty"))


@LIBRARY.function("inspect.signature")
def _signature(it: Interpreter, args: Args) -> Value:
    """Only for a plain function or method. A wrapper or a class may have any signature."""
    callee = args.get(0, "obj")
    function = callee.function if isinstance(callee, Bound) else callee
    if not isinstance(function, Function) or not function.attrs.keys().isdisjoint(("__wrapped__", "__signature__")):
        return it.unknown("signature()", "we can't tell this signature")
    spec, empty, parameters = function.node.args, it.external("inspect.Parameter.empty"), it.new(Dict())
    groups: list[Sequence[ast.arg | None]] = [spec.posonlyargs, spec.args, [spec.vararg], spec.kwonlyargs, [spec.kwarg]]
    declared = [(each, kind) for kind, group in zip(_KINDS.values(), groups, strict=True) for each in group if each]
    for each, kind in declared[isinstance(callee, Bound) :]:
        made = it.new(Instance("inspect.Parameter"))
        made.attrs |= {**_KINDS, "name": Text.plain(each.arg), "kind": kind, "empty": empty}
        made.attrs["annotation"] = or_default(schemas.annotation_value(it, each.annotation, function.env), empty)
        made.attrs["default"] = function.defaults.get(each.arg, empty)
        containers.store(it, parameters, Text.plain(each.arg), made)
    signature = it.new(Instance("inspect.Signature"))
    signature.attrs |= {"parameters": parameters, "empty": empty}
    return signature
