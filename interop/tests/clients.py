"""The official clients behind one interface. Given a `decision`, they answer dialogs with it."""

import json
import subprocess
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types
from mcp.client.oauth import BearerAuth

from harness import BUILT, DEADLINE, LEGACY, MODERN, reply_of


class Driven:
    def __init__(self, ask):
        self.ask, self.results, self.dialogs = ask, [], []

    def order(self, order):
        answer = self.ask(order)
        self.results.append(answer["result"])
        self.dialogs = answer["dialogs"]
        return answer["result"]

    def tools(self):
        return [tool["name"] for tool in self.order({})["tools"]]

    def call(self, name, **arguments):
        return reply_of(self.order({"name": name, "arguments": arguments}))


@contextmanager
def python(home, version, decision=None, url=None):
    dialogs = []

    async def answer(_context, params):
        dialogs.append(params.message)
        return types.ElicitResult(action="accept", content={"decision": decision})

    command, *args = [*home.command, "mcp"]
    client = Client(
        url or StdioServerParameters(command=command, args=args),
        auth=BearerAuth(home.token()) if url else None,
        mode="auto" if version == MODERN else "legacy",
        elicitation_callback=answer if decision else None,
        read_timeout_seconds=DEADLINE,
    )

    def ask(order):
        result = portal.call(partial(client.call_tool, **order) if order else client.list_tools)
        return {"result": result.model_dump(by_alias=True, exclude_none=True), "dialogs": dialogs}

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        assert client.protocol_version == version
        yield Driven(ask)


@contextmanager
def typescript(home, version, decision=None, url=None):
    command, *args = [*home.command, "mcp"]
    target = {"url": url, "token": home.token()} if url else {"command": command, "args": args}
    options = json.dumps({"modern": version != LEGACY, "decision": decision, **target})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = home.start(["node", BUILT / "client.mjs", options], **pipes)

    def ask(order):
        print(json.dumps(order), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    yield Driven(ask)
    process.stdin.close()
    assert process.wait(DEADLINE) == 0
