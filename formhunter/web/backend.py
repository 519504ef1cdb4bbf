"""What the pages and the API ask of the catalogue and the sources. No read is on the event loop."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, Self

from scrapy.crawler import Crawler
from starlette.exceptions import HTTPException

from formhunter.catalog import Catalog, CatalogError
from formhunter.catalog.model import VerdictEntry
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.correct.edit import Edited, find
from formhunter.demo.hosting import practice_site_at
from formhunter.search.kept import KeptSearches
from formhunter.search.model import SearchResult
from formhunter.search.run import Searcher
from formhunter.search.schema import Schema
from formhunter.search.service import SearchService
from formhunter.sources.pool import ClientPool
from formhunter.topics import known_topics
from formhunter.web.listing import Listing


class StoppedError(InputError):
    """The server is stopping, so a search cannot go on."""


class Backend:
    """The catalogue and its searcher. Opened at first use, so a crawl may create it later."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._service = SearchService(ClientPool(crawler, practice_site_at))
        self.settings = self._service.settings
        self.kept = KeptSearches()
        self._service.callback(self.kept.close)
        self._listing = asyncio.Lock()
        self._listed: tuple[object, Listing] | None = None
        self._stopping: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._service.close()

    def stop_searches(self) -> None:
        self._stopping.set_result(None)

    async def catalog(self) -> Catalog:
        return (await self._open())[0]

    async def topic_counts(self) -> dict[str | None, int]:
        return await asyncio.to_thread((await self.catalog()).topic_counts)

    async def topic(self, wanted: str) -> str:
        """A topic's stored name. It is never read as a path, which would expose local files."""
        names = await asyncio.to_thread((await self.catalog()).topics)
        for name in names:
            if fold(name) == fold(wanted.strip()):
                return name
        problem = f"no source is on the topic {wanted}" if wanted else "name a topic"
        raise HTTPException(400, f"{problem}; the catalogue has: {', '.join(names) or 'none'}")

    async def schema(self, topic: str) -> Schema:
        _, searcher = await self._open()
        return await asyncio.to_thread(searcher.schema, topic)

    async def searcher(self) -> Searcher:
        return (await self._open())[1]

    async def until_stopped(
        self, snapshots: AsyncGenerator[SearchResult]
    ) -> AsyncGenerator[SearchResult]:
        """A search's snapshots. Raises StoppedError once the server is stopping."""
        step = asyncio.ensure_future(anext(snapshots, None))
        try:
            while True:
                await asyncio.wait([step, self._stopping], return_when=asyncio.FIRST_COMPLETED)
                if self._stopping.done():
                    raise StoppedError("the server is stopping")
                if (snapshot := step.result()) is None:
                    return
                step = asyncio.ensure_future(anext(snapshots, None))
                yield snapshot
        finally:
            if not step.cancel():
                await snapshots.aclose()

    async def topic_choices(self) -> list[str]:
        """The topics that a source may be given: those with a pack, and the catalogue's."""
        names = {topic.name for topic in await asyncio.to_thread(known_topics)}
        with suppress(CatalogError):  # adding an address creates it
            names.update(await asyncio.to_thread((await self.catalog()).topics))
        return sorted(names)

    async def listing(self) -> Listing:
        catalog = await self.catalog()
        async with self._listing:
            stamp = catalog, await asyncio.to_thread(catalog.sources_stamp)
            if self._listed is None or self._listed[0] != stamp:
                self._listed = stamp, await asyncio.to_thread(Listing, catalog)
            return self._listed[1]

    async def form(self, form_id: str) -> Edited:
        """A form under its corrections, with its source and database if it has them."""
        return await asyncio.to_thread(_form, await self.catalog(), form_id)

    async def history(self, form_id: str) -> list[VerdictEntry]:
        return await asyncio.to_thread((await self.catalog()).history, form_id)

    async def _open(self) -> tuple[Catalog, Searcher]:
        return await self._service.open()


def _form(catalog: Catalog, form_id: str) -> Edited:
    # A form that has taken another's place is stored under its source's ID.
    found = form_id.isprintable() and (catalog.source_of_form(form_id) or catalog.form(form_id))
    if not found:
        raise HTTPException(404, f"the catalogue has no form with the ID {form_id}")
    return find(catalog, found.id)
