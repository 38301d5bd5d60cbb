"""What the caller of a run may choose."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from toolint.model import Severity
from toolint.project.limits import Limits

if TYPE_CHECKING:
    from toolint.run.cache import Cache

Paths = Sequence[str | os.PathLike[str]]
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    """Choices that override the config of every scope."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    fail_on: Severity | None = None
    tools: Paths = ()  # files that, with the config's `tools`, list every tool
    env_files: Paths = ()
    env: bool = False  # whether this process's own variables count as set
    model: str | None = None
    context: int | None = None  # tokens
    download: bool = False  # whether a configured tokenizer may be fetched from its hub
    since: str | None = None  # a commit; only what is new against it is reported
    baseline: str | os.PathLike[str] | None = None  # a file of findings to set aside
    limits: Limits = field(default_factory=Limits)
    cache: Cache | None = None
    for_fixing: bool = False  # whether to read also the scopes that share a file with a checked role
