"""Prints the peak memory of `permit import` for mailboxes of several sizes.

python3 mbox_memory.py target/release/permit 10000 100000
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

WORDS = ["flight", "invoice", "router", "hotel", "contract", "laptop", "dentist", "backup", "visa"]
# A child starts with its parent's peak, so a bare interpreter stands between.
METER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
unit = 1 if sys.platform == "darwin" else 1024
print(usage.ru_maxrss * unit, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def mail(number: int, lines: int) -> str:
    dice = random.Random(number)
    body = "\n".join(" ".join(dice.choices(WORDS, k=10)) for _ in range(lines))
    return (
        f"From ana@example.com Wed Apr  9 09:00:00 2031\nMessage-ID: <{number}@example.com>\n"
        f"From: Ana <ana@example.com>\nTo: bo@example.com\nSubject: Ticket {number}\n"
        f"Date: Wed, 9 Apr 2031 09:00:00 +0200\n\n{body}\n\n"
    )


def measure(permit: str, mails: int, lines: int, folder: Path) -> None:
    mailbox = folder / "inbox.mbox"
    with mailbox.open("w") as file:
        file.writelines(mail(number, lines) for number in range(mails))
    command = [sys.executable, "-IS", "-c", METER, permit, "--home", str(folder / "home"), "--json"]
    for count in ("stored", "known"):
        *result, usage = subprocess.check_output([*command, "import", str(mailbox)]).splitlines()
        assert json.loads(b"".join(result))[count] == mails, result
        peak, seconds = map(float, usage.split())
        print(
            f"{mails} mails, {mailbox.stat().st_size / 2**20:.0f} MiB, {count}: "
            f"peak {peak / 2**20:.1f} MiB, {seconds:.1f} s of CPU",
            flush=True,
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("permit")
parser.add_argument("mails", type=int, nargs="+")
parser.add_argument("--lines", type=int, default=12, help="in each mail's body")
options = parser.parse_args()
for size in options.mails:
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.permit, size, options.lines, Path(scratch))
