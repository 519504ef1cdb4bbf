"""What the pages and the API ask of the catalogue and the sources. No read is on the event loop."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Self

from scrapy.crawler import Crawler
from starlette.exceptions import HTTPException

from formhunter.catalog import Catalog, Source
from formhunter.catalog.opening import searchable_sources
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.demo.hosting import practice_site_at
from formhunter.search.clustering import cluster
from formhunter.search.model import Question, SearchResult
from formhunter.search.run import Searcher
from formhunter.search.schema import Schema
from formhunter.search.service import SearchService
from formhunter.sources.pool import ClientPool
from formhunter.topics import known_topics


class StoppedError(InputError):
    """The server is stopping, so a search cannot go on."""


@dataclass(frozen=True, slots=True)
class Group:
    """Similar sources of one topic, as the catalogue page lists them."""

    name: str
    place: tuple[str, ...]
    size: int


Member = tuple[Group, Source]


class Backend:
    """The catalogue and its searcher. Opened at first use, so a crawl may create it later."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._service = SearchService(ClientPool(crawler, practice_site_at))
        self._grouping = asyncio.Lock()
        self._members: dict[str | None, tuple[object, list[Member]]] = {}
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

    async def search(self, question: Question) -> AsyncGenerator[SearchResult]:
        """Snapshots, the last complete. Raises StoppedError once the server is stopping."""
        _, searcher = await self._open()
        snapshots = searcher.search(question)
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
            step.cancel()

    async def members(self, topic: str | None) -> list[Member]:
        """A topic's sources, group by group. None stands for no known topic."""
        catalog = await self.catalog()
        async with self._grouping:
            stamp = await asyncio.to_thread(catalog.sources_stamp)
            if topic not in self._members or self._members[topic][0] != stamp:
                self._members[topic] = stamp, await asyncio.to_thread(_grouped, catalog, topic)
        return self._members[topic][1]

    async def form(self, form_id: str) -> dict[str, Any]:
        """The `form`, its `history`, and its `source` if it is one."""
        return await asyncio.to_thread(_dossier, await self.catalog(), form_id)

    async def _open(self) -> tuple[Catalog, Searcher]:
        return await self._service.open()


def _grouped(catalog: Catalog, topic: str | None) -> list[Member]:
    left = {each.id: each for each in catalog.sources(topic) if each.topic == topic}
    members = []
    for found in cluster(searchable_sources(left.values()), known_topics()):
        group = Group(found.name, found.place, len(found.members))
        members += [(group, left.pop(each.id)) for each in found.members]
    rest = Group("Cannot be searched", (), len(left))
    return members + [(rest, source) for source in left.values()]


def _dossier(catalog: Catalog, form_id: str) -> dict[str, Any]:
    form = catalog.form(form_id) if form_id.isprintable() else None
    if form is None:
        raise HTTPException(404, f"the catalogue has no form with the ID {form_id}")
    history = catalog.history(form.id)
    is_source = any(entry.verdict == "deep_web" for entry in history)
    source = catalog.source(form.id) if is_source else None
    return {"form": form, "source": source, "history": history}
