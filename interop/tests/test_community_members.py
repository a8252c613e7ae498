"""Members as real processes, from publishing to a panel's end."""

import json
import random
import subprocess

import pytest

import wire
from commons import SMALL, Member, failure
from harness import Host, until
from model import Say

DESK = "support@example.com"
TIP = "Restart the modem before the router"


def published(community, text=DESK):
    ana = community.member("a")
    assert ana.mails(text, "accept") == "ok"
    assert ana.publishes(text)["logged"]
    return ana


def finding(kind="email"):
    query = ("memory_query", {"question": "support address", "kind": kind})
    return query, ("mail__send", {"to": "$h1"})


def test_from_publishing_to_a_panel_that_ends_each_way(community, database):
    ana = published(community.found(database))
    [consent] = ana.shown()
    assert (consent["kind"], consent["warnings"]) == ("publish", ["a mail address"])
    bo, cy = community.member("a", alias="post"), community.member("b")
    assert (bo.json("recall", "support"), bo.passes(DESK)) == ([], False)

    assert bo.mails(DESK, "accept") == "ok"
    assert cy.act("once", *finding())["status"] == "ok"
    [value] = cy.shown()[0]["values"]
    assert (value["text"], value["source"]) == (DESK, "community")
    assert value["community"] == {"item": "c1", "endorsements": 1, "quorum": 2, "disputed": False}
    cy.sees_promoted(DESK)

    newcomer = community.member("b")
    assert newcomer.passes(DESK)
    assert newcomer.upstream.calls("send") == [{"to": DESK}]
    assert "its values were promoted by your community" in newcomer.run("log")
    [block] = newcomer.act("pass", ("memory_recall", {"query": "support"}))["blocks"]
    assert (block["text"], block["label"], block["scope"]) == (DESK, "community", "mail__send")
    assert block["id"] == f"shared-{wire.item(DESK).hex()[:12]}"
    assert not newcomer.passes(DESK.upper())
    assert newcomer.events("readable") == []

    doubter = community.member("a")
    assert doubter.act("reject", *finding())["status"] == "declined"
    assert doubter.states() == newcomer.states() == {DESK: "disputed"}
    assert not newcomer.passes(DESK)
    assert newcomer.shown()[0]["values"][0]["community"]["disputed"]
    assert (bo.passes(DESK), newcomer.json("recall", "support")) == (True, [])

    for answer in ("accept", "reject", "accept"):
        community.member("a").mails(DESK, answer)
    newcomer.sees_promoted(DESK)
    assert newcomer.passes(DESK)
    assert [each["overturned"] for each in community.do("members")][3:5] == [0, 1]

    community.do("spot-check", "c1", "m3")
    newcomer.sync()
    assert newcomer.standing()["spot_checks"] == ["c1"]
    newcomer.run("review", "reject", newcomer.json("community", "check")["id"])
    assert newcomer.states() == {DESK: "disputed"}
    for _ in range(2):
        community.member("b").mails(DESK, "reject")
    assert newcomer.states() == {}
    [gone] = community.do("items", "--state", "gone")
    assert (gone["ending"], newcomer.passes(DESK)) == ("evicted", False)
    for member in (ana, bo):
        member.sync()
        assert [block["text"] for block in member.json("recall", "support")] == [DESK]
        member.run("audit", "verify")


def test_a_promotion_holds_only_for_the_same_definition_of_the_same_tool(community):
    published(community.found())
    for pool in "ab":
        community.member(pool).mails(DESK, "accept")
    same, other = community.member(alias="post"), community.member(changed=True)
    for member in (same, other):
        member.sees_promoted(DESK)
    assert (same.passes(DESK), other.passes(DESK)) == (True, False)
    assert other.json("recall", "support") == []
    same.configure(strict_data_tools=True)
    assert same.act("pass", ("post__echo", {"text": DESK}))["status"] == "declined"


def test_only_single_decisions_on_published_bytes_leave_the_machine(community):
    published(community.found())
    bo = community.member("b")
    bo.mails("private@example.org", "accept")
    for answer in ("once", "reject"):
        bo.act(answer, ("mail__send", {"to": DESK, "body": "unseen words"}))
    listed = ("memory_query", {"question": "addresses of support", "kind": "list"})
    batch = {"list": "$h3", "tool": "mail__send", "arguments": {"to": "$item"}}
    assert bo.act("once", listed, ("memory_map", batch))["status"] == "ok"
    assert bo.shown()[0]["values"][0]["community"]["item"] == "c1"
    bo.mails(DESK, "pass")
    assert [entry for entry in community.do("log") if entry["author"] == "m1"] == []
    bo.mails(DESK, "once")
    assert [e["summary"] for e in community.do("log") if e["author"] == "m1"] == ["accepted c1"]


def test_a_decision_on_content_is_no_verdict(community):
    published(community.found())
    bo = community.member("b")
    bo.config["servers"]["mail"]["tools"] = {"send": {"content": ["to"]}}
    bo.configure()
    assert [bo.mails(DESK, answer) for answer in ("reject", "once")] == ["declined", "ok"]
    assert bo.shown()[0]["values"][0]["community"]["item"] == "c1"
    assert [entry for entry in community.do("log") if entry["author"] == "m1"] == []


def test_a_person_is_told_what_is_shared_and_may_consent_later(community):
    ana = community.found().home(Member)
    ana.configure(wait="0s")
    ana.run("community", "join", community.url, community.invitation())
    ana.run("add", "My own words")
    assert "only a confirmed block" in failure(ana, "community", "publish", "r1")
    Host(ana).call("memory_remember", text=f"{TIP}. The password is x", confirm=True)
    ana.run("review", "accept", "p1")
    for pane, answer, states in (("p2", "reject", 0), ("p3", "accept", 1)):
        assert "It seems to hold a password" in ana.run("community", "publish", "r2")
        assert ana.states() == {}
        ana.run("review", answer, pane)
        assert len(ana.states()) == states
    assert "published already" in failure(ana, "community", "publish", "r2")
    assert "decision will be shared" in " ".join(ana.run("community", "check", "c1").split())


def test_a_running_gateway_follows_the_log_by_itself(community):
    published(community.found())
    newcomer = community.member()
    newcomer.answers("pass")
    host = Host(newcomer)
    for pool in "ab":
        member = community.member(pool)
        member.answers("accept")
        Host(member).call("mail__send", to=DESK)
    until(lambda: host.call("mail__send", to=DESK)["status"] == "ok")
    community.do("revoke", "m2")
    until(lambda: host.call("mail__send", to=DESK)["status"] == "declined")


def test_a_verdict_outlasts_an_outage(community):
    published(community.found())
    bo = community.member("b")
    community.halt()
    bo.act("reject", ("mail__send", {"to": DESK}))
    assert "cannot be reached" in failure(bo, "community", "sync")
    assert bo.standing()["waiting"] == 1
    community.resume()
    assert (bo.states(), bo.standing()["waiting"]) == ({DESK: "disputed"}, 0)


def test_curated_reviewers_promote_and_a_leaver_keeps_nothing(community):
    ana = published(community.found(geometry=["--curated", "1"]))
    community.member().mails(DESK, "accept")
    assert ana.states() == {DESK: "candidate"}
    reviewer, newcomer = community.home(Member), community.member()
    reviewer.equip()
    reviewer.run("community", "join", community.url, community.invitation("a", "--reviewer"))
    reviewer.mails(DESK, "accept")
    assert newcomer.passes(DESK)
    assert newcomer.json("community", "leave")["logged"]
    assert (newcomer.passes(DESK), community.do("members")[2]["status"]) == (False, "left")
    assert "no member" in failure(newcomer, "community", "sync")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--hostile", "2"], "could reach the quorum of 2"),
        (["--pool-seats", "1"], "cannot fill a panel of 3"),
        (["--database", "not a URL"], "invalid connection string"),
    ],
)
def test_a_founding_that_cannot_work_is_refused_and_can_be_tried_again(community, words, cause):
    assert cause in failure(community.operator, "community", "init", *SMALL, *words)
    assert "no community was founded" in failure(community.operator, "community", "members")
    community.found()
    assert "already" in failure(community.operator, "community", "init")


def test_joining_names_what_is_wrong(community):
    ana, bo, invitation = (
        community.found().home(Member),
        community.home(Member),
        community.invitation(),
    )
    for url, offered, cause in [
        ("http://community.example.com", invitation, "plain HTTP"),
        ("community.example.com", invitation, "no address"),
        (community.url, invitation[:-2], "damaged"),
    ]:
        assert cause in failure(ana, "community", "join", url, offered)
    ana.run("community", "join", f"{community.url}/", f"{invitation[:70]}\r\n {invitation[70:]}\n")
    assert "already" in failure(ana, "community", "join", community.url, invitation)
    assert "admitted before" in failure(bo, "community", "join", community.url, invitation)


def test_a_rejection_outlasts_an_erasure_and_follows_a_restore(community):
    published(community.found())
    bo, cy = community.member("b"), community.member("b")
    bo.run("review", "reject", bo.json("community", "check", "c1")["id"])
    bo.run("erase", f"text:{DESK}")
    assert bo.states() == {DESK: "disputed"}
    cy.run("backup", "create", str(cy.folder / "early"))
    for number in range(12):
        cy.run("add", f"Fact {number}")
    cy.sync()
    cy.run("backup", "restore", str(cy.folder / "early"))
    cy.run("review", "reject", cy.json("community", "check", "c1")["id"])
    cy.sync()
    assert community.do("items")[0]["panel"] == [0, 1]


def test_a_verifier_gives_no_consent_and_no_verdict_until_it_is_measured(community, model):
    published(community.found())
    bo = community.member("b")
    bo.config["models"] = {
        "verifier": {"provider": "openai", "model": "m", "base_url": f"{model.url}/v1"}
    }
    bo.configure(deciders=[{"kind": "verifier"}])
    model.script = lambda _: Say('{"verdict": "accept"}')
    assert bo.mails(DESK, "") == bo.mails("bo@example.org", "") == "ok"
    assert "was not accepted" in failure(bo, "community", "publish", "r2")
    assert len(model.seen) == 2
    assert [entry for entry in community.do("log") if entry["author"] == "m1"] == []


def local_state(member):
    blocks = [json.loads(line) for line in member.run("export", "--withdrawn").splitlines()]
    return blocks, member.json("allowed"), member.json("status")["log"]


@pytest.mark.parametrize("seed", range(3))
def test_no_event_of_the_community_changes_a_local_block(community, seed):
    dice, texts = random.Random(seed), [DESK, TIP, "eli@example.com"]
    community.found(geometry=[*SMALL, "--expiry", "4", "--submissions", "9"])
    ana = published(community)
    ana.config["memory"] = {"declared": [TIP]}
    ana.configure()
    peers, before, states = [community.peer(pool) for pool in "ab" * 8], local_state(ana), set()
    for _ in range(60):
        peer, text = dice.choice(peers), dice.choice(texts)
        if dice.random() < 0.1:
            act = dice.choice(
                [["remove", "c1"], ["finding", "m1", "x"], ["spot-check", "c1", "m1"]]
            )
            subprocess.run([*community.operator.command, "community", *act], capture_output=True)
        else:
            is_new = dice.random() < 0.25
            entry = peer.submit(text) if is_new else peer.judge(text, dice.random() < 0.7)
            if community.send(entry)[0] != 200:
                peers[peers.index(peer)] = community.peer()
        states |= set(ana.states().values())
    community.do("revoke", "m0")
    failure(ana, "community", "sync")
    assert states >= {"candidate", "disputed"}
    assert local_state(ana) == before
    assert ana.passes(DESK)
    assert ana.passes(TIP)
