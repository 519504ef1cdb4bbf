"""Telling apart like search boxes that are each sent to their own page, by querying them.

The same markup may be a site-wide box on a hundred pages, or stand over two databases.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from formhunter.catalog import Catalog, CatalogError, Source
from formhunter.catalog.model import readable_recipe
from formhunter.common.errors import InputError, LimitError
from formhunter.common.text import text_key
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.prober import Prober
from formhunter.filling import QueryPlan
from formhunter.filling.probes import Query
from formhunter.forms.identity import id_at, is_self_addressed, place_of
from formhunter.items import FormItem
from formhunter.net.failures import FetchError
from formhunter.page.threads import run_in_thread_if_large
from formhunter.prequery import Decision
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.results.model import Finding, Probe, Record, ResultPage
from formhunter.results.reasons import Reason
from formhunter.results.records import find_records
from formhunter.sources.client import GLANCE, SourceClient

logger = logging.getLogger(__name__)

_T = TypeVar("_T")
Emit = Callable[[str, FormContext], Awaitable[FormItem]]

MAX_FORMS = 6
"""That one box may turn out to be, on one site."""
MAX_MISSES = 2
"""The pages on which a box may be tried without giving a source."""
MAX_MISSES_AT_ENTRANCES = 5

_MAY_BE_SENT_AGAIN = (Reason.IGNORES_QUERY, Reason.NO_RESULTS, Reason.UNRELATED_RESULTS)
_SEARCHES = ("deep_web", "site_search")
_TOO_MANY = (
    "The box at %s searches other records on each of %d pages, and is tried on no more."
    " To get those of a further page, give `formhunter add` the address of an answer from it."
)


@dataclass(frozen=True, slots=True)
class _Judged:
    """A box on one page, with a query and the titles that it found."""

    id: str
    place: str
    query: Query
    titles: frozenset[str]
    recipe: Recipe | None = None

    @classmethod
    def by_recipe(cls, identifier: str, place: str, recipe: Recipe) -> "_Judged":
        sample = recipe.samples[0]
        query = Query(sample.values, sample.words, recipe.query_field)
        return cls(identifier, place, query, frozenset(map(text_key, sample.titles)), recipe)


@dataclass
class _Box:
    """What is known of the forms that share one ID."""

    judged: dict[str, _Judged] = field(default_factory=dict)
    places: set[str] = field(default_factory=set)
    misses: int = 0


class LikeBoxes:
    """The self-addressed search boxes of one site.

    The first keeps the ID of its markup. One that finds other records gets the ID of its place.
    """

    def __init__(self, crawl: CrawlContext) -> None:
        self._crawl = crawl
        self._boxes: dict[str, _Box] = {}
        self._emitted: set[str] = set()

    def worth_trying(self, *, at_entrance: bool) -> set[str]:
        """The IDs of the boxes that are to be looked at on one more page."""
        most = MAX_MISSES_AT_ENTRANCES if at_entrance else MAX_MISSES
        boxes = self._boxes.items()
        return {key for key, box in boxes if box.misses < most and len(box.judged) < MAX_FORMS}

    async def emit(self, key: str, context: FormContext, emit: Emit) -> None:
        """Emit a form whose markup has the ID `key`, unless it proves to be one that has been."""
        form, ids = context.form, context.visit.forms.ids
        place = place_of(form)
        decision = None
        if self._crawl.may_probe and not context.is_rendered and is_self_addressed(form):
            decision = await run_in_thread_if_large([context.page], lambda: context.by_markup)
        if not (decision and decision.searchable) or key == id_at(context.page_id, place):
            if key not in self._boxes:
                await emit(key, context)
            return
        box = self._boxes.pop(key, None) or _Box(await self._stored(key, context))
        identifier = None
        if place not in box.places:
            identifier = await self._identify(key, box, context, decision)
            box.places.add(place)
            box.misses += len(box.places) > 1
        if identifier and identifier not in (self._emitted if identifier == key else ids):
            self._emitted.add(identifier)
            ids.add(identifier)
            item = await emit(identifier, context)
            if not (judged := _judged(identifier, item, context)):
                return  # it is no plain search here, so it is sent to no other page
            box.judged[identifier] = judged
            box.misses -= item.verdict == "deep_web" and len(box.places) > 1
            if len(box.judged) == MAX_FORMS:
                logger.warning(_TOO_MANY, place, MAX_FORMS)
        self._boxes[key] = box

    async def _stored(self, key: str, context: FormContext) -> dict[str, _Judged]:
        """The catalogue's sources for a box. Each keeps its ID, whichever a visit meets first."""
        found = {}
        for source in await self._look_up(_learned_sources, context.visit.site.name) or ():
            identifier, recipe = source.form_id or source.id, readable_recipe(source.recipe)
            place = place_of(context.form, source.action)
            if identifier == id_at(context.page_id, place):
                context.visit.forms.expected.add(identifier)
            elif identifier != key:
                continue
            if recipe and source.corrections.verdict in (None, "deep_web"):
                found[identifier] = _Judged.by_recipe(identifier, place, recipe)
        return found

    async def _identify(
        self, key: str, box: _Box, context: FormContext, decision: Decision
    ) -> str | None:
        """The ID of the form that a box is on this page. None if it shows no form of its own."""
        place, others = place_of(context.form), list(box.judged.values())
        own = id_at(context.page_id, place)
        forbidding = await self._look_up(Catalog.forbidding_entry, own)
        if forbidding or own in context.visit.forms.expected:
            return own
        if not others or (key in box.judged and box.judged[key].place == place):
            return key
        if await self._look_up(Catalog.verdict_given, own):
            return own
        if await self._look_up(Catalog.verdict_given, key) not in (None, "deep_web"):
            return key  # the user has said what it is, so it is not sent
        identifier = own if key in box.judged else key
        if context.visit.is_past_probe_budget:
            return identifier  # its line says so
        trial = _Trial(context, decision, ())
        with suppress(FetchError, LimitError):
            # One that has found nothing only supplies a query, if no other does.
            for other in [each for each in others if each.titles] or others[:1]:
                if (probe := await trial.ask(other.query)) is None:
                    break
                if other.titles and await trial.is_part_of(other, probe.result_page.records):
                    return other.id
            else:
                return identifier
        if trial.objection:
            context.objection = trial.objection
            return own  # so that the catalogue remembers it
        return None if box.places else identifier  # a visit reports the box at least once

    async def _look_up(self, read: Callable[[Catalog, str], _T], key: str) -> _T | None:
        with suppress(CatalogError):  # storing the form will report it
            if self._crawl.catalog:
                return await asyncio.to_thread(read, self._crawl.catalog, key)
        return None


class _Trial(Prober):
    """Sends a box the queries that like boxes have answered."""

    @property
    def objection(self) -> Finding | None:
        return self._objection

    async def ask(self, query: Query) -> Probe | None:
        """None if the page fails, ignores the query, or may have acted on it."""
        if asked := [each for each in self._probes if each.answer.query == query.words]:
            return asked[0]
        probe = await self._ask(query)
        if not await self._passes_first_test(query, probe) or probe.is_failure:
            return None
        return None if await self._read(self._is_unchanged, probe) else probe

    async def is_part_of(self, other: _Judged, found: Sequence[Record]) -> bool:
        """Whether the other box has the records that this one found or, if none, lists."""
        records = found or (await self._read(self._listed)).records
        unknown = [each.title for each in records if text_key(each.title) not in other.titles]
        if records and 2 * len(unknown) <= len(records):
            return True
        if other.recipe is None:
            return False
        client = SourceClient(self._session, other.recipe, is_trusted=True)
        with suppress(FetchError, StaleRecipeError, InputError):
            # With no records to seek, its own query shows whether it finds nothing either.
            values = other.recipe.values_for(unknown[0]) if unknown else other.query.values
            titles = _titles((await anext(client.walk(values, GLANCE))).records)
            return text_key(unknown[0]) in titles if unknown else not titles
        return len(unknown) < len(records)

    def _is_unchanged(self, probe: Probe) -> bool:
        page, found = probe.answer.page, probe.result_page
        if found.records:
            return _titles(found.records) == _titles(self._listed().records) and not found.total
        return page.visible_text == self._shown.visible_text

    def _listed(self) -> ResultPage:
        return find_records(self._shown)


def _judged(identifier: str, item: FormItem, context: FormContext) -> _Judged | None:
    """What a form's probes have shown, if they allow sending its like on other pages."""
    probe_set, decision, place = context.probe_set, context.decision, place_of(context.form)
    is_harmless = item.verdict in _SEARCHES or item.reason in _MAY_BE_SENT_AGAIN
    if not (probe_set and decision and is_harmless) or context.used_browser:
        return None
    if (query := QueryPlan(context.form, decision, probe_set.topics[0]).next([], [])) is None:
        return None
    if not (item.verdict in _SEARCHES and probe_set.fruitful):
        return _Judged(identifier, place, query, frozenset())
    recipe, probe = readable_recipe(item.recipe), probe_set.fruitful[0]
    if recipe:
        query = _Judged.by_recipe(identifier, place, recipe).query
    elif query.values[query.field] == query.words and (words := probe.answer.query):
        query = Query({**query.values, query.field: words}, words, query.field)
    return _Judged(identifier, place, query, _titles(probe_set.records), recipe)


def _learned_sources(catalog: Catalog, site: str) -> list[Source]:
    return catalog.sources_at(site, as_learned=True)


def _titles(records: Iterable[Record]) -> frozenset[str]:
    return frozenset(text_key(record.title) for record in records)
