"""Evaluates a scope's Python entry modules, and has each reader take its Roles off the heap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from toolint.model import Fault, Gap, Role, Scope
from toolint.project.files import Files, Unreadable, suffix
from toolint.project.layout import Layout, ScopeFiles
from toolint.readers.catalogue import LISTINGS, Listing

if TYPE_CHECKING:
    from toolint.evaluate.interpreter import Interpreter


def read_python(layout: Layout, scope: ScopeFiles, progress: Callable[[str], None]) -> Scope:
    paths = [path for path in scope.paths if suffix(path) == ".py"]
    listings, seeds = _entry_modules(layout.files, paths)
    seeds += [path for path in paths if path in layout.named and path not in seeds]
    if not seeds:
        return Scope(scope.folder)

    from toolint.evaluate.entries import Entries
    from toolint.evaluate.interpreter import Interpreter
    from toolint.readers.kit.reading import Reading

    readers = [listing.load() for listing in listings]
    it = Interpreter(layout, scope.folder, dict.fromkeys(each for reader in readers for each in reader.libraries))
    users = {path: None for path in paths if not it.importer.search_path.is_library_source(path)}
    paths, seeds = list(users), [path for path in seeds if path in users]
    Entries(it, paths, {trigger for reader in readers for trigger in reader.triggers}).run(seeds, progress)
    reading = Reading(it)
    roles = _told_apart([role for reader in readers for role in reader.read(reading)])
    tools = dict.fromkeys([*(offer.tool for role in roles for offer in role.offers), *reading.defined_tools()])
    faults, templates = _broken_entries(it, seeds)
    return Scope(scope.folder, tuple(roles), tuple(tools), (*it.gaps, *templates), (*faults, *reading.faults))


def _entry_modules(files: Files, paths: Sequence[str]) -> tuple[list[Listing], list[str]]:
    sources = {}
    for path in paths:
        try:
            sources[path] = files.read_bytes(path)
        except Unreadable:
            continue
    listings, seeds = [], set()
    for listing in LISTINGS:
        if claimed := {path for path, source in sources.items() if listing.claims(source)}:
            listings.append(listing)
            seeds |= claimed
            seeds |= {path for path, data in sources.items() if any(sign.encode() in data for sign in listing.follows)}
    return listings, sorted(seeds)


def _broken_entries(it: Interpreter, seeds: Sequence[str]) -> tuple[list[Fault], list[Gap]]:
    faults, gaps = [], []
    for file in seeds:
        if fault := it.importer.load_file(file).fault:
            data = it.files.contents.get(file, b"")
            if file not in it.layout.named and (
                "{{" in file or b"{% " in data or b"{{ " in data or b"{{cookie" in data
            ):
                gaps.append(Gap(fault.span, "this is a template for Python, not Python", "file"))
            else:
                faults.append(fault)
    return faults, gaps


def _told_apart(roles: list[Role]) -> list[Role]:
    """Drops repeats of one role, and keeps a caller's name only where namesakes need it."""
    distinct: dict[object, Role] = {}
    for role in roles:
        texts = tuple(prompt.text.flat for prompt in role.prompts)
        offers = tuple((offer.tool.name, offer.when.describe()) for offer in role.offers)
        distinct.setdefault((role.span, role.name, texts, offers, role.is_complete), role)
    namesakes: dict[tuple[str, str], int] = {}
    for role in distinct.values():
        namesakes[role.span.file, role.name] = namesakes.get((role.span.file, role.name), 0) + 1
    return [
        replace(role, variant="") if namesakes[role.span.file, role.name] == 1 else role for role in distinct.values()
    ]
