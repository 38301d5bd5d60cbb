"""Runs a build of toolint as a user would, through its command and its JSON."""

from __future__ import annotations

import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 300


class RunFailed(Exception):
    """The build gave no report, which must never be counted as a clean one."""


def report(command: str, folder: Path, *arguments: str) -> dict[str, Any]:
    """What `COMMAND ARGUMENTS --format json` prints in `folder`."""
    program, *options = shlex.split(command)
    if "/" in program:
        program = str(Path(program).absolute())
    try:
        done = subprocess.run(
            [program, *options, *arguments, "--format", "json"],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RunFailed(f"{folder}: {error}") from error
    try:
        return dict(json.loads(done.stdout))
    except ValueError as error:
        raise RunFailed(f"{folder}: no report from `{command}`: {done.stderr.strip()[-300:]}") from error


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"
