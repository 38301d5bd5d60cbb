import asyncio

from capture import listed
from fastmcp import Client
from museum import kiosk, loans, museum, vault


async def main():
    for server in (vault, loans, museum, kiosk):
        async with Client(server) as client:
            listed(server.name, [tool.model_dump(mode="json", by_alias=True) for tool in await client.list_tools()])


asyncio.run(main())
