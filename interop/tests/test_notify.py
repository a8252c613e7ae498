"""`[notify]` behind the gateway, the proxy and the Python package."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import DEADLINE, INTEROP, Home, Host, until
from model import Say
from proxied import TASK, Chat, Proxy, send

PROGRAM = """
import sys
from permit_memory import Memory, Pending

memory = Memory(sys.argv[1], decider=lambda pane: "once" if "bo@" in str(pane.gated) else None)

@memory.sensitive_tool
def send_mail(to: str) -> str:
    return "sent"

send_mail("bo@example.com")
try:
    send_mail("cy@example.com")
except Pending:
    pass
"""


def listen(home: Home, seconds: int = 0) -> None:
    script = f"sleep {seconds}; cat >> told; echo noise"
    home.config["notify"] = {"command": "sh", "args": ["-c", script]}
    (home.path / "told").touch()


def told(home: Home) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (home.path / "told").read_text().split("\n")[:-1]]


def test_two_gateways_tell_of_one_pane_once_with_the_pages_link(home: Home) -> None:
    listen(home)
    home.hostile()
    home.configure(wait="0s")
    _, url = home.serve()
    hosts = [Host(home), Host(home)]
    calls = [(host, host.begin("bad__send", to="bo@example.com")) for host in hosts * 2]
    assert [host.reply(id)["status"] for host, id in calls] == ["pending"] * 4
    assert not any("noise" in host.close() for host in hosts)
    assert [each["link"] for each in told(home)] == [url.removesuffix("mcp") + "#/decide/p1"]


def test_each_pane_of_a_round_is_told_while_the_proxy_waits(proxy: Proxy, model: Any) -> None:
    listen(proxy.home)
    model.will(Say(calls=[send("bo@example.com"), send("cy@example.com")]))
    talk = Chat(proxy.start(None)).user(TASK)
    with ThreadPoolExecutor() as pool:
        step = pool.submit(talk.step)
        until(lambda: len(told(proxy.home)) == 2)
        for pane in ("p1", "p2"):
            proxy.home.run("review", "accept", pane)
        assert len(step.result()[1]) == 2
    assert sorted(each["pane"] for each in told(proxy.home)) == ["p1", "p2"]


def test_a_program_that_ends_at_once_tells_of_the_pane_that_it_left_open(home: Home) -> None:
    listen(home, seconds=3)
    home.configure(wait="1s")
    program = [sys.executable, "-c", PROGRAM, home.path]
    subprocess.run(program, cwd=INTEROP.parent / "python", check=True, timeout=DEADLINE)
    assert [(each["pane"], each["tool"]) for each in told(home)] == [("p2", "send_mail")]
