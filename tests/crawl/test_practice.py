import json

import pytest
from pytest_twisted import ensureDeferred

from tests.running import crawl

EXPECTED = {
    "library": {("deep_web", "Book")},
    "bookshop": {("deep_web", "Book")},
    "chinese": {("deep_web", "Book")},
    "jobboard": {("deep_web", "Job")},
    "careers": {("deep_web", "Job")},
    "blog": {("site_search", None)},
    "websearch": {("search_engine", None)},
    "dead": {("broken", None)},
}


@pytest.mark.parametrize(("spider", "wanted"), [("book_forms", "Book"), ("job_forms", "Job")])
@ensureDeferred
async def test_verdicts_and_topics(practice, spider, wanted):
    result = await crawl(*(practice[name] for name in EXPECTED), spider=spider)
    for name, expected in EXPECTED.items():
        lines = [line for line in result.lines if practice[name].url.endswith(line["site"])]
        judged = [line for line in lines if line["verdict"] != "not_search"]
        assert {(line["verdict"], line["topic"]) for line in judged} == expected, name
    assert all(line["on_topic"] == (line["topic"] == wanted) for line in result.lines)


@ensureDeferred
async def test_without_a_topic_any_known_one_is_wanted(practice):
    result = await crawl(practice["chinese"], practice["jobboard"], spider="forms")
    sources = [line for line in result.lines if line["verdict"] == "deep_web"]
    assert {(line["topic"], line["on_topic"]) for line in sources} == {
        ("Book", True),
        ("Job", True),
    }


@pytest.mark.parametrize("classifier", ["rules", "network", "combined"])
@ensureDeferred
async def test_a_full_crawl_changes_nothing(practice, classifier):
    settings = {"FORMHUNTER_PREQUERY": classifier}
    result = await crawl(*practice.values(), stop="never", limit=25, settings=settings)
    kinds = {line["evidence"]["prequery"]["kind"] for line in result.lines}
    assert kinds >= {"search", "login", "newsletter", "basket", "comment"}
    assert not any(server.app.changes for server in practice.values())


@ensureDeferred
async def test_ids_repeat_and_tokens_stay_out_of_the_feed(practice):
    shop = practice["bookshop"]
    first, second = [await crawl(shop, stop="never", limit=15) for _ in range(2)]
    ids = [line["id"] for line in first.lines]
    assert ids == [line["id"] for line in second.lines]
    assert len(set(ids)) == len(ids)
    secrets = {value for request in shop.requests for value in request.cookies.values()}
    secrets |= {v for request in shop.requests for v in request.form.values() if len(v) > 15}
    assert len(secrets) > 4
    feed = json.dumps(first.lines + second.lines)
    assert not [secret for secret in secrets if secret in feed]


@ensureDeferred
async def test_probe_false_submits_nothing(practice):
    result = await crawl(practice["bookshop"], probe="false", limit=5)
    assert result.only(verdict="unverified")["reason"] == "not_probed"
    assert {request.method for request in practice["bookshop"].requests} == {"GET"}
