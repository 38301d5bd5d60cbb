"""Settings from `toolint.toml`, or from `[tool.toolint]` in `pyproject.toml`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    not_tools: frozenset[str] = frozenset()
