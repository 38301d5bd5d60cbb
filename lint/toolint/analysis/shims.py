"""Which commands are scripts on Windows, where only a shell can start them."""

from __future__ import annotations

from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any


@cache
def _data() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("shims.toml").read_text(encoding="utf-8"))


def shim_in(command: str) -> str | None:
    """The name of the shim that a command starts bare. With a suffix, the author has chosen the file."""
    program = PureWindowsPath(next(iter(command.split()), ""))
    is_linked = program.parent.as_posix().endswith(tuple(_data()["folders"]))
    is_shim = is_linked or program.name.lower() in _data()["names"].split()
    return program.name if is_shim and not program.suffix else None
