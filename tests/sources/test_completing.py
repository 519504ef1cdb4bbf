import pytest

from formhunter.results.model import Record
from formhunter.sources.record_reader import completed

AGED = {"date": "2025-03-01", "date_text": "2 weeks ago"}
EXACT = {"date": "2025-02-26"}
PAY = {"salary": "£30k", "salary_min": 30_000, "currency": "GBP"}
WHOLE_PAY = {**PAY, "salary": "£30,000 a year", "salary_period": "year"}
LISTING, PAGE, BOTH = "listing", "page", "both"


@pytest.mark.parametrize(
    ("listed", "own", "winner"),
    [
        ({"author": "Ann Lee"}, {"year": 1999}, BOTH),
        ({"year": 1998}, {"year": 1999}, LISTING),
        ({"author": "Ann Lee"}, {"author": "Ann Leeson"}, LISTING),
        ({"author": "Ann Le…"}, {"author": "Ann Leeson"}, PAGE),
        ({"author": "Ann Lee et al."}, {"author": "Ann Lee; Bo Li"}, PAGE),
        ({"author": "Ann Le…"}, {"author": "Somebody Else"}, LISTING),
        ({"description": "A tale."}, {"description": "Once there was a whale."}, PAGE),
        ({"description": "Once there was a whale."}, {"description": "A tale."}, LISTING),
        (AGED, EXACT, PAGE),
        ({"date_text": "30+ days ago"}, EXACT, PAGE),
        (EXACT, AGED, LISTING),
        ({}, AGED, PAGE),
        ({"price": 9.5}, {"price": 11, "currency": "USD"}, LISTING),
        ({"price": 9.5}, {"price": 9.5, "currency": "USD"}, PAGE),
        ({}, {"price": 11, "currency": "USD"}, PAGE),
        (PAY, WHOLE_PAY, PAGE),
        (PAY, {**WHOLE_PAY, "salary_min": 2500, "salary_period": "month"}, LISTING),
        ({"salary": "Competitive"}, WHOLE_PAY, LISTING),
    ],
)
def test_which_value_stays(listed, own, winner):
    fields = completed(Record("Emma", None, listed), Record("Emma", None, own)).fields
    assert fields == {LISTING: listed, PAGE: own, BOTH: listed | own}[winner]


@pytest.mark.parametrize(
    ("listed", "is_cut"),
    [("The Curious...", True), ("The Curious Incident of th", True), ("The Curious", False)],
)
def test_only_a_title_that_was_cut_short_is_replaced(listed, is_cut):
    whole = "The Curious Incident of the Dog"
    record = completed(Record(listed, "http://a.test/1"), Record(whole, "http://a.test/one"))
    assert (record.title, record.url) == (whole if is_cut else listed, "http://a.test/1")
