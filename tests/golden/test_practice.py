"""What the commands give on the practice sites."""

import os
import re
import subprocess
from operator import itemgetter

import pytest

from tests.golden.comparing import PRACTICE_CRAWL, USUAL_PORTS, assert_golden, run
from tests.running import ROOT, json_lines, read_feed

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


def test_crawl_on_the_newest_python(crawled, tmp_path):
    if not (python := os.environ.get("NEWEST_PYTHON")):
        pytest.skip("needs NEWEST_PYTHON: a Python with FormHunter's dependencies")
    command = [python, "-m", "formhunter", *PRACTICE_CRAWL]
    env = {**os.environ, **USUAL_PORTS, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, re.findall("Traceback|.*Warning.*", done.stderr)) == (0, []), done
    lines, usual = (read_feed(folder / "forms.jsonl") for folder in (tmp_path, crawled))
    assert sorted(lines, key=itemgetter("id")) == sorted(usual, key=itemgetter("id"))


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
