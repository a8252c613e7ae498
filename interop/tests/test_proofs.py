"""Go's sumdb packages, which we did not write, check our checkpoints and proofs."""

import base64
import copy

from harness import verify


def grow(home, count):
    (home.folder / "lines").write_text("".join(f"fact {n}\n" for n in range(count)))
    home.run("add", "--lines", str(home.folder / "lines"))
    return home.json("audit", "proof")


def prove(home, record, since):
    return home.json("audit", "proof", "--record", str(record), "--since", str(since))


def flipped(text):
    first, *rest = base64.b64decode(text)
    return base64.b64encode(bytes([first ^ 1, *rest])).decode()


def test_every_record_and_every_earlier_size_verifies(home):
    earlier = grow(home, 5)
    home.run("key", "rotate")
    size = grow(home, 14)["size"]
    assert verify(earlier).stdout == f"checkpoint {earlier['size']}\n"
    for record in range(size):
        checked = verify(prove(home, record, record + 1))
        assert (
            checked.stdout == f"checkpoint {size}\ninclusion {record}\nconsistency {record + 1}\n"
        )
    signed_root = earlier["checkpoint"].split("\n")[2]
    assert prove(home, 0, earlier["size"])["consistency"]["root"] == signed_root


def test_altered_evidence_fails(home):
    old_key = grow(home, 5)["verifier_key"]
    home.run("key", "rotate")
    grow(home, 6)
    genuine = prove(home, 3, 5)
    assert verify(genuine).returncode == 0
    root = genuine["checkpoint"].split("\n")[2]
    alterations = [
        ("checkpoint", "checkpoint", lambda note: note.replace(root, flipped(root))),
        ("checkpoint", "verifier_key", lambda _: old_key),
        ("checkpoint", "size", lambda size: size + 1),
        ("inclusion", "leaf", flipped),
        ("inclusion", "index", lambda index: index + 1),
        ("inclusion", "proof", lambda proof: [flipped(proof[0]), *proof[1:]]),
        ("inclusion", "proof", lambda proof: proof[:-1]),
        ("consistency", "root", flipped),
        ("consistency", "size", lambda size: size + 1),
        ("consistency", "proof", lambda proof: [*proof[:-1], flipped(proof[-1])]),
    ]
    for part, field, alter in alterations:
        evidence = copy.deepcopy(genuine)
        fields = evidence if part == "checkpoint" else evidence[part]
        fields[field] = alter(fields[field])
        checked = verify(evidence)
        assert (checked.returncode, checked.stderr.split(":")[0]) == (1, part), field
