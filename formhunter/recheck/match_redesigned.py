"""Recognising a source behind a form that may have been redesigned, by its known records."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from propcache import cached_property

from formhunter.catalog import Source
from formhunter.catalog.model import readable_recipe
from formhunter.common.errors import InputError, LimitError
from formhunter.common.redaction import conceal
from formhunter.common.text import text_key
from formhunter.crawl.form_context import FormContext
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.prequery.page_forms import distinct_forms
from formhunter.recheck.changes import named_columns, with_lost_columns_of, with_meanings_of
from formhunter.recheck.check import RECORDS_GONE, CheckResult, check
from formhunter.recheck.known_records import (
    ENOUGH,
    KnownRecord,
    are_echoes,
    have_known_organisations,
    known_records,
    share_found,
)
from formhunter.recipes import Recipe, Sample, StaleRecipeError
from formhunter.recipes.learning import learn_recipe
from formhunter.recipes.result_page import annotated
from formhunter.results.model import Record
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.topics import Topic

CERTAIN = 0.9
LIKELY = 0.6
"""Shares of a source's known records that another form must find to be taken for it."""

_PAGES_READ = 3
_TITLES_ASKED = 5
_TELLING_SAMPLE = 3
"""So many records of one sample are a sign by themselves."""


def current_form(source: Source) -> str:
    return source.form_id or source.id


def recipe_of(source: Source) -> Recipe | None:
    return readable_recipe(source.recipe)


async def has_lost_its_form(session: Session, source: Source) -> bool:
    recipe = recipe_of(source)
    form_id = current_form(source)
    if recipe:
        if recipe.request.kind != "form":
            return False
        form_id = recipe.request.form_id
    try:
        answer = await session.get(source.page_url)
        if answer.status >= 300:
            return answer.status in (404, 410)
        return form_id not in distinct_forms(source.site, answer.page, session.classifier)
    except (FetchError, LimitError):
        return False


class JudgedForm:
    """A form that has been judged, and may stand for a source of the catalogue."""

    def __init__(self, line: Mapping[str, Any], context: FormContext) -> None:
        self.line = line
        self._context = context
        self.recipe = readable_recipe(line["recipe"])
        session = context.visit.session
        self._client = SourceClient(session, self.recipe, is_trusted=True) if self.recipe else None
        self._asked: set[str] = set()
        self._by_title: dict[str, Sequence[Record]] = {}
        self._failure: FetchError | None = None

    @cached_property
    def _answers(self) -> dict[str, Sequence[Record]]:
        probe_set = self._context.probe_set
        return {
            probe.answer.query or "": (
                annotated(self.recipe, probe.answer.page, probe.result_page, probe.answer.time)
                if self.recipe
                else probe.result_page.records
            )
            for probe in (probe_set.fruitful if probe_set else ())
        }

    @cached_property
    def _records(self) -> list[Record]:
        return [record for records in self._answers.values() for record in records]

    @property
    def only_echoes(self) -> bool:
        """Whether it gives the same records for any query, with the query's words put in."""
        return are_echoes(self._answers)

    async def fault_as(self, source: Source) -> CheckResult | None:
        """Why the source's own form can no longer be taken for it, or None if it can."""
        old = recipe_of(source)
        if old is None or await self.likeness(source, ENOUGH) >= ENOUGH:
            return None
        with suppress(InputError):
            if (await check(self._context.visit.session, source, old)).recipe:
                return None  # only its records have changed
        if failure := self._failure:
            return CheckResult("down", failure.reason, failure.detail)
        return RECORDS_GONE

    def may_succeed(self, source: Source) -> bool:
        """Whether it looks like the source with all its records replaced, as a job board's are."""
        old = recipe_of(source)
        is_on_topic = self.line["topic"] == source.topic
        return bool(old and is_on_topic and have_known_organisations(old, self._records))

    async def likeness(self, source: Source, least: float) -> float:
        """The share of the source's known records that this form finds.

        Doubtful signs count for `LIKELY` at most, and are sought only if `least` calls for them.
        """
        if (old := recipe_of(source)) is None:
            # The source's address was stored redacted.
            place = conceal(self.line["page_url"], self._context.secrets()), self.line["topic"]
            return LIKELY if place == (source.page_url, source.topic) else 0
        samples = [(sample, known_records(old, sample)) for sample in old.samples]
        known = [each for _, records in samples for each in records]
        # Forms that compete for a source are ranked by their shares, so each is asked in full.
        enough = least if least < LIKELY else 1
        for sample, records in samples:
            is_missing = share_found(records, self._records) < 1 and sample.words not in self._asked
            if is_missing and share_found(known, self._records) < enough:
                self._asked.add(sample.words)
                await self._ask(old, sample, records)
        share = share_found(known, self._records)
        if share >= least or least > LIKELY:
            return share
        # A recheck renews one sample, so the records of the others may be long gone.
        telling = (records for _, records in samples if len(records) >= _TELLING_SAMPLE)
        if any(share_found(records, self._records) > LIKELY for records in telling):
            return LIKELY
        return max(share, min(await self._share_found_by_title(known), LIKELY))

    def shared_labels(self, source: Source) -> float:
        old, new = _labels(source.fields), _labels(self.line["fields"])
        return len(old & new) / (len(old | new) or 1) - abs(len(old) - len(new)) / 10

    def as_source(self, source: Source, topics: Sequence[Topic]) -> dict[str, Any]:
        """Its line for the catalogue. `topics` are those whose packs are at hand."""
        line = {**self.line, "id": source.id, "form_id": self.line["id"]}
        if line["verdict"] != "deep_web":
            return line
        old = recipe_of(source)
        pack = next((topic for topic in topics if topic.name == source.topic), None)
        is_redesign = self.line["id"] != current_form(source)
        keeps_topic = source.topic and (is_redesign or not pack or not line["topic"])
        if keeps_topic and line["topic"] != source.topic:
            line.update(topic=source.topic, recipe=self._recipe_for(pack, old))
        if old and line["topic"] == source.topic and (new := readable_recipe(line["recipe"])):
            line["recipe"] = with_lost_columns_of(old, new).to_json()
        return line

    def on_its_own(self, sources: Sequence[Source]) -> dict[str, Any]:
        """Its line, under another ID if a source has kept this one from before a redesign."""
        identifier = self.line["id"]
        while any(source.id == identifier for source in sources):
            identifier = hashlib.sha256(identifier.encode()).hexdigest()[: len(identifier)]
        return {**self.line, "id": identifier, "form_id": self.line["id"]}

    def _recipe_for(self, pack: Topic | None, old: Recipe | None) -> object:
        """Its recipe, learned anew for a topic that its answers did not show by themselves."""
        recipe_input = self._context.recipe_input
        if (
            recipe_input is None
            or recipe_input.request.kind != (self.recipe or recipe_input).request.kind
        ):
            return self.line["recipe"]
        if pack:
            probe_set = replace(recipe_input.probe_set, topics=[pack])
            recipe, _ = learn_recipe(replace(recipe_input, probe_set=probe_set, topic=pack))
        else:
            columns = named_columns(old) if old else ()
            recipe, _ = learn_recipe(replace(recipe_input, topic=None, columns=columns))
            recipe = with_meanings_of(old, recipe) if old and recipe else recipe
        return conceal(recipe.to_json(), self._context.secrets()) if recipe else self.line["recipe"]

    async def _ask(self, old: Recipe, sample: Sample, known: Sequence[KnownRecord]) -> None:
        if self._client is None:
            return
        new = self._client.recipe
        meanings = [f.meaning for f in old.fields if sample.values.get(f.name) == sample.words]
        box = next((f for f in new.fields if f.is_text_box and f.meaning in meanings), None)
        try:
            values = {box.name: sample.words} if box else new.values_for(sample.words)
            walk = self._client.walk(values, GLANCE)
            for _ in range(_PAGES_READ):
                page = await anext(walk, None)
                self._records.extend(page.records if page else ())
                if page is None or share_found(known, self._records) == 1:
                    return
        except FetchError as error:
            self._failure = error
        except (StaleRecipeError, InputError):
            pass

    async def _share_found_by_title(self, known: Sequence[KnownRecord]) -> float:
        """The share of a few records that their titles find: a new order may bury them in lists."""
        client = self._client
        if client is None or self._failure or self.only_echoes:
            return 0
        asked = known[:: max(len(known) // _TITLES_ASKED, 1)][:_TITLES_ASKED]
        for title in (each.title for each in asked if each.title not in self._by_title):
            self._by_title[title] = ()
            with suppress(FetchError, StaleRecipeError, InputError):
                page = await anext(client.walk(client.recipe.values_for(title), GLANCE))
                self._by_title[title] = page.records
        found = sum(each.is_found_by_title(self._by_title[each.title]) for each in asked)
        return found / (len(asked) or 1)


async def pair_up(
    sources: Sequence[Source], candidates: Sequence[JudgedForm], least: float
) -> list[tuple[Source, JudgedForm]]:
    """Pairs of a source and the form that replaces it, best first, each at most once.

    Labels tell apart two forms of one database.
    """
    scored = [
        (likeness + candidate.shared_labels(source) / 5, source, candidate)
        for source in sources
        for candidate in candidates
        if (likeness := await candidate.likeness(source, least)) >= least
    ]
    pairs: list[tuple[Source, JudgedForm]] = []
    for _, source, candidate in sorted(scored, key=lambda each: -each[0]):
        if all(source is not old and candidate is not new for old, new in pairs):
            pairs.append((source, candidate))
    return pairs


def _labels(fields: Sequence[Mapping[str, Any]]) -> set[str]:
    return {text_key(each["label"] or each["name"]) for each in fields if each["type"] != "hidden"}
