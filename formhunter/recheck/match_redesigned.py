"""Recognising a source behind a redesigned form, by the titles that its samples found."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from formhunter.catalog import Source
from formhunter.common.errors import InputError, LimitError
from formhunter.common.redaction import conceal
from formhunter.common.text import text_key
from formhunter.crawl.form_context import FormContext
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.prequery.page_forms import distinct_forms
from formhunter.recheck.changes import named_columns, with_meanings_of
from formhunter.recipes import Recipe, Sample, StaleRecipeError
from formhunter.recipes.learning import learn_recipe
from formhunter.sources.client import SourceClient
from formhunter.topics import Topic

CERTAIN = 0.9
LIKELY = 0.6
"""Shares of a source's sample titles that a form must find to be taken for it."""

_SAMPLES_ASKED = 3
_PAGES_READ = 3


def current_form(source: Source) -> str:
    return source.form_id or source.id


def recipe_of(source: Source) -> Recipe | None:
    return _readable(source.recipe)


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
        self.recipe = _readable(line["recipe"])
        self._client = SourceClient(context.visit.session, self.recipe) if self.recipe else None
        probes = context.probe_set.fruitful if context.probe_set else ()
        self._titles = {text_key(r.title) for probe in probes for r in probe.result_page.records}
        self._asked: set[str] = set()

    async def likeness(self, source: Source) -> float:
        """The share of the source's sample titles that this form finds."""
        if (old := recipe_of(source)) is None:
            # The source's address was stored redacted.
            place = conceal(self.line["page_url"], self._context.secrets()), self.line["topic"]
            return LIKELY if place == (source.page_url, source.topic) else 0
        for sample in old.samples[:_SAMPLES_ASKED]:
            if sample.words not in self._asked and not self._has_found(sample):
                self._asked.add(sample.words)
                await self._ask(old, sample)
        return self._share_found(old)

    def shared_labels(self, source: Source) -> float:
        old, new = _labels(source.fields), _labels(self.line["fields"])
        return len(old & new) / (len(old | new) or 1) - abs(len(old) - len(new)) / 10

    def as_source(self, source: Source, topics: Sequence[Topic]) -> dict[str, Any]:
        """Its line for the catalogue. `topics` are those whose packs are at hand."""
        line = {**self.line, "id": source.id, "form_id": self.line["id"]}
        if line["verdict"] != "deep_web" or source.topic is None:
            return line
        pack = next((topic for topic in topics if topic.name == source.topic), None)
        is_redesign = self.line["id"] != current_form(source)
        if line["topic"] != source.topic and (is_redesign or not pack or not line["topic"]):
            line.update(topic=source.topic, recipe=self._recipe_for(pack, recipe_of(source)))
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

    def _share_found(self, old: Recipe) -> float:
        titles = {text_key(t) for sample in old.samples[:_SAMPLES_ASKED] for t in sample.titles}
        return len(titles & self._titles) / (len(titles) or 1)

    def _has_found(self, sample: Sample) -> bool:
        return self._titles.issuperset(map(text_key, sample.titles))

    async def _ask(self, old: Recipe, sample: Sample) -> None:
        if self._client is None:
            return
        new = self._client.recipe
        meanings = [f.meaning for f in old.fields if sample.values.get(f.name) == sample.words]
        box = next((f for f in new.fields if f.is_text_box and f.meaning in meanings), None)
        with suppress(FetchError, StaleRecipeError, InputError):
            values = {box.name: sample.words} if box else new.values_for(sample.words)
            pages_read = 0
            async for page in self._client.pages(values):
                self._titles.update(text_key(record.title) for record in page.records)
                pages_read += 1
                if pages_read == _PAGES_READ or self._has_found(sample):
                    return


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
        if (likeness := await candidate.likeness(source)) >= least
    ]
    pairs: list[tuple[Source, JudgedForm]] = []
    for _, source, candidate in sorted(scored, key=lambda each: -each[0]):
        if all(source is not old and candidate is not new for old, new in pairs):
            pairs.append((source, candidate))
    return pairs


def _readable(recipe: Mapping[str, Any] | None) -> Recipe | None:
    with suppress(InputError):
        return Recipe.from_json(recipe or {})
    return None


def _labels(fields: Sequence[Mapping[str, Any]]) -> set[str]:
    return {text_key(each["label"] or each["name"]) for each in fields if each["type"] != "hidden"}
