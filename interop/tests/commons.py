"""A community of real processes, and members who speak its API by themselves."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection

import wire
from harness import DEADLINE, Home, Host, until

SMALL = ["--quorum", "2", "--seats", "3", "--accept-bar", "2", "--pools", "2", "--epoch", "500ms"]
# It prints the word in the file `answer`, and keeps the panes that it was shown.
DECIDER = "import sys; open('panes', 'a').write(sys.stdin.read()); print(open('answer').read())"


def failure(home, *words):
    done = subprocess.run([*home.command, *words], capture_output=True, text=True, timeout=DEADLINE)
    assert (done.returncode, "\nhint: " in done.stderr) == (1, True), done.stderr
    return done.stderr


def fetch(url, path, body=None, bearer=None):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=DEADLINE)
    headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def code_of(answer):
    status, body = answer
    return status, json.loads(body).get("code")


class Community:
    def __init__(self, folder):
        self.folder, self.homes, self.peers = folder, [], {}
        self.operator = self.home(Home)

    def home(self, kind):
        (folder := self.folder / f"party{len(self.homes)}").mkdir()
        self.homes.append(kind(folder))
        return self.homes[-1]

    def found(self, database=None, geometry=SMALL):
        words = [*geometry, *(["--database", database] if database else [])]
        self.key = bytes.fromhex(self.do("init", *words)["community"])
        self.server, self.url = self.serve()
        return self

    def serve(self, address="127.0.0.1:0", *words):
        command = [*self.operator.command, "community", "serve", "--listen", address, *words]
        return self.operator.listener(command, "stderr")

    def halt(self):
        self.server.kill()
        self.server.wait()

    def resume(self):
        self.server, _ = self.serve(self.url.removeprefix("http://"))

    def do(self, *words):
        return self.operator.json("community", *words)

    def invitation(self, pool="a", *words):
        return self.operator.run("community", "invite", "--pool", pool, *words).strip()

    def member(self, pool="a", url=None, **server):
        member = self.home(Member)
        member.equip(**server)
        member.run("community", "join", url or self.url, self.invitation(pool))
        return member

    def peer(self, pool="a"):
        peer = wire.Author(os.urandom(32), self.key)
        assert self.apply(peer, self.invitation(pool))[0] == 200
        self.peers[peer.key] = peer
        return peer

    def apply(self, peer, invitation):
        return fetch(self.url, "/v1/members", json.dumps(peer.application(invitation)))

    def send(self, *entries, url=None, by=None):
        sender = by or self.peers[entries[0][0][1:33]]
        return fetch(url or self.url, "/v1/entries", wire.frame(entries), sender.bearer())

    def log(self, peer):
        entries = []
        while page := fetch(self.url, f"/v1/entries?from={len(entries)}", bearer=peer.bearer())[1]:
            entries += wire.unframe(page)
        return entries

    def issuer(self):
        kept = json.loads((self.operator.path / "community/issuer.json").read_text())
        return wire.Author(bytes.fromhex(kept["secret"]))

    def stop(self):
        for home in self.homes:
            home.stop()


class Member(Home):
    def equip(self, alias="mail", **orders):
        self.tool, self.upstream = f"{alias}__send", self.hostile(alias, **orders)
        program = {"kind": "command", "command": sys.executable, "args": ["-Sc", DECIDER]}
        self.configure(deciders=[program])
        self.answers("reject")

    def answers(self, word):
        (self.path / "answer").write_text(word)
        (self.path / "panes").write_text("")

    def shown(self):
        return [json.loads(line) for line in (self.path / "panes").read_text().splitlines()]

    def act(self, answer, *calls):
        """Starts a gateway for the calls, and returns the last reply."""
        self.answers(answer)
        host = Host(self)
        replies = [host.call(tool, **arguments) for tool, arguments in calls]
        host.close()
        return replies[-1]

    def mails(self, to, answer):
        status = self.act(answer, (self.tool, {"to": to}))["status"]
        self.sync()
        return status

    def passes(self, to):
        """Whether the literal goes through with no pane. A pane gets no verdict."""
        status = self.act("pass", (self.tool, {"to": to}))["status"]
        assert (status == "ok") == (self.shown() == [])
        return status == "ok"

    def publishes(self, text):
        [block] = (each for each in self.json("recall", text) if each["label"] == "confirmed")
        self.answers("accept")
        return self.json("community", "publish", block["id"])

    def sync(self):
        return self.json("community", "sync")

    def standing(self):
        return self.json("community", "status")

    def states(self):
        self.sync()
        return {item["text"]: item["state"] for item in self.json("community", "items")}

    def sees_promoted(self, text):
        until(lambda: self.states().get(text) == "promoted")
