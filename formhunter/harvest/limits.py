"""Checks of a listing whose length may only say where the source cuts every list.

A record beyond such a limit shows in any shorter list that it belongs to. So the share of the
held records that the checks cover is the chance that they would show one that is missing.
"""

from collections.abc import Sequence

from formhunter.common.text import is_unspaced
from formhunter.harvest.progress import QueryProgress
from formhunter.harvest.terms import SHORT_WORD, TITLE, Terms
from formhunter.sources.completeness import COUNT_REACHED, MAY_BE_CAPPED, is_round
from formhunter.sources.numbers import NumberSet

_RISK_WANTED, _RISK_BORNE = 0.001, 0.015
"""The chance of overlooking a limit: while checks are cheap, and at most."""
_RISK_UNCOUNTED = 0.005
"""The most where no count backs the listing, as a limit is then likelier."""
_PAGES_PER_CHECK = 6
_SMALL_HARVEST = 18
"""Checks may always bring a harvest to so many pages."""
_SPARE_PAGES = 16
_LETTERS_TRIED = 3
_STOP_WORDS_TRIED = 3
_UNHELPFUL_TRIED = 2
_LONG_WORD = 6


def may_be_limit(listing: QueryProgress, page_size: int) -> bool:
    """Whether the listing has a length at which a source might well cut its lists."""
    if listing.end == MAY_BE_CAPPED:
        return True
    count, sizes = listing.count, listing.gains
    if count is None or listing.end != COUNT_REACHED:
        return False
    if count <= page_size:
        return is_round(count) or (count > 4 and not (count % 4 and count % 6))
    return is_round(count) or count % page_size == 0 or sizes[-2:-1] == sizes[-1:]


class LimitChecks:
    """What the checks so far show of a listing that may end at a limit."""

    def __init__(
        self, listing: QueryProgress, runs: Sequence[QueryProgress], terms: Terms, *, is_brief: bool
    ) -> None:
        self._count, self._terms = listing.count or len(listing.hits), terms
        self._held = len(listing.hits)
        self._most_risk = _RISK_UNCOUNTED if listing.end == MAY_BE_CAPPED else _RISK_BORNE
        pages = len(listing.gains)
        allowance = 0 if is_brief else max(pages // _PAGES_PER_CHECK, _SMALL_HARVEST - pages)
        self._pages_left = allowance - sum(len(run.gains) for run in runs)
        letters = [run for run in runs if len(run.query.words) == 1]
        self._matches_fragments = any(
            2 * (run.count or 0) > len(terms.showing(run.query.words)) > 0 for run in letters
        )
        misses = sum(not run.hits and len(run.query.words) <= SHORT_WORD for run in runs)
        self._finds_short_words = misses <= _STOP_WORDS_TRIED
        self._covered = NumberSet()
        self._covered_twice = NumberSet()
        """Words are chosen to fit the held records, so one cover of them flatters."""
        self._do_counts_tell = True
        unhelpful = 0
        for run in runs:
            cleared = self._cleared_by(run)
            unhelpful += bool(run.hits) and not cleared
            # A word of one record says nothing of the words of others.
            if len(cleared) > 1:
                self._covered_twice |= self._covered & cleared
                self._covered |= cleared
            is_telling = len(run.query.words) > 1 or self._matches_fragments
            if is_telling and run.hits and (run.count or 0) < self._count:
                self._do_counts_tell &= bool(cleared)
        self._do_counts_tell &= unhelpful <= _UNHELPFUL_TRIED
        self._asks_letters = (
            self._matches_fragments and self._do_counts_tell and len(letters) <= _LETTERS_TRIED
        )

    @property
    def are_passed(self) -> bool:
        if self._risk(self._covered_twice) <= _RISK_WANTED:
            return True
        is_over = self._pages_left <= 0 or self.next_word() is None
        return is_over and self._risk(self._covered) <= self._most_risk

    def next_word(self) -> str | None:
        """The word that covers most of what is left, if one is worth asking."""
        if self._pages_left <= -_SPARE_PAGES:
            return None
        return self._widest(self._covered) or self._widest(self._covered_twice)

    def _risk(self, covered: NumberSet) -> float:
        """The chance of overlooking a limit, which may hide one record or as many as are held."""
        return (self._held - len(covered)) / (max(1, len(covered)) * self._held)

    def _widest(self, covered: NumberSet) -> str | None:
        terms, most = self._terms, self._count - 1
        if self._asks_letters and (letter := terms.widest_letter(covered, most)):
            return letter
        shortest = 1 if self._finds_short_words else SHORT_WORD + 1
        if self._do_counts_tell:
            return terms.widest(covered, most, shortest)
        # A word that must be read to its end is best a narrow one, and part of no other.
        narrow = terms.widest(covered, min(most, terms.page_size), _LONG_WORD)
        narrow = narrow or terms.widest(covered, min(most, 2 * terms.page_size), shortest)
        return narrow or terms.widest(covered, most, shortest)

    def counted_by(self, run: QueryProgress) -> NumberSet:
        """The held records that show the query's word, if it counts just so many."""
        terms, word = self._terms, run.query.words
        is_anywhere = self._matches_fragments or is_unspaced(word)
        showing = terms.showing(word) if is_anywhere else terms.holders(word, TITLE)
        return showing if run.hits <= showing and run.count == len(showing) else NumberSet()

    def _cleared_by(self, run: QueryProgress) -> NumberSet:
        """The records of a query that is known to have no others, and to be within the limit."""
        if run.query.choices or not run.hits or (run.count or len(run.hits)) >= self._count:
            return NumberSet()
        if run.end and not run.end.is_partial:
            return run.hits
        return self.counted_by(run)
