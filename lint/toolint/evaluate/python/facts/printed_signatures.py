"""A function's signature as `inspect.signature` prints it. LlamaIndex puts that text into a tool's description."""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Class, Function, Instance, Value, name_of
from toolint.evaluate.python import schemas
from toolint.evaluate.python.construction import FIELD
from toolint.evaluate.python.facts.functions import parameters_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Text
from toolint.syntax.nodes import defaults_of


def printed_signature(it: Interpreter, callee: Value, without: Collection[str] = ()) -> Text:
    """A default that is a Pydantic `Field` is left out."""
    function, parameters = innermost(callee), parameters_of(it, callee)
    if function is None or parameters is None:
        return it.text(it.unknown("signature", "its function can't be followed"))
    spec = function.node.args
    shown = {parameter.name: parameter.default for parameter in parameters if parameter.name not in without}

    def spell(argument: ast.arg, stars: str = "") -> str:
        head = stars + argument.arg
        head += f": {_annotation(it, function, argument.annotation)}" if argument.annotation else ""
        default = shown.get(argument.arg, MISSING)
        if default is MISSING or (isinstance(default, Instance) and default.model is FIELD):
            return head
        return head + (" = " if argument.annotation else "=") + _default(function, argument, default)

    leading, plain, trailing = (
        [spell(argument) for argument in group if argument.arg in shown]
        for group in (spec.posonlyargs, spec.args, spec.kwonlyargs)
    )
    star = [spell(spec.vararg, "*")] if spec.vararg else ["*"] * bool(trailing)
    rest = [spell(spec.kwarg, "**")] if spec.kwarg else []
    listed = ", ".join([*leading, *["/"] * bool(leading), *plain, *star, *trailing, *rest])
    returns = getattr(function.node, "returns", None)
    return Text.plain(f"({listed})" + (f" -> {_annotation(it, function, returns)}" if returns else ""))


def _default(function: Function, argument: ast.arg, value: Value) -> str:
    if value is None or isinstance(value, (bool, int, float)):
        return repr(value)
    if isinstance(value, Text) and value.exact is not None:
        return repr(value.exact)
    return ast.unparse(defaults_of(function.node.args).get(argument.arg) or ast.Constant(...))


def _annotation(it: Interpreter, function: Function, node: ast.expr) -> str:
    if it.spells(r"from __future__ import.*annotations", function.env.module):
        return repr(ast.unparse(node))
    if isinstance(node, ast.Constant):
        return ast.unparse(node)

    class Qualify(ast.NodeTransformer):
        def visit(self, part: ast.AST) -> ast.AST:
            if not isinstance(part, (ast.Name, ast.Attribute)):
                return self.generic_visit(part)
            value = schemas.annotation_value(it, part, function.env)
            dotted = f"{value.module.name}.{value.name}" if isinstance(value, Class) else name_of(value)
            return ast.Name(dotted.removeprefix("builtins.")) if "." in dotted else part

    text = ast.unparse(Qualify().visit(copy.deepcopy(node)))
    # Python drops the prefix only where the outermost type counts as `typing`'s own.
    is_typing = text.startswith("typing.") and not text.startswith("typing.Annotated")
    return text.replace("typing.", "") if is_typing else text
