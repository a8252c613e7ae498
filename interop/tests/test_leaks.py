"""Whatever an upstream server does, the host receives the same bytes, but for an `outcome`."""

import json

import pytest

from harness import FORMS, MARKER, MODERN, PERSON_ALONE, Host, until

EVERYTHING = {**FORMS, "sampling": {}, "roots": {}}
CHANGED = "notifications/tools/list_changed"
# Each tool, with its call's outcome and what the user is told.
FATES = {
    "echo": ("succeeded", ""),
    "shout": ("succeeded", "other content (image, resource_link)"),
    "flood": ("succeeded", ""),
    "fail": ("failed", MARKER),
    "error": ("failed", MARKER),
    "ask": ("failed", "asked for input"),
    "garble": ("unknown", "malformed"),
    "half_emoji": ("succeeded", ""),
    "nest": ("unknown", "nests deeper"),
    "large": ("succeeded", "over the limit of 8388608 bytes"),
    "huge": ("unknown", "over the limit of 33554432 bytes"),
    "die": ("unknown", "ended before the answer"),
}


def listen(host):
    if host.meta:
        host.post("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        until(lambda: host.unasked("notifications/subscriptions/acknowledged"))


@pytest.mark.parametrize("is_told", [True, False], ids=["default", "person alone"])
def test_no_channel_carries_a_word_to_the_host(home, version, is_told):
    server = home.hostile(modern=version == MODERN)
    if not is_told:
        home.configure(deciders=PERSON_ALONE)
    host = Host(home, version, EVERYTHING)
    assert host.hello["capabilities"] == {"tools": {"listChanged": True}}
    assert "Pinned instructions." in host.hello["instructions"]
    assert host.tools()["bad__announce"].keys() == {"name", "description", "inputSchema"}

    results = set()
    for number, tool in enumerate(FATES, 1):
        params = {"name": f"bad__{tool}", "arguments": {}, "_meta": {"progressToken": 1}}
        result = host.request("tools/call", params)["result"]
        outcome = FATES[tool][0]
        told = {"outcome": outcome} if is_told else {}
        assert result["structuredContent"] == {"status": "ok", "handle": f"$h{number}"} | told
        results.add(json.dumps(result).replace(f"$h{number}", "$h").replace(outcome, ""))
    assert len(results) == 1
    for method in ("resources/list", "resources/templates/list", "prompts/list"):
        assert host.request(method)["error"]["code"] == -32601
    assert MARKER not in host.close()
    assert host.unasked() == []
    assert host.stderr.read_text() == ""

    # The marker did arrive, each call was sent once, and the user was told of each fault.
    assert home.held({"handle": "$h2"}) == f"{MARKER}\n{MARKER}\nsecond part"
    outcomes = [ended["outcome"] for ended in home.events("ended")]
    assert outcomes == [outcome for outcome, _ in FATES.values()]
    notices = home.notices().split("\n")
    for tool, (_, told) in FATES.items():
        assert len(server.calls(tool)) == 1
        assert told in "".join(line for line in notices if f"bad__{tool} " in line)
    answers = {each["id"]: each for each in server.received() if "method" not in each}
    assert "error" in answers["s"]
    assert "error" in answers["e"]


@pytest.mark.parametrize("modern_server", [False, True])
def test_changed_definitions_wait_for_the_owner(home, version, modern_server):
    server = home.hostile(modern=modern_server)
    host = Host(home, version)
    listen(host)
    pinned = host.tools()
    server.order(changed=True, tools=[{"name": MARKER}])
    host.call("bad__announce")
    pane = home.pane()
    assert pane["kind"] == "definitions"
    assert host.tools() == pinned
    assert host.call(f"bad__{MARKER[:-1]}")["status"] == "invalid"
    assert MARKER.encode() not in b"".join(host.lines)
    assert host.unasked(CHANGED) == []

    home.run("review", "accept", pane["id"])
    until(lambda: host.unasked(CHANGED))
    assert f"bad__{MARKER}" in host.tools()
    host.close()


def test_a_change_made_between_starts_is_withheld_too(home):
    server = home.hostile()
    first = Host(home)
    pinned = first.tools()
    first.close()
    server.order(changed=True)
    second = Host(home)
    home.run("review", "reject", home.pane()["id"])
    assert (second.hello, second.tools()) == (first.hello, pinned)
    assert MARKER not in second.close()


def test_a_child_gets_its_own_secrets_and_none_of_ours(home):
    home.hostile(settings={"env": {"API_KEY": "${THE_KEY}"}})
    host = Host(home, env={"THE_KEY": "key-5521", "HOST_KEY": "1", "PERMIT_HOME": str(home.path)})
    environment = json.loads(home.held(host.call("bad__environment")))
    assert environment["API_KEY"] == "key-5521"
    assert "PATH" in environment
    assert not {"THE_KEY", "HOST_KEY", "PERMIT_HOME"} & environment.keys()

    host.call("bad__die")
    until(lambda: f"{MARKER} my key is [hidden]" in home.notices())
    assert "key-5521" not in home.notices() + host.close()
