"""The third stage: which source of the catalogue does this search stand for?"""

import asyncio
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem, NotConfigured

from formhunter.catalog import CatalogError
from formhunter.crawl.form_context import FormContext
from formhunter.net.failures import CrawlStoppedError
from formhunter.pipelines.base import FormPipeline
from formhunter.recheck.match_redesigned import (
    LIKELY,
    JudgedForm,
    current_form,
    has_lost_its_form,
    pair_up,
)
from formhunter.spiders.forms import FormsSpider


class MatchingPipeline(FormPipeline):
    """Finds the source that a search had been, so that a redesign keeps its ID and topic.

    It may send requests and learn a recipe, so it must come before `PrivacyPipeline`.
    """

    def __init__(self, spider: FormsSpider) -> None:
        if not spider.stores_forms:
            raise NotConfigured
        super().__init__(spider)

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        if not (context.decision and context.decision.kind == "search"):
            return
        try:
            line = await self._as_source(dict(item), context)
        except CrawlStoppedError:
            raise DropItem("the crawl stopped during its probes", log_level="DEBUG") from None
        except CatalogError as error:
            self.spider.abort("catalog_failed", str(error))
            raise DropItem("the catalogue cannot be read", log_level="DEBUG") from None
        # The item keeps its own ID for now: the later pipelines find its context by that.
        context.source_id = line["id"]
        item.update({key: line[key] for key in item if key != "id"})

    async def _as_source(self, line: dict[str, Any], context: FormContext) -> dict[str, Any]:
        """The line under the ID of the source that its form stands for, if there is one."""
        visit, spider = context.visit, self.spider
        sources = await asyncio.to_thread(spider.catalog.sources_at, visit.site.name)
        found = JudgedForm(line, context)
        source = next((each for each in sources if current_form(each) == line["id"]), None)
        if source is None and line["verdict"] == "deep_web":
            unseen = [each for each in sources if current_form(each) not in visit.forms.ids]
            lost = [each for each in unseen if await has_lost_its_form(visit.session, each)]
            source = next((old for old, _ in await pair_up(lost, [found], LIKELY)), None)
        if source is None:
            return found.on_its_own(sources)
        line = found.as_source(source, spider.topics_for(context))
        if spider.topic:
            line["on_topic"] = line["topic"] == spider.topic.name
        return line
