"""Keeping other web sites from reading the page, framing it or starting searches."""

from collections.abc import Collection

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
