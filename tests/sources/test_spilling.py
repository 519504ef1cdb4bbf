from collections import Counter
from random import Random

import pytest

from formhunter.results.model import Record
from formhunter.sources import spilling
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.numbers import Counts, NumberSet, Places
from formhunter.sources.spilling import SpillingList, SpillingMap


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(spilling, "IN_MEMORY", 4)
    monkeypatch.setattr(spilling, "CHUNK", 3)


def test_a_list_and_a_map_keep_all_that_they_spill(little_memory):
    random, items, pairs = Random(0), SpillingList(), SpillingMap()
    plain_items, plain_pairs = [], {}
    for number in range(500):
        key = f"\ud800{random.randrange(150)}"
        assert pairs.get(key) == plain_pairs.get(key)
        pairs[key] = plain_pairs[key] = number
        assert items.append(Record(key)) == number
        plain_items.append(Record(key))
        place = random.randrange(len(items))
        assert items[place] == plain_items[place]
    assert list(items) == plain_items


def test_a_few_pages_open_no_database(monkeypatch):
    monkeypatch.delattr(spilling.sqlite3, "connect")
    register = RecordDeduplicator()
    register.enter([Record(f"Book {n}", f"http://h/book/{n}") for n in range(300)], "")
    assert len(register) == 300


def test_spilled_records_are_known_again_once_a_rank_is_learned(little_memory):
    def numbers(books, query):
        rows = [
            Record(f"Book {n}", f"http://h/?b={7 * n}&z={rank}", {"posted": f"{days} days ago"})
            for rank, (n, days) in enumerate(books, 1)
        ]
        return [n for at in range(0, 60, 10) for n in register.enter(rows[at : at + 10], query)]

    register, order = RecordDeduplicator(), Random(0).sample(range(60), 60)
    assert numbers([(n, 2) for n in range(60)], "first") == list(range(60))
    assert numbers([(n, 3) for n in order], "second") == order


@pytest.mark.parametrize("seed", range(20))
def test_compact_numbers_agree_with_plain_ones(seed):
    random = Random(seed)
    pool = random.sample(range(5000), 30)
    one = random.choices(pool, k=40)
    other = random.choices(pool, k=random.randrange(60)) + one * (seed % 2)
    first, second = NumberSet(one), NumberSet(other)
    assert sorted(first | second) == sorted({*one, *other})
    assert sorted(first & second) == sorted({*one} & {*other})
    assert len(first & second) == len({*one} & {*other})
    assert (first <= second) == second.issuperset(one) == ({*one} <= {*other})

    counts, places = (Counts(), Counts()), Places()
    for numbers, each in zip((one, other), counts, strict=True):
        for number in numbers:
            each.add(number)
    both, plain = counts[0] | counts[1], Counter(one) | Counter(other)
    assert ([both[n] for n in pool], both.total()) == ([plain[n] for n in pool], plain.total())
    assert (counts[0] <= counts[1]) == (Counter(one) <= Counter(other))
    new = [number for number in one if places.add(number)]
    assert new == list(dict.fromkeys(one))
    assert [places[number] for number in new] == list(range(len(new)))
