"""Storing feed lines from the event loop."""

import asyncio
from collections.abc import Mapping
from typing import Any

from formhunter.catalog.store import Catalog


class Writer:
    """Writes in a thread. The lines that arrive during one write share the next one's commit."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._turn = asyncio.Lock()
        self._waiting: list[Mapping[str, Any]] = []
        self._next: asyncio.Task[None] | None = None

    async def store(self, line: Mapping[str, Any]) -> None:
        """Returns once the line is committed."""
        self._waiting.append(line)
        if self._next is None:
            self._next = asyncio.create_task(self._write())
        await asyncio.shield(self._next)

    async def _write(self) -> None:
        async with self._turn:
            lines, self._waiting, self._next = self._waiting, [], None
            await asyncio.to_thread(self._catalog.record, lines)
