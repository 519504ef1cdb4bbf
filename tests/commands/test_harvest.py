import csv

from formhunter.demo.server import Server
from formhunter.demo.sites import library
from tests.running import formhunter, read_feed


def test_a_harvest_from_the_command_line(workdir):
    site = library.create()
    with Server(site) as server:
        formhunter("crawl", "book_forms", "-a", f"seeds={server.url}", "-O", "forms.jsonl")
        source = next(line["id"] for line in read_feed("forms.jsonl") if line["recipe"])
        harvest = "crawl", "harvest", "-a", f"source={source}"
        done = formhunter(*harvest, "-O", "books.csv")
    assert done.returncode == 0, done.stderr
    assert f"Coverage: 100% of an estimated {len(site.records)} records" in done.stderr
    with (workdir / "books.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["title"], row["author"]) for row in csv.DictReader(file)]
    assert sorted(rows) == sorted((record["title"], record["author"]) for record in site.records)

    down = formhunter(*harvest)
    assert down.returncode == 1
    assert "stopped after 0 records: connection refused" in down.stderr

    for argument, complaint in [("source=zz", "no source"), ("max_requests=0", "max_requests")]:
        refused = formhunter(*harvest, "-a", argument)
        (line,) = refused.stderr.splitlines()
        assert (refused.returncode, complaint in line) == (2, True)
