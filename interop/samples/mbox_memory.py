"""Prints the peak memory of `permit import` for mailboxes of several sizes. Needs GNU time.

python3 mbox_memory.py target/release/permit 10000 100000
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

WORDS = ["flight", "invoice", "router", "hotel", "contract", "laptop", "dentist", "backup", "visa"]


def mail(number: int) -> str:
    dice = random.Random(number)
    body = "\n".join(" ".join(dice.choices(WORDS, k=10)) for _ in range(12))
    return (
        f"From ana@example.com Wed Apr  9 09:00:00 2031\nMessage-ID: <{number}@example.com>\n"
        f"From: Ana <ana@example.com>\nTo: bo@example.com\nSubject: Ticket {number}\n"
        f"Date: Wed, 9 Apr 2031 09:00:00 +0200\n\n{body}\n\n"
    )


def measure(permit: str, mails: int, folder: Path) -> None:
    mailbox, report = folder / "inbox.mbox", folder / "time"
    with mailbox.open("w") as file:
        file.writelines(map(mail, range(mails)))
    # A child of Python starts with Python's own peak, so a small program stands between.
    command = ["time", "-o", str(report), "-f", "%M %U %S", permit, "--home", str(folder / "home")]
    for count in ("stored", "known"):
        result = json.loads(subprocess.check_output([*command, "--json", "import", str(mailbox)]))
        assert result[count] == mails, result
        kib, user, system = map(float, report.read_text().split())
        print(
            f"{mails} mails, {mailbox.stat().st_size / 2**20:.0f} MiB, {count}: "
            f"peak {kib / 1024:.1f} MiB, {user + system:.1f} s of CPU",
            flush=True,
        )


for size in sys.argv[2:]:
    with tempfile.TemporaryDirectory() as scratch:
        measure(sys.argv[1], int(size), Path(scratch))
