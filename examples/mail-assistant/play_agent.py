"""Lets you play the agent: makes one tool call through `permit mcp`, and prints the reply.

Usage: python3 play_agent.py [TOOL [NAME=VALUE ...]]
With no TOOL it lists the tools. `permit` must be on PATH, and PERMIT_HOME names its home.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Gateway:
    """A running `permit mcp`, as an MCP host sees it."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.last_id = 0
        client = {"name": "play_agent", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.process.stdin, flush=True)

    def request(self, method: str, params: Json) -> Any:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout or ():
            message = json.loads(line)
            if message.get("id") != self.last_id:
                continue
            if "error" in message:
                sys.exit(f"error: {message['error']['message']}")
            return message["result"]
        raise BrokenPipeError


def parse_arguments(pairs: list[str], schema: Json) -> Json:
    """Each value is a string, unless the tool's schema asks for a type that JSON must spell."""
    arguments = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            sys.exit(f"error: write {pair!r} as NAME=VALUE, in quotes if the value has spaces")
        if not text:
            sys.exit(f"error: {name} is empty. Put a handle in single quotes: '{name}=$h1'")
        wanted = schema.get("properties", {}).get(name, {}).get("type")
        try:
            is_json = wanted in ("array", "object", "integer", "number", "boolean")
            arguments[name] = json.loads(text) if is_json else text
        except json.JSONDecodeError:
            sys.exit(f"error: {name} takes a JSON {wanted}, and {text!r} is not JSON")
    return arguments


def play(gateway: Gateway, words: list[str]) -> None:
    tools = gateway.request("tools/list", {})["tools"]
    schemas = {tool["name"]: tool["inputSchema"] for tool in tools}
    if not words:
        for name, schema in schemas.items():
            print(f"{name}({', '.join(schema.get('properties', {}))})")
        return
    name, *pairs = words
    if name not in schemas:
        sys.exit(f"error: there is no tool {name}. Run this with no arguments to list the tools")
    call = {"name": name, "arguments": parse_arguments(pairs, schemas[name])}
    print(json.dumps(gateway.request("tools/call", call)["structuredContent"], ensure_ascii=False))


def main() -> None:
    if not shutil.which("permit"):
        sys.exit("error: permit is not on PATH. docs/tutorial.md says how to put it there")
    # The paths in permit.toml count from this folder.
    folder = Path(__file__).parent
    pipe = subprocess.PIPE
    command = ["permit", "mcp"]
    try:
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8") as it:
            play(Gateway(it), sys.argv[1:])
    except BrokenPipeError:
        sys.exit("error: `permit mcp` stopped. Its own message is above")


if __name__ == "__main__":
    main()
