"""The server's API and its log, on both databases, through a client of our own."""

import copy
import json
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPException

import pytest

import wire
from commons import SMALL, code_of, failure, fetch
from harness import INTEROP, until
from postgres import Cluster

TIP = "Restart the modem first"


def members_records(community, peer):
    return [record for record, _ in community.log(peer) if record[1:33] != community.key]


def edit(community, database, request, statement):
    if database:
        request.getfixturevalue("cluster").sql(statement, database)
    else:
        with closing(sqlite3.connect(community.operator.path / "community/log.db")) as log:
            log.executescript(statement)


def test_the_vectors_are_what_this_client_writes():
    script = INTEROP / "samples/make_community_vectors.py"
    kept = INTEROP.parent / "crates/community/member/tests/vectors.jsonl"
    assert subprocess.check_output([sys.executable, script]) == kept.read_bytes()


def test_bad_entries_are_refused_and_change_nothing(community, database):
    ana, gone = community.found(database).peer(), community.peer()
    first, second = ana.submit(TIP), ana.judge(TIP)
    assert community.send(first) == (200, b'{"logged":1}')
    assert community.send(first, second) == (200, b'{"logged":1}')
    assert community.send(first, second) == (200, b'{"logged":0}')
    community.do("revoke", "m1")
    record, _ = copy.copy(ana).judge(TIP)
    long = copy.copy(ana)
    cases = [
        ([(record[:-1] + bytes([record[-1] ^ 1]), b"")], 401, "bad_signature"),
        ([gone.judge(TIP)], 403, "wrong_author"),
        ([first], 409, "replayed"),
        ([copy.copy(ana).submit("x" * 4097)], 413, "oversized"),
        ([long.judge(TIP) for _ in range(257)], 413, "oversized"),
        ([(copy.copy(ana).submit("No text")[0], b"")], 400, "wrong_text"),
        ([copy.copy(ana).sign(wire.REVOKE, ana.key)], 403, "wrong_author"),
        ([(b"\1junk", b"")], 400, "malformed"),
        ([], 400, "malformed"),
    ]
    for entries, status, code in cases:
        assert code_of(community.send(*entries, by=ana)) == (status, code)
    stranger = wire.Author(os.urandom(32), community.key)
    for author, code in ((stranger, "unknown_identity"), (gone, "revoked")):
        assert code_of(community.send(author.judge(TIP), by=author)) == (403, code)
    assert members_records(community, ana) == [first[0], second[0]]
    assert community.send(ana.submit("x" * 4096))[0] == 200


def test_only_members_read_and_the_checkpoint_is_of_the_log(community, database):
    ana, gone = community.found(database).peer(), community.peer()
    community.do("revoke", "m1")
    stranger = wire.Author(os.urandom(32), community.key)
    for bearer, refusal in [
        (None, (401, "no_pass")),
        (ana.bearer(age_ms=400_000), (401, "clock")),
        (stranger.bearer(), (403, "unknown_identity")),
        (gone.bearer(), (403, "revoked")),
    ]:
        for path in ("/v1/checkpoint", "/v1/entries"):
            assert code_of(fetch(community.url, path, bearer=bearer)) == refusal
    _, note = fetch(community.url, "/v1/checkpoint", bearer=ana.bearer())
    size, root = wire.read_checkpoint(note, community.key)
    log = community.log(ana)
    assert root == wire.root([record for record, _ in log[:size]])
    _, page = fetch(community.url, "/v1/entries?from=1&limit=2", bearer=ana.bearer())
    assert wire.unframe(page) == log[1:3]


def test_an_invitation_admits_one_key_in_time(community):
    community.found()
    ana, bo = (wire.Author(os.urandom(32), community.key) for _ in range(2))
    invitation, brief = community.invitation(), community.invitation("a", "--expires", "100ms")
    stolen = bo.application(invitation) | {"key": ana.key.hex()}
    assert code_of(fetch(community.url, "/v1/members", json.dumps(stolen))) == (
        401,
        "bad_signature",
    )
    assert [community.apply(ana, invitation)[0] for _ in range(2)] == [200, 200]
    assert code_of(community.apply(bo, invitation)) == (409, "admitted")
    until(lambda: code_of(community.apply(ana, brief)) == (403, "expired"))
    assert len(community.do("members")) == 1


def test_a_removed_text_is_no_longer_served(community, database):
    ana = community.found(database).peer()
    community.send(ana.submit(TIP))
    community.send(ana.judge(TIP, accepts=False))
    for _ in range(2):
        community.send(community.peer().judge(TIP, accepts=False))
    assert community.do("items") == []
    assert TIP.encode() in wire.frame(community.log(ana))
    community.do("remove", "c1")
    assert TIP.encode() not in wire.frame(community.log(ana))
    assert "not in the shared tier" in failure(community.operator, "community", "remove", "c1")
    assert community.member().standing()["authority"]


def test_an_identity_is_held_to_its_rate(community):
    ana, bo = community.found().peer(), community.peer()
    _, slow = community.serve("127.0.0.1:0", "--rate", "1")
    community.send(ana.submit(TIP))
    answers = [community.send(*(ana.judge(TIP) for _ in range(256)), url=slow) for _ in range(5)]
    assert [code_of(answer) for answer in answers] == [(200, None)] * 4 + [(429, "too_fast")]
    old = [bo.judge(TIP) for _ in range(256)]
    for _ in range(5):
        assert code_of(community.send(*old, url=slow, by=ana)) == (403, "wrong_author")
    assert community.send(*old, url=slow)[0] == 200


def test_the_api_is_as_its_document_says(community):
    ana = community.found().peer()
    community.send(ana.submit(TIP))
    paths = json.loads(fetch(community.url, "/openapi.json")[1])["paths"]
    assert paths.pop("/v1/provider").keys() == {"get"}
    assert fetch(community.url, "/v1/provider")[0] == 404, "this community has no provider"
    for path, verbs in paths.items():
        for verb in ("get", "post"):
            status, _ = fetch(community.url, path, b"" if verb == "post" else None, ana.bearer())
            assert status == ({"get": 200, "post": 400}[verb] if verb in verbs else 405)
    metrics = fetch(community.url, "/metrics")[1].decode().splitlines()
    assert 'permit_community_items{state="candidate"} 1' in metrics
    assert 'permit_community_answers_total{code="malformed"} 2' in metrics


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE community_head SET size = 2",
        "DELETE FROM community_log WHERE position = 3",
        "UPDATE community_log SET position = -position WHERE position > 2;"
        "UPDATE community_log SET position = 7 + position WHERE position < 0",
    ],
    ids=["rolled back", "cut", "reordered"],
)
def test_a_log_that_was_tampered_with_is_never_signed(community, database, request, statement):
    ana, bo = community.found(database, SMALL[:-2]).peer(), community.peer()
    for peer, text in ((ana, TIP), (bo, "Check the cable")):
        community.send(peer.submit(text))
    edit(community, database, request, statement)
    if "size" in statement:
        answer = fetch(community.url, "/v1/checkpoint", bearer=ana.bearer())
        assert code_of(answer) == code_of(fetch(community.url, "/health")) == (503, "unavailable")
    refusal = failure(community.operator, "community", "serve", "--listen", "127.0.0.1:0")
    assert "not the log that this key signed" in refusal


class Load:
    """Each peer sends verdicts to the servers in turn, and repeats one until it is acknowledged."""

    def __init__(self, community, urls):
        self.community, self.urls, self.over = community, urls, threading.Event()
        self.peers = [community.peer() for _ in range(6)]
        self.acknowledged, self.checkpoints = [], set()
        community.send(self.peers[0].submit(TIP))

    def work(self, peer):
        entry, turn = peer.judge(TIP), 0
        while not self.over.is_set():
            url = self.urls[(turn := turn + 1) % len(self.urls)]
            try:
                status, _ = self.community.send(entry, url=url)
                assert status in (200, 429, 503)
                if status == 200:
                    self.acknowledged.append(entry[0])
                    entry = peer.judge(TIP)
                status, note = fetch(url, "/v1/checkpoint", bearer=peer.bearer())
            except (OSError, HTTPException):
                status = None
            if status == 200:
                self.checkpoints.add(wire.read_checkpoint(note, self.community.key))
            else:
                self.over.wait(0.05)

    def goes_on(self):
        goal = len(self.acknowledged) + 40
        until(lambda: len(self.acknowledged) >= goal)


@contextmanager
def loaded(community, *other_urls):
    """Afterwards, all that was acknowledged is logged once, and every checkpoint is of that log."""
    load = Load(community, [community.url, *other_urls])
    with ThreadPoolExecutor(len(load.peers)) as pool:
        workers = [pool.submit(load.work, peer) for peer in load.peers]
        try:
            load.goes_on()
            yield load
            load.goes_on()
        finally:
            load.over.set()
        for worker in workers:
            worker.result()
    records = [record for record, _ in community.log(load.peers[0])]
    assert set(load.acknowledged) <= set(records)
    assert len(set(records)) == len(records)
    assert len(load.checkpoints) > 5
    assert all(root == wire.root(records[:size]) for size, root in load.checkpoints)


def test_two_servers_sign_one_log_though_one_is_killed(community, database):
    _, other = community.found(database).serve()
    with loaded(community, other) as load:
        for _ in range(3):
            community.halt()
            load.goes_on()
            community.resume()
            load.goes_on()


def test_a_crash_of_postgresql_loses_nothing(community):
    with Cluster() as cluster:
        # The server must not take this over.
        cluster.sql("ALTER ROLE permit SET synchronous_commit = off")
        _, other = community.found(cluster.url()).serve()
        with loaded(community, other) as load:
            for _ in range(2):
                cluster.crash()
                assert fetch(other, "/health")[0] == 503
                cluster.start()
                load.goes_on()


def test_a_failover_to_a_synchronous_standby_loses_nothing(community):
    with Cluster() as primary, Cluster(primary) as standby:
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.sql("SELECT pg_reload_conf()")
        until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
        hosts = f"127.0.0.1:{standby.port},127.0.0.1:{primary.port}"
        _, other = community.found(f"postgresql://permit@{hosts}/postgres").serve()
        with loaded(community, other):
            primary.crash()
            standby.promote()
