"""Parallel requests, several processes, crashes and hosts that go away."""

import re

from harness import Host, until

BO = {"to": "bo@example.com"}


def notes(home):
    return sorted(note["text"] for note in home.json("notes", "--limit", "999"))


def test_twenty_writes_sent_without_waiting_all_remain(home, version):
    host, texts = Host(home, version), [f"note {n:02}" for n in range(20)]
    ids = [host.begin("memory_remember", text=text) for text in texts]
    host.close()
    assert len({host.reply(id)["handle"] for id in ids}) == 20
    assert notes(home) == texts


def test_two_gateways_share_a_home(home):
    hosts, texts = [Host(home), Host(home)], [f"note {n:02}" for n in range(100)]
    sent = [(hosts[n % 2], text) for n, text in enumerate(texts)]
    sent = [(host, host.begin("memory_remember", text=text)) for host, text in sent]
    assert len({host.reply(id)["handle"] for host, id in sent}) == 100
    assert notes(home) == texts
    home.run("audit", "verify")


def test_an_acknowledged_note_survives_a_kill(home):
    for n in range(3):
        host = Host(home)
        assert host.call("memory_remember", text=f"note {n}")["status"] == "ok"
        host.process.kill()
        host.process.wait()
    assert notes(home) == ["note 0", "note 1", "note 2"]
    home.run("audit", "verify")


def test_a_late_accept_runs_nothing_until_the_agent_asks_again(home):
    server = home.hostile()
    host = Host(home)
    waiting = host.begin("bad__send", **BO)
    pane = home.pane()
    host.close()
    assert host.reply(waiting)["status"] == "pending"
    home.run("review", "accept", pane["id"], "--once")

    host = Host(home)
    host.call("bad__echo")
    assert server.calls("send") == []
    assert host.call("bad__send", **BO)["status"] == "ok"
    assert (server.calls("send"), len(home.events("opened"))) == ([BO], 1)


def test_a_cancelled_request_stops_waiting(home, version):
    server = home.hostile()
    host = Host(home, version)
    cancelled = host.begin("bad__send", **BO)
    pane = home.pane()
    host.send({"method": "notifications/cancelled", "params": {"requestId": cancelled}})
    # A later pane's whole round shows that a request that still waited would have run by now.
    later = host.begin("bad__send", to="later")
    [_, second] = until(lambda: (panes := home.panes())[1:] and panes)
    home.run("review", "accept", pane["id"])
    home.run("review", "accept", second["id"])
    assert host.reply(later)["status"] == "ok"
    host.close()
    assert (server.calls("send"), host.responses(cancelled)) == ([{"to": "later"}], [])


def test_a_slow_call_is_answered_after_the_end_of_input(home):
    home.hostile()
    host = Host(home)
    slow = host.begin("bad__slow")
    host.close()
    assert home.held(host.reply(slow)) == "slow but sure"


def test_three_panes_answered_in_reverse_do_not_cross(home):
    server = home.hostile()
    host = Host(home)
    ids = [host.begin("bad__send", to=to) for to in "abc"]
    panes = until(lambda: (panes := home.panes())[2:] and panes)
    panes = {pane["arguments"]["to"]: pane["id"] for pane in panes}
    for to, verdict in [("c", "accept"), ("b", "reject"), ("a", "accept")]:
        home.run("review", verdict, panes[to])
    assert [host.reply(id)["status"] for id in ids] == ["ok", "declined", "ok"]
    assert sorted(call["to"] for call in server.calls("send")) == ["a", "c"]


def test_names_stay_distinct_and_confirmations_do_not_cross(home):
    long = ["n" * 69 + "a", "n" * 69 + "b", "a.b", "a_b"]
    one = home.hostile("one", tools=[{"name": name, "description": name} for name in long])
    two = home.hostile("two")
    home.configure(wait="200ms")
    first = Host(home)
    tools = first.tools()
    first.close()
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in tools)
    names = [name for own in long for name in tools if own in tools[name]["description"].split()]
    assert len(set(names)) == len(long)

    host = Host(home)
    assert host.tools() == tools
    for confirmed, other in [("one__send", "two__send"), names[:2]]:
        assert host.call(confirmed, **BO)["status"] == "pending"
        home.run("review", "accept", home.pane()["id"])
        assert host.call(confirmed, **BO)["status"] == "ok"
        assert host.call(other, **BO)["status"] == "pending"
        home.run("review", "reject", home.pane()["id"])
    assert (one.calls("send"), one.calls(long[0])) == ([BO], [BO])
    assert (two.calls("send"), one.calls(long[1])) == ([], [])
