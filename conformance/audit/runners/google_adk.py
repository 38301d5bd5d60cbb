"""google-adk 2.17.1 through litellm 1.114.2, Chat."""

import asyncio

from google.adk import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height

agent = Agent(name="harbour", model=LiteLlm(f"openai/{MODEL}"), instruction=INSTRUCTIONS, tools=[tide_height, dredge])
play(lambda question: asyncio.run(InMemoryRunner(agent=agent).run_debug(question, quiet=True)))
