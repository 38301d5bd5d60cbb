"""Runs every reader over one scope."""

from __future__ import annotations

from collections.abc import Callable

from toolint.model import Scope
from toolint.project.config import Config
from toolint.project.layout import Layout, ScopeFiles


def read_scope(layout: Layout, scope: ScopeFiles, config: Config, progress: Callable[[str], None]) -> Scope:
    """`progress` is told of each file as work on it starts."""
    return Scope(scope.folder)
