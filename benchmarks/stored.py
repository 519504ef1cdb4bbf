"""How fast stored records are indexed and searched.

    python benchmarks/stored.py CATALOG --records 1000000

CATALOG is a path or a PostgreSQL URL. If it has no sources, it is filled with generated books of
five sources, a third of which another source has too. Words, names and publishers follow Zipf's
law. Then a running `Client` answers queries of each kind, which are drawn as the records are.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import accumulate, islice
from typing import Any

from stdnum import ean

from formhunter.api import Client
from formhunter.catalog import Catalog
from formhunter.catalog.record_rows import insert_records
from formhunter.catalog.tables import syncs

SOURCES = [f"{number:012}" for number in range(5)]
BATCH = 1000
Query = tuple[str, dict[str, str]]


class Zipf:
    """Made-up words, of which the nth is drawn 1/n times as often as the first."""

    def __init__(self, size: int, flatness: int = 1) -> None:
        rng = random.Random(size)
        syllables = [c + v for c in "bcdfghjklmnprstvwz" for v in ("a", "e", "i", "o", "u", "an")]
        made = ("".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(2 * size))
        self.words = list(dict.fromkeys(made))[:size]
        self._weights = list(accumulate(1 / (rank + flatness) for rank in range(size)))

    def draw(self, rng: random.Random, count: int = 1) -> str:
        return " ".join(rng.choices(self.words, cum_weights=self._weights, k=count))


WORDS, GIVEN, SURNAMES = Zipf(100_000), Zipf(3000, 10), Zipf(50_000, 20)
PUBLISHERS, SUBJECTS = Zipf(2000, 3), Zipf(60)


def book(number: int) -> tuple[str, dict[str, Any]]:
    rng, digits = random.Random(number), f"978{number * 7919 % 10**9:09}"
    return WORDS.draw(rng, rng.randint(1, 7)).title(), {
        "author": f"{GIVEN.draw(rng)} {SURNAMES.draw(rng)}".title(),
        "year": max(2026 - int(rng.expovariate(1 / 20)), 1500),
        "isbn": digits + ean.calc_check_digit(digits),
        "publisher": f"{PUBLISHERS.draw(rng).title()} Press",
        "subject": SUBJECTS.draw(rng),
        "price": round(rng.lognormvariate(2.7, 0.6)) + 0.99,
        "currency": "EUR",
        "description": WORDS.draw(rng, rng.randint(20, 80)),
    }


def rows(source: int, count: int) -> Iterator[dict[str, Any]]:
    times = dict.fromkeys(("first_seen", "last_seen", "last_changed"), datetime.now(UTC))
    for at in range(count):
        number = at + count * (source if at % 3 else source // 2 * 2)
        title, fields = book(number)
        keys = dict.fromkeys(("key", "identity", "likeness"), str(number))
        own = {"source_id": SOURCES[source], "url": f"https://shop{source}.example/{number}"}
        yield {"title": title, "fields": fields, **own, **keys, **times}


def fill(catalog: Catalog, count: int) -> None:
    now, spent = datetime.now(UTC), 0.0
    for source, source_id in enumerate(SOURCES):
        site = f"shop{source}.example"
        form = {"id": source_id, "site": site, "page_url": site, "action": site, "method": "GET"}
        verdict = {"verdict": "deep_web", "reason": "records", "confidence": 1, "topic": "Book"}
        catalog.record([{**form, **verdict, "fields": [], "evidence": {}, "recipe": None}])
        made = rows(source, count // len(SOURCES))
        while batch := list(islice(made, BATCH)):
            started = time.process_time()
            with catalog.database.writing() as connection:
                insert_records(connection, batch)
            spent += time.process_time() - started
        sync = {"source_id": source_id, "search": "", "round": 1, "state": "complete"}
        with catalog.database.writing() as connection:
            connection.execute(syncs.insert().values(**sync, created_at=now, ended_at=now))
    print(f"stored and indexed in {1e6 * spent / count:.0f} µs of this process's CPU a record")


def kinds(rng: random.Random, count: int) -> dict[str, Callable[[], Query]]:
    def known() -> tuple[str, dict[str, Any]]:
        return book(rng.randrange(count // len(SOURCES)))

    def years() -> str:
        return f"{(start := rng.randint(1950, 2020))}..{start + rng.randint(0, 15)}"

    return {
        "a common word": lambda: (rng.choice(WORDS.words[:100]), {}),
        "a rare word": lambda: (rng.choice(WORDS.words[5000:]), {}),
        "two words": lambda: (WORDS.draw(rng, 2), {}),
        "a title": lambda: (known()[0], {}),
        "a word and years": lambda: (WORDS.draw(rng), {"year": years()}),
        "a word, subject and price": lambda: (
            WORDS.draw(rng),
            {"subject": SUBJECTS.draw(rng), "price": f"..{rng.randint(5, 30)}"},
        ),
        "an author": lambda: ("", {"author": known()[1]["author"]}),
        "an ISBN": lambda: ("", {"isbn": known()[1]["isbn"]}),
        "years": lambda: ("", {"year": years()}),
        "a publisher and years": lambda: ("", {"publisher": PUBLISHERS.draw(rng), "year": years()}),
    }


def measure(location: str, count: int, queries: int, seed: int, limit: int | None) -> None:
    times: dict[str, list[tuple[float, float]]] = {"all": []}
    with Client(location) as client:
        client.search("warm", topic="Book", stored=True)
        for kind, draw in kinds(random.Random(seed), count).items():
            for words, fields in (draw() for _ in range(queries)):
                wall, cpu = time.perf_counter(), time.process_time()
                client.search(words, topic="Book", fields=fields, limit=limit, stored=True)
                taken = 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)
                times.setdefault(kind, []).append(taken)
                times["all"].append(taken)
    print(f"{'ms':28}{'median':>8}{'90%':>8}{'median CPU':>12}")
    for kind, pairs in times.items():
        walls, cpus = zip(*pairs, strict=True)
        slow = statistics.quantiles(walls, n=10)[-1]
        print(f"{kind:28}{statistics.median(walls):8.0f}{slow:8.0f}{statistics.median(cpus):12.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog")
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=20, help="of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the queries")
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    with Catalog(options.catalog, create=True) as catalog:
        if not catalog.sources():
            fill(catalog, options.records)
    measure(options.catalog, options.records, options.queries, options.seed, options.limit)


if __name__ == "__main__":
    main()
