"""Keeping other web sites from reading the page, framing it, or starting searches and actions."""

import secrets
from collections.abc import Collection
from typing import Any
from urllib.parse import parse_qsl

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from formhunter.common.errors import InputError
from formhunter.common.urls import host_of, origin_of, resolve

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_COOKIE = "formhunter_same_site"
_FOREIGN_HOST = "This Host is not allowed. To allow it, start formhunter serve with --allow-host."
_NOT_LOCAL = (
    "Adding, correcting and rechecking are off here, since other machines can reach this page and "
    "it has no login. Use the commands add, edit and crawl recheck, or a server on 127.0.0.1."
)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
_MOST_BYTES = 64_000


def host_name(authority: str) -> str | None:
    """The name or address in "host" or "host:port", as a browser writes it."""
    if not authority or set(authority) & set("/\\@?#*"):
        return None
    if authority.count(":") > 1 and "[" not in authority:
        authority = f"[{authority}]"
    url = resolve("http://localhost/", f"http://{authority}/")
    return host_of(url) if url else None


def may_search(request: Request) -> bool:
    """Whether the user, this page or a program asked, rather than another site."""
    headers = request.headers
    if request.method != "GET" or "sec-purpose" in headers:  # a browser's guess at the next page
        return False
    if not _is_reticent_browser(request):
        return headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    referer = headers.get("referer")
    return _COOKIE in request.cookies and (referer is None or _is_own(request, referer))


class Permit:
    """Who may change the catalogue: this server's own pages, seen from this machine."""

    def __init__(self, local_hosts: Collection[str]) -> None:
        """`local_hosts` are the names of loopback, or none if the server listens beyond it."""
        self._local_hosts = local_hosts
        self._token = secrets.token_urlsafe(32)

    def shown(self, request: Request) -> dict[str, Any]:
        """For a template: the `token` of its forms, or else `why_off`."""
        is_local = self._is_local(request)
        return {
            "token": self._token if is_local else None,
            "why_off": None if is_local else _NOT_LOCAL,
        }

    async def posted(self, request: Request, *known: str) -> dict[str, str]:
        """The values of a permitted POST. A known name that ends in a dot is a prefix."""
        if not self._is_local(request):
            raise HTTPException(403, _NOT_LOCAL)
        if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise HTTPException(403, "another site may not change the catalogue")
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _MOST_BYTES:
                raise HTTPException(413, f"a form may send {_MOST_BYTES:,} bytes")
        given = {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}
        if not secrets.compare_digest(given.pop("token", "").encode(), self._token.encode()):
            raise HTTPException(403, "that page is out of date: go back, reload it and try again")
        prefixes = tuple(name for name in known if name.endswith("."))
        for name in given:
            if name not in known and not name.startswith(prefixes):
                raise InputError(f"unknown field {name}")
        return given

    def _is_local(self, request: Request) -> bool:
        is_proxied = any(name in request.headers for name in _PROXY_HEADERS)
        return host_name(request.headers["host"]) in self._local_hosts and not is_proxied


class Guard:
    """Middleware that refuses unknown host names, and adds the security headers."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if not refusal and _is_reticent_browser(request):
                    cookie = f"{_COOKIE}=1; Path=/; Max-Age=31536000; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> str | None:
        if host_name(request.headers.get("host", "")) not in self._hosts:
            return _FOREIGN_HOST
        origin = request.headers.get("origin")
        if origin is not None and not _is_own(request, origin):
            return "Requests from other origins are refused."
        return None


def _is_reticent_browser(request: Request) -> bool:
    """Over plain HTTP, browsers say where a request comes from only to loopback."""
    agent = request.headers.get("user-agent", "")
    return "sec-fetch-site" not in request.headers and agent.startswith("Mozilla/")


def _is_own(request: Request, address: str) -> bool:
    url = resolve("about:blank", address)
    host = request.headers["host"].lower()
    return url is not None and origin_of(url) in (f"http://{host}", f"https://{host}")
