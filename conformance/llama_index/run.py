import asyncio

import garden
from capture import role


async def main():
    for name in ("Planter", "Keeper", "Thinker"):
        with role(name):
            await garden.starting_with(name).run("Hello")
    with role("solo"):
        await garden.solo.run("Hello")


asyncio.run(main())
