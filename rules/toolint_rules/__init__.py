"""The rules, one in each `<family>/<rule>.py`. A module whose name starts with `_` holds what a family shares."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from toolint.rule import Rule

_AUDIT = "audit"  # this family is loaded apart, so that a check does not pay for it


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule of `toolint check` by name, sorted."""
    return _rules_of(family.name for family in _public(__path__[0]) if family.is_dir() and family.name != _AUDIT)


@cache
def audit_rules() -> dict[str, Rule]:
    return _rules_of([_AUDIT])


@cache
def audit_rule_names() -> tuple[str, ...]:
    """The names of the audit's rules, found without importing the rules."""
    return tuple(module.replace("_", "-") for module in _modules(_AUDIT))


def _rules_of(families: Iterable[str]) -> dict[str, Rule]:
    found = {
        rule.name: rule
        for family in families
        for module in _modules(family)
        for rule in vars(import_module(f"{__name__}.{family}.{module}")).values()
        if isinstance(rule, Rule)
    }
    return dict(sorted(found.items()))


def _modules(family: str) -> list[str]:
    files = _public(os.path.join(__path__[0], family))
    return [file.name.removesuffix(".py") for file in files if file.name.endswith(".py")]


def _public(folder: str) -> list[os.DirEntry[str]]:
    return [entry for entry in os.scandir(folder) if not entry.name.startswith(("_", "."))]
