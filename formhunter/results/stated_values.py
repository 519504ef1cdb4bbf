"""What a record page states of its record: in structured data, under labels and in meta tags."""

from itertools import chain, islice
from typing import Literal, NamedTuple

from formhunter.page import Page
from formhunter.results.own_pages import structured
from formhunter.results.own_pages.labels import pairs_in
from formhunter.results.own_pages.lines import Lines
from formhunter.results.own_pages.reading import NO_TOPIC
from formhunter.results.shown_records import is_same_title

_MOST_VALUES = 80
_LONGEST_VALUE = 300


class StatedValue(NamedTuple):
    """A value, with the name that the page gives it."""

    kind: Literal["structured", "label", "meta"]
    name: str
    """A label, or a property with those that lead to it, such as `offers.price`."""
    text: str


def stated_values(page: Page, title: str) -> list[StatedValue]:
    """The values on the page of the record with this title, the surest first.

    Structured data counts only if it has that title: a page may describe related records too.
    """
    lines = Lines(page.root)
    heading = next((e for e in lines.all if e.rank and is_same_title(e.text, title)), None)
    declared = (
        StatedValue("structured", name, text)
        for thing in structured.declared_things(page, NO_TOPIC)
        if is_same_title(structured.name_of(thing), title)
        for name, text in structured.values_of(thing).items()
    )
    # Later values under a label are those of related records.
    firsts: dict[str, StatedValue] = {}
    for pair in pairs_in(lines, lines.own(heading), NO_TOPIC):
        firsts.setdefault(pair.label, StatedValue("label", pair.label, pair.text))
    meta = structured.meta_values(structured.meta_tags(page))
    found = (declared, firsts.values(), (StatedValue("meta", *each) for each in meta.items()))
    short = ((each for each in part if 0 < len(each.text) <= _LONGEST_VALUE) for part in found)
    return list(dict.fromkeys(chain.from_iterable(islice(each, _MOST_VALUES) for each in short)))
