"""A server on the official Python SDK, over streamable HTTP. It prints its URL."""

import socket

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("official", log_level="ERROR")


@server.tool()
def whoami(ctx: Context) -> str:
    """Says what the request's headers were."""
    headers = ctx.headers or {}
    return f"{headers.get('mcp-protocol-version')} {headers.get('authorization')}"


@server.tool()
async def grow(ctx: Context) -> str:
    """Adds a tool, and announces it."""
    server.add_tool(whoami, name="sprout")
    await ctx.notify_tools_changed()
    return "grown"


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
