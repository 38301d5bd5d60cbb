import pytest

import support
from shops import BOTH, code, conditions, offered, shop, verdicts

CALL = "'Call `issue_refund` to pay back.'"
ERROR, WARNING = [("hidden-tool", "issue_refund", "error")], [("hidden-tool", "issue_refund", "warning")]
BUILD = code("def build(name, tools):\n    return Agent(name=name, instructions='Help.', tools=tools)")


def tools_by_role(folder, files):
    return sorted((role.name, support.tool_names(role), role.is_complete) for role in support.roles(folder, files))


@pytest.mark.parametrize(
    "imports", ["from kit import build", "from kit import build as make", "import kit", "from kit import *"]
)
def test_a_builder_gets_each_callers_arguments(tmp_path, imports):
    build = {"import kit": "kit.build", "from kit import build as make": "make"}.get(imports, "build")
    caller = f"""{imports}
from shop_tools import find_order, issue_refund
def one(): return {build}('a', [find_order])
def two(): return {build}('b', [issue_refund])
"""
    found = tools_by_role(tmp_path, shop("", {"kit.py": BUILD, "use.py": caller}))
    assert found == [("a", ["find_order"], True), ("b", ["issue_refund"], True)]


def test_an_uncalled_builder_has_unknown_tools(tmp_path):
    assert not support.role(tmp_path, {"kit.py": BUILD}).is_complete


@pytest.mark.parametrize("default", ["None", "()", "[find_order]"])
def test_a_default_does_not_close_an_uncalled_builders_tools(tmp_path, default):
    files = shop(f"def build(tools={default}): return Agent(name='a', instructions={CALL}, tools=tools or [])")
    assert not support.role(tmp_path, files).is_complete


def test_unknown_rest_arguments_are_a_gap(tmp_path):
    files = shop("def build(*more): return Agent(name='a', tools=[find_order, *more])")
    assert not support.role(tmp_path, files).is_complete


def test_each_subclass_has_its_own_role(tmp_path):
    base = code("""
        class Base:
            def tools(self): raise NotImplementedError
            def build(self): return Agent(name=self.name, tools=self.tools())
    """)
    subclasses = """
        from base import Base
        from shop_tools import *
        class A(Base):
            name = "a"
            def tools(self): return [find_order]
        A()
        class B(A):
            name = "b"
            def tools(self): return [*super().tools(), issue_refund]
        class C(Base):
            name = "c"
            def tools(self): return []
    """
    found = tools_by_role(tmp_path, shop("", {"base.py": base, "kinds.py": subclasses}))
    assert found == [("a", ["find_order"], True), ("b", BOTH, True), ("c", [], True)]


def test_a_subclass_of_the_librarys_agent_is_a_role(tmp_path):
    source = "class Clerk(Agent):\n def __init__(self): super().__init__(name='a', tools=[find_order])"
    assert offered(tmp_path, shop(source)) == ["find_order"]


@pytest.mark.parametrize("change", ["self.tools.append(tool)", "self.tools = [*self.tools, tool]"])
def test_a_method_that_we_never_saw_called_may_have_added_tools(tmp_path, change):
    files = shop(f"""
        class Desk:
            def __init__(self): self.tools = [find_order]
            def add(self, tool): {change}
            def build(self): return Agent(name="a", instructions={CALL}, tools=self.tools)
    """)
    assert verdicts(tmp_path, files) != ERROR


def test_a_later_change_in_another_module_counts(tmp_path):
    more = "from main import agent\nfrom shop_tools import issue_refund\nagent.tools.append(issue_refund)"
    assert offered(tmp_path, shop("agent = Agent(name='a', tools=[find_order])", {"wire.py": more})) == BOTH


def test_a_later_change_in_an_uncalled_function_counts(tmp_path):
    files = shop(f"""
        agent = Agent(name="a", instructions={CALL}, tools=[find_order])
        async def startup(): agent.tools.append(issue_refund)
    """)
    assert verdicts(tmp_path, files) == []


@pytest.mark.parametrize(
    ("text_test", "tool_test", "expected"),
    [
        ("True", "os.getenv('KEY')", ERROR),
        ("'KEY' in os.environ", "bool(os.environ.get('KEY'))", []),
        ("os.getenv('OTHER')", "os.getenv('KEY')", ERROR),
        ("first", "first", []),
        ("first", "second", WARNING),
        ("True", "first", ERROR),
        ("vendor.one()", "vendor.two()", []),
    ],
)
def test_the_kind_of_condition_sets_the_severity(tmp_path, text_test, tool_test, expected):
    files = shop(f"""
        import vendor
        def build(first, second):
            tools = [find_order, issue_refund] if {tool_test} else [find_order]
            return Agent(name="a", instructions={CALL} if {text_test} else "Help.", tools=tools)
    """)
    assert verdicts(tmp_path, files) == expected


@pytest.mark.parametrize(
    "guard",
    [
        "if not key: sys.exit(1)",
        "if not key: raise SystemExit('no key')",
        "if key is None: raise RuntimeError",
        "assert key",
        "os.environ['KEY']",
        "import checks",
        "if not key: return",
    ],
)
def test_a_start_up_guard_makes_no_tool_conditional(tmp_path, guard):
    source = f"""
        def main():
            key = os.getenv("KEY")
            {guard}
            Agent(name="a", instructions={CALL}, tools=[find_order, issue_refund] if key else [find_order])
        if __name__ == "__main__":
            main()
    """
    role = support.role(tmp_path, shop(source, {"checks.py": "import os\nif not os.getenv('KEY'): exit(1)"}))
    assert (support.tool_names(role), conditions(role)) == (BOTH, {})


TABLE = "TOOLS = {'buyer': [find_order], 'payer': [issue_refund]}\ndef build(kind):\n    return "


@pytest.mark.parametrize("lookup", ["TOOLS[kind]", "TOOLS.get(kind, [])"])
def test_an_unknown_key_gives_a_role_for_each_key(tmp_path, lookup):
    files = shop(TABLE + f"Agent(name=f'{{kind}}_desk', instructions=f'You are the {{kind}}.', tools={lookup})")
    found = {role.name: (support.prompt(role), support.tool_names(role)) for role in support.roles(tmp_path, files)}
    assert found["buyer_desk"] == ("You are the buyer.", ["find_order"])
    assert found["payer_desk"] == ("You are the payer.", ["issue_refund"])


def test_the_key_also_picks_the_prompt_file(tmp_path):
    files = shop(TABLE + "Agent(name=kind, instructions=open(f'texts/{kind}.md').read(), tools=TOOLS[kind])")
    files |= dict.fromkeys(("texts/buyer.md", "texts/payer.md", "texts/notes.md"), CALL)
    found = support.findings(tmp_path, files, select=["hidden-tool"])
    assert [(each.span.file, each.roles) for each in found] == [("texts/buyer.md", ("buyer",))]


@pytest.mark.parametrize(
    "change", [".append(issue_refund)", ".extend([issue_refund])", " += [issue_refund]", " = [issue_refund]"]
)
def test_every_way_to_add_tools_later_counts(tmp_path, change):
    more = f"from main import agent\nfrom shop_tools import issue_refund\ndef startup():\n    agent.tools{change}"
    files = shop(f"agent = Agent(name='a', instructions={CALL}, tools=[find_order])", {"wire.py": more})
    assert verdicts(tmp_path, files) == []


REGISTRY = "TOOLS = []\ndef register(tool):\n    TOOLS.append(tool)\n    return tool"


@pytest.mark.parametrize("use", ["register(issue_refund)", "TOOLS.append(issue_refund)"])
def test_a_registry_that_the_start_script_fills_is_not_taken_for_empty(tmp_path, use):
    files = shop(f"from registry import TOOLS\nagent = Agent(name='a', instructions={CALL}, tools=TOOLS)")
    files["registry.py"] = REGISTRY
    files["billing.py"] = f"from registry import TOOLS, register\nfrom shop_tools import issue_refund\n{use}"
    files["start.py"] = "import billing\nfrom main import agent"
    assert verdicts(tmp_path, files) == []


def test_a_list_that_an_uncalled_function_fills_is_not_taken_for_empty(tmp_path):
    files = shop(f"""
        EXTRA = []
        def startup(): EXTRA.append(issue_refund)
        def build(): return Agent(name="a", instructions={CALL}, tools=[find_order, *EXTRA])
    """)
    assert verdicts(tmp_path, files) == []


def test_a_global_that_an_uncalled_function_sets_is_not_taken_for_empty(tmp_path):
    files = shop(f"""
        extra = []
        async def startup():
            global extra
            extra = await vendor.load()
        def build(): return Agent(name="a", instructions={CALL}, tools=[find_order, *extra])
    """)
    assert verdicts(tmp_path, files) == []


def test_a_list_that_an_uncalled_method_fills_is_not_taken_for_empty(tmp_path):
    files = shop(f"""
        class Desk:
            def __init__(self): self.tools = []
            async def connect(self): self.tools = [issue_refund]
            def build(self): return Agent(name="a", instructions={CALL}, tools=self.tools)
    """)
    assert verdicts(tmp_path, files) == []


def test_a_server_gets_tools_from_modules_that_it_never_imports(tmp_path):
    files = {
        "app.py": "from fastmcp import FastMCP\nmcp = FastMCP('s')",
        "orders.py": "def register(server):\n    @server.tool()\n    def find_order(): pass",
        "start.py": "from app import mcp\nimport orders\norders.register(mcp)\nmcp.run()",
    }
    assert offered(tmp_path, files) == ["find_order"]
