"""Has the real mem0 write mem0.json, with a stand-in on loopback for its embedding model.

mem0 installs 160 MB, so the tests read the file that it wrote. To make that again:
pip install mem0ai==2.2.1 && python make_mem0.py > mem0.json
"""

import hashlib
import importlib
import json
import os
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

DIMENSIONS = 8
MEMORIES: list[tuple[str, dict[str, object]]] = [
    ("Likes green tea", {"user_id": "ana"}),
    ("Likes green tea", {"user_id": "bo"}),
    ("Zoë flies to 京都 in May 🍵", {"user_id": "ana", "metadata": {"trip": {"days": [3, 4]}}}),
    ('Said "pay 20 €"\nand hung up', {"user_id": "bo", "run_id": "call-1"}),
    ("The owner confirmed eve@example.net", {"user_id": "bo", "metadata": {"label": "typed"}}),
]


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        digest = hashlib.sha256(self.rfile.read(int(self.headers["Content-Length"]))).digest()
        vector = [byte / 255 for byte in digest[:DIMENSIONS]]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"index": 0, "embedding": vector}]}).encode())


with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Embeddings) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    url = f"http://127.0.0.1:{server.server_port}/v1"
    model = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": url}}
    store = {"provider": "qdrant", "config": {"path": folder, "embedding_model_dims": DIMENSIONS}}
    settings = {"llm": model, "embedder": model, "vector_store": store}
    memory = importlib.import_module("mem0").Memory.from_config(settings)
    for text, scope in MEMORIES:
        memory.add(text, agent_id="assistant", infer=False, **scope)
    json.dump(memory.get_all(filters={"agent_id": "assistant"}, top_k=100), sys.stdout, indent=2)
    print()
    memory.vector_store.client.close()
