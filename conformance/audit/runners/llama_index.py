"""llama-index-core 0.14.26, Chat."""

import asyncio

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI
from script import INSTRUCTIONS, MODEL, dredge, play, tide_height


async def converse(question):
    agent = FunctionAgent(llm=OpenAI(MODEL), tools=[tide_height, dredge], system_prompt=INSTRUCTIONS, streaming=False)
    await agent.run(question)


play(lambda question: asyncio.run(converse(question)))
