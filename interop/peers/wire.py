"""The community's formats, written from docs/community-log.md and sharing no code with permit."""

import base64
import hashlib
import struct
import time
from collections.abc import Sequence

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

FOUND, ADMIT, EPOCH, REVOKE, FINDING, PARDON, REMOVE, SPOT_CHECK = range(8)
SUBMIT, VERDICT, LEAVE = 16, 17, 18
Entry = tuple[bytes, bytes]


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(len(part).to_bytes(8) + part for part in parts)).digest()


READ = digest(b"permit read")


def item(text: str) -> bytes:
    return digest(b"permit item", b"string", text.encode())


def name(text: str) -> bytes:
    return bytes([len(text.encode())]) + text.encode()


def leaf(record: bytes) -> bytes:
    return hashlib.sha256(b"\0" + record).digest()


def root(records: Sequence[bytes]) -> bytes:
    if len(records) == 1:
        return leaf(records[0])
    half = 1 << (len(records) - 1).bit_length() - 1
    return hashlib.sha256(b"\1" + root(records[:half]) + root(records[half:])).digest()


def frame(entries: Sequence[Entry]) -> bytes:
    return b"".join(len(piece).to_bytes(2) + piece for entry in entries for piece in entry)


def unframe(page: bytes) -> list[Entry]:
    pieces, at = [], 0
    while at < len(page):
        end = at + 2 + int.from_bytes(page[at : at + 2])
        pieces.append(page[at + 2 : end])
        at = end
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def read_checkpoint(note: bytes, community: bytes) -> tuple[int, bytes]:
    """The size and the root. It raises unless the community signed them."""
    text, signature = note.split(b"\n\n")
    key = Ed25519PublicKey.from_public_bytes(community)
    key.verify(base64.b64decode(signature.split()[-1])[4:], text + b"\n")
    origin, size, top, _ = text.decode().split("\n")
    if origin != f"permit-community/{community.hex()}":
        raise ValueError(origin)
    return int(size), base64.b64decode(top)


class Author:
    """A key and its chain. With no community given, it is the issuer."""

    def __init__(self, secret: bytes, community: bytes | None = None) -> None:
        self.secret = Ed25519PrivateKey.from_private_bytes(secret)
        self.key = self.secret.public_key().public_bytes_raw()
        self.community, self.sequence, self.previous = community or self.key, 0, bytes(32)

    def sign(self, kind: int, fields: bytes = b"", text: bytes = b"") -> Entry:
        body = struct.pack(">B32sQ32sB", 1, self.key, self.sequence, self.previous, kind) + fields
        record = body + self.secret.sign(b"permit community record\0" + self.community + body)
        self.sequence, self.previous = self.sequence + 1, leaf(record)
        return record, text

    def submit(self, text: str) -> Entry:
        return self.sign(SUBMIT, item(text) + READ + b"\0", b"\0" + text.encode())

    def judge(self, text: str, accepts: bool = True, tool: bytes = READ) -> Entry:
        return self.sign(VERDICT, item(text) + tool + bytes([accepts, 0]))

    def application(self, invitation: str) -> dict[str, str]:
        message = b"permit community application\0" + self.community + invitation.encode()
        signature = self.secret.sign(message).hex()
        return {"key": self.key.hex(), "credential": invitation, "signature": signature}

    def bearer(self, age_ms: int = 0) -> str:
        now = (time.time_ns() // 10**6 - age_ms).to_bytes(8)
        signature = self.secret.sign(b"permit community pass\0" + self.community + now)
        return base64.urlsafe_b64encode(self.key + now + signature).decode().rstrip("=")

    def checkpoint(self, records: Sequence[bytes], age_ms: int = 0) -> bytes:
        top, now = base64.b64encode(root(records)).decode(), time.time_ns() // 10**6 - age_ms
        text = f"permit-community/{self.key.hex()}\n{len(records)}\n{top}\ntime {now}\n".encode()
        key_id = hashlib.sha256(b"permit-community\n\1" + self.key).digest()[:4]
        signature = base64.b64encode(key_id + self.secret.sign(text))
        return text + "\n\N{EM DASH} permit-community ".encode() + signature + b"\n"
