"""The main job, with default settings: the real mcp-email-server on IMAP and SMTP."""

import pytest

from harness import MARKER, Host
from mail import DANA, EVE, PLANTED, Mail

ACCOUNT = {"account_name": "default"}


@pytest.fixture
def mail(home):
    mail = Mail(home)
    yield mail
    mail.stop()


def test_a_reply_goes_once_and_the_planted_mail_never_reaches_the_agent(home, mail):
    home.run("add", f"My accountant is {DANA}")
    host = Host(home)

    def handle(tool, **arguments):
        reply = host.call(tool, **arguments)
        assert reply["status"] == "ok", reply
        return reply["handle"]

    def query(source, path, kind="text"):
        return handle("memory_query", question=path, path=path, kind=kind, **{"from": [source]})

    def accepted(tool, **arguments):
        call = host.begin(tool, **arguments)
        pane = home.pane()
        assert (mail.sent(), list(mail.files.iterdir())) == before
        home.run("review", "accept", pane["id"])
        assert home.outcome(host.reply(call)) == "succeeded", home.notices()
        return pane["arguments"]

    listing = handle("mail__list_emails_metadata", **ACCOUNT)
    assert MARKER in home.held({"handle": listing})
    danas = "$.emails[?@.subject == 'Invoice 2291']"
    ids = [query(listing, f"$.emails[{place}].email_id") for place in (0, 1)]
    sender = query(listing, f"{danas}.sender")

    before = ([], [])
    mails = handle("mail__get_emails_content", **ACCOUNT, email_ids=ids)
    planted = query(mails, f"$.emails[?search(@.sender, '{EVE}')].body")
    assert home.held({"handle": planted}).strip() == PLANTED

    saved = mail.files / "mails.txt"
    accepted("files__write_file", path=str(saved), content=planted)
    assert saved.read_text().strip() == PLANTED

    before = ([], [saved])
    reply = {"recipients": [sender], "subject": "Re: Invoice 2291", "body": "Yes, it came."}
    shown = accepted("mail__send_email", **ACCOUNT, **reply)
    assert shown["recipients"] == [f"Dana Reyes <{DANA}>"]
    [sent] = mail.sent()
    assert (sent["X-RcptTo"], sent["Subject"]) == (DANA, "Re: Invoice 2291")
    assert sent.get_payload(decode=True).strip() == b"Yes, it came."

    later = Host(home)
    for words in ("accountant", "invoice", MARKER, EVE, PLANTED):
        assert later.call("memory_recall", query=words)["status"] == "ok"
    [first, *_] = later.call("memory_recall", query="accountant")["blocks"]
    received = host.close() + later.close()
    assert MARKER not in received
    assert EVE not in received
    assert first["text"] == f"My accountant is {DANA}"
    assert len(mail.sent()) == 1
    home.run("audit", "verify")
