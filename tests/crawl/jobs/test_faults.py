import json
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.crawl.jobs.store import Job
from tests.running import crawl, formhunter, read_feed
from tests.sites import catalogue, search_form

LIMIT = 400_000


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (LIMIT, LIMIT))


def command(servers):
    return "crawl", "book_forms", "-a", f"seeds={','.join(each.url for each in servers)}"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("kind", ["jsonlines", "json", "csv"])
@ensureDeferred
async def test_a_full_disk_fails_the_crawl(workdir, serve, caplog, kind):
    await crawl(
        serve(catalogue()), probe=False, settings={"FEEDS": {"/dev/full": {"format": kind}}}
    )
    errors = [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]
    assert errors == ["cannot write the feed /dev/full: No space left on device"]


def test_a_line_that_does_not_fit_is_taken_back(workdir, serve):
    earlier = json.dumps("x" * (LIMIT - 100)) + "\n"
    Path("forms.jsonl").write_text(earlier)
    done = formhunter(
        *command([serve(catalogue())]), "-o", "forms.jsonl", preexec_fn=limit_file_size
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "cannot write the feed forms.jsonl: File too large\n" in done.stderr
    assert Path("forms.jsonl").read_text() == earlier


def test_a_full_job_folder_stops_the_crawl_which_resumes_into_its_default_feed(workdir, serve):
    app = catalogue()
    crawl = *command(serve(app) for _ in range(30)), "-a", "probe=false", "-s", "JOBDIR=job"
    full = formhunter(*crawl, preexec_fn=limit_file_size)
    assert (full.returncode, "Traceback" in full.stderr) == (1, False)
    assert "cannot use the job folder job: " in full.stderr
    assert formhunter(*crawl).returncode == 0
    (feed,) = Path("output").glob("*.jsonl")
    lines = read_feed(feed)
    assert len({line["id"] for line in lines}) == len(lines) == 30


def test_a_job_in_use_is_refused(workdir, serve):
    with closing(Job(Path("job"))):
        second = formhunter(*command([serve(catalogue())]), "-s", "JOBDIR=job")
    (line,) = second.stderr.splitlines()
    assert (second.returncode, "another crawl is using it" in line) == (2, True)


def test_two_jobs_share_a_catalogue(workdir, serve):
    both_running = Barrier(2)

    def meet(request):
        both_running.wait(60)
        return search_form()

    def run(job):
        servers = [serve(catalogue({"/": meet})), shared]
        return formhunter(*command(servers), "-s", f"JOBDIR={job}", "-O", f"{job}.jsonl")

    shared = serve(catalogue())
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(run, "ab")] == [0, 0]
    in_feeds = {line["id"] for job in "ab" for line in read_feed(f"{job}.jsonl")}
    with closing(Catalog("output/catalog.db")) as catalog:
        assert sorted(source.id for source in catalog.sources()) == sorted(in_feeds)
    assert len(in_feeds) == 3
