"""The `[[role]]` tables of a config."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product
from math import prod

from toolint.config.budget_keys import BUDGET_KEYS, BudgetTable, context_place
from toolint.config.search import SearchConfig, search_table
from toolint.config.values import Expected, Keys, boolean, read_table, string, strings
from toolint.errors import ConfigError
from toolint.model import Span

MAX_COMBINATIONS = 256


@dataclass(frozen=True)
class RoleConfig(BudgetTable):
    """Its strings are `Located`. It has either `name` or `each`."""

    span: Span
    name: str | None = None
    each: str | None = None
    prompts: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    tools: tuple[str, ...] | None = None  # None says nothing; an empty list says that there are none
    complete: bool = False  # the tools that were found are all there are
    only: tuple[str, ...] = ("*",)
    without: tuple[str, ...] = ()
    variables: Mapping[str, object] = field(default_factory=dict)
    needs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # variables, by tool
    search: SearchConfig | None = None

    def keeps(self, tool: str) -> bool:
        kept, dropped = (any(fnmatchcase(tool, glob) for glob in globs) for globs in (self.only, self.without))
        return kept and not dropped

    def combinations(self) -> Iterator[tuple[str, dict[str, object]]]:
        """Each way to pick one value from every list, with a label such as `mode=plan`."""
        lists = {name: value for name, value in self.variables.items() if isinstance(value, list)}
        for values in product(*lists.values()):
            picked = dict(zip(lists, values, strict=True))
            label = ",".join(f"{name}={value}" for name, value in picked.items() if len(lists[name]) > 1)
            yield label, {**self.variables, **picked}


def _variables(value: object) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise Expected('a table, such as { mode = ["plan", "act"] }')
    count = prod(len(each) for each in value.values() if isinstance(each, list))
    if count == 0:
        raise Expected("free of empty lists, since a list gives one role for each item; [[]] passes an empty list")
    if count > MAX_COMBINATIONS:
        raise Expected(f"at most {MAX_COMBINATIONS} combinations, not {count}")
    return value


def _needs(value: object) -> Mapping[str, tuple[str, ...]]:
    if not isinstance(value, dict) or not all(isinstance(names, list) for names in value.values()):
        raise Expected('a table, such as { web_search = ["BRAVE_API_KEY"] }')
    return {tool: strings(names) for tool, names in value.items()}


# Each key fills the field of RoleConfig that has its name, with `_` for `-`.
ROLE_KEYS: Keys = {
    "name": string,
    "each": string,
    "prompts": strings,
    "messages": strings,
    "tools": strings,
    "complete": boolean,
    "only": strings,
    "without": strings,
    "variables": _variables,
    "needs": _needs,
    "search": search_table,
    **BUDGET_KEYS,
}


def role_tables(value: object) -> tuple[RoleConfig, ...]:
    if not isinstance(value, list) or not all(isinstance(table, dict) and table for table in value):
        raise Expected("a list of tables, each headed `[[role]]` and with a `name` or an `each`")
    return tuple(map(_role, value))


def _role(table: dict[str, object]) -> RoleConfig:
    from toolint.syntax.documents import span_of

    start = span_of(table, Span(""))
    fields = read_table(table, ROLE_KEYS, "role key", start)
    if ("name" in fields) == ("each" in fields):
        raise ConfigError(start, "A role needs either `name` or `each`, and not both.")
    return RoleConfig(
        span_of(fields.get("name") or fields["each"], start), context_place=context_place(table), **fields
    )
