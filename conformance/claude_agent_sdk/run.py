import asyncio

import nursery
from capture import role
from claude_agent_sdk import query


async def run(options):
    async for _ in query(prompt="Hello.", options=options):
        pass


for name in ("grower", "planner", "auditor"):
    with role(name):
        asyncio.run(run(getattr(nursery, name)))
