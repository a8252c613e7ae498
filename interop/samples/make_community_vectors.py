"""Prints the test vectors of the community's log: crates/community/member/tests/vectors.jsonl."""

import copy
import json
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "peers"))
import wire

TEXT = "Restart the modem first"
issuer = wire.Author(bytes([1] * 32))
ana, bo, eve = (wire.Author(bytes([seed] * 32), issuer.key) for seed in (2, 3, 4))
records: list[bytes] = []


def emit(what: str, expected: str, entry: wire.Entry) -> None:
    line = {"what": what, "expect": expected, "record": entry[0].hex(), "text": entry[1].hex()}
    if expected == "ok":
        records.append(entry[0])
        line["root"] = wire.root(records).hex()
    print(json.dumps(line))


def found(author: wire.Author, quorum: int) -> wire.Entry:
    rules = struct.pack(">?10IB5I", False, quorum, 0, 0, 0, 1, 3, 2, 0, 1, 1, 1, 20, 5, 5, 4, 1000)
    return author.sign(wire.FOUND, rules + struct.pack(">QQ", 1000, 5000))


def admit(author: wire.Author, member: wire.Author, ticket: int, weight: int = 1) -> wire.Entry:
    fields = member.key + bytes([ticket] * 32 + [weight]) + wire.name("ops") + wire.name("Zo\xeb")
    return author.sign(wire.ADMIT, fields)


def aside(author: wire.Author) -> wire.Author:
    """Signs without moving the author's chain."""
    return copy.copy(author)


emit("a quorum that one hostile identity reaches", "flawed", found(aside(issuer), 1))
emit("the founding", "ok", found(issuer, 2))
emit("a second founding", "wrong_author", found(aside(issuer), 3))
emit("an admission", "ok", admit(issuer, ana, 1))
emit("a ticket used twice", "admitted", admit(aside(issuer), bo, 1))
emit("a weight above the bound", "out_of_bounds", admit(aside(issuer), bo, 2, weight=2))
emit("an admission by a member", "wrong_author", admit(aside(ana), eve, 3))
emit("another admission", "ok", admit(issuer, bo, 2))
emit("a verdict on nothing", "unknown_item", aside(ana).judge(TEXT))
emit("another text than the digest's", "wrong_text", (aside(ana).submit(TEXT)[0], b"\0other"))
number = wire.digest(b"permit item", b"number", b"1.50") + wire.READ + b"\0"
emit("a number in another form", "wrong_text", aside(ana).sign(wire.SUBMIT, number, b"\0011.50"))
emit("a submission", "ok", submission := ana.submit(TEXT))
emit("a replay", "replayed", submission)
emit("a stranger", "unknown_identity", eve.judge(TEXT))
record, _ = aside(bo).judge(TEXT)
emit("a flipped verdict", "bad_signature", (record[:-66] + b"\0" + record[-65:], b""))
emit("a verdict of 2", "malformed", (record[:-66] + b"\2" + record[-65:], b""))
emit("a byte too many", "malformed", (record + b"\0", b""))
emit("a later version", "version", (b"\2" + record[1:], b""))
emit("another community's", "bad_signature", wire.Author(bytes([3] * 32), eve.key).judge(TEXT))
ahead = aside(bo)
ahead.judge(TEXT, accepts=False)
emit("a gap in the chain", "broken_chain", ahead.judge(TEXT))
emit("an acceptance", "ok", bo.judge(TEXT))
emit("the quorum", "ok", ana.judge(TEXT))
emit("an epoch cut short", "early_epoch", aside(issuer).sign(wire.EPOCH, (5999).to_bytes(8)))
emit("a boundary", "ok", issuer.sign(wire.EPOCH, (6000).to_bytes(8)))
emit("the promotion", "ok", issuer.sign(wire.EPOCH, (7000).to_bytes(8)))
emit("a spot check", "ok", issuer.sign(wire.SPOT_CHECK, bo.key + wire.item(TEXT)))
emit("a rejection", "ok", bo.judge(TEXT, accepts=False))
emit("a finding", "ok", issuer.sign(wire.FINDING, ana.key + wire.name("spam")))
emit("a pardon", "ok", issuer.sign(wire.PARDON, ana.key))
emit("a removal", "ok", issuer.sign(wire.REMOVE, wire.item(TEXT)))
emit("a revocation", "ok", issuer.sign(wire.REVOKE, ana.key))
emit("a revoked identity", "revoked", ana.judge(TEXT))
emit("a farewell", "ok", bo.sign(wire.LEAVE))
emit("one who has left", "left", bo.judge(TEXT))
