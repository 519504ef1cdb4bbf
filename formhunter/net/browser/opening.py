"""A tab's life: its limits, its guards, and its end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, WebSocket
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from formhunter.net.browser import scripts
from formhunter.net.browser.chromium import Chromium
from formhunter.net.browser.fetching import fetch, usage_of
from formhunter.net.browser.tab import SCRIPT_TIME, Tab
from formhunter.net.browser.traffic import Traffic
from formhunter.net.failures import CrawlStoppedError, FetchError
from formhunter.net.session import Session
from formhunter.net.stopping import ensure_running
from formhunter.prequery import link_acts

MAX_TABS_A_SITE = 40


@asynccontextmanager
async def opened_tab(session: Session, url: str, executable: str) -> AsyncIterator[Tab]:
    crawler, usage = session.crawler, usage_of(session)
    if usage.tabs >= MAX_TABS_A_SITE:
        raise FetchError("past_limit", f"the site is past {MAX_TABS_A_SITE} pages in the browser")
    if link_acts(url):
        raise FetchError("unsafe_request", "its address names a change")
    usage.tabs += 1
    # First, so that a page which cannot be had starts no browser.
    document = await fetch(session, "document", url)
    _, mark, fragment = url.partition("#")
    address = document.url if "#" in document.url else document.url + mark + fragment
    traffic = None
    try:
        async with Chromium.of(crawler, executable).blank_page() as page:
            crawler.stats.inc_value("formhunter/browser/tabs")
            traffic = Traffic(session, page)
            traffic.hold(document)
            seconds = crawler.settings.getfloat("FORMHUNTER_BROWSER_TIMEOUT")
            watchdog = asyncio.ensure_future(_close_after(seconds, session, page, traffic))
            try:
                await _guard(page, traffic)
                await page.goto(address, wait_until="commit")
                tab = Tab(session, page, traffic)
                await tab.settle()
                yield tab
                _raise_if_stopped(session, traffic)
            finally:
                watchdog.cancel()
    except FetchError:
        _raise_if_stopped(session, traffic)
        raise
    except PlaywrightError as error:
        ensure_running(crawler)
        if traffic and traffic.failure:
            raise traffic.failure from error
        if isinstance(error, PlaywrightTimeoutError):
            raise FetchError("timeout", "the page does not respond") from error
        raise FetchError("browser_failed", error.message.partition("\n")[0]) from error


def _raise_if_stopped(session: Session, traffic: Traffic | None) -> None:
    """What a page shows, or fails to, after we cut its requests off says nothing of it."""
    ensure_running(session.crawler)
    if traffic and isinstance(traffic.failure, CrawlStoppedError):
        raise traffic.failure


async def _guard(page: Page, traffic: Traffic) -> None:
    """Dialogs need nothing: Playwright dismisses those that nobody listens for."""

    def note_socket(socket: WebSocket) -> None:
        traffic.refuse("GET", socket.url, FetchError("unsafe_request", "WebSockets are not opened"))

    def note_crash(_: Page) -> None:
        traffic.failure = FetchError("browser_failed", "the page crashed")

    async def close_pop_up(pop_up: Page) -> None:
        with suppress(PlaywrightError):
            await pop_up.close()

    context = page.context
    context.set_default_timeout(SCRIPT_TIME * 1000)
    context.set_default_navigation_timeout(0)  # the session's pauses may be long
    context.on("page", close_pop_up)
    page.on("websocket", note_socket)
    page.on("crash", note_crash)
    await context.route("**", traffic.answer)
    await context.add_init_script(scripts.WATCH)
    await traffic.cookies.show_to_scripts()


async def _close_after(seconds: float, session: Session, page: Page, traffic: Traffic) -> None:
    """Closing ends whatever call to Playwright is waiting on the page."""
    await session.sleep(seconds)
    traffic.failure = FetchError("timeout", f"the page was open for more than {seconds:g} s")
    with suppress(PlaywrightError):
        await page.context.close()
