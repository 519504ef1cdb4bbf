"""The base of the form pipelines."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from formhunter.catalog import CatalogError
from formhunter.crawl.form_context import FormContext
from formhunter.net.failures import CrawlStoppedError, local_fault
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
            try:
                await self.process_form(adapter, context)
            except CrawlStoppedError as error:
                context.stop = error
            except CatalogError as error:
                self.spider.abort("catalog_failed", str(error))
                context.stop = CrawlStoppedError()
            except (OSError, MemoryError, RuntimeError) as error:
                context.stop = local_fault(error)
                if not context.stop:
                    raise
            if context.stop:
                raise DropItem("the visit stopped before the form was judged", log_level="DEBUG")
        return item

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        raise NotImplementedError
