import json
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest

import toolint
from toolint.index.facts import FileFacts
from toolint.index.python import doings_of, facts_of
from toolint.syntax.python.outline import Outline


def facts(source):
    return facts_of(Outline(dedent(source).removeprefix("\n"), "a.py"))


def definitions(source):
    return list(facts(source).module.with_inner())


def definition(source, name):
    (found,) = [each for each in definitions(source) if each.name == name]
    return found


def in_function(statement):
    return definition(f"async def work(given):\n    {statement}", "work")


def calls(found):
    return sorted(call.name for call in found.calls)


def writes(found):
    return {(write.target, write.adds) for write in found.writes}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import kit", [("kit", 0, None, "kit")]),
        ("import kit.saws, os as system", [("kit.saws", 0, None, "kit.saws"), ("os", 0, None, "system")]),
        ("from kit import saw as cut, axe", [("kit", 0, "saw", "cut"), ("kit", 0, "axe", "axe")]),
        ("from ..kit import *", [("kit", 2, "*", "*")]),
        ("from . import kit", [("", 1, "kit", "kit")]),
        ("class A:\n def f(self):\n  try: import kit\n  finally: pass", [("kit", 0, None, "kit")]),
        ("def f():\n from kit import (saw,  # sharp\n  axe)", [("kit", 0, "saw", "saw"), ("kit", 0, "axe", "axe")]),
        ("def f():\n if a: from .kit \\\n  import saw; b()", [("kit", 1, "saw", "saw")]),
        ("def f():\n '''\n import kit\n '''\n reimport(important)  # import saw", []),
        ("# import kit\nnote = 'from kit import saw'", []),
    ],
)
def test_imports(source, expected):
    assert [(each.module, each.level, each.name, each.alias) for each in facts(source).imports] == expected


NESTED = """
LIMIT: int = 3
pending: list
@audited
class Shed(base.Room, Store[int]):
    width = 2
    @staticmethod
    async def stock(self, first, /, second=default(), *rest, only, **more):
        def count():
            return tally()
if LIMIT:
    def late(): pass
"""


def test_each_definition_has_its_kind_lines_and_place():
    found = facts(NESTED)
    described = {
        ".".join(outer.name for outer in each.enclosing): (each.kind, each.line, each.end_line)
        for each in found.module.with_inner()
    }
    assert described == {
        "": ("module", 1, 11),
        "LIMIT": ("variable", 1, 1),
        "Shed": ("class", 4, 9),
        "Shed.stock": ("function", 7, 9),
        "Shed.stock.count": ("function", 8, 9),
        "late": ("function", 11, 11),
    }
    assert found.top_level.keys() == {"LIMIT", "Shed", "late"}
    assert {each.name for each in found.module.with_inner() if each.runs_on_import} == {"", "LIMIT", "Shed"}


def test_bases_decorators_and_parameters():
    shed, stock = definition(NESTED, "Shed"), definition(NESTED, "stock")
    assert (shed.bases, shed.decorators, stock.decorators) == (["base.Room", "Store"], ["audited"], ["staticmethod"])
    assert sorted(stock.parameters) == ["first", "more", "only", "rest", "second"]


def test_a_call_belongs_to_the_code_that_makes_it():
    assert {each.name: calls(each) for each in definitions(NESTED) if each.calls} == {
        "": ["audited"],
        "Shed": ["Store", "base.Room", "default", "staticmethod"],
        "count": ["tally"],
    }


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("a().b[0].c(d())", ["a", "a.b.c", "d"]),
        ("(await a()).b()", ["a", "a.b"]),
        ("', '.join(a(x) for x in b() if c(x))", [".join", "a", "b", "c"]),
        ("return lambda: a(key=b())", ["a", "b"]),
        ("return f'{a():{b()}}'", ["a", "b"]),
        ("return {a(): b(), **c()}", ["a", "b", "c"]),
        ("given[a()] += b()", ["a", "b"]),
        ("with a() as x, b(): raise c() from d()", ["a", "b", "c", "d"]),
        ("match a():\n        case 1 if b(): c()", ["a", "b", "c"]),
        ("return a, 'b()'  # c()", []),
    ],
)
def test_calls(statement, expected):
    assert calls(in_function(statement)) == expected


def test_a_call_has_its_line_and_the_names_of_its_keywords():
    (call,) = in_function("\n    post(url, json=body,\n        **more)").calls
    assert (call.name, call.line, call.marks.split()) == ("post", 3, ["json", "**"])


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("KIT.append(given)", {("KIT", True)}),
        ("shed.KIT.extend(given)", {("shed.KIT", True)}),
        ("KIT[given] = 1", {("KIT", True)}),
        ("KIT[given].append(1)", {("KIT", True)}),
        ("KIT.setdefault(given, []).append(1)", {("KIT", True), ("KIT.setdefault", True)}),
        ("global KIT; KIT = given", {("KIT", False)}),
        ("global KIT; first, *KIT = given", {("KIT", False)}),
        ("self.kit = given", {("self.kit", False)}),
        ("KIT = given", set()),
        ("kit = []; kit.append(given)", set()),
        ("return KIT[given], KIT.get(given), KIT.index(given), sorted(KIT)", set()),
    ],
)
def test_writes(statement, expected):
    assert writes(in_function(statement)) == expected


@pytest.mark.parametrize(("statement", "target"), [("global KIT; KIT += given", "KIT"), ("self.kit |= 1", "self.kit")])
def test_an_augmented_assignment_adds(statement, target):
    assert (target, True) in writes(in_function(statement))


def test_a_comprehensions_variable_hides_no_global_from_the_rest_of_the_function():
    assert ("kit", True) in writes(in_function("names = [kit.name for kit in given]; kit.append(names)"))


def test_references_leave_out_locals_and_what_is_only_called():
    assert in_function("own = load(KIT, shed.saw); return own, given").references == ["KIT", "shed.saw"]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("given.append(1)", True),
        ("given.kit = 1", True),
        ("given[0] = 1", True),
        ("KIT.append(given)", False),
    ],
)
def test_whether_a_function_changes_its_arguments(statement, expected):
    assert in_function(statement).changes_arguments == expected


def test_a_dict_with_the_keys_of_a_tool_is_noted():
    source = """
        person = {"name": "Ada", "description": "A customer.", "age": 36}
        def tools():
            return [{"name": "saw", "description": "Cuts.", "parameters": {}}]
    """
    assert [line for each in definitions(source) for line in each.doings.tool_dicts] == [3]


@pytest.mark.parametrize("source", ["", NESTED, Path(toolint.__file__).with_name("api.py").read_text("utf-8")], ids=len)
def test_facts_come_back_from_json_with_their_types(source):
    before, gather = facts(source), partial(doings_of, Outline(dedent(source).removeprefix("\n"), "a.py"))
    unread = FileFacts.from_json(json.loads(json.dumps(before.as_json())), source, gather)
    expected = [(each.name, each.lines, each.calls, each.writes) for each in before.module.with_inner()]
    read = FileFacts.from_json(json.loads(json.dumps(before.as_json())), source, gather)
    assert (unread.gathered, read.gathered, read.imports) == (0, before.gathered, before.imports)
    for after in (unread, read):
        assert repr([(each.name, each.lines, each.calls, each.writes) for each in after.module.with_inner()]) == repr(
            expected
        )


def test_a_question_about_a_name_looks_only_into_the_bodies_that_spell_it():
    found = facts("def a():\n    KIT.append(1)\ndef b():\n    TOOLKIT.append(1)\ndef c():\n    return 1")
    assert [each.name for each, _ in found.writes_to("KIT")] == ["a"] and found.gathered == 1


@pytest.mark.parametrize(
    ("statement", "may_change"),
    [
        ("saw = 1", True),
        ("self.saw: int = 1", True),
        ("kit['top'].saw.append(1)", True),
        ("await self.saw.add(1)", True),
        ("self.axe, self.saw = pair", True),
        ("(self.axe, self.saw) = pair", True),
        ("axe = self.saw = 1", True),
        ("if given: saw += [1]", True),
        ("axe = 1; saw.clear()", True),
        ("return saw", False),
        ("print(self.saw)", False),
        ("total = 1 + saw", False),
    ],
)
def test_a_line_that_only_reads_a_name_is_ruled_out_without_parsing(statement, may_change):
    assert facts(f"async def work(given):\n    {statement}\n").lines_opening_with("saw") == [2] * may_change


def test_patterns_find_each_body_once_and_in_order():
    source = "def a():\n    two(); one()\n\ndef b():\n    pass\n\ndef c():\n    one()\n"
    found = facts(source).matching(r"one\(", r"two\(")
    assert [each.name for each in found if each.kind == "function"] == ["a", "c"]
