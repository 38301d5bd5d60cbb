"""What a container such as NestJS's hands to a decorated class's constructor: one object of each parameter's type."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import MISSING, Lazy, Value
from toolint.evaluate.script import classes, variables
from toolint.evaluate.script.values import Closure, ScriptClass
from toolint.syntax.script.trees import field, has_keyword, is_decorated, parameters_of, parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_SHARED = Slot[Value](MISSING)  # of a class: the one object that the container makes


def injected(it: ScriptInterpreter, cls: ScriptClass, constructor: Closure, strangers: list[Value]) -> list[Value]:
    """Each is made when it is first read, since most services have nothing to do with a role."""
    if not is_decorated(cls.syntax):
        return strangers
    pairs = zip(parameters_of(constructor.syntax), strangers, strict=False)
    return [Lazy(partial(_provided, it, constructor, parameter, stranger)) for parameter, stranger in pairs]


def _provided(it: ScriptInterpreter, constructor: Closure, parameter: Node, stranger: Value) -> Value:
    """A decorator on the parameter, as in `@Inject(TOKEN)`, picks something else."""
    kind = next(iter(parts(field(parameter, "type"))), None)
    if kind is None or kind.type != "type_identifier" or has_keyword(parameter, "decorator"):
        return stranger
    with it.unconditionally(constructor.env):
        it.refill(it.limits.script_call_steps)
        cls = variables.read(it, spelling(kind))
        if not isinstance(cls, ScriptClass) or not is_decorated(cls.syntax):
            return stranger
        if not _SHARED.is_set(cls):
            _SHARED.set(cls, stranger)  # its constructor may lead back here
            _SHARED.set(cls, classes.construct_for_strangers(it, cls))
        return _SHARED.get(cls)
