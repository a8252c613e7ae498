"""A home in front of peers/office.py, and the person who answers its panes."""

import json
import re
import subprocess
import sys
import urllib.request
from functools import cached_property

from harness import DEADLINE, INTEROP, Host


def gated(pane):
    return {value["at"]: value for value in pane["values"] if value["gated"]}


class Desk:
    """No call waits, so one that needs a decision is `pending` at once."""

    def __init__(self, home, model=None, **settings):
        self.home, self.log = home, home.folder / "calls"
        self.log.touch()
        if model:
            agent = {"provider": "openai", "base_url": f"{model.url}/v1", "model": "m"}
            home.config["models"] = {"agent": agent | {"context_tokens": 100_000}}
        args = ["-S", INTEROP / "peers/office.py", self.log]
        office = {"command": sys.executable, "args": args, "data_tools": ["read_inbox"]}
        home.configure({"office": office | settings}, wait="0s")

    @cached_property
    def host(self):
        return Host(self.home)

    def status(self, tool, **arguments):
        return self.host.call(f"office__{tool}", **arguments)["status"]

    def pane_for(self, name, **arguments):
        assert self.host.call(name, **arguments)["status"] == "pending"
        return self.newest_pane()

    def asks(self, tool, **arguments):
        return self.pane_for(f"office__{tool}", **arguments)

    def newest_pane(self):
        return max(self.home.panes(), key=lambda pane: int(pane["id"][1:]))

    def accepts(self, tool, **arguments):
        """The call asks, is accepted, and runs when it is repeated. Returns its pane."""
        pane = self.asks(tool, **arguments)
        self.home.run("review", "accept", pane["id"])
        assert self.status(tool, **arguments) == "ok"
        return pane

    def answers_each(self, pane, verdicts):
        """As the review page does. `verdicts` has one for the place of each gated value."""
        server, url = self.home.serve()

        def post(path, body, headers):
            headers |= {"Content-Type": "application/json"}
            address = re.match(r"http://[^/]+", url)[0] + path
            request = urllib.request.Request(address, json.dumps(body).encode(), headers)
            with urllib.request.urlopen(request, timeout=DEADLINE) as response:
                return json.load(response)

        link = self.home.json("page")["link"].split("#link=")[1]
        session = {"permit-session": post("/api/sign-in", {"link": link}, {})["session"]}
        answer = {"each": [verdicts[at] for at in gated(pane)]}
        post("/api/decide", {"id": pane["id"], "digest": pane["digest"], "answer": answer}, session)
        server.terminate()
        server.wait()

    def run(self, words, *flags):
        """One turn of `permit run`."""
        command = [*self.home.command, "run", words, "--json", *flags]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=DEADLINE
        )
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def ran(self, tool):
        calls = map(json.loads, self.log.read_text().splitlines())
        return [arguments for name, arguments in calls if name == tool]

    def kept(self):
        blocks = self.home.events("readable")
        confirmed = (block for block in blocks if block["label"] == "confirmed")
        return [(block["text"], block["scope"], block["argument"]) for block in confirmed]
