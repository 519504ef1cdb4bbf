"""What the commands give on the practice sites."""

from operator import itemgetter

import pytest

from tests.golden.comparing import assert_golden, run
from tests.running import json_lines, read_feed

# These share the practice sites' fixed ports, and a server that stops takes its sessions along.
pytestmark = pytest.mark.xdist_group("fixed ports")

LIBRARY = "e873431d7c2b"
SEARCHES = {
    "words": ("history", "--topic", "Book"),
    "field": ("--topic", "Book", "--field", "author=Austen", "--field", "year=1800..1815"),
    "job": ("nurse", "--topic", "Job"),
}


def test_crawl(crawled):
    lines = read_feed(crawled / "forms.jsonl")
    assert_golden("practice/crawl", sorted(lines, key=itemgetter("site", "id")))


@pytest.mark.parametrize("name", SEARCHES)
def test_search(crawled, name):
    hits = json_lines(run(crawled, "search", *SEARCHES[name], "--deadline", 60, "--json"))
    assert_golden(f"practice/search-{name}", hits)


@pytest.mark.parametrize("topic", ["Book", "Job"])
def test_schema(crawled, topic):
    schema = json_lines(run(crawled, "schema", "--topic", topic, "--json"))
    assert_golden(f"practice/schema-{topic.lower()}", schema)


def test_harvest(crawled, tmp_path):
    feed = tmp_path / "records.jsonl"
    run(crawled, "crawl", "harvest", "-a", f"source={LIBRARY}", "-O", feed)
    assert_golden("practice/harvest", sorted(read_feed(feed), key=itemgetter("url")))
