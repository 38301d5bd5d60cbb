import pytest

import support
from sources import reader, results, signatures, tool

HEADER = '''
import os
from agno.agent import Agent
from agno.team import Team, TeamMode
from agno.tools import Toolkit, tool
from agno.tools.mcp import MCPTools
import vendor

class Shelves(Toolkit):
    def __init__(self, **kwargs):
        super().__init__(name="shelves", tools=[self.find_book, self.reserve], instructions="Look first.", **kwargs)

    def find_book(self, title: str, run_context, limit: int = 5):
        """Find a book.

        Part of a title will do.

        Args:
            title: The title.
        """
        raise KeyError("No such book.")

    @tool(name="reserve_book")
    def reserve(self, isbn: str): ...

    def unregistered(self): ...

def hours(session_state, files=None): ...
'''
read = reader(HEADER)


def test_toolkit(tmp_path):
    role = read(tmp_path, "a = Agent(tools=[Shelves()])")
    assert signatures(role) == "find_book(title*, limit) reserve_book(isbn*)"
    assert tool(role, "find_book").description.flat == "Find a book.\nPart of a title will do."
    assert results(role, "find_book") == {"No such book."}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = Agent(tools=[Shelves(exclude_tools=['find_book'])])", "reserve_book(isbn*)"),
        ("a = Agent(tools=[Shelves(include_tools=['reserve_book'])])", "reserve_book(isbn*)"),
        ("k = Shelves(auto_register=False)\nk.register(hours, 'open')\na = Agent(tools=[k])", "open(session_state*)"),
        ("a = Agent(tools=[Toolkit(tools=[hours] if os.getenv('K') else [])])", "hours(session_state*)?"),
        ("a = Agent(tools=lambda run_context: [hours])", "hours(session_state*)"),
        ("a = Agent()\na.add_tool(hours)", "hours(session_state*)"),
        ("@tool(user_input_fields=['card'])\ndef pay(total, card): ...\na = Agent(tools=[pay])", "pay(total*)"),
        ("a = Agent(read_chat_history=True)", "get_chat_history(num_chats)"),
        ("a = Agent(knowledge=vendor.Knowledge())", "search_knowledge_base(query*)"),
        ("a = Agent(knowledge=vendor.Knowledge(), search_knowledge=False)", ""),
        ("a = Agent(tools=[MCPTools(include_tools=['x'], tool_name_prefix='p')])", "p_x()"),
        ("a = Team([Agent(name='b', tools=[hours])])", "delegate_task_to_member(member_id*, task*)"),
        ("a = Team([Agent(name='b')], delegate_to_all_members=True)", "delegate_task_to_members(task*)"),
        ("a = Team([Agent(name='b')], mode=TeamMode.broadcast)", "delegate_task_to_members(task*)"),
    ],
)
def test_tools(tmp_path, source, expected):
    role = read(tmp_path, source, "a")
    assert (signatures(role), role.is_complete) == (expected, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "tools=[MCPTools('server')]",
        "tools=[vendor.Kit()]",
        "tools=[Toolkit(tools=vendor.load())]",
        "tools=[Shelves(**vendor.options)]",
        "learning=True",
        "tools=[], **vendor.options",
    ],
)
def test_what_is_unknown_is_a_gap(tmp_path, arguments):
    assert not read(tmp_path, f"a = Agent({arguments})").is_complete


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("description='A clerk.', instructions=['One.', 'Two.']", "A clerk.\n- One.\n- Two."),
        ("instructions='Unused.', system_message='Only this.'", "Only this."),
        ("instructions='Greet {who} at {where}.', session_state={'who': 'Ann'}", "Greet Ann at {where}."),
        ("instructions=lambda agent: ['One.'], tools=[Shelves()]", "One."),
        ("instructions='One.', tools=[Shelves(add_instructions=True)]", "One.\nLook first."),
    ],
)
def test_prompt(tmp_path, arguments, expected):
    assert [each.text.flat for each in read(tmp_path, f"a = Agent({arguments})").prompts] == [expected]


def test_members_are_peers_of_their_leader(tmp_path):
    assert "front-desk" in read(tmp_path, "a = Team([Agent(name='Front Desk')])", "a").peers


@pytest.mark.parametrize(("pin", "expected"), [("==2.0.4", "hours()"), (">=2.0", "hours(session_state*)")])
def test_an_earlier_version_injects_the_session_state(tmp_path, pin, expected):
    files = {"app.py": HEADER + "a = Agent(tools=[hours])", "requirements.txt": "agno" + pin}
    assert signatures(support.role(tmp_path, files)) == expected


@pytest.mark.parametrize(("arguments", "tokens"), [("add_instructions=True", 440), ("", 0)])
def test_reasoning_instructions_cost_tokens(tmp_path, arguments, tokens):
    source = f"from agno.tools.reasoning import ReasoningTools\na = Agent(tools=[ReasoningTools({arguments})])"
    assert read(tmp_path, source).request.framework_tokens == tokens


def test_a_function_that_gives_an_agent_knowledge_is_evaluated(tmp_path):
    found = read(tmp_path, "a = Agent(name='a')\ndef start(): a.knowledge = vendor.Knowledge()")
    assert "search_knowledge_base" in support.tool_names(found)
