"""Models of JavaScript's own objects, of Node's modules, and of the libraries that build schemas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.values import MISSING, Bound, Builtin, Dict, Function, Instance, Partial, Seq, Value
from toolint.evaluate.script import calls
from toolint.evaluate.script.builtins import arrays, collections, node, objects, regexps, strings, typebox, zod
from toolint.evaluate.script.values import MapValue
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

BUILT_IN_LIBRARIES = (
    arrays.LIBRARY,
    collections.LIBRARY,
    node.LIBRARY,
    objects.LIBRARY,
    regexps.LIBRARY,
    strings.LIBRARY,
    strings.TAGS,
    typebox.LIBRARY,
    zod.LIBRARY,
    zod.CONVERTERS,
)


def method_of(it: ScriptInterpreter, owner: Value, name: str) -> Value:
    """What a value has from its built-in prototypes. MISSING if that is nothing."""
    found: Value = MISSING
    if isinstance(owner, Text):
        found = strings.member(it, owner, name)
    elif isinstance(owner, MapValue) or (isinstance(owner, Seq) and owner.kind == "set"):
        found = collections.member(it, owner, name)
    elif isinstance(owner, Seq):
        found = arrays.member(it, owner, name)
    elif isinstance(owner, (Function, Bound, Builtin, Partial)):
        found = calls.function_member(it, owner, name)
    if found is MISSING and not isinstance(owner, Builtin):
        found = objects.member(it, owner, name)
    if found is MISSING and not isinstance(owner, (Builtin, Instance, Function)) and type(owner) is not Dict:
        return _unmodelled(it, owner, name)
    return found


def _unmodelled(it: ScriptInterpreter, owner: Value, name: str) -> Value:
    """A method that JavaScript has and we don't model gives an unknown. Any other name is `undefined`."""
    is_real = name in _OTHER_METHODS or name.startswith(("to", "get"))
    return it.unknown(name, f"we don't evaluate `{name}`") if is_real else MISSING


_OTHER_METHODS = frozenset({
    "charCodeAt", "codePointAt", "copyWithin", "difference", "drop", "fill", "intersection", "isDisjointFrom",
    "isSubsetOf", "isSupersetOf", "next", "reduceRight", "return", "symmetricDifference", "take", "union", "with",
})  # fmt: skip
