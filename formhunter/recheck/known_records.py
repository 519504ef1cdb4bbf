"""Whether records are those that a source is known for, their successors, or something else.

A recipe's samples hold the known records. A form that still answers proves nothing by that: a
parked domain answers any query, and so does another database at the same address.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from formhunter.common.text import text_key, words
from formhunter.recipes import Recipe, Sample, freshness
from formhunter.results.model import Record
from formhunter.results.stand_ins import masked

ENOUGH = 1 / 3
"""The share of its known records that a source's own form must still find."""

Answers = Mapping[str, Sequence[Record]]
"""The records that some queries found, by their words."""

_NAMING_TYPES = ("person", "organisation", "place")
_TELLING_TITLE = 3
"""A title of so many words hardly begins another by chance."""


@dataclass(frozen=True, slots=True)
class KnownRecord:
    """A record of a sample."""

    title: str
    names: Mapping[str, str]
    """Its people, organisations and places, by field. Unlike a price, they stay."""

    def is_among(self, records: Sequence[Record]) -> bool:
        return any(map(self._is, records))

    def is_found_by_title(self, records: Sequence[Record]) -> bool:
        """Whether the answer to its own title has it. A title alone may only be an echo."""
        return any(self._is(r) and (len(records) == 1 or self._has_names(r)) for r in records)

    def _is(self, record: Record) -> bool:
        short, long = sorted((words(self.title), words(record.title)), key=len)
        if not short or long[: len(short)] != short:
            return False
        if any(key in record.fields and not _shows(record, self.names[key]) for key in self.names):
            return False
        # A redesign may add a subtitle or an author to the title, or cut it short.
        is_telling = self._has_names(record) if self.names else len(short) >= _TELLING_TITLE
        return short == long or is_telling

    def _has_names(self, record: Record) -> bool:
        return any(_shows(record, name) for name in self.names.values())


def known_records(recipe: Recipe, sample: Sample) -> list[KnownRecord]:
    """The sample's records, but for those that an echo of its query would pass for."""
    naming = {column.name for column in recipe.columns if column.type in _NAMING_TYPES}
    known = []
    for place, title in enumerate(sample.titles):
        fields = sample.records[place] if place < len(sample.records) else {}
        names = {key: str(value) for key, value in fields.items() if key in naming}
        if names or text_key(title) != text_key(sample.words):
            known.append(KnownRecord(title, names))
    return known


def share_found(known: Sequence[KnownRecord], records: Sequence[Record]) -> float:
    return sum(each.is_among(records) for each in known) / (len(known) or 1)


def look_as_before(recipe: Recipe, answers: Answers) -> bool:
    """Whether records that the recipe has read have the addresses and fields of the known ones."""
    records = [record for found in answers.values() for record in found]
    if 2 * len(at_usual_addresses(recipe, records)) <= len(records) or are_echoes(answers):
        return False
    filled = [sample.filled for sample in recipe.samples if sample.filled]
    usual = {name for shares in filled for name, share in shares.items() if share > 0.5}
    return not usual or 2 * len(usual & freshness.filled_shares(records).keys()) > len(usual)


def at_usual_addresses(recipe: Recipe, records: Sequence[Record]) -> list[Record]:
    """The records whose pages are where the source keeps them, if that is known."""
    return [
        record
        for record in records
        if not recipe.record_prefix or freshness.is_record_address(recipe, record.url or "")
    ]


def are_echoes(answers: Answers) -> bool:
    """Whether most records are the same for several queries but for their words, as adverts are."""
    texts = Counter(
        text
        for query, records in answers.items()
        for text in {masked(record.text or record.title, query) for record in records}
    )
    return 2 * sum(times for times in texts.values() if times > 1) > texts.total()


def have_known_organisations(recipe: Recipe, records: Sequence[Record]) -> bool:
    """Whether most of the samples' employers or publishers are named in these records."""
    names = set(_organisations(recipe))
    text = " | ".join(text_key(record.text) for record in records)
    return 2 * sum(name in text for name in names) > len(names)


def _organisations(recipe: Recipe) -> Iterator[str]:
    keys = {column.name for column in recipe.columns if column.type == "organisation"}
    for sample in recipe.samples:
        yield from (text_key(str(each[key])) for each in sample.records for key in keys & {*each})


def _shows(record: Record, name: str) -> bool:
    """Whether the record has a word of the name, other than an initial or an "Inc"."""
    parts = words(name)
    shown = text_key(" ".join((record.title, record.text, *map(str, record.fields.values()))))
    return any(part in shown for part in [each for each in parts if len(each) > 3] or parts)
