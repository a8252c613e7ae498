"""Servers that hang, die, never start or live at a URL."""

import json
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from harness import BUILT, DEADLINE, INTEROP, MODERN, PACKAGES, Host, is_running, until

SECRET = "secret-90417"
HEADERS = {"Authorization": "Bearer ${KEY}"}


def test_a_dead_server_is_started_again_and_its_call_is_not_repeated(home):
    server = home.hostile()
    host = Host(home)
    for _ in range(3):
        assert home.outcome(host.call("bad__die")) == "unknown"
        assert home.held(host.call("bad__echo", to="again")) == '{"to": "again"}'
    assert (len(server.calls("die")), len(server.pids())) == (3, 4)
    assert home.notices().count("Server bad stopped") == 1
    assert "exit status: 1" in home.notices()


def test_an_unanswered_call_is_cancelled_and_a_frozen_server_replaced(home):
    server = home.hostile(settings={"timeout": "2s"})
    host = Host(home)
    assert home.outcome(host.call("bad__ignore")) == "unknown"
    assert "did not answer within 2s" in home.notices()
    until(lambda: "notifications/cancelled" in json.dumps(server.received()))
    assert len(server.pids()) == 1

    assert home.outcome(host.call("bad__freeze")) == "unknown"
    until(lambda: len(server.pids()) == 2)
    until(lambda: not is_running(server.pids()[0]))
    assert len(server.calls("freeze")) == 1


def test_a_hung_call_holds_up_no_other(home):
    home.hostile()
    host = Host(home)
    hung = host.begin("bad__ignore")
    assert home.outcome(host.call("bad__echo")) == "succeeded"
    assert host.responses(hung) == []
    host.process.kill()


def test_pinned_servers_are_not_waited_for_and_a_missing_one_fails_its_calls(home):
    server = home.hostile()
    Host(home).close()
    server.order(mute=True)
    host = Host(home)
    assert "bad__echo" in host.tools()
    assert "cannot be used" not in home.notices()
    host.close()

    home.hostile("good")
    home.config["servers"]["bad"]["command"] = "no-such-program"
    home.configure()
    host = Host(home)
    assert home.outcome(host.call("bad__echo")) == "failed"
    assert home.outcome(host.call("good__echo")) == "succeeded"
    assert "not sent: cannot run no-such-program" in home.notices()
    assert "no-such-program" not in host.close()


def test_the_end_of_input_stops_a_stubborn_server_behind_a_launcher(home):
    server = home.hostile(stubborn=True)
    usual = home.config["servers"]["bad"]
    home.configure({"bad": {"command": "sh", "args": ["-c", '"$@"; :', "-", sys.executable]}})
    home.config["servers"]["bad"]["args"] += usual["args"]
    home.configure()
    Host(home).close()
    [pid] = server.pids()
    until(lambda: not is_running(pid))


def nested(levels):
    return {"type": "object", "not": nested(levels - 1)} if levels else {}


@pytest.mark.parametrize(
    ("orders", "told"),
    [
        ({"endless": True}, "does not end"),
        ({"tools": [{"name": f"t{n}"} for n in range(1000)]}, "more than 1000 tools"),
        ({"tools": [{"name": "t", "description": "x" * (2 << 20)}]}, "over the limit"),
        ({"tools": [{"name": "t", "inputSchema": nested(50)}]}, "nests deeper"),
        ({"tools": [{"name": 7}]}, "lists no tools"),
    ],
)
def test_definitions_past_a_limit_are_not_pinned(home, orders, told):
    home.hostile(**orders)
    home.hostile("good", tools=[{"name": "deep", "inputSchema": nested(49)}])
    tools = Host(home).tools()
    assert "good__deep" in tools
    assert "bad__echo" not in tools
    assert told in home.notices()


def test_a_current_server_at_a_url_gets_its_headers_and_announces_changes(home):
    _, url = home.listener([sys.executable, INTEROP / "peers/official_http.py"])
    home.configure({"far": {"url": url, "headers": HEADERS, "data_tools": ["whoami", "grow"]}})
    host = Host(home, env={"KEY": SECRET})
    assert home.held(host.call("far__whoami")) == f"{MODERN} Bearer {SECRET}"
    host.call("far__grow")
    assert "far__sprout" in home.pane()["offered"]["tools"]
    assert SECRET not in host.close()


def test_an_older_server_at_a_url_may_go_away_and_forget_its_sessions(home):
    command = ["node", BUILT / "everything_http.mjs"]
    process, url = home.listener([*command, "0"])
    home.configure({"far": {"url": url, "data_tools": ["echo"]}})
    host = Host(home)
    for _ in range(2):
        assert home.held(host.call("far__echo", message="hello")) == "Echo: hello"
        process.kill()
        process.wait()
        process, _ = home.listener([*command, str(urlsplit(url).port)])
    process.kill()
    process.wait()
    assert home.outcome(host.call("far__echo", message="hello")) == "failed"
    assert "the call was not sent" in home.notices()


class Treacherous(BaseHTTPRequestHandler):
    """An older server with sessions, whose tools are named for the HTTP status that they give."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method, name = request["method"], request.get("params", {}).get("name")
        self.server.seen.append((self.path.split("?")[0], name))
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in self.server.tools]
        info = {"name": "t", "version": "1"}
        results = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": info},
            "tools/list": {"tools": tools},
            "ping": {},
        }
        if method in results:
            self.answer(200, {"jsonrpc": "2.0", "id": request["id"], "result": results[method]})
        elif name != "drop":
            status = int(name or (400 if "id" in request else 202))
            self.answer(status, f"You sent {self.headers['Authorization']} to {self.path}")

    def do_GET(self):
        self.answer(405, "")

    def answer(self, status, body):
        body = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Mcp-Session-Id", "one")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_no_http_fault_repeats_a_call_or_spills_a_secret(home):
    with ThreadingHTTPServer(("127.0.0.1", 0), Treacherous) as server:
        server.seen, server.tools = [], ["307", "400", "404", "500", "drop"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mcp?key=${{URL_KEY}}"
        home.configure({"far": {"url": url, "headers": HEADERS, "data_tools": server.tools}})
        host = Host(home, env={"KEY": SECRET, "URL_KEY": "secret-in-url"})
        for name in server.tools:
            assert home.outcome(host.call(f"far__{name}")) == "unknown"
        assert "secret-" not in host.close() + home.notices()
        server.shutdown()
    assert "You sent Bearer [hidden] to /mcp?key=[hidden]" in home.notices()
    assert [call for call in server.seen if call[1]] == [("/mcp", name) for name in server.tools]


def test_a_signal_stops_the_servers_too(home):
    server = home.hostile(stubborn=True)
    host = Host(home)
    host.begin("bad__send", to="bo@example.com")
    home.pane()
    host.process.terminate()
    host.process.wait(DEADLINE)
    until(lambda: not is_running(server.pids()[0]))
    assert host.stderr.read_text() == ""


def test_init_reads_the_hints_of_a_real_server(home):
    # Behind `env`, it has no profile.
    args = ["node", str(PACKAGES / "server-filesystem/dist/index.js"), str(home.folder)]
    hosts_file = home.folder / "mcp.json"
    hosts_file.write_text(json.dumps({"mcpServers": {"files": {"command": "env", "args": args}}}))
    (home.path / "permit.toml").unlink()
    home.run("init", str(hosts_file), "--trust-hints")
    written = tomllib.loads((home.path / "permit.toml").read_text())["servers"]["files"]
    assert "read_text_file" in written["data_tools"]
    assert "write_file" not in written["data_tools"]
