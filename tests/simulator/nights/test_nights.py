"""A sync makes no false claim about simulated sources, whatever befalls their nights."""

import asyncio
from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.defer import Deferred

from tests.simulator.cases import Question
from tests.simulator.nights.driving import simulate_nights
from tests.simulator.nights.plan import Night, plan_of
from tests.simulator.quirks import Quirks
from tests.simulator.summary import story

SEEDS = (1043, 1066, 1070, 1088, 100001, 100008, 100009, 100010, 100011)
"""Each source takes seconds, so these are few, and are ones whose lists can be proven."""


def run(plan):
    return Deferred.fromFuture(asyncio.ensure_future(simulate_nights([plan])))


def plain(*nights):
    return replace(plan_of(1, Quirks()), nights=nights, searches=(Question(),), details=False)


@pytest.mark.parametrize("seed", SEEDS)
@ensureDeferred
async def test_no_claim_is_false_and_the_last_night_is_complete(seed):
    (report,) = await run(plan_of(seed))
    assert not report.false_claims, story(report)
    assert report.trials[-1].state == "complete", story(report)


def test_the_seeds_have_every_kind_of_night():
    plans = [plan_of(seed) for seed in SEEDS]
    nights = [night for plan in plans for night in plan.nights]
    assert {night.ending[0] for night in nights if night.ending} == {"stop", "kill"}
    assert any(night.outage for night in nights)
    assert len({night.max_requests for night in nights}) > 1
    assert len({night.feed for night in nights}) == len({plan.details for plan in plans}) == 2
    assert {len(plan.searches) for plan in plans} == {1, 2}


@ensureDeferred
async def test_a_kill_leaves_only_what_was_on_disk():
    (report,) = await run(plain(Night(feed="csv", ending=("kill", 20)), Night()))
    killed, following = report.trials
    assert (killed.reason, killed.lines) == ("killed", [])
    assert len(following.lines) == following.records == killed.records > 0
    assert not report.false_claims, story(report)


@ensureDeferred
async def test_a_sync_is_caught_by_a_source_that_hides_a_record_without_a_trace():
    plan = plain(Night(), Night())
    site = plan.site
    view, hidden = site._view, site.database.hits({"q": "history"})[0]

    def view_without_it(query, number):
        items = site.database.items
        site.database.items = [item for item in items if item != hidden or site._night < 2]
        shown, site.database.items = view(query, number), items
        return shown

    site._view = view_without_it
    (report,) = await run(plan)
    assert {claim.kind for _, claim in report.false_claims} == {"noise", "falsely_gone", "not_all"}
