"""The kinds of heap value that only scripts have. A plain object is a Dict, and `undefined` is None."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from toolint.evaluate.core.values import (
    MISSING,
    NULL,
    Class,
    Dict,
    Env,
    Function,
    Instance,
    Module,
    Object,
    Unknown,
    Value,
)
from toolint.index.script.outline import Outline
from toolint.model import TRUE, Condition, Kind, Span
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import field, parameters_of, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

# Variables that no code can spell.
THIS, OWNER, YIELDS = "this", "<class>", "<yields>"
# How the reason of an Unknown ends if evaluating the callers, too, may make it known.
UP_TO_CALLERS = "is given by code that we did not follow"


class ScriptModule(Module):
    has_started = False

    def __init__(self, script: Script, outline: Outline) -> None:
        super().__init__(script.path, None, script.path)
        self.script = script
        self.outline = outline
        self.env = Block(self, None, script.root)
        self._places: dict[int, Span] = {}

    def place(self, node: Node) -> Span:
        if (span := self._places.get(node.id)) is None:
            span = self._places[node.id] = self.script.span(node)
        return span


class Block(Env):
    """The variables of a module, a call or a pair of braces."""

    is_call = False
    rebindable: frozenset[str] = frozenset()  # those declared with `let` or `var`

    def __init__(
        self, module: Module, parent: Env | None, syntax: Node, born: Condition = TRUE, epoch: int = 0
    ) -> None:
        super().__init__(module, parent, born, epoch)
        self.syntax = syntax


class Closure(Function):
    """It keeps its `syntax` where a Python function keeps its `node`."""

    def __init__(self, name: str, syntax: Node, env: Env) -> None:
        Object.__init__(self)
        self.name = name
        self.syntax = syntax
        self.env = env

    @property
    def parameter_names(self) -> list[str | None]:
        """None stands for a destructuring pattern."""
        patterns = (field(each, "pattern") or each for each in parameters_of(self.syntax))
        return [spelling(each) if each.type == "identifier" else None for each in patterns]

    def spells(self, word: str) -> bool:
        return word in spelling(self.syntax)


class ScriptClass(Class):
    def __init__(self, name: str, syntax: Node, env: Env, base: Value) -> None:
        Object.__init__(self)
        self.syntax = syntax
        self.env = env
        self.base = base
        self.statics: dict[str, Value] = {}
        self.initialisers: list[tuple[str, Node | None]] = []  # of its instances' fields
        self.inherit(name, env.module, [] if base is None else [base])

    @property
    def lineage(self) -> list[ScriptClass]:
        return [cls for cls in self.mro if isinstance(cls, ScriptClass)]

    def static(self, name: str) -> Value:
        return next((cls.statics[name] for cls in self.lineage if name in cls.statics), MISSING)


class MapValue(Dict):
    """A `Map`. Its entries are not its properties."""


class Native(Object):
    """A built-in object with members of its own making, such as `process.env` or a zod schema."""

    name = "object"
    class_names: tuple[str, ...] = ()  # for `instanceof`

    def member(self, it: ScriptInterpreter, name: str) -> Value:
        return MISSING

    def as_json(self, it: ScriptInterpreter) -> Value:
        return it.unknown(self.name, f"`{self.name}` is not plain data")

    def as_string(self, it: ScriptInterpreter) -> Value:
        return it.unknown(self.name)


class Home(NamedTuple):
    """A variable or a field. Code inside `scopes` can write to it."""

    name: str
    scopes: tuple[tuple[Script, Node], ...]
    holder: Block | Object

    @property
    def is_field(self) -> bool:
        return not isinstance(self.holder, Block)


def given_by_callers(name: str, span: Span) -> Unknown:
    return Unknown(name, f"`{name}` {UP_TO_CALLERS}", span, Kind.PARAMETER)


def is_nullish(value: Value) -> bool:
    return value is None or value is NULL or value is MISSING


def script_of(env: Env) -> Script:
    assert isinstance(env.module, ScriptModule)
    return env.module.script


def is_described(value: Value) -> bool:
    """Whether it has a `description`, or the `function` that holds one, as a tool has."""
    keys = value.entries if isinstance(value, Dict) else value.attrs if isinstance(value, Instance) else ()
    return "description" in keys or "function" in keys


def are_only_requests(made: Sequence[Instance]) -> bool:
    """Whether there are requests, and no role that other code may go on to change, as it may a server."""
    roles = [each for each in made if each.model and each.model.is_role]
    return bool(roles) and all(each.is_request for each in roles)
