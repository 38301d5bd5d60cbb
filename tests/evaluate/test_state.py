"""A library model's state follows branches, copies and trial runs, and user code can't see it."""

from textwrap import dedent

import pytest

from shops import shop
from sources import reader, signatures
from support import prompt, roles
from toolint.readers.builder import reading

pydantic_ai = reader("""
    import copy, os
    from pydantic_ai import Agent, Tool
    def ping(): ...
    def find(query: str): ...
""")
low_level = reader("""
    import os
    from mcp.server import Server
    server = Server("s")
    def listing(name):
        return lambda: [{"name": name, "inputSchema": {"type": "object", "properties": {}}}]
""")


def test_an_item_that_is_added_on_one_branch_is_there_only_then(tmp_path):
    source = "agent = Agent('m')\nif os.getenv('X'): agent.tool_plain(ping)\nagent.tool_plain(find)"
    assert signatures(pydantic_ai(tmp_path, source)) == "ping()? find(query*)"


def test_a_value_that_is_set_on_one_branch_keeps_the_earlier_one_on_the_other(tmp_path):
    source = "server.list_tools()(listing('old'))\nif os.getenv('X'): server.list_tools()(listing('new'))"
    assert signatures(low_level(tmp_path, source)) == "new()? old()?"


def test_a_copy_carries_the_state(tmp_path):
    assert signatures(pydantic_ai(tmp_path, "Agent('m', tools=[copy.copy(Tool(find))])")) == "find(query*)"


def test_a_tool_that_is_defined_for_each_agent_gets_a_trial_for_each_value_that_it_reads(tmp_path, monkeypatch):
    trials, real = [], reading.try_call
    monkeypatch.setattr(reading, "try_call", lambda it, callee: trials.append(callee) or real(it, callee))
    source = """
        def build(name, advice):
            @function_tool
            def look(thing: str):
                return advice
            return Agent(name=name, instructions="Help.", tools=[look])
        WAIT, LEAVE = "Wait a while.", "Leave at once."
        for name, advice in [("a", WAIT), ("b", WAIT), ("c", LEAVE)]:
            build(name, advice)
    """
    found = roles(tmp_path, shop(source))
    said = {role.name: [text.flat for text in role.offers[0].tool.results] for role in found}
    assert said == {"a": ["Wait a while."], "b": ["Wait a while."], "c": ["Leave at once."]}
    assert len(trials) == 2


def test_a_trial_run_leaves_no_state_behind(tmp_path):
    source = dedent("""
        def extend():
            getattr(second, "tool_" + "plain")(ping)  # spelt so that only the trial run of the tool gets here
        first = Agent("m", tools=[extend])
        second = Agent("m", tools=[find])
    """)
    assert signatures(pydantic_ai(tmp_path, source, "second")) == "find(query*)"


@pytest.mark.parametrize("names", ["vars(tool)", "dir(tool)"])
def test_user_code_sees_only_attributes(tmp_path, names):
    source = f"tool = Tool(find)\nAgent('m', instructions=' '.join(sorted({names})))"
    assert prompt(pydantic_ai(tmp_path, source)) == "description function name"


def test_a_match_that_no_search_made_is_unknown(tmp_path):
    role = pydantic_ai(tmp_path, "import re\nAgent('m', instructions=re.Match().group(0), tools=[ping])")
    assert role.prompts[0].text.holes
