"""Having FormHunter learn simulated sources, and then sync each night after night."""

import csv
import json
import shutil
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import sqlalchemy as sa
from scrapy import signals

from formhunter.catalog import Catalog
from formhunter.catalog.tables import records, synced, syncs
from formhunter.net.internals import GuestCrawler
from formhunter.spiders.sync import SyncSpider
from tests.running import read_feed
from tests.simulator.cases import Question
from tests.simulator.driving import Report, Trial, learn, settings_for, source_of
from tests.simulator.invariants import FalseClaim
from tests.simulator.nights.endings import ending
from tests.simulator.nights.invariants import Judge, Run
from tests.simulator.server import serving

DRIVERS = ("sync", "saved")
_OWN_COLUMNS = ("change", "key", "title", "url", "old", "source", "time", "feed_version")


async def simulate_nights(plans):
    """A report for each plan. It must run as a task on the reactor's event loop."""
    async with AsyncExitStack() as stack:
        learned = Path(stack.enter_context(tempfile.TemporaryDirectory()), "learned.db")
        for plan in plans:
            await stack.enter_async_context(serving(plan.site))
        await learn([plan.site for plan in plans], str(learned))
        with Catalog(str(learned)) as catalog:
            sources = [source_of(plan.site, catalog) for plan in plans]
        reports = [Report(plan.seed, plan.site.quirks, [], []) for plan in plans]
        for plan, source, report in zip(plans, sources, reports, strict=True):
            if source:
                own = shutil.copy(learned, learned.with_name("catalog.db"))
                report.trials = [trial async for trial in _nights(plan, source.id, own)]
        return reports


async def _nights(plan, source_id, catalog):
    site, stored = plan.site, []
    judges = [Judge(plan, search) for search in plan.searches]
    for number, night in enumerate(plan.nights, 1):
        site.next_night(night.edits)
        for judge in judges:
            is_last, is_whole = number == len(plan.nights), judge.search == Question()
            feed = catalog.with_name(f"{plan.seed}-{number}-{is_whole}.{night.feed}")
            site.begin_run(night.outage, is_still=is_last)
            trial = Trial("sync" if is_whole else "saved", f"{number} ({night}) {night.feed}")
            arguments = {"source": source_id, **_arguments(plan, judge.search, night)}
            await _sync(trial, night, arguments, catalog, feed)
            trial.requests, lines = site.log, _lines(feed)
            before = stored
            held, stored = _stored(catalog, is_whole=is_whole)
            trial.records = len(held)
            trial.is_provable = is_last and site.quirks.blank == "lists_all"
            run = Run(night, trial.state == "complete", len(site.log), lines, held, stored, before)
            trial.false_claims += judge.take(run)
            told = [f"{line['change']} {line['title']!r} {line['old'] or ''}" for line in lines]
            trial.lines = told
            yield trial


def _arguments(plan, search, night):
    fields = search.fields(plan.site.quirks.topic)
    return {
        "details": plan.details,
        "max_requests": night.max_requests,
        **({"revisit_days": 0} if plan.revisits else {}),
        **({"query": search.words} if search.words else {}),
        **{f"field.{name}": value for name, value in fields.items()},
    }


async def _sync(trial, night, arguments, catalog, feed):
    def crashed(failure):
        trial.false_claims.append(FalseClaim("crash", failure.getTraceback()))

    settings = settings_for(str(catalog))
    settings.set("FEEDS", {str(feed): {"format": night.feed}}, "cmdline")
    crawler = GuestCrawler(SyncSpider, settings)
    crawler.signals.connect(crashed, signals.item_error)
    crawler.signals.connect(crashed, signals.spider_error)
    with ending(crawler, *(night.ending or ("", 0)), catalog, feed) as has_come:
        await crawler.crawl_async(**arguments)
    end = crawler.spider.completeness
    trial.state, trial.reason = (
        ("partial", "killed") if "kill" in has_come else (end.state, end.reason)
    )
    if end.reason in ("internal_error", "catalog_failed", "job_failed"):
        trial.false_claims.append(FalseClaim("crash", end.detail))


def _lines(feed):
    if not feed.exists():
        return []
    if feed.suffix == ".jsonl":
        return read_feed(feed)
    with feed.open(encoding="utf-8-sig", newline="") as file:
        return [
            {
                **row,
                "old": json.loads(row["old"] or "null"),
                "fields": {
                    name.removeprefix("fields."): value
                    for name, value in row.items()
                    if name not in _OWN_COLUMNS
                },
            }
            for row in csv.DictReader(file)
        ]


def _stored(location, *, is_whole):
    """The records that one sync holds, and all of the source's, less those that are gone."""
    is_its = (syncs.c.search == "") == is_whole
    its = sa.select(synced.c.record_id).join(syncs).where(is_its)
    query = sa.select(
        *records.c["key", "title", "url", "fields"], records.c.id.in_(its).label("is_held")
    )
    with Catalog(str(location)) as catalog, catalog.database.reading() as connection:
        rows = connection.execute(query.where(records.c.gone_at.is_(None))).mappings().all()
    return [row for row in rows if row["is_held"]], rows
