"""A resumed job visits again the sites whose failure may pass."""

import csv
import json
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl, read_feed
from tests.sites import LOGIN_FORM, book_results, catalogue, search_form

JOB = {"JOBDIR": "job", "FORMHUNTER_CONCURRENT_SITES": 1, "RETRY_TIMES": 0}


def fickle(down):
    """A catalogue with a login form. The paths in `down` answer with their status."""
    app = catalogue({"/": LOGIN_FORM + search_form(), "/search": book_results})
    return lambda request: (
        Response("Unavailable", down[request.path]) if request.path in down else app(request)
    )


def counts(result):
    kept = ("formhunter/sites/", "formhunter/forms/", "formhunter/pages", "formhunter/unread_")
    return {name: n for name, n in result.stats.items() if name.startswith(kept) and n}


@pytest.mark.parametrize(
    ("spider", "path"), [("forms", "/robots.txt"), ("discover", "/"), ("forms", "/search")]
)
@ensureDeferred
async def test_the_job_ends_as_if_the_site_had_not_been_down(serve, spider, path):
    down = {path: 503}
    servers = serve(fickle(down)), serve(fickle({"/": 404})), serve(catalogue())
    options = {"spider": spider, "topic": "Book", "browser": "never"}
    await crawl(*servers, settings=JOB, **options)
    down.clear()
    resumed = await crawl(*servers, settings=JOB, **options)
    assert resumed.report.site == f"127.0.0.1:{servers[0].port}"
    assert not (await crawl(*servers, settings=JOB, **options)).reports
    unbroken = await crawl(*servers, **options)
    assert counts(resumed) == counts(unbroken)
    assert verdicts(resumed.lines) == verdicts(unbroken.lines)


def verdicts(lines):
    return sorted((line["id"], line["verdict"]) for line in lines)


@ensureDeferred
async def test_each_feed_has_each_form_once_after_every_run(serve):
    down = {}
    servers = serve(fickle(down)), serve(catalogue())
    feeds = {
        "forms.jsonl": {"format": "jsonlines"},
        "forms.json": {"format": "json"},
        "forms.csv": {"format": "csv"},
        "few.csv": {"format": "csv", "fields": {"action": "Address", "verdict": "Verdict"}},
    }
    Path("forms.jsonl").write_text('{"note": "mine"}\n')
    for outage, verdict in ("/search", "unverified"), ("/", "unverified"), (None, "deep_web"):
        down.clear()
        down[outage] = 503
        await crawl(*servers, settings={**JOB, "FEEDS": feeds}, browser="never")
        note, *lines = read_feed("forms.jsonl")
        assert note == {"note": "mine"}
        assert sorted(x["verdict"] for x in lines) == sorted(["not_search", "deep_web", verdict])
        assert verdicts(json.loads(Path("forms.json").read_text())) == verdicts(lines)
        assert verdicts(rows("forms.csv")) == verdicts(lines)
        few = [(row["Address"], row["Verdict"]) for row in rows("few.csv")]
        assert sorted(few) == sorted((line["action"], line["verdict"]) for line in lines)


def rows(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@ensureDeferred
async def test_sites_that_have_had_no_visit_come_first(serve):
    failing, new = serve(fickle({"/": 503})), serve(catalogue())
    Path("seeds.txt").write_text(f"{failing.url}\n{new.url}")
    await crawl(seeds="seeds.txt", settings={**JOB, "CLOSESPIDER_ITEMCOUNT": 1})
    resumed = await crawl(seeds="seeds.txt", settings=JOB)
    assert [report.reason for report in resumed.reports] == [None, "http_503"]
