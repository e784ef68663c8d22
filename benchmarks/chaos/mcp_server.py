"""The tests' MCP server over HTTP, as a program that can be killed: `mcp_server PORT FOLDER`."""

import asyncio
import sys

from tests.rig.mcp_http import served
from tests.rig.mcp_server import Desk


async def serve(port, folder):
    async with served(Desk(folder), port=int(port)):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
