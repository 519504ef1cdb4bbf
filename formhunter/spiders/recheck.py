"""The spider that verifies the catalogue's sources again, and repairs their recipes."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from typing import Any

from rich.console import RenderableType
from scrapy.exceptions import DropItem

from formhunter.catalog import CatalogError, Source
from formhunter.catalog.grouping import left_out_note
from formhunter.catalog.opening import open_catalog, topic_name
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.demo.hosting import practice_site_at
from formhunter.extensions.reporters import RecheckReporter, describe_outcome
from formhunter.items import FormItem, RecheckItem
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.internals import run_pipelines
from formhunter.net.session import REQUESTS, Session
from formhunter.recheck.run import SiteRecheck
from formhunter.spiders.arguments import Arguments, FormArguments
from formhunter.spiders.forms import FormsSpider
from formhunter.topics import Topic, known_topics, load_topic

logger = logging.getLogger(__name__)

MAX_PAGES_OF_A_REPAIR = 20


class RecheckArguments(Arguments):
    """The arguments of `recheck`."""

    topic: str | None = None
    source: str | None = None


class RecheckSpider(FormsSpider):
    """Rechecks the sources of the catalogue. Its feed has a line for each."""

    name = "recheck"
    stores_forms = False

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        asked = RecheckArguments.parse(arguments)
        self.arguments = FormArguments.parse({"limit": MAX_PAGES_OF_A_REPAIR, "stop": "never"})
        self.catalog = resources.enter_context(open_catalog(self.settings))
        self.topic, self.known_topics = self._pack(asked.topic), known_topics()
        self.contexts = {}
        self._reporter = RecheckReporter()
        self._waiting: dict[str, dict[str, str]] = {}
        chosen = self._chosen(asked)
        # The catalogue keeps dead sources for ever, so they would spoil every exit status.
        self._excused = {each.id for each in chosen if each.status == "dead" and not asked.source}
        for source in chosen:
            self._waiting.setdefault(source.site, {})[source.id] = source.page_url

    async def work(self) -> None:
        async with asyncio.TaskGroup() as workers:
            for _ in range(self.sites_at_once(len(self._waiting))):
                workers.create_task(self._recheck_sites())
        logger.info("%s", ". ".join(self.summary()))

    async def process_form(self, item: FormItem) -> None:
        """Through the pipelines, but not to the feed, whose lines are sources."""
        with suppress(DropItem):
            await run_pipelines(self.crawler, item)

    async def verdict_given(self, item: Mapping[str, Any]) -> str | None:
        """A new form may be the successor of a source that only the user's verdict has made."""
        if own := await super().verdict_given(item):
            return own
        known = await asyncio.to_thread(self.catalog.sources_at, item["site"], as_learned=True)
        is_wanted = any(s.corrections.verdict == "deep_web" != s.verdict for s in known)
        return "deep_web" if is_wanted else None

    def progress(self) -> str:
        requests = self.crawler.stats.get_value(REQUESTS, 0)
        return f"{self._reporter.progress()}   Requests: {requests}"

    def findings(self) -> Iterator[RenderableType]:
        return self._reporter.findings()

    def summary(self) -> Iterator[str]:
        yield from self._reporter.summary()
        if skipped := self.crawler.stats.get_value("formhunter/recheck/sites_skipped"):
            yield f"Sites that could not be rechecked: {skipped}"

    def _pack(self, name_or_path: str | None) -> Topic | None:
        """A topic that the catalogue has may be asked for without its pack."""
        if name_or_path is None:
            return None
        try:
            return load_topic(name_or_path)
        except InputError:
            if fold(name_or_path) in map(fold, self.catalog.topics()):
                return None
            raise

    def _chosen(self, asked: RecheckArguments) -> list[Source]:
        topic = topic_name(self.catalog, asked.topic) if asked.topic else None
        sources = self.catalog.sources(topic, every=bool(asked.source))
        if asked.source:
            wanted = self.catalog.source(asked.source).id
            sources = [source for source in sources if source.id == wanted]
        if not sources:
            kind = " ".join(filter(None, (topic, "source", asked.source)))
            note = "" if asked.source else left_out_note(self.catalog.sources(topic, every=True))
            hint = note and f". {note}"
            raise InputError(f"{self.catalog.name} has no {kind} to recheck: crawl first{hint}")
        return sources

    async def _recheck_sites(self) -> None:
        with suppress(CrawlStoppedError):
            while self._waiting:
                site, pages = self._waiting.popitem()
                try:
                    await self._recheck(site, pages)
                except CatalogError as error:
                    self.abort("catalog_failed", str(error))
                except InputError as error:
                    self._skip(site, str(error))
                except Exception as error:
                    self._skip(site, self.note_fault(error, f"The recheck of {site}")[1])

    def _skip(self, site: str, cause: str) -> None:
        logger.warning("Could not recheck %s: %s", site, cause)
        self.crawler.stats.inc_value("formhunter/recheck/sites_skipped")
        self.is_partial = True

    async def _recheck(self, site: str, pages: dict[str, str]) -> None:
        """`pages` are those of the sources to recheck, by ID."""
        with (
            practice_site_at(next(iter(pages.values()))),
            Session.for_urls(self.crawler, pages.values(), is_timed=True) as session,
        ):
            recheck = SiteRecheck(self.crawl_context(), self.catalog, self.known_topics, session)
            async for item in recheck.run(site, list(pages)):
                await self._report_source(item)

    async def _report_source(self, item: RecheckItem) -> None:
        self._reporter.count(item)
        if item.outcome in ("failing", "dead", "suspended") and item.id not in self._excused:
            self.is_partial = True
        self.crawler.stats.inc_value(f"formhunter/recheck/{item.outcome}")
        logger.info("%s at %s is %s. %s", item.id, item.site, item.outcome, describe_outcome(item))
        await self.emit(item)
