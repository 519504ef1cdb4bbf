"""Stores each form before it reaches the feed."""

from itemadapter import ItemAdapter
from scrapy.exceptions import NotConfigured

from formhunter.catalog import CatalogError
from formhunter.catalog.store import Writer
from formhunter.crawl.form_context import FormContext
from formhunter.pipelines.base import FormPipeline
from formhunter.spiders.forms import FormsSpider


class CatalogPipeline(FormPipeline):
    """Stores the redacted item, and gives a search the ID of its source."""

    def __init__(self, spider: FormsSpider) -> None:
        if not spider.stores_forms:
            raise NotConfigured
        super().__init__(spider)
        self._writer = Writer(spider.catalog)

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        line = dict(item)
        if context.source_id:
            line.update(id=context.source_id, form_id=item["id"])
            item["id"] = context.source_id
        try:
            await self._writer.store(line)
        except CatalogError as error:
            self.spider.abort("catalog_failed", str(error))
