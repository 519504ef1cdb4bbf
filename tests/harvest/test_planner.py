import random

import pytest

from formhunter.harvest import Coverage, Entry, HarvestQuery, Planner, Scope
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
        (Habits(), 150),
        (Habits(totals="none"), 150),
        (Habits(totals="inflated"), 170),
        (Habits(cap=20), 170),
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


def test_a_form_of_selects_is_enumerated():
    parts = tuple((("shelf", f"aisle{letter}"),) for letter in "xyzw")
    _, entries, records = harvest(library(Habits()), Scope(takes_words=False, parts=parts))
    assert (len(records), len(entries)) == (SIZE, 21)


def test_one_query_is_paged_to_its_end():
    source = library(Habits())
    planner, _, records = harvest(source, Scope(only=WORDS[0]))
    assert records == source.hits(HarvestQuery(WORDS[0]))
    assert planner.coverage() == Coverage(len(records), len(records), "stated_total")


def test_a_last_page_that_repeats_ends_the_query():
    planner = Planner(Scope(only="x"))
    for _ in range(2):
        planner.observe(Entry(planner.step, (Record("A"), Record("B")), has_next=True))
    assert planner.step is None


@pytest.mark.parametrize("habits", [Habits(lists_all=True), Habits(totals="none")])
def test_a_partial_harvest_knows_roughly_how_partial(habits):
    planner, _, records = harvest(library(habits), Scope(hints=(WORDS[9],)), budget=16)
    assert len(records) < 0.85 * SIZE
    assert planner.coverage().share == pytest.approx(len(records) / SIZE, abs=0.15)


def test_a_journal_restores_the_planner():
    source, scope = library(Habits()), Scope(hints=(WORDS[9],))
    _, entries, _ = harvest(source, scope)
    resumed = Planner(scope)
    for entry in entries[:30]:
        resumed.observe(entry)
    assert [entry for entry, _ in source.harvest(resumed, 200)] == entries[30:]


def test_a_query_is_asked_of_every_part():
    parts = tuple((("shelf", f"aisle{letter}"),) for letter in "xy")
    planner, entries, records = harvest(library(Habits()), Scope(only="x", parts=parts))
    assert {entry.step.query for entry in entries} == {HarvestQuery("x", part) for part in parts}
    assert planner.coverage().estimated_total == len(records) == SIZE // 2
