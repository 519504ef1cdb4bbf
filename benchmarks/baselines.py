"""The spiders that a Scrapy user would write instead."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor


class LinksOnly(Spider):
    """Reads the hrefs of `limit` pages of every site, and builds no request past that budget."""

    name = "links_only"
    custom_settings = {  # noqa: RUF012
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    seeds: str
    limit: int

    async def start(self) -> AsyncIterator[Request]:
        self._asked: defaultdict[str, set[str]] = defaultdict(set)
        for url in Path(self.seeds).read_text(encoding="utf-8").split():
            self._asked[url].add(url)
            yield Request(url)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        assert isinstance(response, TextResponse)
        self.crawler.stats.inc_value("pages")
        home = "/".join(response.url.split("/")[:3]) + "/"
        asked = self._asked[home]
        for url in self.links(response):
            if url.startswith(home) and url not in asked and len(asked) < self.limit:
                asked.add(url)
                yield Request(url, dont_filter=True)
        yield from self.items(response)

    def links(self, response: TextResponse) -> Iterator[str]:
        for href in response.selector.root.xpath("//a/@href", smart_strings=False):
            with suppress(ValueError):
                yield urljoin(response.url, href.strip()).partition("#")[0]

    def items(self, response: TextResponse) -> Iterable[dict[str, Any]]:
        return ()


class WithFormasaurus(LinksOnly):
    """Classifies forms in the tree that Scrapy has parsed, with the model loaded beforehand."""

    name = "formasaurus"

    def __init__(self, **arguments: Any) -> None:
        from formasaurus.classifiers import get_instance  # type: ignore[import-untyped]

        super().__init__(**arguments)
        self._classifier = get_instance()
        self._extractor = LinkExtractor()

    def links(self, response: TextResponse) -> Iterator[str]:
        return (link.url for link in self._extractor.extract_links(response))

    def items(self, response: TextResponse) -> Iterable[dict[str, Any]]:
        for form in response.selector.root.iter("form"):
            yield {"url": response.url, **self._classifier.classify(form)}


class HtmlShop(Spider):
    """Gets the books of the shop in replay.py, following its next links."""

    name = "html_shop"
    custom_settings = LinksOnly.custom_settings

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        for book in response.css("li.book"):
            yield {
                "title": book.css("h3 a::text").get("").strip(),
                "url": response.urljoin(book.css("h3 a::attr(href)").get("")),
                "author": book.css(".author::text").get("").strip(),
                "publisher": book.css(".publisher::text").get("").strip(),
                "year": int(book.css(".year::text").re_first(r"\d{4}", "")),
                "isbn": book.css(".isbn::text").re_first(r"\d{13}"),
                "price": float(book.css(".price::text").get("").lstrip("£")),
            }
        if onward := response.css("a[rel=next]::attr(href)").get():
            yield response.follow(onward)


class JsonShop(Spider):
    """The same, when the shop answers in JSON."""

    name = "json_shop"
    custom_settings = LinksOnly.custom_settings

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        assert isinstance(response, TextResponse)
        answer = response.json()
        for book in answer["results"]:
            yield book | {"url": response.urljoin(book["url"])}
        if answer["next"]:
            yield response.follow(answer["next"])
