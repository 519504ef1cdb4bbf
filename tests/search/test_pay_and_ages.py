"""Salaries in several units, and dates shown as ages, from the crawl to the hits."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.common.errors import InputError
from formhunter.common.pay import Pay
from formhunter.page import Page
from formhunter.recipes import freshness
from formhunter.recipes.model import Sample
from formhunter.results.attributes import Column, amounts, read_columns
from formhunter.results.model import Record
from formhunter.search.questions import parse_question
from formhunter.search.schema import Attribute, Schema, match_key
from formhunter.search.sums import MoneyRange
from formhunter.sources.deduplication import RecordDeduplicator
from tests.harvest.test_run import harvest
from tests.running import crawl
from tests.search import test_filters
from tests.search.test_filters import FROM, JOBS, board, by_pay, searched

PAYS = {
    "£60,000 a year": 60_000,
    "£30,000 a year": 30_000,
    "£5,000 a month": 5000,
    "£2,000 a month": 2000,
    "£30 an hour": 30,
    "€70,000 a year": 70_000,
    "€20,000 a year": 20_000,
}
NOON = datetime(2025, 3, 20, 12, tzinfo=UTC)


def by_checks(result, name):
    """The values of the checked hits, and those of the unchecked ones."""
    return [
        {hit.fields.get(name) for hit in result.hits if bool(hit.unchecked) == is_unchecked}
        for is_unchecked in (False, True)
    ]


@ensureDeferred
async def test_salaries_are_compared_in_one_currency_and_period(serve, monkeypatch):
    monkeypatch.setitem(test_filters.COLUMNS, "Salary", "{shown}")
    jobs = [{**job, "shown": list(PAYS)[n % len(PAYS)]} for n, job in enumerate(JOBS)]
    # The board's own box compares the bare figures.
    server = serve(board(FROM, by_pay(lambda job, least: PAYS[job["shown"]] >= least), jobs=jobs))
    asked = ("50000..", "£4k.. per month", "50000.. eur/year")
    plain, monthly, euros, _ = await searched(server, *(("", {"salary": each}) for each in asked))
    in_euros = {each for each in PAYS if "€" in each}
    high = {"£60,000 a year", "£5,000 a month", "£30 an hour"}
    assert by_checks(plain, "salary") == by_checks(monthly, "salary") == [high, in_euros]
    assert by_checks(euros, "salary") == [{"€70,000 a year"}, PAYS.keys() - in_euros]


@ensureDeferred
async def test_a_board_of_monthly_pay_is_asked_by_the_month(serve, monkeypatch):
    monkeypatch.setitem(test_filters.COLUMNS, "Salary", "€{monthly:,} a month")
    jobs = [{**job, "monthly": job["low"] // 10} for job in JOBS]
    server = serve(board(FROM, by_pay(lambda job, least: job["monthly"] >= least), jobs=jobs))
    result, effects = await searched(server, ("", {"salary": "3000.."}))
    assert by_checks(result, "salary_min") == [set(range(3000, 5000, 100)), set()]
    assert effects, "the board's own box was not used"


@pytest.mark.parametrize(
    ("wanted", "known", "shown", "factor"),
    [
        ("3000..", ["€2,500 a month"], "€48,000 a year", 1 / 12),
        ("3000..", ["€2,500 a month", "€48,000 a year"], "€2,500 a month", 1),
        ("50000..", ["€2,500 a month", "€48,000 a year"], "€2,500 a month", 12),
        ("50000..", ["45 000 Kč a month"], "60 000 Kč a month", 1),
        ("50000.. EUR", ["50 000 Kč a month", "€40,000 a year"], "€5,000 a month", 12),
        ("400..", ["£450 a day"], "£500 a day", 1),
        ("50000..", ["£20 an hour"], "£30 an hour", 2080),
        ("25..", ["£40,000 a year"], "£52,000 a year", 1 / 2080),
        ("50000..", ["£40,000"], "£5,000 a month", 12),
        ("50000..", ["£40,000", "£25"], "£30,000", 1),
        ("..50000", ["£40,000", "£25"], "£45", None),
        ("50000..", ["£25"], "£45", None),
        ("0..", ["£40,000"], "£30,000", 1),
        ("3000..", [], "€2,500 a month", 1),
    ],
)
def test_a_salary_without_a_period_is_like_those_that_the_sources_show(
    wanted, known, shown, factor
):
    pays = [Pay.of(amounts.salary("salary", text), "salary") for text in known]
    fields = amounts.salary("salary", shown)
    assert asked(wanted).among(pays).factor_for(fields, "salary_min") == factor


@ensureDeferred
async def test_ages_count_from_the_response_and_vague_ones_are_unchecked(serve, monkeypatch):
    monkeypatch.setitem(test_filters.COLUMNS, "Posted", "{age}")
    monkeypatch.setattr("formhunter.results.model.parsedate_to_datetime", lambda header: NOON)
    ages = ["yesterday", "3 days ago", "1 week ago", "30+ days ago", "20 days ago"]
    server = serve(board(jobs=[{**job, "age": ages[n % 5]} for n, job in enumerate(JOBS)]))
    result, _ = await searched(server, ("nurse", {"date": "2025-03-12.."}))
    assert by_checks(result, "date") == [{"2025-03-19", "2025-03-17"}, {"2025-03-13", None}]
    assert by_checks(result, "date_text")[1] == {"1 week ago", "30+ days ago"}


def read(columns, fields, time=NOON):
    return read_columns(
        columns, Page("http://a.test/", ""), Record("Nurse", fields=fields), (), time
    )


def aged(text, time=NOON):
    columns = [Column(name="date", type="date", key="Posted")]
    return read(columns, {"Firm": "Quill Press", "Posted": text}, time)


def test_a_record_that_grows_older_stays_one_record():
    seen = RecordDeduplicator()
    assert seen.enter([aged("5 hours ago"), aged("9 days ago")], "a") == [0, 1]
    assert seen.enter([aged("6 hours ago"), aged("9 days ago", NOON + timedelta(1))], "b") == [0, 1]
    assert seen.enter([aged("20 days ago"), aged("10 days ago")], "c") == [2, 1]


def test_a_sample_that_grows_older_has_not_changed():
    # As a recipe stored it before ages were read.
    stored = ({"Firm": "Quill Press", "Posted": "yesterday"},) * 2
    sample = Sample(values={}, words="", titles=("Nurse",) * 2, records=stored)
    today = [aged("yesterday"), aged("2 days ago")]
    assert not freshness.have_moved(sample, today)
    assert not freshness.have_other_values(sample, today)
    assert freshness.with_records(sample, today).records == ({"Firm": "Quill Press"},) * 2


def test_keys_of_their_own_give_the_units():
    columns = [Column(name="salary_min", type="number", key="pay.min")]
    fields = read(columns, {"pay.min": 21, "pay.unitText": "HOUR", "pay.currency": "CAD"}).fields
    assert (fields["salary_min"], fields["salary_period"], fields["currency"]) == (
        21,
        "hour",
        "CAD",
    )


@pytest.mark.parametrize(
    ("least", "most", "kept"),
    [(0, 0, {}), (-1, -1, {}), (30_000, 0, {"salary_min": 30_000, "currency": "USD"})],
)
def test_an_end_of_nought_is_not_stated(least, most, kept):
    columns = [Column(name=f"salary_{end}", type="number", key=end) for end in ("min", "max")]
    fields = read(columns, {"min": least, "max": most, "payCurrency": "usd"}).fields
    assert fields == {**kept, "payCurrency": "usd"}


def asked(text):
    salary = Attribute("salary", "Salary", "salary")
    schema = Schema((salary,), None, {match_key("salary"): salary}, {})
    return parse_question("Job", "", {"salary": text}, None, schema).fields["salary"]


def test_a_question_may_name_its_units():
    assert asked("€40k..60k") == MoneyRange(40_000, 60_000, "EUR")
    assert asked("20.. usd/hour") == MoneyRange(20, None, "USD", "hour")


@pytest.mark.parametrize("text", ["EUR", "€1..£2", "5/hour..9/day", "5.. per fortnight"])
def test_units_that_make_no_sense_are_refused(text):
    with pytest.raises(InputError):
        asked(text)


@ensureDeferred
async def test_a_harvest_has_each_record_once_while_its_age_moves_on(serve, monkeypatch):
    class Ticking:
        def __format__(self, spec):
            return f"{next(ticks) // 40 % 50 + 2} days ago"

    ticks = count()
    monkeypatch.setitem(test_filters.COLUMNS, "Posted", "{age}")
    server = serve(board(jobs=[{**job, "age": Ticking()} for job in JOBS], lists_all=False))
    await crawl(server, spider="forms", topic="Job", browser="never")
    with Catalog("output/catalog.db") as catalog:
        (source,) = catalog.sources()
    lines, _ = await harvest(source.id)
    assert sorted(line["title"] for line in lines) == sorted(job["title"] for job in JOBS)
    assert all(line["fields"]["date"] < datetime.now(UTC).isoformat() for line in lines)
