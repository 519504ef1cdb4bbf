"""Stores each form before it reaches the feed."""

import asyncio

from itemadapter import ItemAdapter
from scrapy.exceptions import NotConfigured

from formhunter.catalog import CatalogError
from formhunter.catalog.store import Writer
from formhunter.crawl.form_context import FormContext
from formhunter.pipelines.base import FormPipeline
from formhunter.recheck.changes import with_lasting_parts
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
            if line["recipe"]:
                known = await asyncio.to_thread(self.spider.catalog.sources_at, line["site"])
                source = next((each for each in known if each.id == line["id"]), None)
                line = with_lasting_parts(line, source)
            await self._writer.store(line)
        except CatalogError as error:
            self.spider.abort("catalog_failed", str(error))
