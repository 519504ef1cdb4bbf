"""Submitting a search form with a few queries, and judging it by the responses."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ParamSpec, TypeVar

from pydantic import ValidationError

from formhunter.catalog import Catalog, CatalogError
from formhunter.catalog.model import CORRECTED, readable_recipe
from formhunter.common.errors import LimitError
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.probing import PROBE, PROBING, Probing
from formhunter.filling import QueryPlan, site_words
from formhunter.filling.probes import Query
from formhunter.forms import build_submission, is_token, target_of
from formhunter.forms.model import Form
from formhunter.net.answers import QUERY
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large
from formhunter.prequery import judge_form
from formhunter.prequery.gate.links import is_refused_on
from formhunter.prequery.judge import Decision
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import may_be_scripted
from formhunter.recipes import Recipe
from formhunter.recipes.evidence import ColumnEvidence, Question
from formhunter.recipes.learning import RecipeInput, column_evidence, learn_recipe
from formhunter.recipes.paging.controls import form_step
from formhunter.recipes.paging.scrolling import script_step
from formhunter.recipes.paging.steps import Position
from formhunter.recipes.requests import Renewal, learn_request
from formhunter.results import ProbeSet, judge_probes, record_pages_wanted, surface_sample
from formhunter.results.attributes import Known
from formhunter.results.failures import is_script_shell
from formhunter.results.first_probe import FirstProbe
from formhunter.results.model import Finding, Probe
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import compare
from formhunter.results.reasons import Reason, Verdict
from formhunter.results.records import find_records
from formhunter.results.terse_topic import topic_of_terse_records
from formhunter.results.topic import topic_of_probes
from formhunter.results.verdict import depends_on_surface, unverified
from formhunter.topics import Topic

logger = logging.getLogger(__name__)

HAS_RECORDS = frozenset({"site_pages", "site_listing", "many_domains", "unrelated_results"})
"""The reasons for another verdict that leave a recipe to be learned, should the user insist."""

# The target does not exist, which is more than not being able to find out.
_DEAD_TARGET = frozenset({"unknown_host", "connection_refused", "redirect_loop"})
_MAX_ERRORS = 2
_RECORD_PAGES = 2
_MAX_QUESTIONS = 3
_CODE = re.compile(r"(?=\D*\d)[\w-]{6,}")

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Prober:
    """Probes one form with plain requests, judges it, and learns its recipe."""

    is_scripted = False
    is_list = False

    def __init__(
        self,
        context: FormContext,
        decision: Decision,
        topics: Sequence[Topic],
        catalog: Catalog | None = None,
    ) -> None:
        """The first of `topics` supplies the queries; the records may be about any.

        The `catalog` is only read, for what other sources show of the same records.
        """
        self._catalog = catalog
        self._context = context
        self._visit = context.visit
        self._session = context.visit.session
        self._form = context.form
        self._shown = context.page
        self._decision = decision
        self._topics = topics
        self._has_tokens = _may_have_tokens(context.form)
        self._tried: list[tuple[Query, int]] = []
        self._probes: list[Probe] = []
        self._opened: list[Page] = []
        self._objection: Finding | None = None
        """What its first response showed, if that forbids sending it again."""

    async def run(self) -> Finding:
        """Sends the probes, and returns the verdict."""
        try:
            return await self._find()
        except LimitError as error:
            return unverified(Reason.PAST_LIMIT, failure=str(error))

    def overruled(self, finding: Finding) -> Finding:
        """The finding under the user's verdict `deep_web`, if there are records to learn from."""
        if finding.reason not in HAS_RECORDS or not (probe_set := self._context.probe_set):
            return finding
        keys = ("verdict", "reason", "confidence", "topic")
        evidence = {**finding.evidence, "overruled": {key: getattr(finding, key) for key in keys}}
        topic = topic_of_probes(probe_set)
        return Finding(Verdict.DEEP_WEB, CORRECTED, 1.0, topic, evidence=evidence)

    async def learn(self, finding: Finding) -> tuple[Recipe | None, dict[str, object]]:
        """The recipe of a form that `run` has found to be a source, and how its check went."""
        context, probe_set = self._context, self._context.probe_set
        assert probe_set is not None
        has_check = await self._ask_as_added(probe_set) or await self._send_further_probe(probe_set)
        renew: Renewal = "session" if _may_have_tokens(context.form) else "never"
        try:
            if has_check:
                probes = await self._compare([*probe_set.probes, self._probes[-1]])
                probe_set = replace(probe_set, probes=probes)
            request = learn_request(
                context.page_id,
                context.form,
                self._decision.submitter,
                "query" if self._has_tokens else renew,
                self._session.cookie_values(),
            )
            queries = [query for query, _ in self._tried[: len(probe_set.probes)]]
            topic = self._topic_of(finding)
            recipe_input = RecipeInput(
                context.form, self._decision, request, probe_set, queries, topic
            )
            with suppress(LimitError):  # a record page that is too large must not cost the recipe
                recipe_input = replace(recipe_input, evidence=await self._evidence(recipe_input))
            context.recipe_input = recipe_input
            return await self._read(learn_recipe, recipe_input)
        except (LimitError, ValidationError) as error:
            logger.debug("No recipe can hold the form %s: %s", context.page_id, error)
            return None, {"check": "failed"}

    def is_left_to_script(self) -> bool:
        """Whether the server sent one page whatever the query, which a script may then act on."""
        if len(self._probes) < 2 or len({probe.answer.page.text for probe in self._probes}) > 1:
            return False
        answer, page = self._probes[0].answer, self._context.page
        if answer.page.text == page.text:
            return may_be_scripted(self._form, page)
        if answer.status != 200 or any(p.result_page.total == 0 for p in self._probes):
            return False
        return is_script_shell(answer, outline_of(answer.page))

    def is_get(self) -> bool:
        """Whether the form is sent by GET, which should change nothing."""
        return target_of(self._form, self._decision.submitter)[0] == "GET"

    async def _find(self) -> Finding:
        failure = None
        try:
            await self._send_queries()
        except FetchError as error:
            failure = error
        except LimitError as error:
            failure = FetchError("past_limit", str(error))
        if self._objection:
            judged = await self._judge()
            return replace(
                self._objection, evidence={**judged.evidence, **self._objection.evidence}
            )
        if failure is None:
            return await self._judge()
        if not self._probes:
            evidence: dict[str, object] = {"failure": failure.detail}
            if failure.reason in _DEAD_TARGET and not self._targets_own_server():
                return Finding(Verdict.BROKEN, failure.reason, 0.8, evidence=evidence)
            return unverified(failure.reason, **evidence)
        finding = await self._judge()
        evidence = {**finding.evidence, "failure": failure.detail}
        if finding.verdict == Verdict.DEEP_WEB or self._answered() >= 2:
            return replace(finding, evidence=evidence)
        return unverified(failure.reason, **evidence)

    async def _ask_as_added(self, probe_set: ProbeSet) -> bool:
        """Sends a sample of an added source too, which shows if the two are one database."""
        if self._catalog is None or self._form.template or not probe_set.fruitful:
            return False
        first = next(q for q, _ in self._tried if q.words == probe_set.fruitful[0].answer.query)
        if not any(each.name == first.field and each.is_text_box for each in self._form.controls):
            return False
        with suppress(CatalogError, FetchError, LimitError):
            for source in await asyncio.to_thread(self._catalog.sources_at, self._visit.site.name):
                evidence = await asyncio.to_thread(self._catalog.evidence, source.id)
                recipe = readable_recipe(source.recipe) if "added" in evidence else None
                word = recipe.samples[0].words if recipe else ""
                if word and all(query.words != word for query, _ in self._tried):
                    query = Query({**first.values, first.field: word}, word, first.field)
                    return bool((await self._ask(query)).result_page.records)
        return False

    async def _send_further_probe(self, probe_set: ProbeSet) -> bool:
        """Sends one more probe if the recipe needs it. Returns whether it is to be learned from.

        If only one query has found records, another must check the recipe. If no list had a count
        or a next page, a broader query may show how the source pages.
        """
        fruitful = probe_set.fruitful
        if self.is_list or not fruitful:
            return False
        if len(fruitful) > 1 and await self._read(any, map(self._shows_extent, fruitful)):
            return False
        first = next(query for query, _ in self._tried if query.words == fruitful[0].answer.query)
        asked = {query.words for query, _ in self._tried}
        titles = [record.title for each in fruitful for record in each.result_page.records]
        found = await self._read(site_words, titles)
        word = next((word for word in found if word not in asked), None)
        if word is None or first.values[first.field] != first.words:
            return False
        if not any(each.name == first.field and each.is_text_box for each in self._form.controls):
            return False
        try:
            probe = await self._ask(Query({**first.values, first.field: word}, word, first.field))
        except (FetchError, LimitError):
            return False
        longest = max(len(each.result_page.records) for each in fruitful)
        return len(fruitful) == 1 or len(probe.result_page.records) > longest

    async def _evidence(self, recipe_input: RecipeInput) -> ColumnEvidence | None:
        """What names the columns. Requests are spent only while a column is unnamed."""
        evidence, topic = await self._read(column_evidence, recipe_input), recipe_input.topic
        if evidence is None or topic is None:
            return None
        pages = list(recipe_input.probe_set.record_pages)
        if not await self._read(evidence.has_unnamed_column):
            return await self._read(evidence.with_known, pages, {})
        elsewhere = await self._recall(topic)
        rest = await self._read(evidence.with_known, pages, elsewhere)
        if not pages and await self._read(rest.has_unnamed_column):
            site = site_of(self._probes[0].answer.page.url)
            links = [url for url in rest.record_links() if site_of(url) == site]
            pages = [page for url in links[:_RECORD_PAGES] if (page := await self._open(url))]
            rest = await self._read(evidence.with_known, pages, elsewhere) if pages else rest
        if await self._read(rest.has_unnamed_column):
            return rest.proven_by(await self._ask_fields(rest))
        return rest

    async def _ask_fields(self, evidence: ColumnEvidence) -> list[Question]:
        """Types values of the unnamed columns into fields. Returns the questions that name one."""
        proven: list[Question] = []
        left = _MAX_QUESTIONS
        with suppress(FetchError, LimitError):
            for question in evidence.questions():
                if any(
                    each.field is question.field or each.place == question.place for each in proven
                ):
                    continue
                probe = await self._send(question.query)
                if question.is_echoed_by(probe):
                    if await self._finds_any(question.controls):
                        break
                    proven.append(question)
                left -= 1
                if not left or probe.is_failure:
                    break
        return proven

    async def _finds_any(self, queries: Sequence[Query]) -> bool:
        """Whether one of the queries finds a record, or may have."""
        for query in queries:
            probe = await self._send(query)
            if probe.is_failure or probe.result_page.records:
                return True
        return False

    async def _recall(self, topic: Topic) -> Known:
        """What the catalogue knows of records on `topic`."""
        with suppress(CatalogError):  # storing the form will report it
            if self._catalog:
                site = self._visit.site.name
                return await asyncio.to_thread(self._catalog.sampled_records, topic.name, site)
        return {}

    def _shows_extent(self, probe: Probe) -> bool:
        """Whether a probe's response states a count, or offers a next page."""
        result_page = probe.result_page
        at = Position(probe.answer, result_page, 1, len(result_page.records))
        if result_page.is_record_page:
            return False
        return bool(result_page.total or result_page.next_url) or bool(
            script_step(at, self._decision.usable)
            or form_step(at, self._form.action, self._decision.usable)
        )

    async def _send_queries(self) -> None:
        pages = [*dict.fromkeys(filter(None, (self._shown, self._visit.home)))]
        words = await run_in_thread_if_large(pages, self._site_words, pages)
        plan = QueryPlan(self._form, self._decision, self._topics[0])
        while query := await self._read(plan.next, self._tried, words):
            probe = await self._ask(query)
            if len(self._probes) == 1 and not await self._passes_first_test(query, probe):
                return
            if await self._read(self._is_pointless_to_go_on):
                return
            if probe.result_page.records and not query.is_control:
                titles = [record.title for record in probe.result_page.records]
                found = await self._read(site_words, titles)
                words = list(dict.fromkeys([*found[:5], *words]))

    async def _passes_first_test(self, query: Query, probe: Probe) -> bool:
        if probe.is_failure:
            # Nothing acts at a missing address, and some searches send 404 for no records.
            answer = probe.answer
            return answer.status in (404, 410) and answer.request_url in (None, answer.page.url)
        is_typed = any(c.name == query.field and c.is_text_box for c in self._form.controls)
        test = FirstProbe(probe, self._shown, self.is_get(), is_typed, self.is_scripted)
        self._objection = await self._read(test.objection)
        return self._objection is None

    def _site_words(self, pages: Sequence[Page]) -> list[str]:
        """Words to ask for where the topic's find nothing. Listed titles come early."""
        titles: list[str] = []
        for page in pages:
            with suppress(LimitError):
                titles += [record.title for record in find_records(page).records]
        texts = [page.visible_text for page in pages]
        known = self._visit.known_words
        return list(dict.fromkeys([*known, *site_words(titles)[:5], *site_words(texts)]))

    async def _ask(self, query: Query) -> Probe:
        probe = await self._send(query)
        self._probes.append(probe)
        self._tried.append((query, len(probe.result_page.records)))
        return probe

    def _topic_of(self, finding: Finding) -> Topic | None:
        return next((each for each in self._topics if each.name == finding.topic), None)

    async def _send(self, query: Query) -> Probe:
        form, decision = await self._fresh_form()
        response = await self._session.submit(
            build_submission(form, query.values, decision.submitter),
            referer=form.page_url,
            meta={QUERY: query.words, PROBING: self._probing(query)},
        )
        probe: Probe = response.meta[PROBE]
        return probe

    def _probing(self, query: Query) -> Probing:
        return Probing(query.is_control, self._pages(), self._topics)

    async def _fresh_form(self) -> tuple[Form, Decision]:
        """The form with tokens that no request has spent, passed by the gate again."""
        context, site = self._context, self._visit.site.name
        if self._session.requests == context.requests_before or not self._has_tokens:
            return context.form, self._decision
        answer = await self._session.get(context.page.url, stay_on=site_of(context.page.url))
        classifier = self._session.classifier
        page = answer.page
        forms = await run_in_thread_if_large([page], distinct_forms, site, page, classifier)
        form = forms.get(context.page_id)
        decision = form and judge_form(form, classifier)
        if not (
            form and decision and decision.searchable and decision.usable >= self._decision.usable
        ):
            raise FetchError("form_vanished", "the form is no longer on its page")
        if self._probes and _state(form) == _state(context.form):
            self._has_tokens = False  # a query has not spent them, so they last for the session
        return form, decision

    async def _judge(self) -> Finding:
        form = self._form
        labels = [c.label for c in form.controls if c.label and c.name in self._decision.usable]
        probes = await self._compare(self._probes)
        probe_set = ProbeSet(self._shown, labels, probes, self._topics, is_list=self.is_list)
        first = await self._read(judge_probes, probe_set)
        wanted = await self._read(record_pages_wanted, probe_set, first)
        pages = [page for url in wanted if (page := await self._open(url))]
        probe_set = replace(probe_set, record_pages=pages)
        sample = await self._read(surface_sample, probe_set)
        may_guess = await self._read(depends_on_surface, probe_set)
        surface = await self._visit.surface.among(sample, may_guess=may_guess)
        probe_set = self._context.probe_set = replace(probe_set, surface=surface)
        if not probe_set.fruitful:
            return first
        finding = await self._read(judge_probes, probe_set, None if pages else first.topic)
        if finding.verdict != Verdict.DEEP_WEB or finding.topic:
            return finding
        elsewhere = {topic.name: await self._recall(topic) for topic in self._topics}
        topic = await self._read(topic_of_terse_records, probe_set, elsewhere)
        return replace(finding, topic=topic)

    async def _compare(self, probes: Sequence[Probe]) -> tuple[Probe, ...]:
        return await self._read(compare, probes, self._topics)

    async def _read(self, work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """The result of `work`, which may read any page that the probing has seen."""
        pages = [self._shown, *self._pages(), *self._opened]
        return await run_in_thread_if_large(pages, work, *args, **kwargs)

    def _pages(self) -> list[Page]:
        return [probe.answer.page for probe in self._probes]

    async def _open(self, url: str) -> Page | None:
        if await self._read(any, (is_refused_on(page, url) for page in self._pages())):
            return None
        try:
            referer = self._probes[0].answer.page.url
            answer = await self._session.get(url, referer=referer, stay_on=site_of(url))
        except FetchError:
            return None
        self._opened.append(answer.page)
        return answer.page if answer.status == 200 else None

    def _answered(self) -> int:
        return sum(
            bool(probe.result_page.records) for probe in self._probes if not probe.is_control
        )

    def _is_pointless_to_go_on(self) -> bool:
        kinds = [probe.kind for probe in self._probes]
        if self.is_left_to_script():
            return True
        return kinds[-1] == "login_wall" or kinds[-_MAX_ERRORS:] == ["error"] * _MAX_ERRORS

    def _targets_own_server(self) -> bool:
        """Whether the form's own server is its target, so that a failure is only an outage."""
        form = self._context.form
        return origin_of(form.action) == origin_of(form.page_url)


def _may_have_tokens(form: Form) -> bool:
    hidden = [control for control in form.controls if control.type == "hidden" and control.value]
    if form.method == "POST":
        return bool(hidden) or "?" in form.action
    return any(is_token(control) or _CODE.fullmatch(control.value) for control in hidden)


def _state(form: Form) -> tuple[object, ...]:
    return form.action, *((c.name, c.value) for c in form.controls if c.type == "hidden")
