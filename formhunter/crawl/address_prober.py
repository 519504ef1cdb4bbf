"""Probing an address that has no form: that of an answer with its words, or of a list."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from formhunter.catalog import Catalog
from formhunter.common.redaction import conceal, public_action
from formhunter.common.text import mentions
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.addresses import Address
from formhunter.crawl.form_context import FormContext, VisitState
from formhunter.crawl.frontier import Frontier
from formhunter.crawl.naming import about_source
from formhunter.crawl.prober import Prober
from formhunter.crawl.probing import PROBE, PROBING
from formhunter.crawl.seen_forms import SeenForms
from formhunter.crawl.site_list import Site, SiteReport
from formhunter.crawl.surface import SurfaceIndex
from formhunter.filling import field_meanings, site_words
from formhunter.filling.controls import nonsense
from formhunter.filling.probes import Query
from formhunter.forms import form_id
from formhunter.items import FormItem
from formhunter.net.answers import QUERY
from formhunter.net.session import STAY_ON, Session
from formhunter.page import Page
from formhunter.prequery import Decision
from formhunter.prequery.describe import describe_fields
from formhunter.recipes import Recipe
from formhunter.recipes.requests import endpoint_submission, template_request
from formhunter.results.model import Probe
from formhunter.results.reasons import Verdict
from formhunter.topics import Topic

_FURTHER_WORDS = 3


class AddressProber(Prober):
    """Probes one address, judges it, and learns its recipe."""

    def __init__(
        self, session: Session, address: Address, topics: Sequence[Topic], catalog: Catalog
    ) -> None:
        self._address, self.is_list = address, not address.words
        site, form = site_of(address.url), address.form
        visit = VisitState(
            Site(site, ()),
            session,
            SiteReport(site),
            SeenForms(site, session.classifier),
            SurfaceIndex(session, Frontier(site, None, 0, 0)),
            wants_browser=False,
        )
        parts = urlsplit(form.template)
        identifier = form_id(site, form, [("added", parts.path), *sorted(parse_qsl(parts.query))])
        self._box = form.controls[0].name if form.controls else ""
        # The user has said that it is a search, and the gate has passed its address.
        decision = Decision(True, "search", "search_form", 1, self._box, frozenset({self._box}))
        blank = Page(address.url, "")
        self.context = FormContext(identifier, form, blank, visit, 0, decision=decision)
        super().__init__(self.context, decision, topics, catalog)

    async def line(self, topic: str | None = None, *, is_wanted: bool = False) -> dict[str, Any]:
        """Its line for the catalogue. `topic` stands in for the one that its records show.

        It `is_wanted` if the user has given it the verdict `deep_web`.
        """
        finding, form = await self.run(), self._form
        if is_wanted:
            finding = self.overruled(finding)
        item = FormItem(
            self.context.page_id,
            self._visit.site.name,
            form.page_url,
            public_action(form.action),
            "GET",
            finding.verdict,
            finding.reason,
            round(finding.confidence, 3),
            topic or finding.topic,
            evidence={
                **finding.evidence,
                "added": {"url": self._address.url, "words": self._address.words},
            },
        )
        if finding.verdict == Verdict.DEEP_WEB:
            finding = replace(finding, topic=item.topic)
            meanings = field_meanings(
                form, self._decision, self._topic_of(finding) or self._topics[0]
            )
            item.fields = describe_fields(form, meanings)
            recipe, item.evidence["recipe"] = await self.learn(finding)
            item.recipe = recipe.to_json() if recipe else None
            item.evidence["source"] = await self._about(recipe)
        line: dict[str, Any] = conceal(asdict(item), self.context.secrets())
        return line

    async def _about(self, recipe: Recipe | None) -> dict[str, Any]:
        """Its name and size. Data has no title, so the site's home page is read too."""
        home = f"{origin_of(self._address.url)}/"
        self._visit.home = await self._open(home)
        if self.is_list:
            self.context.page = self._probes[0].answer.page
        return about_source(self.context, recipe)

    async def _send_queries(self) -> None:
        """The user's words, nonsense, and then words of the records. A list is only fetched."""
        query = self._query(self._address.words)
        first = await self._ask(query)
        if self.is_list or not await self._passes_first_test(query, first):
            return
        word = nonsense(self._form.controls[0], is_isbn=False, is_figure=query.words.isdecimal())
        await self._ask(self._query(word, is_control=True))
        titles = [record.title for record in first.result_page.records]
        others = [word for word in site_words(titles) if not mentions(query.words, word)]
        for word in others[:_FURTHER_WORDS]:
            if self._answered() < _FURTHER_WORDS and not self._is_pointless_to_go_on():
                await self._ask(self._query(word))
        if self._answered() < _FURTHER_WORDS and not self._is_pointless_to_go_on():
            await super()._send_queries()

    def _query(self, words: str, *, is_control: bool = False) -> Query:
        return Query({self._box: words} if words else {}, words, self._box, is_control)

    async def _send(self, query: Query) -> Probe:
        request = template_request(self._form, ())
        meta = {QUERY: query.words or None, PROBING: self._probing(query)}
        response = await self._session.submit(
            endpoint_submission(request, query.values),
            referer=request.page_url,
            meta={**meta, STAY_ON: self._visit.site.name},
        )
        probe: Probe = response.meta[PROBE]
        return probe
