"""Knowing a record again under another query by the ID in its link, whatever else that holds."""

from collections.abc import Sequence

from formhunter.recipes.keys import FEWEST_TO_LEARN, KeyRule, learn_key_rule
from formhunter.results.model import Record
from formhunter.sources.spilling import SpillingMap

_MOST_EXAMPLES = 20


class RecordIds:
    """The records so far by their IDs and titles.

    What seems an ID may name a work, and not one of its volumes. Those would be in one list, so a
    list that shows an ID twice ends its use, and the rows of one query are never matched.
    """

    def __init__(self) -> None:
        self._rule: KeyRule | None = None
        self._waiting: list[tuple[Record, str, int]] = []
        """Those that came before there were enough to learn from."""
        self._first = SpillingMap[tuple[int, str]]()

    def learn(self, page: Sequence[Record]) -> None:
        """Take in a page, before its rows are looked up."""
        linked = [record for record in page if record.url]
        if self._rule is None:
            # Rows of one title may be one record, whose tokens would pass for IDs.
            known = {each.title: each for each in (*(r for r, _, _ in self._waiting), *linked)}
            if len(known) < FEWEST_TO_LEARN:
                return
            examples = linked if len(linked) >= FEWEST_TO_LEARN else [*known.values()]
            rule = learn_key_rule(examples[:_MOST_EXAMPLES])
            self._rule = rule if len(rule.slots) == 1 else KeyRule()
            for each in self._waiting:
                self.remember(*each)
            self._waiting = []
        named = {(name, record.url) for record in linked if (name := self._name(record))}
        if len({name for name, _ in named}) < len(named):
            self._rule = KeyRule()

    def remember(self, record: Record, query: str, number: int) -> None:
        """Take in a new record."""
        if self._rule is None and record.url:
            self._waiting = [*self._waiting[-_MOST_EXAMPLES:], (record, query, number)]
        elif (name := self._name(record)) and self._first.get(name) is None:
            self._first[name] = number, query

    def earlier(self, record: Record, query: str) -> int | None:
        """The number of the record that another query has shown with this ID and title."""
        first = self._first.get(name) if (name := self._name(record)) else None
        return first[0] if first and first[1] != query else None

    def _name(self, record: Record) -> str | None:
        place = self._rule.place_of(record) if self._rule and self._rule.slots else (None,)
        is_number = any(map(str.isdigit, place[0] or ""))
        return f"{place!r}{record.title!r}{record.copy}" if is_number else None
