"""Applies renames to the bytes of one file, and leaves every other byte as it is."""

from __future__ import annotations

import codecs
import io
import json
import re
import tokenize
from collections.abc import Callable, Sequence

from toolint.fix.renames import Rename
from toolint.model import Span
from toolint.project.files import Files, suffix
from toolint.project.notebooks import PYTHON_SUFFIXES, Cells, is_notebook, is_python
from toolint.project.scripts import SCRIPT_SUFFIXES, is_script
from toolint.project.walk import LOCK_NAME, RECORDING
from toolint.syntax.positions import Lines
from toolint.syntax.saved_cells import SavedCells

_DATA = (".json", ".toml", ".yaml", ".yml")
_PROSE = ("", ".md", ".mdx", ".markdown", ".txt", ".text", ".prompt", ".prompty")
_TEMPLATES = (".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template", ".hbs", ".handlebars", ".mustache", ".liquid")
BOM = "\ufeff"


def is_editable(file: str) -> bool:
    is_our_record = file.rpartition("/")[2] == LOCK_NAME or re.search(RECORDING, file)
    return not is_our_record and suffix(file) in (
        *PYTHON_SUFFIXES,
        *SCRIPT_SUFFIXES,
        *_DATA,
        *_PROSE,
        *_TEMPLATES,
    )


def encoding_of(files: Files, file: str) -> str:
    """The codec that `Files` reads it with, in a form that keeps a byte order mark as a character."""
    found, data = "utf-8", files.read_saved(file)
    if given := files.encodings.get(file):
        found = codecs.lookup(given.name).name
    elif suffix(file) == ".py":
        found = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    elif suffix(file) in (".json", ".ipynb"):
        found = json.detect_encoding(data)
    if found in ("utf-16", "utf-32"):
        return found + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return found.removesuffix("-sig")


def edited(files: Files, file: str, renames: Sequence[Rename]) -> tuple[bytes, list[Rename]]:
    """The file's new bytes, and those of the renames that could be made."""
    data, source = files.read_saved(file), files.read_source(file)
    encoding = encoding_of(files, file)
    text = data.decode(encoding, "ignore")
    if text.encode(encoding, "ignore") != data:  # it has invalid bytes, or its codec has two spellings of a character
        return data, []
    lines = Lines(file, source)
    made = sorted(rename for rename in renames if _can_make(rename, source, lines))
    offset_of = _cell_offsets(file, text, source) if is_notebook(file) else _line_offsets(text)
    # JSON may spell a name with escapes, or split it over two strings.
    made = [rename for rename in made if text.startswith(rename.wrong, offset_of(rename.span))]
    for rename in reversed(made):
        start = offset_of(rename.span)
        text = text[:start] + rename.right + text[start + len(rename.wrong) :]
    try:
        return text.encode(encoding), made
    except UnicodeEncodeError:
        return data, []


def _line_offsets(text: str) -> Callable[[Span], int]:
    starts = [int(text.startswith(BOM)), *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    return lambda span: starts[span.line - 1] + span.column - 1


def _cell_offsets(file: str, text: str, script: str) -> Callable[[Span], int]:
    cells, saved = Cells(script), SavedCells(file, text)

    def offset_of(span: Span) -> int:
        cell, span = cells.of(span)
        assert cell  # a string lies in one
        return saved.offset(cell, span.line, span.column)

    return offset_of


def _can_make(rename: Rename, source: str, lines: Lines) -> bool:
    span, whole = rename.span, rename.origin.span
    start, end = lines.offset(span.line, span.column), lines.offset(span.end_line, span.end_column)
    if source[start:end] != rename.wrong or source.endswith("\\", 0, start):  # a new first letter could be an escape
        return False
    if is_script(span.file):  # the source map has told a literal's own text from its `${...}` fields
        return rename.origin.syntax == "script"
    if not is_python(span.file):
        return True
    from toolint.fix.python_strings import replaced_in_literal

    first, last = lines.offset(whole.line, whole.column), lines.offset(whole.end_line, whole.end_column)
    literal = replaced_in_literal(source[first:last], start - first, end - first, rename.right)
    return literal == source[first:start] + rename.right + source[end:last]
