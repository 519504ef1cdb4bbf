"""Choices that are not what they seem: an "any" that narrows, and a blank that a box needs."""

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from tests.harvest.test_run import harvest
from tests.running import crawl
from tests.search.test_filters import JOBS, PLACE, TOWNS, board, having, searched, titles


def select(name, label, first, options):
    items = "".join(f"<option>{each}</option>" for each in options)
    first = f'<option value="{first[0]}">{first[1]}</option>'
    return f'<label>{label} <select name="{name}">{first}{items}</select></label>'


def towns(first, meant=None, **options):
    """A board whose first option stands for the town `meant`, or else for all."""

    def keeps(job, sent):
        return (sent["t"] if sent.get("t") in TOWNS else meant) in (None, job["town"])

    return board(select("t", "Location", first, TOWNS), keeps, **options)


NURSES = having(lambda job: "Nurse" in job["title"])


@pytest.mark.parametrize(
    ("first", "meant", "effect"),
    [
        (("-1", "-- Town --"), "York", "hides"),
        (("", "Anywhere"), "Derby", "hides"),
        (("all", "All"), None, "open"),
    ],
)
@ensureDeferred
async def test_a_search_tests_an_option_that_seems_open_once(serve, first, meant, effect):
    result, again, learned = await searched(serve(towns(first, meant)), *[("nurse", {})] * 2)
    assert titles(result) == titles(again) == NURSES
    assert result.is_exhaustive
    assert learned == [effect]


@pytest.mark.parametrize("arguments", [{}, {"query": "nurse"}])
@ensureDeferred
async def test_a_harvest_covers_what_an_open_option_hides(serve, arguments):
    await crawl(serve(towns(("", "Any"), "Bath")), spider="forms", topic="Job", browser="never")
    with Catalog("output/catalog.db") as catalog:
        (source,) = catalog.sources()
    lines, stats = await harvest(source.id, **arguments)
    wanted = NURSES if arguments else sorted(job["title"] for job in JOBS)
    assert sorted(line["title"] for line in lines) == wanted
    assert stats["complete"]


@pytest.mark.parametrize(("nearest", "is_checked"), [("0 km", True), ("5 km", False)])
@ensureDeferred
async def test_a_place_is_sent_with_the_distance_that_it_needs(serve, nearest, is_checked):
    def keeps(job, sent):
        return not sent.get("r") or sent.get("x", "").lower() in job["town"].lower()

    controls = PLACE + select("r", "Radius", ("", ""), ["50 km", nearest])
    server = serve(board(controls, keeps, hides=["Location"]))
    result, _ = await searched(server, ("", {"location": "Bath"}))
    assert titles(result) == having(lambda job: job["town"] == "Bath")
    assert {not hit.unchecked for hit in result.hits} == {is_checked}


@ensureDeferred
async def test_an_option_that_is_only_spelt_alike_vouches_for_nothing(serve):
    server = serve(towns(("", "Any"), hides=["Location"]))
    result, _ = await searched(server, ("", {"location": "Port Talbut"}))
    assert all(hit.unchecked for hit in result.hits)
    assert not result.is_exhaustive


@ensureDeferred
async def test_a_suspected_limit_offers_no_more_results(serve):
    jobs = [{**job, "title": f"Nurse grade {n}"} for n, job in enumerate(JOBS[:8])]
    result, _ = await searched(serve(board(jobs=jobs)), ("nurse", {}), limit=None)
    assert len(result.hits) == 8
    assert not any(each.has_more for each in result.outcomes)
