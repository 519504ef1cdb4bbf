"""A small threaded HTTP server for sites that are plain functions."""

import os
import socket
import ssl
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote_to_bytes

LOG_SIZE = 10_000
MAX_BODY_BYTES = 10_000_000


@dataclass(frozen=True)
class Request:
    """A request as a site sees it. Parameters are UTF-8, with other bytes as surrogate escapes."""

    method: str
    path: str
    query: Mapping[str, str] = field(default_factory=dict)
    form: Mapping[str, str] = field(default_factory=dict)
    headers: Message = field(default_factory=Message)
    cookies: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    time: float = field(default_factory=time.monotonic)
    target: str = ""  # the path and query as they were sent


@dataclass(frozen=True)
class Response:
    """A site's response: HTML in UTF-8, unless the headers say otherwise."""

    body: str | bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


App = Callable[[Request], Response]


class Server:
    """Serves `app` inside a `with` block. `OPTIONS *` is answered with `name`."""

    def __init__(
        self,
        app: App,
        host: str = "127.0.0.1",
        port: int = 0,
        tls: ssl.SSLContext | None = None,
        name: str = "FormHunter",
    ) -> None:
        self.app, self.host, self.port, self.tls, self.name = app, host, port, tls, name
        self._log: deque[Request] = deque(maxlen=LOG_SIZE)
        self._listener: _Listener | None = None

    @property
    def url(self) -> str:
        """The origin, with no trailing slash."""
        return f"{'https' if self.tls else 'http'}://{self.host}:{self.port}"

    @property
    def requests(self) -> list[Request]:
        """A copy of the latest requests, oldest first."""
        return list(self._log)

    def answer(self, request: Request) -> Response:
        if request.target == "*":
            return Response(self.name)
        self._log.append(request)
        return self.app(request)

    def start(self) -> None:
        self._listener = _Listener(self)
        self.port = self._listener.server_address[1]

    def stop(self) -> None:
        if self._listener:
            self._listener.stop()
            self._listener = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _Listener(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would take a port that is in use
    allow_reuse_port = False
    request_queue_size = 128

    def __init__(self, owner: Server) -> None:
        super().__init__((owner.host, owner.port), _Handler)
        self.owner = owner
        self._connections: set[socket.socket] = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()

    def stop(self) -> None:
        self._stopping = True
        with suppress(OSError):  # wakes the accepting thread, so that it need not poll
            socket.create_connection(self.socket.getsockname()[:2], timeout=1).close()
        self._thread.join(timeout=1)
        self.server_close()
        for connection in list(self._connections):
            with suppress(OSError):  # reading only: an answer under way is still sent
                socket.socket.shutdown(connection, socket.SHUT_RD)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would look the host's name up

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = self.socket.accept()
        if tls := self.owner.tls:
            connection = tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
        self._connections.add(connection)
        return connection, address

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a client may hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        length = self.headers.get("Content-Length", "0").strip()
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.send_error(400, "Bad Content-Length")
            return
        self._send(self.server.owner.answer(self._request(self.rfile.read(int(length)))))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve  # noqa: N815

    def _request(self, body: bytes) -> Request:
        path, _, query = self.path.encode("latin-1").partition(b"?")
        cookies = (
            pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";")
        )
        return Request(
            method=self.command,
            path=_text(unquote_to_bytes(path)),
            query=_parameters(query),
            form=_form(self.headers.get("Content-Type", ""), body),
            headers=self.headers,
            cookies={name: value for name, _, value in cookies if name},
            body=body,
            target=self.path,
        )

    def _send(self, response: Response) -> None:
        body = response.body
        if isinstance(body, str):
            body = body.encode(errors="replace")
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
        headers |= {name.title(): value for name, value in response.headers.items()}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _parameters(data: bytes) -> dict[str, str]:
    pairs = parse_qsl(data.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return {_text(name.encode("latin-1")): _text(value.encode("latin-1")) for name, value in pairs}


def _form(content_type: str, body: bytes) -> dict[str, str]:
    if not content_type.startswith("multipart/"):
        return _parameters(body)
    message = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    return {
        str(part.get_param("name", header="Content-Disposition")): _text(value)
        for part in message.walk()
        if isinstance(value := part.get_payload(decode=True), bytes)
    }
