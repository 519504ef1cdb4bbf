"""How long after its slowest source a warm search is complete. The sources run in another process.

python benchmarks/federation.py [--sources 50] [--records 20] [--spread] [--hanging]
"""

import argparse
import gc
import multiprocessing
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from multiprocessing.connection import Connection
from random import Random
from typing import Any

from formhunter.api import Client
from formhunter.catalog import Catalog
from formhunter.demo.server import Request, Response, Server

SLOWEST = 0.5
DEADLINE = 2.0
WORDS = ["warm", "river", "forest", "desert", "island", "valley", "city", "moon", "north", "coast"]
"""The first only warms the search up."""
SAMPLE, SAMPLE_BOOKS = "sea", list(range(10_000, 10_137))
"""A longer list than any other, which shows that the source cuts none short."""
HEADINGS = ["Title", "Author", "Year"]


def answer(delay: float, books: list[int], request: Request) -> Response:
    if request.path != "/search":
        return Response("", 404)
    word = request.query["q"]
    if word == SAMPLE:
        books = SAMPLE_BOOKS
    elif word not in WORDS:
        return Response("<p>No books found</p>")
    head = "".join(f"<th>{each}</th>" for each in HEADINGS)
    menu = "".join(f'<li><a href="/shelf/{n}">Shelf {n}</a></li>' for n in range(30))
    rows = "".join(
        f'<tr><td><a href="/book/{n}">{n} tales of the {word}</a></td>'
        f"<td>{'ABCDEFG'[n % 7]}. Writer</td><td>{1900 + n % 100}</td></tr>"
        for n in books
    )
    time.sleep(delay)
    count = f"<p>{len(books)} books found</p>"
    return Response(f"<ul>{menu}</ul>{count}<table><tr>{head}</tr>{rows}</table>")


def host(options: argparse.Namespace, pipe: Connection) -> None:
    random, count = Random(0), options.sources
    delays = [SLOWEST * ((n + 1) / count if options.spread else 1) for n in range(count)]
    with ExitStack() as stack:
        urls = []
        for delay in delays + [3600.0] * options.hanging:
            books = random.sample(range(count * options.records // 2 + 20), options.records)
            urls.append(stack.enter_context(Server(partial(answer, delay, books))).url)
        pipe.send(urls)
        pipe.recv()


def feed_line(number: int, url: str) -> dict[str, Any]:
    request = {"page_url": url, "action": f"{url}/search", "method": "GET"}
    titles = [f"{n} tales of the {SAMPLE}" for n in SAMPLE_BOOKS[:10]]
    recipe = {
        "version": 1,
        "request": {**request, "kind": "form", "form_id": "0", "entries": [["q", ""]]},
        "fields": [{"name": "q", "type": "search", "meaning": {"kind": "keyword"}}],
        "query_field": "q",
        "layouts": [
            {"kind": "html", "record": "//tr", "titles": ["./td[1]/a"], "headings": HEADINGS}
        ],
        "columns": [
            {"name": name.lower(), "type": kind, "source": "heading", "key": name}
            for name, kind in [("Author", "person"), ("Year", "year")]
        ],
        "record_prefix": "/book/",
        "paging": {"depth": len(SAMPLE_BOOKS)},
        "samples": [{"values": {"q": SAMPLE}, "words": SAMPLE, "titles": titles, "matching": 1}],
    }
    verdict = {"verdict": "deep_web", "reason": "records", "confidence": 1, "topic": "Book"}
    names = {"id": f"{number:012}", "site": url.removeprefix("http://")}
    return {**names, **request, **verdict, "fields": [], "evidence": {}, "recipe": recipe}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=50)
    parser.add_argument("--records", type=int, default=20)
    parser.add_argument("--spread", action="store_true", help="they answer one after another")
    parser.add_argument("--hanging", action="store_true", help="add one that never answers")
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=host, args=(options, theirs), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        with Catalog(f"{folder}/catalog.db", create=True) as catalog:
            catalog.record(feed_line(*each) for each in enumerate(ours.recv()))
        with Client(f"{folder}/catalog.db") as client:
            gc.freeze()  # as the commands do
            late, cpu = [], []
            for word in WORDS:
                start, used = time.perf_counter(), time.process_time()
                result = client.search(word, topic="Book", deadline=DEADLINE)
                late.append(
                    time.perf_counter() - start - (DEADLINE if options.hanging else SLOWEST)
                )
                cpu.append(time.process_time() - used)
    answered = sum(each.status == "answered" for each in result.outcomes)
    print(f"{answered} of {len(result.outcomes)} sources answered, {len(result.hits)} hits")
    if answered < options.sources:
        raise SystemExit("Not all sources answered, so the times would mean nothing.")
    for name, seconds in [("late by", late[1:]), ("CPU", cpu[1:])]:
        print(f"{name}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s")


if __name__ == "__main__":
    main()
