"""A Jupyter notebook as one script: the text of its code cells, in order, without their outputs.

`MemoStore` gives this script as the notebook's contents, so searches, the cache and comparisons with a commit see only
code. A Span counts the script's lines. Every cell, code or not, opens with one `MARK` line, from which `Cells` works
out the place that the user sees.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from toolint.model import Span

PYTHON_SUFFIXES = (".py", ".ipynb")
MARK = "#\x01"


class BrokenNotebook(Exception):
    """The message says why."""


class OtherLanguage(Exception):
    def __init__(self, language: str, script: bytes) -> None:
        super().__init__(f"it is a notebook in {language[:40]}, and toolint reads only those in Python")
        self.script = script


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def is_python(path: str) -> bool:
    return path.lower().endswith(PYTHON_SUFFIXES)


def script_of(data: bytes) -> bytes:
    """Raises BrokenNotebook or OtherLanguage."""
    notebook = _parsed(data)
    if not isinstance(cells := _at(notebook, "cells"), list):
        is_old = _at(notebook, "worksheets") is not None
        raise BrokenNotebook("its format is older than 4; save it again" if is_old else "it has no list of `cells`")
    lines = (line for number, cell in enumerate(cells, 1) for line in (MARK, *_lines(cell, number)))
    script = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    metadata = _at(notebook, "metadata")
    language = _at(metadata, "kernelspec", "language") or _at(metadata, "language_info", "name")
    saves_python = _at(metadata, "language_info", "file_extension") == ".py"  # also dialects, such as Coconut
    if isinstance(language, str) and language and "python" not in language.lower() and not saves_python:
        raise OtherLanguage(language, script)
    return script


def _parsed(data: bytes) -> object:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        cause = "it holds a merge conflict" if b"\n<<<<<<< " in data else f"it is not valid JSON: {error.msg}"
        raise BrokenNotebook(f"{cause} (line {error.lineno} of the file)") from error
    except UnicodeDecodeError as error:
        raise BrokenNotebook("it is not valid UTF-8; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise BrokenNotebook("its JSON nests too deeply, or has too long a number") from error


def _lines(cell: object, number: int) -> Iterator[str]:
    if not isinstance(cell, dict):
        raise BrokenNotebook(f"cell {number} is not an object")
    if cell.get("cell_type", "code") != "code" or _at(cell, "metadata", "vscode", "languageId") not in (None, "python"):
        return
    parts = source if isinstance(source := cell.get("source") or "", list) else [source]
    if not all(isinstance(part, str) for part in parts):
        raise BrokenNotebook(f"the `source` of cell {number} is neither a string nor a list of strings")
    for line in re.split(r"\r\n?|\n", "".join(parts).replace("\0", "\ufffd")):
        yield f"{line} " if line == MARK else line


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Cells:
    """Where the cells of a notebook's script start. They count from 1, Markdown cells included."""

    def __init__(self, script: str) -> None:
        self.marks = [number for number, line in enumerate(script.split("\n"), 1) if line == MARK]

    def of(self, span: Span) -> tuple[int | None, Span]:
        """The cell, and the span with that cell's own line numbers. Line 1 stands for the file as a whole."""
        if span.line == 1 or not (cell := bisect_right(self.marks, span.line)):
            return None, span
        mark = self.marks[cell - 1]
        return cell, span._replace(line=max(span.line - mark, 1), end_line=max(span.end_line - mark, 1))
