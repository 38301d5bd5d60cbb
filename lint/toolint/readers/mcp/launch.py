"""Which source file of the repository a server's command line starts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolint.config.dependencies import manifest_setting, workspace_members
from toolint.index.lookups import Index
from toolint.index.script.resolution import Resolver
from toolint.model.server import McpServer
from toolint.project.files import ancestors, join, normal, parent
from toolint.project.scripts import is_script

# Variables that hosts set to the folder of the plugin or the project.
_HOME = re.compile(
    r"\$\{?(?:\w*(?:PLUGIN|PROJECT|REPO)_(?:ROOT|DIR)|workspaceFolder|extensionPath|PWD)\b(?::-[^}]*)?\}?"
)
_DEFAULTED = re.compile(r"\$\{\w+:-([^}]*)\}")
_PYTHON = re.compile(r"py|pythonw?[\d.]*")
_RUNNERS = frozenset({"uv", "poetry", "pdm", "pipenv", "hatch", "fastmcp", "mcp"})
_SCRIPT_RUNNERS = frozenset({"bun", "bunx", "deno", "node", "npm", "npx", "pnpm", "ts-node", "tsx", "yarn"})
_FOLDER_OPTIONS = frozenset({"--directory", "--project", "-C"})
_VALUE_OPTIONS = _FOLDER_OPTIONS | {
    "--from", "--with", "--with-editable", "--with-requirements", "--python", "-p", "--extra", "--group", "--package",
    "--env-file", "--index", "--transport", "-t", "--host", "--port", "--log-level", "-W", "-X",
}  # fmt: skip


class Launch(NamedTuple):
    file: str
    variable: str | None = None  # as in `fastmcp run server.py:app`


def launch_of(index: Index, server: McpServer, scope: str) -> Launch | None:
    """None for whatever is not plainly in the repository, such as a package from a registry."""
    if server.command is None:
        return None
    above = list(ancestors(server.span.file))
    # A host starts it in the project or the plugin, which may be some folders above the file that configures it.
    folders = [server.cwd] if server.cwd is not None else list(dict.fromkeys([*above[:1], scope, *above]))
    return _CommandLine(index, folders, above).read([server.command, *server.args])


class _CommandLine:
    def __init__(self, index: Index, folders: list[str], homes: list[str]) -> None:
        self._files = index.files
        self._imports = index.imports
        self._resolver = Resolver(index.files)
        self._folders = folders
        self._homes = homes

    def read(self, words: Sequence[str]) -> Launch | None:
        if not words:
            return None
        first, rest = _DEFAULTED.sub(r"\1", _HOME.sub("\0", words[0])), list(words[1:])
        program = re.split(r"[/\\]", first)[-1].lower().removesuffix(".exe")
        if script := re.fullmatch(r"(.+\.py)(?::(\w+))?", words[0]):
            file = next(filter(self._files.is_file, self._paths(script[1])), None)
            return Launch(file, script[2]) if file else None
        if is_script(words[0]):
            return self._script(words[0])
        if program in _SCRIPT_RUNNERS:
            return self._script_after_options(rest)
        if program == "cmd" and rest and rest[0].lower() == "/c":
            return self.read(rest[1:])
        if program == "uvx" or _PYTHON.fullmatch(program) or program in _RUNNERS:
            return self._after_options(program, rest)
        return self._console_script(program)

    def _after_options(self, program: str, words: list[str]) -> Launch | None:
        is_local, awaits_run = program != "uvx", program in _RUNNERS
        while words:
            option, equals, value = words[0].partition("=")
            if option in ("-m", "--module") and is_local:
                return self.read(words[1:]) if words[1:2] in (["fastmcp"], ["mcp"]) else self._module(words[1:2])
            if not option.startswith("-"):
                if not awaits_run:
                    return self.read(words) if is_local else None
                if option != "run":
                    return None
                awaits_run = False
            elif option in _VALUE_OPTIONS and not equals and len(words) > 1:
                value = words.pop(1)
            if option in _FOLDER_OPTIONS or option == "--from":
                found = list(filter(self._files.is_folder, self._paths(value)))[:1]
                # To `--from`, a bare name is a package of the registry.
                if not found or (option == "--from" and not re.match(r"[.$]|.*/", value)):
                    return None
                self._folders = [*found, *self._folders] if option in ("--project", "--from") else found
                is_local |= option == "--from"
            words.pop(0)
        return None

    def _script_after_options(self, words: list[str], depth: int = 0) -> Launch | None:
        """The first script on the line, or else in the line that a package's `scripts` gives for a word."""
        if spelt := next((word for word in words if is_script(word) and not word.startswith("-")), None):
            return self._script(spelt)
        packages = self._resolver.packages
        for folder in (each for each in self._folders if packages.manifest(each) and not depth):
            table = packages.manifest(folder).get("scripts")
            lines = (table.get(word) for word in words) if isinstance(table, dict) else ()
            if line := next((each for each in lines if isinstance(each, str)), None):
                self._folders = [folder]
                return self._script_after_options(line.rpartition("&&")[2].split(), depth + 1)
        return None

    def _script(self, spelt: str) -> Launch | None:
        """A built file, which the repository may well lack, stands for its source."""
        for path in self._paths(spelt):
            home = self._resolver.packages.home_of(parent(path))
            if source := self._resolver.source_for(home, path[len(home) :].lstrip("/")):
                return Launch(source)
        return None

    def _paths(self, spelt: str) -> Iterator[str]:
        home = _HOME.match(spelt)
        path = _DEFAULTED.sub(r"\1", spelt[home.end() :] if home else spelt).replace("\\", "/")
        if home or not re.match(r"[/~]|\w:", path):
            joined = (normal(join(folder, path.lstrip("/"))) for folder in (self._homes if home else self._folders))
            yield from (each for each in joined if not each.startswith(".."))

    def _module(self, names: Sequence[str]) -> Launch | None:
        """`python -m` runs the `__main__.py` of a package."""
        return self._first_file(self._folders, [each for name in names for each in (f"{name}.__main__", name)])

    def _first_file(self, folders: Sequence[str], modules: Sequence[str]) -> Launch | None:
        found = (self._imports.started_in(folder, module) for folder in folders for module in modules)
        return next((Launch(location.file) for location in found if location and location.file), None)

    def _console_script(self, name: str) -> Launch | None:
        for folder in self._folders:
            for project in (folder, *workspace_members(self._files, folder)):
                for table in (("project",), ("tool", "poetry")):
                    if isinstance(target := manifest_setting(self._files, project, *table, "scripts", name), str):
                        return self._first_file([project], [target.partition(":")[0].strip()])
        return None
