"""A list that code which we did not run may add to proves no tool absent. One that nobody writes does."""

import pytest

import support
from shops import BOTH, shop

CALL = "'Call `issue_refund` to pay back.'"
NAMES = ["TOOLS", "ABILITIES", "_q", "LOG_LINES"]


def outcome(folder, files):
    """`error` if the tool is surely missing, `open` if the role has a Gap or the tool, and nothing is reported."""
    report = support.report(folder, files, select=["hidden-tool", "unknown-tool"])
    (role,) = (each for each in report.survey.roles if each.name == "a")
    found = [(each.rule, each.tool, each.severity.value) for each in report.findings]
    if role.is_complete and found == [("hidden-tool", "issue_refund", "error")]:
        return "error"
    return "open" if not found and (not role.is_complete or support.tool_names(role) == BOTH) else found


def with_global(hook, name="KIT", start="[find_order]", tools="{}", others=None):
    """The role is built from a global of store.py, by a function that nothing calls."""
    build = f"def build(): return Agent(name='a', instructions={CALL}, tools={tools.format('store.' + name)})"
    files = {
        "store.py": f"from shop_tools import find_order\n{name} = {start}",
        "hook.py": f"from shop_tools import issue_refund\n{hook}",
    }
    return shop(f"import store\n{build}", files | (others or {}))


def with_attribute(method, name="tools", after=""):
    source = f"""
class Desk:
    def __init__(self): self.{name} = [find_order]; self.notes = []
    def build(self): return Agent(name="a", instructions={CALL}, tools=self.{name})
    {method}
{after}
"""
    return shop(source)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("function", ["register_tools", "tidy_up"])
def test_a_global_that_a_hook_fills_is_a_gap_whatever_they_are_called(tmp_path, name, function):
    files = with_global(f"from store import {name}\ndef {function}(): {name}.append(issue_refund)", name)
    assert outcome(tmp_path, files) == "open"
    (gap,) = support.role(tmp_path, files, "a").gaps
    assert (gap.span.file, gap.span.line) == ("hook.py", 3)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("function", ["register_tools", "tidy_up"])
def test_a_global_that_nobody_writes_gives_the_error_whatever_they_are_called(tmp_path, name, function):
    files = with_global(f"from store import {name}\ndef {function}(): return len({name})", name)
    assert outcome(tmp_path, files) == "error"


WRITERS = {
    "extend": "import store\ndef hook(): store.KIT.extend([issue_refund])",
    "plus": "import store\ndef hook(): store.KIT += [issue_refund]",
    "slice": "import store\ndef hook(): store.KIT[:0] = [issue_refund]",
    "rebinding": "import store\ndef hook(): store.KIT = [issue_refund]",
    "unpacking": "import store\ndef hook(): store.KIT, ready = [issue_refund], True",
    "alias": "from store import KIT as mine\ndef hook(): mine.append(issue_refund)",
    "star": "from store import *\ndef hook(): KIT.append(issue_refund)",
    "renamed re-export": "from front import GEAR\ndef hook(): GEAR.append(issue_refund)",
    "late import": "def hook():\n    from store import KIT\n    KIT.append(issue_refund)",
    "method": "from store import KIT\nclass Plugin:\n    async def start(self): KIT.append(issue_refund)",
    "inner function": "from store import KIT\ndef outer():\n    def f(): KIT.append(issue_refund)\n    return f",
    "on import": "from store import KIT\nKIT.append(issue_refund)",
    "lambda": "import vendor\nfrom store import KIT\nvendor.on_start(lambda: KIT.append(issue_refund))",
    "local alias": "from store import KIT\ndef hook():\n    mine = KIT\n    mine.append(issue_refund)",
    "helper": "from store import KIT\ndef put(into): into.append(issue_refund)\ndef hook(): put(KIT)",
}


@pytest.mark.parametrize("way", WRITERS)
def test_each_way_to_write_a_global_opens_it(tmp_path, way):
    files = with_global(WRITERS[way], others={"front.py": "from store import KIT as GEAR"})
    assert outcome(tmp_path, files) == "open"


@pytest.mark.parametrize(
    "hook",
    [
        "KIT = []\ndef hook(): KIT.append(issue_refund)",
        "from store import KIT\ndef hook():\n    KIT = []\n    KIT.append(issue_refund)",
        "from store import KIT\ndef hook(KIT): KIT.append(issue_refund)",
        "from store import KIT\ndef hook():\n    mine = list(KIT)\n    mine.append(issue_refund)",
        "from store import KIT\ndef hook(): return KIT[0], [*KIT, issue_refund]",
        "from store import KIT\ndef hook(): return 'KIT.append(issue_refund)'  # KIT.append(issue_refund)",
    ],
    ids=["namesake", "local", "parameter", "copy", "read", "string"],
)
def test_a_look_alike_leaves_a_global_closed(tmp_path, hook):
    assert outcome(tmp_path, with_global(hook)) == "error"


@pytest.mark.parametrize(
    ("change", "expected"), [("KIT['pay'] = issue_refund", "open"), ("return KIT['find']", "error")]
)
def test_a_dict_of_tools(tmp_path, change, expected):
    hook = f"from store import KIT\ndef hook(): {change}"
    assert outcome(tmp_path, with_global(hook, start="{'find': find_order}", tools="list({}.values())")) == expected


@pytest.mark.parametrize(("change", "expected"), [("KIT.append(issue_refund)", "open"), ("return KIT[0]", "error")])
@pytest.mark.parametrize("build", ["agent = {}", "def build(): return {}\nagent = build()"], ids=["line", "call"])
def test_a_role_that_is_built_on_import_shares_the_list(tmp_path, build, change, expected):
    role = f"Agent(name='a', instructions={CALL}, tools=KIT)"
    assert outcome(tmp_path, shop(f"KIT = [find_order]\ndef hook(): {change}\n{build.format(role)}")) == expected


@pytest.mark.parametrize("start", ["", ("if __name__ == '__main__': main()")], ids=["uncalled", "main"])
def test_a_hook_that_a_library_calls_before_the_role_is_built(tmp_path, start):
    source = f"""
        import vendor
        KIT = [find_order]
        def hook(): KIT.append(issue_refund)
        def main():
            vendor.start(hook)
            return Agent(name="a", instructions={CALL}, tools=list(KIT))
        {start}
    """
    assert outcome(tmp_path, shop(source)) == "open"


def test_a_writer_that_has_run_leaves_no_gap(tmp_path):
    source = f"""
        KIT = []
        def enter(tool): KIT.append(tool)
        enter(find_order)
        def build(): return Agent(name="a", instructions={CALL}, tools=KIT)
    """
    assert outcome(tmp_path, shop(source)) == "error"


def test_a_writer_that_has_run_may_be_called_again_by_a_module_that_only_the_start_script_imports(tmp_path):
    registry = "[]\ndef enter(tool): KIT.append(tool)\nenter(find_order)"
    start = {"start.py": "import hook, uvicorn\nuvicorn.run('main:app')"}
    files = with_global("from store import enter\nenter(issue_refund)", start=registry, others=start)
    assert outcome(tmp_path, files) == "open"


def test_a_writer_that_has_run_may_be_called_again_by_a_hook(tmp_path):
    source = f"""
        KIT = []
        def enter(tool): KIT.append(tool)
        enter(find_order)
        def hook(): enter(issue_refund)
        def build(): return Agent(name="a", instructions={CALL}, tools=KIT)
    """
    assert outcome(tmp_path, shop(source)) == "open"


@pytest.mark.parametrize(
    ("other", "expected"),
    [("box.put(issue_refund)", "open"), ("return box.held", "error")],
)
def test_a_global_object_that_a_hook_fills(tmp_path, other, expected):
    adder = "def put(self, tool): self.held.append(tool)" if expected == "open" else "pass"
    source = f"""
        class Box:
            def __init__(self): self.held = [find_order]
            {adder}
        box = Box()
        def hook(): {other}
        def build(): return Agent(name="a", instructions={CALL}, tools=box.held)
    """
    assert outcome(tmp_path, shop(source)) == expected


def test_a_module_that_nothing_imports_enters_nothing(tmp_path):
    registry = "[]\ndef enter(tool): KIT.append(tool)\nenter(find_order)"
    assert outcome(tmp_path, with_global("from store import enter\nenter(issue_refund)", start=registry)) == "error"


def test_a_global_of_a_module_that_is_imported_late(tmp_path):
    files = with_global("from store import KIT\ndef hook(): KIT.append(issue_refund)")
    files["main.py"] = files["main.py"].replace("import store\ndef build():", "def build(): import store;")
    assert "import store;" in files["main.py"] and outcome(tmp_path, files) == "open"


def test_a_global_that_another_global_holds(tmp_path):
    hook = "from store import KIT\ndef hook(): KIT.append(issue_refund)"
    files = with_global(hook, start="[find_order]\nKIT_BY_ROLE = {'a': KIT}", tools="list({}_BY_ROLE['a'])")
    assert outcome(tmp_path, files) == "open"


def test_writers_that_run_in_turn_leave_no_gap(tmp_path):
    source = f"""
        KIT = []
        def first(): KIT.append(find_order)
        def second(): KIT.extend([])
        def main():
            first()
            second()
            return Agent(name="a", instructions={CALL}, tools=KIT)
    """
    assert outcome(tmp_path, shop(source)) == "error"


def test_other_callers_of_a_cache_do_not_open_it(tmp_path):
    source = f"""
        KNOWN = {{}}
        def kit_for(role):
            if role not in KNOWN: KNOWN[role] = [find_order]
            return KNOWN[role]
        def hook(): return kit_for("b")
        def build(): return Agent(name="a", instructions={CALL}, tools=kit_for("a"))
    """
    assert outcome(tmp_path, shop(source)) == "error"


@pytest.mark.parametrize("name", ["tools", "abilities", "_q"])
@pytest.mark.parametrize(
    "change", ["self.{}.append(tool)", "self.{} += [tool]", "self.{} = [tool]", "self.{}.insert(0, tool)"]
)
def test_an_attribute_that_an_uncalled_method_writes_is_a_gap_whatever_it_is_called(tmp_path, name, change):
    assert outcome(tmp_path, with_attribute(f"def tidy(self, tool): {change.format(name)}", name)) == "open"


@pytest.mark.parametrize("name", ["tools", "abilities", "_q"])
@pytest.mark.parametrize("body", ["return self.{}[0]", "self.notes.append(tool)", "return [*self.{}, tool]"])
def test_an_attribute_that_nobody_writes_gives_the_error_whatever_it_is_called(tmp_path, name, body):
    assert outcome(tmp_path, with_attribute(f"def add_tool(self, tool): {body.format(name)}", name)) == "error"


def test_a_method_of_a_subclass_opens_an_attribute(tmp_path):
    after = "class Front(Desk):\n    def tidy(self, tool): self.tools.append(tool)"
    assert outcome(tmp_path, with_attribute("", after=after)) == "open"


def test_a_method_of_another_class_does_not(tmp_path):
    after = "class Shed:\n    def tidy(self, tool): self.tools.append(tool)"
    assert outcome(tmp_path, with_attribute("", after=after)) == "error"


@pytest.mark.parametrize(("setter", "expected"), [("cls.active = link", ["list_rooms"]), ("pass", [])])
@pytest.mark.parametrize("owner", ["Link", "Link()"])
def test_a_tool_goes_on_past_class_state_that_is_set_at_run_time(tmp_path, setter, expected, owner):
    source = f"""
from agents import Agent, function_tool
class Link:
    active = None
    @classmethod
    def connect(cls, link): {setter}
@function_tool
def join_room(room: str) -> str:
    "Joins a room."
    if {owner}.active is None:
        return "Not connected."
    return "No such room. Call the `list_rooms` tool first."
Agent(name="a", tools=[join_room])
"""
    assert [each.tool for each in support.findings(tmp_path, {"main.py": source}, select=["unknown-tool"])] == expected


KEEPER = """
class Keeper:
    def __init__(self): self.link = None
    def close(self): self.link = None
    def connect(self): self.link = object()
    def get(self): return self.link
    {more}
keeper = Keeper()
"""


@pytest.mark.parametrize(
    ("hook", "more", "expected"),
    [
        ("def start(app): keeper.connect()", "", "open"),
        ("def stop(app): keeper.close()", "", "error"),
        ("def start(app): keeper.find()", "def find(self): self.link = 0; return self.link", "error"),
    ],
)
def test_a_start_up_hook_may_set_what_a_shared_object_lacks(tmp_path, hook, more, expected):
    tools = "[find_order, issue_refund] if keeper.get() else [find_order]"
    build = f"from store import keeper\ndef build(): return Agent(name='a', instructions={CALL}, tools={tools})"
    files = {"store.py": KEEPER.format(more=more), "hook.py": f"from store import keeper\n{hook}"}
    assert outcome(tmp_path, shop(build, files)) == expected


def test_a_name_is_numbered_only_if_it_is_known_to_be_taken(tmp_path):
    source = """
        from fastmcp import FastMCP
        import plugins
        server, taken = FastMCP("shop"), {*plugins.names()}
        for name in ("find", "pay", "find"):
            while name in taken:
                name += "_2"
            taken.add(name)
            server.tool(lambda: "done", name=name)
    """
    assert support.tool_names(support.role(tmp_path, {"main.py": source})) == ["find", "pay", "find_2"]


SHELF = """
import functools
from shop_tools import find_order
class Shelf:
    one = None
    def __init__(self): self.kit = [find_order]
    def add(self, tool): self.kit.append(tool)
    def count(self): return len(self.kit)
    @classmethod
    def get(cls):
        if cls.one is None: cls.one = cls()
        return cls.one
_made, _late = Shelf(), None
def made(): return _made
def late():
    global _late
    if _late is None: _late = Shelf()
    return _late
@functools.cache
def cached(): return Shelf()
def fresh(): return Shelf()
"""


@pytest.mark.parametrize("getter", ["made", "late", "cached", "Shelf.get"])
@pytest.mark.parametrize(
    ("use", "expected"),
    [("{}().add(issue_refund)", "open"), ("shelf = {}(); shelf.add(issue_refund)", "open"), ("{}().count()", "error")],
)
def test_a_hook_may_fill_an_object_that_a_function_shares(tmp_path, getter, use, expected):
    hook = f"from store import {getter.partition('.')[0]}\ndef hook(): {use.format(getter)}"
    files = with_global(hook, getter, tools="{}().kit", others={"store.py": SHELF})
    assert outcome(tmp_path, files) == expected


def test_a_function_that_gives_a_new_object_each_time_shares_nothing(tmp_path):
    hook = "from store import fresh\ndef hook(): fresh().add(issue_refund)"
    assert outcome(tmp_path, with_global(hook, "fresh", tools="{}().kit", others={"store.py": SHELF})) == "error"


@pytest.mark.parametrize(("value", "expected"), [("True", "open"), ("ask()", "open"), ("False", "error")])
def test_a_hook_may_turn_a_flag_on(tmp_path, value, expected):
    hook, tools = f"import store\ndef hook(): store.READY = {value}", "[find_order] + ([issue_refund] if {} else [])"
    assert outcome(tmp_path, with_global(hook, "READY", "False", tools)) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("vendor.discover(kit.append)", "open"),
        ("vendor.discover(lambda found: kit.append(found))", "open"),
        ("vendor.Thread(target=load).start()", "open"),
        ("vendor.Loader(kit).install()", "open"),
        ("vendor.merge({'tools': kit}, vendor.extras)", "open"),
        ("vendor.discover(lambda found: print(kit))", "error"),
        ("vendor.Loader(kit).describe()", "error"),
        ("vendor.Cache().update({'tools': kit}, 60)", "error"),
    ],
)
def test_a_library_may_change_a_list_through_what_it_is_handed(tmp_path, call, expected):
    source = f"""
        import vendor
        def build():
            kit = [find_order]
            def load(): kit.append(issue_refund)
            {call}
            return Agent(name="a", instructions={CALL}, tools=kit)
    """
    assert outcome(tmp_path, shop(source)) == expected


@pytest.mark.parametrize("tidy", ["yield\n    kit.clear()", "try: yield\n    finally: kit.remove(issue_refund)"])
def test_a_context_manager_tidies_up_only_after_its_block(tmp_path, tidy):
    source = f"""
import contextlib
kit = [find_order]
@contextlib.contextmanager
def with_refunds():
    kit.append(issue_refund)
    {tidy}
with with_refunds():
    Agent(name="a", instructions={CALL}, tools=list(kit))
"""
    assert outcome(tmp_path, shop(source)) == "open"


@pytest.mark.parametrize(("more", "expected"), [("vendor.options()", "open"), ("{'depth': 1}", "error")])
def test_unknown_options_may_turn_on_what_is_off_by_default(tmp_path, more, expected):
    source = f"""
        import vendor
        options = {{"refunds": False, **{more}}}
        Agent(name="a", instructions={CALL}, tools=[find_order] + ([issue_refund] if options["refunds"] else []))
    """
    assert outcome(tmp_path, shop(source)) == expected
