"""Prompt constants that no role claims, and that some code really uses."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import Instance, Unknown, Value, last_name
from toolint.evaluate.python import facts
from toolint.index.lookups import Index, Symbol
from toolint.model import Span, Text
from toolint.project.files import join, parent
from toolint.readers.context import Context
from toolint.readers.files.placeholders import fill_placeholders
from toolint.readers.sweep.signs import PROMPT_NAME, is_module_of_prompts, opens_as_prompt

_MIN_WORDS = 4
_MIN_CHARACTERS = 80  # of a string that has no name to say that it is a prompt


def prompt_constants(context: Context, paths: Sequence[str], shown: set[Span]) -> list[tuple[str, Text]]:
    """Each with its file."""
    index = context.index
    loose: dict[Symbol, list[Text]] = {}
    for path in context.parsable(paths):
        with context.guard.contained(f"the search for prompts in `{path}`"):
            for name, values in _candidates(context, path):
                lines, texts = index.facts(path).top_level[name].lines, filter(None, map(_template, values))
                if found := [text for text in texts if _is_loose(text, path, lines, shown)]:
                    loose[Symbol(path, name)] = found
    used = _used(index, loose.keys())
    return [(symbol.file, fill_placeholders(text, {})) for symbol in loose if symbol in used for text in loose[symbol]]


def _candidates(context: Context, path: str) -> Iterator[tuple[str, Iterator[Value]]]:
    """Constants that are named as prompts, and any long string that opens as one or lies in a module of prompts."""
    is_in_prompts = is_module_of_prompts(path[len(context.folder) :])
    addresses = set(context.index.facts(path).lines_spelling("You are", bool))
    for name, definition in context.index.facts(path).top_level.items():
        may_address = not addresses.isdisjoint(definition.lines)
        if definition.kind == "variable":
            if (is_named := re.search(PROMPT_NAME, name)) or may_address:
                values = facts.UnrunCode(context.reading.it, path).variable(name)
                yield name, values if is_named else filter(_addresses_a_model, values)
        elif is_in_prompts or may_address:
            lines = definition.lines if is_in_prompts else addresses
            values = filter(_is_long, facts.UnrunCode(context.reading.it, path).strings(definition, lines))
            yield name, values if is_in_prompts else filter(_addresses_a_model, values)


def _is_long(value: Value) -> bool:
    return isinstance(value, Text) and len(value.flat) >= _MIN_CHARACTERS


def _addresses_a_model(value: Value) -> bool:
    return isinstance(value, Text) and opens_as_prompt(value.flat)


def _template(value: Value) -> Text | None:
    """A string, or what a library's template object was made from."""
    if isinstance(value, (Instance, Unknown)) and value.call:
        maker = value.type_name if isinstance(value, Instance) else last_name(value)
        return as_string(value.call.get(0)) if "template" in maker.lower() else None
    return as_string(value)


def _is_loose(text: Text, path: str, lines: range, shown: set[Span]) -> bool:
    """Only the strings that its own assignment spells count, since a part from elsewhere may be shared with a role."""
    spans = {piece.origin.span for piece in text.pieces if piece.origin}
    own = {span for span in spans if span.file == path and span.line in lines}
    is_prose = len(text.flat.split(None, _MIN_WORDS)) >= _MIN_WORDS or not text.flat.isascii()
    return is_prose and bool(own) and own.isdisjoint(shown)


def _used(index: Index, constants: Collection[Symbol]) -> set[Symbol]:
    """A part of another prompt constant is used if that one is. Any other reading in live code is a use."""
    used: set[Symbol] = set()
    parts: dict[Symbol, set[Symbol]] = {}
    asked, fresh = set(constants), set(constants)
    while fresh:
        for symbol, file, reader in index.readers(fresh):
            if reader.kind == "variable" and re.search(PROMPT_NAME, reader.name):
                parts.setdefault(Symbol(file, reader.name), set()).add(symbol)
            elif symbol not in used and _is_live(index, file):
                used.add(symbol)
        fresh = parts.keys() - asked
        asked |= fresh
    pending = list(used)
    while pending:
        pending += (inner := parts.pop(pending.pop(), set()))
        used |= inner
    return used


def _is_live(index: Index, file: str) -> bool:
    """Whether it is a script, or something imports it."""
    if not index.files.is_file(join(parent(file), "__init__.py")):
        return True
    module = index.facts(file).module
    runs = any(call.name not in module.references for call in module.calls)  # a bare decorator is both
    return runs or "__name__" in module.references or index.is_imported(file)
