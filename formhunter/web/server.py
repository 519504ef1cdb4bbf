"""The addresses that the server answers, and running it on the engine's event loop."""

import socket
from collections.abc import Callable, Collection
from functools import partial

import uvicorn
from scrapy.crawler import Crawler
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from formhunter.catalog import CatalogError
from formhunter.common.errors import InputError, LimitError
from formhunter.web.actions import Actions
from formhunter.web.api import Api, Json
from formhunter.web.backend import Backend, StoppedError
from formhunter.web.catalogue_pages import CataloguePages
from formhunter.web.guard import Guard, Permit
from formhunter.web.pages import empty_page, page
from formhunter.web.search_page import SearchPage
from formhunter.web.wording import package_text

_STATIC = {
    "style.css": "text/css",
    "catalogue.css": "text/css",
    "search.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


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
    crawler: Crawler,
    listener: socket.socket,
    hosts: Collection[str],
    local_hosts: Collection[str],
    ready: Callable[[], None],
) -> None:
    """Answer until SIGINT or SIGTERM. Only under `local_hosts` may the catalogue be changed."""
    permit = Permit(local_hosts)
    async with Backend(crawler) as backend:
        actions = Actions(backend, permit)
        config = uvicorn.Config(
            create_app(backend, hosts, permit, actions),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        await _Server(config, ready, backend, actions).serve([listener])


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, ready: Callable[[], None], backend: Backend, actions: Actions
    ) -> None:
        super().__init__(config)
        self._ready, self._backend, self._actions = ready, backend, actions

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.stop_searches()
        await super().shutdown(sockets)
        await self._actions.stop()


def create_app(
    backend: Backend, hosts: Collection[str], permit: Permit, actions: Actions
) -> ASGIApp:
    pages, api = CataloguePages(backend, permit), Api(backend)
    search_page = SearchPage(backend)
    routes = [
        Route("/", search_page.search),
        Route("/download", search_page.download),
        Route("/catalogue", pages.catalogue),
        Route("/forms", pages.forms),
        Route("/forms/{id}", pages.form),
        Route("/forms/{id}/edit", actions.edit, methods=["POST"]),
        Route("/forms/{id}/recheck", actions.recheck, methods=["POST"]),
        Route("/add", actions.add, methods=["GET", "POST"]),
        Route("/actions/{id}", actions.outcome),
        Route("/api/search", api.search),
        Route("/api/search/stream", api.stream),
        Route("/api/topics", api.topics),
        Route("/api/schema", api.schema),
        Route("/api/sources", api.sources),
        Route("/api/forms/{id}", api.form),
        Route("/static/{name}", _static),
    ]
    handlers = dict.fromkeys((HTTPException, InputError, LimitError), partial(_report, backend))
    return Guard(Starlette(routes=routes, exception_handlers=handlers), hosts)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _STATIC:
        raise HTTPException(404)
    return Response(package_text("static", name), media_type=_STATIC[name])


async def _report(backend: Backend, request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 503 if isinstance(error, CatalogError | StoppedError) else 400, str(error)
    if request.url.path.startswith("/api/"):
        return Json({"error": message}, status)
    if isinstance(error, CatalogError):
        return empty_page(backend.settings, message, status, heading="No catalogue to show")
    heading = "There is no such page" if status == 404 else "That cannot be done"
    return page("message.html", status, heading=heading, message=message)
