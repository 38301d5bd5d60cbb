"""A Scope comes back from its rows as it went in."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

from stores import context_of
from toolint.model import Condition, Text
from toolint.model.condition import new_table
from toolint.project.files import Files
from toolint.readers.pipeline import read_scope
from toolint.run.scope_rows import rows_of, scope_from

ROOT = Path(__file__).parents[2]


def spelt_out(value):
    """Equal for equal values, also where the model compares by identity."""
    if isinstance(value, Condition):
        return [list(cube.items()) for cube in value.cubes()]
    if isinstance(value, Text):
        return spelt_out(value.pieces)
    if is_dataclass(value):
        return type(value), [spelt_out(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, (frozenset, set)):
        return sorted(repr(spelt_out(each)) for each in value)
    if isinstance(value, (list, tuple, dict)):
        return type(value), [spelt_out(each) for each in (value.items() if isinstance(value, dict) else value)]
    if type(value).__module__.endswith("documents"):
        return type(value), value if isinstance(value, str) else None, spelt_out(vars(value))
    return None if callable(value) else (type(value), value)


@pytest.mark.parametrize(
    "folder",
    [ROOT / "tests/application/marina", *sorted(ROOT.glob("examples/*/broken"))],
    ids=lambda folder: folder.parent.name,
)
def test_the_trip_through_json_loses_nothing(folder):
    with new_table():
        scope = read_scope(context_of(Files(folder)))
        stored = json.dumps(rows_of(scope))
    with new_table():
        again = scope_from(json.loads(stored), lambda span: span)
    assert scope.roles and spelt_out(again) == spelt_out(scope)
    tools = [{offer.tool for role in each.roles for offer in role.offers} for each in (scope, again)]
    assert len(tools[0]) == len(tools[1])
