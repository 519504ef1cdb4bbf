import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.common.errors import InputError
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.jobs.store import JOB_VERSION, Job
from formhunter.crawl.site_list import SiteList
from formhunter.demo.sites import library
from tests.running import crawl
from tests.sites import catalogue, links, search_form

JOB = {"JOBDIR": "job", "FORMHUNTER_CONCURRENT_SITES": 1}


@ensureDeferred
async def test_only_seeds_added_since_are_fetched(workdir, serve):
    old, new = serve(catalogue()), serve(catalogue())
    Path("seeds.txt").write_text(old.url)
    first = await crawl(seeds="seeds.txt", settings=JOB)
    asked = len(old.requests)
    Path("seeds.txt").write_text(f"{new.url}\n{old.url}")
    second = await crawl(seeds="./seeds.txt", topic="book", settings=JOB)
    assert (second.lines[0], len(second.lines), len(old.requests)) == (first.lines[0], 2, asked)
    assert second.stats["formhunter/sites/done"] == 2
    assert [path.name for path in Path("job").iterdir()] == ["job.db"]


@ensureDeferred
async def test_a_visit_that_closing_cuts_off_is_made_again(workdir, serve):
    servers = [serve(catalogue()) for _ in range(2)]
    first = await crawl(*servers, settings={**JOB, "CLOSESPIDER_PAGECOUNT": 3})
    second = await crawl(*servers, settings=JOB)
    assert (first.lines, [line["verdict"] for line in second.lines]) == ([], ["deep_web"] * 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"depth": 1}, "began with depth=3, not depth=1"),
        ({"spider": "job_forms"}, "began with spider=book_forms, not spider=job_forms"),
    ],
)
@ensureDeferred
async def test_another_crawl_is_refused(workdir, serve, change, message):
    server = serve(catalogue())
    await crawl(server, settings=JOB, probe=False)
    with pytest.raises(InputError, match=message):
        await crawl(server, settings=JOB, probe=False, **change)


@ensureDeferred
async def test_a_start_that_fails_while_loading_seeds_leaves_nothing(workdir, serve):
    abandoned, wanted = serve(catalogue()), serve(catalogue())
    with pytest.raises(InputError):
        await crawl(abandoned, settings={**JOB, "FORMHUNTER_CATALOG": "."})
    assert len((await crawl(wanted, settings=JOB)).lines) == 1
    assert not abandoned.requests


@ensureDeferred
async def test_discovery_goes_on_with_its_candidates_and_its_model(workdir, serve):
    found = [serve(catalogue()) for _ in range(3)]
    home = search_form() + links(*((each.url, "Library catalogue of books") for each in found))
    hub = serve(catalogue({"/": home}))
    options = {"spider": "discover", "topic": "Book", "settings": JOB}
    first = await crawl(hub, max_sites=2, **options)
    with closing(Job(Path("job"))) as job:
        candidates = Candidates(SiteList(job.db), is_focused=True)
        untrained = Candidates(SiteList(), is_focused=True)
        assert candidates.size == 2
        assert candidates._model.weights["bias"] > untrained._model.weights["bias"]
    second = await crawl(hub, max_sites=3, **options)
    assert (len(first.reports), len(second.reports)) == (2, 1)
    assert len({line["site"] for line in second.lines}) == len(second.lines) == 3


@ensureDeferred
async def test_a_harvest_goes_on_with_more_requests_and_not_without(workdir, serve):
    server = serve(library.create())
    source = next(line["id"] for line in (await crawl(server)).lines if line["recipe"])
    options = {"spider": "harvest", "source": source, "settings": JOB}
    unbroken = await crawl(spider="harvest", source=source)
    await crawl(**{**options, "settings": {**JOB, "CLOSESPIDER_ITEMCOUNT": 3}})
    for limit, is_whole in (8, False), (1000, True):
        lines = (await crawl(max_requests=limit, **options)).lines
        asked = len(server.requests)
        assert (await crawl(max_requests=limit, **options)).lines == lines
        assert (len(server.requests), lines == unbroken.lines) == (asked, is_whole)


def test_a_newer_job_is_refused_untouched(tmp_path):
    Job(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "job.db")) as db:
        db.execute(f"PRAGMA user_version = {JOB_VERSION + 1}")
    before = (tmp_path / "job.db").read_bytes()
    with pytest.raises(InputError, match="a newer FormHunter"):
        Job(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
