"""`permit serve`: who is let in, and what happens when they hang up."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from harness import DEADLINE, LEGACY, MODERN, envelope, greeting, reply_of, until

SEND = {"name": "bad__send", "arguments": {"to": "bo@example.com"}}


class Agent:
    def __init__(self, home):
        self.process, url = home.serve()
        self.address, self.meta, self.last_id = urlsplit(url).netloc, {}, 0
        self.headers = {
            "Authorization": f"Bearer {home.token()}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }

    def send(self, body=None, headers=None, verb="POST", path="/mcp"):
        connection = HTTPConnection(self.address, timeout=DEADLINE)
        headers = {k: v for k, v in (self.headers | (headers or {})).items() if v is not None}
        connection.request(verb, path, body, headers)
        return connection

    def post(self, method, params, headers=None):
        self.last_id += 1
        body = {
            "jsonrpc": "2.0",
            "id": self.last_id,
            "method": method,
            "params": params | self.meta,
        }
        routing = {"Mcp-Method": method, "Mcp-Name": params.get("name")}
        return self.send(json.dumps(body), routing | (headers or {}))

    def hello(self, **headers):
        return self.post("initialize", greeting(LEGACY, {}), headers).getresponse()

    def open(self, version):
        if version == MODERN:
            self.meta = envelope({})
        else:
            self.headers["Mcp-Session-Id"] = self.hello().headers["Mcp-Session-Id"]
            ready = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
            assert self.send(ready).getresponse().status == 202
        self.headers["MCP-Protocol-Version"] = version
        return self


def messages(response):
    for line in response:
        if (data := line.removeprefix(b"data:").strip()).startswith(b"{"):
            yield json.loads(data)


def reply(connection):
    return reply_of(next(messages(connection.getresponse()))["result"])


def test_only_the_current_token_is_let_in(home):
    agent, token = Agent(home), home.token()
    assert agent.hello().status == 200
    assert agent.hello(Authorization=f"bearer {token}").status == 200
    for wrong in (None, "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}x", f"Basic {token}"):
        for verb in ("GET", "POST", "DELETE"):
            for path in ("/mcp", "/v1", "/v1/", "/v1/chat/completions"):
                response = agent.send(None, {"Authorization": wrong}, verb, path).getresponse()
                assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    rotated = home.run("token", "--rotate").strip()
    assert agent.hello().status == 401
    assert agent.hello(Authorization=f"Bearer {rotated}").status == 200


def test_foreign_hosts_and_origins_are_refused_on_every_route(home):
    agent = Agent(home)
    assert agent.hello(Origin=f"http://{agent.address}").status == 200
    assert agent.hello(Host="localhost").status == 200
    origins = [{"Origin": origin} for origin in ("https://example.com", "null", "http://127.0.0.1")]
    for headers in ({"Host": "example.com"}, *origins):
        for path in ("/", "/mcp", "/v1/models"):
            assert agent.send(None, headers, "GET", path).getresponse().status == 403


def test_no_route_shows_a_pane_and_no_request_decides_one(home):
    home.hostile()
    home.configure(wait="200ms")
    agent = Agent(home).open(MODERN)
    assert reply(agent.post("tools/call", SEND))["status"] == "pending"
    for path in ("/review", "/panes"):
        response = agent.send(verb="GET", path=path).getresponse()
        assert (response.status, response.read()) == (404, b"")
    assert b"example" not in agent.send(verb="GET", path="/").getresponse().read()
    assert agent.send({}, path="/api/updates").getresponse().status == 401
    answer = {"inputResponses": {"pane": {"action": "accept", "content": {"decision": "accept"}}}}
    assert reply(agent.post("tools/call", SEND | answer))["status"] == "pending"
    forged = agent.post("tools/call", SEND | answer | {"requestState": "0"}).getresponse()
    assert next(messages(forged))["error"]["code"] == -32602
    assert home.decisions() == []


def test_bad_bodies_are_refused(home):
    agent = Agent(home)
    announced = agent.send(None, {"Content-Length": str((32 << 20) + 1)}).getresponse()
    assert announced.status == 413
    assert b"33554432 bytes" in announced.read()
    unannounced = iter([b" " * (32 << 20), b" "])
    assert agent.send(unannounced).getresponse().status == 413
    assert agent.send("[" + "0," * 2_000_000 + "0]").getresponse().status == 413
    for body in ("{torn", "[" * 100_000):
        response = agent.send(body).getresponse()
        assert (response.status, json.load(response)["error"]["code"]) == (400, -32700)
    note = {"name": "memory_remember", "arguments": {"text": "x" * (5 << 20)}}
    assert reply(agent.open(MODERN).post("tools/call", note))["status"] == "ok"


def test_nothing_runs_for_an_agent_that_hung_up(home, version):
    server = home.hostile()
    agent = Agent(home).open(version)
    gone = agent.post("tools/call", SEND)
    first = home.pane()
    gone.close()
    # A later pane's whole round shows that a request that still waited would have run by now.
    later = agent.post("tools/call", SEND | {"arguments": {"to": "later"}})
    [_, second] = until(lambda: (panes := home.panes())[1:] and panes)
    for pane in (first, second):
        home.run("review", "accept", pane["id"], "--once")
    assert reply(later)["status"] == "ok"
    assert server.calls("send") == [{"to": "later"}]
    assert reply(agent.post("tools/call", SEND))["status"] == "ok"
    assert len(server.calls("send")) == 2


def test_accepted_definitions_are_announced(home, version):
    server = home.hostile()
    agent = Agent(home).open(version)
    wanted = {"notifications": {"toolsListChanged": True}}
    stream = agent.post("subscriptions/listen", wanted) if agent.meta else agent.send(verb="GET")
    heard = (message["method"] for message in messages(stream.getresponse()))
    if agent.meta:
        assert next(heard) == "notifications/subscriptions/acknowledged"
    server.order(changed=True)
    reply(agent.post("tools/call", {"name": "bad__announce"}))
    home.run("review", "accept", home.pane()["id"])
    assert next(heard) == "notifications/tools/list_changed"


def test_a_shutdown_answers_those_who_wait(home, version):
    home.hostile()
    agent = Agent(home).open(version)
    waiting = agent.post("tools/call", SEND)
    home.pane()
    agent.process.terminate()
    assert reply(waiting)["status"] == "pending"
    assert agent.process.wait(DEADLINE) == 0
