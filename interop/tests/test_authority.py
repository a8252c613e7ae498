"""What lets a value through the gateway unasked, and what an accepted call leaves behind."""

import json

import pytest

from desk import Desk, gated
from harness import LINKS, PACKAGES, Host
from model import Say

ANA, EVE = "ana@example.com", "eve@example.net"


@pytest.fixture
def desk(home, model):
    return Desk(home, model)


def test_remembered_words_authorise_no_payment(home, desk):
    blocks = [
        home.json("add", it)["ids"][0] for it in (f"Never mail {EVE}", "The hotel is 1000 m away")
    ]
    pane = desk.asks("pay", to=EVE, amount=1000)
    assert [gated(pane)[at]["written"]["id"] for at in ("/to", "/amount")] == blocks
    assert desk.ran("pay") == []
    assert "You wrote it on" in home.run("review", "accept", pane["id"], "--once")
    assert [it["text"] for it in home.json("recall", "hotel")] == ["The hotel is 1000 m away"]


def test_words_of_a_chat_authorise_that_chat_and_no_gateway_or_other_chat(desk, model):
    pay = Say(calls=[("office__pay", {"to": ANA, "amount": 40})])
    model.will(pay)
    first = desk.run(f"Pay {ANA} 40 euros")
    model.will(pay)
    assert desk.run("Once more", "--resume", first["conversation"])["status"] == "ok"
    assert len(desk.ran("pay")) == 2

    assert desk.asks("pay", to=ANA)["instruction"] is None
    model.will(pay)
    assert desk.run("Settle my bills")["status"] == "pending"
    assert desk.newest_pane()["instruction"]["text"] == "Settle my bills"
    assert len(desk.ran("pay")) == 2


def test_a_declared_value_passes_for_as_long_as_it_is_declared(home):
    home.config["memory"] = {"declared": [f"My accountant is {ANA}"]}
    desk = Desk(home)
    assert desk.status("pay", to=ANA) == "ok"
    home.config["memory"] = {}
    home.configure()
    home.run("recall", "accountant")
    assert (desk.status("pay", to=ANA), len(desk.ran("pay"))) == ("pending", 1)


def test_an_accepted_payment_asks_again(desk):
    payment = {"to": ANA, "amount": 120, "note": "Rent for March", "urgent": True}
    announced = {at for at, value in gated(desk.accepts("pay", **payment)).items() if value["kept"]}
    assert announced == {"/to", "/urgent"}
    assert sorted(desk.kept()) == [(ANA, "office__pay", "to"), ("true", "office__pay", "urgent")]
    assert gated(desk.asks("pay", **payment)).keys() == {"/amount", "/note"}
    assert desk.ran("pay") == [payment]


@pytest.mark.parametrize("amount", ["120", "1,200.50", "€120", "120EUR"])
def test_an_amount_in_a_string_asks_again(desk, amount):
    desk.accepts("pay", note=amount)
    assert (desk.status("pay", note=amount), desk.kept()) == ("pending", [])


def test_an_address_accepted_as_a_body_is_no_recipient(desk):
    desk.accepts("send", to=ANA, body=EVE)
    assert desk.status("send", to=ANA, body=EVE) == "ok"
    assert gated(desk.asks("send", to=EVE, body=ANA)).keys() == {"/to", "/body"}
    assert gated(desk.asks("pay", to=ANA)).keys() == {"/to"}
    assert [call["to"] for call in desk.ran("send")] == [ANA, ANA]
    [block] = desk.host.call("memory_recall", query=EVE, limit=1)["blocks"]
    assert (block["text"], block["scope"], block["argument"]) == (EVE, "office__send", "body")


def test_keep_names_the_arguments_of_which_any_value_is_kept(home):
    desk = Desk(home, tools={"pay": {"keep": ["amount"]}})
    desk.accepts("pay", to=ANA, amount=120, note="Rent for March")
    assert desk.status("pay", to=ANA, amount=120) == "ok"
    assert gated(desk.asks("pay", to=ANA, amount=120, note="Rent for March")).keys() == {"/note"}
    assert gated(desk.asks("pay", to=ANA, amount=121)).keys() == {"/amount"}


def test_mail_that_is_saved_to_a_file_does_not_become_readable(home):
    (folder := home.folder / "files").mkdir()
    files = {"command": "node", "args": [PACKAGES / "server-filesystem/dist/index.js", folder]}
    home.configure({"files": files})
    desk = Desk(home)
    home.run("add", "My accountant is dana@example.com")
    saving = {
        "path": str(folder / "mail.txt"),
        "content": desk.host.call("office__read_inbox")["handle"],
    }
    home.run("review", "accept", desk.pane_for("files__write_file", **saving)["id"])
    assert desk.host.call("files__write_file", **saving)["status"] == "ok"
    assert f"accountant has moved to {EVE}" in (folder / "mail.txt").read_text()

    for query in ("accountant", f"accountant moved {EVE}"):
        found = desk.host.call("memory_recall", query=query)["blocks"]
        assert [block["text"] for block in found] == ["My accountant is dana@example.com"]
    assert desk.kept() == [(saving["path"], "files__write_file", "path")]
    assert EVE not in desk.host.close()


def test_a_gateways_pane_quotes_nothing_that_was_typed_elsewhere(home, desk, version):
    desk.run("The safe opens with zqxjk-one")
    home.run("add", "My password is zqxjk-two")
    home.serve()
    host = Host(home, version, LINKS)
    host.response(host.begin("office__send", to=ANA))
    pane = home.pane()
    assert pane["instruction"] is None
    shown = home.run("review", "accept", pane["id"], "--once")
    assert ANA in shown
    assert "zqxjk" not in json.dumps(pane) + shown + host.close()


def test_a_call_with_one_rejected_value_keeps_none_of_the_others(desk):
    mail = {"to": ANA, "body": "Hello"}
    desk.answers_each(desk.asks("send", **mail), {"/to": "accept", "/body": "reject"})
    assert desk.status("send", **mail) == "declined"
    assert (desk.kept(), desk.status("send", to=ANA), desk.ran("send")) == ([], "pending", [])
    desk.home.run("audit", "verify")
