"""Runs git, only to read."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

# A hook inherits these, and they would aim git at the hook's repository, whichever folder we ask about.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def command(top: Path) -> list[str]:
    return ["git", "-C", str(top), "-c", "core.fsmonitor=false"]  # that setting names a program for git to run


def environment(top: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    # A partial clone must not go online, and a broken `.git` must not be taken for the repository around it.
    return inherited | {"GIT_NO_LAZY_FETCH": "1", "GIT_CEILING_DIRECTORIES": str(top.parent)}


def output(top: Path, *arguments: str, settings: Sequence[tuple[str, str]] = ()) -> str | None:
    """What git prints in the repository whose top level is `top`. None when git is missing or refuses."""
    variables = environment(top)
    first = int(variables.get("GIT_CONFIG_COUNT") or 0) if settings else 0
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        variables["GIT_CONFIG_COUNT"] = str(number + 1)
    try:
        done = subprocess.run([*command(top), *arguments], capture_output=True, check=True, env=variables)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout)


def changed_files(top: Path, ref: str) -> list[str]:
    """The files of the commit `ref` that the work tree may have otherwise, or lacks. Empty when git can't say."""
    # To compare a file, git may pass it through a filter, which is a program that the repository's config names.
    filters = (output(top, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or "").split("\0")
    without_filters = [(key, "") for key in filters if key]
    options = ("-z", "--name-only", "--no-renames", "--diff-filter=a", "--ignore-submodules=all", "--end-of-options")
    listed = output(top, "diff-index", *options, ref, "--", settings=without_filters)
    return (listed or "").split("\0")[:-1]
