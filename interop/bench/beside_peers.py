"""Times permit beside its peers, on the same sentences. docs/benchmarks.md gives the method."""

import itertools
import json
import logging
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from permit_memory import Memory

BUILT = Path(sys.argv[1])
BLOCKS, ROUNDS, START_EVERY, DIMENSIONS = 10_000, 300, 20, 384
UPSTREAM = [str(BUILT / "release/permit-bench"), "--upstream"]
ADDRESS = "bo@example.com"
QUIET = {
    "MEM0_TELEMETRY": "False",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_TELEMETRY_MODE": "off",
    "FASTMCP_LOG_LEVEL": "ERROR",
}
DICE = random.Random(1)


def sentence() -> str:
    return " ".join(f"w{int(30_000 ** DICE.random())}" for _ in range(DICE.randint(8, 20)))


class Host:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.ids = itertools.count()
        client = {"name": "bench", "version": "0"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        assert self.server.stdin
        self.server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.server.stdin.flush()

    def ask(self, method: str, **params: Any) -> Any:
        self.send(id=(id := next(self.ids)), method=method, params=params)
        messages = map(json.loads, self.server.stdout or ())
        return next(message["result"] for message in messages if message.get("id") == id)

    def call(self, tool: str, expected: str, **arguments: Any) -> None:
        """So that no figure times a failure, the answer must hold what is expected."""
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError") or expected not in result["content"][0]["text"]:
            raise SystemExit(f"{tool} gave {result}")

    def resident_mib(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.server.pid)])) / 1024


class Embedder:
    """It takes no time, so mem0 is charged for none."""

    vector = tuple(DICE.random() for _ in range(DIMENSIONS))

    def embed(self, *_: object, **__: object) -> list[float]:
        return list(self.vector)


def open_mem0(folder: Path) -> Any:
    import mem0

    # It builds both clients, and calls neither.
    unused = {
        "provider": "openai",
        "config": {"api_key": "unused", "openai_base_url": "http://model.invalid"},
    }
    store = {
        "provider": "qdrant",
        "config": {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS},
    }
    memory = mem0.Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": store,
            "history_db_path": str(folder / "history.db"),
        }
    )
    memory.embedding_model = Embedder()
    return memory


def measure(folder: Path) -> dict[str, float]:
    sentences, home, graph = (
        [sentence() for _ in range(BLOCKS)],
        folder / "home",
        folder / "graph.jsonl",
    )
    os.environ.update(QUIET, MEM0_DIR=str(folder), MEMORY_FILE_PATH=str(graph))
    logging.disable(logging.WARNING)
    permit = [str(BUILT / "release/permit"), "--home", str(home)]
    subprocess.run(
        [*permit, "add", "--lines", "-"],
        input="\n".join(sentences).encode(),
        check=True,
        stdout=subprocess.DEVNULL,
    )
    server = f"command = {json.dumps(UPSTREAM[0])}, args = ['--upstream']"
    settings = f"servers.mail = {{ {server} }}\nmemory.declared = ['{ADDRESS}']"
    (home / "permit.toml").write_text(settings)
    entities = (
        {"type": "entity", "name": f"e{n}", "entityType": "note", "observations": [it]}
        for n, it in enumerate(sentences)
    )
    graph.write_text("\n".join(map(json.dumps, entities)))
    ours, mem0, bare = (
        Memory(shutil.copytree(home, folder / "own")),
        open_mem0(folder),
        sqlite3.connect(folder / "bare.db", isolation_level=None),
    )
    bare.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE notes (text)"
    )
    for text in sentences:
        mem0.add(text, user_id="u", infer=False)
        bare.execute("INSERT INTO notes VALUES (?)", [text])

    starts = {
        "ours": [*permit, "mcp"],
        "memory server": [
            "node",
            str(BUILT / "peers/node_modules/@modelcontextprotocol/server-memory/dist/index.js"),
        ],
    }
    gateway, theirs, direct = Host(starts["ours"]), Host(starts["memory server"]), Host(UPSTREAM)
    fastmcp = Host([sys.executable, str(Path(__file__).with_name("fastmcp_proxy.py")), *UPSTREAM])
    samples: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start, result = time.perf_counter(), work()
        samples[name].append(1000 * (time.perf_counter() - start))
        return result

    for round in range(ROUNDS):
        text, phrase = sentence(), " ".join(DICE.choice(sentences).split()[:3])
        work: dict[str, Callable[[], Any]] = {
            "bare": partial(bare.execute, "INSERT INTO notes VALUES (?)", [text]),
            "add": partial(ours.add, text),
            "mem0": partial(mem0.add, text, user_id="u", infer=False),
            "remember": partial(gateway.call, "memory_remember", '"ok"', text=text),
            "recall": partial(gateway.call, "memory_recall", "typed", query=phrase, limit=10),
            "search": partial(theirs.call, "search_nodes", phrase, query=phrase),
            "direct": partial(direct.call, "send", "sent", to=ADDRESS),
            "gateway": partial(gateway.call, "mail__send", '"ok"', to=ADDRESS),
            "fastmcp": partial(fastmcp.call, "send", "sent", to=ADDRESS),
        }
        for name in DICE.sample(sorted(work), len(work)):
            timed(name, work[name])
        for name, command in starts.items() if round % START_EVERY == 0 else ():
            fresh = timed(f"{name} start", partial(Host, command))
            samples[f"{name} memory"].append(fresh.resident_mib())
            fresh.server.communicate()
    for host in (gateway, theirs, direct, fastmcp):
        host.server.communicate()
    mem0.vector_store.client.close()
    return {name: statistics.median(figures) for name, figures in samples.items()}


def main() -> None:
    with TemporaryDirectory(dir=BUILT) as folder:
        got = measure(Path(folder))
    added, their_added = (got[name] - got["direct"] for name in ("gateway", "fastmcp"))
    print("| Median, in ms | Ours | Peer | Theirs | Ours ÷ theirs |\n|---|---|---|---|---|")
    for name, ours, peer, theirs in [
        ("write, in process", got["add"], "a bare SQLite commit", got["bare"]),
        ("write, in process", got["add"], "mem0, without embedding", got["mem0"]),
        ("write, over MCP", got["remember"], "a bare SQLite commit", got["bare"]),
        ("recall, over MCP", got["recall"], "the MCP memory server", got["search"]),
        ("added to a call with no pane", added, "a FastMCP proxy", their_added),
        (
            "start-up to the first reply",
            got["ours start"],
            "the MCP memory server",
            got["memory server start"],
        ),
        (
            "idle memory, in MiB",
            got["ours memory"],
            "the MCP memory server",
            got["memory server memory"],
        ),
    ]:
        print(f"| {name} | {ours:.2f} | {peer} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
