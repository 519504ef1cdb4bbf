"""The `search` command over thousands of sources, beside a bare spider that sends its requests.

python -m benchmarks.many_sources [--sources 5000] [--folder DIR] [--ranks 30 600] [-- OPTION...]

Each source is a host of its own on 127.x.y.z, so this needs Linux. A shop holds a random draw of
the books, by their fame and its size, and two in three favour a few subjects. Its recipe's samples
are its answers to words of its own titles. Of the shops 2% hang, and 2% fail.
"""

import argparse
import asyncio
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from scrapy import Request, Spider
from scrapy.http import Response
from stdnum import ean

from benchmarks.metered import Crawl, measure
from formhunter.catalog import Catalog
from formhunter.recipes import Recipe

PORT = 24816
BOOKS, SUBJECTS, OWN_WORDS, COMMON_WORDS, PAGE = 40_000, 40, 150, 3000, 20
WORDS = ["".join(each) for each in product(*["bdgklmnprstv", "aeiou"] * 2, "klnrt")]
Random(0).shuffle(WORDS)
LINK = '<li class="menu"><a href="/shelf/{0}">{0}</a></li>'


class Book(NamedTuple):
    number: int
    subject: int
    fame: float
    """Its share of all copies."""
    title: str
    author: str
    year: int
    isbn: str


@cache
def books() -> list[Book]:
    """The books, the most famous first. A title has common words and words of its subject."""
    random, found = Random(1), []
    zipf = list(accumulate(1 / (n + 3) for n in range(COMMON_WORDS)))
    total = sum(1 / (n + 200) for n in range(BOOKS))
    for n in range(BOOKS):
        subject = random.randrange(SUBJECTS)
        own = WORDS[COMMON_WORDS + subject * OWN_WORDS :][:OWN_WORDS]
        words = random.choices(WORDS[:COMMON_WORDS], cum_weights=zipf, k=random.randint(1, 3))
        words += random.choices(own, cum_weights=zipf[:OWN_WORDS], k=random.randint(1, 2))
        author = f"{random.choice(WORDS[-300:])} {random.choice(WORDS[-5000:])}".title()
        isbn = f"978{n + 10**8}{ean.calc_check_digit(f'978{n + 10**8}')}"
        title, year = " ".join(words).title(), random.randint(1900, 2024)
        found.append(Book(n, subject, 1 / (n + 200) / total, title, author, year, isbn))
    return found


@cache
def index() -> dict[str, list[Book]]:
    found = defaultdict(list)
    for book in books():
        for word in dict.fromkeys(book.title.lower().split()):
            found[word].append(book)
    return found


class Shop:
    def __init__(self, number: int) -> None:
        random = self.random = Random(number)
        self.number, self.host = number, f"127.16.{number // 250}.{number % 250 + 1}"
        self.url = f"http://{self.host}:{PORT}"
        self.size = min(int(random.lognormvariate(6.5, 1.4)) + 50, BOOKS // 2)
        self.subjects = random.sample(range(SUBJECTS), random.choice([0, 1, 3]))
        self.latency = random.lognormvariate(-1.2, 0.7)
        self.fault = random.choices(["", "hangs", "fails"], [96, 2, 2])[0]
        self.headings = ["Title", "Author", "Year", "Price", "ISBN"][: random.choice([4, 5])]
        self.shelves = random.sample(WORDS[-2000:], random.choice([0] * 7 + [10, 30, 150]))
        self.boxes = ["q", "title", "author"] if self.shelves else ["q"]

    def holds(self, book: Book) -> bool:
        liking = 0.2 if self.subjects else 1.0
        if book.subject in self.subjects:
            liking += 0.8 * SUBJECTS / len(self.subjects)
        draw = hash((self.number, book.number, self.size)) % 999_983 / 999_983
        return draw < self.size * book.fame * liking

    def find(self, word: str) -> list[Book]:
        return list(filter(self.holds, index().get(word, ())))

    def fields(self, book: Book) -> dict[str, Any]:
        price = 5.99 + (book.number + self.number) % 20
        shown = {"author": book.author, "year": book.year, "price": price, "isbn": book.isbn}
        return dict(list(shown.items())[: len(self.headings) - 1])

    def form(self) -> str:
        boxes = "".join(f'<label>{each} <input name="{each}"></label>' for each in self.boxes)
        options = "".join(f'<option value="{each}">{each.title()}' for each in self.shelves)
        choice = options and f'<select name="shelf"><option value="">Any{options}</select>'
        return f'<form action="/search">{boxes}{choice}<button>Search</button></form>'

    def page(self, query: dict[str, str], menu: str) -> str:
        word, number = query.get("q") or query.get("title", ""), int(query.get("page", 0))
        found, rows = self.find(word.lower()), ""
        found = [each for each in found if query.get("author", "").lower() in each.author.lower()]
        if shelf := query.get("shelf"):
            found = [each for each in found if self.shelves[each.year % len(self.shelves)] == shelf]
        for book in found[number * PAGE :][:PAGE]:
            cells = "".join(f"<td>{each}</td>" for each in self.fields(book).values())
            rows += f'<tr><td><a href="/book/{book.number}">{book.title}</a></td>{cells}</tr>'
        head = "".join(f"<th>{each}</th>" for each in self.headings)
        answer = f"<p>{len(found)} books found</p><table><tr>{head}</tr>{rows}</table>"
        if len(found) > (number + 1) * PAGE:
            answer += f'<a rel="next" href="?{urlencode({**query, "page": number + 1})}">Next</a>'
        answer = answer if found else "<p>No books found</p>"
        return f"<ul>{menu}</ul>{self.form()}<main>{answer}</main>"

    def samples(self) -> Iterator[dict[str, Any]]:
        own = filter(self.holds, iter(lambda: self.random.choice(books()), None))
        titles = (next(own).title.lower().split() for _ in range(8))
        answers = {word: self.find(word) for word in map(self.random.choice, titles)}
        # Learning keeps the narrowest answers that are lists.
        for word in sorted(answers, key=lambda w: (len(answers[w]) < 2, len(answers[w])))[:4]:
            found = answers[word]
            records = [self.fields(book) for book in found[:5]]
            yield {
                "values": {"q": word},
                "words": word,
                "total": len(found),
                "matching": 1,
                "titles": [book.title for book in found[:5]],
                "records": records,
                "filled": dict.fromkeys(records[0], 1),
                "has_next": len(found) > PAGE,
            }

    def form_fields(self) -> Iterator[dict[str, Any]]:
        for name in self.boxes:
            meaning = {"kind": "keyword"} if name == "q" else {"kind": "field", "field": name}
            yield {"name": name, "type": "text", "label": name, "meaning": meaning}
        if self.shelves:
            options = [{"value": n, "label": n.title() or "Any"} for n in ("", *self.shelves)]
            yield {"name": "shelf", "type": "select", "label": "Shelf", "options": options}

    def feed_line(self) -> dict[str, Any]:
        request = {"page_url": f"{self.url}/", "action": f"{self.url}/search", "method": "GET"}
        kinds = {"Author": "person", "Year": "year", "Price": "price", "ISBN": "isbn"}
        fields = list(self.form_fields())
        entries = [[each["name"], ""] for each in fields]
        form = {"kind": "form", "in_answers": True}
        layout = {"record": "//main/table/tr", "titles": ["./td[1]/a"], "link": "./td[1]/a"}
        recipe = {
            "version": 2,
            "request": {**request, **form, "form_id": "0", "entries": entries},
            "fields": fields,
            "query_field": "q",
            "layouts": [{"kind": "html", **layout, "headings": self.headings}],
            "columns": [
                {"name": name.lower(), "type": kinds[name], "source": "heading", "key": name}
                for name in self.headings[1:]
            ],
            "total": "//main/p",
            "record_prefix": "/book/",
            "paging": {"by": "link", "next": "//a[@rel='next']", "size": PAGE, "depth": PAGE},
            "empty": {"says": "no books found"},
            "samples": list(self.samples()),
        }
        about: dict[str, Any] = {"name": f"{self.random.choice(WORDS).title()} Books"}
        if self.random.random() < 0.5:
            about |= {"size": self.size, "sized_at": "2026-01-01T00:00:00+00:00"}
        return {
            "id": f"{self.number:012}",
            "site": f"{self.host}:{PORT}",
            **request,
            "verdict": "deep_web",
            "reason": "records",
            "confidence": 1,
            "topic": "Book",
            "fields": [{key: each[key] for key in ("name", "type", "label")} for each in fields],
            "evidence": {"source": about},
            "recipe": Recipe.from_json(recipe).to_json(),
        }


class Web:
    """Serves the shops in a thread, and notes the searches that they are sent."""

    def __init__(self, shops: list[Shop], links: int) -> None:
        self.asked: list[str] = []
        self._menu = "".join(map(LINK.format, WORDS[-links:]))
        self._shops = {shop.host: shop for shop in shops}
        loop = asyncio.new_event_loop()
        loop.run_until_complete(asyncio.start_server(self._converse, list(self._shops), PORT))
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        shop = self._shops[writer.get_extra_info("sockname")[0]]
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                target = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                query = dict(parse_qsl(urlsplit(target).query))
                status, body = 200, "User-agent: *\nDisallow: /basket\n"
                if target != "/robots.txt":
                    self.asked.append(shop.url + target)
                    status = 500 if shop.fault else 200
                    body = shop.page(query, self._menu)
                    if shop.fault == "hangs":
                        await reader.read()
                await asyncio.sleep(shop.latency)
                head = f"HTTP/1.1 {status} -\r\nContent-Type: text/html; charset=utf-8\r\n"
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        writer.close()


class BareSearch(Spider):
    """Sends the given searches, and reads each row's cells."""

    name = "bare_search"
    seeds: str

    async def start(self) -> AsyncIterator[Request]:
        for url in Path(self.seeds).read_text(encoding="utf-8").split():
            yield Request(url, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        for row in response.xpath("//main/table/tr[td]"):
            yield {"url": row.xpath(".//@href").get(), "cells": row.xpath("td//text()").getall()}


@dataclass
class Run:
    wall: float
    cpu: float
    megabytes: float
    status: int
    output: str
    report: str


def search(catalog: Path, arguments: list[str]) -> Run:
    settings = ["-s", f"FORMHUNTER_CATALOG={catalog}", "-s", "DOWNLOAD_DELAY=1"]
    command = [sys.executable, "-m", "formhunter", "search", "--topic", "Book", *settings]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as report:
        start = time.monotonic()
        child = subprocess.Popen([*command, *arguments], stdout=output, stderr=report)
        _, status, usage = os.wait4(child.pid, 0)
        wall, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        report.seek(0)
        return Run(
            wall, cpu, usage.ru_maxrss / 1024, child.returncode, output.read(), report.read()
        )


def describe(run: Run, shops: list[Shop], word: str, asked: list[str]) -> None:
    summary = run.report.splitlines()[-1]
    print(f"  {run.wall:.1f} s, {run.cpu:.1f} CPU-s, {run.megabytes:.0f} MB, exit {run.status}")
    print(f"  {len({urlsplit(url).netloc for url in asked})} sources asked, {len(asked)} searches")
    print(f"  {len(run.report.splitlines())} lines of report, the last: {summary}")
    missed = re.search(r"Not reached: (\d+)", summary)
    reached = len(shops) - (int(missed[1]) if missed else 0)
    holders = [shop for shop in shops if not shop.fault and shop.find(word)]
    shown = set(re.findall(r"//(127[\d.]+):", run.output))
    found = sum(shop.host in shown for shop in holders) / len(holders)
    in_order = sum(shop.number < reached for shop in holders) / len(holders)
    print(
        f"  of the {len(holders)} sources that hold a match, {found:.0%} are in the hits; "
        f"{in_order:.0%} in catalogue order, and at best {min(reached / len(holders), 1):.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sources", type=int, default=5000)
    add("--folder", type=Path, help="keep the catalogue here, for the next run")
    add("--ranks", type=int, nargs="+", default=[30, 600], help="of the words, by their titles")
    add("--links", type=int, default=200, help="in the menu of each page")
    add("--no-reference", action="store_true")
    add("options", nargs="*", help="for the command, such as --json")
    options = parser.parse_args()
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 3 * options.sources + 1024), hard))
    shops = list(map(Shop, range(options.sources)))
    web, words = Web(shops, options.links), sorted(index(), key=lambda word: -len(index()[word]))
    with tempfile.TemporaryDirectory() as folder:
        path = (options.folder or Path(folder)) / f"{options.sources}.db"
        if not path.exists():
            with Catalog(str(path), create=True) as catalog:
                for start in range(0, len(shops), 250):
                    catalog.record(shop.feed_line() for shop in shops[start : start + 250])
                for shop in shops[::2]:  # a recheck has met half of the faults
                    if shop.fault:
                        catalog.record_failure(f"{shop.number:012}", "unavailable")
        for word in (words[rank] for rank in options.ranks):
            print(f"search {word}, a word of {len(index()[word])} titles")
            web.asked = asked = []
            fresh = Path(shutil.copy(path, Path(folder) / "searched.db"))  # a search amends it
            describe(search(fresh, [word, *options.options]), shops, word, asked)
    if not options.no_reference:
        hanging = tuple(shop.url for shop in shops if shop.fault == "hangs")
        urls = [url for url in asked if not url.startswith(hanging)]
        limits = {"CONCURRENT_REQUESTS": 300, "DOWNLOAD_DELAY": 1, "RETRY_ENABLED": False}
        settings = {"ROBOTSTXT_OBEY": True, "TELNETCONSOLE_ENABLED": False, **limits}
        settings["REMOTE_CONTROL_ENABLED"] = False
        start = time.monotonic()
        cost = measure(Crawl("benchmarks.many_sources.BareSearch", urls, {}, settings))
        print(f"a bare spider, with the last search's {len(urls)} requests to sources that answer")
        wall, cpu = time.monotonic() - start, cost.start_up + cost.cpu
        print(f"  {wall:.1f} s, {cpu:.1f} CPU-s, {cost.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
