"""Finds the compose files and Ollama Modelfiles of a project, and reads the Modelfiles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from toolint.model import Span
from toolint.model.settings import Server
from toolint.project.files import Unreadable, ancestors, join, normal, parent, suffix
from toolint.readers.context import Context
from toolint.readers.files.model_servers.command_lines import THINKING_OPTION, flag_value
from toolint.readers.files.model_servers.compose import compose_services

_COMPOSE = r"(?:docker-)?compose[\w.-]*\.ya?ml"
_MODELFILE = r"modelfile(?:[._-][\w.-]+)?|[\w.-]+[._-]modelfile"
_SCRIPT = rf"{_COMPOSE}|readme[^/]*|makefile|justfile|dockerfile[^/]*|[^/]*\.(?:sh|bat|ps1)"
_NOT_MODELFILES = (".py", ".md", ".js", ".ts", ".go", ".json")


def find_servers(context: Context) -> tuple[Server, ...]:
    """From the scope's files and those in the folders above. One that can't be read leaves the context unknown."""
    found: list[Server] = [*compose_services(list(_read(context, _COMPOSE)))]
    if modelfiles := [each for each in _read(context, _MODELFILE) if suffix(each[0]) not in _NOT_MODELFILES]:
        created = list(_created_models(context))
        found += [_modelfile(path, source, created) for path, source in modelfiles]
    return tuple(found)


def _read(context: Context, names: str) -> Iterator[tuple[str, str]]:
    files, names = context.files, f"(?i:{names})"
    above = ((folder, files.entries_like(folder, names)) for folder in ancestors(context.folder))
    in_above = [join(folder, name) for folder, entries in above for name, kind in entries.items() if kind == "file"]
    for path in (*context.paths.named(rf"(?:\A|/){names}\Z"), *in_above):
        with suppress(Unreadable):
            yield path, files.read_source(path)


def _created_models(context: Context) -> Iterator[tuple[str, str, str]]:
    """The name, the Modelfile and the folder of each `ollama create` in the project's scripts and READMEs."""
    for path, source in _read(context, _SCRIPT):
        for command in re.finditer(r"ollama +create +([^\n;&|`]*)", source):
            words = [word.strip("\"'") for word in command[1].split()]
            names = [
                word for before, word in zip(["", *words], words, strict=False) if "-" not in (before[:1], word[:1])
            ]
            if names and re.fullmatch(r"[\w./:-]+", names[0]):
                yield names[0], flag_value(words, "-f", "--file") or "Modelfile", parent(path)


def _modelfile(path: str, source: str, created: Sequence[tuple[str, str, str]]) -> Server:
    names = [name for name, file, folder in created if path in (normal(join(folder, file)), normal(file))]
    # In a container the file lies under another folder.
    names = names or [name for name, file, _ in created if file.rpartition("/")[2] == path.rpartition("/")[2]]
    models = frozenset(name.lower().removesuffix(":latest") for name in names)
    plain = re.sub(r'(?s)""".*?"""', lambda quoted: "\n" * quoted[0].count("\n"), source)
    server = Server("modelfile", Span(path), None, "the Modelfile", is_set=False, models=models)
    server = replace(server, has_own_template=bool(re.search(r"(?im)^[ \t]*(?:TEMPLATE|RENDERER|PARSER)\b", plain)))
    server = replace(server, sets_thinking=bool(re.search(THINKING_OPTION, source)))
    for number, line in enumerate(plain.split("\n"), 1):
        if (found := re.match(r'(?i)\s*PARAMETER\s+num_ctx\s+"?(\d{1,9})\b', line)) and int(found[1]):
            place = Span(path, number, found.start(1) + 1, number, found.end(1) + 1)
            server = replace(server, place=place, context=int(found[1]), is_set=True)
    return server
