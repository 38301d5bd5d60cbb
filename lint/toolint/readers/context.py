"""What every reader of one scope is handed: the files, the config, the table of claims and the evaluators."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from toolint.config.file import Config
from toolint.model import Fault, Gap, Role, Tool
from toolint.project.files import Files
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.scans import has_sign
from toolint.project.scope_paths import PYTHON, ScopePaths
from toolint.project.walk import ScopeFiles
from toolint.readers.claims import Claims
from toolint.readers.frameworks.catalogue import EVERY_SIGN, LISTINGS, Listing, Reader
from toolint.readers.script import catalogue as scripts

if TYPE_CHECKING:
    from toolint.index.lookups import Index
    from toolint.index.script.lookups import ScriptIndex
    from toolint.index.sources import FactsCache
    from toolint.readers.builder.reading import Reading
    from toolint.readers.script.reading import ScriptReading


class Shared(NamedTuple):
    """What the scopes of one run have in common."""

    progress: Callable[[str], None]  # told of each file as work on it starts
    guard: Guard
    facts_cache: FactsCache | None
    servers: dict[str, tuple[Files, list[Role]]]  # by folder: those that were read for another scope, and through what


class Context:
    def __init__(
        self, layout: Layout, scope: ScopeFiles, config: Config, shared: Shared, *, parses_whole_files: bool = False
    ) -> None:
        self.layout = layout
        self.files = layout.files
        self.folder = scope.folder
        self.paths = ScopePaths(layout.files, scope)
        self.unlisted = scope.unlisted
        self.config = config
        self.shared = shared
        self.progress, self.guard = shared.progress, shared.guard
        self.parses_whole_files = parses_whole_files
        self.claims = Claims()
        self.left_out: list[Gap] = []
        self.shaped_tools: list[Tool] | None = None  # kept for `sweep/shaped.py`

    def leave_out(self, fault: Fault) -> None:
        """For a file that can't be read and may be an agent's, but not so surely that this is an error."""
        self.left_out.append(Gap(fault.span, f"it was left out, since {fault.reason.rstrip('.')}", "file"))

    @property
    def is_evaluated(self) -> bool:
        """Whether Python's evaluator was needed so far."""
        return "reading" in self.__dict__

    @property
    def steps(self) -> int:
        """How many steps the evaluators have taken; 0 if none was needed."""
        in_scripts = self.script_reading.it.work if "script_reading" in self.__dict__ else 0
        return in_scripts + (self.reading.it.work if self.is_evaluated else 0)

    def met_broken_body(self) -> bool:
        """Whether a function turned out not to parse after its file had been taken for sound."""
        return "index" in self.__dict__ and self.index.sources.give_up_broken_files()

    @cached_property
    def has_python(self) -> bool:
        return self.paths.has_readable(PYTHON)

    @property
    def named_files(self) -> list[str]:
        """The files of the scope that the user has named."""
        return [path for path in self.layout.named if path in self.paths]

    @cached_property
    def index(self) -> Index:
        from toolint.index.lookups import Index

        return Index(self.files, self.paths, self.shared.facts_cache, is_whole=self.parses_whole_files)

    def parsable(self, paths: Sequence[str]) -> Iterator[str]:
        """Leaves out broken Python files. No role needs them, so that is no fault."""
        for path in paths:
            if fault := self.index.fault_in(path):
                self.leave_out(fault)
            else:
                yield path

    @cached_property
    def entry_modules(self) -> dict[Listing, set[str]]:
        """The Python readers that this scope needs, each with the files that show it."""
        found, scan = {}, self.files.scan
        paths = self.paths.passing(PYTHON, has_sign, *EVERY_SIGN)
        for listing in LISTINGS:
            claimed = {path for path in paths if scan(path, has_sign, listing.spellings, listing.imports)}
            claimed = {path for path in claimed if not listing.also or scan(path, has_sign, listing.also)}
            if claimed or self.configs_of(listing):
                found[listing] = claimed.union(self.paths.passing(PYTHON, has_sign, listing.follows))
        return found

    def configs_of(self, listing: Listing) -> list[str]:
        return list(self.paths.named(rf"(?:\A|/){re.escape(listing.config)}\Z")) if listing.config else []

    @cached_property
    def readers(self) -> list[Reader]:
        return [listing.load() for listing in self.entry_modules]

    @cached_property
    def reading(self) -> Reading:
        """The scope's one heap. The evaluator is imported only when something asks for it."""
        from toolint.evaluate.python.interpreter import Interpreter
        from toolint.readers.builder import prebuilt
        from toolint.readers.builder.reading import Reading

        libraries = dict.fromkeys(library for reader in self.readers for library in reader.libraries)
        return Reading(Interpreter(self.layout, self.folder, self.index, [*libraries, prebuilt.LIBRARY], self.guard))

    @property
    def has_code(self) -> bool:
        return self.has_python or bool(self.script_signs)

    @cached_property
    def script_index(self) -> ScriptIndex:
        from toolint.index.script.lookups import ScriptIndex

        return ScriptIndex(self.files, self.paths)

    @cached_property
    def script_neighbours(self) -> dict[str, ScopePaths]:
        """The other packages of the repository that this one depends on, by name."""
        from toolint.index.script.packages import Packages

        packages = Packages(self.files)
        folders = {name: packages.local(self.folder, name) for name in packages.dependencies(self.folder)}
        return {
            name: ScopePaths(self.files, scope)
            for name, folder in folders.items()
            if folder and folder != self.folder
            for scope in self.layout.at(folder).scopes()
            if scope.folder == folder
        }

    @cached_property
    def script_signs(self) -> dict[scripts.Listing, list[str]]:
        """The script readers that this scope needs, each with its own files that show it."""
        nearby = (listing for paths in self.script_neighbours.values() for listing in scripts.signs_in(paths))
        return {listing: [] for listing in nearby} | scripts.signs_in(self.paths)

    @cached_property
    def script_reading(self) -> ScriptReading:
        """The heap of the scope's TypeScript and JavaScript."""
        from toolint.evaluate.script.interpreter import ScriptInterpreter
        from toolint.readers.script.reading import ScriptReading

        libraries = [library for listing in self.script_signs for library in listing.load().libraries]
        return ScriptReading(ScriptInterpreter(self.layout, self.script_index, libraries, self.guard))
