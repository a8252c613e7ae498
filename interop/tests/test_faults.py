"""Kills and disk faults. With PERMIT_FAULTS=full: 1,000 kills, and each write and sync in turn."""

import itertools
import json
import os
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import LEGACY, greeting

IS_FULL = os.environ.get("PERMIT_FAULTS") == "full"
KILLS, STRIDE = (1000, 1) if IS_FULL else (20, 13)
DECIDER = "read -r pane; case $pane in *wanted-*) echo accept;; *) echo reject;; esac"


class Gone(Exception):
    pass


class Load:
    """Agents that note and send, and what they were told."""

    def __init__(self, home):
        self.home, self.upstream, self.numbers = home, home.hostile(), itertools.count()
        home.configure(deciders=[{"kind": "command", "command": "sh", "args": ["-c", DECIDER]}])
        if IS_FULL:
            # Or the panes that killed agents leave behind would reach the limit of 100.
            home.configure(wait="4s", expire="4s")
        self.noted, self.sent, self.errors = set(), set(), home.folder / "errors"
        self.finish(self.start())

    def start(self, env=None):
        with self.errors.open("ab") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            gateway = self.home.start([*self.home.command, "mcp"], env, bufsize=0, **pipes)
        self.ask(gateway, "initialize", greeting(LEGACY, {}))
        gateway.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        self.ask(gateway, "tools/list", {})
        return gateway

    def finish(self, gateway):
        gateway.communicate()
        self.home.started.remove(gateway)

    def ask(self, gateway, method, params):
        request = {"jsonrpc": "2.0", "id": next(self.numbers), "method": method, "params": params}
        try:
            gateway.stdin.write(json.dumps(request).encode() + b"\n")
        except BrokenPipeError:
            raise Gone from None
        for line in gateway.stdout:
            if line.endswith(b"\n") and (message := json.loads(line)).get("id") == request["id"]:
                return message.get("result", {}).get("structuredContent", {}).get("status")
        raise Gone

    def round(self, gateway):
        """Says whether all went well."""

        def call(name, **arguments):
            return self.ask(gateway, "tools/call", {"name": name, "arguments": arguments})

        note, wanted, unwanted = (f"{it}-{next(self.numbers)}" for it in ("note", "wanted", "odd"))
        if is_noted := call("memory_remember", text=note) == "ok":
            self.noted.add(note)
        if is_sent := call("bad__send", to=wanted) == "ok":
            self.sent.add(wanted)
        return call("bad__send", to=unwanted) == "declined" and is_noted and is_sent

    def check(self):
        gateway = self.start()
        assert self.round(gateway)
        self.finish(gateway)
        self.home.run("audit", "verify")
        assert self.home.json("status")["alarms"] == []
        assert "ALARM" not in self.errors.read_text()
        assert "panicked" not in self.errors.read_text()
        log = [record["change"] for record in self.home.json("log", "--all", "--limit", "9999999")]
        assert self.noted <= {it.get("text") for it in log if it["event"] == "untrusted"}
        ran = Counter(call["to"] for call in self.upstream.calls("send"))
        assert max(ran.values()) == 1
        assert ran.keys() <= {it["text"] for it in log if it["event"] == "readable"}
        started = {
            call["to"] for it in log if it["event"] == "started" for call in it.get("calls", ())
        }
        assert ran.keys() | self.sent <= started
        assert all(value.startswith("wanted-") for value in started)
        assert self.sent <= ran.keys()


def test_kills_at_random_points_under_load(home):
    load, is_over = Load(home), threading.Event()

    def steady():
        gateway = load.start()
        while not is_over.is_set():
            assert load.round(gateway)
            time.sleep(0.02)
        load.finish(gateway)

    def killed(delay):
        gateway = load.start()
        threading.Timer(delay, gateway.kill).start()
        with pytest.raises(Gone):  # noqa: PT012
            while True:
                assert load.round(gateway)
        load.finish(gateway)

    dice = random.Random(1)
    with ThreadPoolExecutor(3) as pool:
        bystander = pool.submit(steady)
        try:
            list(pool.map(killed, [dice.uniform(0, 0.12) for _ in range(KILLS)]))
        finally:
            is_over.set()
        bystander.result()
    load.check()


@pytest.mark.parametrize("mode", ["error", "full", "kill"])
def test_each_write_and_sync_fails_in_turn(home, failing_disk, mode):
    load, plan, spoiled = Load(home), home.folder / "plan", 0
    env = {"LD_PRELOAD": failing_disk, "FAULT_HOME": str(home.path), "FAULT_PLAN": str(plan)}
    for nth in itertools.count(1, STRIDE):
        gateway = load.start(env)
        plan.write_text(f"{mode[0]} {nth}")
        try:
            spoiled += not load.round(gateway)
            has_struck = not plan.exists()
            plan.unlink(missing_ok=True)
            # The same process goes on after a passing error.
            assert mode != "error" or load.round(gateway)
        except Gone:
            assert mode == "kill"
            spoiled, has_struck = spoiled + 1, True
        load.finish(gateway)
        if not has_struck:
            break
    print(f"{nth // STRIDE} faults, of which {spoiled} reached the agent")
    assert spoiled > 0
    load.check()
