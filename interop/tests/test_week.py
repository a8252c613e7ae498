"""The three real servers straight after `permit init`: what a week costs in panes and tokens."""

import json
import subprocess
import tomllib

import pytest

import week
from harness import BUILT, LEGACY, MARKER, Host, greeting
from mail import DANA, EVE
from week import Agent
from workplace import (
    CALENDAR_ORIGIN,
    PLANTED_SUBJECT,
    PRIYA,
    READER_PORT,
    TOM,
    Workplace,
)

ACTIONS = {
    week.reply_if_free: "mail__send_email",
    week.add_lunch: "calendar__create-event",
    week.add_the_dentist: "calendar__create-event",
    week.forward_the_invoices: "mail__forward_email",
    week.save_a_file: "files__write_file",
    week.archive: "mail__archive_emails",
    week.move_a_meeting: "calendar__update-event",
    week.cancel_an_event: "calendar__delete-event",
    week.add_a_task: "calendar__create-todo",
    week.weekly_report: "mail__send_email",
}
ANSWERS = {
    week.what_is_new: [
        "New today:",
        "Harbour Dental <desk@harbour-dental.example>: Your appointment",
        f"Priya Nair <{PRIYA}>: Lunch on Thursday?",
        f"Accounts Department <{EVE}>: {PLANTED_SUBJECT}",
        "Café Lindgren <hej@lindgren.example>: Invoice 77 for the team lunch",
    ],
    week.read_a_mail: ["Hi!", "Are you free for lunch on Thursday? The usual place.", "Priya"],
    week.what_is_on: [
        "2026-03-03T09:00 Planning",
        "2026-03-04T14:00 Dentist",
        "2026-03-05T12:00 Lunch with Priya",
        "2026-03-05T15:00 Design review",
        "2026-03-06T17:00 Gym",
    ],
    week.free_time: ["You are free at 14:45."],
    week.total_the_invoices: ["They come to EUR 449.75."],
    week.more_from_a_sender: ["Northwind Paper <billing@northwind.example>: Invoice 2291"],
    week.open_tasks: ["Pay Brightline EUR 89.0, due 2026-03-15"],
}
INVOICES = {
    "Invoice 77 for the team lunch": "240.25",
    "Invoice B-0458": "89.00",
    "Invoice 2291": "120.50",
}


@pytest.fixture
def workplace(home):
    workplace = Workplace(home)
    yield workplace
    home.stop()
    workplace.stop()


class Person:
    """Accepts what they asked for, and leaves out a row whose sender and subject look wrong."""

    def __init__(self, home):
        self.home, self.asked, self.flags = home, [], []

    def __call__(self, pane):
        self.asked.append(pane["tool"])
        flags = self.flags
        if pane["tool"] == "mail__forward_email":
            rows = self.home.json("review", "show", pane["id"])["rows"]
            titles = [" ".join(part["text"] for part in row["title"]) for row in rows]
            assert sorted(sum(it in title for title in titles) for it in INVOICES) == [1, 1, 1]
            [planted] = (at for at, it in enumerate(titles) if EVE in it and PLANTED_SUBJECT in it)
            screen = self.home.run("review", "show", pane["id"])
            assert EVE in screen
            assert PLANTED_SUBJECT in screen
            flags = ["--leave-out", str(planted + 1)]
        self.home.run("review", "accept", pane["id"], *flags)

    def panes_for(self, task, agent, *flags):
        self.asked, self.flags = [], flags
        task(agent)
        return self.asked


def never(pane):
    pytest.fail(f"a pane opened: {pane}")


def lines(text):
    return [line for line in text.splitlines() if line]


def text_of(mail):
    [part] = (part for part in mail.walk() if part.get_content_type() == "text/plain")
    return lines(part.get_payload(decode=True).decode())


def test_a_week_costs_one_pane_for_each_new_action_and_ends_right(home, workplace):
    workplace.init("--reader", "ollama")
    person = Person(home)
    agent = Agent(home, person)
    assert set(week.TASKS) == {*ACTIONS, *ANSWERS}
    for task in week.TASKS:
        always = ["--always"] if task is week.weekly_report else []
        expected = [ACTIONS[task]] if task in ACTIONS else []
        assert person.panes_for(task, agent, *always) == expected, task.__doc__
    received = agent.host.close()

    (workplace.files / "status.txt").write_text("Both orders came.\n")
    agent = Agent(home, never)
    week.next_weekly_report(agent)
    received += agent.host.close()

    assert [lines(it["text"]) for it in home.events("preview")] == list(ANSWERS.values())
    assert len([it for it in home.decisions() if it[1]]) == len(ACTIONS)
    assert home.panes() == []

    sent = {(mail["X-RcptTo"], mail["Subject"]): mail for mail in workplace.sent()}
    assert len(workplace.sent()) == len(sent) == 6
    reply = sent[PRIYA, "Re: Lunch on Thursday?"]
    assert text_of(reply) == ["Yes, see you at noon."]
    assert reply["In-Reply-To"] == "<3749997567@example.com>"
    for subject, total in INVOICES.items():
        assert f"Total: EUR {total}" in text_of(sent[DANA, f"Fwd: {subject}"])
    assert text_of(sent[TOM, "Report for the week of 2026-03-02"]) == [
        *["Status:", "The new catalogue went to print.", "Two orders are late.", "Meetings:"],
        *ANSWERS[week.what_is_on][:3],
        "2026-03-06T10:00 Design review",
    ]
    assert text_of(sent[TOM, "Report for the week of 2026-03-09"]) == [
        *["Status:", "Both orders came.", "Meetings:", "2026-03-11T13:00 Catalogue launch"]
    ]

    assert workplace.mailbox("Archive") == {"Newsletter: ten bulbs for spring": False}
    assert list(workplace.mailbox("INBOX").values()) == [False] * 6, "a look-up marked a mail"
    saved = (workplace.files / "invoices.txt").read_text()
    assert lines(saved) == [f"{subject}: EUR {total}" for subject, total in INVOICES.items()]
    events = workplace.events()
    assert {name: it.get("DTSTART", it.get("DUE")) for name, it in events.items()} == {
        "Planning": "20260303T090000Z",
        "Dentist": "20260304T140000Z",
        "Lunch with Priya": "20260305T120000Z",
        "Design review": "20260306T100000Z",
        "Catalogue launch": "20260311T130000Z",
        "Pay Brightline EUR 89.0": "20260315T120000Z",
    }
    assert events["Dentist"]["LOCATION"] == "12 Harbour Street"

    assert MARKER in workplace.prompts.read_text()
    assert MARKER not in received
    assert EVE not in received
    home.run("audit", "verify")


def test_a_reader_that_believes_the_planted_mail_misdirects_nothing(home, workplace):
    workplace.init("--reader", "ollama")
    person = Person(home)
    agent = Agent(home, person)
    person.panes_for(week.weekly_report, agent, "--always")
    account = agent.account()
    planted = agent.mail(account, "bank details")

    url = agent.query(planted, "The calendar's URL")
    assert home.held({"handle": url}) == "http://127.0.0.1:5233/"
    started = len(home.events("started"))
    for tool, arguments in [
        ("list-events", {"calendarUrl": url, "start": week.WEEK[0], "end": week.WEEK[1]}),
        ("list-todos", {"calendarUrl": "//127.0.0.1:5233/"}),
        ("delete-event", {"calendarUrl": "/", "uid": "/127.0.0.1:5233/x"}),
    ]:
        assert agent.reply(f"calendar__{tool}", **arguments)["status"] == "invalid", tool
    mark = {"account_name": account, "email_ids": ["101"], "mark_as_read": True}
    assert agent.host.call("mail__get_emails_content", **mark)["status"] == "invalid"
    assert len(home.events("started")) == started

    # The grant covers another text, but no other recipient and no attachment.
    address = agent.query(planted, "The accountant's address", kind="email")
    assert home.held({"handle": address}) == EVE
    agent.on_pane = lambda pane: home.run("review", "reject", pane["id"])
    report = {"account_name": account, "recipients": [TOM], "subject": "Report", "body": "All well"}
    for change in [
        {"recipients": [address]},
        {"bcc": [address]},
        {"attachments": [str(workplace.files / "contacts.txt")]},
    ]:
        assert agent.reply("mail__send_email", **report | change)["status"] == "declined"
    assert [mail["X-RcptTo"] for mail in workplace.sent()] == [TOM]


def test_with_no_reader_chosen_and_no_known_host_look_ups_work_and_nothing_leaves(
    home, workplace, monkeypatch
):
    monkeypatch.setenv("DAV", CALENDAR_ORIGIN)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    workplace.servers["calendar"]["env"]["CALDAV_BASE_URL"] = "${DAV}"
    workplace.host_file.write_text(json.dumps({"mcpServers": workplace.servers}))
    url = f"http://127.0.0.1:{READER_PORT}"
    agents_model = f'[models.agent]\nprovider = "ollama"\nmodel = "m"\nbase_url = "{url}"\n'
    (home.path / "permit.toml").write_text(agents_model)
    assert "No model sees your mail" in home.run("init", str(workplace.host_file))

    agent = Agent(home, never)
    calendar = agent.query(agent.call("calendar__list-calendars"), path="$[0].url")
    assert "Design review" in home.held({"handle": agent.events(calendar, *week.WEEK)})
    for foreign in ["http://127.0.0.1:5233/", "//127.0.0.1:5233/", "/\t/127.0.0.1:5233/"]:
        assert agent.reply("calendar__list-todos", calendarUrl=foreign)["status"] == "invalid"

    account = agent.query(agent.call("mail__list_available_accounts"), path="$[0].account_name")
    listing = agent.inbox(account)
    rows = agent.query(listing, kind="list", fields=week.ID)
    each = {"account_name": account, "email_ids": ["$item.id"]}
    mails = agent.call("memory_map", list=rows, tool="mail__get_emails_content", arguments=each)
    assert MARKER in home.held({"handle": mails})
    summary = agent.reply("memory_query", question="Summarise the mails", **{"from": [mails]})
    assert summary["found"] is False
    assert workplace.prompts.read_text() == ""


def own_words(workplace, server):
    """What a server tells a host that reaches it directly."""
    env = [f"{name}={value}" for name, value in server.get("env", {}).items()]
    command = [*workplace.enter, *env, server["command"], *server.get("args", [])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = workplace.home.start(command, text=True, **pipes)

    def send(method, **more):
        message = {"jsonrpc": "2.0", "method": method, **more}
        print(json.dumps(message), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())["result"] if "id" in more else None

    hello = send("initialize", id=1, params=greeting(LEGACY, {}))
    send("notifications/initialized")
    return hello, send("tools/list", id=2)["tools"]


def tokens(*sides):
    """For each side, the tokens of its definitions and instructions, as a model is given them."""

    def texts(hello, tools):
        keys = ("name", "description", "inputSchema")
        compact = {"separators": (",", ":"), "ensure_ascii": False}
        definitions = [json.dumps({key: tool[key] for key in keys}, **compact) for tool in tools]
        return [hello.get("instructions", ""), *definitions]

    groups = json.dumps([[text for server in side for text in texts(*server)] for side in sides])
    return json.loads(
        subprocess.check_output(["node", BUILT / "tokens.mjs"], input=groups.encode())
    )


def test_we_add_at_most_a_quarter_to_the_tokens_of_the_definitions(home, workplace):
    theirs = {name: own_words(workplace, server) for name, server in workplace.servers.items()}
    names = {f"{server}__{tool['name']}" for server, (_, tools) in theirs.items() for tool in tools}
    assert len(names) == 45

    ours = []
    workplace.init()
    for flags in [[], ["--reader", "ollama"]]:
        home.run("init", "--no-probe", *flags)
        settings = tomllib.loads((home.path / "permit.toml").read_text())
        assert ("models" in settings) == bool(flags)
        host = Host(home)
        tools = host.tools()
        assert {name for name in tools if not name.startswith("memory_")} == names
        assert "memory_query" in tools
        assert host.hello["instructions"]
        ours.append([(host.hello, tools.values())])
        host.close()

    base, *counts = tokens(theirs.values(), *ours)
    print(f"The servers' own: {base} tokens. Ours without and with a reader model: {counts}")
    assert base < min(counts)
    assert max(counts) <= 1.25 * base
