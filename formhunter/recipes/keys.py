"""What names a source's records from run to run: an ID in their links, or in one of their fields.

A link may also hold a rank, a query, a title or a tracking code, so only the ID is kept. It then
survives those, and most redesigns of the addresses too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Annotated, Literal

from pydantic import Field

from formhunter.common.redaction import looks_random
from formhunter.common.text import name_words
from formhunter.common.urls import Slot, link_pieces
from formhunter.common.word_lists import entries
from formhunter.recipes.parts import Part
from formhunter.results.model import Record

FEWEST_TO_LEARN = 3
_NUMBERS = {
    "last": re.compile(r"(?:^|[\W_])([a-zA-Z]{0,2}\d+)(?:\.[a-zA-Z]{2,5})?$"),
    "first": re.compile(r"^(\d+)[\W_]"),
}
_DAY = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){1,2}")
_MOST_SLOTS = 40

_Pieces = Mapping[Slot, str]


class KeyRule(Part):
    """Where a record's ID is. With neither `slots` nor `field`, records have none."""

    slots: Annotated[tuple[Slot, ...], Field(max_length=_MOST_SLOTS)] = ()
    """The pieces of its link that make it up."""
    number: Literal["last", "first"] | None = None
    """Only the number at this end of the piece counts, as in `12-emma`."""
    field: str | None = None

    def id_of(self, record: Record) -> str | None:
        if self.field:
            return str(record.fields.get(self.field, "")) or None
        return self._id_in(link_pieces(record.url)) if record.url and self.slots else None

    def place_of(self, record: Record) -> tuple[str | None, ...]:
        """Its ID, and its link's host and folders as far as that. If they change, it has moved."""
        folders = [each for each in link_pieces(record.url or "").items() if _is_folder(each[0])]
        ends = [at + 1 for at, (slot, _) in enumerate(folders) if slot in self.slots]
        return self.id_of(record), *(piece for _, piece in folders[: max(ends, default=None)])

    def still_fits(self, records: Sequence[Record]) -> bool:
        """Whether most records still get an ID of their own."""
        ids = set(filter(None, map(self.id_of, records)))
        return 2 * len(ids) >= len(records) or not (self.slots or self.field)

    def _id_in(self, pieces: _Pieces) -> str | None:
        values = [pieces.get(slot, "") for slot in self.slots]
        if self.number:
            return found[1] if (found := _NUMBERS[self.number].search(values[0])) else None
        return "/".join(values) if any(values) else None


def learn_key_rule(records: Sequence[Record]) -> KeyRule:
    """The rule that best tells these records apart. They are distinct, and in the order listed."""
    return next((rule for rule in _rules(records) if _tells_apart(rule, records)), KeyRule())


def _tells_apart(rule: KeyRule, records: Sequence[Record]) -> bool:
    ids = [rule.id_of(each) or "" for each in records]
    links = {(name, each.url) for name, each in zip(ids, records, strict=True) if name}
    # A parameter that counts the rows may be their place in this list, and nothing more.
    is_plain = any(_is_folder(slot) or _is_id_name(slot[1]) for slot in rule.slots)
    may_be_rank = len(ids) > 1 and _counts_rows(ids) and not (is_plain or rule.field)
    return len(set(ids) - {""}) == len(links) >= 0.8 * len(records) and not may_be_rank


def _rules(records: Sequence[Record]) -> Iterator[KeyRule]:
    """The rules to try, surest first."""
    linked = [record for record in records if record.url]
    links = [link_pieces(record.url or "") for record in linked]
    slots = _varying(links)
    folders = [slot for slot in slots if _is_folder(slot) and not _is_dated(slot, links)]
    numbered = (_rules_for_number(s, linked, links, is_first=s == folders[0]) for s in folders)
    # IDs may count the rows too, but a rank always does.
    yield from sorted(
        chain(*numbered), key=lambda rule: _counts_rows([rule.id_of(r) or "" for r in linked])
    )
    others = [slot for slot in slots if not _is_folder(slot)]
    yield from (KeyRule(slots=(slot,)) for slot in others if _is_id_name(slot[1]))
    # Without an ID, all that varies is kept, unless it looks like a rank or a token.
    steady = [slot for slot in slots if not _seems_passing(slot, links)]
    for chosen in ([slot for slot in steady if _is_folder(slot)], steady, slots):
        if chosen:
            yield KeyRule(slots=tuple(chosen[:_MOST_SLOTS]))
    names = dict.fromkeys(name for record in records for name in record.fields)
    yield from (KeyRule(field=name) for name in names if _is_id_name(name))


def _rules_for_number(
    slot: Slot, records: Sequence[Record], links: Sequence[_Pieces], *, is_first: bool
) -> Iterator[KeyRule]:
    """The rules that take a folder, or a number in it, for the ID."""
    if not is_first and _seems_passing(slot, links):
        return
    pieces = [link.get(slot, "") for link in links]
    if all(looks_random(each) or re.fullmatch(r"[A-Z\d]*\d[A-Z\d]*", each) for each in pieces):
        yield KeyRule(slots=(slot,))
        return
    for end in ("last", "first"):
        rule = KeyRule(slots=(slot,), number=end)
        numbers = [rule.id_of(record) or "" for record in records]
        # A number of the title, as in "catch-22", may be that of another title too.
        in_titles = sum(n in record.title for n, record in zip(numbers, records, strict=True))
        if all(numbers) and 2 * in_titles <= len(records):
            yield rule


def _varying(links: Sequence[_Pieces]) -> list[Slot]:
    """The slots in which the links differ, less the parameters known to describe a search."""
    slots = dict.fromkeys(slot for link in links for slot in link)
    incidental = entries("harvest", "incidental", "parameters")
    return [
        slot
        for slot in slots
        if len({link.get(slot) for link in links}) > 1 or len(links) == 1
        if "".join(name_words(slot[1])) not in incidental
    ]


def _is_folder(slot: Slot) -> bool:
    return slot[0] == "/" and (slot[1].isdecimal() or slot[1] == "host")


def _is_dated(slot: Slot, links: Sequence[_Pieces]) -> bool:
    """Whether the folder is part of a date, as in `/2024/05/12/`."""
    if not slot[1].isdecimal():
        return False
    at, link = int(slot[1]), links[0]
    spans = ((at, at), (at, at + 1), (at - 1, at), (at - 2, at))
    texts = ("/".join(link.get(("/", str(n)), "") for n in range(a, b + 1)) for a, b in spans)
    return any(map(_DAY.fullmatch, texts))


def _seems_passing(slot: Slot, links: Sequence[_Pieces]) -> bool:
    pieces = [link.get(slot, "") for link in links]
    is_token = all(looks_random(each) or re.fullmatch(r"\w?[\da-f]{10,}", each) for each in pieces)
    return _counts_rows(pieces) or (is_token and not all(map(str.isdecimal, pieces)))


def _counts_rows(values: Sequence[str]) -> bool:
    """Whether the last number of each counts up from 0 or 1, perhaps anew on each page."""
    found = [re.findall(r"\d+", value)[-1:] for value in values]
    if not all(each and len(each[0]) < 7 for each in found):
        return False
    numbers = [int(each[0]) for each in found]
    return numbers[0] <= 1 and all(b in (a + 1, numbers[0]) for a, b in pairwise(numbers))


def _is_id_name(name: str) -> bool:
    return "".join(name_words(name)) in entries("harvest", "identifying", "names")
