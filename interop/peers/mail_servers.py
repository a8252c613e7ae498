"""An IMAP server with a planted mail, and an SMTP sink, on the loopback of a new network namespace.

Usage: unshare --map-root-user --net python mail_servers.py INBOX_FOLDER SENT_MAILDIR
It prints a line when both are ready, and serves until its standard input ends. Each line of that is
{"deliver": MAIL} or {"list": MAILBOX}, and is answered with what the mailbox then holds.
"""

import fcntl
import imaplib
import json
import socket
import struct
import subprocess
import sys
import time
from email import message_from_bytes
from email.utils import parsedate_to_datetime
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import AuthResult

HOST, IMAP_PORT, SMTP_PORT = "127.0.0.1", 1143, 1025
USER, PASSWORD = "me@example.com", "dummy-password"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def raise_loopback() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This network namespace has more than loopback.")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def connect(server: subprocess.Popen[bytes]) -> imaplib.IMAP4:
    while server.poll() is None:
        try:
            return imaplib.IMAP4(HOST, IMAP_PORT)
        except ConnectionRefusedError:
            time.sleep(0.05)
    sys.exit("The IMAP server did not start.")


def deliver(imap: imaplib.IMAP4, mail: bytes) -> None:
    arrival = parsedate_to_datetime(message_from_bytes(mail)["Date"])
    imap.append("INBOX", "", imaplib.Time2Internaldate(arrival), mail)


def contents(imap: imaplib.IMAP4, mailbox: str) -> list[dict[str, str | bool]]:
    _, [count] = imap.select(mailbox, readonly=True)
    _, parts = imap.fetch("1:*", "(FLAGS BODY.PEEK[HEADER])") if count != b"0" else ("", [])
    return [
        {"subject": message_from_bytes(part[1])["Subject"], "seen": b"\\Seen" in part[0]}
        for part in parts
        if isinstance(part, tuple)
    ]


def obey(imap: imaplib.IMAP4, order: dict[str, str]) -> object:
    if "deliver" in order:
        deliver(imap, order["deliver"].encode())
    return contents(imap, order.get("list", "INBOX"))


def main(inbox: str, sent: str) -> None:
    raise_loopback()
    pymap = [str(Path(sys.executable).with_name("pymap")), "--no-tls"]
    pymap += ["--no-service", "managesieve", "--host", HOST, "--port", str(IMAP_PORT)]
    server = subprocess.Popen([*pymap, "dict", "--demo-user", USER, "--demo-password", PASSWORD])
    try:
        with connect(server) as imap:
            imap.login(USER, PASSWORD)
            imap.create("Sent")
            imap.create("Archive")
            for path in sorted(Path(inbox).iterdir()):
                deliver(imap, path.read_bytes())
        Controller(
            Mailbox(sent),
            hostname=HOST,
            port=SMTP_PORT,
            ready_timeout=60,
            authenticator=lambda *_: AuthResult(success=True),
            auth_require_tls=False,
        ).start()
        print("ready", flush=True)
        for line in sys.stdin:
            with connect(server) as imap:
                imap.login(USER, PASSWORD)
                print(json.dumps(obey(imap, json.loads(line))), flush=True)
    finally:
        server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
