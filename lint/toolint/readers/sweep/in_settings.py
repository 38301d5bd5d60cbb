"""Finds tools and prompts that a harness keeps in YAML or TOML of its own design, at any depth."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from toolint.model import Span, Text, Tool
from toolint.project.files import Unreadable, ancestors, join
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.readers.context import Context
from toolint.readers.files.loaders import inline_prompt
from toolint.readers.files.saved_requests import is_on_a_site
from toolint.readers.sweep.loose_prompts import lies_among_other_files
from toolint.syntax.documents import load_document, span_of, text_of
from toolint.wire.schemas import schema_tool

_SETTINGS = ending_in([".toml", ".yaml", ".yml"])
_SYSTEM_PROMPT = r"(?i:system[_-]?(?:prompt|message|template|instructions?)\w*)"
_DESCRIPTIONS = ("description", "docstring")
# One of these tells a tool that a model calls from an entry in a catalogue of other things.
_WORKINGS = frozenset({"args", "arguments", "command", "function", "handler", "parameters", "script", "signature"})
_MAX_DEPTH = 4
_FEWEST_WORDS = 4


def tools_in_settings(context: Context) -> Iterator[Tool]:
    """Those under a key `tools`, as a list of entries with names or as a map from names to entries."""
    for path, key, value in _entries(context, r"tools(?::|\]|\.)", "tools"):
        named = value.items() if isinstance(value, Mapping) else _by_name(value)
        for name, entry in named if key == "tools" else ():
            if isinstance(name, str) and isinstance(entry, Mapping) and not _WORKINGS.isdisjoint(entry):
                description = next((entry[each] for each in _DESCRIPTIONS if isinstance(entry.get(each), str)), None)
                if description and re.fullmatch(r"[A-Za-z_][\w.-]*", name):
                    yield schema_tool(text_of(name), text_of(description), None, span_of(name, Span(path)))


def prompts_in_settings(context: Context) -> Iterator[tuple[str, Text]]:
    """Each with its file."""
    for path, key, value in _entries(context, _SYSTEM_PROMPT, "ystem"):
        is_prose = isinstance(value, str) and len(value.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS
        if is_prose and re.fullmatch(_SYSTEM_PROMPT, key) and context.layout.is_selected(path):
            yield path, inline_prompt(context, text_of(value))


def lines_referenced(context: Context) -> Iterator[tuple[str, int]]:
    """Those of the definitions that settings name as `module:attribute`, here or in a folder above."""
    index, like = context.index, partial(context.files.entries_like, pattern=f"(?s).*{_SETTINGS}")
    above = [join(folder, name) for folder in ancestors(context.folder) for name in like(folder)]
    for _, _, value in _entries(context, r"\w\.\w+:\w", "tools", paths=above):
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, str) and re.fullmatch(r"[\w.]+:\w+", each):
                module, _, name = each.partition(":")
                for file in (file for file in index.spelling(name) if f"/{file}".endswith(_as_paths(module))):
                    if definition := index.facts(file).top_level.get(name):
                        yield from ((file, line) for line in definition.lines)


def _as_paths(module: str) -> tuple[str, str]:
    path = module.replace(".", "/")
    return f"/{path}.py", f"/{path}/__init__.py"


def _entries(context: Context, *sign: str, paths: Sequence[str] = ()) -> Iterator[tuple[str, str, Any]]:
    """Of the scope's settings, and of those among `paths`."""
    files = context.files
    further = (path for path in paths if files.is_readable(path) and files.scan(path, has_match, *sign))
    for path in dict.fromkeys([*context.paths.passing(_SETTINGS, has_match, *sign), *further]):
        if path in context.claims or is_on_a_site(path) or lies_among_other_files(context, path):
            continue
        try:
            yield from ((path, key, value) for key, value in _inside(load_document(files, path), _MAX_DEPTH))
        except Unreadable:  # no fault, since it may be a template
            continue


def _inside(data: object, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(data, Mapping):
        yield from ((str(key), value) for key, value in data.items())
    for part in data.values() if isinstance(data, Mapping) else data if isinstance(data, list) else ():
        yield from _inside(part, depth - 1) if depth > 1 else ()


def _by_name(entries: object) -> list[tuple[Any, Any]]:
    listed = entries if isinstance(entries, list) else []
    return [(each.get("name"), each) for each in listed if isinstance(each, Mapping)]
