import pytest

from sources import argument_texts, reader, results, signatures, tool
from support import findings, prompt, role, tool_names
from toolint.analysis.mentions import Judge, Vocabulary
from toolint.model import TRUE, Exposure, RoleKind, Scope

SHARED = '''
    import os, vendor
    from typing import Annotated
    from pydantic import Field
    def find(query: Annotated[str, "Words."], ctx: Context, limit: int = 5):
        """Finds.

        Args:
            limit: At most.
        """
        if not query:
            raise ValueError("Give a query.")
        if limit > 9:
            raise ToolError("Ask for less.")
        return "Nothing was found."
    def ping(): ...
'''
fast = reader(f"""
    from fastmcp import Context, FastMCP
    from fastmcp.dependencies import Depends
    from fastmcp.exceptions import ToolError
    from fastmcp.server import middleware, transforms
    from fastmcp.tools import Tool
    from fastmcp.tools.tool_transform import ArgTransform
    {SHARED}
    s = FastMCP("s")
    child = FastMCP("child")
    child.tool(ping, tags={{"admin"}})
""")
sdk_1 = reader(f"""
    from mcp.server.fastmcp import Context, FastMCP as Server
    from mcp.server.fastmcp.exceptions import ToolError
    {SHARED}""")
sdk_2 = reader(f"""
    from mcp.server.mcpserver import Context, MCPServer as Server
    from mcp.server.mcpserver.exceptions import ToolError
    {SHARED}""")
low_level = reader("""
    import vendor
    from mcp import types
    from mcp.server import Server
    SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]}
    def answer(name):
        if name == "find":
            return [types.TextContent(type="text", text="Nothing was found.")]
        raise ValueError("Try again later.")
""")
FIND = "find(query*, limit)"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("s.tool(find)", FIND),
        ("s.tool('a b')(ping)", "a b()"),
        ("s.tool(name='p')(ping)", "p()"),
        ("s.add_tool(Tool.from_function(ping, name='p'))", "p()"),
        ("@s.tool\ndef f(x, db=Depends(ping)): ...", "f(x*)"),
        ("s.tool(find, exclude_args=['limit'])", "find(query*)"),
        ("s.tool(ping, enabled=False)", ""),
        ("if os.getenv('X'): s.tool(ping)", "ping()?"),
        ("s.resource('a://b')(ping); s.prompt(find)", ""),
        ("s.mount(child)", "ping()"),
        ("s.mount(child, 'ns')", "ns_ping()"),
        ("s.mount('ns', child)", "ns_ping()"),
        ("s.mount(child, namespace='ns', tool_names={'ping': 'new'})", "ns_new()"),
        ("s.mount(child, 'ns'); s.disable(names={'ns_ping'})", ""),
        ("s.tool(find); s.tool(ping); s.disable(names={'ping'})", FIND),
        ("s.tool(find, tags={'a'}); s.tool(ping); s.enable(tags={'a'}, only=True)", FIND),
        ("s.tool(ping); s.disable(names={'ping'}); s.enable(names={'ping'})", "ping()"),
        ("s.tool(ping); s.remove_tool('ping')", ""),
        ("s.tool(ping); s.remove_tool('ping'); s.tool(find, name='ping')", "ping(query*, limit)"),
        ("s.tool(ping); s.disable(names={'ping'}, components={'prompt'})", "ping()"),
        ("s.tool(ping); s.disable(names={'ping'}); s.enable(keys={'tool:ping@'})", "ping()"),
        (
            "s.add_tool(Tool.from_tool(find, name='f', transform_args="
            "{'query': ArgTransform(name='q'), 'limit': ArgTransform(hide=True)}))",
            "f(q*)",
        ),
        ("s.add_transform(transforms.ResourcesAsTools(s))", "list_resources() read_resource(uri*)"),
        ("s.add_transform(transforms.PromptsAsTools(s))", "list_prompts() get_prompt(name*, arguments)"),
        ("s.tool(ping); s.add_transform(transforms.Namespace('n'))", "n_ping()"),
    ],
)
def test_fastmcp_tools(tmp_path, source, expected):
    role = fast(tmp_path, source, "s")
    assert (signatures(role), role.is_complete, role.kind) == (expected, bool(expected), RoleKind.SERVER)


@pytest.mark.parametrize(
    "source",
    [
        "vendor.register(s)",
        "s.mount(vendor.server)",
        "s.mount(child, os.environ['N'])",
        "s.mount(child, **vendor.options())",
        "s.mount(child, tool_names=vendor.NAMES)",
        "s.mount(child, tool_names={'ping': os.environ['N']})",
        "s.mount(FastMCP.as_proxy('server.py'))",
        "s.tool(ping, name=os.environ['N'])",
        "s.tool(ping, **vendor.options())",
        "s.add_tool(vendor.tool)",
        "for f in vendor.functions(): s.tool(f)",
        "s.add_provider(vendor.Provider())",
        "from fastmcp.server.providers import SkillProvider\nclass P(SkillProvider): ...\ns.add_provider(P())",
        "import importlib\nimportlib.import_module(vendor.name())",
        "s.add_transform(vendor.Transform())",
        "class M(middleware.Middleware):\n    def on_list_tools(self, c, n): ...\ns.add_middleware(M())",
    ],
)
def test_what_is_unknown_leaves_a_gap(tmp_path, source):
    assert not fast(tmp_path, source, "s").is_complete


@pytest.mark.parametrize(
    "source",
    [
        "from fastmcp.server.providers import skills\ns.add_provider(skills.SkillsDirectoryProvider(roots=['skills']))",
        "import importlib\nname, _, _ = os.getenv('STORE', '').strip().partition(':')\nimportlib.import_module(name)",
    ],
)
def test_what_brings_no_tools_by_default_leaves_no_gap(tmp_path, source):
    role = fast(tmp_path, f"s.tool(ping)\n{source}", "s")
    assert (signatures(role), role.is_complete) == ("ping()", True)


def test_unknown_server_options_hide_no_registered_tool(tmp_path):
    role = fast(tmp_path, "FastMCP('t', **vendor.options()).tool(find)", "t")
    assert (signatures(role), role.is_complete) == (FIND, False)
    assert argument_texts(role, "find")["limit"] == "At most."


def test_a_standalone_tool_decorator_on_one_branch(tmp_path):
    source = "from fastmcp.tools import tool\nif os.getenv('X'): tool(ping, description='Pings.')\ns.add_tool(ping)"
    assert signatures(fast(tmp_path, source, "s")) == "ping()"


def test_a_search_transform_defers_what_is_not_pinned(tmp_path):
    source = "s.tool(find); s.tool(ping); s.add_transform(transforms.BM25SearchTransform(always_visible=['ping']))"
    offers = fast(tmp_path, source, "s").offers
    assert [o.tool.name for o in offers if o.exposure is Exposure.VISIBLE] == ["ping", "search_tools", "call_tool"]


@pytest.mark.parametrize(
    ("doc", "expected"),
    [
        ("Sum.\n\nReturns:\n    Y.\n\nAfter.", "Sum."),
        ("Sum.\n\nRules:\n    Be brief.\n\nArgs:\n    x: X.", "Sum.\n\nRules:\n    Be brief."),
        ("Sum.\nArgs:\n    x: X.", "Sum.\nArgs:\n    x: X."),
        ("Sum.\n\nExample:\n    f(1)", "Sum."),
        ("Sum.\n\n:param x: X.", "Sum."),
    ],
)
def test_fastmcp_cuts_a_docstring_at_known_headings_only(tmp_path, doc, expected):
    assert tool(fast(tmp_path, f'@s.tool\ndef f(x):\n    """\n{doc}"""', "s"), "f").description.flat == expected


@pytest.mark.parametrize(
    ("read", "options", "is_sent"),
    [(fast, "", True), (fast, "mask_error_details=True", False), (sdk_1, "", True), (sdk_2, "", False)],
)
def test_whether_a_plain_exception_reaches_the_model(tmp_path, read, options, is_sent):
    role = read(tmp_path, f"{'FastMCP' if read is fast else 'Server'}('t', {options}).tool()(find)", "t")
    assert results(role, "find") == {"Nothing was found.", "Ask for less.", *["Give a query."] * is_sent}


@pytest.mark.parametrize("registration", ["s.tool(find)", "s.add_tool(Tool.from_function(find))"])
@pytest.mark.parametrize(
    ("pin", "is_whole"), [("==2.12.4", True), (">=2,<3", True), ("==3.2.3", True), ("==3.2.4", False), (">=2", False)]
)
def test_older_fastmcp_sends_the_whole_docstring(tmp_path, registration, pin, is_whole):
    (tmp_path / "requirements.txt").write_text(f"fastmcp{pin}\n")
    role = fast(tmp_path, registration, "s")
    assert ("Args:" in tool(role, "find").description.flat) == is_whole
    assert argument_texts(role, "find")["limit"] == (None if is_whole else "At most.")


def test_fastmcp_argument_texts(tmp_path):
    assert argument_texts(fast(tmp_path, "s.tool(find)", "s"), "find") == {"query": "Words.", "limit": "At most."}


@pytest.mark.parametrize("read", [sdk_1, sdk_2])
def test_the_sdk_sends_the_raw_docstring(tmp_path, read):
    role = read(tmp_path, "s = Server('s', instructions='Hi.'); s.tool()(find); s.add_tool(ping, 'p', 'T', 'Pings.')")
    assert (signatures(role), prompt(role)) == (f"{FIND} p()", "Hi.")
    assert "\n    Args:\n" in tool(role, "find").description.flat
    assert argument_texts(role, "find") == {"query": None, "limit": None}
    assert tool(role, "p").description.flat == "Pings."


MOUNTED = '''
    inner = FastMCP("inner", instructions="Call the `a_b_look_up` tool, the `find` tool and the `look_upp` tool.")
    @inner.tool
    def look_up():
        """Call the `a_ping` tool first."""
    child.mount(inner, "b")
    s.mount(child, "a")
    s.tool(find)
'''


def test_a_mounted_server_is_a_role_that_may_use_the_names_of_its_hosts(tmp_path):
    inner, host = (fast(tmp_path, MOUNTED, name) for name in ("inner", "s"))
    assert (tool_names(inner), tool_names(host)) == (["look_up"], ["find", "a_ping", "a_b_look_up"])
    mentions = Judge(inner, Vocabulary(Scope("", (inner, host)), frozenset())).mentions()
    assert [mention.name for mention in mentions] == ["look_upp"]


def test_only_the_outermost_host_answers_for_a_definition(tmp_path):
    roles = [fast(tmp_path, MOUNTED, name) for name in ("inner", "child", "s")]
    judged = [offer.tool.name for role in roles for offer in role.offers if not offer.tool.builtin]
    assert judged == ["find", "a_ping", "a_b_look_up"]


def test_a_mounted_server_shares_the_gaps_of_its_host(tmp_path):
    assert fast(tmp_path, "s.mount(child)", "child").is_complete
    assert not fast(tmp_path, "s.mount(child); s.mount(vendor.server)", "child").is_complete


def test_servers_that_mount_each_other_leave_a_gap(tmp_path):
    assert not fast(tmp_path, "s.mount(child, 'a'); child.mount(s, 'b')", "s").is_complete


def test_low_level_1(tmp_path):
    source = """
        s = Server("s")
        @s.list_tools()
        async def listing():
            return [types.Tool(name=name, description="D.", inputSchema=SCHEMA) for name in ("find", "drop")]
        @s.call_tool()
        async def call(name, arguments):
            return answer(name)
    """
    role = low_level(tmp_path, source)
    assert (signatures(role), role.is_complete) == ("find(q*) drop(q*)", True)
    assert (results(role, "find"), results(role, "drop")) == ({"Nothing was found."}, {"Try again later."})


def test_low_level_2(tmp_path):
    source = """
        async def listing(ctx, params):
            return types.ListToolsResult(tools=[types.Tool(name=n, input_schema=SCHEMA) for n in ("find", "drop")])
        async def call(ctx, params):
            return types.CallToolResult(content=answer(params.name))
        s = Server("s", instructions="Hi.", on_list_tools=listing, on_call_tool=call)
    """
    role = low_level(tmp_path, source)
    assert (signatures(role), role.is_complete, prompt(role)) == ("find(q*) drop(q*)", True, "Hi.")
    assert (results(role, "find"), results(role, "drop")) == ({"Nothing was found."}, set())


@pytest.mark.parametrize("options", ["", "on_list_tools=vendor.listing", "on_list_tools=lambda c, p: vendor.tools()"])
def test_an_unknown_low_level_listing_leaves_a_gap(tmp_path, options):
    assert not low_level(tmp_path, f"s = Server('s', {options})").is_complete


def test_the_sdk_lists_variadics_as_required_arguments(tmp_path):
    source = "from mcp.server.mcpserver import MCPServer\n@MCPServer('s').tool()\ndef label(text, *more, **styles): ..."
    assert signatures(reader("")(tmp_path, source)) == "label(text*, more*, styles*)"


@pytest.mark.parametrize(
    ("sentence", "more", "severity"),
    [
        ("Then call the post_invoice tool.", "", "error"),
        ("Then call post_invoice.", "", "warning"),
        ("Then call the post_invoice tool.", "def post_invoice(): ...", "warning"),
        ("Then call the post_invoice tool.", "s.mount(vendor.server)", "warning"),
        ("Then call the read_file tool.", "", "warning"),
        ("Then call the AskUserQuestion tool.", "", "warning"),
        ("Then call the post_invoice tool of the accounts server.", "", None),
        ("Then call the post_invoice tool, if available.", "", None),
    ],
)
def test_an_order_for_a_tool_unlike_the_servers_own(tmp_path, sentence, more, severity):
    source = f"""import vendor
from fastmcp import FastMCP
s = FastMCP("s")
@s.tool
def ping_depot(): "Says whether a depot answers. {sentence}"
{more}"""
    found = findings(tmp_path, {"s.py": source}, select=["unknown-tool"])
    assert [str(each.severity) for each in found] == ([severity] if severity else [])


@pytest.mark.parametrize("provider", ["child", "providers.FastMCPProvider(child)"])
def test_a_server_that_is_added_as_a_provider_is_mounted(tmp_path, provider):
    source = f"from fastmcp.server import providers\ns.add_provider({provider}, namespace='net')"
    role = fast(tmp_path, source, "s")
    assert (tool_names(role), role.is_complete) == (["net_ping"], True)


def test_a_hint_that_a_decorator_adds_only_with_its_tool(tmp_path):
    source = """
        import os
        from fastmcp import FastMCP
        s = FastMCP("s")
        def hinted(function):
            if os.getenv("DOCS"):
                function.__doc__ += " Call search_docs first."
            return function
        @s.tool
        @hinted
        def ping_depot(): "Says whether a depot answers."
        if os.getenv("{}"):
            @s.tool
            def search_docs(query: str): "Finds pages of the manual."
    """
    found = [findings(tmp_path, {"s.py": source.format(key)}, select=["hidden-tool"]) for key in ("DOCS", "OTHER")]
    assert list(map(len, found)) == [0, 1]


def test_a_bare_object_is_true_and_not_none(tmp_path):
    role = fast(tmp_path, "stand_in = object()\nif stand_in and stand_in is not None: s.tool(ping)", "s")
    assert [offer.when for offer in role.offers] == [TRUE]


@pytest.mark.parametrize(
    ("versions", "listed", "is_clash"),
    [
        (('"1.9"', '"1.10"'), ["second"], False),
        (("2", "1"), ["first"], False),
        (('"spring"', "vendor.VERSION"), ["first", "second"], False),
        (('"1"', '"1"'), ["first", "second"], True),
        (("None", "None"), ["first", "second"], True),
    ],
)
def test_only_the_highest_version_of_a_tool_is_listed(tmp_path, versions, listed, is_clash):
    source = "import vendor\nfrom fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
    for name, version in zip(("first", "second"), versions, strict=True):
        source += f"@mcp.tool(name='pay', version={version}, description={name!r})\ndef {name}(): ...\n"
    files = {"server.py": source}
    assert [offer.tool.description.flat for offer in role(tmp_path, files).offers] == listed
    assert bool(findings(tmp_path, files, select=["duplicate-tool"])) == is_clash
