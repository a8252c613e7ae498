"""Radicale on loopback, with one calendar.

Usage: python calendar_server.py STORAGE_FOLDER [EVENT_FILE]...
It prints a line when it is ready, and serves until it is terminated.
"""

import sys
import threading
from base64 import b64encode
from http.client import HTTPConnection
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server

from radicale import Application, config

HOST, PORT = "127.0.0.1", 5232
USER, PASSWORD, CALENDAR = "me", "dummy-password", "/me/work/"
NEW_CALENDAR = b"""<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
<set><prop><displayname>Work</displayname></prop></set></c:mkcalendar>"""


class Quiet(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def create(method: str, path: str, body: bytes) -> None:
    login = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    connection = HTTPConnection(HOST, PORT)
    connection.request(method, path, body, {"Authorization": f"Basic {login}"})
    if (status := connection.getresponse().status) != 201:
        sys.exit(f"{method} {path} gave {status}.")


def main(storage: str, *events: str) -> None:
    users = Path(storage, "users")
    users.write_text(f"{USER}:{PASSWORD}\n")
    auth = {"type": "htpasswd", "htpasswd_filename": str(users), "htpasswd_encryption": "plain"}
    settings = config.load()
    settings.update({"auth": auth, "storage": {"filesystem_folder": storage}}, "the test")
    server = make_server(HOST, PORT, Application(settings), handler_class=Quiet)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    create("MKCALENDAR", CALENDAR, NEW_CALENDAR)
    for event in map(Path, events):
        create("PUT", CALENDAR + event.name, event.read_bytes())
    print("ready", flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
