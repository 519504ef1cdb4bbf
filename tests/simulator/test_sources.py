"""FormHunter makes no false claim about simulated sources, and proves the healthy ones."""

import asyncio
from dataclasses import fields, replace

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.defer import Deferred

from tests.simulator.cases import Question, case_of
from tests.simulator.driving import DRIVERS, simulate
from tests.simulator.quirks import LATER_SEEDS, Quirks, draw
from tests.simulator.summary import healthy_trials, story, unproven

SOURCES = 300
BATCH = 30
MOST_UNLEARNED = 0.1
MOST_UNPROVEN = 0.05
ONCE_WRONG = {
    "a dead link after a page with a pinned row": 103735,
    "a capped source that grows while it is harvested": 103885,
    "a relative link in JSON, with a click ID and a token": 101569,
    "a relative link in JSON, with a click ID and a rank": 101589,
    "a count that runs one ahead of a capped list": 10769,
    "click IDs in a random order": 11584,
    "a capped list that grows": 11695,
    "a cut count, and words that do not narrow its list": 20672,
    "a list cut after one page, whose size is unknown": 21816,
    "a cut count, and words that widen the query": 22320,
    "a running count that one other query happens to meet": 22097,
    "ranks in paths, in a random order": 100093,
    "a respelling, and links in JSON that echo the query": 100122,
    "a paid row whose link in JSON echoes the query": 100197,
    "tokens in fragments, and a guessed page that is none": 100495,
    "a lone hit with a fresh token, shown again past the end": 200113,
    "a lone hit with a fresh token, and a clamped cursor": 201812,
    "a cut count, and a hidden record that only one field's words find": 100432,
    "a cut list of everything, one record short": 105071,
    "a new record that pushes another past the limit": 106295,
    "the same, with no count": 200238,
    "a cut list whose pinned row hides its round length": 200233,
    "a cut count, and an author whom the commonest words miss": 200282,
    "a cut count that narrower queries meet after a dead link": 202112,
    "a growing list in an unsteady order, without links": 301935,
    "the query in links, and a blank one": 302679,
}


def run(cases):
    return Deferred.fromFuture(asyncio.ensure_future(simulate(cases)))


@pytest.mark.parametrize("first", [*range(0, SOURCES, BATCH), LATER_SEEDS, LATER_SEEDS + BATCH])
@ensureDeferred
async def test_no_claim_is_false(first):
    reports = await run([case_of(seed) for seed in range(first, first + BATCH)])
    wrong = [story(report) for report in reports if report.false_claims]
    assert not wrong, "\n".join(wrong)
    assert sum(not report.is_learned for report in reports) <= MOST_UNLEARNED * BATCH


@pytest.mark.parametrize("seed", ONCE_WRONG.values(), ids=ONCE_WRONG)
@ensureDeferred
async def test_no_claim_is_false_where_rare_quirks_meet(seed):
    (report,) = await run([case_of(seed)])
    assert report.is_learned
    assert not report.false_claims, story(report)


@ensureDeferred
async def test_healthy_sources_are_proven():
    seeds = [seed for seed in range(SOURCES, 2 * SOURCES) if draw(seed).is_healthy][:BATCH]
    reports = await run([case_of(seed) for seed in seeds])
    for driver in DRIVERS:
        trials = healthy_trials(reports, driver)
        assert len(trials) > BATCH / 2
        assert [seed for seed, trial in trials if trial.state == "partial"] == []
        # With no count, a list that ends on a full page may be all or may be cut.
        counted = [seed for seed in unproven(reports, driver) if draw(seed).count != "none"]
        assert len(counted) <= MOST_UNPROVEN * len(trials), driver


@pytest.mark.parametrize("count", ["exact", "none"])
@ensureDeferred
async def test_a_cursor_in_the_json_answer_of_a_plain_form_is_followed(count):
    (report,) = await run([case_of(345, replace(draw(345), count=count))])
    assert {trial.state for trial in report.trials if trial.driver != "search"} == {"complete"}
    assert not report.false_claims


@ensureDeferred
async def test_every_driver_is_caught_by_a_source_that_hides_a_record_without_a_trace():
    case = case_of(1, Quirks())
    case = replace(case, walked="history", harvested="history", question=Question("history"))
    site, view = case.site, case.site._view
    hidden = site.database.hits({"q": "history"})[0]

    def view_without_it(query, number):
        site.database.items.remove(hidden)
        shown = view(query, number)
        site.database.items.append(hidden)
        return shown

    site._view = view_without_it
    (report,) = await run([case])
    assert [(trial.driver, claim.kind) for trial, claim in report.false_claims] == [
        ("walk", "not_all"),
        ("harvest", "not_all"),
        ("search", "hits_missing"),
    ]


@ensureDeferred
async def test_a_seed_goes_the_same_way_alone_and_among_others():
    seed = next(s for s in range(SOURCES) if draw(s).order and draw(s).outage)
    (alone,) = await run([case_of(seed)])
    among, *_ = await run([case_of(seed + n) for n in range(3)])

    def outcome(report):
        return [(t.state, t.reason, t.records, len(t.requests)) for t in report.trials]

    assert outcome(alone) == outcome(among) != []


def test_the_seeds_have_every_quirk():
    seeds = [*range(SOURCES), *range(LATER_SEEDS, LATER_SEEDS + SOURCES)]
    drawn = {name for seed in seeds for name in draw(seed).names}
    assert drawn == {f"{f.name}={value}" for f in fields(Quirks) for value in f.metadata["others"]}
