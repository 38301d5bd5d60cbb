"""crewai 1.15.44, Chat."""

from crewai import Agent, Crew, Task
from crewai.tools import tool
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height


def converse(question):
    tools = [tool(tide_height), tool(dredge)]
    agent = Agent(role="Clerk", goal="Keep ships moving.", backstory=INSTRUCTIONS, llm=MODEL, tools=tools)
    Crew(agents=[agent], tasks=[Task(description=question, expected_output="One line.", agent=agent)]).kickoff()


play(converse)
