"""Completing a harvest's records by their own pages."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.keys import KeyedRecord
from formhunter.net.failures import FetchError
from formhunter.results.model import Record
from formhunter.sources.completeness import Completeness, partial
from formhunter.sources.record_reader import Reading, RecordReader

_TO_LEARN_FROM = 100


class PageCounts:
    """How the reading of record pages has gone."""

    def __init__(self) -> None:
        self.read = 0
        self.refused: Counter[str] = Counter()
        """By their causes, the pages that trying again would not bring."""
        self.failed: Counter[str] = Counter()
        self.due = 0
        """Those that are yet to be asked for."""
        self.stop: Completeness | None = None
        """What ended the reading early."""

    def count(self, reading: Reading) -> None:
        if reading.state in ("read", "unchanged"):
            self.read += 1
        else:
            (self.failed if reading.state == "failed" else self.refused)[reading.detail] += 1

    def shortfall(self) -> Completeness | None:
        """Why pages that a later run may get are missing, if any are."""
        if self.due and self.stop:
            detail = f"{self.due} of the record pages were not read: {self.stop.detail}"
            return partial(self.stop.reason, detail)
        return partial("pages_failed", _causes(self.failed, "failed")) if self.failed else None

    def refusals(self) -> str:
        return _causes(self.refused, "could not be used") if self.refused else ""


def _causes(counts: Counter[str], verb: str) -> str:
    return f"{counts.total()} of the record pages {verb}: {counts.most_common(1)[0][0]}"


async def with_details(
    harvest: DatabaseHarvest, listed: AsyncIterator[KeyedRecord], pages: PageCounts, *, waits: bool
) -> AsyncIterator[KeyedRecord]:
    """The records with what their pages add. With `waits`, it ends where no page can be had.

    The listing is read first: it changes less in a short time, and a site may keep it in a session.
    """
    reader = RecordReader(harvest.client, harvest.target.topic)
    with TemporaryFile("w+", encoding="ascii") as spool:
        async for keyed in listed:
            spool.write(json.dumps([asdict(keyed.record), *keyed[1:]]) + "\n")
            pages.due += _needs_page(harvest, keyed.record)
        wanted = (each.record for each in _spooled(spool) if _needs_page(harvest, each.record))
        examples = list(islice(wanted, _TO_LEARN_FROM))
        for keyed in _spooled(spool):
            record = keyed.record
            if _needs_page(harvest, record) and not pages.stop:
                try:
                    if examples:
                        await reader.learn(examples)
                    examples, reading = [], await reader.read(record)
                except FetchError as error:
                    pages.stop = partial(error.reason, error.detail)
                else:
                    pages.due -= 1
                    pages.count(reading)
                    record = reading.record or record
            if pages.stop and waits:
                return
            yield keyed._replace(record=record)


def _needs_page(harvest: DatabaseHarvest, record: Record) -> bool:
    return bool(record.url) and harvest.fit_of(record) != "fails"


def _spooled(spool: IO[str]) -> Iterator[KeyedRecord]:
    spool.seek(0)
    for line in spool:
        record, *rest = json.loads(line)
        yield KeyedRecord(Record(**record), *rest)
