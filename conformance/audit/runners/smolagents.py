"""smolagents 1.26.0, Chat. Its log holds the framework's own long prompt, so it is not among the test data."""

from script import INSTRUCTIONS, MODEL, dredge, play, tide_height
from smolagents import OpenAIModel, ToolCallingAgent, tool

# It refuses a tool with an undescribed parameter.
tide_height.__doc__ += "\n\nArgs:\n    port: The port.\n    day: The day."
dredge.__doc__ += "\n\nArgs:\n    berth: The berth."
tools = [tool(tide_height), tool(dredge)]
play(ToolCallingAgent(tools, OpenAIModel(MODEL), instructions=INSTRUCTIONS, max_steps=2, verbosity_level=-1).run)
