import importlib
from pathlib import Path

import pytest

AGENT = """
from agents import Agent, function_tool

@function_tool
def find_order(number: str): ...

@function_tool
def find_orders(email: str): ...

clerk = Agent(name="clerk", instructions="Call find_order first.", tools=[find_order, find_orders])
other = Agent(name="other", instructions="Help.", tools=[find_order])
"""


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module


@pytest.fixture
def target(script, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    return script("mutation").Target(tmp_path, {"file": "agent.py", "line": 10}, "find_order")


def test_a_drop_touches_only_the_roles_own_list(script, target):
    [source] = script("mutation").drop(target).values()
    assert "'Call find_order first.', tools=[find_orders])" in source
    assert "'Help.', tools=[find_order])" in source


def test_a_rename_leaves_prose_and_longer_names_alone(script, target):
    [source] = script("mutation").rename(target).values()
    assert "def carry_out_step(" in source
    assert "'Call find_order first.', tools=[carry_out_step, find_orders])" in source


def test_a_comparison_ignores_wording_and_never_takes_a_failed_run_for_a_clean_one(script):
    def finding(tool, message):
        place = {"file": "a.py", "line": 1, "column": 2}
        return {**place, "severity": "error", "rule": "unknown-tool", "tool": tool, "message": message}

    old = {"p": {"findings": [finding("kept", "old"), finding("gone", "")]}, "q": {"findings": [finding("x", "")]}}
    new = {"p": {"findings": [finding("kept", "new"), finding("added", "")]}, "q": {"failure": "no report"}}
    assert script("findings").changes(old, new) == [
        "- p/a.py:1:2 error[unknown-tool] 'gone'",
        "+ p/a.py:1:2 error[unknown-tool] 'added'",
        "? q: not checked by both builds",
    ]
