"""The entries on disk: a line with a version and a checksum, and a line of JSON.

A cache that can't be read or written is the same as none.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolint.project.writing import write_file
from toolint.run.cache.digests import digest

VERSION = 2
MAX_ENTRIES = 1_000
MAX_BYTES = 256 * 2**20
MAX_ENTRY_BYTES = MAX_BYTES // 8
_WRITABLE_BY_OTHERS = 0o022


def outside(root: Path) -> Path | None:
    """Our cache folder, unless the project or another user could have put something in it."""
    folder = Path(_user_cache(), "toolint", "results")
    # A link inside the root is the project's to aim, wherever it leads.
    if not folder.is_absolute() or any(
        Path(os.path.realpath(each)).is_relative_to(root) for each in (folder, *folder.parents)
    ):
        return None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    stat = folder.stat()
    is_shared = sys.platform != "win32" and (stat.st_uid != os.getuid() or stat.st_mode & _WRITABLE_BY_OTHERS)
    return None if is_shared else folder


def _user_cache() -> str:
    """Empty if the user has no home. platformdirs ignores `$XDG_CACHE_HOME` on Windows, and we don't."""
    if os.path.isabs(chosen := os.environ.get("XDG_CACHE_HOME", "")):
        return chosen
    from platformdirs import user_cache_dir

    try:
        return user_cache_dir()
    except RuntimeError:
        return ""


def load(file: Path, key: str) -> dict[str, Any] | None:
    try:
        header, _, body = file.read_bytes().partition(b"\n")
    except OSError:
        return None
    if header != _header(key, body):
        return None
    entry: dict[str, Any] = json.loads(body)
    return entry


def note_use(file: Path) -> None:
    """The least recently used go first."""
    with suppress(OSError):
        os.utime(file)


def save(file: Path, key: str, entry: dict[str, Any]) -> None:
    body = json.dumps(entry, separators=(",", ":")).encode()
    if len(body) <= MAX_ENTRY_BYTES:
        with suppress(OSError):
            write_file(file, _header(key, body) + b"\n" + body, mode=0o600)


def latest_first(folder: Path, prefix: str = "") -> list[tuple[Path, int]]:
    """The entries whose names start so, each with its size."""
    found = []
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in (each for each in listing if each.name.startswith(prefix)):
            with suppress(OSError):  # another run may be trimming
                found.append((entry.stat().st_mtime_ns, entry.name, entry.stat().st_size))
    return [(folder / name, size) for _, name, size in sorted(found, reverse=True)]


def trim(folder: Path) -> None:
    total = 0
    for count, (file, size) in enumerate(latest_first(folder), 1):
        total += size
        if count > MAX_ENTRIES or total > MAX_BYTES:
            with suppress(OSError):
                file.unlink()


def _header(key: str, body: bytes) -> bytes:
    return json.dumps({"version": VERSION, "checksum": digest(key.encode() + body)}).encode()
