import sqlite3
from contextlib import closing

from tests.running import formhunter, json_lines, read_feed
from tests.sites import book_results, catalogue


def test_sources_lists_what_crawls_stored(practice):
    seeds = f"seeds={practice['bookshop'].url},{practice['jobboard'].url},{practice['blog'].url}"
    for _ in range(2):
        formhunter("crawl", "forms", "-a", seeds, "-O", "feed.jsonl")
    found = {line["id"]: line for line in read_feed("feed.jsonl") if line["verdict"] == "deep_web"}
    listed = json_lines(formhunter("sources", "--json").stdout)
    assert sorted(source["id"] for source in listed) == sorted(found)
    assert all(source["recipe"] == found[source["id"]]["recipe"] for source in listed)
    table = formhunter("sources", "--topic", "job").stdout
    assert [line["topic"] for line in found.values() if line["id"] in table] == ["Job"]
    assert "Book, Job" in formhunter("sources", "--topic", "Cars").stderr


def test_sources_before_any_crawl():
    done = formhunter("sources")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "crawl first" in done.stderr


def test_a_catalogue_that_fails_stops_the_crawl(serve):
    def spoil(request):
        with closing(sqlite3.connect("output/catalog.db")) as database:
            database.execute("DROP TABLE IF EXISTS verdicts")
        return book_results(request)

    done = formhunter("crawl", "forms", "-a", f"seeds={serve(catalogue({'/search': spoil})).url}")
    assert done.returncode == 1
    assert "cannot use the catalogue" in done.stderr
    assert "Traceback" not in done.stderr
