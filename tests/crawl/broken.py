"""Sites that break HTTP itself, which the practice server cannot do."""

import gzip
import socket
import struct
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from itertools import chain, repeat
from socketserver import StreamRequestHandler, ThreadingTCPServer

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html\r\n"
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


def whole(body, headers=b""):
    return lambda: [OK + headers + b"Content-Length: %d\r\n\r\n" % len(body), body]


def endless(start, piece):
    return lambda: chain([start], repeat(piece))


def dripping(start):
    def pieces():
        yield start
        while True:
            time.sleep(0.1)
            yield b"a"

    return pieces


def packed(body, *encodings):
    for encoding in encodings:
        body = {"gzip": gzip.compress, "deflate": zlib.compress}[encoding](body)
    return whole(body, f"Content-Encoding: {', '.join(encodings)}\r\n".encode())


def reset():
    yield OK + b"Content-Length: 500\r\n\r\n<p>"
    raise ConnectionResetError


@contextmanager
def raw_site(answers):
    """The URL of a site on which each path gives a function that yields the bytes to send."""

    class Handler(StreamRequestHandler):
        def handle(self):
            with suppress(OSError, IndexError):
                path = self.rfile.readline().split()[1].decode().partition("?")[0]
                while self.rfile.readline().strip():
                    pass
                self.answer(answers[path]() if path in answers else [NOT_FOUND])

        def answer(self, pieces):
            try:
                for piece in pieces:
                    self.wfile.write(piece)
            except ConnectionResetError:
                self.request.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                )
                self.request.close()

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.timeout = True, 0.5
        is_over = threading.Event()

        def accept():
            with suppress(OSError, ValueError):
                while not is_over.is_set():
                    server.handle_request()

        threading.Thread(target=accept, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            is_over.set()
