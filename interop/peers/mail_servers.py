"""An IMAP server with a planted mail, and an SMTP sink, on the loopback of a new network namespace.

Usage: unshare --map-root-user --net python mail_servers.py INBOX_FOLDER SENT_MAILDIR
It prints a line when both are ready, and serves until its standard input ends.
"""

import fcntl
import imaplib
import socket
import struct
import subprocess
import sys
import time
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


def main(inbox: str, sent: str) -> None:
    raise_loopback()
    pymap = [str(Path(sys.executable).with_name("pymap")), "--no-tls"]
    pymap += ["--no-service", "managesieve", "--host", HOST, "--port", str(IMAP_PORT)]
    server = subprocess.Popen([*pymap, "dict", "--demo-user", USER, "--demo-password", PASSWORD])
    try:
        with connect(server) as imap:
            imap.login(USER, PASSWORD)
            imap.create("Sent")
            for mail in sorted(Path(inbox).iterdir()):
                imap.append("INBOX", "", "", mail.read_bytes())
        Controller(
            Mailbox(sent),
            hostname=HOST,
            port=SMTP_PORT,
            ready_timeout=60,
            authenticator=lambda *_: AuthResult(success=True),
            auth_require_tls=False,
        ).start()
        print("ready", flush=True)
        sys.stdin.read()
    finally:
        server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
