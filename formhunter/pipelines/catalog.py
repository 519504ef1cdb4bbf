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
                catalog = self.spider.catalog
                known = await asyncio.to_thread(catalog.sources_at, line["site"], as_learned=True)
                source = next((each for each in known if each.id == line["id"]), None)
                line = with_lasting_parts(line, source)
            await self._writer.store(line)
            if item["verdict"] == "deep_web":
                await self._show_topic(item)
        except CatalogError as error:
            self.spider.abort("catalog_failed", str(error))

    async def _show_topic(self, item: ItemAdapter) -> None:
        """Put the user's topic in the item, now that the learned one is stored."""
        source = await asyncio.to_thread(self.spider.catalog.source_of_form, item["id"])
        if source and (topic := source.corrections.topic):
            asked = self.spider.topic
            item.update(topic=topic, on_topic=asked is None or asked.name == topic)
