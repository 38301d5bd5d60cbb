import pytest

from sources import argument_texts, reader, results, signatures, tool
from support import flagged, prompt, role, tool_names
from toolint.model import Exposure

read = reader("""
    import os
    from typing import Annotated
    import agents, vendor
    from agents import Agent, RunContextWrapper, function_tool, handoff
    from agents.mcp import MCPServerStdio, create_static_tool_filter
    from pydantic import BaseModel, Field
    class Ticket(BaseModel):
        title: str
        rank: int = 1
    class Desk:
        def ask(self, text: str): ...
    def find(ctx: RunContextWrapper[dict], query: str, limit: int = 5):
        if not query:
            raise ValueError("Give a query.")
        return "Nothing was found."
    other = Agent("BillingAgent v2-EU", handoff_description="Knows bills.")
""")
TRANSFER = "transfer_to_billingagent_v2_eu"


def agent(folder, arguments, after=""):
    return read(folder, f"a = Agent(name='a', {arguments})\n{after}", "a")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("tools=[function_tool(find)]", "find(query*, limit*)"),
        ("tools=[agents.decorators.tool(find)]", "find(query*, limit*)"),
        ("tools=[function_tool(strict_mode=False)(find)]", "find(query*, limit)"),
        ("tools=[function_tool(find, name_override='My Tool-x')]", "My Tool-x(query*, limit*)"),
        ("tools=[function_tool(Desk().ask)]", "ask(text*)"),
        ("tools=[function_tool(Desk.ask)]", "ask(self*, text*)"),
        ("tools=[agents.FunctionTool('f', 'F.', Ticket.model_json_schema(), find)]", "f(title*, rank)"),
        ("tools=[function_tool(find, is_enabled=False)]", ""),
        ("tools=[function_tool(find, is_enabled=lambda c, a: c.context.admin)]", "find(query*, limit*)?"),
        ("tools=[function_tool(find)] if os.getenv('X') else []", "find(query*, limit*)?"),
        ("tools=[other.as_tool('bills', 'Bills.')]", "bills(input*)"),
        ("tools=[other.as_tool(None, None)]", "billingagent_v2_eu(input*)"),
        ("tools=[other.as_tool('b', 'B.', parameters=Ticket)]", "b(title*, rank*)"),
        ("tools=[other.as_tool('b', 'B.', is_enabled=False)]", ""),
        ("tools=[agents.WebSearchTool(), agents.ShellTool()]", "web_search() shell()"),
        ("handoffs=[other]", f"{TRANSFER}()"),
        ("handoffs=[handoff(other, input_type=Ticket)]", f"{TRANSFER}(title*, rank*)"),
        ("handoffs=[handoff(other, tool_name_override='escalate')]", "escalate()"),
        ("handoffs=[handoff(other, is_enabled=False)]", ""),
        ("output_type=Ticket", ""),
        ("mcp_servers=[MCPServerStdio({}, tool_filter=create_static_tool_filter(['x', 'y'], ['y']))]", "x()"),
        ("mcp_servers=[MCPServerStdio({}, tool_filter={'allowed_tool_names': ['x']})]", "x()"),
    ],
)
def test_tools(tmp_path, arguments, expected):
    role = agent(tmp_path, arguments)
    assert (signatures(role), role.is_complete) == (expected, True)


@pytest.mark.parametrize(
    ("arguments", "after"),
    [
        ("tools=vendor.tools()", ""),
        ("tools=[vendor.Search()]", ""),
        ("tools=[*vendor.TOOLS]", ""),
        ("**vendor.options()", ""),
        ("tools=[function_tool(find, **vendor.options())]", ""),
        ("tools=[other.as_tool(**vendor.options())]", ""),
        ("handoffs=[handoff(other, **vendor.options())]", ""),
        ("handoffs=[vendor.agent]", ""),
        ("handoffs=[Agent(os.environ['N'])]", ""),
        ("tools=[agents.HostedMCPTool(tool_config={})]", ""),
        ("mcp_servers=[MCPServerStdio({})]", ""),
        ("mcp_servers=[MCPServerStdio({}, tool_filter=create_static_tool_filter(blocked_tool_names=['x']))]", ""),
        ("mcp_servers=[MCPServerStdio({}, tool_filter=create_static_tool_filter(['x']))], mcp_config=vendor.c", ""),
        ("prompt={'id': 'p'}", ""),
        ("", "a.tools.extend(vendor.tools())"),
        ("", "a.tools = vendor.tools()"),
        ("", "vendor.install_tools(a)"),
    ],
)
def test_what_is_unknown_leaves_a_gap(tmp_path, arguments, after):
    assert not agent(tmp_path, arguments, after).is_complete


def test_a_subclass_that_lists_its_own_tools_leaves_a_gap(tmp_path):
    source = "class Mine(Agent):\n    async def get_all_tools(self, c): return vendor.tools()\nMine(name='a')"
    assert not read(tmp_path, source, "a").is_complete


@pytest.mark.parametrize(
    ("options", "doc", "expected"),
    [
        ("", "Sum.\n\nMore.\n\nArgs:\n    x: X.\n\nAfter.", "Sum.\n\nMore."),
        ("", "Sum.\nArgs:\n    x: X.", "Sum."),
        ("", "Sum.\nReturns:\n    Y.", "Sum.\nReturns:\n    Y."),
        ("", "Sum.\n\nRules:\n    Be brief.", "Sum."),
        ("", "Sum.\n\nUsage\n-----\nBe brief.", "Sum.\n\nUsage\n-----\nBe brief."),
        ("", "Sum.\n\nParameters\n----------\nx : int\n    X.", "Sum."),
        ("", "Args:\n    x: X.\n\nAfter.", "After."),
        ("", "Args:" + "\n    x: X." * 60, ""),
        ("", "Sum.\n\n:param x: X.", "Sum."),
        ("use_docstring_info=False", "Sum.", ""),
        ("description_override='Mine.'", "Sum.", "Mine."),
    ],
)
def test_descriptions(tmp_path, options, doc, expected):
    source = f'@function_tool({options})\ndef f(x):\n    """\n{doc}"""\nAgent("a", tools=[f])'
    assert tool(read(tmp_path, source, "a"), "f").description.flat == expected


def test_argument_texts_come_from_the_docstring_first(tmp_path):
    source = '''
        @function_tool
        def f(x: Annotated[int, "Lost."], y: Annotated[int, "Y."], z: Ticket = Field(description="Z.")):
            """Sum.

            Args:
                x: X.
            """
        Agent[dict]("a", tools=[f])
    '''
    role = read(tmp_path, source, "a")
    assert argument_texts(role, "f") == {"x": "X.", "y": "Y.", "z": "Z."}
    assert tool(role, "f").schema["properties"]["z"]["required"] == ["title", "rank"]


@pytest.mark.parametrize("instructions", ["'Hi {user}.'", "lambda ctx, agent: 'Hi {user}.'"])
def test_the_prompt_is_sent_unchanged(tmp_path, instructions):
    (only,) = agent(tmp_path, f"instructions={instructions}").prompts
    assert (only.text.flat, list(only.text.holes)) == ("Hi {user}.", [])


def test_a_handoff_is_described_by_its_agent(tmp_path):
    assert tool(agent(tmp_path, "handoffs=[other]"), TRANSFER).description.flat.endswith("request. Knows bills.")


def test_a_clone_shares_the_lists_that_it_does_not_replace(tmp_path):
    source = """
        a = Agent("a", instructions="Help.", handoffs=[], tools=[])
        b = a.clone(name="b", tools=[])
        a.handoffs.append(other)
        a.tools.append(function_tool(find))
    """
    clone = read(tmp_path, source, "b")
    assert (tool_names(clone), prompt(clone)) == ([TRANSFER], "Help.")


def test_a_deferred_tool_shows_its_name_unless_it_is_in_a_namespace(tmp_path):
    grouped = "agents.tool_namespace(name='n', description='N.', tools=[function_tool(Desk().ask, defer_loading=True)])"
    role = agent(tmp_path, f"tools=[function_tool(find, defer_loading=True), *{grouped}]")
    assert {o.tool.name: o.exposure for o in role.offers} == {"find": Exposure.LISTED, "ask": Exposure.DEFERRED}


def test_a_sandbox_agent_has_tools_of_its_own(tmp_path):
    role = read(tmp_path, "from agents.sandbox import SandboxAgent\nSandboxAgent(name='a')", "a")
    assert tool_names(role) == ["exec_command", "write_stdin", "apply_patch", "view_image"]


@pytest.mark.parametrize(
    ("options", "raised"),
    [
        ("", set()),
        ("failure_error_function=None", set()),
        ("failure_error_function=lambda c, e: str(e)", {"Give a query."}),
        ("failure_error_function=lambda c, e: 'failed'", set()),
    ],
)
def test_raised_text_needs_a_handler_that_passes_it_on(tmp_path, options, raised):
    role = agent(tmp_path, f"tools=[function_tool(find, {options})]")
    assert results(role, "find") == {"Nothing was found.", *raised}


def test_an_agent_that_runs_only_as_a_clone_with_more_tools_is_not_blamed(tmp_path):
    source = """
        from agents import Agent, Runner, function_tool

        @function_tool
        def check_facts(claim: str) -> str:
            "Say whether the archive backs a claim."

        writer = Agent(name="writer", instructions="Call `check_facts` on each claim.")
        Runner.run_sync(writer.clone(tools=[check_facts]), "Write.")
    """
    assert flagged(tmp_path, {"app.py": source}) == []
    also_run = source + '    Runner.run_sync(writer, "Write.")\n'
    assert flagged(tmp_path, {"app.py": also_run}) == [("hidden-tool", "check_facts")]


@pytest.mark.parametrize("imports", ["os, agents", "os.path as p,re , agents, sys"])
def test_the_package_may_come_later_in_one_import(tmp_path, imports):
    import_only = {"app.py": f"import {imports}\nagents.Agent(name='clerk', instructions='Be brief.')\n"}
    assert role(tmp_path, import_only).name == "clerk"


def test_a_function_that_gives_an_agent_its_servers_is_evaluated(tmp_path):
    source = "a = Agent('a')\nasync def start(): a.mcp_servers = [MCPServerStdio(params={'command': 'npx'})]"
    assert not read(tmp_path, source, "a").is_complete
