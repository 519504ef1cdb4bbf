"""Records together with the markup that shows them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml.html import HtmlElement

from formhunter.results.model import Record
from formhunter.results.outline import text_items
from formhunter.results.records import Listing
from formhunter.results.records.visible import lines_of
from formhunter.text import fold, is_unspaced, squash, words

MAX_HITS = 50
"""How many records of one answer are weighed."""
_SAMPLE = 11
_STEM = 5


@dataclass(frozen=True)
class Hit:
    record: Record
    row: tuple[HtmlElement, ...]

    @cached_property
    def items(self) -> tuple[str, ...]:
        """The pieces of text besides the title."""
        shown = [item for part in self.row for item in (*text_items(part), squash(part.tail or ""))]
        items = shown if self.row else map(str, self.record.fields.values())
        return tuple(item for item in items if item not in self.record.title and words(item))

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The same text as a browser breaks it, so whole where highlighting cuts it up."""
        lines = lines_of(self.row, tails=True) or map(str, self.record.fields.values())
        return tuple(line.replace(self.record.title, "", 1) for line in lines)

    def elements(self) -> Iterator[HtmlElement]:
        for top in self.row:
            yield from top.iter()


def hits_of(listing: Listing) -> list[Hit]:
    rows = listing.rows or [()] * len(listing.records)
    return [
        Hit(record, tuple(row))
        for record, row in zip(listing.records[:MAX_HITS], rows, strict=False)
    ]


def spread(hits: Sequence[Hit]) -> Sequence[Hit]:
    """Enough of the hits, from all through the list, to show what they have in common."""
    size = min(len(hits), _SAMPLE)
    return [hits[at * len(hits) // size] for at in range(size)]


def share(hits: Sequence[Hit], test: Callable[[Hit], object]) -> float:
    return sum(bool(test(hit)) for hit in hits) / len(hits) if hits else 0.0


def mentions(text: str, query: str) -> bool:
    """Whether `text` has a word of the query, give or take its ending."""
    folded = fold(text)
    terms = words(query)
    for term in [term for term in terms if len(term) > 2 or is_unspaced(term)] or terms:
        if is_unspaced(term):
            if any(term[at : at + 2] in folded for at in range(max(len(term) - 1, 1))):
                return True
        elif (term if term.isdigit() else term[:_STEM]) in folded:
            return True
    return False


def matching_share(records: Sequence[Record], query: str | None) -> float:
    if not records or not query:
        return 0.0
    sample = records[:MAX_HITS]
    return sum(mentions(f"{record.title} {record.text}", query) for record in sample) / len(sample)
