from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest

from formhunter.catalog import Catalog, CatalogError
from formhunter.items import FormItem

START = datetime(2030, 1, 1, tzinfo=UTC)


def line(verdict="deep_web", reason="structured_records", form_id="ab12", **more):
    found = {"topic": "Book", "recipe": {"version": 1}} if verdict == "deep_web" else {}
    item = FormItem(form_id, "a.example", "https://a.example/", "https://a.example/s", "GET")
    return asdict(item) | {"verdict": verdict, "reason": reason, **found, **more}


def record_daily(catalog, *lines):
    for day, each in enumerate(lines):
        catalog.record([each], START + timedelta(days=day))


def test_a_second_crawl_updates_and_does_not_duplicate(catalog):
    record_daily(catalog, line(), line(recipe={"version": 1, "new": "書"}))
    (source,), (form,) = catalog.sources(), catalog.forms()
    assert source.recipe["new"] == "書"
    assert (form.first_seen, form.last_seen) == (START, START + timedelta(days=1))
    assert len(catalog.history("ab12")) == 1


def test_history_keeps_each_change(catalog):
    record_daily(catalog, line(), line("broken", "not_found"), line("broken", "not_found"), line())
    history = [(entry.time.day, entry.verdict) for entry in catalog.history("ab12")]
    assert history == [(1, "deep_web"), (2, "broken"), (4, "deep_web")]
    assert (catalog.source("ab12").status, catalog.source("ab12").failures) == ("active", 0)


@pytest.mark.parametrize(
    ("reason", "status"),
    [("not_probed", "active"), ("needs_browser", "active"), ("timeout", "failing")],
)
def test_not_finding_out_loses_nothing(catalog, reason, status):
    record_daily(catalog, line(evidence={"probes": [1]}), line("unverified", reason))
    source, form = catalog.source("ab12"), catalog.form("ab12")
    assert (source.status, source.topic, source.recipe) == (status, "Book", {"version": 1})
    assert (form.verdict, form.evidence) == ("deep_web", {"probes": [1]})


def test_a_crawl_that_lacks_the_topic_or_a_recipe_keeps_the_stored_ones(catalog):
    record_daily(catalog, line(topic="Wine"), line(topic=None, recipe=None))
    (source,) = catalog.sources("WINE")
    assert source.recipe == {"version": 1}


def test_a_source_dies_of_three_failures_over_a_day_and_is_kept(catalog):
    dead = line("broken", "not_found")
    catalog.record([line()], START)
    for minute in range(5):
        catalog.record([dead], START + timedelta(minutes=minute))
    assert catalog.source("ab12").status == "failing"
    catalog.record([dead], START + timedelta(days=1))
    assert catalog.source("ab12").status == "dead"


def test_a_source_is_found_by_the_start_of_its_id(catalog):
    catalog.record([line(), line(form_id="ab34"), line("not_search", "rules", "cd56")])
    assert catalog.source(" AB3").id == "ab34"
    for wanted, message in (("ab", "several"), ("cd56", "no source"), ("%", "no source")):
        with pytest.raises(CatalogError, match=message):
            catalog.source(wanted)


def test_suspension_ends_when_the_source_is_verified_again(catalog):
    catalog.record([line()])
    catalog.suspend("ab12", timedelta(hours=1))
    assert catalog.source("ab12").suspended_until > datetime.now(UTC)
    catalog.record([line()])
    assert catalog.source("ab12").suspended_until is None


def test_odd_text_is_stored(catalog):
    fields = [{"label": "a\0b\ud800'; DROP TABLE forms"}]
    catalog.record([line(fields=fields, action="javascript:\0")])
    assert catalog.form("ab12").fields == fields


def test_jobs_share_a_catalogue_from_its_creation(location):
    def job(number):
        with Catalog(location, create=True) as catalog:
            for step in range(10):
                catalog.record([line(form_id=f"{number}-{step}"), line(form_id="shared")])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(job, range(3)))
    with Catalog(location) as catalog:
        assert (len(catalog.sources()), len(catalog.history("shared"))) == (31, 1)
