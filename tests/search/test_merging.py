from dataclasses import replace

import pytest

from formhunter.results.model import Record
from formhunter.search.likeness import roles_of
from formhunter.search.merging import match_of, merge, rank, ranked_record
from formhunter.search.model import Origin
from formhunter.topics import load_topic

BOOK, JOB = roles_of(load_topic("Book")), roles_of(load_topic("Job"))
ANN = {"author": "Ann Lee"}
ISBN, OTHER_ISBN = "9780439023481", "9780141439518"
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
        ("Spelling", "Spelling (Year 1)", False),
        ("Spelling", "Spelling (Teacher's Book 2)", False),
        ("Road Atlas", "Road Atlas (2021 Revision)", False),
        ("The Colour of Rain", "The Color of Rain", True),
        ("Just Deserts", "Just Desserts", False),
        ("Marital Law", "Martial Law", False),
        ("A Very Long History of N...", "A Very Long History of Nearly…", True),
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
        (BOOK, {**ANN, "isbn": ISBN}, {**ANN, "isbn": OTHER_ISBN}, False),
        (BOOK, {**ANN, "isbn": ISBN}, {**ANN, "isbn": "0-439-02348-3"}, True),
        (BOOK, {**ANN, "isbn": ISBN}, {**ANN, "isbn": "on order"}, True),
        (BOOK, {"author": "Kurt Ames Jr."}, {"author": "Kurt Ames"}, False),
        (BOOK, {"author": "Kurt Ames Jr."}, {"author": "Ames, Kurt, Jr."}, True),
        (JOB, {**ACME, "type": "Full-time"}, {**ACME, "Arbeitszeit": "Teilzeit"}, False),
        (JOB, {**ACME, "type": "Full-time"}, {**ACME, "type": "Permanent"}, True),
        (JOB, {**ACME, "Code": "HR/2207"}, {**ACME, "Nummer": "HR-2209"}, False),
        (JOB, {**ACME, "Our ref": "2207"}, {**ACME, "Kennziffer": 2209}, False),
        (JOB, {**ACME, "id": 2207}, {**ACME, "id": 2209}, True),
        (JOB, {**ACME, "Ref": "HR-2207"}, {**ACME, "Ref": "JB-881"}, True),
        (JOB, {**ACME, "Seen": "120 times"}, {**ACME, "Seen": "340 times"}, True),
        (
            JOB,
            {**ACME, "Ref": "HR-2207", "date": "2024-01-01"},
            {**ACME, "No.": "Ref. HR 2207", "date": "2024-03-01"},
            True,
        ),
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


def grouped(roles, *rows):
    """The groups, each as the places of its rows."""
    return sorted(sorted(e.place for e in group) for group in merge(entries(roles, *rows), roles))


def hits(roles, *rows):
    """The hits of rows that end with their unchecked and their failed fields."""
    found = entries(roles, *(row[:3] for row in rows))
    marked = (
        replace(entry, unchecked=row[3], failed=row[4])
        for entry, row in zip(found, rows, strict=True)
    )
    return rank(merge(marked, roles))


@pytest.mark.parametrize("filler", ["N/A", "-", "0000000000", "9780000000002", "in print", ISBN])
def test_what_a_source_gives_to_several_books_identifies_none(filler):
    rows = [(s, title, {"isbn": filler}) for s, title in ["aX", "aY", "bZ"]]
    assert sizes(BOOK, *rows) == [1, 1, 1]


def test_an_identifier_does_not_join_unrelated_books_or_two_volumes():
    one, other = {**ANN, "isbn": ISBN}, {"author": "Bo Ray", "isbn": ISBN}
    assert sizes(BOOK, ("a", "Sand", one), ("b", "Rain", other)) == [1, 1]
    assert sizes(BOOK, ("a", "Sand", one), ("a", "Sand", other)) == [1, 1]
    assert sizes(BOOK, ("a", "Essays 1", one), ("b", "Essays 2", one)) == [1, 1]


def test_twins_never_merge():
    record, origin = Record("Sand", "http://a/1", {"isbn": ISBN}), Origin("a", "a", "http://a/1")
    twins = [ranked_record(replace(record, copy=n), origin, BOOK, n) for n in range(2)]
    assert len(rank(merge(twins, BOOK))) == 2


def test_a_record_without_an_author_joins_a_book_that_others_title_in_two_ways():
    long = "Mort (Discworld, #4)"
    assert sizes(BOOK, ("a", "Mort", ANN), ("b", long, ANN), ("c", long, {})) == [3]


def test_a_record_without_an_isbn_joins_only_the_edition_that_it_shows_itself_to_be():
    editions = [
        ("a", "Sand", {**ANN, "isbn": ISBN, "year": 1990}),
        ("b", "Sand", {**ANN, "isbn": OTHER_ISBN, "year": 2010}),
    ]
    assert grouped(BOOK, *editions, ("c", "Sand", {**ANN, "year": 2010})) == [[0], [1, 2]]
    assert grouped(BOOK, *editions, ("c", "Sand", ANN), ("d", "Sand", ANN)) == [[0], [1], [2, 3]]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["R-101", "R-102"], ["R-102", "R-101"], [[0, 3], [1, 2]]),
        (["7101", "7102"], ["7102", "7103"], [[0], [1, 2], [3]]),
        (["Ward East", "Ward West"], ["ward west", "ward east"], [[0, 3], [1, 2]]),
        (["2 days ago", "9 days ago"], ["9 days ago", "16 days ago"], [[0], [1], [2], [3]]),
        ([1, 2], [1, 2], [[0], [1], [2], [3]]),
    ],
)
def test_look_alikes_are_paired_by_a_value_under_any_heading(first, second, expected):
    rows = [("a", "Nurse", {**ACME, "Note": each}) for each in first]
    rows += [("b", "Nurse", {**ACME, "Hinweis": each}) for each in second]
    assert grouped(JOB, *rows) == expected


def test_a_reference_without_a_heading_counts():
    found = [
        ranked_record(Record("Nurse", None, ACME, f"Nurse · {code}"), Origin(s, s, None), JOB, n)
        for n, (s, code) in enumerate([("a", "NH4410"), ("a", "NH4411"), ("b", "NH4411")])
    ]
    assert [[e.place for e in group] for group in merge(found, JOB)] == [[0], [1, 2]]


def test_each_source_keeps_its_own_values():
    first = {**ANN, "price": 5.0, "year": "n.d.", "Shelf": "B2", "publisher": "Quay"}
    second = {**ANN, "price": 9.0, "currency": "EUR", "year": 1990, "publisher": "Heron"}
    [hit] = hits(BOOK, ("a", "Sand", first, (), ()), ("b", "Sand", second, (), ()))
    assert hit.fields == {**first, "year": 1990}
    assert [origin.fields for origin in hit.sources] == [
        {"price": 5.0, "Shelf": "B2"},
        {"price": 9.0, "currency": "EUR", "publisher": "Heron"},
    ]


def test_a_salary_comes_whole_from_one_source():
    least = {"salary": "from £30,000", "salary_min": 30000, "currency": "GBP"}
    pay = [{"salary": "Competitive"}, least, {"salary": "up to 40k", "salary_max": 40000}]
    rows = [(s, "Nurse", {**ACME, **each}, (), ()) for s, each in zip("abc", pay, strict=True)]
    assert [hit.fields for hit in hits(JOB, *rows)] == [{**ACME, **least}]


def test_a_contradicted_value_of_the_thing_rules_out_an_unchecked_hit():
    failed = ("a", "Sand", {**ANN, "year": 1950}, (), ("year",))
    assert hits(BOOK, failed) == ()
    assert hits(BOOK, failed, ("b", "Sand", ANN, ("year",), ())) == ()
    [hit] = hits(BOOK, failed, ("b", "Sand", {**ANN, "year": 2001}, (), ()))
    assert (hit.fields["year"], len(hit.sources)) == (2001, 1)


def test_a_contradicted_price_only_takes_its_source_out():
    dear = ("a", "Sand", {**ANN, "price": 90.0}, (), ("price",))
    [hit] = hits(BOOK, dear, ("b", "Sand", ANN, ("price",), ()))
    assert (hit.fields, hit.unchecked, [each.id for each in hit.sources]) == (
        ANN,
        ("price",),
        ["b"],
    )


def test_failed_records_that_bear_on_no_hit_are_not_grouped():
    found = entries(BOOK, *((source, f"Tale {n}", ANN) for n in range(500) for source in "ab"))
    marked = [found[0], *(replace(entry, failed=("year",)) for entry in found[1:])]
    assert [len(group) for group in merge(marked, BOOK)] == [2]
