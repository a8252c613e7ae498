"""A relay in front of PostgreSQL that counts a client's statements, and can stop after any one."""

import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

# A simple query, and the end of an extended one.
ENDS = (b"Q", b"S")


class Relay(ThreadingTCPServer):
    """The server still runs statement number `last`, but no client hears of it or of any later."""

    def __init__(self, port: int, last: int) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.target, self.left, self.counting = port, last, threading.Lock()
        self.port: int = self.server_address[1]
        self.is_cut = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        """Returns once the server has ended every session, so that what it commits is there."""
        self.shutdown()
        self.server_close()

    def passes(self, kind: bytes) -> bool:
        with self.counting:
            if self.is_cut.is_set():
                return False
            self.left -= kind in ENDS
            if self.left == 0:
                self.is_cut.set()
            return True


class Connection(StreamRequestHandler):
    server: Relay
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.target)) as database:
            database.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answering = threading.Thread(target=self.answer, args=[database])
            answering.start()
            with suppress(OSError):
                self.ask(database)
            with suppress(OSError):
                database.shutdown(socket.SHUT_WR)
            answering.join()

    def ask(self, database: socket.socket) -> None:
        # The request for TLS, which is declined, and the greeting have no kind.
        has_greeted = False
        while head := self.rfile.read(5 if has_greeted else 4):
            body = self.rfile.read(int.from_bytes(head[-4:]) - 4)
            if not self.server.passes(head[:-4]):
                return
            database.sendall(head + body)
            has_greeted = has_greeted or len(body) > 4

    def answer(self, database: socket.socket) -> None:
        with suppress(OSError):
            while data := database.recv(1 << 16):
                if not self.server.is_cut.is_set():
                    with suppress(OSError):
                        self.wfile.write(data)
