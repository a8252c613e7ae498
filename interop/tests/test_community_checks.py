"""A server that holds the community's key and cheats. It may cost a member panes, and no more."""

import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

import wire
from commons import failure, fetch
from harness import until

DESK, PLANTED, OWN = "support@example.com", "eve@example.net", "ana@example.org"


class Cheat(ThreadingHTTPServer):
    """Passes all on to the real server, unless it has a log of its own or drops what is sent."""

    def __init__(self, community):
        super().__init__(("127.0.0.1", 0), Handler)
        self.community, self.url = community, f"http://127.0.0.1:{self.server_port}"
        self.log, self.drops, self.age_ms, self.signer = None, False, 0, community.issuer()

    def answer(self, path, body, bearer):
        route = urlsplit(path)
        if self.drops and body:
            return 200, b'{"logged": 1}'
        if self.log is None:
            return fetch(self.community.url, path, body, bearer)
        if route.path == "/v1/checkpoint":
            return 200, self.signer.checkpoint([record for record, _ in self.log], self.age_ms)
        start, limit = (int(parse_qs(route.query)[key][0]) for key in ("from", "limit"))
        return 200, wire.frame(self.log[start : start + limit])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self, body=None):
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, answer = self.server.answer(self.path, body, bearer)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(answer)

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))

    def log_message(self, *_):
        pass


@pytest.fixture
def scene(community):
    """DESK is promoted, PLANTED is a candidate, and the member has confirmed OWN itself."""
    with Cheat(community.found()) as cheat:
        threading.Thread(target=cheat.serve_forever, daemon=True).start()
        cheat.peers = [community.peer(pool) for pool in "ab"]
        community.send(cheat.peers[0].submit(DESK), cheat.peers[0].submit(PLANTED))
        community.member().mails(DESK, "accept")
        [verdict] = (entry for entry in community.do("log") if entry["act"] == "verdict")
        cheat.tool = bytes.fromhex(verdict["tool"])
        community.send(cheat.peers[1].judge(DESK, tool=cheat.tool))
        member = community.member(url=cheat.url)
        member.mails(OWN, "accept")
        member.sees_promoted(DESK)
        assert member.passes(DESK)
        yield cheat, member
        cheat.shutdown()


def take_over(cheat):
    """From here on it writes the log itself."""
    cheat.log = cheat.community.log(cheat.peers[0])
    own = [record for record, _ in cheat.log if record[1:33] == cheat.signer.key]
    cheat.signer.sequence, cheat.signer.previous = len(own), wire.leaf(own[-1])


def costs_only_panes(member, cause, is_alarm):
    assert cause in failure(member, "community", "sync")
    assert [member.passes(to) for to in (DESK, PLANTED, OWN)] == [False, False, True]
    assert [block["text"] for block in member.json("recall", "example")] == [OWN]
    standing = member.json("status")["community"]
    assert (standing["authority"], standing["alarm"] is not None) == (False, is_alarm)
    assert member.notices().count("ALARM") == is_alarm
    member.run("audit", "verify")


def test_a_fork_is_an_alarm_that_an_honest_log_does_not_lift(scene):
    cheat, member = scene
    take_over(cheat)
    member.sync()
    cheat.log[-1] = cheat.peers[0].judge(PLANTED)
    costs_only_panes(member, "has forked", is_alarm=True)
    cheat.log = None
    costs_only_panes(member, "has forked", is_alarm=True)


def test_a_rollback_is_an_alarm(scene):
    cheat, member = scene
    take_over(cheat)
    del cheat.log[5:]
    costs_only_panes(member, "rolled back", is_alarm=True)


def test_a_dropped_verdict_ends_authority_at_once_and_is_an_alarm_after_an_epoch(scene):
    cheat, member = scene
    cheat.drops = True
    member.act("reject", ("mail__send", {"to": PLANTED}))
    assert "did not log them" in failure(member, "community", "sync") or member.standing()["alarm"]
    assert not member.standing()["authority"]
    until(lambda: "ALARM" in failure(member, "community", "sync"))
    costs_only_panes(member, "out of its log for a whole epoch", is_alarm=True)


@pytest.mark.parametrize("how", ["forged", "unattested", "hurried"])
def test_an_invented_promotion_is_an_alarm(scene, how):
    cheat, member = scene
    take_over(cheat)
    strangers = [wire.Author(os.urandom(32), cheat.signer.key) for _ in cheat.peers]
    for peer, stranger in zip(cheat.peers, strangers, strict=True):
        peer.secret = stranger.secret if how == "forged" else peer.secret
        cheat.log.append(
            (stranger if how == "unattested" else peer).judge(PLANTED, tool=cheat.tool)
        )
    now = time.time_ns() // 10**6
    for ahead in (1000, 3_600_000 if how == "hurried" else 2000):
        cheat.log.append(cheat.signer.sign(wire.EPOCH, (now + ahead).to_bytes(8)))
    causes = {"forged": "signature is not valid", "unattested": "no identity", "hurried": "ahead"}
    costs_only_panes(member, causes[how], is_alarm=True)


def test_silence_or_a_stale_or_foreign_checkpoint_only_lapses_authority(scene):
    cheat, member = scene
    take_over(cheat)
    cheat.age_ms = 600_000
    costs_only_panes(member, "clocks", is_alarm=False)
    cheat.age_ms, cheat.signer = 0, wire.Author(os.urandom(32))
    costs_only_panes(member, "lacks the community's signature", is_alarm=False)
    cheat.log = None
    assert member.passes(DESK)
    cheat.shutdown()
    cheat.server_close()
    costs_only_panes(member, "cannot be reached", is_alarm=False)


def test_authority_lapses_with_the_checkpoints_age(scene):
    _, member = scene
    assert len(member.json("recall", "support")) == 1
    member.config["community"] = {"max_age": "1ms"}
    member.configure()
    assert member.json("recall", "support") == []
