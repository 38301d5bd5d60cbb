"""What every language's interpreter offers, and all that the core and a template's walker may ask of one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from toolint.config.dependencies import Dependencies
from toolint.evaluate.core import plain
from toolint.evaluate.core.choices import options
from toolint.evaluate.core.library import Libraries, Library, LibraryClass
from toolint.evaluate.core.machine import Machine
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import MISSING, Args, Class, Dict, Function, Instance, Item, Module, Unknown, Value
from toolint.model import HOLE, Condition, Fault, Gap, Kind, Span, Text
from toolint.project.guard import Guard
from toolint.project.layout import Layout

if TYPE_CHECKING:
    from toolint.evaluate.core.failed_lookups import Round
    from toolint.evaluate.core.logic import Logic


class Evaluator(Machine, ABC):
    logic: Logic

    def __init__(self, layout: Layout, scope: str, libraries: Iterable[Library], guard: Guard) -> None:
        super().__init__(Module("", None, ""), guard.limits)
        self.layout = layout
        self.files = layout.files
        self.scope = scope
        self.guard = guard
        self.dependencies = Dependencies(self.files, scope)
        self.libraries = Libraries(libraries)
        self.modules: dict[str, Module] = {}
        self.broken_data: dict[str, Fault] = {}
        self.doubted: set[str] = set()  # paths that the code looks for or writes, and so does not count on
        self.settings_readers: set[Function] = set()  # those that have read the user's settings, however indirectly
        self.extensions: dict[Span, str] = {}  # where a user may add something, with its key, folder or group
        self.instances: list[Instance] = []  # of modelled classes, in the order built
        self.holes: dict[str, Unknown] = {}  # what stands behind each hole in a Text
        self.gaps: dict[Gap, None] = {}
        # For `failed_lookups.py`:
        self.round: Round | None = None  # of the innermost loop
        self.matched: set[str] = set()  # strings that some lookup or comparison may have found
        self.has_skips = False
        self.fallbacks: dict[str, Dict] = {}  # the defaults that failed lookups gave, each with its table

    @abstractmethod
    def apply(self, callee: Value, args: Args) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str, default: Value = MISSING) -> Value:
        """`default` stands in when the attribute is surely absent, or is a modelled class's and was never set."""

    @abstractmethod
    def items(self, value: Value) -> list[Item]:
        """What iterating gives on the current path."""

    @abstractmethod
    def text(self, value: Value) -> Text:
        """What the language makes of it as a string."""

    @abstractmethod
    def error_names(self, error: Value) -> set[str]:
        """The names of an exception's class and its bases."""

    @abstractmethod
    def missing_file_error(self) -> Value: ...

    @abstractmethod
    def stand_at(self, subject: Instance) -> None:
        """Places whatever is evaluated next at the call that built `subject`."""

    @abstractmethod
    def keyword_span(self, subject: Instance, name: str) -> Span | None:
        """Where the call that built `subject` spells the setting `name`."""

    def truth(self, value: Value) -> Condition:
        return self.logic.truth(value)

    def picks(self, unknown: Unknown, key: Value) -> Condition:
        """That an unknown key into a known table is `key`."""
        return self.logic.picks(unknown, key)

    def data(self, value: Value) -> Any:
        """What an API is sent for it."""
        return plain.to_data(self, value)

    def used_by(self, files: Iterable[str]) -> frozenset[str]:
        """These files, and all that they import or parse, however indirectly."""
        found: set[str] = set()
        fresh = set(files)
        while fresh:
            found |= fresh
            fresh = {used for file in fresh if file in self.modules for used in self.modules[file].uses} - found
        return frozenset(found)

    def call(self, callee: Value, *positional: Value, **keywords: Value) -> Value:
        return self.apply(callee, Args(list(positional), keywords, self.here))

    def call_with_unknowns(self, callee: Value, *first: Value) -> Value:
        """Calls a user's callback. Parameters beyond `first` get values that are known only per request."""
        outer, self.in_callback = self.in_callback, True
        try:
            return self.apply(callee, Args(list(first), {}, self.here, self.request_value("request")))
        finally:
            self.in_callback = outer

    def request_value(self, label: str) -> Unknown:
        """What a framework hands to callbacks. It is one value for them all, so that their tests can agree."""
        return Unknown(label, f"`{label}` is known only per request", self.here, Kind.OPAQUE, label)

    def chosen_value(self, label: str) -> Unknown:
        return self.unknown(label, "the model chooses it", Kind.ARGUMENT)

    def string(self, value: Value) -> str | None:
        """The one string that `value` always is, if it is one."""
        text = as_string(self.settle(value))
        return text.given(self.path).exact if text is not None else None

    def is_string(self, value: Value) -> bool:
        return as_string(value) is not None

    def unknown_in(self, value: Value) -> Unknown | None:
        """The Unknown that `value` is, also when it has been through `str()`."""
        if isinstance(value, Text) and value.flat == HOLE and (hole := value.pieces[0].hole):
            return self.holes.get(hole.subject or "")
        return value if isinstance(value, Unknown) else None

    def options(self, value: Value) -> list[tuple[Condition, Value]]:
        return [(when, option) for when, option in options(value, self.path) if option is not MISSING]

    def allocate(self, cls: Class | LibraryClass, args: Args) -> Instance:
        """A new object, before its constructor runs."""
        made = self.new(Instance(cls.name))
        made.call, made.span = args, args.span
        made.assumptions.append(self.assumptions)
        if isinstance(cls, Class):
            made.cls = cls
            made.model = next((base for base in cls.foreign if isinstance(base, LibraryClass)), None)
            if not self.probe:
                cls.instances.append(made)
        else:
            made.model = cls
        if made.model and not self.probe:
            made.callers = tuple(self.calls)
            self.instances.append(made)
            # Each may become a role, which costs far more than making it.
            if len(self.instances) > self.limits.cheap_objects:
                self.steps += 1_000
        return made

    def instances_of(self, model: LibraryClass) -> list[Instance]:
        return [instance for instance in self.instances if instance.is_a(model)]
