"""Puts a change on the disk, whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from toolint.errors import ToolintError
from toolint.fix.draft import Change
from toolint.project.files import Files


def write(files: Files, change: Change) -> None:
    """Raises ToolintError, with the reason, and then the file is as it was."""
    path = files.root / change.file
    if files.relative(path) != change.file:
        raise ToolintError("it has become a link since it was checked")
    try:
        status = path.stat()
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise ToolintError("it is read-only")
        if path.read_bytes() != change.before:
            raise ToolintError("it has changed since it was checked")
        _replace(path, change.after, status)
    except OSError as error:
        raise ToolintError(error.strerror or str(error)) from error


def _replace(path: Path, data: bytes, status: os.stat_result) -> None:
    descriptor, draft = tempfile.mkstemp(prefix=".toolint-", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown"):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, status.st_uid, status.st_gid)
        shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
