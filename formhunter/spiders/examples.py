"""The crawl of the sites that a topic is learned from."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from formhunter.common.redaction import public_url
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.site_queue import ListQueue
from formhunter.items import FormItem
from formhunter.learn import ExampleSite, source_of
from formhunter.spiders.forms import FormsSpider
from formhunter.topics import Topic


@dataclass
class Survey:
    """The topic to learn, and what the crawl of its example sites has found."""

    topic: Topic
    """All that is known at first: its name."""
    known: Sequence[Topic]
    examples: dict[str, ExampleSite] = field(default_factory=dict)
    seeds: dict[str, list[str]] = field(default_factory=dict)
    """By site."""
    forms: set[str] = field(default_factory=set)
    """The IDs of the forms that proved to be sources."""
    is_complete: bool = False


class ExamplesSpider(FormsSpider):
    """Fills a `Survey` and writes no feed. Its class has no name, so `list` leaves it out."""

    name = ""
    stores_forms = False
    reads_catalog = False
    custom_settings: ClassVar[dict[Any, Any]] = {"FEEDS": {}}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__("learn")

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._survey: Survey = arguments.pop("survey")
        super().prepare(arguments, resources)

    def open_queue(self, resources: ExitStack) -> ListQueue:
        self.refuse_shared_queue()
        return ListQueue(self.read_seeds(resources))

    def read_topics(self) -> tuple[Topic, Sequence[Topic]]:
        return self._survey.topic, self._survey.known

    def topics_for(self, context: FormContext) -> list[Topic]:
        """Another topic's words would draw out just the records that resemble it."""
        return sorted(super().topics_for(context), key=lambda topic: topic is not self.topic)

    async def work(self) -> None:
        await super().work()
        self._survey.is_complete = self.crawler.crawling

    async def emit_form(self, item: FormItem, context: FormContext) -> None:
        await super().emit_form(item, context)
        form, decision, visit = context.form, context.decision, context.visit
        if decision is None:
            return
        example = self._survey.examples.get(item.site, ExampleSite(item.site))
        if decision.kind == "search":
            example = replace(example, searches=(*example.searches, form))
        elif decision.reason == "safety_gate" or decision.kind != "other":
            example = replace(example, rejected=(*example.rejected, form))
        if item.verdict == "deep_web" and context.probe_set:
            source = source_of(form, decision, context.probe_set, item.topic, context.secrets())
            example = replace(example, sources=(*example.sources, source))
            self._survey.forms.add(item.id)
        self._survey.examples[item.site] = example
        self._survey.seeds[item.site] = [public_url(seed.url) for seed in visit.site.seeds]


def run_survey(settings: Settings, survey: Survey, **arguments: object) -> None:
    """Start an engine and crawl. Twisted allows this once a process."""
    process = AsyncCrawlerProcess(settings)
    crawl = process.crawl(ExamplesSpider, survey=survey, **arguments)
    process.start()
    if crawl.done() and not crawl.cancelled():
        crawl.result()
    if not survey.is_complete:
        raise KeyboardInterrupt
