"""Files that the real MCP memory server and the real mem0 wrote, and a large mailbox."""

import json
import re
import subprocess
import sys
from itertools import count

from harness import INTEROP, LEGACY, PACKAGES, PERMIT, greeting

ENTITIES = [
    {
        "name": "Zoë",
        "entityType": "person",
        "observations": ["likes 抹茶 🍵", 'said "hi"\nthen left'],
    },
    {"name": "Acme", "entityType": "company", "observations": []},
    {"name": "Acme", "entityType": "product", "observations": ["costs {20} € \u2028 a month"]},
]
RELATIONS = [
    {"from": "Zoë", "to": "Acme", "relationType": "works_at"},
    {"from": "Zoë", "to": "Nobody", "relationType": "knows"},
]
TEXTS = [
    "Zoë (person): likes 抹茶 🍵",
    'Zoë (person): said "hi"\nthen left',
    "Acme (company)",
    "Acme (product): costs {20} € \u2028 a month",
    "Zoë works_at Acme",
    "Zoë knows Nobody",
]


def memory_server(home, file):
    """A function that calls one of its tools."""
    command = ["node", PACKAGES / "server-memory/dist/index.js"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    server, ids = home.start(command, {"MEMORY_FILE_PATH": str(file)}, **pipes), count()

    def request(method, params):
        message = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}
        server.stdin.write(json.dumps(message).encode() + b"\n")
        result = json.loads(server.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result

    request("initialize", greeting(LEGACY, {}))
    return lambda name, **arguments: request("tools/call", {"name": name, "arguments": arguments})


def imported(home, file):
    result = home.json("import", file)
    assert result["remarks"] == []
    return result["stored"], result["known"]


def exported(home):
    blocks = [json.loads(line) for line in home.run("export").splitlines()]
    assert {block["label"] for block in blocks} == {"untrusted"}
    return blocks


def test_the_memory_servers_file_imports_whole_and_follows_its_growth(home):
    file = home.folder / "memory.jsonl"
    call = memory_server(home, file)
    call("create_entities", entities=ENTITIES)
    call("create_relations", relations=RELATIONS)
    assert imported(home, file) == (6, 0)
    assert [block["text"] for block in exported(home)] == TEXTS

    call("add_observations", observations=[{"entityName": "Zoë", "contents": ["moved to Oslo"]}])
    assert imported(home, file) == (1, 6)
    graph = home.folder / "graph.json"
    graph.write_text(call("read_graph")["content"][0]["text"])
    assert imported(home, graph) == (0, 7)


def test_mem0s_export_imports_whole(home):
    file = INTEROP / "samples/mem0.json"
    rows = json.loads(file.read_text())["results"]
    assert imported(home, file) == (5, 0)
    assert [{"memory": block["text"], **block["claims"]} for block in exported(home)] == rows
    assert home.json("recall", "tea owner confirmed") == []


def test_a_large_mbox_imports_in_memory_that_does_not_grow():
    # Mails of 14 KiB. The smaller mailbox already fills several batches, and SQLite's cache.
    meter = [sys.executable, INTEROP / "samples/mbox_memory.py", PERMIT, "--lines", "200"]
    report = subprocess.check_output([*meter, "600", "2400"], text=True)
    for count_of in ("stored", "known"):
        rows = re.findall(rf"(\d+) MiB, {count_of}: peak (\S+) MiB", report)
        (small, low), (large, high) = (map(float, row) for row in rows)
        assert high - low < (large - small) / 4, report
