"""The rules, one in each `<family>/<rule>.py`. A module whose name starts with `_` holds what a family shares."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from toolint.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by name, sorted."""
    found = {
        rule.name: rule
        for family in _public(__path__[0])
        if family.is_dir()
        for file in _public(family.path)
        if file.name.endswith(".py")
        for rule in vars(import_module(f"{__name__}.{family.name}.{file.name.removesuffix('.py')}")).values()
        if isinstance(rule, Rule)
    }
    return dict(sorted(found.items()))


def _public(folder: str) -> list[os.DirEntry[str]]:
    return [entry for entry in os.scandir(folder) if not entry.name.startswith(("_", "."))]
