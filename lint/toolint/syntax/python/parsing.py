"""Python source as an `ast` tree, also when its syntax is newer than the running interpreter."""

from __future__ import annotations

import ast
import re
import warnings

from toolint.project.files import Unreadable
from toolint.project.limits import MAX_CODE_CHARACTERS
from toolint.syntax.python.literals import without_strings

_TOO_DEEP = "it nests too deeply to be parsed"
_MAY_BE_NEWER = (
    r"""(?i:\b(?:r?[ft]|[ft]r))["']"""
    r"|\btype[\s\\]+\w+[\s\\]*[=\[]|\b(?:def|class)[\s\\]+\w+[\s\\]*\[|\bexcept\b.*[,\\]"
)


def parse_python(source: str, file: str) -> ast.Module:
    """Parses a source with `\\n` line ends. Raises Unreadable."""
    try:
        return parse_current_syntax(source, file)
    except SyntaxError as error:
        return _parse_newer(source, file, error)


def parse_current_syntax(source: str, file: str) -> ast.Module:
    """The same, but raises SyntaxError for what the running interpreter does not accept."""
    refuse_if_unfit(source, file)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (RecursionError, MemoryError):
        raise Unreadable(file, _TOO_DEEP) from None
    except ValueError as error:
        raise Unreadable(file, f"it is not valid Python: {error}") from error


def refuse_if_unfit(source: str, file: str) -> None:
    if "\0" in source:
        raise Unreadable(file, "it holds a null byte", source.count("\n", 0, source.index("\0")) + 1)
    if len(source) > MAX_CODE_CHARACTERS and len("".join(without_strings(source).split())) > MAX_CODE_CHARACTERS:
        reason = f"it holds more than {MAX_CODE_CHARACTERS // 2**20} MiB of code besides its strings"
        raise Unreadable(file, reason, may_be_sound=True)


def _parse_newer(source: str, file: str, refusal: SyntaxError) -> ast.Module:
    if "too many" in refusal.msg or not re.search(_MAY_BE_NEWER, source):
        raise _invalid(file, refusal)
    from toolint.syntax.python.lowering_process import lower_apart

    result = lower_apart(source)
    if isinstance(result, ast.Module):
        return result
    if result is None:
        raise Unreadable(file, _TOO_DEEP, refusal.lineno or 1)
    raise _invalid(file, result if _is_past(result, refusal, source) else refusal)


def _is_past(error: SyntaxError, refusal: SyntaxError, source: str) -> bool:
    """Whether the interpreter only stumbled over newer syntax. If not, its own message is the more exact."""
    line = refusal.lineno or 1
    stumbled = "f-string" in refusal.msg or re.search(_MAY_BE_NEWER, "".join(source.split("\n")[line - 1 : line]))
    return bool(stumbled) and (error.lineno is None or error.lineno > line)


def _invalid(file: str, error: SyntaxError) -> Unreadable:
    return Unreadable(file, f"it is not valid Python: {error.msg}", error.lineno or 1, max(error.offset or 1, 1))
