"""The data files that ship with toolint."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any


@cache
def shipped(module_file: str, name: str) -> dict[str, Any]:
    """The TOML file of this name beside a module, read once. Callers share the result, and must not change it."""
    import tomllib

    return tomllib.loads(Path(module_file).with_name(name).read_text(encoding="utf-8"))
