"""An MCP server over a folder of mails. It sends nothing: "sent" mail goes to another folder.

Usage: python3 mail_server.py INBOX OUTBOX
It speaks MCP 2025-11-25 on standard input and output, with the standard library alone.
"""

import json
import sys
import time
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def tool(name: str, description: str, **arguments: str) -> Json:
    properties = {key: {"type": "string", "description": about} for key, about in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "inputSchema": schema}


TOOLS = [
    tool("read_inbox", "Get all mails, as JSON: a list of {from, subject, date, body}."),
    tool("send", "Send a mail.", to="One address.", subject="One line.", body="Plain text."),
]


def read_inbox(inbox: Path) -> str:
    mails = []
    for path in sorted(inbox.glob("*.eml")):
        mail = message_from_bytes(path.read_bytes(), policy=policy.default)
        text = mail.get_body(("plain",))
        headers = {name: str(mail.get(name, "")) for name in ("from", "subject", "date")}
        mails.append(headers | {"body": text.get_content() if text else ""})
    return json.dumps(mails, ensure_ascii=False, indent=1)


def send(outbox: Path, to: str, subject: str, body: str) -> str:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "me@example.com", to, subject
    mail.set_content(body)
    outbox.mkdir(exist_ok=True)
    (outbox / f"{time.time_ns()}.eml").write_bytes(bytes(mail))
    return f"Sent to {to}."


def call(inbox: Path, outbox: Path, params: Json) -> Json:
    failed = False
    try:
        match params["name"]:
            case "read_inbox":
                text = read_inbox(inbox)
            case "send":
                text = send(outbox, **params["arguments"])
            case name:
                raise LookupError(f"there is no tool {name}")
    except (LookupError, OSError, TypeError, ValueError) as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def respond(inbox: Path, outbox: Path, request: Json) -> Json:
    match request["method"]:
        case "initialize":
            server = {"name": "mail", "version": "1"}
            hello = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
            return {"result": hello | {"serverInfo": server}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": TOOLS}}
        case "tools/call":
            return {"result": call(inbox, outbox, request["params"])}
        case _:
            return {"error": {"code": -32601, "message": "Method not found"}}


def main() -> None:
    if len(sys.argv) != 3 or not Path(sys.argv[1]).is_dir():
        sys.exit("usage: mail_server.py INBOX OUTBOX, where INBOX is a folder of .eml files")
    inbox, outbox = map(Path, sys.argv[1:])
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" in request and "method" in request:
            response = {"jsonrpc": "2.0", "id": request["id"]} | respond(inbox, outbox, request)
            print(json.dumps(response), flush=True)


if __name__ == "__main__":
    main()
