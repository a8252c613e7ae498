"""Erasure where a copy lies beyond the home: on a standby's behalf, and in a community."""

import subprocess

import pytest

from commons import failure
from harness import until
from postgres import Cluster

SECRET = "locker code zqxjk"
DESK = "zqxjk@example.com"


def files_with(folder, text):
    found = subprocess.run(["grep", "-rlaF", text, folder], capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return found.stdout.split()


def tables_with(cluster, text):
    cluster.sql("CHECKPOINT")
    return files_with(f"{cluster.data}/base", text)


@pytest.fixture
def replicated(home):
    """A store on a primary, whose standby has a slot and says what it still needs."""
    with Cluster() as primary:
        home.config["store"] = {"url": primary.database()}
        home.configure()
        home.run("add", SECRET)
        with Cluster(primary) as standby:
            primary.sql("SELECT pg_create_physical_replication_slot('spare')")
            standby.sql("ALTER SYSTEM SET primary_slot_name = spare")
            standby.sql("ALTER SYSTEM SET hot_standby_feedback = on")
            standby.sql("SELECT pg_reload_conf()")
            until(lambda: primary.sql("SELECT xmin FROM pg_replication_slots"))
            yield primary, standby


def test_an_erasure_waits_for_a_standby_on_a_slot(home, replicated):
    primary, _ = replicated
    assert tables_with(primary, SECRET)
    assert home.json("erase", "r1")["unfinished"] is None
    assert tables_with(primary, SECRET) == []


def test_an_erasure_that_a_slot_holds_up_says_so_and_is_finished_later(home, replicated):
    primary, standby = replicated
    standby.crash()
    until(lambda: primary.sql("SELECT active FROM pg_replication_slots") == "f")
    assert "for a standby, on the replication slot spare" in failure(home, "erase", "r1")
    assert home.json("recall", "locker") == []
    assert tables_with(primary, SECRET)
    standby.start()
    until(lambda: home.run("status") and not tables_with(primary, SECRET))


def test_the_communitys_copy_is_named_with_the_ways_to_take_it_back(community):
    ana = community.found().member("a")
    assert ana.mails(DESK, "accept") == "ok"
    ana.publishes(DESK)
    for pool in "ab":
        community.member(pool).mails(DESK, "accept")
    ana.sees_promoted(DESK)

    revocation = ana.json("revoke", "r1")
    assert revocation["in_force"]["promoted"] == [{"item": "c1", "tools": ["mail__send"]}]
    assert ana.passes(DESK)
    assert "c1  promoted for mail__send" in ana.run("forget", "r1")
    assert ana.json("erase", "r1", "--dry-run")["published"] == [{"item": "c1", "promoted": True}]
    said = ana.run("erase", "r1")
    assert "c1  promoted, so your agent still recalls it" in said
    assert [block["label"] for block in ana.json("recall", DESK)] == ["community"]

    assert "permit community check c1" in said
    ana.run("review", "reject", ana.json("community", "check", "c1")["id"])
    ana.sync()
    assert ana.json("recall", DESK) == []
    assert "permit community remove c1" in said
    community.do("remove", "c1")
    ana.sync()
    assert ana.json("erase", f"text:{DESK}")["published"] == []
    assert files_with(ana.path / "member", "zqxjk") == []


def test_a_text_that_waits_to_be_published_is_named(community):
    ana = community.found().member("a")
    assert ana.mails(DESK, "accept") == "ok"
    community.halt()
    assert not ana.publishes(DESK)["logged"]
    assert "goes out with the next sync" in ana.run("erase", "r1")
