"""How a reader teaches the evaluator a third-party library."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from toolint.evaluate.core.values import MISSING, Args, Builtin, External, Handler, Instance, Unknown, Value, Walker

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

T = TypeVar("T")
Method = Callable[[Walker, Instance, Args], Value]
Getter = Callable[[Walker, Instance], Value]
Maker = Callable[[Walker], Value]
ShapeHandler = Callable[[Walker, Unknown, Args], Value]


class Handover(NamedTuple):
    """A call that passes tools on towards a model."""

    callee: Value
    args: Args
    tools: list[Value]  # the arguments, or parts of them, that may be the tools
    is_to_sender: bool  # the callee is known to lead to a request


HandoverHandler = Callable[[Walker, Handover, Callable[[], Value]], Value]  # the last argument makes the call


class LibraryClass:
    """A model of a library's class. Its constructor's arguments become the instance's attributes.

    `positional` names the leading arguments. `lists` are attributes that start as an empty list, so that a later
    `append` counts. Instances, also of the user's subclasses, are kept in `Evaluator.instances`.
    """

    def __init__(
        self,
        name: str,
        positional: Iterable[str] = (),
        *,
        base: LibraryClass | None = None,
        lists: Iterable[str] = (),
        defaults: Mapping[str, Value] | None = None,
    ) -> None:
        self.name = name
        self.lineage: tuple[LibraryClass, ...] = (self, *(base.lineage if base else ()))
        self.positional: tuple[str, ...] = tuple(positional) or (base.positional if base else ())
        self.lists: tuple[str, ...] = (*(base.lists if base else ()), *lists)
        self.defaults: dict[str, Value] = {**(base.defaults if base else {}), **(defaults or {})}
        self.is_role: bool = base.is_role if base else False  # a subclass counts even if nothing builds it
        self.is_request: bool = base.is_request if base else False  # each instance stands for one call to a model
        self.methods: dict[str, Method] = {}
        self.getters: dict[str, Getter] = {}
        self.statics: dict[str, Handler] = {}

    def method(self, *names: str) -> Callable[[Method], Method]:
        """`__init__` runs after the arguments are stored; `__call__`, `__iter__` and `__or__` work too."""
        return _register(self.methods, names)

    def getter(self, *names: str) -> Callable[[Getter], Getter]:
        return _register(self.getters, names)

    def static(self, *names: str) -> Callable[[Handler], Handler]:
        return _register(self.statics, names)

    def find_method(self, name: str) -> Method | None:
        return next((model.methods[name] for model in self.lineage if name in model.methods), None)

    def find_getter(self, name: str) -> Getter | None:
        return next((model.getters[name] for model in self.lineage if name in model.getters), None)

    def find_static(self, name: str) -> Handler | None:
        return next((model.statics[name] for model in self.lineage if name in model.statics), None)


class Library:
    """Models of the names in some packages.

    A name matches by its last parts, the most specific first, because libraries re-export: `Agent` serves
    `agents.Agent` and `agents.agent.Agent`. With no packages, names are whole dotted ones.
    """

    def __init__(self, *packages: str, distributions: Iterable[str] = ()) -> None:
        self.packages = packages
        self.distributions = frozenset(distributions)  # a checkout of one of these is the library, not a user of it
        self.names: dict[str, Value] = {}
        self.makers: dict[str, Maker] = {}
        self.shapes: dict[str, ShapeHandler] = {}
        self.watchers: dict[str, Handler] = {}
        # Methods whose meaning stays the library's when a subclass overrides them, each with a test of the receiver.
        self.contracts: dict[str, Callable[[Value], bool]] = {}
        self.on_handover: HandoverHandler | None = None

    def function(self, *names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            for name in names:
                self.names[name] = Builtin(self._qualified(name), handler)
            return handler

        return register

    def cls(
        self,
        names: str,
        positional: str = "",
        *,
        base: LibraryClass | None = None,
        lists: str = "",
        defaults: Mapping[str, Value] | None = None,
        is_role: bool = False,
    ) -> LibraryClass:
        """Models one class under each of the space-separated `names`."""
        first = self._qualified(names.split()[0])
        model = LibraryClass(first, positional.split(), base=base, lists=lists.split(), defaults=defaults)
        model.is_role |= is_role
        self.names.update(dict.fromkeys(names.split(), model))
        return model

    def value(self, *names: str) -> Callable[[Maker], Maker]:
        """A ready-made object, built once per scope."""
        return _register(self.makers, names)

    def shape(self, *endings: str) -> Callable[[ShapeHandler], ShapeHandler]:
        """Handles `anything.chat.completions.create(...)` on an unknown receiver; MISSING declines the call."""
        return _register(self.shapes, endings)

    def watch(self, *methods: str) -> Callable[[Handler], Handler]:
        """Is shown the arguments of each `anything.method(...)`, also of the project's own, before the call is made."""
        return _register(self.watchers, methods)

    def owns(self, dotted: str) -> bool:
        return any(dotted == package or dotted.startswith(package + ".") for package in self.packages)

    def key_for(self, dotted: str) -> str | None:
        parts = dotted.split(".")
        for start in range(len(parts) if self.owns(dotted) else 0 if self.packages else 1):
            key = ".".join(parts[start:])
            if key in self.names or key in self.makers:
                return key
        return None

    def _qualified(self, name: str) -> str:
        return f"{self.packages[0]}.{name}" if self.packages else name


class Libraries:
    """The libraries that one Evaluator knows."""

    def __init__(self, libraries: Iterable[Library]) -> None:
        self._all = list(libraries)
        self._owners = {name.partition(".")[0]: each for each in reversed(self._all) for name in each.packages}
        self._resolved: dict[str, Value] = {}
        self._made: dict[tuple[Library, str], Value] = {}
        self._shapes: dict[str, list[tuple[list[str], ShapeHandler]]] = {}
        self.watchers = {name: handler for library in self._all for name, handler in library.watchers.items()}
        self.contracts = {name: test for library in self._all for name, test in library.contracts.items()}
        self.on_handover = next(filter(None, (library.on_handover for library in self._all)), None)
        for library in self._all:
            for ending, handler in library.shapes.items():
                parts = ending.split(".")[::-1]
                self._shapes.setdefault(parts[0], []).append((parts, handler))
        self.lone_shapes = frozenset(ending for library in self._all for ending in library.shapes if "." not in ending)

    def owner(self, dotted: str) -> Library | None:
        return self._owners.get(dotted.partition(".")[0])

    def resolve(self, it: Evaluator, dotted: str) -> Value:
        if dotted not in self._resolved:
            self._resolved[dotted] = self._find(it, dotted)
        return self._resolved[dotted]

    def call_by_shape(self, it: Evaluator, callee: Unknown, args: Args) -> Value:
        for parts, handler in self._shapes.get(callee.attribute or "", ()):
            link: Value = callee
            for part in parts:
                if not isinstance(link, Unknown) or link.attribute != part:
                    break
                link = link.owner
            else:
                if (result := handler(it, callee, args)) is not MISSING:
                    return result
        return MISSING

    def _find(self, it: Evaluator, dotted: str) -> Value:
        for library in self._all:
            if (key := library.key_for(dotted)) is None:
                continue
            if key in library.names:
                return library.names[key]
            if (library, key) not in self._made:
                with it.unconditionally():
                    self._made[library, key] = library.makers[key](it)
            return self._made[library, key]
        return External(dotted)


def _register(table: dict[str, T], names: Iterable[str]) -> Callable[[T], T]:
    def register(entry: T) -> T:
        table.update(dict.fromkeys(names, entry))
        return entry

    return register
