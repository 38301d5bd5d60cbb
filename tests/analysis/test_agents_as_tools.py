import pytest

from support import flagged

TEAM = """
from google.adk.agents import Agent
from google.adk.tools.agent_tool import AgentTool

train_agent = Agent(name="train_agent", model="m", description="Finds trains.", instruction="Find trains.")
ferry_agent = Agent(name="ferry_agent", model="m", description="Finds ferries.", instruction="Find ferries.")
root_agent = Agent(name="planner", model="m", instruction={text!r}, {wiring})
"""
ONE_AS_TOOL = "tools=[AgentTool(agent=train_agent)]"


def named(folder, text, wiring):
    found = flagged(folder, {"agent.py": TEAM.format(text=text, wiring=wiring)})
    return [tool for rule, tool in found if rule in ("unknown-tool", "hidden-tool")]


@pytest.mark.parametrize("text", ["Use the `ferry_agent` tool for islands.", "Call `ferry_agent` for islands."])
def test_an_agent_that_was_left_out_of_the_tools_is_reported(tmp_path, text):
    assert named(tmp_path, text, ONE_AS_TOOL) == ["ferry_agent"]


def test_the_old_name_of_an_agent_tool_is_reported(tmp_path):
    assert named(tmp_path, "Call `coach_agent` for villages.", ONE_AS_TOOL) == ["coach_agent"]


@pytest.mark.parametrize(
    ("text", "wiring"),
    [
        ("Call `ferry_agent` for islands.", f"{ONE_AS_TOOL}, sub_agents=[ferry_agent]"),
        ("Call `ferry_agent` for islands.", "tools=[]"),
        ("Call `planner_agent` again.", ONE_AS_TOOL),
        ("Your plan goes on to `ferry_agent`.", ONE_AS_TOOL),
        ("Call `ferry_agent` for islands.", "tools=[AgentTool(agent=train_agent), *more_tools()]"),
    ],
)
def test_an_agent_that_may_be_reached_in_another_way_is_not(tmp_path, text, wiring):
    assert named(tmp_path, text, wiring) == []
