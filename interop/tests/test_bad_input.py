"""What a host may get wrong on standard input."""

import json
import sqlite3
from contextlib import closing

import pytest

from harness import LEGACY, Host, greeting, until


def remember(text):
    call = b'"method":"tools/call","params":{"name":"memory_remember","arguments":{"text":%s}}'
    return b'{"jsonrpc":"2.0",' + call % text + b',"id":"bad"}'


LINES = {
    "torn": (b'{"jsonrpc": "2.0", "meth', None, -32700, "not valid JSON"),
    "two objects": (remember(b'"a"') * 2, None, -32700, "trailing characters"),
    "batch": (b"[" + remember(b'"a"') + b"]", None, -32600, "not one JSON-RPC"),
    "no version": (b'{"id": "bad", "method": "ping"}', "bad", -32600, "not one JSON-RPC"),
    "not UTF-8": (remember(b'"\xff"'), "bad", -32700, "not valid JSON"),
    "half an emoji": (remember(b'"\\ud83d"'), "bad", -32700, "not valid JSON"),
    "deep": (remember(b"[" * 100_000 + b"]" * 100_000), "bad", -32700, "nests deeper"),
    "wide": (remember(b"[" + b"0," * 2_000_000 + b"0]"), "bad", -32600, "1000000 JSON values"),
    "huge": (remember(b'"' + b"x" * (32 << 20) + b'"'), "bad", -32600, "33554432 bytes"),
}


@pytest.mark.parametrize("name", LINES)
def test_a_bad_line_is_named_and_the_session_goes_on(home, name):
    line, id, code, told = LINES[name]
    host = Host(home)
    host.write(line + b"\n")
    error = host.response(id)["error"]
    assert error["code"] == code
    assert told in error["message"]
    assert host.call("memory_remember", text="next")["handle"] == "$h1"


def test_noise_before_the_handshake_ends_nothing(home):
    host = Host(home, version=None)
    hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting(LEGACY, {})}
    host.write(b'nonsense\n{"jsonrpc":"2.0","id":5,"result":{}}\n\r\n')
    host.write(b"\xef\xbb\xbf" + json.dumps(hello).encode() + b" \r\n" + remember(b'"unended"'))
    host.close()
    assert host.response(0)["result"]["serverInfo"]["name"] == "permit"
    assert host.reply("bad")["status"] == "ok"


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_every_earlier_revision_is_served(home, revision):
    host = Host(home, revision)
    assert host.hello["protocolVersion"] == revision
    assert host.call("memory_recall", query="tea")["blocks"] == []
    assert host.call("no_such_tool")["status"] == "invalid"


def test_a_failed_write_is_an_error_whose_cause_is_for_the_owner(home):
    host = Host(home)
    with closing(sqlite3.connect(home.path / "memory.db", timeout=30)) as database:
        database.execute("ALTER TABLE untrusted RENAME TO elsewhere")
    error = host.response(host.begin("memory_remember", text="lost"))["error"]
    assert error["code"] == -32603
    assert "no such table" not in json.dumps(error)
    until(lambda: "no such table" in host.stderr.read_text())
