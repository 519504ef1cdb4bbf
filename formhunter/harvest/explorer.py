"""Choosing the queries that find the records of one part of a source, and judging the result.

Queries come in families, and the family that has lately brought most is asked next. Once one
listing holds every record seen, only checks are asked: queries that would show a record outside it.
"""

from collections import Counter, deque
from dataclasses import dataclass, replace

from formhunter.common.text import fold, is_unspaced, text_key
from formhunter.common.word_lists import word_lists
from formhunter.harvest.coverage import Coverage, missing_by_recapture, most_by_recapture
from formhunter.harvest.limits import LimitChecks, may_be_limit
from formhunter.harvest.model import Choices, Entry, HarvestQuery, HarvestStep, Scope
from formhunter.harvest.progress import QueryProgress
from formhunter.harvest.terms import FIELD, SHORT_WORD, TITLE, Terms
from formhunter.results.model import Record
from formhunter.sources.completeness import (
    COUNT_REACHED,
    LAST_PAGE,
    MAY_BE_CAPPED,
    NO_HITS,
    NOT_FINISHED,
    Completeness,
    is_round,
    partial,
)
from formhunter.sources.numbers import NumberSet, Places

_ONLY = "only"
"""The one query that there is to ask: the user's, or that of a form which takes no words."""
_BLANKET = "blanket"
_OPENER = "opener"
_HAN = "han"
_FILTER = "filter"
_ORDER = "order"
_BROAD_CHECK = "broad check"
_CHECK = "check"

_DRY_PAGES = 40
_DRY_PAGES_IF_MISSING = 150
_EMPTY_QUERIES = 100
_FAMILY_TRIES = 5
_MEMORY = 0.7
_FEWEST_CHECKS, _MOST_CHECKS = 2, 8
"""In pages of narrow queries."""
_PAGES_PER_CHECK = 12
_CHECK_TRIES = 12
_CHECK_PAGES = 3
_LIKELY_MISSING = 0.02
_MOST_INDEXED = 3000
"""Further queries are made from so many of the new records of one query."""

UNPROVEN = Completeness("unknown", "unproven", "no query is known to list all that it has")


@dataclass
class Findings:
    """What the parts of a source have shown, which spares the later ones requests."""

    broadest: str | None = None
    """The words that found most in the first part with records."""
    checked: int = 0
    """The longest listing for those words that has passed its checks."""


class Explorer:
    """Plans the queries of one part of a source. `step` is None when nothing is left to ask."""

    def __init__(self, scope: Scope, part: Choices, findings: Findings) -> None:
        self.runs: list[QueryProgress] = []
        self.places = Places()
        """The part's own number for each of the harvest's records that it has shown."""
        self._scope, self._part, self._findings = scope, part, findings
        self._terms = Terms()
        self._unseen_titles = {text_key(title) for each in scope.samples for title in each.titles}
        """Those of the samples' records."""
        self._listed = _listed_queries(scope, findings.broadest)
        self._asked: set[HarvestQuery] = set()
        self._again: deque[HarvestStep] = deque()
        self._rates: dict[str, float] = {}
        """The new records a request that each family of queries has lately brought."""
        self._going_rate = 0.0
        self._answered: set[str] = set()
        self._unanswered: Counter[str] = Counter()
        self._dry_pages = 0
        self._empty_queries = 0
        self._checks: list[QueryProgress] = []
        """Those since the latest new record."""
        self._has_han = False
        self.step: HarvestStep | None = self._open_query()

    @property
    def held(self) -> int:
        return len(self.numbers)

    @property
    def numbers(self) -> NumberSet:
        """The harvest's numbers for the part's records."""
        return self.places.numbers

    def observe(self, entry: Entry, harvest_numbers: list[int]) -> None:
        """Take in a page, whose records have these numbers in the whole harvest."""
        step, held = entry.step, self.held
        if step.page == 1 or not self.runs or self.runs[-1].query != step.query:
            self._begin(step)
        run = self.runs[-1]
        for number, record in zip(harvest_numbers, entry.records, strict=True):
            if self.places.add(number):
                self._hold(record)
        numbers = [self.places[number] for number in harvest_numbers]
        for number in run.add_page(numbers, entry):
            if number < held:
                self._terms.recapture(number)
        self._terms.page_size = max(self._terms.page_size, len(numbers))
        self._dry_pages += bool(numbers)
        if self.held > held:
            self._dry_pages, self._empty_queries, self._checks = 0, 0, []
        if not run.end and self._is_worth_paging(run):
            effort = "proof" if self._may_hold_all(run) else step.effort
            self.step = replace(step, page=step.page + 1, effort=effort)
            return
        if step.effort == "glance" and self._may_hold_all(run) and _is_in_doubt(run):
            self._again.append(replace(step, page=1, effort="proof"))
        self._learn_from(run)
        self.step = self._open_query()

    def ask_again(self, step: HarvestStep) -> None:
        """Forget that a query found nothing or failed. It is asked after the one under way."""
        self._again.append(replace(step, page=1))
        self._unanswered.clear()
        self._empty_queries = self._dry_pages = 0
        if not (self.step and self.step.page > 1):
            self.step = self._open_query()

    def turn_to(self, query: HarvestQuery, family: str) -> None:
        """Leave the query under way for this one."""
        self.step = self._step(family, query)

    def showing(self, text: str) -> NumberSet:
        """The harvest's numbers for the part's records that show the text."""
        own = self._terms.showing(text)
        return NumberSet(number for number in self.numbers if self.places[number] in own)

    def completeness(self) -> Completeness:
        if self.step:
            return NOT_FINISHED
        last = self.runs[-1]
        if last.end and (last.family == _ONLY or (last.end == NO_HITS and not self.held)):
            return last.end
        listing = self._whole_listing()
        if listing and listing.end and listing.family == _BLANKET and self._is_checked(listing):
            if listing.end == MAY_BE_CAPPED:
                return LAST_PAGE
            return COUNT_REACHED if listing.is_cut_short else listing.end
        return self._loss() or UNPROVEN

    def coverage(self) -> Coverage:
        held, least = self.held, max(self.held, self._stated())
        listing = self._whole_listing()
        if self.completeness().is_complete:
            is_counted = (listing or self.runs[-1]).count is not None
            return Coverage(held, held, held, "stated_total" if is_counted else "last_page")
        for run in self.runs:
            # A round count may only say where the source stops counting.
            if run.family == _ONLY and run.count == least > held and not is_round(least):
                return Coverage(held, least, least, "stated_total")
        # Lists that are cut short keep showing the same records, so they overlap too much.
        if self.step or self._loss() or any(map(_is_in_doubt, self.runs)):
            return Coverage(held, least)
        most = most_by_recapture(held, self.runs)
        return Coverage(held, least, most, "recapture" if most else "unknown")

    def _begin(self, step: HarvestStep) -> None:
        query = step.query
        self._asked.add(query)
        self._again = deque(each for each in self._again if each.query != query)
        self._terms.strike(query.words)
        if step.family in (_OPENER, _HAN, _BROAD_CHECK, _ORDER):
            expected = self._terms.showing(query.words)
        else:
            expected = self._terms.holders("" if query.choices else query.words, step.family)
        self.runs.append(QueryProgress(query, step.family, expected, self.held))

    def _hold(self, record: Record) -> None:
        run = self.runs[-1]
        if run.family != _ONLY:
            self._terms.add(record, is_indexed=self.held - run.held_before <= _MOST_INDEXED)
            self._unseen_titles.discard(text_key(record.title))
            self._has_han |= is_unspaced(record.title)

    def _stated(self) -> int:
        return max((run.total or 0 for run in self.runs), default=0)

    def _may_hold_all(self, run: QueryProgress) -> bool:
        if run.family != _BLANKET or not run.hits or self._terms.cap:
            return False
        return not run.held_before or run.count is None or run.count > run.held_before

    def _is_worth_paging(self, run: QueryProgress) -> bool:
        if run.family == _ONLY or self._may_hold_all(run):
            return True
        if run.count == run.held_before and not any(run.gains):
            return False  # it lists what is held, over again
        is_check = run.family in (_CHECK, _BROAD_CHECK) and not any(run.gains)
        if is_check and (limit := self._limit_checks()) and limit.counted_by(run):
            return False
        if is_check and run.family == _CHECK and len(run.gains) < _CHECK_PAGES:
            # Its last hits are the likeliest to be outside, so it is read whole or not at all.
            is_short = (run.count or 0) <= _CHECK_PAGES * self._terms.page_size
            return is_short or self._owes_records(run)
        if (is_check or self._dry_pages > _CHECK_PAGES) and self._owes_records(run):
            return True
        return not is_check and run.deserves_next_page(self._going_rate, self._terms.page_size)

    def _owes_records(self, run: QueryProgress) -> bool:
        """Whether the query counts more hits than are held, and seems to match only what shows."""
        if run.count is None or run.query.choices:
            return False
        showing = self._terms.showing(run.query.words)
        return run.hits <= showing and len(showing) < run.count

    def _learn_from(self, run: QueryProgress) -> None:
        terms, words = self._terms, run.query.words
        if len(run.hits) >= max(len(each.hits) for each in self.runs) and run.hits:
            terms.cap = len(run.hits) if run.is_cut_short else None
        if run.family in (_CHECK, _BROAD_CHECK) and not any(run.gains):
            self._checks.append(run)
        self._empty_queries += not run.hits
        if run.hits:
            self._answered.add(run.family)
        elif len(words) > SHORT_WORD or not run.family.startswith(FIELD):
            self._unanswered[run.family] += 1
        if run.family == TITLE or run.hits:
            terms.note_answer(words, has_hits=bool(run.hits))
        if not run.held_before:
            return
        # A term that fails to bring back its own records is of a family that is not searched.
        is_missed = not run.hits or (run.end and len(run.hits) < len(run.expected) / 2)
        before = self._rates.get(run.family, run.rate or self._going_rate or 1.0)
        memory = _MEMORY / 3 if is_missed else _MEMORY
        self._rates[run.family] = memory * before + (1 - memory) * run.rate
        if run.hits:
            self._going_rate += (1 - _MEMORY) * (run.rate - self._going_rate)

    def _whole_listing(self) -> QueryProgress | None:
        """A listing that accounts for every record held, while no other states that it has more."""
        if not self.held or self._stated() > self.held:
            return None
        listings = [
            run
            for run in reversed(self.runs)
            if run.end and self._may_match_all(run) and self._is_accounted_for(run)
        ]
        return min(listings, key=lambda run: run.family != _BLANKET, default=None)

    def _may_match_all(self, run: QueryProgress) -> bool:
        """Whether it is a blanket, or a letter or stop word with a long list."""
        is_long = len(run.hits) > _CHECK_PAGES * self._terms.page_size
        is_plain = run.family != _ONLY and not run.query.choices
        is_short_word = is_plain and len(run.query.words) <= SHORT_WORD
        return run.family == _BLANKET or (is_short_word and is_long)

    def _is_accounted_for(self, run: QueryProgress) -> bool:
        if run.is_cut_short:  # other queries may have found the rest
            is_capped = bool(run.end and run.end.reason == "cut_short")
            is_reached = len(run.hits) < self.held == run.count
            return run.family == _BLANKET and is_capped and is_reached
        return len(run.hits) == self.held

    def _limit_checks(self) -> LimitChecks | None:
        """The checks of the listing of everything, if it ends where a limit might be."""
        listing = self._whole_listing()
        if listing and listing.family == _BLANKET and may_be_limit(listing, self._terms.page_size):
            return LimitChecks(listing, self._checks, self._terms, is_brief=self._scope.was_proven)
        return None

    def _is_checked(self, listing: QueryProgress) -> bool:
        findings, limit = self._findings, self._limit_checks()
        # Only a longer list shows that this one has not met a limit.
        if listing.query.words == findings.broadest and self.held + bool(limit) <= findings.checked:
            return True
        if limit:
            return limit.are_passed and not self._opening_checks(listing)
        pages = 0 if self._scope.was_proven else self.held // self._terms.page_size
        wanted = min(_MOST_CHECKS, max(_FEWEST_CHECKS, pages // _PAGES_PER_CHECK))
        if listing.family != _BLANKET or listing.is_cut_short or _is_in_doubt(listing):
            wanted = _MOST_CHECKS
        passed = [run for run in self._checks if run.family == _CHECK and run.hits and run.end]
        # A small source may have too few words for so many checks.
        read = sum(len(run.gains) for run in passed) + self._has_counted_a_word()
        is_enough = read >= wanted or (passed and not self._narrow_words(listing))
        return bool(is_enough) and not self._opening_checks(listing)

    def _has_counted_a_word(self) -> bool:
        return any(run.family == _BROAD_CHECK and len(run.query.words) > 1 for run in self._checks)

    def _opening_checks(self, listing: QueryProgress) -> list[HarvestStep]:
        """Samples that found what the listing lacks, and broad queries for their counts."""
        lists = word_lists("harvest")["openers"]
        letters = [each for each in (*lists["common"], *lists["reserve"]) if len(each) == 1]
        broad = lists["han"][:1] if self._has_han else letters[:1]
        if listing.family != _BLANKET:
            broad = [*broad, *letters[1:4]]
        elif self._scope.was_proven:
            broad = []
        counted = [run for run in self._checks if run.family == _BROAD_CHECK]
        if len(counted) == 1 and 4 * (counted[0].total or len(counted[0].hits)) < self.held:
            # It matches whole words, so the commonest one has the most telling count.
            is_counted = listing.count is not None and self.held > self._terms.page_size
            broad += self._terms.held_by_about(self.held // 2)[:1] if is_counted else []
        doubted = [
            fold(sample.words)
            for sample in self._scope.samples
            if not self._part
            if (sample.total or 0) > self.held
            or not self._unseen_titles.isdisjoint(map(text_key, sample.titles))
        ]
        steps = [self._step(_CHECK, HarvestQuery(words)) for words in doubted]
        steps += [self._step(_BROAD_CHECK, HarvestQuery(words)) for words in broad]
        steps = [step for step in steps if step.query not in self._asked]
        # Other queries may have met an old count with new records, so it is read again.
        if listing.is_cut_short and all(run.query != listing.query for run in self._checks):
            steps.append(self._step(_BROAD_CHECK, listing.query))
        return steps

    def _narrow_words(self, listing: QueryProgress) -> list[str]:
        """Words whose hits nearly fill one page, and that do not hold the listing's own text."""
        own = listing.query.words if listing.family != _BLANKET else None
        # A source that also searches what it does not show has more hits than a word has records.
        counted = [run for run in self._checks if run.family == _CHECK and run.count]
        shown = min((len(run.expected) / (run.count or 1) for run in counted), default=1.0)
        fillers = self._terms.held_by_about(int(min(1.0, shown) * 0.8 * self._terms.page_size))
        return [word for word in fillers if not (own and own in word)]

    def _next_check(self, listing: QueryProgress) -> HarvestStep | None:
        if opening := self._opening_checks(listing):
            return opening[0]
        if limit := self._limit_checks():
            if word := limit.next_word():
                return self._step(_CHECK, HarvestQuery(word))
            # Another order may begin with what is missing, though it cannot prove that nothing is.
            orders = (HarvestQuery(listing.query.words, each) for each in self._scope.orders)
            return next((self._step(_CHECK, q) for q in orders if q not in self._asked), None)
        words = self._narrow_words(listing)
        if sum(not (run.hits and run.end) for run in self._checks) >= _CHECK_TRIES or not words:
            return None
        return self._step(_CHECK, HarvestQuery(words[0]))

    def _loss(self) -> Completeness | None:
        """Why records are known or likely to be missing, if they are."""
        if (stated := self._stated()) > self.held:
            return partial("cut_short", f"queries found {self.held} of the {stated} that it states")
        for run in self.runs:
            if run.is_cut_short and not self._is_made_up_for(run):
                return run.end
        if self.runs and all(run.has_failed for run in self.runs):
            return self.runs[-1].end
        if (missing_by_recapture(self.held, self.runs) or 0) > _LIKELY_MISSING * self.held:
            return partial("estimate", "the overlap of its queries shows that it has more")
        return None

    def _is_made_up_for(self, run: QueryProgress) -> bool:
        """Whether as many records are held that show the query's words as it counted."""
        if run.count is None or run.query.choices:
            return False
        return len(run.hits | self._terms.showing(run.query.words)) >= run.count

    def _step(self, family: str, query: HarvestQuery) -> HarvestStep:
        step = HarvestStep(query, family, part=self._part)
        if family == _BLANKET and self._findings.checked:  # "no hits" will be believed
            return replace(step, effort="proof")
        return replace(step, effort="full") if family == _ONLY else step

    def _open_query(self) -> HarvestStep | None:
        if self._again:
            return self._again[0]
        if listing := self._whole_listing():
            if self._is_checked(listing):
                return None
            if check := self._next_check(listing):
                return check
        if self._is_spent() or not (offers := self._offers()):
            return None
        family = next(iter(offers))
        if self.held and family != _BLANKET:
            family = max(offers, key=lambda family: self._rates.get(family, float("inf")))
        return self._step(family, offers[family])

    def _is_spent(self) -> bool:
        """Whether further queries are unlikely to bring anything."""
        if not self.held:
            return any(run.end == NO_HITS for run in self.runs)
        if self._empty_queries >= _EMPTY_QUERIES or self._dry_pages >= _DRY_PAGES_IF_MISSING:
            return True
        return self._dry_pages >= _DRY_PAGES and not self._loss()

    def conclude(self) -> None:
        """Note what this part has shown for those after it."""
        findings, broadest = self._findings, self._broadest()
        if findings.broadest is None and self.held:
            findings.broadest = broadest
        if findings.broadest == broadest and self.completeness().is_complete:
            findings.checked = max(findings.checked, self.held)

    def _broadest(self) -> str:
        plain = [run for run in self.runs if not (run.query.choices or run.query.box)]
        return max(plain, key=lambda run: run.total or len(run.hits)).query.words if plain else ""

    def _offers(self) -> dict[str, HarvestQuery]:
        offers, broadest = {}, self._broadest()
        for family, queries in self._listed.items():
            # Options go with the broadest query so far, since the empty one may be refused.
            if queries and queries[0].choices:
                asked = {query.choices for query in self._asked}
                unasked = (replace(q, words=broadest) for q in queries if q.choices not in asked)
            else:
                unasked = (query for query in queries if query not in self._asked)
            if query := next(unasked, None):
                offers[family] = query
        offers.pop(_BLANKET if self._terms.cap else _ORDER, None)
        if not self._has_han:
            offers.pop(_HAN, None)
        for family, term in self._terms.best().items():
            is_searched = family in self._answered or self._unanswered[family] < _FAMILY_TRIES
            if is_searched or family == TITLE:
                box = self._scope.boxes.get(family.removeprefix(FIELD))
                offers[family] = HarvestQuery(term, box=box)
        return offers


def _is_in_doubt(run: QueryProgress) -> bool:
    return bool(run.hits and run.end and not run.end.is_complete)


def _listed_queries(scope: Scope, broadest: str | None) -> dict[str, list[HarvestQuery]]:
    """The queries that are known beforehand. Those of the family of `broadest` come first."""
    if scope.only is not None or not scope.takes_words:
        return {_ONLY: [HarvestQuery(scope.only or "")]}
    lists = word_lists("harvest")["openers"]
    texts = {
        _BLANKET: [*lists["blankets"]],
        _OPENER: [*lists["common"], *map(fold, scope.hints), *lists["reserve"]],
        _HAN: [*lists["han"]],
    }
    if broadest is not None:
        family = _BLANKET if broadest in texts[_BLANKET] else _OPENER
        texts = {family: [broadest, *texts.pop(family)], **texts}
    return {
        **{family: [*map(HarvestQuery, each)] for family, each in texts.items()},
        _FILTER: [HarvestQuery(choices=choices) for choices in scope.filters],
        _ORDER: [HarvestQuery(choices=choices) for choices in scope.orders],
    }
