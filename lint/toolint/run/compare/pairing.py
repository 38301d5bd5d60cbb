"""Finds each role's earlier self, also after it was moved, renamed or edited."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from itertools import product

from toolint.run.compare.views import RoleView

_ALIKE = 0.5  # as git asks of a renamed file
_VERY_ALIKE = 0.8  # for a role that kept neither its name nor its file
_MOST_PAIRS = 100_000  # to weigh under one key

Pair = tuple[RoleView | None, RoleView | None]


def paired(before: Sequence[RoleView], now: Sequence[RoleView]) -> list[Pair]:
    """Each role once: those of the work tree in their order, then those that are gone."""
    namesakes = Counter(view.role.name for view in before) | Counter(view.role.name for view in now)
    # What a pair must share, and how alike it must then be; None if the key says enough. The surest come first.
    steps: tuple[tuple[Callable[[RoleView], Hashable], float | None], ...] = (
        (lambda view: (view.role.id, view.content), None),
        # An id may end in a number that only counts namesakes, and that shifts when one is put in.
        (lambda view: None if view.role.variant[-1:].isdigit() or not view.role.variant else view.role.id, None),
        (lambda view: (view.role.span.file, view.role.name, view.content), None),
        (lambda view: (view.role.span.file, view.role.name), 0),
        (lambda view: (view.role.name, view.content), None),
        (lambda view: view.facts.shared.scope.folder if view.is_sweep else None, None),
        (lambda view: view.role.name if namesakes[view.role.name] == 1 else None, None),
        (lambda view: view.content if view.words or view.tools else None, None),
        (lambda view: view.role.name, _ALIKE),
        (lambda view: None if view.is_sweep else view.role.span.file, _ALIKE),
        (lambda view: view.role.kind, _VERY_ALIKE),
    )
    left = dict.fromkeys(before)
    earlier: dict[RoleView, RoleView] = {}
    for key, least in steps:
        groups: dict[Hashable, tuple[list[RoleView], list[RoleView]]] = {}
        for side, views in enumerate((left, [view for view in now if view not in earlier])):
            for view in views:
                if (shared := key(view)) is not None:
                    groups.setdefault(shared, ([], []))[side].append(view)
        for olds, news in groups.values():
            for old, new in _candidates(olds, news, least):
                if old in left and new not in earlier:
                    earlier[new] = old
                    del left[old]
    return [*((earlier.get(view), view) for view in now), *((view, None) for view in left)]


def _candidates(olds: list[RoleView], news: list[RoleView], least: float | None) -> Iterator[tuple[RoleView, RoleView]]:
    """The most alike first."""
    if least is not None and len(olds) * len(news) <= _MOST_PAIRS:
        weighed = ((_likeness(*pair), pair) for pair in product(olds, news))
        yield from (pair for (alike, _), pair in sorted(weighed, key=lambda it: it[0], reverse=True) if alike >= least)
    elif not least:
        yield from zip(olds, news, strict=False)


def _likeness(old: RoleView, new: RoleView) -> tuple[float, float]:
    """Many roles share their tools, so the prompt decides where there is one."""
    tools = _overlap(old.tools.keys(), new.tools.keys())
    return _overlap(old.words, new.words) if old.words or new.words else tools, tools


def _overlap(some: Set[str], others: Set[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others) or 1)
