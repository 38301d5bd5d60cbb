"""Settings from `toolint.toml`, or from `[tool.toolint]` in `pyproject.toml`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from toolint.config.budget_keys import BUDGET_KEYS, BudgetTable, context_place
from toolint.config.roles import RoleConfig, role_tables
from toolint.config.values import Expected, read_table, strings, unknown_name
from toolint.errors import ConfigError
from toolint.model import Severity, Span
from toolint.model.settings import Settings
from toolint.project.files import Files, Unreadable, join, parent
from toolint.project.gitignore import ignore_matcher, is_too_wild
from toolint.project.limits import MAX_WILDCARDS

__all__ = ["KEYS", "VERSION", "Config", "ConfigError", "Configs", "unknown_name"]

VERSION = 1

_REFERENCE = r"mcp:.*|(?:\w[\w.]*|[^:*]+\.(?:py|[cm]?[jt]s|[jt]sx)):[^\W\d][\w.]*"


def is_reference(entry: str) -> bool:
    """Whether it names an MCP server, or something in a module, rather than files."""
    return re.fullmatch(_REFERENCE, entry) is not None


@dataclass(frozen=True)
class Config(BudgetTable):
    """Its strings are `Located`, so a later complaint about one can name its line."""

    file: str | None = None  # None for the defaults
    version: int = VERSION
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_path_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a pattern, and its rules
    exclude: tuple[str, ...] = ()
    fail_on: Severity = Severity.ERROR
    not_tools: frozenset[str] = frozenset()
    platforms: frozenset[str] = frozenset()
    tools: tuple[str, ...] = ()  # files or globs, as written
    tool_files: tuple[str, ...] = ()  # what `tools` and `--tools` name, relative to the root
    env_files: tuple[str, ...] = ()
    set_variables: frozenset[str] | None = None  # by `env-files`, `--env-file` and `--env`; None without any of them
    flags: Settings = field(default_factory=Settings)  # from the command line, which outranks every table
    role: tuple[RoleConfig, ...] = ()

    @property
    def folder(self) -> str:
        """What its paths are relative to."""
        return parent(self.file or "")

    def excludes(self, path: str) -> bool:
        """`path` lies below `folder`, and ends in `/` if it is a folder."""
        return bool(self.exclude and self._exclusions(path[len(self.folder) :].lstrip("/")))

    def ignores(self, path: str, rule: str) -> bool:
        """Whether `per-path-ignores` turns a rule off for a file below `folder`."""
        matcher = self._ignored_paths.get(rule)
        return bool(matcher and matcher(path[len(self.folder) :].lstrip("/")))

    def sources(self, files: Files, entry: str) -> list[str]:
        """A reference as it is, or else the files that match."""
        return [entry] if is_reference(entry) else self.matches(files, entry)

    def matches(self, files: Files, pattern: str) -> list[str]:
        """The files that one of its paths or globs names. Raises ConfigError when there is none."""
        found = files.glob(self.folder, pattern)
        if paths := [path for path in found if files.is_file(path)]:
            return paths
        if found:
            raise self.error(pattern, f"`{pattern}` is a folder. Name its files, as in `{pattern.rstrip('/')}/*`.")
        raise self.error(pattern, f"No file matches `{pattern}`. Paths are relative to the config file.")

    def error(self, value: object, reason: str) -> ConfigError:
        """A complaint about one of its strings."""
        from toolint.syntax.documents import span_of

        return ConfigError(span_of(value, Span(self.file or "")), reason)

    @cached_property
    def _exclusions(self) -> Callable[[str], bool | None]:
        return _matcher(self.exclude)

    @cached_property
    def _ignored_paths(self) -> dict[str, Callable[[str], bool | None]]:
        return {
            rule: _matcher(pattern for pattern, its_rules in self.per_path_ignores if rule in its_rules)
            for rule in {rule for _, rules in self.per_path_ignores for rule in rules}
        }


class Configs:
    """Finds the config of a folder: the closest at or above it, never merged with another."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._found: dict[str, Config] = {}

    def of(self, folder: str) -> Config:
        if folder not in self._found:
            self._found[folder] = _config_in(self._files, folder) or (self.of(parent(folder)) if folder else Config())
        return self._found[folder]

    def excludes(self, path: str) -> bool:
        return self.of(parent(path.rstrip("/"))).excludes(path)


def _matcher(patterns: Iterable[str]) -> Callable[[str], bool | None]:
    return ignore_matcher([pattern.removeprefix(".") if pattern[:2] == "./" else pattern for pattern in patterns])


def _patterns(value: object) -> tuple[str, ...]:
    patterns = strings(value)
    if any(map(is_too_wild, patterns)):
        raise Expected(f"patterns with at most {MAX_WILDCARDS} wildcards, besides a leading `**/` and a last `*`")
    return patterns


def _rules_by_path(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(value, dict) or not all(isinstance(rules, list) for rules in value.values()):
        raise Expected('a table of quoted patterns and lists of rules, such as { "legacy/" = ["unknown-tool"] }')
    return tuple((pattern, strings(value[pattern])) for pattern in _patterns(list(value)))


def _severity(value: object) -> Severity:
    if value not in list(Severity):
        raise Expected(" or ".join(f'"{severity}"' for severity in Severity))
    return Severity(str(value))


def _platforms(value: object) -> frozenset[str]:
    if not isinstance(value, list) or any(name not in ("linux", "macos", "windows") for name in value):
        raise Expected('a list with any of "linux", "macos" and "windows"')
    return frozenset(map(str, value))


def _version(value: object) -> int:
    if type(value) is not int or value != VERSION:
        raise Expected(f"{VERSION}, the only config version that this toolint reads")
    return value


# Each key fills the field of Config that has its name, with `_` for `-`.
KEYS: dict[str, Callable[[object], Any]] = {
    "version": _version,
    "select": strings,
    "extend-select": strings,
    "ignore": strings,
    "per-path-ignores": _rules_by_path,
    "exclude": _patterns,
    "fail-on": _severity,
    "not-tools": lambda value: frozenset(map(str, strings(value))),
    "platforms": _platforms,
    "tools": strings,
    "env-files": strings,
    **BUDGET_KEYS,
    "role": role_tables,
}


def _config_in(files: Files, folder: str) -> Config | None:
    entries = files.entries(folder)
    own, shared = join(folder, "toolint.toml"), join(folder, "pyproject.toml")
    try:
        if entries.get("toolint.toml") == "file":
            return _config(files, own, _load(files, own))
        if entries.get("pyproject.toml") == "file" and (table := _our_table(files, shared)) is not None:
            return _config(files, shared, table)
    except Unreadable as error:
        raise ConfigError(error.fault.span, f"The config can't be read: {error.fault.reason}.") from error
    return None


def _load(files: Files, path: str) -> Any:
    from toolint.syntax.documents import load_document

    return load_document(files, path)


def _our_table(files: Files, path: str) -> object:
    """`[tool.toolint]`. A broken `pyproject.toml` without one, such as a project template's, is not our concern."""
    data = b""
    try:
        data = files.read_bytes(path)
        tool = _load(files, path).get("tool") if b"toolint" in data else None
    except Unreadable:
        if b"tool.toolint" in data.replace(b"\0", b""):
            raise
        return None
    return tool.get("toolint") if isinstance(tool, dict) else None


def _config(files: Files, file: str, table: object) -> Config:
    from toolint.syntax.documents import span_of

    if not isinstance(table, dict):
        raise ConfigError(span_of(table, Span(file)), "`tool.toolint` must be a table.")
    # The version comes first, since it explains any other key that we don't know.
    ordered = dict(sorted(table.items(), key=lambda item: item[0] != "version"))
    if file.endswith("toolint.toml") and (wrapper := next((key for key in table if key == "tool"), None)):
        reason = "In toolint.toml the keys stand at the top, without `[tool.toolint]`."
        raise ConfigError(span_of(wrapper, Span(file)), reason)
    fields = read_table(ordered, KEYS, "config key", Span(file))
    config = Config(file, context_place=context_place(table), **fields)
    return replace(config, tool_files=tuple(path for entry in config.tools for path in config.sources(files, entry)))
