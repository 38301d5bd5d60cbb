"""What every reader of one scope is handed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from toolint.project.config import Config
from toolint.project.files import Unreadable, suffix
from toolint.project.layout import Layout, ScopeFiles
from toolint.readers.catalogue import LISTINGS, Listing, Reader

if TYPE_CHECKING:
    from toolint.readers.kit.reading import Reading


class Context:
    def __init__(self, layout: Layout, scope: ScopeFiles, config: Config, progress: Callable[[str], None]) -> None:
        self.layout = layout
        self.files = layout.files
        self.scope = scope
        self.config = config
        self.progress = progress  # told of each file as work on it starts

    @cached_property
    def python_sources(self) -> dict[str, bytes]:
        sources = {}
        for path in self.scope.paths:
            if suffix(path) == ".py":
                try:
                    sources[path] = self.files.read_bytes(path)
                except Unreadable:
                    continue
        return sources

    @cached_property
    def entry_modules(self) -> dict[Listing, set[str]]:
        """The Python readers that this scope needs, each with the files that show it."""
        found, sources = {}, self.python_sources
        for listing in LISTINGS:
            claimed = {path for path, source in sources.items() if listing.claims(source)}
            if claimed or self.configs_of(listing):
                signs = [sign.encode() for sign in listing.follows]
                found[listing] = claimed | {path for path, data in sources.items() if any(s in data for s in signs)}
        return found

    def configs_of(self, listing: Listing) -> list[str]:
        return (
            [path for path in self.scope.paths if f"/{path}".endswith(f"/{listing.config}")] if listing.config else []
        )

    @cached_property
    def readers(self) -> list[Reader]:
        return [listing.load() for listing in self.entry_modules]

    @cached_property
    def reading(self) -> Reading:
        """The scope's one heap. The evaluator is imported only when something asks for it."""
        from toolint.evaluate.interpreter import Interpreter
        from toolint.readers.kit import prebuilt
        from toolint.readers.kit.reading import Reading

        libraries = dict.fromkeys(library for reader in self.readers for library in reader.libraries)
        return Reading(Interpreter(self.layout, self.scope.folder, [*libraries, prebuilt.LIBRARY]))
