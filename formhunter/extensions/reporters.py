"""The progress lines and summaries of a crawl for forms, and of a recheck."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from itemadapter import ItemAdapter
from rich.console import RenderableType
from scrapy.crawler import Crawler

from formhunter.common.terminal import table
from formhunter.crawl.jobs.feeds import item_settled
from formhunter.items import RecheckItem
from formhunter.net.browser.locating import ADVICE
from formhunter.net.session import REQUESTS
from formhunter.recheck.changes import Change

MAX_SOURCES_SHOWN = 50
_TROUBLES = {
    "Sites not crawled, or left early": "formhunter/sites/failed/",
    "Pages not read": "formhunter/unread_pages/",
    "Sites without the CDX server's evidence": "formhunter/cdx_failures/",
}


_OUTCOMES = ("new", "changed", "repaired", "failing", "dead", "suspended", "unchanged")


class FormsReporter:
    """What the console shows of a crawl for forms."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._verdicts: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._sources: list[tuple[object, ...]] = []
        crawler.signals.connect(self._count, item_settled)

    def progress(self) -> str:
        done = self._stats.get_value("formhunter/sites/done", 0)
        total = self._stats.get_value("formhunter/sites/total", 0)
        requests = self._stats.get_value(REQUESTS, 0)
        requests += self._stats.get_value("formhunter/job/earlier_requests", 0)
        sources = self._verdicts["deep_web"]
        return f"Sites done: {done}/{total}   Sources found: {sources}   Requests: {requests}"

    def findings(self) -> Iterator[RenderableType]:
        if self._sources:
            headings = "id", "topic", "confidence", "source"
            yield table(headings, sorted(self._sources, key=_by_topic))
            if (more := self._verdicts["deep_web"] - len(self._sources)) > 0:
                yield f"... and {more} more in the feed"

    def summary(self) -> Iterator[str]:
        yield f"Forms: {_tally(self._verdicts) or 'none'}"
        if self._reasons:
            yield f"Unverified because: {_tally(self._reasons)}"
        for title, prefix in _TROUBLES.items():
            stats = self._stats.get_stats().items()
            if causes := {k.removeprefix(prefix): n for k, n in stats if k.startswith(prefix)}:
                yield f"{title}: {_tally(Counter(causes))}"
        if advice := self._stats.get_value(ADVICE):
            yield advice

    def _count(self, item: Any) -> None:
        line = ItemAdapter(item)
        self._verdicts[line["verdict"]] += 1
        if line["verdict"] == "unverified":
            self._reasons[line["reason"]] += 1
        if line["verdict"] == "deep_web" and len(self._sources) < MAX_SOURCES_SHOWN:
            form = f"{line['method']} {line['action']}"
            self._sources.append(
                (line["id"], line["topic"] or "-", f"{line['confidence']:.2f}", form)
            )


class RecheckReporter:
    """What the console shows of a recheck."""

    def __init__(self) -> None:
        self._outcomes: Counter[str] = Counter()
        self._rows: list[tuple[str, ...]] = []

    def count(self, item: RecheckItem) -> None:
        self._outcomes[item.outcome] += 1
        if item.outcome != "unchanged" and len(self._rows) < MAX_SOURCES_SHOWN:
            self._rows.append(
                (item.id, item.outcome, item.topic or "-", item.site, describe_outcome(item))
            )

    def progress(self) -> str:
        return f"Sources rechecked: {self._outcomes.total()}"

    def findings(self) -> Iterator[RenderableType]:
        if self._rows:
            rows = sorted(self._rows, key=lambda row: (_OUTCOMES.index(row[1]), row[3]))
            yield table(("id", "outcome", "topic", "site", "what"), rows)
            if more := self._outcomes.total() - self._outcomes["unchanged"] - len(rows):
                yield f"... and {more} more in the feed"

    def summary(self) -> Iterator[str]:
        yield "Sources: " + ", ".join(f"{self._outcomes[name]} {name}" for name in _OUTCOMES)


def describe_outcome(item: RecheckItem) -> str:
    if item.status == "active" and item.changes:
        return "; ".join(map(_phrase, item.changes))
    return item.detail or ""


def _phrase(change: Change) -> str:
    values = (change["before"], change["after"])
    shown = (", ".join(v) if isinstance(v, list) else str(v) for v in values if v is not None)
    return f"{change['kind'].replace('_', ' ')} {' -> '.join(shown)}".strip()


def _by_topic(source: tuple[object, ...]) -> tuple[bool, str, str]:
    return source[1] == "-", str(source[1]), str(source[3])


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.most_common() if number)
