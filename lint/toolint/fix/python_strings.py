"""Edits the text of a Python string literal with libcst, leaving f-string fields, prefixes and comments alone."""

from __future__ import annotations

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from toolint.syntax.positions import Lines


def replaced_in_literal(literal: str, start: int, end: int, new: str) -> str | None:
    """The literal with `new` for those characters, or None unless they lie in the text of one of its strings.

    Only the literal is parsed: libcst is slow on whole files, and drops some of their odd spaces.
    """
    source = f"({literal})"
    lines, start, end = Lines("", source), start + 1, end + 1
    try:
        module = cst.parse_module(source)
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        for node, extent in ranges.items():
            if isinstance(node, (cst.SimpleString, cst.FormattedStringText)):
                first = lines.offset(extent.start.line, extent.start.column + 1)
                if first <= start and end <= first + len(node.value):
                    value = node.value[: start - first] + new + node.value[end - first :]
                    edited = module.deep_replace(node, node.with_changes(value=value))
                    return cst.ensure_type(edited, cst.Module).code[1:-1]
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, RecursionError):
        return None
    return None
