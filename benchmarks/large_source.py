"""Harvest a large generated source on loopback, and print the CPU time and the peak memory.

python -m benchmarks.large_source --records 100000 --page-size 200 [--json] [--job] [--only WORDS]
"""

import argparse
import cProfile
import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

_SYLLABLES = [first + second for first, second in product("bdfgklmnprstvz", "aeiou")]
_COMMON = ["history", "life", "world", "love", "war", "house", "night", "garden", "river", "city"]
_WORDS = [*_COMMON, *map("".join, product(_SYLLABLES, repeat=3))][:100_000]
_NAMES = [f"{first}{second}n".title() for first, second in product(_SYLLABLES, repeat=2)]
_FIRST_ID = 1001
SETTINGS = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}
_FORM = (
    '<form action="/search"><label>Search books by title or author <input name="q"></label>'
    "<button>Search</button></form>"
)


@dataclass(frozen=True)
class Shop:
    """A bookshop whose empty query lists every book. A word finds titles and authors."""

    records: int
    page_size: int = 200
    is_json: bool = False
    has_count: bool = True
    has_links: bool = True
    changed: float = 0
    """The share of the books, evenly spread, that cost one pound more."""

    def is_changed(self, number: int) -> bool:
        return int((number + 1) * self.changed) > int(number * self.changed)

    def book(self, number: int) -> dict[str, Any]:
        random = Random(number)
        # The words follow Zipf's law.
        title = " ".join(_WORDS[int(len(_WORDS) ** random.random()) - 1] for _ in range(4))
        return {
            "title": title.capitalize(),
            "author": " ".join(random.choices(_NAMES, k=2)),
            "year": random.randrange(1900, 2025),
            "price": random.randrange(300, 4000) / 100 + self.is_changed(number),
            **({"url": f"/book/{_FIRST_ID + number}"} if self.has_links else {}),
        }

    def answer(self, path: str, query: dict[str, str]) -> tuple[int, str, str]:
        """The status, the media type and the text for an address."""
        if path == "/search":
            return 200, *self._results(query.get("q", ""), int(query.get("page", 1)))
        if path == "/":
            return 200, "text/html", self.document("Bookshop", "<p>Books by every author.</p>")
        name = path.removeprefix("/book/")
        if name.isdecimal() and 0 <= int(name) - _FIRST_ID < self.records:
            return 200, "text/html", self._record_page(self.book(int(name) - _FIRST_ID))
        return 404, "text/html", self.document("Not found", "")

    def _results(self, words: str, page: int) -> tuple[str, str]:
        hits, end = _hits(self, words), page * self.page_size
        books = [self.book(number) for number in hits[end - self.page_size : end]]
        onward = f"/search?{urlencode({'q': words, 'page': page + 1})}" if end < len(hits) else None
        if self.is_json:
            count = {"total": len(hits)} if self.has_count else {}
            return "application/json", json.dumps({**count, "results": books, "next": onward})
        if not books:
            return "text/html", self.document("Search", "<p>No results found.</p>")
        parts = [
            f"<p>{len(hits)} results</p>" * self.has_count,
            f'<ul class="results">{"".join(map(self.row, books))}</ul>',
            f'<nav><a rel="next" href="{escape(onward)}">Next</a></nav>' if onward else "",
        ]
        return "text/html", self.document("Search", "".join(parts))

    def document(self, title: str, body: str) -> str:
        head = f'<!doctype html><html lang="en"><head><title>{title}</title></head>'
        return f"{head}<body>{_FORM}<main><h1>{title}</h1>{body}</main></body></html>"

    def row(self, book: dict[str, Any]) -> str:
        title = f'<a href="{book["url"]}">{book["title"]}</a>' if "url" in book else book["title"]
        return (
            f'<li class="book"><h3>{title}</h3><span class="author">by {book["author"]}</span> '
            f'<span class="year">{book["year"]}</span> '
            f'<b class="price">£{book["price"]:.2f}</b></li>'
        )

    def _record_page(self, book: dict[str, Any]) -> str:
        facts = {"Author": book["author"], "Year": book["year"], "Price": f"£{book['price']:.2f}"}
        rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items())
        about = f"{book['author']} tells of {book['title'].lower()}, and of all that came after it."
        return self.document(book["title"], f"<dl>{rows}</dl><h2>Description</h2><p>{about}</p>")


@lru_cache(1)
def _index(shop: Shop) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for number in range(shop.records):
        book = shop.book(number)
        for word in {"book", *f"{book['title']} {book['author']}".lower().split()}:
            index.setdefault(word, []).append(number)
    return index


@lru_cache(16)
def _hits(shop: Shop, words: str) -> Sequence[int]:
    lists = [_index(shop).get(word, []) for word in words.lower().split()]
    return sorted(set(lists[0]).intersection(*lists[1:])) if lists else range(shop.records)


def _serve(shop: Shop, port: int, ready: Connection) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            status, kind, text = shop.answer(url.path, dict(parse_qsl(url.query)))
            body = text.encode()
            self.send_response(status)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: Any) -> None:
            pass

    _index(shop)
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        ready.send(server.server_port)
        server.serve_forever()


@contextmanager
def serving(shop: Shop, port: int = 0) -> Iterator[str]:
    """The shop's address, while another process serves it. A changed shop may take its port."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(shop, port, theirs), daemon=True)
    process.start()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/"
    finally:
        process.terminate()
        process.join()


def learn(url: str, catalog: Path) -> None:
    """Crawl the shop into the catalogue, in a process of its own."""
    settings = {**SETTINGS, "FORMHUNTER_CATALOG": catalog}
    command = [sys.executable, "-m", "formhunter", "crawl", "forms", "-a", f"seeds={url}"]
    command += ["-a", "topic=Book", "-a", "browser=never", "-O", f"{catalog}.jsonl"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    subprocess.run(command, check=True, capture_output=True)


def in_own_process(work: Callable[..., str], *arguments: object) -> str:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _harvest(folder: Path, options: argparse.Namespace) -> str:
    """Harvest the catalogue's one source, or restore that harvest, and say what it cost."""
    from scrapy.settings import Settings

    from formhunter.catalog import Catalog
    from formhunter.crawl.jobs.store import Job
    from formhunter.harvest.model import scope_of
    from formhunter.harvest.run import Harvester
    from formhunter.recipes import Recipe
    from formhunter.sources.client import open_client
    from formhunter.spiders.engine import run_with_engine

    with Catalog(str(folder / "catalog.db")) as catalog:
        (source,) = catalog.sources()
    recipe, profiler = Recipe.from_json(source.recipe), cProfile.Profile()

    async def harvest(crawler: Any) -> str:
        with ExitStack() as stack:
            client = stack.enter_context(open_client(crawler, recipe))
            job = stack.enter_context(closing(Job(folder / "job"))) if options.job else None
            harvester = Harvester(client, scope_of(recipe, options.only, ()), 10**6, job)
            idle, started = _peak_megabytes(), time.process_time()
            if options.profile:
                stack.callback(profiler.dump_stats, options.profile)
                stack.enter_context(profiler)
            restored = records = sum(1 for _ in harvester.restore())
            async for _ in harvester.records():
                records += 1
            cpu, end = time.process_time() - started, harvester.completeness
        return (
            f"{records} records ({restored} restored) in {harvester.requests} requests, "
            f"{end.state} ({end.reason}): {cpu:.1f} s of CPU, {1000 * cpu / records:.2f} ms a "
            f"record, peak {_peak_megabytes():.0f} MB ({idle:.0f} MB before the first request)"
        )

    settings = Settings()
    settings.setmodule("formhunter.settings")
    settings.setdict({**SETTINGS, "LOG_ENABLED": False}, "cmdline")
    return run_with_engine(settings, harvest)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--page-size", type=int, default=200)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--no-count", action="store_true")
    parser.add_argument("--no-links", action="store_true")
    parser.add_argument("--only", help='one query; "book" finds every record')
    parser.add_argument("--job", action="store_true", help="keep a job, and then restore it")
    parser.add_argument("--profile", type=Path, help="where to write a profile of the harvest")
    options = parser.parse_args()
    shop = Shop(
        options.records, options.page_size, options.json, not options.no_count, not options.no_links
    )
    with tempfile.TemporaryDirectory() as folder, serving(shop) as url:
        learn(url, Path(folder, "catalog.db"))
        for _ in range(1 + options.job):
            print(in_own_process(_harvest, Path(folder), options), flush=True)


if __name__ == "__main__":
    main()
