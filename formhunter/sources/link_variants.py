"""Knowing a record again by a link that also carries its rank, the query or a fresh token."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from formhunter.common.text import text_key
from formhunter.common.urls import Slot, link_pieces
from formhunter.recipes.keys import FEWEST_TO_LEARN, KeyRule, learn_key_rule
from formhunter.results.model import Record
from formhunter.sources.redaction import MAY_PASS
from formhunter.sources.shared_values import SharedValues
from formhunter.sources.spilling import SpillingList, SpillingMap

_MIN_ROWS = 3
_MAX_ALIKE = 3
"""The most records that are kept under one title and one piece of their links."""
_MOST_EXAMPLES = 20
_DIGITS = re.compile(r"\d+")
_MAX_RANK_DIGITS = 6
_RANK_PLACES = 0, 1, -2, -1
_WORD_OR_YEAR = re.compile(r"[^\W\d]?[^\W\dA-Z]*|\d{1,4}")

_Figure = tuple[Slot, int]
"""One of the numbers in a piece, counted from either end."""


class _Row(NamedTuple):
    record: Record
    query: str
    pieces: Mapping[Slot, str]


class LinkVariants:
    """Finds the earlier record that a row repeats under another link.

    The two have one title, agree in their fields, and share a piece of their links that tells
    records apart. Each piece in which they differ must follow the rank, the query or the moment.
    Nothing is settled for good: once a piece proves to be an ID, its rows are new records.

    Under another query, the ID that the key rule finds is enough, whatever else the link holds.
    """

    def __init__(
        self, agree: Callable[[Record, Record], bool], is_incidental: Callable[[str], bool]
    ) -> None:
        """`agree` compares two records' fields, and `is_incidental` judges a parameter's name."""
        self._agree, self._is_incidental = agree, is_incidental
        self._rows = SpillingList[tuple[int, Record, str]]()
        """The records, each between its number and its query."""
        self._known = SpillingMap[tuple[int, ...]]()
        """Their places among those, by title and by their ID or any piece of their links."""
        self._rule: KeyRule | None = None
        self._examples: dict[str, Record] = {}
        """By title, until there are enough to learn the rule from."""
        self._shared = SharedValues()
        self._counting: set[_Figure] = set()
        self._from_one: set[_Figure] = set()
        self._erratic: set[_Figure] = set()
        self._ranks: set[_Figure] = set()
        self._varied: dict[Slot, Sequence[_Row]] = {}
        """Where the rows of one page have differed, other than by rank, and those rows."""
        self._steady: set[tuple[Slot, bool]] = set()
        """Where a record has kept its value, and whether that was under another query."""
        self._renewed: dict[Slot, set[str]] = defaultdict(set)
        """The first titles that another query has shown with another value."""

    def learn(self, page: Sequence[Record], query: str) -> None:
        """Take in a page, before its rows are looked up."""
        rows = [_row(record, query) for record in page if record.url]
        columns: dict[Slot, list[_Row]] = defaultdict(list)
        for row in rows:
            for slot in row.pieces:
                columns[slot].append(row)
        self._learn_rule([row.record for row in rows])
        self._learn_ranks(columns, len(rows))
        self._learn_slots(columns)
        self._learn_from_namesakes(rows)

    def earlier(self, records: Sequence[Record], query: str) -> list[int | None]:
        """For each of these rows of the page, the number of the record that it repeats, if any."""
        rows = [_row(record, query) for record in records]
        # What seems an ID may name a work, and not one of its volumes. Those would be in one list.
        named = {(name, row.record.url) for row in rows if (name := self._id(row))}
        if len({name for name, _ in named}) < len(named):
            self._rule = KeyRule()
        alike = [self._alike(row) for row in rows]
        for row, others in zip(rows, alike, strict=True):
            for other in others.values():
                if other.record is not row.record:  # a page that is entered again shows nothing
                    self._compare(row, other)
        return list(map(self._repeated, rows, alike))

    def remember(self, record: Record, query: str, number: int) -> None:
        """Take in a new record."""
        if not record.url:
            return
        kept = self._rows.append((number, record, query))
        for key in self._keys(_row(record, query)):
            if len(known := self._known.get(key) or ()) < _MAX_ALIKE:
                self._known[key] = *known, kept

    def _keys(self, row: _Row) -> Iterator[str]:
        yield from (repr((row.record.title, value)) for value in dict.fromkeys(row.pieces.values()))
        if name := self._id(row):
            yield name

    def _id(self, row: _Row) -> str | None:
        """The record's ID with its title, if it has one with a figure in it."""
        record = row.record
        place = self._rule.place_of(record) if self._rule and self._rule.slots else (None,)
        is_number = _DIGITS.search(place[0] or "")
        return f"{place!r}{record.title!r}{record.copy}" if is_number else None

    def _alike(self, row: _Row) -> dict[int, _Row]:
        record = row.record
        places = {kept: None for key in self._keys(row) for kept in self._known.get(key) or ()}
        return {
            number: _row(other, query)
            for number, other, query in map(self._rows.__getitem__, places)
            if other.copy == record.copy and (other.url == record.url or self._agree(record, other))
        }

    def _repeated(self, row: _Row, others: Mapping[int, _Row]) -> int | None:
        for number, other in others.items():
            if self._repeats(row, other):
                return number
        name = self._id(row) if others else None
        first = min((n for n in others if name and self._id(others[n]) == name), default=None)
        if first is None or others[first].query == row.query:
            return None
        return first if self._agree(row.record, others[first].record) else None

    def _learn_rule(self, linked: Sequence[Record]) -> None:
        if self._rule is not None:
            return
        # Rows of one title may be one record, whose tokens would pass for IDs.
        self._examples |= {record.title: record for record in linked}
        if len(self._examples) >= FEWEST_TO_LEARN:
            examples = linked if len(linked) >= FEWEST_TO_LEARN else [*self._examples.values()]
            rule = learn_key_rule(examples[:_MOST_EXAMPLES])
            self._rule, self._examples = rule if len(rule.slots) == 1 else KeyRule(), {}

    def _learn_ranks(self, columns: Mapping[Slot, Sequence[_Row]], size: int) -> None:
        for slot, rows in columns.items():
            if not (places := [at for at in _RANK_PLACES if (slot, at) not in self._erratic]):
                continue
            numbered = [(_DIGITS.findall(row.pieces[slot]), row.record.title) for row in rows]
            for at in places:
                titled = [
                    (found[at], title)
                    for found, title in numbered
                    if -len(found) <= at < len(found) and len(found[at]) <= _MAX_RANK_DIGITS
                ]
                if titled:
                    self._shared.note((slot, at), titled)
                if len(titled) == size >= _MIN_ROWS:
                    self._learn_order((slot, at), [int(digits) for digits, _ in titled], rows)
        # Identifiers may count up too, but one of them never stands for two titles.
        ranks = {figure for figure in self._counting - self._erratic if figure in self._shared}
        if ranks != self._ranks:
            self._ranks = ranks
            self._varied = {s: seen for s, seen in self._varied.items() if self._vary(seen, s)}

    def _learn_order(self, figure: _Figure, numbers: Sequence[int], rows: Sequence[_Row]) -> None:
        steps = [second - first for first, second in pairwise(numbers)]
        # Rows that were left out of a page make gaps, and a pinned row may break the order.
        if 2 * sum(step > 0 for step in steps) <= len(steps):
            self._erratic.add(figure)
        elif 2 * steps.count(1) < len(steps):
            self._from_one.discard(figure)
        elif figure in self._counting and numbers[0] > 1:
            return
        # The volumes of one work count up as well, but are alike without their numbers.
        elif set(steps) == {1} and _differ_without(rows, figure):
            self._counting.add(figure)
            if numbers[0] <= 1:
                self._from_one.add(figure)

    def _learn_slots(self, columns: Mapping[Slot, Sequence[_Row]]) -> None:
        for slot, rows in columns.items():
            self._shared.note(slot, ((self._unranked(row, slot), row.record.title) for row in rows))
            if slot not in self._varied and self._vary(rows, slot):
                self._varied[slot] = rows

    def _learn_from_namesakes(self, rows: Sequence[_Row]) -> None:
        """One page does not show a record twice, so what alone tells two rows apart is an ID."""
        latest: dict[str, _Row] = {}
        for row in rows:
            namesake = latest.get(row.record.title)
            if namesake and len(differing := self._differing(row, namesake)) == 1:
                self._steady |= {(differing[0], False), (differing[0], True)}
            latest[row.record.title] = row

    def _vary(self, rows: Sequence[_Row], slot: Slot) -> bool:
        return len({self._unranked(row, slot) for row in rows}) > 1

    def _compare(self, row: _Row, other: _Row) -> None:
        """Note which pieces have stayed, and which have changed."""
        is_other_query = row.query != other.query
        for slot in filter(self._varied.__contains__, row.pieces):
            if row.pieces[slot] == other.pieces.get(slot):
                self._steady |= {(slot, False), (slot, is_other_query)}
            elif is_other_query and len(self._renewed[slot]) < _MIN_ROWS:
                self._renewed[slot].add(row.record.title)

    def _repeats(self, row: _Row, other: _Row) -> bool:
        differing = self._differing(row, other)
        naming = [slot for slot in row.pieces if slot in self._varied and slot not in differing]
        # A piece made of the title is the same for a namesake. An ID is not.
        in_title = set(_DIGITS.findall(row.record.title))
        has_id = any(
            set(_DIGITS.findall(self._unranked(row, slot))) - in_title
            for slot in naming
            if slot not in self._shared
        )
        return bool(naming) and all(self._passes(s, row, other, has_id=has_id) for s in differing)

    def _passes(self, slot: Slot, row: _Row, other: _Row, *, has_id: bool) -> bool:
        """Whether a piece in which two rows differ belongs to the search, and not to the record."""
        if slot[0] == "?" and self._is_incidental(slot[1]):
            return True
        # Within one list no rank stands for two titles. Beside an ID, counting from 1 shows it.
        places = [place for at, place in self._from_one - self._erratic if at == slot]
        if has_id and len({_masked(r.pieces.get(slot, ""), places) for r in (row, other)}) == 1:
            return True
        are_tokens = all(_may_be_token(each.pieces.get(slot, "")) for each in (row, other))
        if slot in self._varied:
            is_shown = has_id or len(self._renewed[slot]) >= _MIN_ROWS
            return are_tokens and is_shown and (slot, row.query != other.query) not in self._steady
        is_echo = row.query != other.query and _echoes(row, slot) and _echoes(other, slot)
        # Beside a rank, what is the same all down a page is the page's number or the like.
        return is_echo or (are_tokens and has_id) or any(at == slot for at, _ in self._ranks)

    def _differing(self, row: _Row, other: _Row) -> list[Slot]:
        slots = row.pieces.keys() | other.pieces.keys()
        return [slot for slot in slots if self._unranked(row, slot) != self._unranked(other, slot)]

    def _unranked(self, row: _Row, slot: Slot) -> str:
        piece = row.pieces.get(slot, "")
        if not self._ranks:
            return piece
        return _masked(piece, [place for at, place in self._ranks if at == slot])


def _row(record: Record, query: str) -> _Row:
    return _Row(record, query, link_pieces(record.url) if record.url else {})


def _masked(piece: str, places: Sequence[int]) -> str:
    """The piece without the numbers at these places."""
    if not places:
        return piece
    found = list(_DIGITS.finditer(piece))
    spans = {found[place].span() for place in places if -len(found) <= place < len(found)}
    return _DIGITS.sub(lambda digits: "#" if digits.span() in spans else digits[0], piece)


def _differ_without(rows: Sequence[_Row], figure: _Figure) -> bool:
    slot, place = figure
    seen = set()
    for row in rows:
        rest = tuple({**row.pieces, slot: _masked(row.pieces[slot], [place])}.values())
        if rest in seen:
            return False
        seen.add(rest)
    return True


def _may_be_token(piece: str) -> bool:
    is_name = all(map(_WORD_OR_YEAR.fullmatch, re.split(r"[\W_]", piece)))
    return bool(MAY_PASS.fullmatch(piece)) and not is_name


def _echoes(row: _Row, slot: Slot) -> bool:
    """Whether the piece has the row's query. A number may be a year or a volume, and is no echo."""
    asked = text_key(row.query).replace(" ", "")
    return not asked.isdecimal() and asked in text_key(row.pieces.get(slot, "")).replace(" ", "")
