"""langchain 1.7.1, Chat."""

from langchain.agents import create_agent
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

agent = create_agent(f"openai:{MODEL}", [tide_height, dredge], system_prompt=INSTRUCTIONS)
play(lambda question: agent.invoke({"messages": [("user", question)]}))
