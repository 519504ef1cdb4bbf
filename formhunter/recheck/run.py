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
from formhunter.crawl.address_prober import AddressProber
from formhunter.crawl.addresses import Address
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.frontier import QueuedLink
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import Site
from formhunter.crawl.visit import Visit
from formhunter.items import FormItem, RecheckItem
from formhunter.net.session import Session
from formhunter.recheck.changes import change, changes_between, shown_fields, with_lasting_parts
from formhunter.recheck.check import RECORDS_GONE, CheckResult, check, check_record_pages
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
        sources = await asyncio.to_thread(self._catalog.sources_at, site, as_learned=True)
        failed_checks: dict[str, CheckResult] = {}
        for source in (each for each in sources if each.id in ids):
            if source.suspended_until and source.suspended_until > datetime.now(UTC):
                detail = f"until {source.suspended_until:%Y-%m-%d %H:%M} UTC"
                yield _item(source, "suspended", detail=detail)
                continue
            result = await self._check(source)
            if result.state in ("sound", "down"):
                yield await self._settle(source, result)
            elif address := Address.in_evidence(
                await asyncio.to_thread(self._catalog.evidence, source.id)
            ):
                yield await self._repair_added(source, result, address)
            else:
                failed_checks[source.id] = result
        if failed_checks:
            async for item in self._repair(sources, failed_checks):
                yield item

    async def _check(self, source: Source) -> CheckResult:
        """The check of its recipe, or of an earlier one that does better."""
        if source.recipe is None:
            return CheckResult("stale", "no_recipe", "no recipe has passed its check")
        topic = self._topic_of(source)
        earlier = await asyncio.to_thread(self._catalog.earlier_recipes, source.id)
        try:
            current = Recipe.from_json(source.recipe)
            result = await check(self._session, source, current, topic, earlier)
        except InputError as error:
            return CheckResult("down", "bad_recipe", str(error))
        is_stale = result.state == "stale"
        for recipe in earlier:
            if is_stale or result.gained & shown_fields(recipe):
                with suppress(InputError):
                    other = await check(self._session, source, recipe, topic)
                    if other.state == "sound" or (is_stale and other.recipe):
                        return replace(
                            other, reason=result.reason, detail=result.detail, is_repair=is_stale
                        )
        return result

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
            if result.state == "stale" and visit.report.reason:
                result = replace(result, reason=visit.report.reason, detail=visit.report.detail)
            elif result.state == "stale":
                result = visit.faults.get(source.id, result)
            yield await self._settle(source, result)
        for candidate in visit.new_databases():
            yield _item(await self._store(candidate.on_its_own(sources)), "new")

    async def _repair_added(
        self, source: Source, result: CheckResult, address: Address
    ) -> RecheckItem:
        """Learn a source that has no form again, from the address that it was added by."""
        topics = sorted(self._topics, key=lambda each: each.name != source.topic)
        prober = AddressProber(self._session, address, topics, self._catalog)
        if old := recipe_of(source):
            prober.context.visit.known_words = [each.words for each in old.samples if each.words]
        is_wanted = source.corrections.verdict == "deep_web"
        line = await prober.line(source.topic, is_wanted=is_wanted)
        candidate = JudgedForm(line, prober.context)
        if candidate.recipe:
            if (fault := await candidate.fault_as(source)) is None:
                return await self._renew(source, result, candidate)
            result = fault if result.state == "stale" else result
        return await self._settle(source, result)

    async def _renew(
        self, source: Source, result: CheckResult, candidate: JudgedForm
    ) -> RecheckItem:
        result = replace(result, is_repair=result.is_repair or not result.recipe)
        return await self._replace(source, candidate.as_source(source, self._topics), result)

    async def _settle(self, source: Source, result: CheckResult) -> RecheckItem:
        """Store a success or a failure of a recipe that it has."""
        catalog = self._catalog
        if result.recipe is None:
            await asyncio.to_thread(catalog.record_failure, source.id, result.reason or "")
            return _report(source, await self._reported(source.id), result)
        form = await asyncio.to_thread(catalog.form, source.id, as_learned=True)
        assert form is not None
        line = {**asdict(form), "topic": source.topic, "confidence": source.confidence}
        line["recipe"] = result.recipe.to_json()
        if form.verdict != "deep_web":
            evidence = await asyncio.to_thread(catalog.evidence, source.id)
            line.update(verdict="deep_web", reason="rechecked", evidence=evidence)
        return await self._replace(source, line, result)

    async def _replace(
        self, source: Source, line: Mapping[str, Any], result: CheckResult
    ) -> RecheckItem:
        """Store the source's new line, and then test what it knew of its record pages."""
        # A sync may have learned more since the source was loaded.
        latest = await self._as_learned(source.id)
        now = await self._store(with_lasting_parts(line, latest))
        recipe, topic = recipe_of(now), self._topic_of(now)
        if now.corrections.topic:  # harvests read the record pages for the user's topic
            topic = self._topic_of(replace(now, topic=now.corrections.topic))
        if recipe and recipe.record_page and now.status == "active" and (topic or not now.topic):
            result, repaired = await check_record_pages(self._session, recipe, topic, result)
            await asyncio.to_thread(self._catalog.amend_recipe, source.id, recipe, repaired)
        return _report(source, now, result)

    def _topic_of(self, source: Source) -> Topic | None:
        return next((each for each in self._topics if each.name == source.topic), None)

    async def _store(self, line: Mapping[str, Any]) -> Source:
        await asyncio.to_thread(self._catalog.record, [line])
        return await self._reported(line["id"])

    async def _reported(self, source_id: str) -> Source:
        await asyncio.to_thread(self._catalog.mark_rechecked, source_id)
        return await self._as_learned(source_id)

    async def _as_learned(self, source_id: str) -> Source:
        source = await asyncio.to_thread(self._catalog.source_of_form, source_id, as_learned=True)
        assert source is not None
        return source


def _report(old: Source, now: Source, result: CheckResult) -> RecheckItem:
    before, after = recipe_of(old), recipe_of(now)
    is_replaced = result.reason is not None
    changes = list(changes_between(before, after)) if before and after and is_replaced else []
    kinds = {each["kind"] for each in changes}
    changes += [each for each in result.changes if each["kind"] not in kinds]
    for key in ("topic", "status"):
        if getattr(old, key) != getattr(now, key):
            changes.append(change(key, getattr(old, key), getattr(now, key)))
    if now.status != "active":
        outcome: str = now.status
    elif result.is_repair:
        outcome = "repaired"
    else:
        outcome = "new" if old.is_new else "changed" if changes else "unchanged"
    return _item(now, outcome, reason=result.reason, detail=result.detail, changes=changes)


def _item(source: Source, outcome: str, **more: Any) -> RecheckItem:
    place = source.id, source.site, source.page_url, source.action, source.method
    return RecheckItem(
        *place, source.corrections.topic or source.topic, outcome, source.status, **more
    )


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
        self._state.forms.expected.update(map(current_form, wanted))
        for source in others:
            self._declared.note_source(source.action, [field["name"] for field in source.fields])
        recipes = filter(None, map(recipe_of, wanted))
        self._state.known_words = [sample.words for recipe in recipes for sample in recipe.samples]
        self.wanted = list(wanted)
        self.found: dict[str, JudgedForm] = {}
        """By source ID."""
        self.unclaimed: list[JudgedForm] = []
        """The `deep_web` forms that stand for no known source."""
        self.faults: dict[str, CheckResult] = {}
        """By source ID, why its own form cannot be taken for it."""

    async def run(self) -> None:
        await super().run()
        await self._claim(LIKELY)

    def new_databases(self) -> list[JudgedForm]:
        """The unclaimed forms that are worth a source of their own.

        What has taken over a source's own form is more often junk than its successor.
        """
        return [
            form
            for form in self.unclaimed
            if not form.only_echoes
            and "overruled" not in form.line["evidence"]
            and all(
                self.faults.get(source.id) == RECORDS_GONE and form.may_succeed(source)
                for source in self.wanted
                if current_form(source) == form.line["id"]
            )
        ]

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
        for source in [each for each in self.wanted if each.id not in self.faults]:
            form = next((f for f in self.unclaimed if f.line["id"] == current_form(source)), None)
            if form and (fault := await form.fault_as(source)):
                self.faults[source.id] = fault
            elif form:
                self._take([(source, form)])
        self._take(await pair_up(self.wanted, self.unclaimed, least))

    def _take(self, pairs: Sequence[tuple[Source, JudgedForm]]) -> None:
        for source, candidate in pairs:
            self.found[source.id] = candidate
            self.wanted.remove(source)
            self.unclaimed.remove(candidate)
