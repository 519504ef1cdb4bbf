import random
from dataclasses import replace

import pytest

from formhunter.harvest import Coverage, Division, HarvestQuery, Planner, Scope
from formhunter.recipes import Sample
from formhunter.results.model import Record
from tests.harvest.sources import Habits, Source

SIZE = 400
WORDS = [f"{a}{b}{c}" for a in ("ba", "ke", "mo", "ti", "su") for b in "lnrd" for c in "aeiou"]
HAN = [chr(0x4E00 + 7 * number) for number in range(80)]


def library(habits, vocabulary=WORDS, space=" "):
    """Authors are searched but not shown. Shelves are shown but not searched."""
    chance = random.Random(1)
    weights = [1 / (rank + 3) for rank in range(len(vocabulary))]
    records = [
        Record(
            space.join(chance.choices(vocabulary, weights, k=4)),
            f"http://h/book?id={number}",
            {"shelf": f"aisle{'xyzw'[number % 4]}"},
        )
        for number in range(SIZE)
    ]
    texts = [f"{record.title} {chance.choice(vocabulary)}" for record in records]
    return Source(records, texts, habits)


def harvest(source, scope, budget=200):
    planner = Planner(scope)
    steps = list(source.harvest(planner, budget))
    return planner, [entry for entry, _ in steps], [r for _, new in steps for r in new]


@pytest.mark.parametrize(
    ("habits", "requests"),
    [
        (Habits(lists_all=True), 30),
        (Habits(lists_all=True, totals="none"), 35),
        (Habits(lists_all=True, cap=100, totals="capped"), 170),
        (Habits(stop_words=("the",), stop_words_match_all=True), 75),
        (Habits(substrings=True, totals="running"), 150),
        (Habits(substrings=True, shortest=3), 150),
        (Habits(), 170),
        (Habits(totals="none"), 170),
        (Habits(totals="inflated"), 190),
        (Habits(cap=20), 200),
        (Habits(lists_all=True, featured=130), 170),
    ],
)
def test_nearly_all_records_come_once_and_then_it_stops(habits, requests):
    planner, entries, records = harvest(library(habits), Scope(hints=(WORDS[9],)))
    assert len({record.url for record in records}) == len(records) >= 0.97 * SIZE
    assert planner.step is None
    assert len(entries) <= requests


def test_unspaced_text_is_asked_for_in_pieces():
    source = library(Habits(substrings=True), HAN, space="")
    assert len(harvest(source, Scope(hints=(HAN[30],)))[2]) >= 0.97 * SIZE


def test_a_field_that_is_not_searched_is_soon_left_alone():
    _, entries, _ = harvest(library(Habits()), Scope(hints=(WORDS[9],)), budget=25)
    assert sum(entry.step.query.words.startswith("aisle") for entry in entries) == 1


SHELVES = Division("shelf", ("aisley", "aislez", "aislew"))
FIRST_SHELF = (("shelf", "aislex"),)


def test_a_form_of_selects_is_enumerated():
    source = library(Habits(lists_all=True, defaults=FIRST_SHELF))
    planner, entries, records = harvest(source, Scope(takes_words=False, divisions=(SHELVES,)))
    assert (len(records), len(entries)) == (SIZE, 20)
    assert planner.completeness().reason == "every_part"


@pytest.mark.parametrize("kind", ["narrows", "may_narrow"])
@pytest.mark.parametrize("lists_all", [True, False])
def test_a_default_that_narrows_is_covered(kind, lists_all):
    source = library(Habits(lists_all=lists_all, defaults=FIRST_SHELF))
    source.records[-12:] = source._texts[-12:] = []  # parts of 100 would look like a limit
    scope = Scope(hints=(WORDS[9],), divisions=(replace(SHELVES, kind=kind),))
    planner, entries, records = harvest(source, scope, budget=600)
    assert (len(records), planner.completeness().is_complete) == (SIZE - 12, lists_all)
    assert len(entries) <= 26 or not lists_all


@pytest.mark.parametrize(
    ("division", "requests"), [(SHELVES, 3), (Division("skin", tuple("abcdefg"), "may_narrow"), 4)]
)
def test_a_default_that_leaves_nothing_out_is_not_read_twice(division, requests):
    source = library(Habits(lists_all=True))
    planner, entries, _ = harvest(source, Scope(divisions=(division,)))
    assert planner.completeness().is_complete
    assert sum(bool(entry.step.part) for entry in entries) == requests


@pytest.mark.parametrize(
    ("habits", "state"),
    [
        (Habits(lists_all=True), "complete"),
        (Habits(lists_all=True, totals="none", page_size=30), "complete"),
        (Habits(lists_all=True, totals="none", cap=120), "unknown"),
        (Habits(lists_all=True, cap=100), "complete"),
        (Habits(lists_all=True, featured=330), "unknown"),
        (Habits(lists_all=True, featured=7), "unknown"),
        (Habits(lists_all=True, cap=100, totals="capped"), "unknown"),
        (Habits(substrings=True), "unknown"),
        (Habits(cap=5), "partial"),
    ],
)
def test_only_a_listing_of_everything_is_proof(habits, state):
    planner, _, records = harvest(library(habits), Scope(hints=(WORDS[9],)), budget=600)
    assert planner.completeness().state == state
    assert len(records) == SIZE or state == "partial"


def test_a_sample_shows_what_a_listing_leaves_out():
    books = [*library(Habits()).records, Record("Zebra")]
    source = Source(books, [book.title for book in books], Habits(lists_all=True, featured=SIZE))
    sample = Sample(values={}, words="zebra", titles=("Zebra",))
    planner, _, records = harvest(source, Scope(samples=(sample,)))
    assert (len(records), planner.completeness().is_complete) == (SIZE + 1, False)


@pytest.mark.parametrize("substrings", [True, False])
def test_a_count_shows_the_few_records_that_a_listing_leaves_out(substrings):
    books = [replace(each, fields={}) for each in library(Habits()).records]
    habits = Habits(lists_all=True, featured=SIZE - 7, substrings=substrings)
    planner, _, records = harvest(Source(books, [each.title for each in books], habits), Scope())
    assert (len(records), planner.completeness().is_complete) == (SIZE, False)


def test_a_record_that_each_query_excerpts_anew_comes_once():
    planner = Planner(Scope())
    shown = [{"state": "open", "note": "a leak"}, {"note": "… the roof"}, {"state": "closed"}]
    records = [Record("Leak", "http://h/7", fields) for fields in shown]
    new = [planner.hold([record], query) for record, query in zip(records, "abc", strict=True)]
    assert new == [records[:1], [], records[2:]]


def test_a_query_of_only_symbols_finds_nothing():
    planner = Planner(Scope(only="*?"))
    assert (planner.step, planner.completeness().reason) == (None, "no_words")


def test_one_query_is_paged_to_its_end():
    source = library(Habits())
    planner, _, records = harvest(source, Scope(only=WORDS[0]))
    assert records == source.hits(HarvestQuery(WORDS[0]))
    assert planner.coverage() == Coverage(*[len(records)] * 3, "stated_total")


@pytest.mark.parametrize(
    "habits",
    [
        Habits(lists_all=True, page_size=7),
        Habits(lists_all=True, cap=100, totals="capped"),
        Habits(totals="none"),
        Habits(cap=10, totals="none"),
        Habits(substrings=True),
    ],
)
def test_an_estimate_never_flatters(habits):
    planner = Planner(Scope(hints=(WORDS[9],)))
    for _ in library(habits).harvest(planner, 300):
        coverage = planner.coverage()
        assert coverage.least <= SIZE <= (coverage.most or SIZE)


def test_a_journal_of_other_steps_resumes_whole():
    source = library(Habits())
    _, entries, before = harvest(source, Scope(hints=(WORDS[3],)), budget=30)
    resumed = Planner(Scope(hints=(WORDS[9],)))
    assert [record for entry in entries for record in resumed.observe(entry)] == before
    after = [record for _, new in source.harvest(resumed, 200) for record in new]
    assert sorted(r.url for r in before + after) == sorted(r.url for r in source.records)


def test_a_journal_restores_the_planner():
    source, scope = library(Habits()), Scope(hints=(WORDS[9],))
    _, entries, _ = harvest(source, scope)
    resumed = Planner(scope)
    for entry in entries[:30]:
        resumed.observe(entry)
    assert [entry for entry, _ in source.harvest(resumed, 200)] == entries[30:]


LISTS_ALL = Habits(lists_all=True, page_size=10)


def titled(count, fields=lambda number: {}, habits=LISTS_ALL):
    """A source that searches just the titles."""
    shown = library(Habits()).records[:count]
    books = [replace(each, fields=fields(number)) for number, each in enumerate(shown)]
    return Source(books, [each.title for each in books], habits)


@pytest.mark.parametrize("kind", ["narrows", "may_narrow"])
@pytest.mark.parametrize("totals", ["exact", "none"])
@pytest.mark.parametrize("size", [91, 103])
def test_parts_that_begin_alike_are_each_listed(kind, totals, size):
    def town(number):
        return {} if number < 23 else {"town": "york" if number < 63 else "hull"}

    habits = Habits(lists_all=True, page_size=10, totals=totals, defaults=(("town", "york"),))
    scope = Scope(divisions=(Division("town", ("hull",), kind),))
    assert len(harvest(titled(size, town, habits), scope)[2]) == size


def test_rows_alike_in_two_parts_may_be_two_records():
    rows = [Record(word, None, {"town": "york"}) for word in WORDS[:7]] + [Record("Copy")]
    habits = Habits(lists_all=True, defaults=(("town", "york"),))
    source = Source(rows, [row.title for row in rows], habits)
    scope = Scope(takes_words=False, divisions=(Division("town", ("hull",)),))
    assert harvest(source, scope)[0].completeness().reason == "may_have_twins"


@pytest.mark.parametrize(("cap", "size"), [(24, 33), (30, 31), (40, 42), (100, 104), (300, 330)])
def test_a_count_that_stops_at_a_limit_is_found_out(cap, size):
    habits = Habits(lists_all=True, page_size=8, cap=cap, totals="capped")
    planner, _, records = harvest(titled(size, habits=habits), Scope(), budget=600)
    assert len(records) == size or not planner.completeness().is_complete


def test_a_round_count_is_checked_by_the_counts_of_a_few_words():
    planner, entries, _ = harvest(titled(SIZE), Scope())
    assert (planner.completeness().is_complete, len(entries) <= 1.2 * 40) == (True, True)


def test_a_round_count_that_no_word_can_check_is_unproven():
    books = [Record(word, f"http://h/{word}") for word in WORDS[:40]]
    planner, _, _ = harvest(Source(books, WORDS[:40], Habits(lists_all=True)), Scope())
    assert planner.completeness().reason == "unproven"


def test_a_query_is_asked_of_every_part():
    source = library(Habits(defaults=FIRST_SHELF))
    planner, _, records = harvest(source, Scope(only=WORDS[0], divisions=(SHELVES,)))
    assert len(records) == len(library(Habits()).hits(HarvestQuery(WORDS[0])))
    assert planner.completeness().is_complete
