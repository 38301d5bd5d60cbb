"""A guard that stops the program tells what holds afterwards, however many guards there are."""

import pytest

import support

PROJECT = """
import os
from agents import Agent, function_tool

@function_tool
def search_web(query: str) -> str:
    "Find web pages on a topic."

def need(variable):
    if not os.getenv(variable):
        raise RuntimeError(variable)

def build(settings):
{guards}
    tools = [search_web] if os.getenv("SEARCH_KEY") else []
    text = "Start with `search_web`." if settings.searches else "Answer."
    return Agent(name="a", instructions=text, tools=tools)
"""
PROVIDERS = "".join(f"    if settings.uses_{n}: need('KEY_{n}')\n" for n in range(30))


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("if settings.searches: need('SEARCH_KEY')", []),
        ("if settings.searches: need('OTHER_KEY')", [("hidden-tool", "search_web")]),
        ("need('SEARCH_KEY')", []),
    ],
)
@pytest.mark.parametrize("others", ["", PROVIDERS], ids=["alone", "among many"])
def test_a_guard_on_a_lost_test_counts_where_the_role_tests_its_variable(tmp_path, guard, expected, others):
    files = {"main.py": PROJECT.format(guards=f"{others}    {guard}")}
    assert support.flagged(tmp_path, files, select=["hidden-tool"]) == expected


def test_guards_that_the_role_does_not_depend_on_are_left_out_of_its_condition(tmp_path):
    role = support.role(tmp_path, {"main.py": PROJECT.format(guards=PROVIDERS)})
    assert not role.exists_when.atoms()


@pytest.mark.parametrize(("needed", "expected"), [("SEARCH_KEY", []), ("OTHER_KEY", [("hidden-tool", "search_web")])])
def test_a_tool_is_not_missing_where_a_guard_would_have_stopped_the_program(tmp_path, needed, expected):
    source = PROJECT.format(guards=f"    if settings.searches: need('{needed}')")
    files = {"main.py": source.replace("settings.searches", "os.getenv('USE_SEARCH')")}
    assert support.flagged(tmp_path, files, select=["hidden-tool"]) == expected
