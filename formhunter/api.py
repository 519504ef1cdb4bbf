"""Federated search from Python."""

import asyncio
import os
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from scrapy.settings import Settings

from formhunter.catalog.opening import open_catalog
from formhunter.common.errors import InputError, LimitError
from formhunter.search.model import Hit, Origin, Outcome, SearchResult
from formhunter.search.run import Searcher, search_to_end
from formhunter.search.schema import Schema
from formhunter.spiders.engine import background_engine

__all__ = ["Client", "Hit", "InputError", "LimitError", "Origin", "Outcome", "SearchResult"]

T = TypeVar("T")


class Client:
    """Searches a catalogue's sources. Threads may share one. Close it, or use it in `with`."""

    def __init__(
        self,
        catalog: str | os.PathLike[str] | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`catalog` is a path or a database URL; `settings` are Scrapy's and FormHunter's."""
        merged = Settings()
        merged.setmodule("formhunter.settings")
        merged.setdict(dict(settings or {}), "cmdline")
        if catalog is not None:
            merged.set("FORMHUNTER_CATALOG", os.fspath(catalog), "cmdline")
        with ExitStack() as stack:
            opened = stack.enter_context(open_catalog(merged))
            self._loop, self._federation = stack.enter_context(
                background_engine(merged, lambda crawler: Searcher(crawler, opened))
            )
            self._resources: ExitStack | None = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        resources, self._resources = self._resources, None
        if resources:
            resources.close()

    def schema(self, topic: str) -> Schema:
        """Its attributes are the fields that a search of the topic may name."""
        return self._federation.schema(topic)

    def search(
        self,
        words: str = "",
        *,
        topic: str | None = None,
        fields: Mapping[str, str | int | float] | None = None,
        sources: Sequence[str] = (),
        limit: int | None = None,
        deadline: float | None = None,
    ) -> SearchResult:
        """A source that fails raises nothing: see the result's `outcomes`."""
        future = self._start(
            search_to_end(
                self._federation,
                words,
                topic=topic,
                fields={name: str(value) for name, value in (fields or {}).items()},
                sources=[sources] if isinstance(sources, str) else sources,
                limit=limit,
                deadline=deadline,
            )
        )
        try:
            return future.result()
        finally:
            future.cancel()  # after an interrupt, its requests must not go on

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        if self._resources is None:
            work.close()
            raise RuntimeError("the client is closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop)
