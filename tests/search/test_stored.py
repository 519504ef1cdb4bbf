import random
from datetime import UTC, datetime

import pytest

from formhunter.catalog.record_rows import delete_records, update_records
from formhunter.common.errors import InputError
from formhunter.results.model import Record
from formhunter.search.questions import Condition, check, parse_question
from formhunter.search.scope import Scopes
from formhunter.search.stored import search_stored
from tests.catalog.conftest import catalog, location  # noqa: F401
from tests.search.stored import store

# ruff: noqa: F811

BOOKS = [
    ("Les Misérables", {"author": "Hugo, Victor", "year": 1862, "isbn": "0-14-044430-0"}),
    ("The Hobbit", {"author": "J. R. R. Tolkien", "year": 1937, "Shelf mark": "F 12", "mass": 310}),
    ("红楼梦研究", {"author": "俞平伯", "description": "楼梦 and 红楼, near or not. " * 20}),
    ("ノルウェイの森", {"author": "村上春樹", "price": 9.5, "currency": "EUR"}),
    ("Flight", {"author": "Barbara Kingsolver", "isbn": "9780141439518", "mass": 90}),
    ("Huge", {"description": " ".join(f"w{n}" for n in range(60_000)) + " " + "y" * 3000}),
]


def search(catalog, words="", topic="Book", limit=None, **fields):
    return search_stored(catalog, Scopes(catalog).of(topic, ()), words, fields, limit)


def titles(*args, **kwargs):
    return [hit.title for hit in search(*args, **kwargs).hits]


def test_words_and_filters_find_just_what_fits(catalog):
    store(catalog, "a", BOOKS)
    store(catalog, "jobs", [("The Hobbit", {})], topic="Job")
    for asked, places in [
        ({"words": "MISERABLES hugo"}, [0]),
        ({"words": "hobbit"}, [1]),
        ({"words": "hobb"}, []),
        ({"words": "978-0-14-044430-8"}, [0]),
        ({"words": "flight 0141439513"}, [4]),
        ({"words": "楼梦研"}, [2]),
        ({"words": "梦红"}, []),
        ({"words": "森"}, [3]),
        ({"words": "ﾉﾙｳｪｲ"}, [3]),
        ({"words": "59999"}, [5]),
        ({"words": 'near" OR NOT'}, [2]),
        ({"words": "hobbit' | flight:* ^(\\"}, []),
        ({"words": "*"}, []),
        ({"isbn": "9780140444308"}, [0]),
        ({"author": "John Ronald Reuel Tolkien"}, [1]),
        ({"author": "Victor Hugo", "year": "..1900"}, [0]),
        ({"author": "King"}, []),
        ({"author": "村上"}, [3]),
        ({"year": "1863.."}, [1]),
        ({"title": "hobb"}, [1]),
        ({"price": "..10 EUR"}, [3]),
        ({"price": "..10 GBP"}, []),
        ({"shelf_mark": "f 12"}, [1]),
        ({"mass": "100.."}, [1]),
    ]:
        assert titles(catalog, **asked) == [BOOKS[at][0] for at in places], asked
    with pytest.raises(InputError, match=r"unknown field colour.*mass"):
        search(catalog, colour="red")


def test_the_index_follows_changes(catalog):
    ids = store(catalog, "a", [(f"Sea {n}", {"year": 1900}) for n in range(3)])
    row = {"title": "A longer lake", "fields": {"year": 2000}, "gone_at": None}
    with catalog.database.writing() as connection:
        gone = {"id": ids[1], "title": "Sea 1", "fields": {}, "gone_at": datetime.now(UTC)}
        update_records(connection, [{**row, "id": ids[0]}, gone])
        delete_records(connection, ids[2:])
    assert titles(catalog, "sea") == titles(catalog, year="1900") == []
    assert titles(catalog, "lake", year="2000") == ["A longer lake"]
    with catalog.database.writing() as connection:
        update_records(connection, [{**gone, "gone_at": None}])
    assert titles(catalog, "sea") == ["Sea 1"]


def test_the_best_hits_come_whole_and_a_cut_is_told(catalog):
    many = [(f"Sea tale {n}", {"author": "Ann Lee"}) for n in range(100, 140)]
    store(catalog, "a", [("Lake", {"subject": "sea"}), *many, ("Sea", {"author": "Ann Lee"})])
    store(catalog, "b", [*many, ("The Sea: a novel", {"author": "Lee, Ann"})])
    store(catalog, "c", [*many, ("Sea (paperback)", {})])
    result = search(catalog, "sea", limit=3)
    assert [each.key for each in result.hits[0].sources] == ["a41", "b40", "c40"]
    assert [len(hit.sources) for hit in result.hits] == [3, 3, 3]
    assert all(each.has_more for each in result.outcomes)
    assert (result.is_exhaustive, result.is_partial) == (False, False)
    result = search(catalog, "sea", limit=42)
    assert (len(result.hits), result.hits[-1].title, result.is_exhaustive) == (42, "Lake", True)


def test_outcomes_tell_the_age_and_what_is_missing(catalog):
    store(catalog, "whole", BOOKS[:1])
    store(catalog, "whole2", None, site="whole")  # another form of the same database
    store(catalog, "never", None)
    store(catalog, "part", BOOKS[:1], state="partial", reason="budget")
    store(catalog, "due", BOOKS[:1], pages_due=1)
    store(catalog, "bare", BOOKS[1:2])
    outcomes = {each.id: each for each in search(catalog, isbn="0140444300").outcomes}
    assert {name: (each.completeness, each.reason) for name, each in outcomes.items()} == {
        "whole": ("complete", ""),
        "never": ("partial", "never_synced"),
        "part": ("partial", "budget"),
        "due": ("partial", "pages_due"),
        "bare": ("unknown", "not_shown"),
    }
    assert "synced 3 hours ago" in outcomes["whole"].detail
    assert outcomes["whole"].synced_at < datetime.now(UTC)


PEOPLE = (
    "John Smith|Smith, J.|J. S.|John|Jon Smith; Ann Lee|A. Lee & John Brown|Ann Marie Lee|AM Lee"
)
PEOPLE += (
    "|Fyodor Dostoevsky|F. Dostoyevsky|Smithson, John|Lee, Ann, 1950-|Émile Zola et al.|村上 春樹"
)


def job(rng):
    low = rng.choice([12, 20.5, 2500, 30_000, 50_000, 52_000])
    fields = {
        "salary_min": low,
        "salary_max": low * 1.2,
        "salary_period": rng.choice(["hour", "month", "year"]),
        "currency": "EUR",
        "date": rng.choice([f"202{rng.randint(3, 5)}-0{rng.randint(1, 9)}-01", "3 May 2024"]),
        "location": rng.choice(["York", "New York", "Yorkshire", "東京都"]),
    }
    return {name: value for name, value in fields.items() if rng.random() < 0.8}


def book(rng):
    year = rng.randint(1995, 2005)
    return {
        "author": rng.choice(PEOPLE.split("|")),
        "year": rng.choice([year, str(year), f"c. {year}", f"{year}-05-01"]),
        "price": rng.choice([0, 5, 9.99, 10, 10.001, "10.50"]),
        "subject": rng.choice(["Fiction", "Non-fiction", "science fiction " * 20, "Art"]),
    }


@pytest.mark.parametrize(
    ("topic", "make", "filters"),
    [
        (
            "Book",
            book,
            {
                "author": f"{PEOPLE}|Smith|Lee Ann|Fyodor Dostoyevsky",
                "year": "2000|..1999|1997..2003|2005..",
                "price": "0|10|..9.99|10.001..",
                "subject": "fic|f|science fiction|art",
            },
        ),
        (
            "Job",
            job,
            {
                "salary": "30000../year|..25/hour|2500..3000/month|60000 EUR/year|..1/day",
                "date": "2024|2024-05..|..2024-03-01|1850..2300",
                "location": "york|new york|東京",
            },
        ),
    ],
)
def test_the_index_loses_no_record_that_a_live_search_would_pass(catalog, topic, make, filters):
    rng = random.Random(topic)
    records = [(f"Number {n}", make(rng)) for n in range(60)]
    store(catalog, "a", records, topic)
    scope = Scopes(catalog).of(topic, ())
    schema = scope.schema.with_topic_fields()
    for name, text in [(key, each) for key in filters for each in filters[key].split("|")]:
        wanted = parse_question(topic, "", {name: text}, None, schema).fields[name]
        conditions = [Condition(name, schema.attribute(name).type, wanted, name)]
        fitting = {
            t for t, fields in records if check(Record(t, None, fields), conditions) == ((), ())
        }
        hits = search_stored(catalog, scope, "", {name: text}, 100).hits
        assert {hit.title for hit in hits} == fitting, (name, text)


def test_pay_without_a_period_is_read_by_the_stored_pay(catalog):
    def pay(amount, period):
        return {"salary_min": amount, "salary_max": amount, "salary_period": period}

    jobs = [("A", pay(40_000, "year")), ("B", pay(60_000, "year")), ("C", pay(30, "hour"))]
    store(catalog, "a", jobs, "Job")
    assert sorted(titles(catalog, topic="Job", salary="50000..")) == ["B", "C"]
