"""The addresses that the server answers, and how it reports a failure."""

from collections.abc import Collection

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from formhunter.catalog import CatalogError
from formhunter.errors import InputError, LimitError
from formhunter.web.api import Api, Json
from formhunter.web.backend import Backend, StoppedError
from formhunter.web.guard import Guard
from formhunter.web.pages import Pages
from formhunter.web.rendering import package_text, page

_STATIC = {"style.css": "text/css", "search.js": "text/javascript", "icon.svg": "image/svg+xml"}


def create_app(backend: Backend, hosts: Collection[str]) -> ASGIApp:
    pages, api = Pages(backend), Api(backend)
    routes = [
        Route("/", pages.search),
        Route("/catalogue", pages.catalogue),
        Route("/forms", pages.forms),
        Route("/forms/{id}", pages.form),
        Route("/api/search", api.search),
        Route("/api/search/stream", api.stream),
        Route("/api/topics", api.topics),
        Route("/api/schema", api.schema),
        Route("/api/sources", api.sources),
        Route("/api/forms/{id}", api.form),
        Route("/static/{name}", _static),
    ]
    handlers = dict.fromkeys((HTTPException, InputError, LimitError), _report)
    return Guard(Starlette(routes=routes, exception_handlers=handlers), hosts)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _STATIC:
        raise HTTPException(404)
    return Response(package_text("static", name), media_type=_STATIC[name])


async def _report(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 503 if isinstance(error, CatalogError | StoppedError) else 400, str(error)
    if request.url.path.startswith("/api/"):
        return Json({"error": message}, status)
    if isinstance(error, CatalogError):
        return page("empty.html", status, heading="No catalogue to show", message=message)
    heading = "There is no such page" if status == 404 else "That cannot be done"
    return page("message.html", status, heading=heading, message=message)
