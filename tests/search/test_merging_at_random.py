"""Merging, on seeded sets of near-duplicates whose true identity is known."""

from itertools import product
from random import Random

import pytest
from stdnum import ean

from formhunter.results.model import Record
from formhunter.search.likeness import roles_of
from formhunter.search.merging import merge, rank, ranked_record
from formhunter.search.model import Origin
from formhunter.topics import load_topic

SEEDS = range(60)
BLANKS = ["N/A", "—", "unbekannt", "0000", "TBC", "不详"]
TITLES = ["Salt", "Salts", "Salt 2", "Salt (Stage 2)", "Desert Fare", "Dessert Fare"]
AUTHORS = ["Ida Roe", "Ida Roe Jr.", "Una Roe"]
POSTS = ["Contract Clerk", "Contact Clerk", "Clerk 1", "Clerk 2"]


def books(chance):
    """Books that differ in title or author, some in two editions, and how a shop shows them."""
    works = chance.sample(list(product(TITLES, AUTHORS)), 8)
    things = [*works, *works[:2]]

    def shop():
        shows_isbn = chance.random() < 0.6
        write = chance.choice([str, str.upper, "The {}".format, "{} (Paperback)".format])

        def show(number):
            title, author = things[number]
            stem = f"97830{number + 4100:07}"
            # Only its ISBN tells an edition from the other.
            is_shown = things.count(things[number]) > 1 or (shows_isbn and chance.random() < 0.7)
            isbn = stem + ean.calc_check_digit(stem) if is_shown else chance.choice(BLANKS)
            return write(title), {"author": author, "isbn": isbn, "price": chance.randrange(5, 9)}

        return show

    return len(things), shop


def vacancies(chance):
    """Vacancies of which several differ only in their reference, and how a board shows them."""
    things = chance.choices(list(product(POSTS, ["Leeds", "York"])), k=10)

    def board():
        heading = chance.choice(["Ref", "Vacancy no.", "Kennung", "编号"])
        write = chance.choice(["QX-{}".format, "qx/{}".format, "Ref: QX{}".format])

        def show(number):
            title, place = things[number]
            return title, {
                "company": chance.choice(["Tarn", "Tarn Ltd", "TARN Limited"]),
                "location": chance.choice([place, f"{place}, UK"]),
                "salary": chance.choice(BLANKS),
                "Age": f"{chance.randrange(2, 5)} days ago",
                heading: write(7300 + number),
            }

        return show

    return len(things), board


def listed(kind, roles, chance):
    """The records of several sources. An address ends with the number of the thing shown."""
    count, new_source = kind(chance)
    found = []
    for source in "abcde"[: chance.randint(2, 5)]:
        show = new_source()
        for place, number in enumerate(chance.sample(range(count), chance.randint(3, count))):
            title, fields = show(number)
            origin = Origin(source, source, f"http://{source}/{number}")
            found.append(ranked_record(Record(title, origin.url, fields), origin, roles, place))
    return found


def thing(entry):
    return entry.origin.url.rpartition("/")[2]


@pytest.mark.parametrize(("topic", "kind"), [("Book", books), ("Job", vacancies)])
def test_each_thing_is_one_hit_in_whatever_order_its_records_come(topic, kind):
    roles = roles_of(load_topic(topic))
    for seed in SEEDS:
        chance = Random(seed)
        found = listed(kind, roles, chance)
        groups = merge(found, roles)
        assert all(len(set(map(thing, group))) == 1 for group in groups), seed
        assert len(groups) == len(set(map(thing, found))), seed
        assert sum(map(len, groups)) == len(found), seed
        hits = rank(groups)
        assert not any(value in BLANKS for hit in hits for value in hit.fields.values()), seed
        chance.shuffle(found)
        assert rank(merge(found, roles)) == hits, seed


def test_look_alikes_that_show_little_are_never_joined_within_a_source_or_by_their_order():
    roles = roles_of(load_topic("Job"))
    for seed in SEEDS:
        chance = Random(seed)
        found = []
        for entry in listed(vacancies, roles, chance):
            fields = {k: v for k, v in entry.record.fields.items() if chance.random() < 0.7}
            record = Record(entry.record.title, entry.record.url, fields)
            found.append(ranked_record(record, entry.origin, roles, entry.place))
        groups = merge(found, roles)
        assert all(len({e.origin.id for e in group}) == len(group) for group in groups), seed
        chance.shuffle(found)
        assert merge(found, roles) == groups, seed
