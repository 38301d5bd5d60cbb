"""strands-agents 1.70.0, Chat."""

from script import INSTRUCTIONS, MODEL, dredge, play, tide_height
from strands import Agent, tool
from strands.models.openai import OpenAIModel

model, tools = OpenAIModel(model_id=MODEL), [tool(tide_height), tool(dredge)]
play(lambda question: Agent(model, tools=tools, system_prompt=INSTRUCTIONS, callback_handler=None)(question))
