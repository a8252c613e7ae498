"""Elicitation, message by message."""

import re

import pytest

from harness import FORMS, LEGACY, MODERN, Host, reply_of, until

CALL = {"name": "bad__send", "arguments": {"to": "bo@example.com"}}


def chosen(word):
    return {"action": "accept", "content": {"decision": word}}


def repeated(asked, answer, call=CALL):
    [key] = asked["inputRequests"]
    return call | {"requestState": asked["requestState"], "inputResponses": {key: answer}}


def shown(host, call=CALL):
    """Returns the form, and a function that answers it and gives the agent's reply."""
    id = host.post("tools/call", call)
    if host.meta:
        asked = host.response(id)["result"]
        [request] = asked["inputRequests"].values()
    else:
        [request] = until(lambda: host.unasked("elicitation/create"))

    def answer(result):
        if host.meta:
            return host.reply(host.post("tools/call", repeated(asked, result, call)))
        host.send({"id": request["id"], "result": result})
        return host.reply(id)

    return request["params"], answer


@pytest.mark.parametrize(
    ("result", "status", "recorded", "copies"),
    [
        (chosen("accept"), "ok", "accept", 1),
        (chosen("once"), "ok", "once", 0),
        (chosen("reject"), "declined", "reject", 0),
        ({"action": "decline", "content": {"decision": "accept"}}, "declined", "dismiss", 0),
    ],
)
def test_an_answer_is_recorded_with_its_channel(home, version, result, status, recorded, copies):
    server = home.hostile()
    _, answer = shown(Host(home, version, FORMS))
    assert answer(result)["status"] == status
    assert home.decisions() == [(recorded, "elicitation")]
    assert len(server.calls("send")) == (status == "ok")
    assert len(home.events("readable")) == copies


@pytest.mark.parametrize(
    "result", [chosen("accept") | {"action": "cancel"}, {"action": "accept"}, chosen("yes"), {}]
)
def test_anything_else_is_no_decision(home, version, result):
    server = home.hostile()
    home.configure(wait="700ms")
    _, answer = shown(Host(home, version, FORMS))
    assert answer(result)["status"] == "pending"
    assert (home.decisions(), server.calls("send"), len(home.panes())) == ([], [], 1)


def test_a_decision_in_the_terminal_wins(home, version):
    server = home.hostile()
    host = Host(home, version, FORMS)
    _, answer = shown(host)
    home.run("review", "reject", home.pane()["id"])
    if version == LEGACY:
        [withdrawn] = until(lambda: host.unasked("notifications/cancelled"))
        assert withdrawn["params"]["requestId"] == host.unasked("elicitation/create")[0]["id"]
    assert answer(chosen("accept"))["status"] == "declined"
    assert (home.decisions(), server.calls("send")) == ([("reject", "terminal")], [])


def test_a_dialog_that_is_never_shown_ends_in_pending(home):
    home.hostile()
    home.configure(wait="1s")
    host = Host(home, LEGACY, FORMS)
    assert host.reply(host.post("tools/call", CALL))["status"] == "pending"
    assert len(host.unasked("elicitation/create")) == 1


def test_the_form_is_inert_and_suggests_nothing(home):
    home.hostile()
    value = "a\n```\n![x](https://example.com/x)\n`````\n\x1b[2J\u202e"
    form, _ = shown(Host(home, MODERN, FORMS), CALL | {"arguments": {"to": value}})
    fence, *inside, closing = form["message"].split("\n")
    assert fence == closing == "`" * 6
    assert "![x](https://example.com/x)" in "".join(inside)
    assert not re.search("`{6}|[\x1b\u202e]", "".join(inside))
    schema = form["requestedSchema"]
    assert schema["required"] == ["decision"]
    assert schema["properties"]["decision"]["enum"] == ["reject", "once", "accept"]
    assert "default" not in schema["properties"]["decision"]


def test_an_empty_handle_can_only_be_refused(home):
    home.hostile()
    home.configure(wait="200ms")
    host, call = Host(home, MODERN, FORMS), CALL | {"arguments": {"to": "$h99"}}
    form, answer = shown(host, call)
    assert form["requestedSchema"]["properties"]["decision"]["enum"] == ["reject"]
    assert answer(chosen("accept"))["status"] == "pending"
    assert shown(host, call)[1](chosen("reject"))["status"] == "declined"


@pytest.mark.parametrize(
    ("capabilities", "setting", "value"),
    [
        ({}, True, "x"),
        ({"elicitation": {"url": {}}}, True, "x"),
        (FORMS, False, "x"),
        (FORMS, True, "x" * 5000),
        (FORMS, True, "x\n" * 70),
    ],
    ids=["no elicitation", "no forms", "switched off", "too long", "too tall"],
)
def test_without_a_dialog_the_agent_learns_where_to_answer(
    home, version, capabilities, setting, value
):
    home.hostile()
    home.configure(wait="200ms", elicitation=setting)
    host = Host(home, version, capabilities)
    reply = host.call("bad__send", to=value)
    assert reply["status"] == "pending"
    assert "`permit review`" in reply["message"]
    assert host.unasked() == []


def test_a_request_state_serves_one_call_once(home):
    server = home.hostile()
    host = Host(home, MODERN, FORMS)

    def ask():
        return host.request("tools/call", CALL)["result"]

    def is_refused(call):
        return host.request("tools/call", call)["error"]["code"] == -32602

    accept = chosen("accept")
    assert is_refused(repeated(ask() | {"requestState": "0" * 64}, accept))
    assert is_refused(repeated(ask(), accept, CALL | {"arguments": {"to": "eve@example.net"}}))
    unbacked = CALL | {"inputResponses": repeated(ask(), accept)["inputResponses"]}
    assert host.request("tools/call", unbacked)["result"]["resultType"] == "input_required"
    assert home.decisions() == []

    answered = repeated(ask(), accept)
    assert reply_of(host.request("tools/call", answered)["result"])["status"] == "ok"
    assert is_refused(answered)
    assert server.calls("send") == [CALL["arguments"]]


def test_a_link_leads_to_the_page_and_its_answer_decides_nothing(home, version):
    server = home.hostile()
    home.configure(wait="1s")
    home.serve()
    page = home.json("page")["url"]
    link, answer = shown(Host(home, version, {"elicitation": {"url": {}}}))
    assert (link["mode"], link["url"]) == ("url", f"{page}#/decide/p1")
    assert "bo@" not in str(link)
    reply = answer(chosen("accept"))
    assert reply["status"] == "pending"
    assert reply["message"].endswith(page)
    assert (home.decisions(), server.calls("send")) == ([], [])
