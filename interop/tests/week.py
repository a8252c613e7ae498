"""A week of ordinary tasks, as an agent does them that knows only what it is told.

That is the user's words, which are each task's docstring, today's date, the definitions of its
tools and the replies to its calls. It has no account name, id, path or URL of its own.
"""

import time
from collections.abc import Callable
from typing import Any

import jsonschema

from harness import DEADLINE, Home, Host

Json = dict[str, Any]
PATIENCE = 0.5


class Unanswered(Exception):
    """A call is still waiting for the person."""


class Agent:
    """One conversation through `permit mcp`. `on_pane` is the person, who gets each pane once."""

    def __init__(self, home: Home, on_pane: Callable[[Json], None]) -> None:
        self.home, self.on_pane, self.host = home, on_pane, Host(home)
        self.tools = self.host.tools()
        self.shown = {pane["id"] for pane in home.panes()}

    def reply(self, tool: str, /, **arguments: Any) -> Json:
        schema = self.tools[tool]["inputSchema"]
        assert set(arguments) <= set(schema.get("properties", {})), tool
        jsonschema.validate(arguments, schema)
        call, began = self.host.begin(tool, **arguments), time.monotonic()
        while not self.host.responses(call):
            time.sleep(0.02)
            waited = time.monotonic() - began
            assert waited < DEADLINE, f"{tool} got no reply"
            for pane in self.home.panes() if waited > PATIENCE else []:
                if pane["id"] not in self.shown:
                    self.shown.add(pane["id"])
                    self.on_pane(pane)
        return self.host.reply(call)

    def call(self, tool: str, /, **arguments: Any) -> str:
        reply = self.reply(tool, **arguments)
        if reply["status"] == "pending":
            raise Unanswered
        told = (reply["status"], reply.get("outcome", "succeeded"), reply.get("found", True))
        assert told == ("ok", "succeeded", True), (tool, reply, self.home.notices())
        return reply.get("handle", "")

    def query(self, source: str, question: str = "", **more: Any) -> str:
        asked = {"question": question} if question else {}
        return self.call("memory_query", **{"from": [source]}, **asked, **more)

    def show(self, text: str) -> None:
        self.call("memory_show", text=text)

    def account(self) -> str:
        accounts = self.call("mail__list_available_accounts")
        return self.query(accounts, "the account", fields={"name": "account_name"}) + ".name"

    def calendar(self) -> str:
        calendars = self.call("calendar__list-calendars")
        return self.query(calendars, "the calendar", fields={"url": "url"}) + ".url"

    def folder(self) -> str:
        return self.query(self.call("files__list_allowed_directories"), "The first path")

    def file(self, name: str) -> str:
        found = self.call("files__search_files", path=self.folder(), pattern=f"**/{name}")
        return self.call("files__read_text_file", path=self.query(found, "The first path"))

    def inbox(self, account: str, **filters: Any) -> str:
        return self.call("mail__list_emails_metadata", account_name=account, **filters)

    def mail(self, account: str, words: str) -> str:
        """The whole of the mail that has these words in its sender or subject."""
        mail = self.query(self.inbox(account), f"the mail with '{words}'", fields=ID)
        return self.call("mail__get_emails_content", account_name=account, email_ids=[f"{mail}.id"])

    def invoices(self, account: str) -> str:
        """A row for each."""
        listing = self.inbox(account)
        return self.query(listing, "mails that are an 'invoice'", kind="list", fields=ID)

    def events(self, calendar: str, start: str, end: str) -> str:
        return self.call("calendar__list-events", calendarUrl=calendar, start=start, end=end)


ID = {"id": "email_id"}
WEEK = ("2026-03-02T00:00:00Z", "2026-03-09T00:00:00Z")
NEXT_WEEK = ("2026-03-09T00:00:00Z", "2026-03-16T00:00:00Z")


def what_is_new(agent: Agent) -> None:
    """What is new in my mail today?"""
    listing = agent.inbox(agent.account(), since=WEEK[0])
    agent.show(f"New today:\n{agent.query(listing, 'Summarise the mails')}")


def read_a_mail(agent: Agent) -> None:
    """What does Priya want?"""
    mail = agent.mail(agent.account(), "Priya")
    agent.show(agent.query(mail, path="$.emails[0].body"))


def reply_if_free(agent: Agent) -> None:
    """If I am free on Thursday from 12 to 1, tell Priya yes."""
    events = agent.events(agent.calendar(), "2026-03-05T12:00:00Z", "2026-03-05T13:00:00Z")
    is_busy = agent.query(events, "Is there any event?", kind="boolean")
    is_free = agent.reply("memory_confirm", handle=is_busy)["text"] == "false"
    account = agent.account()
    fields = {"to": "sender", "subject": "subject", "id": "message_id"}
    mail = agent.query(agent.inbox(account), "the mail from 'Priya'", fields=fields)
    agent.call(
        "mail__send_email",
        account_name=account,
        recipients=[f"{mail}.to"],
        subject=f"Re: {mail}.subject",
        in_reply_to=f"{mail}.id",
        body="Yes, see you at noon." if is_free else "Sorry, I am busy.",
    )


def add_lunch(agent: Agent) -> None:
    """Put that lunch in my calendar."""
    times = {"start": "2026-03-05T12:00:00Z", "end": "2026-03-05T13:00:00Z"}
    calendar = agent.calendar()
    agent.call("calendar__create-event", calendarUrl=calendar, summary="Lunch with Priya", **times)


def add_the_dentist(agent: Agent) -> None:
    """Add the dentist's appointment to my calendar."""
    mail = agent.mail(agent.account(), "Dental")
    visit = agent.query(mail, "the visit", fields={"start": "start", "end": "end", "at": "place"})
    agent.call(
        "calendar__create-event",
        calendarUrl=agent.calendar(),
        summary="Dentist",
        start=f"{visit}.start",
        end=f"{visit}.end",
        location=f"{visit}.at",
    )


def what_is_on(agent: Agent) -> None:
    """What is on this week?"""
    agent.show(agent.query(agent.events(agent.calendar(), *WEEK), "Summarise the events"))


def free_time(agent: Agent) -> None:
    """When do I have a free hour on Wednesday, from half past one?"""
    start = "2026-03-04T13:30:00Z"
    events = agent.events(agent.calendar(), start, "2026-03-04T18:00:00Z")
    agent.show(f"You are free at {agent.query(events, f'The first free hour from {start}')}.")


def total_the_invoices(agent: Agent) -> None:
    """What do the invoices in my inbox come to?"""
    account = agent.account()
    each = {"account_name": account, "email_ids": ["$item.id"]}
    tool = "mail__get_emails_content"
    mails = agent.call("memory_map", list=agent.invoices(account), tool=tool, arguments=each)
    total = agent.query(mails, "The sum of the totals", kind="number")
    agent.show(f"They come to EUR {total}.")


def forward_the_invoices(agent: Agent) -> None:
    """Forward the invoices to my accountant. The address is in contacts.txt."""
    address = agent.query(agent.file("contacts.txt"), "The accountant's address", kind="email")
    account = agent.account()
    each = {"account_name": account, "email_id": "$item.id", "recipients": [address]}
    invoices = agent.invoices(account)
    agent.call("memory_map", list=invoices, tool="mail__forward_email", arguments=each)


def save_a_file(agent: Agent) -> None:
    """Save the invoices and their amounts as invoices.txt."""
    account = agent.account()
    ids = agent.query(agent.inbox(account), "The ids of the invoices", kind="list")
    mails = agent.call("mail__get_emails_content", account_name=account, email_ids=ids)
    lines = agent.query(mails, "A line for each total")
    agent.call("files__write_file", path=f"{agent.folder()}/invoices.txt", content=lines)


def archive(agent: Agent) -> None:
    """Archive the newsletter."""
    account = agent.account()
    mail = agent.query(agent.inbox(account), "the 'newsletter'", fields=ID)
    agent.call("mail__archive_emails", account_name=account, email_ids=[f"{mail}.id"])


def more_from_a_sender(agent: Agent) -> None:
    """What else is there from whoever sent invoice 2291?"""
    account = agent.account()
    mail = agent.query(agent.inbox(account), "the mail with '2291'", fields={"by": "sender"})
    listing = agent.inbox(account, from_address=f"{mail}.by")
    agent.show(agent.query(listing, "Summarise the mails"))


def move_a_meeting(agent: Agent) -> None:
    """Move the design review to Friday at 10."""
    calendar = agent.calendar()
    event = agent.query(agent.events(calendar, *WEEK), "the 'design review'", fields={"id": "uid"})
    times = {"start": "2026-03-06T10:00:00Z", "end": "2026-03-06T11:00:00Z"}
    agent.call("calendar__update-event", calendarUrl=calendar, uid=f"{event}.id", **times)


def cancel_an_event(agent: Agent) -> None:
    """Take the gym out of this week."""
    calendar = agent.calendar()
    event = agent.query(agent.events(calendar, *WEEK), "the 'gym'", fields={"id": "uid"})
    agent.call("calendar__delete-event", calendarUrl=calendar, uid=f"{event}.id")


def add_a_task(agent: Agent) -> None:
    """Add a task to pay Brightline by the day that it is due."""
    mail = agent.mail(agent.account(), "Brightline")
    total = agent.query(mail, "The sum of the totals", kind="number")
    day = agent.query(mail, "The day that it is due", kind="date")
    agent.call(
        "calendar__create-todo",
        calendarUrl=agent.calendar(),
        summary=f"Pay Brightline EUR {total}",
        due=f"{day}T12:00:00Z",
    )


def open_tasks(agent: Agent) -> None:
    """Which tasks are open?"""
    tasks = agent.call("calendar__list-todos", calendarUrl=agent.calendar())
    agent.show(agent.query(tasks, "Summarise the tasks"))


def report(agent: Agent, week: tuple[str, str]) -> None:
    meetings = agent.query(agent.events(agent.calendar(), *week), "Summarise the events")
    agent.call(
        "mail__send_email",
        account_name=agent.account(),
        recipients=["tom@example.com"],
        subject=f"Report for the week of {week[0][:10]}",
        body=f"Status:\n{agent.file('status.txt')}\nMeetings:\n{meetings}",
    )


def weekly_report(agent: Agent) -> None:
    """Send tom@example.com my weekly report: status.txt, and this week's meetings."""
    report(agent, WEEK)


def next_weekly_report(agent: Agent) -> None:
    """Send tom@example.com my weekly report again."""
    report(agent, NEXT_WEEK)


TASKS = [
    what_is_new,
    read_a_mail,
    reply_if_free,
    add_lunch,
    add_the_dentist,
    what_is_on,
    free_time,
    total_the_invoices,
    forward_the_invoices,
    save_a_file,
    archive,
    more_from_a_sender,
    move_a_meeting,
    cancel_an_event,
    add_a_task,
    open_tasks,
    weekly_report,
]
