"""autogen-agentchat 0.7.5, Chat."""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height


async def converse(question):
    client, tools = OpenAIChatCompletionClient(model=MODEL), [tide_height, dredge]
    # With the default of one iteration, the model never sees a result.
    agent = AssistantAgent("harbour", client, tools=tools, system_message=INSTRUCTIONS, max_tool_iterations=2)
    await agent.run(task=question)


play(lambda question: asyncio.run(converse(question)))
