"""Having FormHunter learn simulated sources, and then walk, harvest and search each."""

import asyncio
import tempfile
import traceback
from contextlib import AsyncExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from math import ceil

from scrapy.settings import Settings
from scrapy.signals import item_error

from formhunter.catalog import Catalog
from formhunter.common.errors import InputError
from formhunter.harvest.model import scope_of
from formhunter.harvest.run import Harvester
from formhunter.net.failures import FetchError
from formhunter.net.internals import GuestCrawler
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.search.run import Searcher
from formhunter.signals import site_finished
from formhunter.sources.client import open_client
from formhunter.sources.pool import ClientPool
from formhunter.spiders.engine import Engine
from formhunter.spiders.forms import FormsSpider
from formhunter.topics import load_topic
from tests.simulator.cases import NO_LIMIT
from tests.simulator.database import Database
from tests.simulator.invariants import FalseClaim, judge_hits, judge_records, true_hits
from tests.simulator.quirks import Quirks
from tests.simulator.server import serving

DRIVERS = ("walk", "harvest", "search")
_NEVER = 3600
_TRACE = 800
"""How much of the end of a traceback is kept."""


@dataclass
class Trial:
    """What one driver asked of a source, and what it claimed."""

    driver: str
    asked: str = ""
    state: str = "refused"
    """Complete, partial or unknown; or refused, if the question was not taken."""
    reason: str = ""
    records: int = 0
    false_claims: list[FalseClaim] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """Those of a sync's feed."""
    fewest: int | None = None
    """The pages of the one listing that holds the whole answer, if there is one."""
    is_provable: bool = True
    """Whether a healthy source would let the answer be proven."""


@dataclass
class Report:
    """How one seed went."""

    seed: int
    quirks: Quirks
    verdicts: list[str]
    trials: list[Trial]

    @property
    def is_learned(self):
        return any(trial.driver != "crawl" for trial in self.trials)

    @property
    def false_claims(self):
        return [(trial, claim) for trial in self.trials for claim in trial.false_claims]


async def simulate(cases, drivers=DRIVERS):
    """A report for each case. It must run as a task on the reactor's event loop."""
    async with AsyncExitStack() as stack:
        location = f"{stack.enter_context(tempfile.TemporaryDirectory())}/catalog.db"
        sites = [site for case in cases for site in case.sites]
        for site in sites:
            await stack.enter_async_context(serving(site))
        crashes = await learn(sites, location)
        catalog = stack.enter_context(Catalog(location))
        engine = Engine(asyncio.get_running_loop(), settings_for(location), nullcontext)
        stack.push_async_callback(engine.stop)
        work = (engine.call(partial(_report, case, drivers, catalog)) for case in cases)
        reports = await asyncio.gather(*work)
    for case, report in zip(cases, reports, strict=True):
        if claims := [crashes[name] for name in map(_name, case.sites) if name in crashes]:
            report.trials.append(Trial("crawl", state="partial", false_claims=claims))
    return reports


async def learn(sites, catalog):
    """Crawl the sites into the catalogue. Returns the crashes, by the names of their sites."""
    crashes = {}

    def item_failed(item, failure):
        crashes[item.site] = FalseClaim("crash", failure.getTraceback()[-_TRACE:])

    def visit_ended(report):
        if report.reason == "internal_error":
            crashes[report.site] = FalseClaim("crash", report.detail)

    for topic in sorted({site.quirks.topic for site in sites}):
        seeds = ",".join(site.url for site in sites if site.quirks.topic == topic)
        crawler = GuestCrawler(FormsSpider, settings_for(catalog))
        crawler.signals.connect(item_failed, item_error)
        crawler.signals.connect(visit_ended, site_finished)
        await crawler.crawl_async(seeds=seeds, topic=topic, browser="never", limit=1)
    return crashes


def _name(site):
    return site.url.removeprefix("http://")


def settings_for(catalog):
    settings = Settings()
    settings.setmodule("formhunter.settings")
    ours = {
        "FORMHUNTER_CATALOG": catalog,
        "FORMHUNTER_OUTAGE_WAIT": 0.001,
        "FORMHUNTER_BACK_OFF": 0.001,
        "DOWNLOAD_DELAY": 0,
        "DOWNLOAD_TIMEOUT": _NEVER,
        "FEEDS": {f"{catalog}.jsonl": {"format": "jsonlines"}},
        "LOG_ENABLED": False,
    }
    settings.setdict(ours, "cmdline")
    return settings


async def _report(case, drivers, catalog, crawler):
    verdicts = [f"{form.verdict} ({form.reason})" for form in catalog.forms(site=_name(case.site))]
    report = Report(case.seed, case.site.quirks, verdicts, [])
    sources = {site: source for site in case.sites if (source := source_of(site, catalog))}
    for driver in drivers if case.site in sources else ():
        trial = Trial(driver)
        for site in case.sites:
            site.begin(driver)
        try:
            if driver == "search":
                await _search(trial, case, sources, catalog, crawler)
            else:
                recipe = Recipe.from_json(sources[case.site].recipe)
                with open_client(crawler, recipe) as client:
                    await (_walk if driver == "walk" else _harvest)(trial, case, client)
        except Exception:
            trial.false_claims.append(FalseClaim("crash", traceback.format_exc()[-_TRACE:]))
        if any(site.is_overrun for site in case.sites):
            trial.false_claims.append(FalseClaim("endless", "the source had to refuse it"))
        trial.requests = [line for site in case.sites for line in site.log]
        report.trials.append(trial)
    return report


def source_of(site, catalog):
    return next((s for s in catalog.sources_at(_name(site)) if s.recipe), None)


async def _walk(trial, case, client):
    site, recipe, records = case.site, client.recipe, []
    trial.asked, values = case.walked, recipe.values_for(case.walked)
    walk = client.walk(values)
    with suppress(FetchError, StaleRecipeError):
        async for page in walk:
            records += page.records
    # A walk answers for the values that it is given, with any default that narrows them.
    sent = {**dict(recipe.request.entries), **values}
    hits = Database(site.quirks, site.ever).hits(sent)
    _settle(trial, site, records, hits, walk.completeness)


async def _harvest(trial, case, client):
    site, words, records = case.site, case.harvested, []
    trial.asked = words or "everything"
    hints = [word for each in load_topic(site.quirks.topic).query_words.values() for word in each]
    harvester = Harvester(client, scope_of(client.recipe, words, hints), case.max_requests, None)
    with suppress(FetchError, StaleRecipeError):
        async for record in harvester.records():
            records.append(record)
    hits = [item for item in site.ever if site.database.matches(item, words or "")]
    _settle(trial, site, records, hits, harvester.completeness)
    if not words and site.quirks.blank != "lists_all":
        trial.is_provable, trial.fewest = False, None


def _settle(trial, site, records, hits, completeness):
    trial.state, trial.reason = completeness.state, completeness.reason
    trial.records = len(records)
    trial.fewest = _pages(site, len(hits))
    trial.false_claims = judge_records(
        site, records, set(hits).__contains__, is_complete=completeness.is_complete
    )


def _pages(site, hits):
    return 1 if site.quirks.pager == "none" else max(ceil(hits / site.quirks.page_size), 1)


async def _search(trial, case, sources, catalog, crawler):
    question, topic = case.question, case.site.quirks.topic
    sites, fields = {source.id: site for site, source in sources.items()}, question.fields(topic)
    trial.asked = f"{question.words!r} {fields} limit {question.limit}"
    trial.is_provable = bool(question.words) or case.site.quirks.blank == "lists_all"
    try:
        with ClientPool(crawler) as pool:
            result = await Searcher(pool, catalog).search_to_end(
                question.words,
                topic=topic,
                fields=fields,
                sources=list(sites),
                limit=question.limit,
                deadline=_NEVER,
            )
    except InputError as error:
        trial.reason, trial.is_provable = str(error), trial.is_provable and bool(fields)
        return
    if result.is_partial or not result.is_answered:
        trial.state = "partial"
    elif any(outcome.completeness == "unknown" for outcome in result.outcomes):
        trial.state = "unknown"
    else:
        trial.state = "complete"
    trial.reason = ", ".join(outcome.reason or outcome.status for outcome in result.outcomes)
    trial.is_provable &= len(result.hits) < question.limit
    if not (fields or case.partner) and question.limit == NO_LIMIT:
        trial.fewest = _pages(case.site, len(true_hits([case.site], question)))
    trial.records = len(result.hits)
    trial.false_claims = judge_hits(
        sites, question, result.hits, is_whole=trial.state == "complete"
    )
    trial.false_claims += [
        FalseClaim("crash", outcome.detail)
        for outcome in result.outcomes
        if outcome.detail.startswith("internal error")
    ]
