"""Words a comparison for people. A change is told once, under all the roles that share it.

Nothing here is yet safe to print.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple, get_args

from toolint.model import Exposure
from toolint.report.show import PROMPT_TITLES
from toolint.run.compare.differences import Change, ChangeKind, State
from toolint.run.compare.passages import Hunk
from toolint.run.compare.result import Comparison, RoleChange
from toolint.wording import counted

_ROLES_LISTED = 40
_TOOLS_DESCRIBED = 8  # more gains than this at once are only named
_LONGEST_SUMMARY = 100
_EXPOSURES = {
    Exposure.VISIBLE: "visible",
    Exposure.LISTED: "listed by name only",
    Exposure.DEFERRED: "hidden behind tool search",
}
_TOOL_VERBS = {
    ("tool-gained", True): ("+", "gains {}"),
    ("tool-gained", False): ("+", "gains {} (unless a gap hid it before)"),
    ("tool-lost", True): ("-", "loses {}"),
    ("tool-lost", False): ("?", "may have lost {}, but not all its tools are known"),
}
_OF_WHOLE_ROLES = {"added": ("+", "has {}"), "removed": ("-", "had {}")}


class Point(NamedTuple):
    sign: str
    words: str


class Diff(NamedTuple):
    title: str
    hunks: list[Hunk]


class Section(NamedTuple):
    title: str  # our own words
    roles: list[str]
    more: int  # roles that are not listed
    points: list[Point]
    diffs: list[Diff]


def verdict(comparison: Comparison) -> str:
    """To follow "Since REF: "."""
    same = comparison.compared - len(comparison.roles)
    if comparison.roles:
        counts = Counter(each.status for each in comparison.roles)
        words = ", ".join(f"{counted(counts[it], 'role')} {it}" for it in ("changed", "added", "removed") if counts[it])
        words += f", {same:,} the same." if same else "."
    else:
        words = f"no change in what {counted(same, 'role')} {'sees' if same == 1 else 'see'}"
        words += f", though the tools of {comparison.incomplete:,} are not all known." if comparison.incomplete else "."
    sides = (comparison.before, comparison.now)
    if any(side.failures for side in sides) or len({frozenset(each.file for each in it.faults) for it in sides}) > 1:
        words += " Not everything could be read, so this may be incomplete."
    return words


def sections(comparison: Comparison, *, with_new_prompts: bool = False) -> list[Section]:
    """Those that give a tool come first, and then those of the most roles. What no role claims comes last."""
    changed = [each for each in comparison.roles if each.status == "changed"]
    shared = sorted(
        _by_sharers(changed),
        key=lambda group: (all(each.kind != "tool-gained" for each in group[1]), -len(group[0])),
    )
    alike: dict[Hashable, tuple[list[RoleChange], list[Change]]] = {}
    for role in sorted(comparison.roles, key=lambda each: each.status):
        if role.status != "changed":
            changes = [each for each in role.changes if each.kind != "prompt" or with_new_prompts]
            key = role.status, role.is_certain, role.view.is_sweep, *changes
            alike.setdefault(key, ([], changes))[0].append(role)
    groups = sorted([*shared, *alike.values()], key=lambda group: all(each.view.is_sweep for each in group[0]))
    return [_section(roles, changes, comparison.compared) for roles, changes in groups]


def _by_sharers(roles: Sequence[RoleChange]) -> Iterator[tuple[list[RoleChange], list[Change]]]:
    """One edit to a shared text may stand among other lines in each role. It is then shown without those."""
    forms: dict[Change, dict[int, Change]] = {}
    for number, role in enumerate(roles):
        for change in role.changes:
            bare = change._replace(diff=tuple(line for line in change.diff if line.sign != " "))
            forms.setdefault(bare, {}).setdefault(number, change)
    groups: dict[tuple[int, ...], list[Change]] = {}
    for bare, by_role in forms.items():
        first, *others = set(by_role.values())
        groups.setdefault(tuple(by_role), []).append(bare if others else first)
    return (([roles[number] for number in numbers], changes) for numbers, changes in groups.items())


def _section(roles: Sequence[RoleChange], changes: Sequence[Change], compared: int) -> Section:
    first = roles[0]
    title = "role" if len(roles) == 1 else f"{'all ' if len(roles) == compared > 2 else ''}{len(roles):,} roles"
    if all(each.view.is_sweep for each in roles):
        title = "texts and tools that no role claims"
    changes = sorted(changes, key=lambda each: get_args(ChangeKind).index(each.kind))
    points = list(_points(changes, first.status))
    if first.status != "changed":
        title = f"{'' if first.is_certain else 'perhaps '}{first.status}: {title.removeprefix('all ')}"
        points = points or [Point(" ", "no tools")]
    diffs: dict[str, list[Hunk]] = {}
    for change in changes:
        if change.kind in ("description", "schema", "prompt") and change.diff:
            diffs.setdefault(_diff_title(change), []).append(change.diff)
    return Section(title, *listed_roles(roles), points, [Diff(*each) for each in diffs.items()])


def listed_roles(roles: Sequence[RoleChange]) -> tuple[list[str], int]:
    return [each.label for each in roles[:_ROLES_LISTED]], max(len(roles) - _ROLES_LISTED, 0)


def _diff_title(change: Change) -> str:
    if change.kind == "prompt":
        return PROMPT_TITLES[str(change.subject)]
    return f"{change.kind} of {change.subject}{'' if change.is_certain else ', as far as it is known'}"


def _points(changes: Sequence[Change], status: str) -> Iterator[Point]:
    # Tools that fared alike share a line, unless each has a description to show.
    is_short = status == "changed" and sum(each.kind == "tool-gained" for each in changes) <= _TOOLS_DESCRIBED
    alike: dict[Change, list[str]] = {}
    for change in changes:
        is_of_a_tool = change.kind in ("tool-gained", "tool-lost", "access", "schema")
        if is_of_a_tool and not (change.diff and (is_short or change.kind == "schema")):
            alike.setdefault(change._replace(subject=None, diff=()), []).append(str(change.subject))
        else:
            alike[change] = [str(change.subject)]
    for change, names in alike.items():
        was, now, subject = change.before, change.after, ", ".join(names)
        match change.kind:
            case "name":
                yield Point("!", f"was called {was}")
            case "model":
                yield Point("!", f"model: was {was or 'unset or unknown'}, now {now or 'unset or unknown'}")
            case "inherits":
                yield Point("!", "no longer lists its tools, so it inherits all that its host gives")
            case "tool-gained" | "tool-lost":
                sign, verb = _OF_WHOLE_ROLES.get(status) or _TOOL_VERBS[change.kind, change.is_certain]
                access = _access(now) if now else ""
                words = verb.format(subject + ("" if access in ("", "always visible") else f" ({access})"))
                yield Point(sign, f"{words}: {summary}" if (summary := _summary(change.diff)) else words)
            case "schema" if not change.diff:
                yield Point("?", f"schema of {subject}: was {was}, now {now}")
            case "access":
                yield Point("!", f"{subject}: was {_access(was)}, now {_access(now)}")
            case "gap":
                about = "a file" if subject == "file" else f"its {subject}"
                yield Point(
                    "?",
                    f"{'new' if status == 'changed' else 'a'} gap in {about}: {now}"
                    if now
                    else f"closed gap in {about}: {was}",
                )


def _summary(description: Hunk) -> str:
    """The start of its first paragraph."""
    opening = " ".join(" ".join(takewhile(bool, (line.text for line in description))).split())
    return opening if len(opening) <= _LONGEST_SUMMARY else f"{opening[:_LONGEST_SUMMARY]}…"


def _access(state: State) -> str:
    assert isinstance(state, tuple)
    return "; ".join(
        f"{_EXPOSURES[exposure]} when {when}"
        if when
        else "always " * (exposure is Exposure.VISIBLE) + _EXPOSURES[exposure]
        for exposure, when in state
    )


class TokenRow(NamedTuple):
    change: str
    totals: str  # empty unless all its roles have the same
    roles: list[str]
    more: int


def token_rows(comparison: Comparison) -> list[TokenRow]:
    """One for each amount, the largest rise first."""
    by_amount: dict[int, list[RoleChange]] = {}
    for role in comparison.roles:
        if amount := (role.tokens_after or 0) - (role.tokens_before or 0):
            by_amount.setdefault(amount, []).append(role)
    rows = []
    for amount, roles in sorted(by_amount.items(), reverse=True):
        totals, *others = {f"{each.tokens_before or 0:,} -> {each.tokens_after or 0:,}" for each in roles}
        rows.append(TokenRow(f"{amount:+,}", "" if others else totals, *listed_roles(roles)))
    return rows


def token_title(comparison: Comparison) -> str:
    is_partial = any(each.tokens_are_partial for each in comparison.roles)
    return "tokens of the first request" + (", as far as it is known" if is_partial else "")
