"""The pages that show the catalogue: its databases, its forms, and one form."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response

from formhunter.catalog.model import readable_recipe
from formhunter.common.errors import InputError
from formhunter.correct.edit import Edited
from formhunter.results.model import Value
from formhunter.results.reasons import Verdict
from formhunter.web.backend import Backend
from formhunter.web.form_words import title_of
from formhunter.web.guard import Permit
from formhunter.web.listing import LEFT_OUT
from formhunter.web.pages import empty_page, page
from formhunter.web.parameters import PAGE_SIZE, PageRange, parameters
from formhunter.web.wording import in_words

_MOST_SITES_OFFERED = 1000
_VERDICTS = tuple(map(str, Verdict))


class CataloguePages:
    """The handlers of these pages."""

    def __init__(self, backend: Backend, permit: Permit) -> None:
        self._backend, self._permit = backend, permit

    async def catalogue(self, request: Request) -> Response:
        given = parameters(request, "topic", "show", "page")
        if (show := given.get("show")) not in (None, *LEFT_OUT):
            raise InputError(f"show takes {', '.join(LEFT_OUT)}, not {show}")
        listing = await self._backend.listing()
        if not (listing.counts or listing.left_out):
            return empty_page(self._backend.settings, "the catalogue has no source")
        if "topic" in given:
            topic: str | None = await self._backend.topic(given["topic"])
        else:
            topic = None if "topic" in request.query_params else next(iter(listing.counts), None)
        rows = await asyncio.to_thread(listing.rows, topic, show)
        paging = PageRange.of(given, len(rows))
        return page(
            "catalogue.html",
            listing=listing,
            topic=topic,
            show=show,
            rows=rows[paging.rows],
            paging=paging,
            **self._permit.shown(request),
        )

    async def forms(self, request: Request) -> Response:
        given = parameters(request, "site", "verdict", "page")
        site, verdict = given.get("site"), given.get("verdict")
        if verdict and verdict not in _VERDICTS:
            raise InputError(f"unknown verdict {verdict}; use {', '.join(_VERDICTS)}")
        catalog = await self._backend.catalog()
        counts = await asyncio.to_thread(catalog.verdict_counts, site)
        paging = PageRange.of(given, counts.get(verdict, 0) if verdict else sum(counts.values()))
        forms = await asyncio.to_thread(
            catalog.forms, site, verdict=verdict, limit=PAGE_SIZE, offset=paging.offset
        )
        sites = await asyncio.to_thread(catalog.site_names, _MOST_SITES_OFFERED + 1)
        choices = {each: f"{name} ({each})" if name else each for each, name in sites.items()}
        return page(
            "forms.html",
            forms=forms,
            counts=counts,
            paging=paging,
            site=site,
            sites=choices if len(choices) <= _MOST_SITES_OFFERED else None,
            verdict=verdict,
            verdicts=_VERDICTS,
        )

    async def form(self, request: Request) -> Response:
        found = await self._backend.form(request.path_params["id"])
        return page(
            "form.html",
            form=found.form,
            source=found.source,
            database=found.database,
            history=await self._backend.history(found.form.id),
            title=title_of(found),
            asked_id=request.path_params["id"],
            columns=_columns(found),
            topics=await self._backend.topic_choices(),
            verdicts={code: in_words(code, "verdict") for code in _VERDICTS},
            **self._permit.shown(request),
        )


def _columns(found: Edited) -> list[tuple[str, Value | None]]:
    """The present name of each column, with a value from the samples if they have one."""
    recipe = readable_recipe(found.source.recipe) if found.source else None
    records = [each for sample in recipe.samples for each in sample.records] if recipe else []
    values = {name: value for record in reversed(records) for name, value in record.items()}
    return [(name, values.get(learned)) for learned, name in found.columns.items() if name]
