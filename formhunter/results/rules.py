"""The five post-query rules of Jou, Chang, Cheng and Shih."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from statistics import median

from formhunter.results.shown_records import ShownRecord, destination_site, share, spread

MAX_DOMAINS = 5
_SHORT_CELL = 60
_LABEL = re.compile(r"([^\W\d][^:：]{0,24}?)\s?[:：](?!//)")


@dataclass(frozen=True, slots=True)
class Rules:
    """What rules 1 to 4 find in one list of results."""

    domains: int
    widgets: tuple[str, ...]
    labels: tuple[str, ...]
    is_table: bool

    def evidence(self) -> dict[str, dict[str, object]]:
        return {
            "1_many_domains": {"holds": self.domains > MAX_DOMAINS, "domains": self.domains},
            "2_recurring_widgets": {"holds": bool(self.widgets), "widgets": list(self.widgets)},
            "3_recurring_labels": {"holds": len(self.labels) >= 2, "labels": list(self.labels[:6])},
            "4_table": {"holds": self.is_table},
        }


def apply_rules(records: Sequence[ShownRecord], page_url: str, *, in_columns: bool) -> Rules:
    """What rules 1 to 4 find in the records of one result page."""
    sample = spread(records)
    return Rules(
        domains=len({destination_site(shown.record, page_url) for shown in records}),
        widgets=_recurring_widgets(sample),
        labels=_recurring_labels(sample),
        is_table=in_columns and share(sample, _has_short_cells) > 0.5,
    )


def surface_rule(links: Sequence[str], surface: Container[str] | None) -> dict[str, object]:
    """Rule 5: whether over half of `links` are missing from the index; None if it is unknown."""
    if surface is None or not links:
        return {"holds": None}
    missing = sum(link not in surface for link in links)
    return {"holds": missing > len(links) / 2, "links": len(links), "missing": missing}


def _recurring_widgets(records: Sequence[ShownRecord]) -> tuple[str, ...]:
    """The kinds of image and control that all records have at one depth."""
    counts = Counter(place for shown in records for place in _widget_places(shown))
    return tuple(sorted({tag for (tag, _), count in counts.items() if count >= 0.9 * len(records)}))


def _widget_places(shown: ShownRecord) -> set[tuple[str, int]]:
    places = set()
    pending = [(element, 0) for element in shown.row]
    while pending:
        element, depth = pending.pop()
        if element.tag in ("img", "input", "button") and element.get("type") != "hidden":
            places.add((str(element.tag), depth))
        pending += ((child, depth + 1) for child in element)
    return places


def _recurring_labels(records: Sequence[ShownRecord]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    for shown in records:
        counts.update({match[1] for item in shown.items if (match := _LABEL.match(item))})
    return tuple(sorted(label for label, count in counts.items() if count >= 0.7 * len(records)))


def _has_short_cells(shown: ShownRecord) -> bool:
    return len(shown.items) >= 1 and median(map(len, shown.items)) <= _SHORT_CELL
