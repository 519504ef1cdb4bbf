"""The base of the spiders that get the records of the catalogue's databases."""

import asyncio
import logging
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from typing import ClassVar, Protocol

from scrapy import signals

from formhunter.catalog import Catalog, CatalogError
from formhunter.common.errors import InputError
from formhunter.common.terminal import printable
from formhunter.demo.hosting import practice_site_at
from formhunter.harvest.database import INTERRUPTED
from formhunter.harvest.report import Report, verdict_line
from formhunter.harvest.targets import Target, targets_of
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.internals import IncompatibleLibraryError
from formhunter.sources.client import SourceClient, open_client
from formhunter.sources.completeness import Completeness, partial, worst
from formhunter.spiders.arguments import DatabaseArguments
from formhunter.spiders.base import GuardedSpider

logger = logging.getLogger(__name__)

FILES_A_DATABASE = 8
"""Its connections, and the SQLite files of its job and of what does not fit in memory."""
_SHOWN_AT_ONCE = 20


class DatabaseRun(Protocol):
    """The work on one database."""

    async def run(self) -> None: ...

    def report(self) -> Report: ...


class DatabasesSpider(GuardedSpider):
    """Works through databases: sites side by side, and those of one site in turn."""

    labels: ClassVar[dict[str, str]]
    """The counts that a line of progress shows before the requests, with their words."""
    arguments: DatabaseArguments
    catalog: Catalog

    def choose(self, in_use: Collection[str], resources: ExitStack, *, may_switch: bool) -> None:
        """Pick the databases that the arguments name. Raises InputError."""
        asked = self.arguments
        self.targets = targets_of(
            self.catalog,
            asked.source,
            asked.topic,
            asked.query,
            asked.field,
            in_use,
            may_switch=may_switch,
        )
        self.sites: dict[str, list[Target]] = defaultdict(list)
        for target in self.targets:
            self.sites[target.source.site].append(target)
            if target.recipe:
                resources.enter_context(practice_site_at(target.recipe.request.page_url))
        self.reports = {target.name: Report(INTERRUPTED) for target in self.targets}
        self._running: dict[str, DatabaseRun] = {}
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def open_run(
        self, target: Target, client: SourceClient
    ) -> AbstractContextManager[DatabaseRun | Report]:
        """The work on a database, or the report on why there can be none."""
        raise NotImplementedError

    async def work(self) -> None:
        logging_progress = asyncio.create_task(self._log_progress())
        try:
            await self.run_sites()
        finally:
            logging_progress.cancel()
        reports = list(self.reports.values())
        if reports and all(each.has_failed for each in reports):
            end = reports[0].end
            site = next(each.source.site for each in self.targets if each.name in self.reports)
            subject = site if len(reports) == 1 else "every database"
            self.abort(end.reason, f"The {self.name} of {subject} failed: {_cause(end)}")

    async def run_sites(self) -> None:
        waiting = list(self.sites.values())[::-1]

        async def take_sites() -> None:
            with suppress(CrawlStoppedError):
                while waiting:
                    await self.run_site(waiting.pop())

        async with asyncio.TaskGroup() as workers:
            for _ in range(self.sites_at_once(len(waiting), FILES_A_DATABASE)):
                workers.create_task(take_sites())

    async def run_site(self, targets: Sequence[Target]) -> None:
        for target in targets:
            try:
                await self._run(target)
            except CatalogError as error:
                self.abort("catalog_failed", str(error))
                raise CrawlStoppedError from error
            except (IncompatibleLibraryError, sqlite3.Error):
                raise
            except Exception as error:
                end = partial(*self.note_fault(error, f"The {self.name} of {target.name}"))
                report = self.reports[target.name]
                has_failed = not report.counts.get("records")
                self.reports[target.name] = replace(report, end=end, has_failed=has_failed)
            logger.info("%s. %s", self._line(target.name), verdict_line(self._end_of(target.name)))

    @property
    def completeness(self) -> Completeness:
        """Whether all that was asked for has been had, with the proof or the cause."""
        ends = [self._end_of(name) for name in self.reports]
        end = worst(ends) if ends else Completeness("unknown", "no_sites", "no site was waiting")
        if self.failure and self.failure != end.reason:
            return partial(self.failure, f"the {self.name} failed")
        if len(ends) < 2:
            return end
        alike = sum(each.state == end.state for each in ends)
        if end.is_complete:
            return Completeness("complete", "every_database", f"each of {alike} databases")
        detail = f"this holds for {alike} of {len(ends)} databases"
        return Completeness(end.state, end.reason, detail)

    def abort(self, reason: str, message: str) -> None:
        super().abort(reason, message)
        self._set_stats()  # a feed may fail after the closing report

    def progress(self) -> str:
        if self.arguments.source:
            return self._counts_line(self._totals(), self.arguments.budget)
        lines = [self._line(name) for name in list(self._running)[:_SHOWN_AT_ONCE]]
        done = sum(report.end != INTERRUPTED for report in self.reports.values())
        total = f"Databases: {done}/{len(self.reports)}   {self._counts_line(self._totals())}"
        return "\n".join([*lines, total])

    def findings(self) -> Iterator[str]:
        for name in () if self.arguments.source else self.reports:
            report = self._report(name)
            notes = (f"  {note}" for note in (verdict_line(report.end), *report.notes))
            yield from map(printable, (self._line(name), *notes))

    def summary(self) -> Iterator[str]:
        yield verdict_line(self.completeness)
        for name in self.reports if self.arguments.source else ():
            yield from self._report(name).notes

    async def _run(self, target: Target) -> None:
        if target.recipe is None or target.source.answers_wrongly:
            cause = "was last found not to give its records" if target.recipe else "has no recipe"
            self.note_unusable(target, partial("stale_recipe", f"it {cause}; {target.advice}"))
            return
        with ExitStack() as resources:
            client = resources.enter_context(open_client(self.crawler, target.recipe))
            run = resources.enter_context(self.open_run(target, client))
            if isinstance(run, Report):
                self.reports[target.name] = run
                return
            self._running[target.name] = run
            try:
                await run.run()
            finally:
                self.reports[target.name] = self._running.pop(target.name).report()
                self._store_learned(target, client)

    def note_unusable(self, target: Target, end: Completeness) -> None:
        self.reports[target.name] = Report(end, has_failed=True, figures={"end": end.reason})

    def _store_learned(self, target: Target, client: SourceClient) -> None:
        assert target.recipe is not None
        try:
            self.catalog.amend_recipe(target.source.id, target.recipe, client.recipe)
            report = self.reports[target.name]
            if target.is_whole and report.end.is_complete:
                size = report.counts.get("stored", report.counts["records"])
                self.catalog.note_size(target.source.id, size)
        except InputError as error:  # a catalogue that is read-only still serves a harvest
            logger.info("What was learned of the source is not stored: %s", error)

    def _report(self, name: str) -> Report:
        return run.report() if (run := self._running.get(name)) else self.reports[name]

    def _end_of(self, name: str) -> Completeness:
        return self._report(name).end

    def _totals(self) -> Counter[str]:
        totals = Counter(dict.fromkeys(("records", "requests"), 0))
        for name in list(self.reports):
            totals.update(self._report(name).counts)
        return totals

    def _line(self, name: str) -> str:
        counts = Counter(self._report(name).counts)
        return f"{name}   {self._counts_line(counts, self.arguments.budget)}"

    def _counts_line(self, counts: Counter[str], budget: int | None = None) -> str:
        shown = (
            f"{label}: {counts[name]}" for name, label in self.labels.items() if name in counts
        )
        requests = f"Requests: {counts['requests']}{f'/{budget}' if budget else ''}"
        return "   ".join([*shown, requests])

    async def _log_progress(self) -> None:
        while interval := self.settings.getfloat("LOGSTATS_INTERVAL"):
            await asyncio.sleep(interval)
            for name in self._running:
                logger.info("%s", self._line(name))

    def _close(self) -> None:
        self.is_partial = self.completeness.is_partial
        self._set_stats()
        logger.info("%s", ". ".join([self.progress().rpartition("\n")[2], *self.summary()]))

    def _set_stats(self) -> None:
        end, stats = self.completeness, dict[str, object](self._totals())
        for target in self.targets:
            if target.name not in self.reports:
                continue
            report = self._report(target.name)
            own = {"complete": report.end.is_complete, "reason": report.end.reason}
            if self.arguments.source:
                stats |= report.figures
            else:
                figures = {**own, **report.counts, **report.figures}
                stats |= {f"sources/{target.source.id}/{k}": v for k, v in figures.items()}
        stats |= {"complete": end.is_complete, "reason": end.reason}
        for name, value in stats.items():
            self.crawler.stats.set_value(f"formhunter/{self.name}/{name}", value)


def _cause(end: Completeness) -> str:
    return f"{end.detail} ({end.reason})"
