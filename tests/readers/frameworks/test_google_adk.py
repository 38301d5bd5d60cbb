import pytest

from sources import argument_texts, reader, results, signatures, tool
from support import prompt

read = reader('''
    import functools, os, vendor
    from google.adk import tools
    from google.adk.agents import Agent, LlmAgent, SequentialAgent
    from google.adk.code_executors import BuiltInCodeExecutor
    from google.adk.tools import AgentTool, FunctionTool, ToolContext
    from google.adk.tools.base_toolset import BaseToolset
    from google.adk.tools.mcp_tool import McpToolset
    from pydantic import BaseModel, Field
    class Ticket(BaseModel):
        title: str
    class Counter:
        def __call__(self, by: int, tool_context): ...
    class Kit(BaseToolset):
        async def get_tools(self, readonly_context=None):
            return [FunctionTool(find)]
    def find(query: str, ctx: ToolContext, limit: int = Field(5, description="At most."), *args, **kwargs):
        """Finds.

        Args:
            query: Words.
        """
        if not query:
            raise ValueError("Give a query.")
        return {"error": "Nothing was found."}
    def add_more(callback_context, llm_request):
        llm_request.append_tools(vendor.tools())
''')
TRANSFER = "transfer_to_agent(agent_name*)"


def agent(folder, arguments):
    return read(folder, f"Agent(name='a', {arguments})", "a")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("tools=[find]", "find(query*, limit)"),
        ("tools=[FunctionTool(func=find)]", "find(query*, limit)"),
        ("tools=[tools.LongRunningFunctionTool(find)]", "find(query*, limit)"),
        ("tools=[functools.partial(find, query='x')]", "find(query, limit)"),
        ("tools=[Counter()]", "Counter(by*)"),
        ("tools=[find] if os.getenv('X') else []", "find(query*, limit)?"),
        ("tools=[AgentTool(Agent(name='b'))]", "b(request*)"),
        ("tools=[AgentTool(agent=Agent(name='b', input_schema=Ticket))]", "b(title*)"),
        ("tools=[tools.google_search, tools.exit_loop, tools.preload_memory]", "google_search() exit_loop()"),
        ("tools=[tools.load_memory, tools.request_input]", "load_memory(query*) adk_request_input()"),
        (
            "tools=[tools.GoogleSearchTool(bypass_multi_tools_limit=True), Counter()]",
            "google_search_agent(request*) Counter(by*)",
        ),
        ("tools=[tools.GoogleSearchTool(bypass_multi_tools_limit=True)]", "google_search()"),
        ("code_executor=BuiltInCodeExecutor()", "code_execution()"),
        ("tools=[Kit(tool_name_prefix='p')]", "p_find(query*, limit)"),
        ("tools=[McpToolset(tool_filter=['x'], tool_name_prefix='p')]", "p_x()"),
        ("sub_agents=[Agent(name='b')]", TRANSFER),
        ("sub_agents=[Agent(name='b', mode='task')]", "b(request*)"),
        ("sub_agents=[Agent(name='b', mode='single_turn', input_schema=Ticket)]", "b(title*)"),
    ],
)
def test_tools(tmp_path, arguments, expected):
    role = agent(tmp_path, arguments)
    assert (signatures(role), role.is_complete) == (expected, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "tools=vendor.tools()",
        "tools=[vendor.search]",
        "tools=[vendor.google_search]",
        "tools=[FunctionTool(vendor.make())]",
        "tools=[AgentTool(vendor.agent)]",
        "**vendor.options()",
        "tools=[McpToolset()]",
        "tools=[McpToolset(tool_filter=[])]",
        "tools=[McpToolset(tool_filter=lambda tool, context: True)]",
        "tools=[McpToolset(tool_filter=['x'], **vendor.options())]",
        "tools=[Kit(tool_name_prefix=os.environ['P'])]",
        "tools=[tools.SkillToolset(skills=[])]",
        "sub_agents=vendor.agents()",
        "before_model_callback=add_more",
        "before_model_callback=[add_more] if os.getenv('X') else None",
    ],
)
def test_what_is_unknown_leaves_a_gap(tmp_path, arguments):
    assert not agent(tmp_path, arguments).is_complete


@pytest.mark.parametrize(
    ("parent", "options", "sibling", "expected"),
    [
        ("LlmAgent", "", "", TRANSFER),
        ("SequentialAgent", "", "Agent(name='b')", ""),
        ("LlmAgent", "disallow_transfer_to_parent=True", "", ""),
        ("LlmAgent", "disallow_transfer_to_parent=True", "Agent(name='b')", TRANSFER),
        ("LlmAgent", "disallow_transfer_to_parent=True", "Agent(name='b', mode='task')", ""),
        ("LlmAgent", "disallow_transfer_to_parent=True, disallow_transfer_to_peers=True", "Agent(name='b')", ""),
        ("LlmAgent", "mode='task'", "", "finish_task()"),
    ],
)
def test_what_a_child_is_given(tmp_path, parent, options, sibling, expected):
    source = f"{parent}(name='p', sub_agents=[Agent(name='a', {options}), {sibling}])"
    assert signatures(read(tmp_path, source, "a")) == expected


def test_an_agent_handed_to_third_party_setup_leaves_a_gap(tmp_path):
    assert not read(tmp_path, "vendor.install_tools(Agent(name='a'))", "a").is_complete
    assert read(tmp_path, "vendor.run(Agent(name='a'))", "a").is_complete


def test_the_whole_docstring_is_sent_and_raised_text_is_not(tmp_path):
    role = agent(tmp_path, "tools=[find]")
    assert tool(role, "find").description.flat == "Finds.\n\nArgs:\n    query: Words."
    assert argument_texts(role, "find") == {"query": None, "limit": "At most."}
    assert results(role, "find") == {"Nothing was found."}


@pytest.mark.parametrize(
    ("arguments", "holes"),
    [
        ("instruction='A {key} {{two}} {user:name} {maybe?}'", ["key", "two", "user:name", "maybe"]),
        (r"""instruction='A {"a": 1} {a b} ${key} \\{key}'""", []),
        ("instruction=lambda context: 'A {key}'", []),
        ("static_instruction='A {key}'", []),
    ],
)
def test_state_injection(tmp_path, arguments, holes):
    (only,) = agent(tmp_path, arguments).prompts
    assert [hole.label for hole in only.text.holes] == holes


def test_the_global_instruction_of_the_root_comes_first(tmp_path):
    source = "Agent(name='p', global_instruction='All.', sub_agents=[Agent(name='a', instruction='Mine.')])"
    assert prompt(read(tmp_path, source, "a")) == "All.\n\nMine."


def test_output_fields_are_not_tools(tmp_path):
    assert {"title", "set_model_response"} <= agent(tmp_path, "tools=[find], output_schema=Ticket").words


def test_a_long_running_tool_has_the_frameworks_note(tmp_path):
    source = '''
        from google.adk.agents import Agent
        from google.adk.tools import LongRunningFunctionTool
        def spray():
            """Order spraying."""
        Agent(name="a", tools=[LongRunningFunctionTool(spray)])
    '''
    (offer,) = reader("")(tmp_path, source).offers
    assert offer.tool.description.shown() == "Order spraying.\n\n{note on long-running tools}"


def test_a_hosted_tool_brings_its_further_names(tmp_path):
    source = "from google.adk.tools import url_context\nAgent(name='a', tools=[url_context])"
    assert "browse" in read(tmp_path, source, "a").peers


@pytest.mark.parametrize(
    ("option", "names"), [("", ["discovery_engine_search"]), ("name='docs'", ["docs"]), ("name=input()", [])]
)
def test_vertex_search_beside_other_tools_takes_the_name_that_it_is_given(tmp_path, option, names):
    search = f"VertexAiSearchTool(bypass_multi_tools_limit=True, {option})"
    source = f"from google.adk.tools import VertexAiSearchTool, exit_loop\nAgent(name='a', tools=[{search}, exit_loop])"
    role = read(tmp_path, source, "a")
    assert ([offer.tool.name for offer in role.offers], role.is_complete) == ([*names, "exit_loop"], bool(names))


@pytest.mark.parametrize("allowed", ["['find']", "lambda tool, context: tool.name == 'find'"])
def test_a_toolset_of_the_projects_own_keeps_its_filter_and_prefix(tmp_path, allowed):
    role = read(
        tmp_path,
        f"""
        def drop(): "Drops."
        class Shop(BaseToolset):
            async def get_tools(self, readonly_context=None):
                every = [FunctionTool(find), FunctionTool(drop)]
                return [each for each in every if self._is_tool_selected(each, readonly_context)]
        Agent(name="a", tools=[Shop(tool_filter={allowed}, tool_name_prefix="shop")])
        """,
    )
    assert [offer.tool.name for offer in role.offers] == ["shop_find"]


def test_a_subclass_gets_what_the_mcp_toolset_lists(tmp_path):
    role = read(
        tmp_path,
        """
        class Safe(McpToolset):
            async def get_tools(self, readonly_context=None):
                return await super().get_tools(readonly_context)
        Agent(name="a", tools=[Safe(tool_filter=["read"], tool_name_prefix="fs")])
        """,
    )
    assert [offer.tool.name for offer in role.offers] == ["fs_read"]


@pytest.mark.parametrize("naming", ["bound.__name__ = 'water'", "functools.update_wrapper(bound, water)"])
def test_a_partial_goes_by_the_name_that_it_is_given(tmp_path, naming):
    source = f"def water(): ...\nbound = functools.partial(find, limit=1)\n{naming}\nAgent(name='a', tools=[bound])"
    assert [offer.tool.name for offer in read(tmp_path, source).offers] == ["water"]
