"""What 0.1.0 stored, on each database, under today's rules. record.py says what the homes hold."""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from desk import Desk, gated
from harness import DEADLINE, Home, until, verify
from model import Say
from postgres import program
from proxied import Proxy, Responses, send
from statements import Relay

HERE = Path(__file__).parent
FORMAT = 2
# So that nothing here passes, or fails to, just because it is old.
FOREVER = "99years"
RENT = "Rent for the flat in March"


class Stored:
    """A copy of a recorded home. No later release has opened it yet."""

    def __init__(self, folder, model=None, cluster=None, url=None):
        self.recorded = HERE / ("postgres" if cluster else "sqlite")
        self.seen = json.loads((self.recorded / "seen.json").read_text())
        self.size, self.cluster, self.url = self.seen["proof"]["size"], cluster, url
        folder.mkdir()
        self.home = home = Home(folder)
        shutil.copytree(self.recorded / "home", home.path, dirs_exist_ok=True)
        home.config["memory"] = {"declared": ["My accountant is dana@example.com"]}
        home.config["gate"] |= {"expire": FOREVER, "typed_for": FOREVER}
        home.config |= {"store": {"url": url}} if url else {}
        self.desk = Desk(home, model)
        if url:
            empty = "DROP SCHEMA IF EXISTS permit, permit_anchor CASCADE"
            psql = [program("psql"), "-X1", "-v", "ON_ERROR_STOP=1", "-c", empty]
            load = [*psql, "-f", self.recorded / "dump.sql", url]
            subprocess.run(load, check=True, capture_output=True)

    def format_and_size(self):
        """Of the store and of the owner's log, read without permit."""
        count = "SELECT count(*) FROM {}log WHERE key < 1099511627776"
        if self.cluster:
            both = f"SELECT version, ({count.format('permit.')}) FROM permit.format"
            return tuple(map(int, self.cluster.sql(both, self.url).split("|")))
        # Opening a database recovers it, and that is left to permit.
        copy = shutil.copytree(self.home.path, self.home.folder / "copy", dirs_exist_ok=True)
        with closing(sqlite3.connect(copy / "memory.db")) as database:
            found = (database.execute(it) for it in ("PRAGMA user_version", count.format("")))
            return tuple(rows.fetchone()[0] for rows in found)

    def assert_is_whole(self):
        log = self.home.json("log", "--all", "--limit", "9999")
        assert [*map(facts, log[: self.size])] == [*map(facts, self.seen["log"])]
        assert [it for it in log[self.size :] if it["change"]["event"] == "readable"] == []
        assert self.home.json("audit", "verify")["passed"]
        assert self.home.json("status")["alarms"] == []
        assert self.format_and_size()[0] == FORMAT

    def recalled(self, *words):
        return [(it["text"], it["label"], it["scope"]) for it in self.home.json("recall", *words)]


def facts(record):
    """All but our own wording."""
    change = record["change"]
    names = ("event", "id", "label", "scope", "text", "about", "calls", "parents", "pane", "handle")
    values = [(it["text"], it["standing"]) for it in change.get("shown", {}).get("values", ())]
    return record["index"], record["writer"], record["erased"], values, *map(change.get, names)


@pytest.fixture(scope="module")
def shared(cluster):
    """One database serves all tests, since making one is slow."""
    return cluster.database()


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, tmp_path, model):
    is_remote = request.param == "postgres"
    cluster, url = (
        map(request.getfixturevalue, ("cluster", "shared")) if is_remote else (None, None)
    )
    old = Stored(tmp_path / "old", model, cluster, url)
    assert old.format_and_size() == (1, old.size)
    yield old
    old.home.stop()


def assert_confirmations_stand(old):
    assert old.recalled("rent") == [(RENT, "confirmed", "office__pay")]
    assert old.desk.status("pay", to="ana@example.com", amount=120, note=RENT) == "ok"
    assert old.desk.status("pay", to=RENT, note="ana@example.com") == "ok"
    assert old.desk.status("send", to="di@example.org", body="eli@example.org") == "ok"
    assert old.desk.status("send", to="dana@example.com") == "ok"
    assert [len(old.desk.ran(tool)) for tool in ("pay", "send")] == [2, 2]
    asked = old.desk.asks("send", to="ana@example.com", body="Words that were rejected")
    assert gated(asked).keys() == {"/to", "/body"}


def test_it_opens_whole_and_its_confirmations_pass_anywhere_in_their_tool(old):
    old.assert_is_whole()
    assert old.recalled("--user", "bo", "coffee") == [("Bo likes coffee", "typed", None)]
    assert_confirmations_stand(old)


@pytest.mark.parametrize("first", ["verify", "repair"])
def test_the_audit_may_be_the_first_to_open_it_and_loses_nothing(old, first):
    old.home.run("audit", first)
    old.assert_is_whole()
    old.home.run("audit", "repair")
    old.assert_is_whole()
    assert_confirmations_stand(old)


def test_a_repair_replays_old_and_new_confirmations_alike(old):
    old.desk.accepts("pay", to="hal@example.org")
    before = old.desk.kept()
    old.home.run("audit", "repair")
    assert old.desk.kept() == before
    assert before[-2:] == [
        ("eli@example.org", "office__send", None),
        ("hal@example.org", "office__pay", "to"),
    ]
    assert old.desk.status("pay", to="hal@example.org", note="ana@example.com") == "ok"
    assert old.desk.status("pay", note="hal@example.org") == "pending"
    assert old.home.json("audit", "verify")["passed"]


def test_old_records_and_checkpoints_still_verify(old):
    then = old.seen["proof"]
    assert verify(then).stdout == f"checkpoint {old.size}\ninclusion 1\n"
    old.desk.accepts("pay", to="hal@example.org")
    # Only one old record is proved here. The consistency proof covers the bytes of all.
    now = old.home.json("audit", "proof", "--record", "1", "--since", str(old.size))
    assert now["size"] > old.size
    assert verify(now).stdout == f"checkpoint {now['size']}\ninclusion 1\nconsistency {old.size}\n"
    assert now["consistency"]["root"] == then["checkpoint"].split("\n")[2]
    assert now["inclusion"]["leaf"] == then["inclusion"]["leaf"]
    assert now["verifier_key"] == then["verifier_key"]


@pytest.mark.parametrize("is_opened", [False, True], ids=["first", "later"])
def test_the_old_backup_restores_and_stays_as_it_is(old, is_opened):
    backup = shutil.copy(old.recorded / "backup.db", old.home.folder)
    if is_opened:
        old.home.run("add", "Eli likes cocoa")
    old.home.run("backup", "restore", backup)
    assert old.format_and_size()[0] == FORMAT
    assert Path(backup).read_bytes() == (old.recorded / "backup.db").read_bytes()
    old.assert_is_whole()
    assert_confirmations_stand(old)


def test_old_typed_words_are_recalled_and_authorise_nothing(old):
    typed = [it["change"] for it in old.seen["log"] if it["change"].get("basis") == "keyboard"]
    assert len(typed) == 5
    for block in typed:
        [address] = (word for word in block["text"].split() if "@" in word)
        assert (block["text"], "typed", None) in old.recalled(address)
        pane = old.desk.asks("send", to=address)
        assert (gated(pane)["/to"]["written"]["id"], pane["instruction"]) == (block["id"], None)
    assert old.desk.ran("send") == []


def test_in_a_resumed_chat_only_new_words_authorise(old, model):
    call = Say(calls=[("office__send", {"to": "cy@example.com"})])
    model.will(call)
    turn = old.desk.run("Once more", "--resume", old.seen["chat"])
    assert [reply["status"] for reply in model.seen[-1].replies] == ["ok", "pending"]
    assert "Write to cy@example.com about the lease" in model.seen[0].raw
    assert old.desk.ran("send") == []
    old.home.run("review", "reject", *turn["pending"])
    model.will(call)
    assert old.desk.run("Go on", "--resume", old.seen["chat"])["status"] == "declined"
    model.will(call)
    assert old.desk.run("To cy@example.com", "--resume", old.seen["chat"])["status"] == "ok"
    assert old.desk.ran("send") == [{"to": "cy@example.com"}]


def test_a_resent_history_is_restored_and_authorises_nothing(old, model, dialect):
    proxy, history = Proxy(old.home, model).start("reject"), old.seen["histories"][dialect.__name__]
    call, before = send(f"{dialect.__name__.lower()}@example.com"), proxy.typed()

    def ran(talk, **options):
        model.will(Say(calls=[call]))
        return [(name, arguments) for _, name, arguments in talk.step(**options)[1]]

    def resent():
        talk = dialect(proxy)
        talk.history = [*history]
        return talk.user("Once more")

    assert ran(resent()) == []
    assert [reply["status"] for reply in model.seen[-1].replies] == ["ok", "declined"]
    assert "withheld" not in model.seen[-1].raw
    assert proxy.typed() == [*before, "Once more"]
    if dialect is Responses:
        assert ran(Responses(proxy).user("Again"), previous_response_id=old.seen["response"]) == []
    # The very same words open a new conversation. They count there, and only there.
    assert ran(dialect(proxy).user(history[0]["content"])) == [call]
    assert ran(resent()) == []


def test_accepting_an_old_open_pane_runs_its_call_once_and_keeps_nothing(old):
    pane, before = old.home.pane(), old.desk.kept()
    assert [value["kept"] for value in gated(pane).values()] == [False, False]
    assert "Accept keeps" not in old.home.run("review", "accept", pane["id"])
    assert [old.desk.status("send", **pane["arguments"]) for _ in range(2)] == ["ok", "pending"]
    assert (old.desk.ran("send"), old.desk.kept()) == ([pane["arguments"]], before)
    assert old.home.json("audit", "verify")["passed"]


def test_an_old_acceptance_is_collected_once_unless_it_rests_on_typed_words(old):
    payment = {"to": "gus@example.org", "amount": 75}
    assert [old.desk.status("pay", **payment) for _ in range(2)] == ["ok", "pending"]
    assert gated(old.desk.asks("pay", to="eve@example.net", amount=9)).keys() == {"/to", "/amount"}
    assert "did not run" in old.home.notices()
    assert old.desk.ran("pay") == [payment]


def test_processes_that_upgrade_at_once_all_succeed(old):
    command = [*old.home.command, "recall", "rent"]
    started = [old.home.start(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert all(RENT in process.communicate(timeout=DEADLINE)[0] for process in started)
    old.assert_is_whole()


def assert_survived(old, earlier):
    """Returns the format and the size that the kill left. At format 1, 0.1.0 can still go on."""
    left = old.format_and_size()
    assert left[0] == FORMAT or left == (1, old.size)
    if left in earlier:
        assert old.home.json("audit", "verify")["records"] >= left[1]
    else:
        old.assert_is_whole()
    return left


def assert_both_sides_were_struck(left):
    formats = [format for format, _ in left]
    print(f"{len(formats)} kills, of which {formats.count(1)} left format 1")
    assert set(formats) == {1, FORMAT}


def test_a_kill_at_each_write_and_sync_of_sqlite_does_no_harm(tmp_path, failing_disk):
    left, plan = [], tmp_path / "plan"
    for nth in itertools.count(1):
        old = Stored(tmp_path / str(nth))
        plan.write_text(f"k {nth}")
        env = {"LD_PRELOAD": failing_disk, "FAULT_HOME": old.home.path, "FAULT_PLAN": plan}
        command = [*old.home.command, "recall", "rent"]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, timeout=DEADLINE)
        if plan.exists():
            break
        assert done.returncode == -signal.SIGKILL
        left.append(assert_survived(old, left))
    assert RENT.encode() in done.stdout
    assert_both_sides_were_struck(left)


def test_a_kill_after_each_statement_to_postgresql_does_no_harm(tmp_path, cluster, shared):
    left = []
    for nth in itertools.count(1):
        old = Stored(tmp_path / str(nth), None, cluster, shared)
        old.home.config["store"] = {"url": "${DATABASE}"}
        old.home.configure()
        with Relay(cluster.port, nth) as relay:
            env = {"DATABASE": old.url.replace(f":{cluster.port}/", f":{relay.port}/")}
            process = old.home.start([*old.home.command, "pin"], env, stderr=subprocess.DEVNULL)
            until(lambda: relay.is_cut.is_set() or process.poll() is not None)  # noqa: B023
            process.kill()
            process.wait()
        if not relay.is_cut.is_set():
            break
        old.home.config["store"] = {"url": old.url}
        old.home.configure()
        left.append(assert_survived(old, left))
    assert process.returncode == 0
    assert_both_sides_were_struck(left)
