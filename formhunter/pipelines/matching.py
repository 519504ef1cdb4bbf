"""The third stage: which source of the catalogue does this search stand for?"""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import NotConfigured

from formhunter.catalog import Source
from formhunter.crawl.form_context import FormContext
from formhunter.pipelines.base import FormPipeline
from formhunter.recheck.check import RECORDS_GONE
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
        line = await self._as_source(dict(item), context)
        # The item keeps its own ID for now: the later pipelines find its context by that.
        context.source_id = line["id"]
        item.update({key: line[key] for key in item if key != "id"})

    async def _as_source(self, line: dict[str, Any], context: FormContext) -> dict[str, Any]:
        """The line under the ID of the source that its form stands for, if there is one."""
        visit, spider = context.visit, self.spider
        sources: list[Source] = []
        if visit.may_have_sources or line["verdict"] == "deep_web":
            site = visit.site.name
            sources = await asyncio.to_thread(spider.catalog.sources_at, site, as_learned=True)
            visit.may_have_sources = bool(sources) or line["verdict"] == "deep_web"
        found = JudgedForm(line, context)
        # A form has several sources if one database has taken another's place behind it.
        own = [each for each in reversed(sources) if current_form(each) == line["id"]]
        own.sort(key=lambda each: each.status != "active")
        source = own[0] if own else None
        if own and line["verdict"] == "deep_web":
            source, faults = await _source_behind(found, own)
            if source is None and not _is_another_database(found, faults):
                reason = faults.pop(own[0].id)
                source = own[0]
                line.update(verdict="unverified", reason=reason, confidence=0.0)
                line.update(topic=None, recipe=None)
            for source_id, reason in faults.items():
                await asyncio.to_thread(spider.catalog.record_failure, source_id, reason)
        elif line["verdict"] == "deep_web":
            unseen = [each for each in sources if current_form(each) not in visit.forms.ids]
            lost = [each for each in unseen if await has_lost_its_form(visit.session, each)]
            source = next((old for old, _ in await pair_up(lost, [found], LIKELY)), None)
        if source is None:
            return found.on_its_own(sources)
        line = found.as_source(source, spider.topics_for(context))
        if spider.topic:
            line["on_topic"] = line["topic"] == spider.topic.name
        return line


async def _source_behind(
    form: JudgedForm, sources: Sequence[Source]
) -> tuple[Source | None, dict[str, str]]:
    """The first source that the form still stands for, and by ID why those before it fail."""
    faults: dict[str, str] = {}
    for source in sources:
        if (fault := await form.fault_as(source)) is None:
            return source, faults
        faults[source.id] = fault.reason or ""
    return None, faults


def _is_another_database(form: JudgedForm, faults: Mapping[str, str]) -> bool:
    are_gone = set(faults.values()) == {RECORDS_GONE.reason}
    return are_gone and form.recipe is not None and not form.only_echoes
