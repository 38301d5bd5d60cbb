import asyncio

from bakery import bakery
from capture import listed
from mcp import Client
from till import till


async def main():
    for server in (bakery, till):
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            listed(server.name, [tool.model_dump(mode="json", by_alias=True) for tool in tools])


asyncio.run(main())
