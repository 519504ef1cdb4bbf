import pytest

from formhunter.results.model import Record
from formhunter.search.likeness import roles_of
from formhunter.search.merging import match_of, merge, rank, ranked_record
from formhunter.search.model import Origin
from formhunter.topics import load_topic

BOOK, JOB = roles_of(load_topic("Book")), roles_of(load_topic("Job"))
ANN = {"author": "Ann Lee"}
ACME = {"company": "Acme", "location": "Leeds"}


def entries(roles, *rows, terms=frozenset()):
    records = [(source, Record(title, None, fields)) for source, title, fields in rows]
    return [
        ranked_record(
            r, Origin(source, source, f"http://{source}/{n}"), roles, n, match_of(r, terms)
        )
        for n, (source, r) in enumerate(records)
    ]


def sizes(roles, *rows):
    return sorted(map(len, merge(entries(roles, *rows), roles)))


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("The Hobbit", "HOBBIT, The", True),
        ("Pride & Prejudice", "Pride and Prejudice (Paperback)", True),
        ("The Traveller's Tale", "The Traveler's Tale", True),
        ("Mort", "Mort (Discworld, #4)", True),
        ("A Very Long History of Near...", "A Very Long History of Nearly All", True),
        ("Saga, #1", "Saga, #2", False),
        ("Saga (Saga, #1)", "Saga (Saga, #2)", False),
        ("Saga", "Saga (Saga, #2)", False),
        ("Saga", "Saga (Volume 2)", False),
        ("Collected Essays", "Collected Essays, Volume 2", False),
        ("Collected Essays II", "Collected Essays III", False),
        ("Saga (Northlands, #1)", "Saga (Southlands, #1)", False),
        ("Mort (Discworld, #4)", "Mort (The Discworld Series, Book 4)", True),
        ("Rings", "Rings / Ann Lee", True),
        ("Either", "Either / Or", False),
        ("Nineteen Eighty-Four", "NINETEEN EIGHTY FOUR : a novel / by Ann Lee", True),
        ("Frankenstein", "Frankenstein: or, The Modern Prometheus", True),
        ("Emma", "Emma: or, The Match, Volume II", False),
        ("Dune", "Dune Messiah", False),
        ("The Hobbit", "The Hobbit: Graphic Novel", False),
        ("Predator", "Predators", False),
        ("Learning C++", "Learning C#", False),
        ("三体", "三体II", False),
    ],
)
def test_titles_of_one_author(one, other, are_same):
    assert sizes(BOOK, ("a", one, ANN), ("b", other, ANN)) == ([2] if are_same else [1, 1])


@pytest.mark.parametrize(
    ("roles", "one", "other", "are_same"),
    [
        (BOOK, {"author": "J.R.R. Tolkien"}, {"author": "Tolkien, John Ronald, 1892-1973"}, True),
        (BOOK, {"author": "Ann Lee; Bo Ray"}, {"author": "B. Ray"}, True),
        (BOOK, ANN, {"price": 3}, True),
        (BOOK, ANN, {"author": "Bob Lee"}, False),
        (BOOK, {"author": "Anne Brontë"}, {"author": "Emily Bronte"}, False),
        (BOOK, {**ANN, "year": 1950}, {"year": 2001}, False),
        (JOB, ACME, {"company": "ACME Ltd.", "location": "Leeds, UK"}, True),
        (JOB, ACME, {**ACME, "location": "York"}, False),
        (JOB, ACME, {**ACME, "company": "Acme Foods"}, False),
        (JOB, ACME, {}, False),
        (BOOK, {"author": "John Smith"}, {"author": "Mary Smith, John Brown"}, False),
        (BOOK, {"author": "John Smith"}, {"author": "Smith, Mary, Brown, John"}, False),
        (BOOK, {"author": "John Brown"}, {"author": "Mary Smith, John Brown"}, True),
        (BOOK, {"author": "Ursula Le Guin"}, {"author": "Le Guin, Ursula K."}, True),
        (BOOK, {"author": "Anonymous", "year": 1890}, {"author": "Anonymous", "year": 2005}, False),
        (
            BOOK,
            {"author": "Various Authors", "year": 1890},
            {"author": "Various Authors", "year": 2005},
            False,
        ),
        (BOOK, {"author": "Unknown", "year": 1890}, {"author": "Unknown", "year": 2005}, False),
        (JOB, {**ACME, "location": "York"}, {**ACME, "location": "New York"}, False),
        (JOB, {**ACME, "location": "London"}, {**ACME, "location": "London, Ontario"}, False),
        (
            JOB,
            {**ACME, "location": "Manchester, UK"},
            {**ACME, "location": "Manchester, England"},
            True,
        ),
        (
            JOB,
            {**ACME, "location": "Newport, Wales"},
            {**ACME, "location": "Newport, England"},
            False,
        ),
        (JOB, {**ACME, "location": "Leeds"}, {**ACME, "location": "Leeds (Hybrid)"}, True),
        (roles_of(None), {"year": 1950}, {"year": "1950"}, True),
        (JOB, {**ACME, "salary_min": 1}, {**ACME, "salary_min": 2}, False),
        (JOB, {**ACME, "date": "2024-01-01"}, {**ACME, "date": "2024-06-01"}, False),
        (roles_of(None), {}, {}, False),
    ],
)
def test_records_of_one_title(roles, one, other, are_same):
    assert sizes(roles, ("a", "Poems", one), ("b", "Poems", other)) == ([2] if are_same else [1, 1])


def test_an_identifier_outweighs_the_title():
    number = {"isbn": "9780439023481"}
    assert sizes(BOOK, ("a", "Games", number), ("b", "The Hunger Games", number)) == [2]


def test_look_alikes_that_nothing_tells_apart_are_not_paired():
    assert sizes(JOB, *[(source, "Nurse", ACME) for source in "aabb"]) == [1, 1, 1, 1]
    assert sizes(JOB, *[(source, "Nurse", ACME) for source in "aabc"]) == [1, 1, 1, 1]


def test_a_title_without_an_author_joins_neither_of_two_books():
    rows = ("c", "Poems", {}), ("a", "Poems", ANN), ("b", "Poems", {"author": "Bo Ray"})
    assert sizes(BOOK, *rows) == [1, 1, 1]


def test_the_match_ranks_first_and_then_agreement():
    rows = [("a", "Sand", ANN), ("a", "Dune Two", ANN), ("a", "Dune Six", ANN), ("a", "Dune", ANN)]
    found = entries(BOOK, *rows, ("b", "Dune Six", {"price": 4}), terms=frozenset({"dune"}))
    hits = rank(merge(found, BOOK))
    assert [hit.title for hit in hits] == ["Dune Six", "Dune", "Dune Two", "Sand"]
    assert hits[0].fields == {**ANN, "price": 4}
    assert [origin.id for origin in hits[0].sources] == ["a", "b"]
