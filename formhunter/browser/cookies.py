"""The session's jar is what the site gets. The browser has a copy, for the page's scripts."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError
from scrapy.http.request import VerboseCookie

from formhunter.net.session import Session

_Key = tuple[str, str, str]


class SharedCookies:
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
