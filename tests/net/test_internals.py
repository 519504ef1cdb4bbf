"""A crawl refuses to start when a library no longer works as the guards need."""

import pytest
from pytest_twisted import ensureDeferred
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.scraper import Scraper
from scrapy.extensions.feedexport import FeedExporter
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from twisted.web.client import HTTPConnectionPool

from formhunter.net.browser.chromium import Chromium
from formhunter.net.internals import IncompatibleLibraryError
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import catalogue


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (Scraper, "_check_if_closing"),
        (FeedExporter, "_close_slot"),
        (HTTPConnectionPool, "_factory"),
        (HTTPConnectionPool, "_newConnection"),
    ],
)
@ensureDeferred
async def test_a_name_that_is_gone_stops_the_crawl(serve, monkeypatch, owner, name):
    server = serve(catalogue())
    monkeypatch.delattr(owner, name)
    with pytest.raises(IncompatibleLibraryError, match=name):
        await crawl(server)
    assert not server.requests


@ensureDeferred
async def test_nothing_is_sent_if_scrapy_ignores_the_pinning_pool(serve, monkeypatch, caplog):
    from twisted.internet import reactor

    download = HTTP11DownloadHandler.download_request

    async def with_a_pool_of_its_own(handler, request):
        handler._pool = HTTPConnectionPool(reactor, persistent=False)
        return await download(handler, request)

    monkeypatch.setattr(HTTP11DownloadHandler, "download_request", with_a_pool_of_its_own)
    server = serve(catalogue())
    result = await crawl(server)
    assert result.stats["finish_reason"] == "incompatible_library"
    assert "would not be pinned" in caplog.text
    assert not server.requests


@ensureDeferred
async def test_the_browser_checks_its_own_names(workdir, monkeypatch):
    monkeypatch.delattr(ScrapyPlaywrightDownloadHandler, "_create_page")

    async def steps(session):
        Chromium.of(session.crawler, "chromium")

    with pytest.raises(IncompatibleLibraryError, match="_create_page"):
        await drive(steps)
