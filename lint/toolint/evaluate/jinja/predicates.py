"""Jinja's tests: `value is name`."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.values import MISSING, Args, Dict, Seq, Unknown, Value
from toolint.evaluate.jinja.runtime import UNDEFINED
from toolint.evaluate.python import operators
from toolint.model import FALSE, TRUE, Condition, Kind, Text

if TYPE_CHECKING:
    from toolint.evaluate.jinja.expressions import Evaluator

COMPARISONS: dict[str, ast.cmpop] = {
    **dict.fromkeys(("eq", "==", "equalto"), ast.Eq()),
    **dict.fromkeys(("ne", "!="), ast.NotEq()),
    **dict.fromkeys(("lt", "<", "lessthan"), ast.Lt()),
    **dict.fromkeys(("gt", ">", "greaterthan"), ast.Gt()),
    **dict.fromkeys(("lteq", "le", "<="), ast.LtE()),
    **dict.fromkeys(("gteq", "ge", ">="), ast.GtE()),
    "in": ast.In(),
    "notin": ast.NotIn(),
    "sameas": ast.Is(),
}
_TYPES: dict[str, tuple[type, ...]] = {
    "boolean": (bool,),
    "float": (float,),
    "integer": (int,),
    "iterable": (Text, Seq, Dict),
    "mapping": (Dict,),
    "number": (bool, int, float),
    "sequence": (Text, Seq, Dict),
    "string": (Text,),
}


def is_defined(jinja: Evaluator, value: Value) -> Condition:
    it = jinja.it

    def one(option: Value) -> Value:
        if not (isinstance(option, Unknown) and option.symbol in jinja.optional):
            return option is not UNDEFINED
        words = f"`{option.label}` is defined", f"`{option.label}` is undefined"
        return boolean(it.truth(option) | it.logic.test((option.symbol, "defined"), option.kind, *words))

    return it.truth(it.each(value, one))


def test(jinja: Evaluator, name: str, value: Value, args: Args) -> Condition:
    it = jinja.it
    if (added := jinja.setup.added("tests", name)) is not MISSING:
        return it.truth(jinja.call(added, args.after(value)))
    if name in ("defined", "undefined"):
        return is_defined(jinja, value) if name == "defined" else ~is_defined(jinja, value)
    if name == "none":
        return it.logic.is_none(value)
    if name in COMPARISONS:
        return operators.compare(it, COMPARISONS[name], value, args.get(0))
    if name in ("odd", "even", "divisibleby"):
        return it.logic.equal(operators.binary(it, ast.Mod(), value, args.get(0, "num", 2)), int(name == "odd"))
    if name in ("lower", "upper"):
        return it.truth(it.call(it.attribute(value, f"is{name}")))
    return it.truth(it.each(value, lambda option: boolean(_of_type(jinja, name, option))))


def _of_type(jinja: Evaluator, name: str, value: Value) -> Condition:
    if name in ("true", "false"):
        if isinstance(value, Unknown):
            return jinja.it.logic.equal(value, name == "true")
        return TRUE if value is (name == "true") else FALSE
    if name in _TYPES and (value is None or isinstance(value, (Text, Seq, Dict, int, float))):
        return TRUE if type(value) in _TYPES[name] else FALSE
    return jinja.it.logic.undecided(value, "is", Text.plain(name), Kind.UNCLEAR)
