"""Applies renames to the bytes of one file, and leaves every other byte as it is."""

from __future__ import annotations

import codecs
import io
import json
import re
import tokenize
from collections.abc import Sequence

from toolint.fix.renames import Rename
from toolint.project.files import Files, suffix
from toolint.project.scripts import SCRIPT_SUFFIXES, is_script
from toolint.project.walk import LOCK_NAME, RECORDING
from toolint.syntax.positions import Lines

_DATA = (".json", ".toml", ".yaml", ".yml")
_PROSE = ("", ".md", ".mdx", ".markdown", ".txt", ".text", ".prompt", ".prompty")
_TEMPLATES = (".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template", ".hbs", ".handlebars", ".mustache", ".liquid")
BOM = "\ufeff"


def is_editable(file: str) -> bool:
    is_our_record = file.rpartition("/")[2] == LOCK_NAME or re.search(RECORDING, file)
    return not is_our_record and suffix(file) in (
        ".py",
        *SCRIPT_SUFFIXES,
        *_DATA,
        *_PROSE,
        *_TEMPLATES,
    )


def encoding_of(files: Files, file: str) -> str:
    """The codec that `Files` reads it with, in a form that keeps a byte order mark as a character."""
    found, data = "utf-8", files.read_bytes(file)
    if given := files.encodings.get(file):
        found = codecs.lookup(given.name).name
    elif suffix(file) == ".py":
        found = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    elif suffix(file) == ".json":
        found = json.detect_encoding(data)
    if found in ("utf-16", "utf-32"):
        return found + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return found.removesuffix("-sig")


def edited(files: Files, file: str, renames: Sequence[Rename]) -> tuple[bytes, list[Rename]]:
    """The file's new bytes, and those of the renames that could be made."""
    data, source = files.read_bytes(file), files.read_source(file)
    encoding = encoding_of(files, file)
    text = data.decode(encoding, "ignore")
    if text.encode(encoding, "ignore") != data:  # it has invalid bytes, or its codec has two spellings of a character
        return data, []
    lines = Lines(file, source)
    made = sorted(rename for rename in renames if _can_make(rename, source, lines))
    starts = [int(text.startswith(BOM)), *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    for rename in reversed(made):
        start = starts[rename.span.line - 1] + rename.span.column - 1
        text = text[:start] + rename.right + text[start + len(rename.wrong) :]
    try:
        return text.encode(encoding), made
    except UnicodeEncodeError:
        return data, []


def _can_make(rename: Rename, source: str, lines: Lines) -> bool:
    span, whole = rename.span, rename.origin.span
    start, end = lines.offset(span.line, span.column), lines.offset(span.end_line, span.end_column)
    if source[start:end] != rename.wrong or source.endswith("\\", 0, start):  # a new first letter could be an escape
        return False
    if is_script(span.file):  # the source map has told a literal's own text from its `${...}` fields
        return rename.origin.syntax == "script"
    if suffix(span.file) != ".py":
        return True
    from toolint.fix.python_strings import replaced_in_literal

    first, last = lines.offset(whole.line, whole.column), lines.offset(whole.end_line, whole.end_column)
    literal = replaced_in_literal(source[first:last], start - first, end - first, rename.right)
    return literal == source[first:start] + rename.right + source[end:last]
