"""agno 3.1.10, Chat."""

from agno.agent import Agent
from agno.models.openai import OpenAIChat
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

agent = Agent(model=OpenAIChat(id=MODEL), instructions=INSTRUCTIONS, tools=[tide_height, dredge], telemetry=False)
# It renames a call whose id does not begin as OpenAI's do.
play(agent.run, id_prefix="call_")
