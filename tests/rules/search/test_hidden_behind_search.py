import json

import pytest

from support import findings, role, run, spelling

RULES = ["deferred-tool", "evicted-tool"]
NAMES = ["search_tools", "read_file", "read_minutes", "book_room", "order_lunch"]
TOOLS = json.dumps({"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]})


def declared(text, search="", **others):
    config = '[[role]]\nname = "clerk"\nprompts = ["clerk.md"]\ntools = ["tools.json"]\n'
    config += f'[role.search]\ntool = "search_tools"\npinned = ["read_file"]\n{search}'
    return {"toolint.toml": config, "tools.json": TOOLS, "clerk.md": text, **others}


def found(folder, files):
    return [(each.rule, each.severity, each.tool) for each in findings(folder, files, select=RULES)]


@pytest.mark.parametrize(
    "text",
    [
        "Call `read_minutes` before you answer.",
        "Use search_tools only when no listed tool fits. Begin with read_minutes.",
        "Most tools are not loaded, so call search_tools for more.\n\nBe brief.\n\nCall `read_minutes`.",
        "Call search_tools to load more tools. You are the clerk. Call `read_minutes`.",
        "没有合适的工具时才使用search_tools。先调用read_minutes。",
    ],
)
def test_an_order_to_call_a_deferred_tool(tmp_path, text):
    assert found(tmp_path, declared(text)) == [("deferred-tool", "error", "read_minutes")]


@pytest.mark.parametrize(
    "text",
    [
        "Call `read_file` first.",
        "Load read_minutes with search_tools, then call read_minutes.",
        "Before you call any tool that is not listed, load it with search_tools.\n\nCall `read_minutes`.",
        "These come through search_tools:\n- `read_minutes`: use it for the past\n- `book_room`",
        "调用任何工具之前，先用search_tools加载它。\n\n调用read_minutes。",
        "Antes de usar una herramienta, cárgala con search_tools.\n\nLlama a `read_minutes`.",
        "Never call `read_minutes`.",
    ],
)
def test_near_misses(tmp_path, text):
    assert found(tmp_path, declared(text)) == []


def anthropic(*more):
    tools = [{"name": "read_minutes", "input_schema": {}, "defer_loading": True}, *more]
    body = {"model": "claude-sonnet-4-5", "system": "Call `read_minutes`.", "messages": [], "tools": tools}
    return {"request.json": json.dumps(body)}


def test_a_hosted_search_is_recognised(tmp_path):
    files = anthropic({"type": "tool_search_tool_regex_20251119", "name": "tool_search_tool_regex"})
    policy = role(tmp_path, files).search
    assert (policy.host, policy.matcher, policy.loads) == ("Anthropic", "regex", 5)
    assert found(tmp_path, files) == [("deferred-tool", "error", "read_minutes")]


@pytest.mark.parametrize(("more", "count"), [("", 1), (", ToolSearchTool()", 0), (", *vendor.more()", 0)])
def test_a_listed_tool_needs_only_a_way_to_load_it(tmp_path, more, count):
    source = f"""
        import vendor
        from agents import Agent, ToolSearchTool, function_tool
        @function_tool(defer_loading=True)
        def read_minutes(): pass
        Agent(name="a", instructions="Call `read_minutes`.", tools=[read_minutes{more}])
    """
    assert len(found(tmp_path, {"app.py": source})) == count


def test_fastmcp_sets_its_own_policy(tmp_path):
    source = """
        from fastmcp import FastMCP
        from fastmcp.server.transforms.search import BM25SearchTransform
        mcp = FastMCP("s", transforms=[BM25SearchTransform(max_results=3)])
        @mcp.tool
        def read_minutes(): pass
    """
    policy = role(tmp_path, {"app.py": source}).search
    assert (policy.tools, policy.matcher, policy.loads) == (("search_tools", "call_tool"), "bm25", 3)


@pytest.mark.parametrize(
    ("search", "severities"),
    [
        ('keeps = 2\nevicted-call = "fails"', ["error"]),
        ("keeps = 2", ["warning"]),
        ('keeps = 2\nevicted-call = "runs"', []),
        ('keeps = 3\nevicted-call = "fails"', []),
        ('evicted-call = "fails"', []),
    ],
)
def test_eviction(tmp_path, search, severities):
    assert [severity for _, severity, _ in found(tmp_path, declared("Help.", search))] == severities


DISPATCHER = """
import cachetools, collections
class Desk:
    def __init__(self):
        self.{cache} = {made}
    def run(self, {key}, arguments):
        if {key} not in self.{cache}:
            {refusal}
        {then}
    def load(self, {key}):
        self.{cache}[{key}] = TOOLS[{key}]
        {trim}
def perform(which, arguments):
    return TOOLS[which](arguments)
"""
EVICTING = {
    "made": "{}",
    "refusal": "raise KeyError(KEY)",
    "then": "return TOOLS[KEY](**arguments)",
    "trim": "if len(self.CACHE) > 2: del self.CACHE[next(iter(self.CACHE))]",
}
each_naming = pytest.mark.parametrize("names", [("name", "loaded"), ("qz", "wk")], ids=["english", "renamed"])


def eviction(folder, names, changes):
    key, cache = names
    parts = {part: code.replace("KEY", key).replace("CACHE", cache) for part, code in (EVICTING | changes).items()}
    files = declared("Help.", "keeps = 2", **{"loop.py": DISPATCHER.format(key=key, cache=cache, **parts)})
    [finding] = findings(folder, files, select=RULES)
    return finding


@each_naming
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"refusal": "return f'{KEY} is not loaded.'"},
        {"refusal": "return {'error': 'no such tool'}"},
        {"then": "tool = self.CACHE.get(KEY); return tool.run(**arguments)"},
        {"then": "return perform(KEY, arguments)"},
        {"trim": "while len(self.CACHE) > 2: self.CACHE.popitem(last=False)"},
        {"made": "cachetools.LRUCache(2)", "trim": ""},
        {"made": "collections.deque(maxlen=2)", "trim": ""},
        {"made": "[]", "trim": "self.CACHE = self.CACHE[-2:]"},
    ],
)
def test_a_dispatcher_that_refuses_an_unloaded_tool_is_seen(tmp_path, names, changes):
    finding = eviction(tmp_path, names, changes)
    assert (finding.severity, spelling(tmp_path, finding.span)) == ("error", "if {} not in self.{}".format(*names))


@each_naming
@pytest.mark.parametrize(
    "changes",
    [
        {"trim": ""},
        {"trim": "self.CACHE.pop('retired', None)"},
        {"made": "collections.deque()", "trim": ""},
        {"refusal": "self.load(KEY)"},
        {"refusal": "return perform(KEY, arguments)"},
        {"then": "return self.CACHE[KEY]"},
        {"then": "return self.CACHE[KEY].send(arguments)"},
        {"trim": "class Other:\n            def trim(self):\n              if len(self.CACHE): self.CACHE.popitem()"},
    ],
)
def test_another_test_for_a_key_is_no_refusal_of_an_evicted_tool(tmp_path, names, changes):
    finding = eviction(tmp_path, names, changes)
    assert (finding.severity, finding.span.file) == ("warning", "toolint.toml")


def test_a_text_that_needs_more_tools_than_the_cache_keeps(tmp_path):
    text = "Load them with search_tools. Call read_minutes, then call book_room, then call order_lunch."
    files = declared(text, 'keeps = 2\nevicted-call = "runs"')
    assert found(tmp_path, files) == [("evicted-tool", "warning", "order_lunch")]


def test_a_search_tool_that_the_role_lacks_is_a_finding_in_the_config(tmp_path):
    files = declared("Help.")
    files["toolint.toml"] = files["toolint.toml"].replace('"search_tools"', '"search_tool"')
    result = run(tmp_path, "check", files=files)
    assert result.exit_code == 1
    assert "toolint.toml:6" in result.stdout


@pytest.mark.parametrize(
    ("picked", "count"),
    [
        ("sorted(TOOLS, key=lambda t: -query.count(t['name']))[:1]", 1),
        ("sorted(TOOLS, key=lambda t: -query.count(t['name']))", 0),
        ("sorted(TOOLS, key=lambda t: t['name'])[:1]", 0),
        ("sorted(TOOLS, key=lambda t: len(t['name']))[:1]", 0),
    ],
)
@pytest.mark.parametrize("parameter", ["query", "qz"])
def test_a_tool_left_to_a_ranking_may_not_be_sent(tmp_path, picked, count, parameter):
    source = f"""
        import anthropic
        TOOLS = [{{"name": name, "input_schema": {{}}}} for name in ("book_room", "order_lunch")]
        def ask(query):
            anthropic.Anthropic().messages.create(model="m", system="Call `book_room`.", tools={picked})
        ask("book_room please")
    """
    assert len(found(tmp_path, {"app.py": source.replace("query", parameter)})) == count


@pytest.mark.parametrize(("more", "severity"), [("", "error"), ("*more", "warning")])
def test_code_that_we_lost_may_send_a_deferred_tool_from_the_start(tmp_path, more, severity):
    app = f"""
        import anthropic
        search = {{"type": "tool_search_tool_regex_20251119", "name": "tool_search_tool_regex"}}
        minutes = {{"name": "read_minutes", "input_schema": {{}}, "defer_loading": True}}
        def ask(more):
            tools = [search, minutes, {more}]
            anthropic.Anthropic().messages.create(model="m", system="Call `read_minutes`.", messages=[], tools=tools)
    """
    assert found(tmp_path, {"app.py": app}) == [("deferred-tool", severity, "read_minutes")]
