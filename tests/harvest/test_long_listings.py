"""Listings that outgrow the bounds on memory, which are set low here."""

import pytest

from formhunter.harvest import Scope, explorer
from formhunter.harvest.terms import TITLE, Terms
from formhunter.results.model import Record
from formhunter.sources import spilling
from tests.harvest.sources import Habits
from tests.harvest.test_planner import HAN, SIZE, WORDS, harvest, library


@pytest.fixture(autouse=True)
def low_bounds(monkeypatch):
    monkeypatch.setattr(spilling, "IN_MEMORY", 8)
    monkeypatch.setattr(spilling, "CHUNK", 4)
    monkeypatch.setattr(explorer, "_MOST_INDEXED", 30)


@pytest.mark.parametrize(
    ("habits", "is_complete"),
    [
        (Habits(lists_all=True), True),
        (Habits(lists_all=True, totals="none"), True),
        (Habits(lists_all=True, substrings=True), True),
        (Habits(lists_all=True, cap=100, totals="capped"), False),
        (Habits(lists_all=True, cap=380, totals="none"), False),
        (Habits(lists_all=True, featured=333), False),
    ],
)
def test_only_a_whole_listing_is_complete(habits, is_complete):
    planner, _, records = harvest(library(habits), Scope(), 60)
    assert planner.completeness().is_complete == is_complete
    assert len({record.url for record in records}) == len(records)
    assert len(records) == SIZE or not is_complete


@pytest.mark.parametrize(("vocabulary", "space"), [(WORDS, " "), (HAN, "")])
def test_records_outside_the_index_count_as_those_in_it(vocabulary, space):
    whole, bounded = Terms(), Terms()
    for number, record in enumerate(library(Habits(), vocabulary, space).records):
        whole.add(record, is_indexed=True)
        bounded.add(record, is_indexed=number < 30)
    chosen = bounded.held_by_about(16)
    assert chosen == [word for word in whole.held_by_about(16) if word in chosen]
    for word in [*chosen[:10], *chosen[-3:], "ba*", "aislex", ""]:
        assert set(bounded.holders(word, TITLE)) == set(whole.holders(word, TITLE))
        assert set(bounded.showing(word[:3])) == set(whole.showing(word[:3]))


def test_a_word_has_the_same_holders_before_and_after_the_fields_are_indexed():
    terms = Terms()
    terms.add(Record("Emma", fields={"author": "Jane Austen"}), is_indexed=True)
    terms.add(Record("Jane Eyre", fields={"author": "Brontë"}), is_indexed=True)
    terms.add(Record("Villette", text="Villette, by Brontë and not Janet"), is_indexed=True)
    for _ in range(2):
        assert set(terms.holders("jane", TITLE)) == {0, 1}
        assert set(terms.holders("bronte", TITLE)) == {1, 2}
        assert "field author" in terms.best()
