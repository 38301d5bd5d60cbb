"""Runs every reader over one scope."""

from __future__ import annotations

from collections.abc import Callable

from toolint.model import Scope
from toolint.project.config import Config
from toolint.project.layout import Layout, ScopeFiles
from toolint.readers.saved_requests import read_saved_requests


def read_scope(layout: Layout, scope: ScopeFiles, config: Config, progress: Callable[[str], None]) -> Scope:
    """`progress` is told of each file as work on it starts."""
    roles, faults = read_saved_requests(layout, scope.paths)
    tools = tuple(offer.tool for role in roles for offer in role.offers)
    return Scope(scope.folder, tuple(roles), tools, faults=tuple(faults))
