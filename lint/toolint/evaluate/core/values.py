"""The values that an expression can evaluate to. `Value` is their union.

Numbers, bools, bytes and None are Python's own. Every string is a Text, so a plain `str`, `list` or `dict` is no Value.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from toolint.evaluate.core.assumptions import Assumptions
from toolint.model import TRUE, Condition, Fault, Hole, Kind, Span, Text
from toolint.model.text import CLOCK
from toolint.syntax.nodes import CallNode, ClassNode, ExpressionNode, FunctionNode, Node, span_of_node

if TYPE_CHECKING:
    from types import EllipsisType

    from toolint.evaluate.core.failed_lookups import Skip
    from toolint.evaluate.core.library import LibraryClass
    from toolint.evaluate.core.state import Slot

    Value: TypeAlias = (
        "bool | int | float | complex | bytes | EllipsisType | Text | FilePath"
        " | Seq | Dict | Object | Module | External | LibraryClass | Generic"
        " | Builtin | Bound | Partial | Descriptor | Super"
        " | Unknown | Choice | Lazy | Missing | Null | None"
    )
else:
    Value = object  # some members of the union are defined in modules that import this one

_serials = count()
# The attributes of a moment that still tell its minute.
_TIME_OF_DAY = r"\.(?:astimezone|ctime|isoformat|(?:micro)?second|minute|replace|strftime|time|timestamp|timetz)"

_MAX_VARIABLES = 3  # that an object is known by


class Missing:
    def __repr__(self) -> str:
        return "MISSING"


MISSING = Missing()  # no value at all: an unset name, an argument that was not passed


class Null:
    """JavaScript's `null`. Its `undefined` is None, since that is what a setting has until it is set."""

    name = "null"


NULL = Null()


class Volatility(NamedTuple):
    """Why a value differs each time that its code runs."""

    cause: str
    is_per_request: Callable[[], bool]  # dear to work out, so it is asked only of a value that goes into a text


class Unknown:
    """A value that can't be known without running the code. Two with one `symbol` are the same value."""

    owner: Value = None  # what it is an attribute or a call's result of
    attribute: str | None = None
    call: Args | None = None
    is_named_entry = False  # it was looked up in its owner by a known string
    carries: tuple[Value, ...] = ()  # data that it is a serialised form of
    known: Mapping[str, Value] = {}  # those of its attributes that we do know
    fault: Fault | None = None
    volatile: Volatility | None = None
    absent_file: Literal["users", "projects"] | None = None  # it is the text of a file that is not there by default

    def __init__(self, label: str, reason: str, span: Span, kind: Kind = Kind.OPAQUE, symbol: str = "") -> None:
        self.label = label if len(label) <= 80 else "…" + label[-60:]
        self.reason = reason
        self.span = span
        self.kind = kind
        self.symbol = symbol or f"#{next(_serials)}"

    def derived(self, step: str, *, stable: bool = True) -> Unknown:
        """What reading `step` (`.name`, `[0]`, `()`) of it gives."""
        kind = Kind.OPAQUE if self.kind is Kind.ENV else self.kind
        symbol = self.symbol + step if stable and len(self.symbol) < 200 else ""
        result = Unknown(self.label + step, self.reason, self.span, kind, symbol)
        result.owner, result.fault, result.volatile = self, self.fault, self.volatile
        result.carries = self.carries
        if self.volatile and self.volatile.cause == CLOCK and step and not re.fullmatch(_TIME_OF_DAY, step):
            result.volatile = None
        return result

    def hole(self) -> Hole:
        cause = self.volatile.cause if self.volatile and self.volatile.is_per_request() else None
        return Hole(self.label, self.reason, self.span, self.symbol, self.fault, cause)

    def __repr__(self) -> str:
        return f"Unknown({self.label}: {self.reason})"


class Choice:
    """`then` where `when` holds, else `otherwise`."""

    __slots__ = ("otherwise", "plain_options", "then", "when")

    def __init__(self, when: Condition, then: Value, otherwise: Value) -> None:
        self.when = when
        self.then = then
        self.otherwise = otherwise
        # 0 if any is more than a word or a number
        self.plain_options: int = (one := _plain_options(then)) and (other := _plain_options(otherwise)) and one + other


def _plain_options(value: Value) -> int:
    if isinstance(value, Choice):
        return value.plain_options
    if isinstance(value, Text):
        return " " not in value.flat and len(value.flat) < 100
    return value is None or isinstance(value, (int, float)) or (isinstance(value, Unknown) and not value.carries)


class Mutable:
    """An object on the heap. A write is conditional only as far as the path is narrower than `born`."""

    born: Condition = TRUE
    epoch = 0  # the probe that made it, or 0
    span = Span("")

    def saved(self) -> dict[str, object]:
        return {name: part.copy() if isinstance(part, (list, dict)) else part for name, part in vars(self).items()}


class Item(NamedTuple):
    when: Condition
    value: Value
    many: bool = False  # `value` is an Unknown that stands for any number of items


SeqKind = Literal["list", "tuple", "set"]


class Seq(Mutable):
    ranked = False  # sorted by a key that is known only at run time
    counts = False  # a range
    skips: tuple[Skip, ...] = ()  # names that were looked for in vain while it was filled
    from_set = False  # its items are in the order of a set of strings

    def __init__(self, items: Iterable[Item] = (), kind: SeqKind = "list") -> None:
        self.items = list(items)
        self.kind = kind


class DictEntry(NamedTuple):
    when: Condition
    key: Value
    value: Value


class Dict(Mutable):
    open: Unknown | None = None  # why it may have further entries
    factory: Value = None  # of a defaultdict
    is_users = False  # it holds the user's settings, of which there are none by default
    unlisted: Unknown | None = None  # why a look-up may find nothing in it, though a loop over it would
    skips: tuple[Skip, ...] = ()

    def __init__(self) -> None:
        self.entries: dict[Hashable, DictEntry] = {}
        self.strays: list[DictEntry] = []  # stored under keys that we don't know


class Env(Mutable):
    """The variables of a module, a call, a class body or a comprehension."""

    outer_names: frozenset[str] = frozenset()  # declared `global` or `nonlocal`
    global_names: frozenset[str] = frozenset()
    is_class = False
    resumed: Condition = TRUE  # of a context manager that has yielded: when its block is over

    def __init__(self, module: Module, parent: Env | None, born: Condition = TRUE, epoch: int = 0) -> None:
        self.vars: dict[str, Value] = {}
        self.module = module
        self.parent = parent
        self.born = born
        self.epoch = epoch


class Module:
    """One source file, or a package without one."""

    lines: Sequence[str] | None = None  # only to count columns, and only if the file is not all ASCII
    fault: Fault | None = None
    is_finished = False

    def __init__(self, file: str, folder: str | None, name: str) -> None:
        self.file = file  # "" for a namespace package
        self.folder = folder  # of a package
        self.name = name
        self.env = Env(self, None)
        self.assumptions = Assumptions()
        self.star_imports: list[Value] = []
        self.uses: set[str] = set()  # the project's files that it imports or parses
        self.needs: set[str] = set()  # the third-party packages without which it can't be imported
        self._spans: dict[Node | None, Span] = {}

    def span_of(self, node: Node | None) -> Span:
        span = self._spans.get(node)
        if span is None:
            span = self._spans[node] = span_of_node(node, self.file, self.lines)
        return span


class Object(Mutable):
    """A value with attributes: a Function, a Class or an Instance."""

    def __init__(self) -> None:
        self.attrs: dict[str, Value] = {}
        self.state: dict[Slot[Any], Any] = {}  # each Slot gives its own entry a type
        self.variables: list[str] = []  # the first names that it was assigned to

    def held_values(self) -> list[Value]:
        """Its attributes, and the heap objects in its state."""
        held = (part for part in self.state.values() if isinstance(part, (Seq, Dict, Object, Choice)))
        return [*self.attrs.values(), *held]


class Function(Object):
    owner: Class | None = None
    decorators: tuple[str, ...] = ()  # the third-party ones, which we take to change nothing
    options: Mapping[str, Value] = {}  # as a command: the default of each option that its decorators declare
    is_context_manager = False
    memo: dict[Hashable, Value] | None = None  # results so far, under `functools.cache`

    def __init__(self, name: str, node: FunctionNode, env: Env, defaults: dict[str, Value]) -> None:
        super().__init__()
        self.node = node
        self.env = env
        self.defaults = defaults
        self.name = name


class Field(NamedTuple):
    """An annotated name in a class body."""

    annotation: ExpressionNode
    env: Env
    default: Value


class Class(Object):
    is_dataclass = False
    is_singleton = False
    metaclass: Class | None = None  # if it is the project's own

    def __init__(self, name: str, node: ClassNode, module: Module, bases: list[Value]) -> None:
        super().__init__()
        self.node = node
        self.inherit(name, module, bases)

    def inherit(self, name: str, module: Module, bases: list[Value]) -> None:
        self.name = name
        self.module = module
        self.fields: dict[str, Field] = {}
        self.members: dict[str, Instance] = {}  # of an enum
        self.subclasses: list[Class] = []
        self.instances: list[Instance] = []
        self.mro: list[Class] = [self]
        self.foreign: list[Value] = []  # every base that is not the project's own
        for base in bases:
            if isinstance(base, Class):
                self.mro = [cls for cls in self.mro if cls not in base.mro] + base.mro
                self.foreign += base.foreign
            else:
                self.foreign.append(base)
        self.foreign_names = frozenset(name_of(base).rpartition(".")[2] for base in self.foreign)

    def lookup(self, name: str, after: Class | None = None) -> Value:
        for cls in self.mro[self.mro.index(after) + 1 :] if after in self.mro else self.mro:
            if name in cls.attrs:
                return cls.attrs[name]
        return MISSING

    def all_fields(self) -> dict[str, Field]:
        return {name: field for cls in reversed(self.mro) for name, field in cls.fields.items()}


class Instance(Object):
    """An object of a project's class, of a class that a reader models, or of any other third-party class."""

    cls: Class | None = None
    model: LibraryClass | None = None
    call: Args | None = None  # what it was built with
    open: Unknown | None = None  # why its arguments may be more than we saw
    escaped: Unknown | None = None  # code that we could not follow may have changed it
    string: Value = None  # what it also is, as a member of a string enum
    callers: tuple[Call, ...] = ()  # the calls under way when it was built, outermost first

    def __init__(self, type_name: str) -> None:
        super().__init__()
        self.type_name = type_name
        self.symbol = f"#{next(_serials)}"
        self.assumptions: list[Assumptions] = []

    @property
    def is_request(self) -> bool:
        return self.model is not None and self.model.is_request

    def is_a(self, model: LibraryClass) -> bool:
        return self.model is not None and model in self.model.lineage


class Call(NamedTuple):
    function: Function
    span: Span
    receiver: Value


class Args:
    """The arguments of one call. A keyword's value may be MISSING on some branches."""

    __slots__ = ("keywords", "node", "open", "positional", "span")

    def __init__(
        self,
        positional: list[Value],
        keywords: dict[str, Value],
        span: Span,
        open: Unknown | None = None,
        node: CallNode | None = None,
    ) -> None:
        self.positional = positional
        self.keywords = keywords
        self.span = span
        self.open = open  # an unknown `*` or `**` argument
        self.node = node

    def get(self, index: int | None, name: str = "", default: Value = None) -> Value:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        return or_default(self.keywords.get(name, MISSING), default)

    def after(self, *first: Value) -> Args:
        return Args([*first, *self.positional], self.keywords, self.span, self.open, self.node)

    def without_first(self) -> Args:
        return self.with_arguments(self.positional[1:], self.keywords)

    def with_arguments(self, positional: list[Value], keywords: dict[str, Value]) -> Args:
        """Other arguments for the same place in the source."""
        return Args(positional, keywords, self.span, self.open, self.node)

    def with_open(self, open: Unknown | None) -> Args:
        return Args(self.positional, self.keywords, self.span, open, self.node)

    def values(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]


Walker = Any  # the Evaluator of the language that a model is written for
Handler = Callable[[Walker, Args], Value]


class Builtin(NamedTuple):
    """A function that we model."""

    name: str
    handler: Handler


class External(NamedTuple):
    """A third-party name that we have no model of."""

    name: str


class Bound(NamedTuple):
    function: Value
    receiver: Value


class Partial(NamedTuple):
    function: Value
    args: Args
    own: Object | None = None  # holds the attributes that are set on it, such as a `__name__`


class Descriptor(NamedTuple):
    kind: Literal["property", "cached_property", "classmethod", "staticmethod"]
    function: Value
    setter: Value = None


class Super(NamedTuple):
    after: Class
    receiver: Value


class Generic(NamedTuple):
    """A subscripted type; a union has the base `typing.Union`."""

    base: Value
    parameters: tuple[Value, ...]


class FilePath(NamedTuple):
    text: Text


class Lazy(NamedTuple):
    """An imported name that is looked up when it is first used."""

    resolve: Callable[[], Value]
    file: str = ""  # the module that looking it up would read


def or_default(value: Value, default: Value) -> Value:
    if isinstance(value, Choice) and (value.otherwise is MISSING or value.then is MISSING):
        return Choice(value.when, or_default(value.then, default), or_default(value.otherwise, default))
    return default if value is MISSING else value


def unknown_for(library_name: External, span: Span) -> Unknown:
    """Its value, which is the same wherever the name is read."""
    name = library_name.name
    return Unknown(name, f"`{name}` is third-party code", span, symbol=name)


def parts_of(value: Value) -> Iterable[Value]:
    """The values directly inside a container, an instance or a Choice, whatever their Conditions."""
    if isinstance(value, Choice):
        return value.then, value.otherwise
    if isinstance(value, Seq):
        return (item.value for item in value.items)
    if isinstance(value, Dict):
        return (entry.value for entry in value.entries.values())
    return value.held_values() if isinstance(value, Instance) else ()


def name_of(value: Value) -> str:
    """What to call a value in a message, and the dotted name of a third-party one."""
    if isinstance(value, Unknown):
        return value.label
    if isinstance(value, Instance):
        return value.variables[0] if value.variables else value.type_name.rpartition(".")[2] + "(…)"
    if isinstance(value, Generic):
        return name_of(value.base)
    if isinstance(value, (Bound, Partial)):
        return name_of(value.function)
    name = getattr(value, "name", None)
    return name if isinstance(name, str) else "value"


def span_of(value: Value) -> Span | None:
    """Where a value was made. None for values that keep no place, such as numbers."""
    return value.span if isinstance(value, (Mutable, Unknown)) else None


def variables_of(value: Value) -> list[str]:
    return value.variables if isinstance(value, Object) else []


def note_variable(value: Value, name: str) -> None:
    if isinstance(value, Object) and len(value.variables) < _MAX_VARIABLES and name not in value.variables:
        value.variables.append(name)


def root_of(value: Value) -> Value:
    """The `client` of an unknown `client.chat.completions.create`. Any other value is its own root."""
    while isinstance(value, Unknown) and value.owner is not None:
        value = value.owner
    return value


def last_name(value: Value) -> str:
    return name_of(value).rpartition(".")[2]
