import random
from dataclasses import replace

import pytest

from hand_roles import facts_for, tool, written
from support import findings, spelling
from toolint.analysis.facts import RoleFacts
from toolint.model import Gap, Hole, Role, RoleKind, Severity, Span, Text
from toolint_rules.names.unknown_argument import unknown_argument

PROPERTIES = {
    "city": {"type": "string"},
    "mode": {"anyOf": [{"$ref": "#/$defs/Mode"}, {"type": "null"}]},
    "days": {"type": "array", "items": {"enum": ["mon", "tue"]}},
    "limits": {"type": "object", "properties": {"tolls": {}}},
}
SCHEMA = {"type": "object", "properties": PROPERTIES, "$defs": {"Mode": {"enum": ["walk", "drive"]}}}
ROUTE = tool("find_route", schema=SCHEMA)
WRONG = 'Call find_route(city_name="Oslo").'


def check(text, *tools):
    return list(unknown_argument.check_role(facts_for(text, tools or [ROUTE])))


@pytest.mark.parametrize(
    "text",
    [
        WRONG,
        "Use `find_route city_name=Oslo mode=walk`.",
        "```\r\nfind_route mode='walk' \\\r\n  city_name=Oslo\r\n```",
        '```\nfind_route(\n  mode="walk",  # it\'s free, too\n  city_name="a, b=(",\n)\n```',
        'find_route({city_name: "Oslo"})',
        '{"name": "find_route", "arguments": {"city_name": "Oslo"}}',
        "{{'args': {{'city_name': 'Oslo'}}, 'tool': 'find_route'}}",
        'Action: find_route\nAction Input: {"city_name": "Oslo"}',
        'Wrong:\nfind_route(town="Oslo")\nCorrect:\nfind_route(city_name="Oslo")',
        '调用find_route(city_name="Oslo")',
    ],
)
def test_a_wrong_parameter(text):
    (problem,) = check(text)
    assert (problem.tool, problem.suggestion, problem.severity) == ("find_route", "city", None)
    assert problem.place.start == text.index("city_name")


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [('find_route(mode="walking")', "walk"), ("find_route mode=fly", None), ('find_route(days=["mon", "Tue"])', "tue")],
)
def test_a_wrong_value(text, suggestion):
    assert [problem.suggestion for problem in check(text)] == [suggestion]


@pytest.mark.parametrize(
    "text",
    [
        'find_route(city="a, town=b", mode="walk")',
        'find_route(city=lookup(town="Oslo"), limits={"ferries": 0})',
        "find_route(tolls=0)",
        'find_route(town == "Oslo") and find_route town==1',
        'find_route(town, "fly")',
        "find_route(param1=value, key=value)",
        'find_route(mode="<mode>") find_route(mode="walk|drive")',
        'find_route(mode="MODE") find_route(mode="travel_mode")',
        'find_route(mode=chosen) find_route(mode="wa" + rest) find_route(mode=None)',
        'maps.find_route(town="Oslo")',
        'Never call find_route(town="Oslo").',
        'Write find_route(city="Oslo"), not `find_route town=Oslo`.',
        '❌ find_route(town="Oslo")',
        'find_route(town="Oslo")  # wrong',
        '**Incorrect:**\n```json\n{"name": "find_route", "arguments": {"town": "Oslo"}}\n```',
        '错误示例：\nfind_route(town="Oslo")',
        '{"name": "find_route", "parameters": {"type": "object", "properties": {}}}',
        '```\nfrom maps import find_route\nfind_route(town="Oslo")\n```',
        'find_route(town="Oslo"',
        written('find_route(mode="') + Text.unknown(Hole("mode")) + written('")'),
        written("find_route(by_") + Text.unknown(Hole("key")) + written("=1)"),
    ],
)
def test_near_misses(text):
    assert check(text) == []


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"schema": {"type": "object"}},
        {"schema": SCHEMA | {"additionalProperties": True}},
        {"schema": SCHEMA, "schema_is_complete": False},
        {"schema": SCHEMA, "builtin": True},
        {"schema": {"properties": {"city_name": {}}}},
    ],
)
def test_a_tool_or_namesake_that_may_take_it(fields):
    assert check(WRONG, tool("find_route", **fields)) == []
    assert check(WRONG, ROUTE, tool("find_route", **fields)) == []


def test_an_ordinary_word_needs_a_sign_that_the_tool_is_meant():
    route = tool("route", schema=SCHEMA)
    assert check("Take the route via=Bergen.", route) == []
    assert len(check("route city=Oslo via=Bergen", route)) == 1


def test_an_object_may_be_the_first_argument():
    assert check('set_limits({"ferries": 0})', tool("set_limits", schema={"properties": {"limits": {}}})) == []


def test_an_incomplete_sweep_only_warns():
    facts = facts_for(WRONG, [ROUTE])
    gap = Gap(Span("prompt.md"), "there may be more tools", about="tools")
    role = Role("sweep", "sweep", Span("prompt.md"), facts.role.prompts, facts.role.offers, (gap,), RoleKind.SWEEP)
    (problem,) = unknown_argument.check_role(RoleFacts(role, facts.shared))
    assert problem.severity is Severity.WARNING


def test_from_source_with_hidden_parameters_and_kwargs(tmp_path):
    source = '''
        from google.adk.agents import Agent
        from google.adk.tools import ToolContext

        def find_route(city: str, session: ToolContext):
            """For example find_route(town="Oslo", session=s, tool_context=c)."""

        def log_trip(city: str, **details):
            """For example log_trip(city="Oslo", speed=3)."""

        root_agent = Agent(name="guide", model="gemini-2.5-flash", tools=[find_route, log_trip])
    '''
    found = [each for each in findings(tmp_path, {"agent.py": source}) if each.rule == "unknown-argument"]
    assert [spelling(tmp_path, each.span) for each in found] == ["town"]


def test_a_validation_alias_is_accepted(tmp_path):
    source = '''
        from typing import Annotated
        from fastmcp import FastMCP
        from pydantic import AliasChoices, Field

        server = FastMCP("maps")

        @server.tool
        def find_route(city: Annotated[str, Field(validation_alias=AliasChoices("city", "town"))]):
            """For example find_route(town="Oslo") or find_route(village="Hell")."""
    '''
    found = [each for each in findings(tmp_path, {"server.py": source}) if each.rule == "unknown-argument"]
    assert [spelling(tmp_path, each.span) for each in found] == ["village"]


def test_any_jumble_is_read_and_only_spelt_words_are_blamed():
    generator = random.Random(1)
    parts = ["find_route", "find_route(", "town=", "town=1", '"name":', '"args":', *"(){}[]\"', \n#\\"]
    blamed = set()
    for _ in range(1500):
        text = "".join(generator.choices(parts, k=12))
        blamed |= {text[problem.place.start : problem.place.end] for problem in check(text)}
    assert "town" in blamed
    assert all(word.isidentifier() or word == "name" for word in blamed)


@pytest.mark.parametrize(("other", "severity"), [("eval", Severity.WARNING), ("send_mail", None)])
def test_code_that_the_role_runs_may_have_another_function_of_that_name(other, severity):
    [found] = check('```js\nconst way = await find_route({ cityName: "Oslo" });\n```', ROUTE, tool(other))
    assert found.severity is severity


def test_a_tag_around_a_result_is_no_call():
    tag = '<find_route legs="2" mode="walk">'
    assert not check("Help.", replace(ROUTE, results=(written(tag),)))
    assert check("Help.", replace(ROUTE, results=(written("Try find_route legs=2 next."),)))
    assert check(f"Write {tag} to get a route.")


@pytest.mark.parametrize(("opening", "is_reported"), [("", False), ("Try ", True)])
def test_a_result_that_opens_by_repeating_its_call_gives_no_example(opening, is_reported):
    count = Text.unknown(Hole("count", "it is known only at run time", Span("tools.py")))
    assert bool(check("Help.", replace(ROUTE, results=(written(f"{opening}find_route legs=") + count,)))) is is_reported


def test_words_that_describe_a_value_are_none():
    assert not check('Call find_route(mode="the_way_they_chose").')
    assert check('Call find_route(mode="way_home").')
