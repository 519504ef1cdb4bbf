"""Probing a search that only a script can run, and learning how to do without the script."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from urllib.parse import unquote_plus

from pydantic import ValidationError

from formhunter.common.errors import LimitError
from formhunter.common.redaction import public_url
from formhunter.common.text import mentions
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.prober import Prober
from formhunter.filling.probes import Query
from formhunter.net.browser import open_tab
from formhunter.net.browser.driver import Driver
from formhunter.net.browser.model import Refusal
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.prequery.scripted import Handling
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.endpoints import Exchange, Observation, learn_endpoint
from formhunter.recipes.learning import RecipeInput, learn_recipe
from formhunter.recipes.model import BrowserRequest
from formhunter.results.model import Finding, Probe
from formhunter.results.reasons import Verdict
from formhunter.results.records import find_records, markup_page
from formhunter.results.records.documents import bare_json
from formhunter.results.verdict import unverified
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.topics import Topic

logger = logging.getLogger(__name__)


class BrowserProber(Prober):
    """A `Prober` that uses a browser tab in place of plain requests."""

    is_scripted = True

    def __init__(
        self,
        context: FormContext,
        handling: Handling,
        topics: Sequence[Topic],
    ) -> None:
        super().__init__(context, handling.decision, topics)
        self._form = handling.form
        self._observations: list[Observation] = []
        self._cookies: set[str] = set()
        self._has_paged = False
        self._refusal: Refusal | None = None
        """Why a query's requests did not leave, so that its empty page says nothing."""

    async def run(self) -> Finding:
        finding = await super().run()
        if finding.verdict in (Verdict.UNVERIFIED, Verdict.NOT_SEARCH) and self._refusal:
            evidence = {**finding.evidence, "failure": self._refusal.detail}
            return unverified(self._refusal.reason, **evidence)
        return finding

    async def learn(self, finding: Finding) -> tuple[Recipe | None, dict[str, object]]:
        context, probe_set = self._context, self._context.probe_set
        assert probe_set is not None
        topic = self._topic_of(finding)
        page_url = public_url(context.page.url)
        try:
            request = BrowserRequest(page_url=page_url, driver=self._driver.plan)
            queries = [query for query, _ in self._tried]
            recipe_input = RecipeInput(
                self._form, self._decision, request, probe_set, queries, topic
            )
            rendered, evidence = learn_recipe(recipe_input)
        except (LimitError, ValidationError) as error:
            logger.debug("No recipe can hold the search %s: %s", context.page_id, error)
            return None, {"check": "failed"}
        # The refined probes have truer titles than each had when it was read.
        observations = [
            replace(
                seen,
                titles=[record.title for record in probe.result_page.records],
                links={
                    record.title: record.url for record in probe.result_page.records if record.url
                },
            )
            for seen, probe in zip(self._observations, probe_set.probes, strict=True)
        ]
        secrets = self._cookies | context.secrets()
        if rendered:
            fields = sorted(rendered.fields, key=lambda field: field.name != rendered.query_field)
            plain, check = learn_endpoint(
                page_url, observations, topic, fields=fields, secrets=secrets
            )
        else:
            plain, check = learn_endpoint(page_url, observations, topic, secrets=secrets)
        if plain and await _works_without_browser(self._session, plain):
            return plain, check
        return rendered, {**evidence, "endpoint": check.get("endpoint", "needs_session")}

    async def paged_recipe(self, finding: Finding) -> tuple[Recipe, dict[str, object]] | None:
        """Like `learn`, for a source found over plain HTTP, if "load more" leads on from it."""
        if (await self.run()).verdict != Verdict.DEEP_WEB or not self._has_paged:
            return None
        recipe, evidence = await self.learn(finding)
        return (recipe, evidence) if recipe else None

    async def _send_queries(self) -> None:
        async with AsyncExitStack() as stack:
            self._tab = await stack.enter_async_context(
                open_tab(self._session, self._context.page.url)
            )
            plan = {"form": self._context.page_id}
            self._driver = Driver(self._tab, plan, self._session.classifier)
            handling = await self._driver.find()
            # By now its selects have the options that scripts load.
            self._form, self._decision = handling.form, handling.decision
            self._shown = await self._tab.snapshot()
            await super()._send_queries()
            self._cookies = {cookie["value"] for cookie in await self._tab.page.context.cookies()}

    def is_get(self) -> bool:
        """Whether the script's requests show, by their own responses, that they only read."""
        seen = self._observations[0]
        asking = [each for each in seen.exchanges if mentions(unquote_plus(each.url), seen.words)]
        posts = [each for each in seen.exchanges if each.method == "POST"]
        is_answered = not asking or any(
            _is_result_page(each) or not _is_data(each) for each in asking
        )
        return is_answered and all(map(_is_result_page, posts))

    async def _send(self, query: Query) -> Probe:
        start, refused = len(self._tab.exchanges), len(self._tab.refused)
        answer = await self._driver.ask(query.values, query.words)
        if len(self._tab.exchanges) == start and len(self._tab.refused) > refused:
            self._refusal = self._tab.refused[refused]
        probe = await self._probing(query).read(answer)
        if probe.kind == "database" and not self._has_paged:
            with suppress(FetchError):  # its request shows how the endpoint pages
                asked = len(self._tab.exchanges)
                has_moved = await self._driver.more() is not None
                self._has_paged = has_moved and len(self._tab.exchanges) > asked
        others = {name: v for name, v in self._driver.chosen.items() if name != query.field}
        exchanges = self._tab.exchanges[start:]
        self._observations.append(
            Observation(query.words, (), exchanges, values=others, is_control=query.is_control)
        )
        return probe


def may_page_by_script(recipe: Recipe | None, context: FormContext) -> bool:
    """Whether a form answers with HTML inside JSON, and has shown no way to a next page.

    A script inserts such an answer, and only that script knows how to ask for more.
    """
    if not (recipe and context.probe_set) or recipe.request.kind != "form" or recipe.paging.by:
        return False
    pages = (probe.answer.page for probe in context.probe_set.fruitful)
    return any(bare_json(page) is not None and markup_page(page) is not page for page in pages)


def _is_data(exchange: Exchange) -> bool:
    return (exchange.text or "").lstrip().startswith("{")


def _is_result_page(exchange: Exchange) -> bool:
    result_page = find_records(Page(exchange.url, exchange.text or ""))
    return bool(result_page.records) or result_page.says_empty or result_page.total == 0


async def _works_without_browser(session: Session, recipe: Recipe) -> bool:
    """Whether a sample is found again without the tab's cookies and headers, in one request."""
    sample = recipe.samples[0]
    with Session(session.crawler, session.allowed_hosts) as bare:
        bare.robots, bare.refusals = session.robots, session.refusals
        bare.max_requests = session.max_requests
        bare.requests = session.requests
        try:
            page = await anext(
                SourceClient(bare, recipe, is_trusted=True).pages(sample.values, GLANCE)
            )
        except (FetchError, StaleRecipeError):
            return False
        finally:
            session.requests = bare.requests
    return not {record.title for record in page.records}.isdisjoint(sample.titles)
