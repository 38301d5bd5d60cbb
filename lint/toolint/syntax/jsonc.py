"""JSON with comments and trailing commas, as in `tsconfig.json`."""

from __future__ import annotations

import re
from typing import Any

from toolint.syntax.documents import parse_json

_STRING = r'("(?:[^"\\\n]|\\.)*+")'


def parse_jsonc(source: str, file: str) -> Any:
    """Raises Unreadable."""
    bare = re.sub(rf"{_STRING}|//.*|/\*[\s\S]*?(?:\*/|\Z)", _blanked, source)
    return parse_json(re.sub(rf"{_STRING}|,(?=\s*+[}}\]])", _blanked, bare), file)


def _blanked(found: re.Match[str]) -> str:
    """Spaces keep what follows in its place."""
    return found[1] or re.sub(".", " ", found[0])
