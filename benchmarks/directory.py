"""How many of the first sites that discovery takes from a directory of links are on the topic.

    python -m benchmarks.directory                      # those in benchmarks/directories
    python -m benchmarks.directory links.csv --topic Job --show

A directory is a table, in CSV or JSON lines, with a row for each link: `text`, `on_topic` (yes or
no) and optionally `context` (the text after it), `heading` and `host`. It becomes a page, whose
links the crawl's own code ranks. Nothing is fetched: a site's label stands for its visit.
"""

import argparse
import random
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from html import escape
from itertools import groupby
from pathlib import Path
from statistics import mean

from formhunter.common.errors import InputError
from formhunter.common.tables import Cells, read_rows, yes_or_no
from formhunter.common.urls import site_of
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.leads import survey
from formhunter.crawl.discovery.queue import SITES_AT_FIRST
from formhunter.crawl.site_list import SiteList
from formhunter.net.addresses import AllowedHosts
from formhunter.page import Page
from formhunter.topics import Topic, load_topic

DIRECTORIES = Path(__file__).parent / "directories"
COLUMNS = ("text", "on_topic", "context", "heading", "host")
SHOWN = {"whole entries": COLUMNS, "link text only": ("text", "on_topic")}
ORDERS = 5


def read_links(path: Path, columns: Sequence[str] = COLUMNS) -> list[Cells]:
    rows = read_rows(path, {column: (column,) for column in columns}, "on_topic")
    for number, row in rows:
        if yes_or_no(row.get("on_topic", "")) is None:
            raise InputError(f"{path}, line {number}: on_topic must be yes or no")
    return [row for _, row in rows]


def topic_for(path: Path) -> Topic:
    """The topic that a file's name starts with: a topic file beside it, or a known topic."""
    name = path.stem.partition("-")[0]
    own = path.with_name(f"{name}.toml")
    return load_topic(str(own) if own.exists() else name)


def first_taken(links: Sequence[Cells], topic: Topic, count: int, seed: int = 0) -> list[Cells]:
    """The links in the order of their visits. `seed` shuffles the page, since order breaks ties."""
    chance = random.Random(seed)
    places = {row.get("heading"): chance.random() for row in links}
    rows = sorted(links, key=lambda row: (places[row.get("heading")], chance.random()))
    by_site, html = {}, ""
    for heading, section in groupby(enumerate(rows), lambda each: each[1].get("heading", "")):
        html += f"<h2>{escape(heading)}</h2><ul>"
        for number, row in section:
            # A port for each makes them different sites, whatever their hosts.
            url = f"http://{row.get('host', 's').replace('.', '-')}.localhost:{2000 + number}/"
            by_site[site_of(url)] = row
            text, context = (escape(row.get(column, "")) for column in ("text", "context"))
            html += f'<li><a href="{escape(url)}">{text}</a> {context}</li>'
        html += "</ul>"
    leads = survey(Page("http://localhost/", html), topic).leads
    taken: list[Cells] = []
    running: deque[str] = deque()
    with closing(SiteList()) as sites:
        candidates = Candidates(sites, is_focused=True)
        candidates.offer("localhost", AllowedHosts(loopback_only=True), leads)
        while len(taken) < count and (site := candidates.take()):
            taken.append(by_site[site.name])
            running.append(site.name)
            if len(running) == SITES_AT_FIRST:
                name = running.popleft()
                candidates.credit(name, count_on_topic([by_site[name]]))
    return taken


def count_on_topic(links: Sequence[Cells]) -> int:
    return sum(bool(yes_or_no(row["on_topic"])) for row in links)


def report(path: Path, topic: Topic, count: int, *, shows_links: bool) -> None:
    for name, columns in SHOWN.items():
        links = read_links(path, columns)
        runs = [first_taken(links, topic, count, seed) for seed in range(ORDERS)]
        print(
            f"{path.stem:16} {name:15} {mean(map(count_on_topic, runs)):4.1f} of the first {count}"
            f" ({count_on_topic(links)} of {len(links)} links are on the topic)"
        )
        for row in runs[0] if shows_links else ():
            print(f"    {row['on_topic']:5} {row.get('text', '')}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DIRECTORIES.glob("*.csv")))
    parser.add_argument("--topic", help="by default, the first word of each file's name")
    parser.add_argument("--sites", type=int, default=12)
    parser.add_argument("--show", action="store_true", help="list the links that were taken")
    options = parser.parse_args()
    try:
        for path in options.files:
            topic = load_topic(options.topic) if options.topic else topic_for(path)
            report(path, topic, options.sites, shows_links=options.show)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
