import asyncio

import library
from capture import role


async def main():
    for agent in (library.archivist, library.stacks, library.desk):
        with role(agent.name):
            await agent.run(task="Hello")


asyncio.run(main())
