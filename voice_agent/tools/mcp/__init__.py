"""MCP servers: how they are described, reached, signed in to and listed."""
