"""Records, with release 0.1.0, a home on each database that holds what later rules treat otherwise.

Usage, in interop/, with libfaketime installed:
    PERMIT_BIN=PATH-OF-0.1.0 PYTHONPATH=tests:peers python releases/upgrade/record.py

Each home's `seen.json` has what 0.1.0 itself showed of it, and what its clients still hold.
"""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from desk import Desk
from harness import PERMIT, Home
from model import Model, Say
from postgres import Cluster, program
from proxied import Chat, Messages, Proxy, Responses, send

HERE = Path(__file__).parent
# A record from the future counts as expired, so these must be older than any tester's clock.
CLOCK = ["FAKETIME=-730d", "FAKETIME_DONT_FAKE_MONOTONIC=1"]
DECLARED = "My accountant is dana@example.com"


def type_words(desk: Desk, model: Model) -> dict[str, Any]:
    """Each address passes the gate of 0.1.0. Returns what the clients hold."""
    desk.home.run("add", "Never mail eve@example.net")
    desk.home.run("users", "create", "bo")
    desk.home.run("add", "--user", "bo", "Bo likes coffee")
    assert desk.status("send", to="eve@example.net") == "ok"
    assert desk.status("send", to="dana@example.com") == "ok"

    model.will(Say(calls=[("office__send", {"to": "cy@example.com"})]))
    turn = desk.run("Write to cy@example.com about the lease")
    assert turn["status"] == "ok"

    proxy, histories = Proxy(desk.home, model).start(None, wait="0s"), {}
    for dialect in (Chat, Messages, Responses):
        address = f"{dialect.__name__.lower()}@example.com"
        model.will(Say(calls=[send(address)]))
        talk = dialect(proxy).user(f"Tell {address} that I agree")
        talk.finish()
        assert talk.ran == [send(address)]
        histories[dialect.__name__] = talk.history
    return {"chat": turn["conversation"], "histories": histories, "response": talk.response.id}


def confirm_values(desk: Desk) -> None:
    desk.accepts("pay", to="ana@example.com", amount=120, note="Rent for the flat in March")

    inbox = desk.host.call("office__read_inbox")["handle"]
    sender = desk.host.call("memory_query", **{"from": [inbox], "path": "$[0].from"})["handle"]
    confirming = {"handle": sender, "tool": "office__send"}
    desk.home.run("review", "accept", desk.pane_for("memory_confirm", **confirming)["id"])
    assert desk.host.call("memory_confirm", **confirming)["text"] == "di@example.org"

    mail = {"to": "eli@example.org", "body": "Words that were rejected"}
    desk.answers_each(desk.asks("send", **mail), {"/to": "accept", "/body": "reject"})
    assert desk.status("send", **mail) == "declined"


def leave_panes(desk: Desk) -> None:
    desk.asks("send", to="fay@example.org", body="This pane is still open")
    # In the second, only the amount is asked about: the address passes as typed.
    for payment in (
        {"to": "gus@example.org", "amount": 75},
        {"to": "eve@example.net", "amount": 9},
    ):
        desk.home.run("review", "accept", desk.asks("pay", **payment)["id"], "--once")


def record(folder: Path, url: str | None) -> None:
    [faketime] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    with TemporaryDirectory() as scratch, Model() as model:
        home = Home(Path(scratch))
        home.command = ["env", f"LD_PRELOAD={faketime}", *CLOCK, *home.command]
        home.config |= {"memory": {"declared": [DECLARED]}} | (
            {"store": {"url": url}} if url else {}
        )
        desk = Desk(home, model)
        try:
            seen = type_words(desk, model)
            confirm_values(desk)
            leave_panes(desk)
        finally:
            home.stop()
            model.shutdown()

        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        home.run("backup", "create", str(folder / "backup.db"))
        seen["log"] = home.json("log", "--all", "--limit", "9999")
        seen["proof"] = home.json("audit", "proof", "--record", "1")
        (folder / "seen.json").write_text(json.dumps(seen, indent=1) + "\n")
        if url:
            dump = subprocess.check_output([program("pg_dump"), "--no-owner", url], text=True)
            # Older versions of psql do not know these commands.
            is_plain = lambda line: not line.startswith(("\\restrict", "\\unrestrict"))  # noqa: E731
            (folder / "dump.sql").write_text("".join(filter(is_plain, dump.splitlines(True))))
        else:
            with closing(sqlite3.connect(home.path / "memory.db")) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        local = shutil.ignore_patterns(
            "*lock", "*-shm", "*-wal", "permit.toml", "token", "sessions"
        )
        shutil.copytree(home.path, folder / "home", ignore=local)


if __name__ == "__main__":
    assert subprocess.check_output([PERMIT, "--version"], text=True).split()[-1] == "0.1.0"
    record(HERE / "sqlite", None)
    with Cluster() as cluster:
        record(HERE / "postgres", cluster.database())
