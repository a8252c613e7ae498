"""A server on the official Python SDK, whose tools return what such tools commonly do."""

from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.types import EmbeddedResource, TextResourceContents

server = MCPServer("official", log_level="ERROR")


@server.tool()
def typed_rows(count: int) -> list[dict[str, Any]]:
    return [{"id": f"m{number}", "subject": "Tea"} for number in range(count)]


@server.tool(structured_output=False)
def rows(count: int) -> list[dict[str, Any]]:
    return typed_rows(count)


@server.tool(structured_output=False)
def letter() -> EmbeddedResource:
    contents = TextResourceContents(uri="file:///letter.txt", text="Dear Bo")
    return EmbeddedResource(type="resource", resource=contents)


@server.tool(structured_output=False)
def photo() -> Image:
    return Image(data=b"\x89PNG", format="png")


if __name__ == "__main__":
    server.run()
