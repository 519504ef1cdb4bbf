"""A small visit to a site, in search of the forms of sources that must be learned again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from formhunter.catalog import Source
from formhunter.crawling.site_list import Site
from formhunter.crawling.succession import (
    CERTAIN,
    LIKELY,
    Candidate,
    current_form,
    pair_up,
    recipe_of,
)
from formhunter.crawling.visit import Visit
from formhunter.errors import LimitError
from formhunter.net.session import Session
from formhunter.policy.frontier import Stop
from formhunter.seeds import Seed
from formhunter.urls import origin_of, site_of

if TYPE_CHECKING:
    from formhunter.spiders.forms import FormsSpider


class RepairVisit(Visit):
    """Reads the sources' stored pages, then the home page and onward until it has them all."""

    def __init__(
        self,
        spider: "FormsSpider",
        session: Session,
        wanted: Sequence[Source],
        others: Sequence[Source],
    ) -> None:
        """`others` are the site's remaining sources, whose forms are left alone."""
        pages = [source.page_url for source in wanted]
        urls = dict.fromkeys([*pages, *(f"{origin_of(url)}/" for url in pages)])
        seeds = tuple(Seed(url, scheme_given=True) for url in urls)
        super().__init__(spider, Site(wanted[0].site, seeds), session)
        self.forms.ids.update(map(current_form, others))
        for source in others:
            self.declared.note_source(source.action, [field["name"] for field in source.fields])
        recipes = filter(None, map(recipe_of, wanted))
        self.known_words = [sample.words for recipe in recipes for sample in recipe.samples]
        self.wanted = list(wanted)
        self.found: dict[str, Candidate] = {}
        """By source ID."""
        self.unclaimed: list[Candidate] = []
        """The `deep_web` forms that stand for no known source."""

    async def run(self) -> None:
        await super().run()
        await self._claim(LIKELY)

    async def _read(self, stop: Stop) -> None:
        if site_of(stop.url) == self.site.name:
            await super()._read(stop)
            return
        # The site showed this page of another in a frame.
        answer = await self.session.get(stop.url)
        if answer.status == 200:
            with suppress(LimitError):
                await self._emit_forms(answer.page)

    async def is_done(self) -> bool:
        await self._claim(CERTAIN)
        return not self.wanted

    async def _claim(self, least: float) -> None:
        by_form = {candidate.line["id"]: candidate for candidate in self.unclaimed}
        self._take([(s, by_form[f]) for s in self.wanted if (f := current_form(s)) in by_form])
        self._take(await pair_up(self.wanted, self.unclaimed, least))

    def _take(self, pairs: Sequence[tuple[Source, Candidate]]) -> None:
        for source, candidate in pairs:
            self.found[source.id] = candidate
            self.wanted.remove(source)
            self.unclaimed.remove(candidate)
