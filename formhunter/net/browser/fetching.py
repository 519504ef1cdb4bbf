"""The browser's requests and cookies, which pass through the session."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK, VerboseCookie

from formhunter.common.urls import resolve
from formhunter.net.answers import ANY_TYPE, RAW
from formhunter.net.failures import FetchError
from formhunter.net.session import Session

MAX_CACHE_BYTES = 24 * 1024 * 1024

_STATIC = ("script", "stylesheet")
_OURS_TO_SET = frozenset(
    {"accept-encoding", "connection", "content-length", "cookie", "host", "user-agent"}
)
# Those that describe the transfer, ask for a download, or have Chromium make calls of its own.
_WITHHELD = frozenset(
    {
        *("connection", "content-encoding", "content-length", "transfer-encoding", "set-cookie"),
        *("content-disposition", "location", "alt-svc", "link", "nel", "report-to"),
        "reporting-endpoints",
    }
)


_Key = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Reply:
    """A response as the browser is shown it."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response, asked: str) -> Self:
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        shown = {name: value for name, value in headers.items() if name not in _WITHHELD}
        url = response.url if response.meta.get("redirect_urls") else asked
        # Spelt as Chromium will ask for it.
        return cls(resolve(url, url) or url, response.status, shown, response.body)


@dataclass(slots=True)
class Usage:
    """What the browser has done on one site."""

    tabs: int = 0
    files: dict[str, Reply] = field(default_factory=dict)
    free_bytes: int = MAX_CACHE_BYTES


_USAGE: WeakKeyDictionary[Session, Usage] = WeakKeyDictionary()


def usage_of(session: Session) -> Usage:
    return _USAGE.setdefault(session, Usage())


def passed_on(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in headers.items()
        if name not in _OURS_TO_SET and not name.startswith((":", "sec-ch-", "proxy-"))
    }


async def fetch(
    session: Session,
    kind: str,
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
    cookies: list[VerboseCookie] | None = None,
) -> Reply:
    """The final answer. Chromium would follow a redirect without asking, so it is shown none."""
    meta = {RAW: kind in _STATIC, ANY_TYPE: kind != "document"}
    try:
        request = Request(url, NO_CALLBACK, method, headers, body, cookies, meta)
    except ValueError as error:
        raise FetchError("bad_url", "the address is malformed") from error
    reply = Reply.of(await session.send(request), url)
    usage = usage_of(session)
    is_whole = method == "GET" and reply.status == 200
    if is_whole and len(reply.body) <= usage.free_bytes and _is_static(kind, url, reply):
        usage.free_bytes -= len(reply.body)
        usage.files[url] = reply
    return reply


def _is_static(kind: str, url: str, reply: Reply) -> bool:
    control = reply.headers.get("cache-control", "").lower()
    if kind == "document" or "no-store" in control:
        return False
    is_file = "last-modified" in reply.headers and "?" not in url and "no-cache" not in control
    return kind in _STATIC or is_file


class SharedCookies:
    """Keeps the session's cookies and those that scripts see in step."""

    def __init__(self, session: Session, context: BrowserContext) -> None:
        self._session = session
        self._context = context
        self._shared: dict[_Key, str] = {}
        self._lock = asyncio.Lock()

    async def show_to_scripts(self) -> None:
        async with self._lock:
            for cookie in self._session.cookies():
                if any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly"))):
                    continue
                domain, value = cookie.domain, cookie.value or ""
                if domain.count(".") == 1:  # the jar's name for a host without a dot
                    domain = domain.removesuffix(".local")
                if self._is_news((domain, cookie.path, cookie.name), value):
                    with suppress(PlaywrightError):  # Chromium is stricter than the jar
                        await self._context.add_cookies(
                            [
                                {
                                    "name": cookie.name,
                                    "value": value,
                                    "domain": domain,
                                    "path": cookie.path,
                                    "secure": cookie.secure,
                                }
                            ]
                        )

    async def set_by_scripts(self, url: str) -> list[VerboseCookie]:
        async with self._lock:
            return [
                {"name": each["name"], "value": each["value"], "path": each["path"]}
                for each in await self._context.cookies(url)
                if self._is_news((each["domain"], each["path"], each["name"]), each["value"])
            ]

    def _is_news(self, key: _Key, value: str) -> bool:
        is_news = self._shared.get(key) != value
        self._shared[key] = value
        return is_news
