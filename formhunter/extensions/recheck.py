"""The progress line and the summary of a recheck."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from formhunter.items import RecheckItem
from formhunter.recipes.changes import Change
from formhunter.terminal import table

MAX_SOURCES_SHOWN = 50
_OUTCOMES = ("new", "changed", "repaired", "failing", "dead", "suspended", "unchanged")


class RecheckReporter:
    def __init__(self) -> None:
        self._outcomes: Counter[str] = Counter()
        self._rows: list[tuple[str, ...]] = []

    def count(self, item: RecheckItem) -> None:
        self._outcomes[item.outcome] += 1
        if item.outcome != "unchanged" and len(self._rows) < MAX_SOURCES_SHOWN:
            self._rows.append((item.id, item.outcome, item.topic or "-", item.site, told(item)))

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


def told(item: RecheckItem) -> str:
    if item.status == "active" and item.changes:
        return "; ".join(map(_phrase, item.changes))
    return item.detail or ""


def _phrase(change: Change) -> str:
    values = (change["before"], change["after"])
    shown = (", ".join(v) if isinstance(v, list) else str(v) for v in values if v is not None)
    return f"{change['kind'].replace('_', ' ')} {' -> '.join(shown)}".strip()
