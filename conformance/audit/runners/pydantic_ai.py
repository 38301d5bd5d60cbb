"""pydantic-ai 2.82.0, Chat."""

from pydantic_ai import Agent
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

play(Agent(f"openai-chat:{MODEL}", instructions=INSTRUCTIONS, tools=[tide_height, dredge]).run_sync)
