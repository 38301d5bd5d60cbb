"""Respells the bits of type syntax that the grammar misreads. Types have no value, and every offset stays."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

_LONG_CAST = re.compile(rb"s\s+\w+(?:\.\w+){2,}")  # from the last letter of `as` or `satisfies`
_IMPORTED_TYPE = re.compile(rb"""import\(["'][^"'\n]*["']\)(?=\.[A-Z])""")
_NON_NULL = re.compile(rb"!(?<=[\w)\]]!)(?!=)")


def without_misread_types(data: bytes, root: Node) -> bytes:
    """`root` is the tree of `data`. It tells code from strings and comments."""
    repaired = bytearray(data)
    # `x as A.B.C` is read as `(x as A.B).C`.
    for cast, holder in _in_code(_LONG_CAST, data, root):
        if holder.type in ("as_expression", "satisfies_expression"):
            repaired[cast.start() : cast.end()] = cast[0].replace(b".", b"_")
    # `import("x").Box<T>` does not parse.
    for imported, _ in _in_code(_IMPORTED_TYPE, data, root) if root.has_error else ():
        repaired[imported.start() : imported.end()] = b"_" * len(imported[0])
    # `a + b!.c` is read as `(a + b)!.c`.
    marks = {mark.start(): at for mark, at in _in_code(_NON_NULL, data, root) if at.type == "non_null_expression"}
    if any(each.children[0].type in ("binary_expression", "unary_expression") for each in marks.values()):
        for offset in marks:
            repaired[offset] = ord(" ")
    return bytes(repaired)


def _in_code(pattern: re.Pattern[bytes], data: bytes, root: Node) -> Iterator[tuple[re.Match[bytes], Node]]:
    """Each match that starts in a keyword or a sign, with the node that holds that."""
    for found in pattern.finditer(data):
        token = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if token and token.parent and not token.is_named:
            yield found, token.parent
