"""An MCP server that parses no result and no argument, so that both stay byte for byte.

Usage: verbatim.py FOLDER stdio|json|events. Each call is logged to FOLDER/received, and gets
FOLDER/result as its result. Over HTTP it prints its URL.
"""

import json
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER, TRANSPORT = Path(sys.argv[1]), sys.argv[2]
TYPES = {"amount": {"type": "number"}, "text": {"type": "string"}}
SCHEMA = {"type": "object", "properties": TYPES}
INFO = {"name": "verbatim", "version": "1"}
RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": INFO},
    "tools/list": {"tools": [{"name": name, "inputSchema": SCHEMA} for name in ("read", "send")]},
    "ping": {},
}


def answer(line: bytes) -> bytes:
    request = json.loads(line)
    if "id" not in request:
        return b""
    if request["method"] == "tools/call":
        with (FOLDER / "received").open("ab") as received:
            received.write(line.strip() + b"\n")
        body = b'"result":' + (FOLDER / "result").read_bytes()
    elif request["method"] in RESULTS:
        body = b'"result":' + json.dumps(RESULTS[request["method"]]).encode()
    else:
        body = b'"error":{"code":-32601,"message":"No such method."}'
    return b'{"jsonrpc":"2.0",%s,"id":%s}' % (body, json.dumps(request["id"]).encode())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = answer(self.rfile.read(int(self.headers["Content-Length"])))
        is_event = body and TRANSPORT == "events"
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "text/event-stream" if is_event else "application/json")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(b"data: %s\n\n" % body if is_event else body)

    def do_GET(self) -> None:
        self.send_error(405)

    def log_message(self, format: str, *args: object) -> None:
        pass


if TRANSPORT == "stdio":
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(answer(line) + b"\n")
        sys.stdout.flush()
else:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/mcp", flush=True)
    server.serve_forever()
