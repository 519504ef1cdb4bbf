import logging

from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl
from tests.sites import links, redirect, site

SECRET = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


@ensureDeferred
async def test_scrapy_logs_no_session_id(serve, caplog):
    pages = {
        "/": redirect(f"/home?sid={SECRET}"),
        "/home": links(f"/busy?sid={SECRET}", "/fine"),
        "/busy": Response("Busy", 503),
        "/fine": "Hello",
    }
    with caplog.at_level(logging.DEBUG):
        await crawl(serve(site(pages)))
    assert all(word in caplog.text for word in ("Redirecting", "Gave up retrying", "Crawled"))
    assert SECRET not in caplog.text
