"""Renaming an MCP server or an HTTP service, whose name is a part of each of its tools' names."""

from knowledge import mcp_servers
from knowledge.database import Scope
from knowledge.mcp_servers import Server
from voice_agent.tools.mcp import tool_definitions


async def rename(scope: Scope, server: Server, name: str) -> Server:
    """Its grants and routes follow. A session that is under way loses its tools."""
    if (name := tool_definitions.server_name(name)) == server.name:
        return server
    tools = await mcp_servers.tools_of(scope, server)
    model_names = {one.tool: tool_definitions.model_name(name, one.tool) for one in tools}
    return await mcp_servers.rename(scope, server, name, model_names)
