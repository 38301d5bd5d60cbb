import pytest

from indexes import index_of
from toolint.index.lookups import Symbol

SHED = {
    "shed/__init__.py": "from .racks import KIT as GEAR",
    "shed/racks.py": "KIT = []\ndef hang(tool): pass",
    "everything.py": "from shed.racks import *",
    "namesake.py": "KIT = []",
}
KIT = Symbol("shed/racks.py", "KIT")
# An import, and what the list is then called.
SPELLINGS = [
    ("from shed.racks import KIT", "KIT"),
    ("from shed.racks import KIT as things", "things"),
    ("from shed.racks import *", "KIT"),
    ("from everything import *", "KIT"),
    ("from everything import KIT", "KIT"),
    ("from shed import racks", "racks.KIT"),
    ("import shed.racks", "shed.racks.KIT"),
    ("import shed.racks as wall", "wall.KIT"),
    ("import shed", "shed.racks.KIT"),
]
REEXPORTED = [("from shed import GEAR", "GEAR"), ("import shed", "shed.GEAR")]
SEARCHED = SPELLINGS + REEXPORTED
OTHERS = [
    ("from namesake import KIT", "KIT"),
    ("import namesake", "namesake.KIT"),
    ("from vendor import KIT", "KIT"),
    ("KIT = []", "KIT"),
    ("", "KIT"),
]


def using(folder, source):
    return index_of(folder, SHED | {"use.py": source.encode()})


def writers(folder, source):
    found = using(folder, source).writers(KIT)
    return {(KIT, file, definition.name) for file, definition, _ in found}


def readers(folder, source):
    return {(symbol, file, definition.name) for symbol, file, definition in using(folder, source).readers({KIT})}


@pytest.mark.parametrize(("imports", "name"), SEARCHED)
def test_a_name_is_followed_to_its_definition(tmp_path, imports, name):
    index = using(tmp_path, imports)
    assert index.symbols("use.py", name) == index.symbols("use.py", f"{name}.append") == [KIT]


@pytest.mark.parametrize(("imports", "name"), OTHERS)
def test_a_namesake_is_another_symbol(tmp_path, imports, name):
    assert KIT not in using(tmp_path, imports).symbols("use.py", name)


def test_a_module_is_a_symbol_with_no_name(tmp_path):
    assert using(tmp_path, "from shed import racks").symbols("use.py", "racks") == [Symbol("shed/racks.py")]


def test_a_name_with_two_sources_has_both(tmp_path):
    index = using(tmp_path, "try:\n    from namesake import KIT\nexcept ImportError:\n    from shed.racks import KIT")
    assert sorted(index.symbols("use.py", "KIT")) == [Symbol("namesake.py", "KIT"), KIT]


CYCLE = {"a.py": "from b import *\nfrom c import *", "b.py": "from a import *", "c.py": "KIT = []"}


def test_a_cycle_of_imports_ends(tmp_path):
    assert index_of(tmp_path, CYCLE).symbols("a.py", "MISSING") == []


@pytest.mark.parametrize("order", [("b.py", "a.py"), (("a.py", "b.py"))], ids="-".join)
def test_an_answer_does_not_depend_on_earlier_questions(tmp_path, order):
    index = index_of(tmp_path, CYCLE)
    assert [index.symbols(file, "KIT") for file in order] == [[Symbol("c.py", "KIT")]] * 2


@pytest.mark.parametrize(("imports", "name"), SEARCHED)
def test_a_writer_is_found_however_it_spells_the_name(tmp_path, imports, name):
    assert writers(tmp_path, f"{imports}\ndef fill(): {name}.append(1)") == {(KIT, "use.py", "fill")}


@pytest.mark.parametrize(
    "change",
    [
        "racks.KIT = [1]",
        "racks.KIT += [1]",
        "racks.KIT[:0] = [1]",
        "(racks.KIT\n        .extend([1]))",
        "racks.KIT \\\n        .insert(0, 1)",
        ("(racks.KIT  # the shared one\n        .append(1))"),
        ("racks.KIT, other = [1], 2"),
        ("racks.KIT: list = [1]"),
    ],
)
def test_each_form_of_a_change_is_found(tmp_path, change):
    assert writers(tmp_path, f"from shed import racks\ndef fill():\n    {change}") == {(KIT, "use.py", "fill")}


@pytest.mark.parametrize(("imports", "name"), OTHERS)
def test_the_use_of_a_namesake_does_not_count(tmp_path, imports, name):
    source = f"{imports}\ndef fill(): {name}.append(1)"
    assert writers(tmp_path, source) == readers(tmp_path, source) == set()


@pytest.mark.parametrize("body", ["return KIT[0]", "KIT = []; KIT.append(1)", "return 'KIT.append(1)'"])
def test_a_read_a_local_and_a_string_are_no_change(tmp_path, body):
    assert writers(tmp_path, f"from shed.racks import KIT\ndef fill(): {body}") == set()


@pytest.mark.parametrize(("imports", "name"), SEARCHED)
def test_a_reader_is_found_however_it_spells_the_name(tmp_path, imports, name):
    source = f"{imports}\nFIRST = {name}[0]\ndef size(): return len({name})\ndef idle(): pass"
    assert readers(tmp_path, source) == {(KIT, "use.py", "FIRST"), (KIT, "use.py", "size")}


def test_an_import_alone_is_no_reading(tmp_path):
    assert readers(tmp_path, "from shed.racks import KIT\ndef size(KIT): return len(KIT)") == set()


def test_functions_are_found_by_name(tmp_path):
    index = using(tmp_path, "class A:\n    async def hang(self): pass\ndef hang_up(): return 'def hang(): pass'")
    assert [(file, each.line) for file, each in index.functions_named("hang")] == [("shed/racks.py", 2), ("use.py", 2)]


@pytest.mark.parametrize(("callee", "expected"), [("direct", True), ("indirect", True), ("own", False), ("len", False)])
def test_whether_a_call_adds_to_a_global(tmp_path, callee, expected):
    source = """
from shed.racks import KIT
def direct(): KIT.append(1)
def indirect(): direct()
def own(): copy = list(KIT); copy.append(1)
"""
    assert using(tmp_path, source).adds_to_globals("use.py", callee) == expected


def test_what_imports_reach(tmp_path):
    index = using(tmp_path, "import os\ndef late(): import everything\n# import namesake")
    assert index.reachable_from("use.py") == {"use.py", "everything.py", "shed/__init__.py", "shed/racks.py"}
    assert [file for file in index.every_file() if not index.is_imported(file)] == ["namesake.py", "use.py"]


def test_a_broken_file_has_a_fault_and_hides_no_other(tmp_path):
    files = {"bad.py": "x = 1\nKIT.append(", "good.py": "from shed.racks import KIT\nKIT.append(1)"}
    index = index_of(tmp_path, SHED | files)
    assert [file for file, _, _ in index.writers(KIT)] == ["good.py"]
    assert (index.fault_in("bad.py").span.line, index.fault_in("good.py")) == (2, None)
