"""Reads the scopes that the named paths concern, and gathers their roles into a Survey."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toolint.analysis.facts import ScopeFacts
from toolint.analysis.tokens import TokenizerCache
from toolint.config.file import Config, Configs
from toolint.errors import ConfigError, ToolintError
from toolint.model import Role, Scope, Text, rough_span
from toolint.model.condition import new_table
from toolint.model.settings import Settings
from toolint.project import limits
from toolint.project.files import Files, ancestors, shown_path
from toolint.project.guard import Guard
from toolint.project.layout import Layout, is_counted, walker
from toolint.project.root import find_root, refuse_link_out
from toolint.project.store import Store
from toolint.project.walk import ScopeFiles, scope_of
from toolint.readers.files.left_out import unused_named_files
from toolint.run.options import Options, Paths, Progress
from toolint.run.result import Project, RoleGap, Survey
from toolint.run.rules import validated
from toolint.run.scope_reading import ReadScope, ScopeReading

Amend = Callable[[ReadScope], Scope]


def project_folder() -> Path:
    """The top of the scope that holds the working directory."""
    cwd = Path.cwd().resolve()
    files = Files(find_root([cwd], cwd))
    return files.root / scope_of(files, files.relative(cwd) or "")


class Part(NamedTuple):
    """A scope, and how much of it the named paths concern."""

    scope: Scope
    config: Config
    roles: list[Role]
    concerns: Callable[[str], bool]  # of a file
    read: ReadScope


class Run:
    def __init__(
        self, paths: Paths, cwd: Path | None, progress: Progress, options: Options, commit: Store | None = None
    ) -> None:
        self.cwd = (cwd or Path.cwd()).resolve()
        given = {os.fspath(path): self.cwd / path for path in paths or ["."]}
        for each in filter(None, (*paths, *options.env_files, options.baseline)):
            refuse_link_out(self.cwd / each)
        for spelling, path in given.items():
            if not (os.path.isfile(path) or os.path.isdir(path)):
                raise ToolintError(f"There is no file or folder `{spelling}`.")
        self.files = Files(find_root(list(given.values()), self.cwd), commit)
        named = []
        for spelling, path in given.items():
            if (relative := self.files.relative(path)) is None:
                raise ToolintError(f"`{spelling}` lies outside {self.files.root}; check it in a run of its own.")
            if commit:  # the path may be new there, or have had another name
                relative = next(filter(self.files.kind, (relative, *ancestors(relative))), "")
            named.append(relative)
        self.configs = Configs(self.files)
        self._layout = Layout(self.files, named, walker(self.files, self.configs.excludes))
        self.guard = Guard(options.limits)
        self._for_fixing = options.for_fixing
        self._reader = ScopeReading(self._layout, self.guard, progress, options.cache)
        self._ids: set[str] = set()
        self._own: set[str] = set()  # the scopes that hold a named path, or lie below one
        self._paths: dict[str, tuple[str, ...]] = {}  # the selected files of each scope
        self._tool_files = tuple(filter(self.files.is_file, map(self._tool_file, options.tools)))
        self._flags = Settings(model=options.model, context=options.context)
        self.tokenizers = TokenizerCache(self.files, self._placed, download=options.download)

    def _tool_file(self, path: str | os.PathLike[str]) -> str:
        if not os.path.isfile(self.cwd / path):
            raise ToolintError(f"There is no tools file `{os.fspath(path)}`.")
        if (relative := self.files.relative(self.cwd / path)) is None:
            raise ToolintError(f"`{os.fspath(path)}` lies outside {self.files.root}; copy it into the project.")
        return relative

    def _config_of(self, folder: str) -> Config:
        config = replace(validated(self.configs.of(folder)), flags=self._flags)
        return replace(config, tool_files=tuple(dict.fromkeys(config.tool_files + self._tool_files)))

    def _placed(self, error: ConfigError) -> ToolintError:
        file = shown_path(self.files.root / error.span.file, self.cwd)
        return ToolintError(f"{file}:{error.span.line}:{error.span.column}: {error.reason}")

    @contextmanager
    def running(self) -> Iterator[None]:
        """A run builds a deep, long-lived heap, which the cyclic collector would only walk again and again."""
        limit, collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(max(limit, limits.RECURSION_LIMIT))
        gc.disable()
        try:
            yield
        except ConfigError as error:
            raise self._placed(error) from error
        finally:
            sys.setrecursionlimit(limit)
            if collecting:
                gc.enable()

    def parts(self, amend: Amend = lambda read: read.scope) -> Iterator[Part]:
        """The scopes of the named paths, then the others that may read a file there."""
        layout, scopes = self._layout, self._layout.scopes()
        self._own = {found.folder for found in scopes}
        scopes += self._neighbours(scopes, layout.named)
        needed: set[str] = set()
        for part in self._read(scopes, amend):
            needed.update(*map(_files_of, part.roles if self._for_fixing else ()))
            yield part
        yield from self._read(self._neighbours(scopes, {self.files.real(file) for file in needed}), amend)

    def scope_at(self, folder: str) -> Scope | None:
        """One scope, whatever paths are named. None if there is none, or if part of it could not be read."""
        found = next((each for each in self._layout.at(folder).scopes() if each.folder == folder), None)
        with new_table():
            scope = self._reader.scope(found, self._config_of(folder)).scope if found else None
        return None if self.guard.failures else scope

    def _neighbours(self, known: Sequence[ScopeFiles], targets: Collection[str]) -> list[ScopeFiles]:
        if "" in self._layout.named or not targets:
            return []
        from toolint.project.neighbours import neighbours

        def excludes(path: str) -> bool:
            with suppress(ConfigError):  # it is reported if that scope turns out to matter
                return self.configs.excludes(path)
            return False

        return neighbours(Layout(self.files, [""], walker(self.files, excludes)), known, targets)

    def _read(self, scopes: Sequence[ScopeFiles], amend: Amend) -> Iterator[Part]:
        # Every config is checked before any work starts, so that a mistake in one shows at once.
        for found, config in [(found, self._config_of(found.folder)) for found in scopes]:
            self._paths[found.folder] = tuple(filter(self._layout.is_selected, found.paths))
            if self.guard.affords(f"the project in `{shown_path(self.files.root / found.folder, self.cwd)}`"):
                with new_table():  # it also serves the rules, which run before the next scope is read
                    read = self._reader.scope(found, config)
                    yield self._part(amend(read), config, read)
                    self.files.take_in(read.layout.files.loaded, {})

    def survey(self, parts: Sequence[Part]) -> Survey:
        def is_needed(file: str) -> bool:
            return any(part.concerns(file) for part in parts)

        roles = sorted((role for part in parts for role in part.roles), key=lambda role: (role.span, role.id))
        gaps = [RoleGap(role.name, gap) for role in roles for gap in role.gaps]
        gaps += [RoleGap(None, gap) for part in parts for gap in part.scope.gaps if part.concerns(gap.span.file)]
        faults = {fault for part in parts for fault in part.scope.faults if part.concerns(fault.span.file)}
        shared = [ScopeFacts(part.scope, part.config, self.tokenizers) for part in parts]
        projects = [self._project(part) for part in parts if part.roles or part.scope.folder in self._own]
        if named := [path for path in self._layout.named if self.files.is_file(path)]:
            told = {each.gap.span.file for each in gaps}.union((fault.file for fault in faults), *map(_files_of, roles))
            gaps += (RoleGap(None, gap) for gap in unused_named_files(self.files, named, told))
        return Survey(
            self.files,
            self.cwd,
            tuple(roles),
            tuple(sorted(dict.fromkeys(gaps), key=lambda each: (each.gap.span, each.role or "", each.gap.reason))),
            tuple(sorted(faults)),
            sum(is_counted(self._layout, file, is_needed) for file in list(self.files.loaded)),
            tuple(sorted(projects, key=lambda project: project.folder)),
            named=self._layout.named,
            shared={role: facts for part, facts in zip(parts, shared, strict=True) for role in part.roles},
            scopes=tuple(shared),
            failures=tuple(dict.fromkeys(self.guard.failures)),
        )

    def _project(self, part: Part) -> Project:
        scope = part.scope
        return Project(
            scope.folder,
            part.config.file,
            self._paths[scope.folder],
            tuple(part.roles),
            scope.tools,
            scope.loose_prompts,
            scope.tool_files,
            scope.mcp_servers,
            scope.linked_servers,
        )

    def _part(self, scope: Scope, config: Config, read: ReadScope) -> Part:
        scope = replace(scope, roles=tuple(map(self._with_unique_id, scope.roles)))
        is_selected = self._layout.is_selected
        roles, needed = [], set()
        for role in scope.roles:
            if not self._is_excluded(role.span.file) and any(map(is_selected, its_files := _files_of(role))):
                roles.append(role)
                needed |= its_files
        return Part(scope, config, roles, lambda file: file in needed or is_selected(file), read)

    def _is_excluded(self, file: str) -> bool:
        """An excluded file may still be imported. It counts when it, or an excluded folder that holds it, is named."""
        return self.configs.excludes(file) and not any(
            named == file or (named and file.startswith(named + "/") and self.configs.excludes(named + "/"))
            for named in self._layout.named
        )

    def _with_unique_id(self, role: Role) -> Role:
        unique, ordinal = role, 1
        while unique.id in self._ids:
            ordinal += 1
            unique = replace(role, variant=f"{role.variant}-{ordinal}".lstrip("-"))
        self._ids.add(unique.id)
        return unique


def _files_of(role: Role) -> set[str]:
    """Every file that defines or shapes a role, or should have."""
    found = {role.span.file, (role.tools_span or role.span).file, *role.reads, *(gap.span.file for gap in role.gaps)}
    found.update(rough_span(offer.tool.place).file for offer in role.offers)
    for text in texts_of(role):
        found |= text.files()
        found.update(file for hole in text.holes if hole.fault for file in (hole.fault.file, hole.fault.span.file))
    return found


def texts_of(role: Role) -> Iterator[Text]:
    yield from (prompt.text for prompt in role.prompts)
    yield from role.tool_names
    for tool in (offer.tool for offer in role.offers):
        yield from (tool.description, *tool.parameter_texts, *tool.results)
