"""FormHunter from Python: `Client` for plain code, `AsyncClient` for code with an event loop."""

import asyncio
import os
import sys
import threading
import weakref
from collections.abc import (
    AsyncGenerator,
    Awaitable,
    Callable,
    Coroutine,
    Generator,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings

from formhunter.catalog import Catalog, CatalogError, Source
from formhunter.catalog.ages import SourceAge
from formhunter.catalog.grouping import databases_among
from formhunter.catalog.opening import topic_name
from formhunter.catalog.record_reading import StoredRecord
from formhunter.common.errors import InputError, LimitError
from formhunter.dataset.model import MergedRecord
from formhunter.dataset.reading import ages_of, chosen_sources, stored_records
from formhunter.demo.hosting import practice_site_at
from formhunter.items import RecheckItem
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.results.model import Record, ResultPage
from formhunter.search.lists import Row, given_rows, read_list
from formhunter.search.lookup import ListSearch
from formhunter.search.model import Hit, Lookup, Origin, Outcome, SearchResult
from formhunter.search.schema import Schema
from formhunter.search.service import SearchService
from formhunter.sources.pool import ClientPool
from formhunter.spiders.adding import Added, add_source
from formhunter.spiders.editing import Edited, edit_source
from formhunter.spiders.engine import ENGINE_THREAD, Engine, engine_loop
from formhunter.spiders.rechecking import recheck_sources

__all__ = [
    "Added",
    "AsyncClient",
    "Client",
    "Edited",
    "FetchError",
    "Hit",
    "InputError",
    "LimitError",
    "Lookup",
    "MergedRecord",
    "Origin",
    "Outcome",
    "RecheckItem",
    "Record",
    "ResultPage",
    "Schema",
    "SearchResult",
    "Source",
    "SourceAge",
    "StaleRecipeError",
    "StoredRecord",
]

P = ParamSpec("P")
T = TypeVar("T")
_BATCH = 500
_Fields = Mapping[str, str | int | float]
_Rows = Iterable[Row] | os.PathLike[str]
_Source = str | Recipe | Mapping[str, Any]


class AsyncClient:
    """Searches a catalogue's sources, from any asyncio program or Scrapy spider.

    It runs a crawler of its own, so FormHunter's guards apply whatever the settings of a crawl
    around it. Use it in `async with`, or await `close`.
    """

    def __init__(
        self,
        catalog: str | os.PathLike[str] | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`catalog` is a path or a database URL; `settings` are Scrapy's and FormHunter's.

        Of a crawler's `Settings` object only FormHunter's own are taken, since the others would
        replace the guards with Scrapy's defaults.
        """
        given = dict(settings or {})
        if isinstance(settings, BaseSettings):
            given = {name: given[name] for name in given if name.startswith("FORMHUNTER_")}
        if catalog is not None:
            given["FORMHUNTER_CATALOG"] = os.fspath(catalog)
        self._settings = Settings()
        self._settings.setmodule("formhunter.settings")
        self._settings.setdict(given, "cmdline")
        self._names_catalog = "FORMHUNTER_CATALOG" in given
        self._engine: Engine[_Service] | None = None
        self._is_closed = False

    async def __aenter__(self) -> Self:
        # Paging by a recipe needs no catalogue, so the default one may be missing.
        forgiven = () if self._names_catalog else (CatalogError,)
        try:
            with suppress(*forgiven):
                await self._call(_Service.open)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Stop all requests, and release the catalogue."""
        self._is_closed = True
        if self._engine:
            await self._engine.stop()

    async def schema(self, topic: str) -> Schema:
        """A topic's schema, whose attributes are the fields that a search may name."""

        async def work(service: _Service) -> Schema:
            _, searcher = await service.open()
            return await asyncio.to_thread(searcher.schema, topic)

        return await self._call(work)

    async def search(
        self,
        words: str = "",
        *,
        topic: str | None = None,
        fields: _Fields | None = None,
        sources: Sequence[str] = (),
        limit: int | None = None,
        deadline: float | None = None,
        stored: bool = False,
        since: str | date | None = None,
    ) -> SearchResult:
        """The merged hits of a topic's sources, or of those named.

        A source that fails raises nothing: see the result's `outcomes`. With `stored`, the
        records that `sync` stored are searched, and no request is sent. `since` keeps those
        of them that are new or changed since then.
        """
        if not isinstance(limit, int | None) or not isinstance(deadline, int | float | None):
            raise InputError("the limit must be a whole number, and the deadline a number")

        async def work(service: _Service) -> SearchResult:
            _, searcher = await service.open()
            return await searcher.search_to_end(
                words,
                topic=topic,
                fields=_as_text(fields or {}),
                sources=[sources] if isinstance(sources, str) else sources,
                limit=limit,
                deadline=deadline,
                stored=stored,
                since=None if since is None else str(since),
            )

        return await self._call(work)

    async def lookup(
        self,
        rows: _Rows,
        *,
        topic: str | None = None,
        sources: Sequence[str] = (),
        deadline: float | None = None,
        stored: bool = False,
    ) -> AsyncGenerator[Lookup]:
        """What is found of each row, in order. A row is searched when its answer is asked for.

        A row is an ISBN, a title, or a mapping with some of `isbn`, `title`, `author` and `year`.
        `rows` may also be the `Path` of a text or CSV file. `deadline` is for each row.
        """
        if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable | os.PathLike):
            raise InputError("give a list of rows, or a file as a pathlib.Path")
        if not isinstance(deadline, int | float | None):
            raise InputError("the deadline must be a number")
        ids = [sources] if isinstance(sources, str) else sources

        async def begin(service: _Service) -> ListSearch:
            _, searcher = await service.open()
            scope = await searcher.scope(topic, ids, stored=stored)
            return ListSearch(searcher, scope, ids, deadline, stored=stored)

        search = await self._call(begin)
        if isinstance(rows, os.PathLike):
            listed, _ = await asyncio.to_thread(read_list, Path(rows), search.scope.topic)
        for row in listed if isinstance(rows, os.PathLike) else given_rows(rows):
            yield await self._call(lambda _, row=row: search.look_up(row))  # type: ignore[misc]

    async def records(
        self,
        *,
        topic: str | None = None,
        source: str | None = None,
        since: str | date | None = None,
        merged: bool = False,
        gone: bool = False,
    ) -> AsyncGenerator[StoredRecord]:
        """The records that `sync` has stored, read as they are asked for.

        The arguments are the options of `formhunter records`. With `merged`, each is a
        `MergedRecord`. `ages` says whether they are all.
        """
        catalog, _ = await self._call(_Service.open)
        begin = partial(stored_records, catalog, topic, source, since, merged=merged, gone=gone)
        # A merge keeps a temporary database, which only the thread that made it may use.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        try:
            found = await loop.run_in_executor(thread, begin)
            while batch := await loop.run_in_executor(thread, lambda: [*islice(found, _BATCH)]):
                for record in batch:
                    yield record
        finally:
            thread.shutdown(wait=False)

    async def ages(self, *, topic: str | None = None, source: str | None = None) -> list[SourceAge]:
        """For each database, when it was synced, and whether its stored records are whole."""
        catalog, _ = await self._call(_Service.open)
        return await asyncio.to_thread(
            lambda: ages_of(catalog, chosen_sources(catalog, topic, source))
        )

    async def sources(self, *, topic: str | None = None, every: bool = False) -> list[Source]:
        """The sources that take part, as `formhunter sources --json` lists them.

        `every` adds those that are hidden, have been given another verdict, or are for practice.
        """
        catalog, _ = await self._call(_Service.open)
        return await asyncio.to_thread(_sources, catalog, topic, every)

    async def add(self, url: str, *, query: str | None = None, topic: str | None = None) -> Added:
        """Make a source from the address of an answer to `query`, or of a list.

        Raises InputError, which says why the address is no source.
        """
        return await self._call(lambda s: add_source(s.settings, url, query=query, topic=topic))

    async def edit(
        self,
        source: str,
        *,
        name: str | None = None,
        topic: str | None = None,
        verdict: str | None = None,
        columns: Mapping[str, str] | None = None,
        hide: bool | None = None,
        reset: bool = False,
    ) -> Edited:
        """Correct the form or source with that ID. The arguments are those of `formhunter edit`.

        `columns` has the new name of each old one, which is empty to drop it.
        """
        edit = partial(edit_source, name=name, topic=topic, verdict=verdict, columns=columns)
        return await self._call(lambda s: edit(s.settings, source, hide=hide, reset=reset))

    async def recheck(
        self, source: str | None = None, *, topic: str | None = None
    ) -> list[RecheckItem]:
        """Check and repair one source, a topic's or all. A failing one raises nothing."""
        return await self._call(lambda s: recheck_sources(s.settings, topic=topic, source=source))

    async def pages(self, source: _Source, query: str | _Fields) -> AsyncGenerator[ResultPage]:
        """One source's result pages for a query, each fetched when it is asked for.

        `source` is an ID in the catalogue or its start, a `Recipe`, or a recipe's JSON object.
        `query` is words, or the values of the recipe's fields by name. Raises InputError for a
        fault in either, FetchError if the source fails, and StaleRecipeError if it has changed.
        """
        stream: AsyncGenerator[ResultPage] | None = None

        async def next_page(service: _Service) -> ResultPage | None:
            nonlocal stream
            stream = stream or service.pages(source, query)
            return await anext(stream, None)

        # If the caller leaves early, the engine's loop closes the stream once it is dropped.
        while page := await self._call(next_page):
            yield page

    async def _call(self, work: Callable[["_Service"], Awaitable[T]]) -> T:
        if self._is_closed:
            raise RuntimeError("the client is closed")
        if self._engine is None:
            self._engine = Engine(engine_loop(may_share=True), self._settings, _Service)
            weakref.finalize(self, self._engine.begin_stop).atexit = False
        return await self._engine.call(work)


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    """A method of `AsyncClient` as one of `Client`, with the same arguments and docstring."""

    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._wait(method(self._client, *args, **kwargs))

    return call


class Client:
    """`AsyncClient` for code without `await`. Threads may share one.

    Close it, or use it in `with`. It cannot run inside a Scrapy crawl, and says so.
    """

    def __init__(
        self,
        catalog: str | os.PathLike[str] | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`catalog` is a path or a database URL; `settings` are Scrapy's and FormHunter's."""
        self._loop = engine_loop(may_share=False)
        self._client = AsyncClient(catalog, settings=settings)
        self._wait(self._client.__aenter__())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop all requests, and release the catalogue."""
        if not sys.is_finalizing():  # by then the engine's thread no longer runs
            self._wait(self._client.close())

    schema = _blocking(AsyncClient.schema)
    search = _blocking(AsyncClient.search)
    ages = _blocking(AsyncClient.ages)
    sources = _blocking(AsyncClient.sources)
    add = _blocking(AsyncClient.add)
    edit = _blocking(AsyncClient.edit)
    recheck = _blocking(AsyncClient.recheck)

    def lookup(
        self,
        rows: _Rows,
        *,
        topic: str | None = None,
        sources: Sequence[str] = (),
        deadline: float | None = None,
        stored: bool = False,
    ) -> Generator[Lookup]:
        """See `AsyncClient.lookup`."""
        # A generator would be read on the engine's thread, where it must not wait.
        rows = list(rows) if isinstance(rows, Iterator) else rows
        yield from self._each(
            self._client.lookup(
                rows, topic=topic, sources=sources, deadline=deadline, stored=stored
            )
        )

    def records(
        self,
        *,
        topic: str | None = None,
        source: str | None = None,
        since: str | date | None = None,
        merged: bool = False,
        gone: bool = False,
    ) -> Iterator[StoredRecord]:
        """See `AsyncClient.records`."""
        catalog, _ = self._wait(self._client._call(_Service.open))
        return stored_records(catalog, topic, source, since, merged=merged, gone=gone)

    def pages(self, source: _Source, query: str | _Fields) -> Generator[ResultPage]:
        """See `AsyncClient.pages`."""
        yield from self._each(self._client.pages(source, query))

    def _each(self, stream: AsyncGenerator[T]) -> Generator[T]:
        async def next_one() -> T | None:
            return await anext(stream, None)

        while one := self._wait(next_one()):
            yield one

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if threading.current_thread().name == ENGINE_THREAD:  # it would wait for itself
            work.close()
            raise RuntimeError("Client cannot wait on the reactor's thread: use AsyncClient there")
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after an interrupt, its requests must not go on


class _Service(SearchService):
    """What a client keeps open on its engine."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(ClientPool(crawler, practice_site_at))

    async def pages(self, source: _Source, query: str | _Fields) -> AsyncGenerator[ResultPage]:
        recipe = await self._recipe(source)
        if not isinstance(query, str | Mapping):
            raise InputError("the query must be words, or a mapping of field names to values")
        values = recipe.values_for(query) if isinstance(query, str) else _as_text(query)
        # Leaving early is no failure, so the client goes back to the pool.
        with self.pool.borrow(recipe) as client, suppress(GeneratorExit):
            async for page in client.pages(values):
                yield page

    async def _recipe(self, source: _Source) -> Recipe:
        if isinstance(source, Recipe):
            return source
        if not isinstance(source, str):
            return Recipe.from_json(source)
        catalog, _ = await self.open()
        stored = await asyncio.to_thread(catalog.source, source)
        if stored.recipe is None:
            advice = f"run `formhunter crawl recheck -a source={stored.id}`"
            raise InputError(f"the source {stored.id} has no recipe: {advice}")
        return Recipe.from_json(stored.recipe)


def _sources(catalog: Catalog, topic: str | None, every: bool) -> list[Source]:
    topic = topic and topic_name(catalog, topic)
    found = databases_among(catalog.sources(topic, every=every), catalog.sources(topic, every=True))
    return [replace(s, name=each.name, size=each.size) for each in found for s in each.sources]


def _as_text(fields: _Fields) -> dict[str, str]:
    for name, value in fields.items():
        if value is None:
            raise InputError(f"the field {name} has no value")
    return {name: str(value) for name, value in fields.items()}
