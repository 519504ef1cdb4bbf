"""Rechecking the sources of one site, with a small visit for those that must be learned again."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from formhunter.catalog import Catalog, Source
from formhunter.common.errors import InputError, LimitError
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.frontier import QueuedLink
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import Site
from formhunter.crawl.visit import Visit
from formhunter.items import FormItem, RecheckItem
from formhunter.net.session import Session
from formhunter.recheck.changes import Change, change, changes_between
from formhunter.recheck.check import CheckResult, check
from formhunter.recheck.match_redesigned import (
    CERTAIN,
    LIKELY,
    JudgedForm,
    current_form,
    pair_up,
    recipe_of,
)
from formhunter.recipes import Recipe
from formhunter.topics import Topic


class SiteRecheck:
    """Checks the sources of one site, repairs those that are stale, and stores the outcome."""

    def __init__(
        self, crawl: CrawlContext, catalog: Catalog, topics: Sequence[Topic], session: Session
    ) -> None:
        self._crawl = crawl
        self._catalog = catalog
        self._topics = [crawl.topic, *topics] if crawl.topic else topics
        self._session = session

    async def run(self, site: str, ids: Sequence[str]) -> AsyncIterator[RecheckItem]:
        sources = await asyncio.to_thread(self._catalog.sources_at, site)
        failed_checks: dict[str, CheckResult] = {}
        for source in (each for each in sources if each.id in ids):
            if source.suspended_until and source.suspended_until > datetime.now(UTC):
                detail = f"until {source.suspended_until:%Y-%m-%d %H:%M} UTC"
                yield _item(source, "suspended", detail=detail)
                continue
            result = await self._check(source)
            if result.state in ("sound", "down"):
                yield await self._settle(source, result)
            else:
                failed_checks[source.id] = result
        if failed_checks:
            async for item in self._repair(sources, failed_checks):
                yield item

    async def _check(self, source: Source) -> CheckResult:
        try:
            if source.recipe is None:
                return CheckResult("stale", "no_recipe", "no recipe has passed its check")
            return await check(self._session, source, Recipe.from_json(source.recipe))
        except InputError as error:
            return CheckResult("down", "bad_recipe", str(error))

    async def _repair(
        self, sources: Sequence[Source], failed_checks: Mapping[str, CheckResult]
    ) -> AsyncIterator[RecheckItem]:
        wanted = [source for source in sources if source.id in failed_checks]
        others = [source for source in sources if source.id not in failed_checks]
        visit = RepairVisit(self._crawl, self._session, wanted, others)
        await visit.run()
        for source in wanted:
            result, candidate = failed_checks[source.id], visit.found.get(source.id)
            if candidate and candidate.recipe:
                yield await self._renew(source, result, candidate)
                continue
            if visit.report.reason and result.state == "stale":
                result = replace(result, reason=visit.report.reason, detail=visit.report.detail)
            yield await self._settle(source, result)
        for candidate in visit.unclaimed:
            yield _item(await self._store(candidate.on_its_own(sources)), "new")

    async def _renew(
        self, source: Source, result: CheckResult, candidate: JudgedForm
    ) -> RecheckItem:
        now = await self._store(candidate.as_source(source, self._topics))
        old, new = recipe_of(source), recipe_of(now)
        changes = list(changes_between(old, new)) if old and new else []
        if not any(each["kind"] == "hits" for each in changes):
            changes += result.changes
        return _report(source, now, result, changes, is_repaired=result.state == "stale")

    async def _settle(self, source: Source, result: CheckResult) -> RecheckItem:
        """Store a success or a failure of the recipe that it has."""
        form = await asyncio.to_thread(self._catalog.form, source.id)
        assert form is not None
        line = {**asdict(form), "topic": source.topic, "recipe": None}
        if result.recipe is None:
            line.update(verdict="unverified", reason=result.reason, confidence=0.0, topic=None)
        else:
            line.update(recipe=result.recipe.to_json(), confidence=source.confidence)
            if form.verdict != "deep_web":
                line.update(verdict="deep_web", reason="rechecked", evidence={})
        return _report(source, await self._store(line), result, list(result.changes))

    async def _store(self, line: Mapping[str, Any]) -> Source:
        def store() -> Source:
            self._catalog.record([line])
            self._catalog.mark_rechecked(line["id"])
            return self._catalog.source(line["id"])

        return await asyncio.to_thread(store)


def _report(
    old: Source,
    now: Source,
    result: CheckResult,
    changes: list[Change],
    *,
    is_repaired: bool = False,
) -> RecheckItem:
    for key in ("topic", "status"):
        if getattr(old, key) != getattr(now, key):
            changes.append(change(key, getattr(old, key), getattr(now, key)))
    if now.status != "active":
        outcome: str = now.status
    elif is_repaired:
        outcome = "repaired"
    else:
        outcome = "new" if old.is_new else "changed" if changes else "unchanged"
    return _item(now, outcome, reason=result.reason, detail=result.detail, changes=changes)


def _item(source: Source, outcome: str, **more: Any) -> RecheckItem:
    place = source.id, source.site, source.page_url, source.action, source.method
    return RecheckItem(*place, source.topic, outcome, source.status, **more)


class RepairVisit(Visit):
    """Reads the sources' stored pages, then the home page and onward until it has them all."""

    def __init__(
        self,
        crawl: CrawlContext,
        session: Session,
        wanted: Sequence[Source],
        others: Sequence[Source],
    ) -> None:
        """`others` are the site's remaining sources, whose forms are left alone."""
        pages = [source.page_url for source in wanted]
        urls = dict.fromkeys([*pages, *(f"{origin_of(url)}/" for url in pages)])
        seeds = tuple(Seed(url, scheme_given=True) for url in urls)
        super().__init__(crawl, Site(wanted[0].site, seeds), session)
        self._state.forms.ids.update(map(current_form, others))
        for source in others:
            self._declared.note_source(source.action, [field["name"] for field in source.fields])
        recipes = filter(None, map(recipe_of, wanted))
        self._state.known_words = [sample.words for recipe in recipes for sample in recipe.samples]
        self.wanted = list(wanted)
        self.found: dict[str, JudgedForm] = {}
        """By source ID."""
        self.unclaimed: list[JudgedForm] = []
        """The `deep_web` forms that stand for no known source."""

    async def run(self) -> None:
        await super().run()
        await self._claim(LIKELY)

    async def _read(self, link: QueuedLink) -> None:
        if site_of(link.url) == self.site.name:
            await super()._read(link)
            return
        # The site showed this page of another in a frame.
        answer = await self.session.get(link.url)
        if answer.status == 200:
            with suppress(LimitError):
                await self._emit_forms(answer.page)

    async def _emit(self, identifier: str, context: FormContext) -> FormItem:
        item = await super()._emit(identifier, context)
        if item.verdict == "deep_web":
            self.unclaimed.append(JudgedForm(asdict(item), context))
        return item

    async def is_done(self) -> bool:
        await self._claim(CERTAIN)
        return not self.wanted

    async def _claim(self, least: float) -> None:
        by_form = {candidate.line["id"]: candidate for candidate in self.unclaimed}
        self._take([(s, by_form[f]) for s in self.wanted if (f := current_form(s)) in by_form])
        self._take(await pair_up(self.wanted, self.unclaimed, least))

    def _take(self, pairs: Sequence[tuple[Source, JudgedForm]]) -> None:
        for source, candidate in pairs:
            self.found[source.id] = candidate
            self.wanted.remove(source)
            self.unclaimed.remove(candidate)
