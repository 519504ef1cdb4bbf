"""One Chromium a crawl, started on first use, with no network of its own."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from formhunter.net.browser.locating import advise
from formhunter.net.browser.processes import allow_processes
from formhunter.net.failures import CrawlStoppedError, FetchError
from formhunter.net.internals import BrowserInternals
from formhunter.net.stopping import ensure_running

_CLOSING_TIME = 10
UNWANTED_FEATURES = (
    # Each tab would load the address bar's own pages, at twice the cost of the tab itself.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
    # Our list takes the place of Playwright's. It switches these off to control pages,
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,PaintHolding",
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay",
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning",
    # and these as they call home or change the system.
    "AimEnabled,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn",
)
_RUNNING: dict[Crawler, "Chromium"] = {}


def launch_options(executable: str, dead_end: int) -> dict[str, object]:
    """Whatever is not intercepted meets a port that takes no connection, and no name resolves."""
    return {
        "executable_path": executable,
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "handle_sigint": False,  # Scrapy stops the crawl, and that closes the browser
        "timeout": 60_000,
        "args": [
            f"--proxy-server=http://127.0.0.1:{dead_end}",
            "--proxy-bypass-list=<-loopback>",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
            f"--disable-features={','.join(UNWANTED_FEATURES)}",
            "--disable-quic",
            "--disable-gpu",
            "--no-pings",
            "--blink-settings=imagesEnabled=false",
            "--js-flags=--max-old-space-size=512",
        ],
    }


class Chromium(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """The crawl's browser, started on first use.

    It is not among DOWNLOAD_HANDLERS, where it would start a driver a scheme in every crawl.
    """

    def __init__(self, crawler: Crawler, executable: str) -> None:
        super().__init__(crawler)
        self._crawler = crawler
        self._internals = BrowserInternals(self)
        self._dead_end = socket.socket()
        self._dead_end.bind(("127.0.0.1", 0))
        # A project's own PLAYWRIGHT_ settings could name a browser that has a network.
        options = launch_options(executable, self._dead_end.getsockname()[1])
        self.config = Config.from_settings(Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": options}))
        if self.config.use_threaded_loop:  # on Windows
            self.config.use_threaded_loop = False
            allow_processes(asyncio.get_running_loop())
        self.browser_provider_cls = PlaywrightBrowserProvider
        tabs = int(crawler.settings.getfloat("FORMHUNTER_BROWSER_TABS"))
        self._places = asyncio.Semaphore(max(1, tabs))
        self._names = count()
        self._starting = asyncio.Lock()
        self._has_driver = False
        self._is_closed = False
        crawler.signals.connect(self._shut_down, signals.spider_closed)

    @classmethod
    def of(cls, crawler: Crawler, executable: str) -> "Chromium":
        if crawler not in _RUNNING:
            ensure_running(crawler)
            _RUNNING[crawler] = cls(crawler, executable)
        return _RUNNING[crawler]

    @asynccontextmanager
    async def blank_page(self) -> AsyncIterator[Page]:
        """In a context of its own, so that closing it takes its pop-ups and workers too."""
        async with self._places:
            ensure_running(self._crawler)
            name = str(next(self._names))
            try:
                await self._start()
                yield await self._internals.new_page(self._request(name), self._crawler.spider)
            finally:
                if wrapper := self.context_wrappers.get(name):
                    with suppress(PlaywrightError, TimeoutError):
                        closing = asyncio.shield(wrapper.context.close())
                        await asyncio.wait_for(closing, _CLOSING_TIME)

    def _request(self, name: str) -> Request:
        options = {
            "user_agent": self._crawler.settings["USER_AGENT"],
            "accept_downloads": False,
            "service_workers": "block",
        }
        meta = {"playwright_context": name, "playwright_context_kwargs": options}
        return Request("about:blank", meta=meta)

    async def _start(self) -> None:
        async with self._starting:
            if self._is_closed:
                raise CrawlStoppedError
            try:
                if not self._has_driver:
                    await self._internals.start_driver()
                    self._has_driver = True
                await self._internals.start_browser()
            except (PlaywrightError, OSError) as error:
                advise(self._crawler, _remedy(error))
                raise FetchError("needs_browser", "Chromium does not start") from error

    async def _shut_down(self) -> None:
        _RUNNING.pop(self._crawler, None)
        async with self._starting:
            self._is_closed = True
        try:
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(self.close(), _CLOSING_TIME)
                self._has_driver = False
            if self._has_driver:  # it kills a browser that would not close
                await self.browser_provider.close()
        finally:
            self._dead_end.close()


def _remedy(error: Exception) -> str:
    if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
        return "Its sandbox does not start: install chromium-sandbox, or allow user namespaces."
    cause = str(error).partition("\n")[0] or type(error).__name__
    return f"It does not start ({cause}). Name one that does in FORMHUNTER_CHROMIUM."
