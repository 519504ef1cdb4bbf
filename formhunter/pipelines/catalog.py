"""Stores each form before it reaches the feed."""

from itemadapter import ItemAdapter
from scrapy.exceptions import NotConfigured

from formhunter.catalog import CatalogError
from formhunter.catalog.writer import Writer
from formhunter.crawling.sighting import Sighting
from formhunter.pipelines.base import FormPipeline
from formhunter.spiders.forms import FormsSpider


class CatalogPipeline(FormPipeline):
    def __init__(self, spider: FormsSpider) -> None:
        if not spider.stores_forms:
            raise NotConfigured
        super().__init__(spider)
        self._writer = Writer(spider.catalog)

    async def process_form(self, item: ItemAdapter, sighting: Sighting) -> None:
        try:
            await self._writer.store(dict(item))
        except CatalogError as error:
            self.spider.abort("catalog_failed", str(error))
