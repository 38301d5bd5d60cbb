"""The facts of one source file. They are names and line numbers only, so the cache can store them as JSON."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from toolint.syntax.python.outline import Body

DefinitionKind = Literal["module", "class", "function", "lambda", "variable"]

_DEF = re.compile(r"def[\s\\]+(\w+)")
_OWNERS = re.compile(r"(?:\.\w++)*+(?!\s*+\.)")  # backwards from a name; no match for `f().name`
_CALL = re.compile(r"\s*+[(\[]")
# What may stand on a line before a name that its statement sets: other targets, and the name's owners.
_OPENING = re.compile(r"\s*+(?:.*[:;] *)?(?:await +|\()?(?:[\w.]++(?:\[[^]]*+\])*+(?:, *| = )?)*+")
_MAX_DOTTED_CHARACTERS = 200
_line_of = attrgetter("line")


class Import(NamedTuple):
    """`from ..kit import fetch as get` has the module `kit`, the level 2, the name `fetch` and the alias `get`."""

    module: str
    level: int
    name: str | None  # None for `import module`
    alias: str  # what the file calls it; the whole dotted name for a plain `import a.b`


class Call(NamedTuple):
    """A call, or a use as a decorator or a base class. `a().b[0].c(x)` has the name `a.b.c`.

    `marks` names its keyword arguments: `f(a=1, b={"c": 2}, **d)` has `a b.c **`. A decorator has `@`, as has `f()(g)`.
    """

    name: str
    line: int
    marks: str = ""

    def may_have(self, mark: str) -> bool:
        """`b` and `**` may each hold a `b.c`."""
        return not {mark, first_part(mark), "@" if mark == "@" else "**"}.isdisjoint(self.marks.split())


class Write(NamedTuple):
    """A change that can outlive its function, to a global such as `TOOLS` or an attribute such as `self.tools`."""

    target: str
    line: int
    adds: bool  # as `.append(x)` and `[key] = x` do; otherwise the target is bound anew


class Doings(NamedTuple):
    """What the code of one definition does. What nested ones do is their own."""

    calls: list[Call]
    references: list[str]  # the dotted names that it reads without calling them
    writes: list[Write]
    tool_dicts: list[int]  # the lines of the dict literals that have the keys of a tool definition
    inner: list[Definition]
    fills_parameter: bool = False  # it adds to a container that it is handed
    gives_result: bool = False  # it may return something other than a constant or a parameter


Gather = Callable[["Definition"], Doings]


class Definition:
    """A function, a class, a top-level variable, or the rest of the module.

    A lambda is part of the definition around it. One that adds to a container is listed too, since it may never run.
    The doings of a function that has a `body` are gathered when they are first asked for.
    """

    bases: Sequence[str] = ()
    decorators: Sequence[str] = ()
    parameters: Sequence[str] = ()  # without `self` and `cls`
    body: Body | None = None
    gather: Gather
    stored: Any = None  # its doings as JSON, if an earlier run has gathered them

    def __init__(self, kind: DefinitionKind, name: str, line: int, end_line: int, parent: Definition | None) -> None:
        self.kind = kind
        self.name = name
        self.line = line
        self.end_line = end_line
        self.parent = parent

    @cached_property
    def doings(self) -> Doings:
        if self.stored is None:
            return self.gather(self)
        calls, references, writes, tool_dicts, inner, *flags = self.stored
        inner = [Definition.from_json(each, self, self.gather) for each in inner]
        return Doings(_rows(Call, calls), references, _rows(Write, writes), tool_dicts, inner, *flags)

    @property
    def is_looked_into(self) -> bool:
        return "doings" in vars(self)

    @property
    def calls(self) -> list[Call]:
        return self.doings.calls

    @property
    def references(self) -> list[str]:
        return self.doings.references

    @property
    def writes(self) -> list[Write]:
        return self.doings.writes

    @property
    def lines(self) -> range:
        return range(self.line, self.end_line + 1)

    @property
    def enclosing(self) -> list[Definition]:
        """It and the definitions around it, the outermost first, without the module."""
        return [*self.parent.enclosing, self] if self.parent else []

    @property
    def runs_on_import(self) -> bool:
        return all(each.kind not in ("function", "lambda") for each in self.enclosing)

    @property
    def changes_arguments(self) -> bool:
        """Whether it calls a method of a parameter, other than `self`, or writes to one."""
        names = (*(call.name for call in self.calls if "." in call.name), *(write.target for write in self.writes))
        return self.doings.fills_parameter or any(first_part(name) in self.parameters for name in names)

    def enters_into(self, target: str) -> bool:
        """Whether it adds what it is handed to a container. A cache does not count: it reads its entry to return it."""
        is_cache = self.doings.gives_result and (
            target in self.references
            or any(call.name in (f"{target}.get", f"{target}.setdefault") for call in self.calls)
        )
        return (
            bool(self.parameters) and not is_cache and any(each.adds and each.target == target for each in self.writes)
        )

    def with_inner(self) -> Iterator[Definition]:
        yield self
        for each in self.doings.inner:
            yield from each.with_inner()

    def as_json(self) -> Any:
        doings = self.stored
        if self.is_looked_into:
            doings = self.doings._replace(inner=[each.as_json() for each in self.doings.inner])
        return [
            self.kind,
            self.name,
            self.line,
            self.end_line,
            self.bases,
            self.decorators,
            self.parameters,
            self.body,
            doings,
        ]

    @classmethod
    def from_json(cls, data: Any, parent: Definition | None, gather: Gather) -> Definition:
        kind, name, line, end_line, bases, decorators, parameters, body, doings = data
        made = cls(kind, name, line, end_line, parent)
        made.bases, made.decorators, made.parameters = bases, decorators, parameters
        made.body, made.gather, made.stored = body and Body(*body), gather, doings
        return made


class FileFacts:
    """A question about a name looks only into the bodies that spell it, since no other can use it."""

    def __init__(self, source: str, module: Definition, imports: list[Import]) -> None:
        self.module = module
        self.imports = imports  # at any depth
        self.patterns_sought: set[str] = set()
        self._source = source
        self._outer: list[Definition] = []  # all that lie outside the postponed bodies
        self._postponed: list[Definition] = []
        self._spelling: dict[str, list[tuple[int, int, str]]] = {}
        self._writes: dict[str, list[tuple[Definition, Write]]] = {}
        pending = [module]
        while pending:
            each = pending.pop()
            (self._postponed if each.body else self._outer).append(each)
            pending += () if each.body else each.doings.inner
        self._outer.sort(key=_line_of)
        self._postponed.sort(key=_line_of)

    @cached_property
    def top_level(self) -> dict[str, Definition]:
        return {each.name: each for each in sorted(self.module.doings.inner, key=_line_of)}

    @cached_property
    def assigned(self) -> set[str]:
        """The names that the module binds inside a block, or otherwise than by a plain `name = ...`."""
        return {write.target for write in self.module.writes}

    @cached_property
    def imported(self) -> dict[str, list[Import]]:
        """By alias. Star imports are under `*`."""
        found: dict[str, list[Import]] = {}
        for each in self.imports:
            found.setdefault(each.alias, []).append(each)
        return found

    @property
    def gathered(self) -> int:
        """How many postponed bodies have their doings known."""
        return sum(each.is_looked_into or each.stored is not None for each in self._postponed)

    @property
    def bodies(self) -> list[Body]:
        return [each.body for each in self._postponed if each.body]

    @property
    def names_sought(self) -> Iterable[str]:
        return self._spelling.keys()

    def bodies_used(self) -> set[Body]:
        """Those that have been looked into, or that spell a name which was sought."""
        spelling = {self._holder(at) for found in self._spelling.values() for at, _, _ in found}
        return {each.body for each in self._postponed if each.body and (each.is_looked_into or each in spelling)}

    def using(self, names: Iterable[str], is_meant: Callable[[str], bool] = bool) -> list[Definition]:
        """The definitions that may use one of these names.

        `is_meant` is shown each spelling with the names before it, such as `kit.saw`, and may rule it out.
        """
        spelt = (at for name in names for at, _, dotted in self._spelt(name) if not dotted or is_meant(dotted))
        return self._with(self._holders(spelt))

    def spellings(self, name: str) -> set[str]:
        """A name with the names before it, such as `kit.saw`, also in strings and comments."""
        return {dotted for _, _, dotted in self._spelt(name) if dotted}

    def lines_spelling(self, name: str, is_meant: Callable[[str], bool], *, is_called: bool = False) -> list[int]:
        """With `is_called`, only where it may be called, or be a decorator or a base class."""
        lines = []
        for at, line, dotted in self._spelt(name):
            if is_called and not _CALL.match(self._source, at + len(name)) and not _may_be_bare(self._line_up_to(at)):
                continue
            if not dotted or is_meant(dotted):
                lines.append(line)
        return list(dict.fromkeys(lines))

    def lines_opening_with(self, name: str) -> list[int]:
        """Where it may be set or changed by a statement, as `kit.saw` is by `kit.saw = x` and `kit.saw.add(x)`."""
        spelt = ((line, self._line_up_to(at)) for at, line, _ in self._spelt(name))
        return list({line: None for line, before in spelt if _OPENING.fullmatch(before)})

    def matching(self, *patterns: str) -> list[Definition]:
        """`using` for patterns. Several that each open with fixed letters are far quicker than one with a choice."""
        self.patterns_sought.update(patterns)
        offsets = (found.end() - 1 for each in patterns for found in re.finditer(each, self._source))
        return self._with(self._holders(offsets))

    @property
    def outline(self) -> list[Definition]:
        """Those that no postponed body holds."""
        return sorted((*self._outer, *self._postponed), key=_line_of)

    def writes_to(self, name: str) -> list[tuple[Definition, Write]]:
        """What functions write to a global or an attribute of that name."""
        if name not in self._writes:
            functions = (each for each in self.using([name]) if each.kind == "function")
            self._writes[name] = [
                (each, write) for each in functions for write in each.writes if last_part(write.target) == name
            ]
        return self._writes[name]

    def is_written_by_a_function(self, name: str) -> bool:
        return any(write.target == name for _, write in self.writes_to(name))

    def around(self, line: int) -> list[Definition]:
        """The functions, classes and variables that hold a line, the outermost first."""
        chain = [self.module]
        while inner := next((each for each in chain[-1].doings.inner if each.line <= line <= each.end_line), None):
            chain.append(inner)
        return chain[1:]

    def function_at(self, line: int) -> Definition | None:
        """By the line of its `def`."""
        if line in self._postponed_by_line:
            return self._postponed_by_line[line]
        return next((each for each in self.around(line) if each.kind == "function" and each.line == line), None)

    def functions_named(self, name: str) -> list[Definition]:
        holders = self._functions.get(name, ())
        return [
            each
            for holder in holders
            for each in ([holder] if holder.name == name else holder.with_inner())
            if each.name == name and each.kind == "function"
        ]

    def as_json(self) -> Any:
        return [self.module.as_json(), self.imports]

    @classmethod
    def from_json(cls, data: Any, source: str, gather: Gather) -> FileFacts:
        return cls(source, Definition.from_json(data[0], None, gather), _rows(Import, data[1]))

    def _with(self, postponed: Iterable[Definition]) -> list[Definition]:
        return [*self._outer, *(each for body in postponed for each in body.with_inner())]

    @cached_property
    def _functions(self) -> dict[str, dict[Definition, None]]:
        """By name: the functions that have it, and those that hold one which has it."""
        found: dict[str, dict[Definition, None]] = {}
        for each in (*self._outer, *self._postponed):
            found.setdefault(each.name, {})[each] = None
            for inner in _DEF.findall(self._source, each.body.start, each.body.end) if each.body else ():
                found.setdefault(inner, {})[each] = None
        return found

    def _spelt(self, name: str) -> list[tuple[int, int, str]]:
        """The offset and line of each spelling of a name, and the dotted name that ends in it, if that is clear."""
        if name not in self._spelling:
            source, found, line, counted = self._source, [], 1, 0
            for at in offsets_of(name, source):
                owners = _OWNERS.match(source[max(at - _MAX_DOTTED_CHARACTERS, 0) : at][::-1])
                line, counted = line + source.count("\n", counted, at), at
                found.append((at, line, owners[0][::-1] + name if owners else ""))
            self._spelling[name] = found
        return self._spelling[name]

    def _line_up_to(self, offset: int) -> str:
        """Of a very long line, only the last part."""
        return self._source[max(offset - _MAX_DOTTED_CHARACTERS, 0) : offset].rpartition("\n")[2]

    def _holders(self, offsets: Iterable[int]) -> list[Definition]:
        return sorted(set(filter(None, map(self._holder, offsets))), key=_line_of)

    def _holder(self, offset: int) -> Definition | None:
        place = bisect_right(self._starts, offset) - 1
        return found if place >= 0 and (found := self._postponed[place]).body and offset < found.body.end else None

    @cached_property
    def _postponed_by_line(self) -> dict[int, Definition]:
        return {each.line: each for each in self._postponed}

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.bodies]


def offsets_of(name: str, source: str) -> Iterator[int]:
    """Where it stands as a whole word."""
    at = source.find(name) if name else -1
    while at >= 0:
        end = at + len(name)
        if not _is_in_word(source[at - 1 : at]) and not _is_in_word(source[end : end + 1]):
            yield at
        at = source.find(name, end)


def _no_facts() -> FileFacts:
    module = Definition("module", "", 1, 1, None)
    module.doings = Doings([], [], [], [], [])
    return FileFacts("", module, [])


NO_FACTS = _no_facts()


def _rows(kind: Any, rows: list[Any]) -> list[Any]:
    """`kind._make` for each row, at a third of the cost."""
    return list(map(tuple.__new__, repeat(kind), rows))


def _may_be_bare(before: str) -> bool:
    """Whether a name after these characters may be a decorator or a base class."""
    return not before.strip() or before.lstrip().startswith(("@", "class "))


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def last_part(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def first_part(dotted: str) -> str:
    return dotted.partition(".")[0]
