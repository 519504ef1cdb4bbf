from formhunter.catalog import Catalog
from tests.running import formhunter, read_feed


def test_the_practice_sources_are_started_and_found_unchanged(workdir):
    formhunter("crawl", "book_forms")
    done = formhunter("crawl", "recheck", "-O", "report.jsonl")
    assert done.returncode == 0, done.stderr
    lines = read_feed("report.jsonl")
    assert len(lines) > 3
    assert {(line["outcome"], line["reason"]) for line in lines} == {("unchanged", None)}
    assert f"0 dead, 0 suspended, {len(lines)} unchanged" in done.stderr


def test_a_missing_or_empty_catalogue_is_one_line(workdir):
    for complaint in ("there is no catalogue", "has no source to recheck"):
        refused = formhunter("crawl", "recheck")
        (line,) = refused.stderr.splitlines()
        assert (refused.returncode, complaint in line) == (2, True)
        Catalog("output/catalog.db", create=True).close()
