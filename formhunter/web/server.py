"""Running the pages under uvicorn, on the engine's event loop."""

import socket
from collections.abc import Callable, Collection

import uvicorn
from scrapy.crawler import Crawler

from formhunter.errors import InputError
from formhunter.web.app import create_app
from formhunter.web.backend import Backend


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host"
        ) from None
    # Accepted connections inherit this. Without it a snapshot can wait for the last one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(
    crawler: Crawler, listener: socket.socket, hosts: Collection[str], ready: Callable[[], None]
) -> None:
    """Answer until SIGINT or SIGTERM."""
    async with Backend(crawler) as backend:
        config = uvicorn.Config(
            create_app(backend, hosts),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        await _Server(config, ready, backend.stop_searches).serve([listener])


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, ready: Callable[[], None], stopping: Callable[[], None]
    ) -> None:
        super().__init__(config)
        self._ready, self._stopping = ready, stopping

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping()
        await super().shutdown(sockets)
