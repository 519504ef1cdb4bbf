import csv
import resource

from formhunter.demo.server import Server
from formhunter.demo.sites import library
from tests.running import formhunter, read_feed


def _limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def test_a_harvest_from_the_command_line(workdir):
    site = library.create()
    with Server(site) as server:
        formhunter("crawl", "book_forms", "-a", f"seeds={server.url}", "-O", "forms.jsonl")
        source = next(line["id"] for line in read_feed("forms.jsonl") if line["recipe"])
        harvest = "crawl", "harvest", "-a", f"source={source}"
        done = formhunter(*harvest, "-O", "books.csv")
        spent = formhunter(*harvest, "-a", "max_requests=8", "-O", "some.jsonl")
        full = formhunter(*harvest, "-O", "full.csv", preexec_fn=_limit_files)
    assert (spent.returncode, "Incomplete: " in spent.stderr) == (3, True)
    assert (full.returncode, "Traceback" in full.stderr) == (1, False)
    assert "cannot write the feed" in full.stderr
    assert done.returncode == 0, done.stderr
    assert "Not proven complete: " in done.stderr
    with (workdir / "books.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["title"], row["author"]) for row in csv.DictReader(file)]
    assert sorted(rows) == sorted((record["title"], record["author"]) for record in site.records)

    down = formhunter(*harvest, "-s", "FORMHUNTER_OUTAGE_WAIT=0")
    assert down.returncode == 1
    assert "failed: connection refused" in down.stderr

    for argument, complaint in [("source=zz", "no source"), ("max_requests=0", "max_requests")]:
        refused = formhunter(*harvest, "-a", argument)
        (line,) = refused.stderr.splitlines()
        assert (refused.returncode, complaint in line) == (2, True)
