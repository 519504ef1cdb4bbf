"""Fetching single pages for a command."""

from collections.abc import Sequence

from scrapy.crawler import Crawler

from formhunter.common.errors import InputError
from formhunter.common.urls import resolve, without_password
from formhunter.net.failures import FetchError, LocalFaultError
from formhunter.net.session import Session
from formhunter.page import Page


async def fetch_pages(crawler: Crawler, urls: Sequence[str]) -> dict[str, Page | InputError]:
    return {url: await _fetch(crawler, url) for url in urls}


async def _fetch(crawler: Crawler, url: str) -> Page | InputError:
    cannot = f"cannot fetch {without_password(url)}"
    if resolve(url, "") is None:
        return InputError(f"{cannot}: the address is malformed")
    with Session.for_urls(crawler, [url]) as session:
        try:
            answer = await session.get(url)
        except (FetchError, LocalFaultError) as error:
            return InputError(f"{cannot}: {error.detail} ({error.reason})")
    if answer.status >= 300:
        return InputError(f"{cannot}: it answers HTTP {answer.status}")
    return answer.page
