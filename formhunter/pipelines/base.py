"""The base of the form pipelines."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from formhunter.crawl.form_context import FormContext
from formhunter.spiders.forms import FormsSpider


class FormPipeline:
    """A pipeline for the items of the form spiders."""

    def __init__(self, spider: FormsSpider) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, FormsSpider):
            raise NotConfigured
        return cls(crawler.spider)

    async def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if context := self.spider.contexts.get(adapter["id"]):
            await self.process_form(adapter, context)
        return item

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        raise NotImplementedError
