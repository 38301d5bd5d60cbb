from textwrap import dedent

import pytest

import support
from sources import argument_texts, reader, results, signatures, tool
from toolint.model import Exposure

HEADER = '''
import os
from typing import Annotated
from langchain.agents import AgentExecutor, create_agent, create_tool_calling_agent, initialize_agent
from langchain.agents.middleware import (
    AgentMiddleware, TodoListMiddleware, ToolRetryMiddleware, ToolSearchMiddleware, dynamic_prompt, wrap_model_call
)
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, Tool, ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import InjectedState, ToolNode, create_react_agent
from pydantic import BaseModel

llm = ChatOpenAI(model="gpt-4o")

@tool
def find_ship(name: str) -> str:
    """Find a ship by its name."""
    if not name:
        raise ToolException("Give a name")
    return name

@tool
def sink_ship(name: str) -> str:
    """Strike a ship from the register."""
'''
read = reader(HEADER)


def roles(folder, source):
    return support.roles(folder, {"app.py": HEADER + dedent(source)})


def prompt(role):
    return "\n".join(each.text.flat for each in role.prompts)


def test_tool_forms(tmp_path):
    role = read(
        tmp_path,
        '''
        class Cargo(BaseModel):
            """Weigh a cargo."""
            hold: int
            user: Annotated[str, InjectedToolArg]
        @tool("weigh", args_schema=Cargo)
        def scales(**given): ...
        class Moor(BaseTool):
            name: str = "moor"
            description: str = "Tie up."
            def _run(self, berth: int, run_manager=None): ...
        def hail(ship: str, state: Annotated[dict, InjectedState], config: str = ""):
            """Hail a ship."""
        tools = [scales, Moor(), hail, StructuredTool.from_function(hail, name="wave"), Tool("log", hail, "Log it.")]
        agent = create_agent(llm, tools)
        ''',
    )
    assert signatures(role) == "weigh(hold*) moor(berth*) hail(ship*, config) wave(ship*, config) log(__arg1*)"
    assert tool(role, "weigh").description.flat == "Weigh a cargo."
    assert role.is_complete


def test_bind_tools_parses_a_docstring_and_pairs_with_the_messages(tmp_path):
    role = read(
        tmp_path,
        '''
        def hail(ship: str):
            """Hail a ship.

            Be polite.

            Args:
                ship: Its name.
            """
        mate = llm.bind_tools([hail])
        runner = ToolNode([hail, sink_ship])
        async def node(state):
            return await mate.ainvoke([SystemMessage("Keep watch.")] + state["messages"])
        ''',
    )
    assert (role.name, role.model, prompt(role), signatures(role)) == ("mate", "gpt-4o", "Keep watch.", "hail(ship*)")
    assert tool(role, "hail").description.flat == "Hail a ship. Be polite."
    assert argument_texts(role, "hail") == {"ship": "Its name."}


@pytest.mark.parametrize(
    "source",
    [
        '(ChatPromptTemplate([("system", "Sail {to}.")]) | bound | parser).invoke({"to": "west"})',
        'chain = {"a": other} | ChatPromptTemplate.from_template("Sail {to}.").partial(to="west") | bound',
        'bound.invoke(PromptTemplate.from_template("Sail {to}.").format(to="west"))',
        'bound.invoke(PromptTemplate(template="Sail {{to}}.", template_format="jinja2").invoke({"to": "west"}))',
        'bound.stream(ChatPromptTemplate.from_messages([("user", "Sail {to}.")]).format_messages(to="west"))',
        'bound.with_retry().invoke([{"role": "system", "content": "Sail west."}, ("ai", "No.")])',
        'create_react_agent(bound, [find_ship], prompt=lambda state: [("system", "Sail west.")] + state["messages"])',
        'create_react_agent(llm, ToolNode([find_ship]), prompt=SystemMessage(content="Sail west."))',
        'AgentExecutor(agent=create_tool_calling_agent(llm, [find_ship], PromptTemplate(template="Sail west.")))',
    ],
)
def test_ways_to_give_a_prompt(tmp_path, source):
    source = source.replace("bound", "llm.bind_tools([find_ship])")
    role = read(tmp_path, f"from elsewhere import other, parser\n{source}")
    assert (prompt(role), signatures(role), role.is_complete) == ("Sail west.", "find_ship(name*)", True)


@pytest.mark.parametrize(
    ("source", "is_complete"),
    [
        ('llm.invoke("Write a shanty.")', True),
        ('llm.invoke("Answer with Action: and a name.")', False),
        ('def node(model): model.invoke([SystemMessage("Sail.")])', False),
        ('AgentExecutor(agent=PromptTemplate(template="Sail.") | llm, tools=[find_ship])', False),
        ('class Plan(BaseModel):\n    tool: str\nllm.with_structured_output(Plan).invoke("Plan.")', False),
        ('class Mood(BaseModel):\n    calm: bool\nllm.with_structured_output(Mood).invoke("Judge.")', True),
    ],
)
def test_a_call_without_tools(tmp_path, source, is_complete):
    role = read(tmp_path, source)
    assert (role.offers, role.is_complete) == ((), is_complete)


def test_closing_calls_and_other_invokes_are_no_roles(tmp_path):
    found = roles(
        tmp_path,
        """
        messages = [SystemMessage("Use find_ship.")]
        llm.bind_tools([find_ship]).invoke(messages)
        llm.invoke(messages)
        find_ship.invoke({"name": "Ada"})
        def run(graph): graph.invoke({"messages": messages})
        """,
    )
    assert [signatures(role) for role in found] == ["find_ship(name*)"]


def test_middleware_adds_filters_and_rewrites(tmp_path):
    role = read(
        tmp_path,
        """
        class Guard(AgentMiddleware):
            tools = [sink_ship]
            async def awrap_model_call(self, request, handler):
                if not os.getenv("ADMIRAL"):
                    request = request.override(tools=[t for t in request.tools if t.name != "sink_ship"])
                return await handler(request)
        @dynamic_prompt
        def orders(request):
            return "New orders."
        @wrap_model_call
        def footer(request, handler):
            request.system_prompt = request.system_message.text + " Over."
            return handler(request)
        middleware = [TodoListMiddleware(), Guard(), orders, footer, ToolRetryMiddleware(tools=["find_ship"])]
        agent = create_agent(llm, [find_ship], system_prompt="Old orders.", middleware=middleware)
        """,
    )
    assert signatures(role) == "write_todos(todos*) sink_ship(name*)? find_ship(name*)"
    assert (prompt(role), role.request.framework_tokens, role.is_complete) == ("New orders. Over.", 0, True)


@pytest.mark.parametrize(
    "middleware",
    [
        "other.Middleware()",
        "wrap_model_call(lambda request, handler: other.run(request, handler))",
        "wrap_model_call(lambda request, handler: handler(other.change(request)))",
        "wrap_model_call(lambda request, handler: handler(request.override(**other.changes)))",
        "wrap_model_call(lambda request, handler: handler(request.override(tools=request.state['tools'])))",
    ],
)
def test_middleware_that_cannot_be_followed_is_a_gap(tmp_path, middleware):
    assert not read(tmp_path, f"import other\ncreate_agent(llm, [find_ship], middleware=[{middleware}])").is_complete


def test_tool_search_defers_only_what_is_listed(tmp_path):
    search = 'ToolSearchMiddleware(searchable_tools=["sink_ship"], search_tool_name="look")'
    role = read(tmp_path, f"create_agent(llm, [find_ship, sink_ship], middleware=[{search}])")
    assert [offer.tool.name for offer in role.offers if offer.exposure is Exposure.DEFERRED] == ["sink_ship"]
    assert role.search.tools == ("look",)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("create_agent(llm, [find_ship])", set()),
        ("find_ship.handle_tool_error = True\ncreate_agent(llm, [find_ship])", {"Give a name"}),
        ("create_agent(llm, [find_ship], middleware=[ToolRetryMiddleware()])", {"Give a name"}),
        ("create_agent(llm, [find_ship], middleware=[ToolRetryMiddleware(on_failure='error')])", set()),
        ("create_react_agent(llm, ToolNode([find_ship], handle_tool_errors=True))", {"Give a name"}),
    ],
)
def test_which_errors_reach_the_model(tmp_path, source, expected):
    assert results(read(tmp_path, source), "find_ship") == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "transfer_to_first_mate-2()"),
        ("handoff_tool_prefix='ask_'", "ask_first_mate-2()"),
        ("tools=[create_handoff_tool(agent_name='First Mate-2', name='shout')]", "shout()"),
    ],
)
def test_supervisor(tmp_path, options, expected):
    source = f"""
        from langgraph_supervisor import create_handoff_tool, create_supervisor
        mate = create_agent(llm, [find_ship], name="First Mate-2")
        captain = create_supervisor([mate], model=llm, {options}).compile()
        """
    assert signatures(read(tmp_path, source, "captain")) == expected


def test_mcp_servers_are_gaps(tmp_path):
    role = read(
        tmp_path,
        """
        from langchain_mcp_adapters.client import MultiServerMCPClient
        async def main():
            served = await MultiServerMCPClient({"charts": {}}).get_tools()
            create_agent(llm, [find_ship] + [t for t in served if t.name != "burn"])
        """,
    )
    assert [gap.reason for gap in role.gaps] == ["the tools of the MCP server `charts` are known only at run time"]


def test_a_text_agent_has_no_api_to_reject_a_name(tmp_path):
    role = read(tmp_path, 'initialize_agent([Tool("Ship Finder", print, "Find a ship.")], llm)')
    assert (signatures(role), role.request.api) == ("Ship Finder(__arg1*)", None)


def test_a_notice_after_a_page_of_a_long_list_is_read(tmp_path):
    role = read(
        tmp_path,
        """
        @tool(description="Show a page of the log.")
        def read_log(start: int):
            page = list(range(900))[start:]
            return "There is more." if len(page) > 200 else ""
        create_agent(llm, [read_log])
        """,
    )
    assert results(role, "read_log") == {"There is more."}


def test_a_model_class_that_overrides_bind_tools_adds_no_role(tmp_path):
    source = """
        class Lenient(ChatOpenAI):
            def bind_tools(self, tools, **settings):
                return super().bind_tools(tools, strict=False, **settings)
        Lenient(model="gpt-4o").bind_tools([find_ship]).invoke([("system", "Mind the harbour.")])
    """
    assert support.tool_names(support.role(tmp_path, {"app.py": HEADER + dedent(source)})) == ["find_ship"]


@pytest.mark.parametrize(("own", "told"), [("None", "Find the ferry."), ("'Mind the harbour.'", "Mind the harbour.")])
def test_the_first_message_is_the_prompt_of_an_agent_that_has_none(tmp_path, own, told):
    source = f"""
        def run(agent, text):
            for attempt in range(3):
                agent.stream({{"messages": [HumanMessage(text)]}})
        run(create_agent(llm, [find_ship], system_prompt={own}), "Find the ferry.")
    """
    assert support.prompt(support.role(tmp_path, {"app.py": HEADER + dedent(source)})) == told
