"""openai-agents 0.28.0, Responses. Also saves each run's `to_input_list()`, joined into one list."""

import json
from pathlib import Path

from agents import Agent, RunConfig, Runner, function_tool
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

tools = [function_tool(tide_height), function_tool(dredge)]
agent = Agent(name="harbour", instructions=INSTRUCTIONS, model=MODEL, tools=tools)
# By default an unknown tool ends the run, and the model is told nothing.
config = RunConfig(tool_not_found_behavior="return_error_to_model")
items = []
play(lambda question: items.extend(Runner.run_sync(agent, question, run_config=config).to_input_list()))
Path("openai_agents_input_list.json").write_text(json.dumps(items, indent=1) + "\n")
