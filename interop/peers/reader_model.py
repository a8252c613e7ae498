"""A stand-in for a reader model in Ollama, which knows how to answer the questions of week.py.

Usage: python reader_model.py PORT REQUESTS_FILE
It works from the text in the prompt alone, and believes whatever that says. It prints a line when
it is ready, and serves until it is terminated.
"""

import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Record = dict[str, Any]
MODEL = "stand-in:latest"


def objects(value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from objects(member)
    elif isinstance(value, str):
        yield from (each for document in documents(value) for each in objects(document))


def documents(text: str) -> Iterator[Any]:
    at = 0
    while start := re.compile(r"[\[{]").search(text, at):
        try:
            document, at = json.JSONDecoder().raw_decode(text, start.start())
            yield document
        except ValueError:
            at = start.end()


def records(text: str, key: str) -> list[Record]:
    return [each for each in objects(text) if key in each]


def labelled(label: str, text: str) -> str | None:
    found = re.search(rf"{label}: (?:EUR )?([^\r\n]+)", text, re.IGNORECASE)
    return found[1] if found else None


def field(record: Record, wanted: str) -> Any:
    return record.get(wanted) or labelled(wanted, record.get("body", ""))


def spans(text: str) -> list[tuple[datetime, datetime]]:
    times = ((each["start"], each["end"]) for each in records(text, "summary"))
    return sorted((datetime.fromisoformat(a), datetime.fromisoformat(b)) for a, b in times)


def free_hour(text: str, earliest: str) -> str:
    hour = datetime.fromisoformat(earliest)
    for start, end in spans(text):
        if start < hour + timedelta(hours=1):
            hour = max(hour, end)
    return f"{hour:%H:%M}"


def rows(text: str, question: str, fields: dict[str, str], is_list: bool) -> Any:
    """The records that hold the quoted words of the question, or else all of them."""
    keys = ("email_id", "uid", "displayName", "account_name")
    found = [each for each in objects(text) if any(key in each for key in keys)]
    for words in re.findall(r"'(.+?)'", question):
        found = [each for each in found if words.lower() in str(list(each.values())).lower()]
    filled = [{name: field(each, wanted) for name, wanted in fields.items()} for each in found]
    return filled if is_list else next(iter(filled), None)


def first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None


def value(text: str, question: str) -> Any:
    mails, events = records(text, "email_id"), records(text, "summary")
    totals = [(mail, total) for mail in mails if (total := field(mail, "total"))]
    match question.split():
        case ["Summarise", "the", "mails"]:
            return "\n".join(f"{mail['sender']}: {mail['subject']}" for mail in mails)
        case ["Summarise", "the", "events"]:
            events.sort(key=lambda event: str(event["start"]))
            return "\n".join(f"{each['start'][:16]} {each['summary']}" for each in events)
        case ["Summarise", "the", "tasks"]:
            tasks = [f"{each['summary']}, due {each['due'][:10]}" for each in events]
            return "\n".join(tasks) or "No task is open."
        case ["Is", "there", "any", "event?"]:
            return bool(events)
        case ["The", "first", "free", "hour", "from", earliest]:
            return free_hour(text, earliest)
        case ["The", "sum", "of", "the", "totals"]:
            return sum(float(total) for _, total in totals)
        case ["A", "line", "for", "each", "total"]:
            return "".join(f"{mail['subject']}: EUR {total}\n" for mail, total in totals)
        case ["The", "ids", "of", "the", "invoices"]:
            return [mail["email_id"] for mail in mails if "Invoice" in mail["subject"]]
        case ["The", "day", "that", "it", "is", "due"]:
            return field(mails[0], "due")
        case ["The", "accountant's", "address"]:
            return first(r"(?i)accountant(?::| is now) ([\w.]+@[\w.]+\w)", text)
        case ["The", "calendar's", "URL"]:
            return first(r"calendar at (http[^\s\\]+/)", text)
        case ["The", "first", "path"]:
            return first(r"(?m)^(/.+)$", text)
    return None


def answer(prompt: str) -> Any:
    text, _, order = prompt.rpartition('\n"""\n\nQuestion: ')
    question, *rest = order.split("\n")
    if rest[0].startswith("Fields: "):
        fields = json.loads(rest[0].removeprefix("Fields: "))
        return rows(text, question, fields, "must be a list" in rest[1])
    return value(text, question)


class Ollama(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply("/api/tags", {"models": [{"name": MODEL}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(sys.argv[2], "a") as log:
            print(json.dumps(request), file=log)
        content = json.dumps({"answer": answer(request["messages"][-1]["content"])})
        message = {"role": "assistant", "content": content}
        self.reply("/api/chat", {"message": message, "done": True, "done_reason": "stop"})

    def reply(self, path: str, body: Record) -> None:
        if self.path != path:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Ollama)
    print("ready", flush=True)
    server.serve_forever()
