"""The Index: answers who defines, imports, calls or writes a name among the Python files of one scope.

A file is parsed only when a question needs its facts. A search for the name's letters rules the others out first, since
no file can use a name that it does not spell.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from toolint.index.facts import NO_FACTS, Call, Definition, Import, Write, first_part
from toolint.index.imports import ImportResolver, Location
from toolint.index.sources import FactsCache, Sources
from toolint.model import Fault
from toolint.project.files import Files, Unreadable, lies_in, parent, stem
from toolint.project.notebooks import is_python
from toolint.project.scans import function_names, has_all, has_match, words_in
from toolint.project.scope_paths import PYTHON, ScopePaths

_MAX_IMPORTS_FOLLOWED = 200
_MAX_CALLS_FOLLOWED = 2


class Symbol(NamedTuple):
    """A top-level name of a file, or with no name the module itself."""

    file: str
    name: str = ""


class Index:
    def __init__(
        self, files: Files, paths: ScopePaths, cache: FactsCache | None = None, *, is_whole: bool = False
    ) -> None:
        self.files = files
        self.paths = paths  # those that are searched; any other file of the root has facts too
        self.leaves_out: Callable[[str], bool] = lambda _: False  # set before the first search
        self.sources = Sources(files, cache, is_whole=is_whole)
        self.tree, self.facts = self.sources.tree, self.sources.facts
        self.imports = ImportResolver(files, self.facts)
        self._is_common: dict[tuple[str, int], bool] = {}
        self._adders: dict[tuple[str, str, int], bool] = {}
        self._callers: dict[Symbol, list[tuple[str, Definition, Call]]] = {}
        self._knowing: dict[Symbol, dict[str, set[str]]] = {}
        self._symbols: dict[tuple[str, str], list[Symbol]] = {}

    def fault_in(self, file: str) -> Fault | None:
        """Why a file can't be parsed."""
        try:
            if self.facts(file) is NO_FACTS:
                self.tree(file)
        except Unreadable as error:
            return error.fault
        return None

    def knowing(self, symbol: Symbol) -> dict[str, set[str]]:
        """Each file that may use a top-level name, with what it may call it.

        Such a file spells both the name and the module that it takes the name from.
        """
        if symbol not in self._knowing:
            found, homes = {symbol.file: {symbol.name}}, [symbol]
            for home, name in homes:  # which grows as it goes
                for file in sorted(self._may_take(name, home)):
                    taken = (each for each in self.facts(file).imports if each.name in (name, "*"))
                    aliases = {name if each.alias == "*" else each.alias for each in taken}
                    aliases = {each for each in aliases if symbol in self.symbols(file, each)}
                    found.setdefault(file, set()).update(aliases, [name])
                    homes += sorted({Symbol(file, each) for each in aliases}.difference(homes))
            self._knowing[symbol] = dict(sorted(found.items()))
        return self._knowing[symbol]

    def _may_take(self, name: str, home: str) -> set[str]:
        """The files that may import a name from a file. In a package, `from . import name` does not spell its name."""
        package = parent(home) if stem(home) == "__init__" else None
        module = stem(home if package is None else package)
        found = set(self.spelling(module, name))
        if package is not None:
            found.update(self.spelling(name, within=package))
        for file in self._searched(self.paths.passing(PYTHON, has_match, r"import[ \t]*\*")):
            if (package is not None and lies_in(file, package)) or self.files.scan(file, has_all, "words_in", module):
                found.add(file)
        return found

    def covers(self, file: str) -> bool:
        """Whether it is one of those that are searched."""
        return is_python(file) and file in self.paths and not self.leaves_out(file)

    def every_file(self) -> list[str]:
        return list(filter(self.files.is_readable, self._searched(self.paths.named(PYTHON))))

    def spelling(self, *words: str, within: str = "") -> list[str]:
        """The files that hold all of these words."""
        return self._searched(self.paths.holding(PYTHON, words_in, *words, within=within))

    def functions_named(self, name: str) -> list[tuple[str, Definition]]:
        """The functions and methods of that name, each with its file."""
        files = self.files_defining(name)
        return [(file, each) for file in files for each in self.facts(file).functions_named(name)]

    def files_defining(self, function: str) -> list[str]:
        return self._searched(self.paths.holding(PYTHON, function_names, function))

    def is_defined_in_more(self, function: str, than: int) -> bool:
        """Than so many files. Unlike their list, a yes still holds once a further file defines it."""
        if (function, than) not in self._is_common:
            proof = self._searched(self.paths.some_holding(PYTHON, function_names, function, than + 1))
            self._is_common[function, than] = len(proof) > than or len(self.files_defining(function)) > than
        return self._is_common[function, than]

    def _searched(self, files: Iterable[str]) -> list[str]:
        return list(filterfalse(self.leaves_out, files))

    def writers(self, symbol: Symbol) -> Iterator[tuple[str, Definition, Write]]:
        """Who changes a top-level variable or one of its attributes, also by handing it to a function that fills it."""
        for file, definition, names in self._definitions_knowing([symbol]):
            for write in definition.writes:
                if self._means(file, write.target, names, symbol):
                    yield file, definition, write
            for dotted in definition.references:
                if self._means(file, dotted, names, symbol):
                    filling = (call for call in definition.calls if self._fills_parameter(file, call.name))
                    yield from ((file, definition, Write(dotted, call.line, True)) for call in filling)

    def callers(self, symbol: Symbol) -> list[tuple[str, Definition, Call]]:
        """Who calls a top-level name, or one of its methods."""
        if symbol not in self._callers:
            self._callers[symbol] = [
                (file, definition, call)
                for file, definition, names in self._definitions_knowing([symbol])
                for call in definition.calls
                if self._means(file, call.name, names, symbol)
            ]
        return self._callers[symbol]

    def readers(self, symbols: Collection[Symbol]) -> Iterator[tuple[Symbol, str, Definition]]:
        """Who reads or calls these top-level names. An import alone is no reading."""
        for file, definition, names in self._definitions_knowing(symbols):
            for dotted in (*definition.references, *(call.name for call in definition.calls)):
                if not names.isdisjoint(dotted.split(".")):
                    yield from ((each, file, definition) for each in self.symbols(file, dotted) if each in symbols)

    def _definitions_knowing(self, symbols: Collection[Symbol]) -> Iterator[tuple[str, Definition, set[str]]]:
        knowers: dict[str, set[str]] = {}
        for file, names in (pair for symbol in symbols for pair in self.knowing(symbol).items()):
            knowers.setdefault(file, set()).update(names)
        for file, names in sorted(knowers.items()):
            yield from ((file, definition, names) for definition in self.using(file, names, symbols))

    def using(self, file: str, names: Collection[str], symbols: Collection[Symbol]) -> list[Definition]:
        """The definitions of a file that may mean one of the symbols by one of the names."""
        return self.facts(file).using(names, lambda dotted: any(each in symbols for each in self.symbols(file, dotted)))

    def _means(self, file: str, dotted: str, names: set[str], symbol: Symbol) -> bool:
        return not names.isdisjoint(dotted.split(".")) and symbol in self.symbols(file, dotted)

    def _fills_parameter(self, file: str, callee: str) -> bool:
        called = (self.facts(each.file).top_level.get(each.name) for each in self.symbols(file, callee))
        return any(each is not None and each.doings.fills_parameter for each in called)

    def adds_to_globals(self, file: str, callee: str, depth: int = _MAX_CALLS_FOLLOWED) -> bool:
        """Whether calling or importing a name of the project may add to a global list, dict or object."""
        if (file, callee, depth) not in self._adders:
            self._adders[file, callee, depth] = any(self._adds(each, depth) for each in self.symbols(file, callee))
        return self._adders[file, callee, depth]

    def _adds(self, symbol: Symbol, depth: int) -> bool:
        facts = self.facts(symbol.file)
        own = facts.top_level.get(symbol.name) if symbol.name else facts.module
        if own is None:
            return False
        if own.kind == "variable":  # a method of a shared object, as in `registry.add(...)`
            return any(self.symbols(symbol.file, call.name) for call in own.calls)
        if any(write.adds and self.symbols(symbol.file, write.target) for write in own.writes):
            return True
        return depth > 0 and any(
            call.name.endswith("import_module") or self.adds_to_globals(symbol.file, call.name, depth - 1)
            for call in own.calls
        )

    def symbols(self, file: str, dotted: str) -> list[Symbol]:
        """What a name means at the top of a file, through imports and re-exports. Any attribute of it is left off."""
        if (file, dotted) not in self._symbols:
            self._symbols[file, dotted] = list(dict.fromkeys(self._follow(file, dotted, set())))
        return self._symbols[file, dotted]

    def _follow(self, file: str, dotted: str, seen: set[tuple[str, str]]) -> Iterator[Symbol]:
        """`seen` ends the search among modules that import each other."""
        if (file, dotted) in seen or len(seen) > _MAX_IMPORTS_FOLLOWED:
            return
        seen.add((file, dotted))
        facts, name = self.facts(file), first_part(dotted)
        parts = dotted.split(".")
        aliases = [".".join(parts[:count]) for count in range(len(parts), 0, -1)]
        alias = next(filter(facts.imported.__contains__, aliases), None)
        if name in facts.top_level or name in facts.assigned:
            yield Symbol(file, name)
        elif alias is None:
            for star in facts.imported.get("*", ()):
                if (location := self.location_of(file, star)) and location.file:
                    yield from self._follow(location.file, dotted, seen)
        for each in facts.imported[alias] if alias else ():
            if location := self.location_of(file, each):
                yield from self._inside(
                    location, [*filter(None, [each.name]), *parts[each.alias.count(".") + 1 :]], seen
                )

    def _inside(self, location: Location, parts: list[str], seen: set[tuple[str, str]]) -> Iterator[Symbol]:
        if location.file:
            yield from self._follow(location.file, ".".join(parts), seen) if parts else [Symbol(location.file)]
        if parts and location.folder is not None and (inner := self.imports.inside(location.folder, parts[:1])):
            yield from self._inside(inner, parts[1:], seen)

    def location_of(self, file: str, imported: Import) -> Location | None:
        wanted = [imported.name] if imported.name and imported.name != "*" else []
        return self.imports.find(file, imported.module, imported.level, wanted)

    def is_imported(self, file: str) -> bool:
        """Whether any other file imports it, or for a package anything from inside it."""
        module = file.removesuffix(".py").removesuffix("/__init__")
        others = (other for other in self.spelling(module.rpartition("/")[2]) if other != file)
        return any(
            each == file or each.startswith(f"{module}/") for other in others for each in self.imported_by(other)
        )

    def reachable_from(self, file: str) -> set[str]:
        """A file and the project's files that it imports, however indirectly."""
        found, fresh = set[str](), {file}
        while fresh:
            found |= fresh
            fresh = {imported for each in fresh for imported in self.imported_by(each)} - found
        return found

    def imported_by(self, file: str) -> Iterator[str]:
        """The project's files that one file imports, anywhere in its code."""
        for each in self.facts(file).imports:
            if location := self.location_of(file, each):
                has_inner = each.name and location.folder is not None
                inner = self.imports.inside(location.folder or "", [each.name or ""]) if has_inner else None
                yield from filter(None, (location.file, inner and inner.file, *self.imports.packages_above(location)))
