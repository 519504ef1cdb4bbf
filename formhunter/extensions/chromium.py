"""Says what to install when a form is left unverified for want of a browser."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from formhunter.net.browser.locating import advise_if_missing
from formhunter.spiders.databases import DatabasesSpider


class ChromiumAdvice:
    """Watches the feed for forms with the reason `needs_browser`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._note, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if isinstance(crawler.spider, DatabasesSpider):  # its items are records
            raise NotConfigured
        return cls(crawler)

    def _note(self, item: Any) -> None:
        if ItemAdapter(item).get("reason") == "needs_browser":
            advise_if_missing(self._crawler)
