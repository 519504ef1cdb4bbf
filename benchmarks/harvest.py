"""Simulate harvests of a CSV of records, from sources with various habits.

python -m benchmarks.harvest books.csv --searched title,authors --shown year --rows 1000
"""

import argparse
import csv
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from formhunter.harvest import Planner, Scope
from formhunter.results.model import Record
from tests.harvest.sources import Habits, Source

STOP_WORDS = ("a", "and", "in", "of", "the", "to")
HINTS = ("history", "life", "manager")
HABITS = {
    "empty query lists all": Habits(lists_all=True),
    "lists all, silent cap 200": Habits(lists_all=True, cap=200, totals="capped"),
    "empty query lists a third": Habits(lists_all=True, featured=333),
    "substrings, running totals": Habits(substrings=True, totals="running"),
    "substrings of 3 or more": Habits(substrings=True, shortest=3),
    "substrings, cap 100": Habits(substrings=True, cap=100),
    "stop word matches all": Habits(stop_words=STOP_WORDS, stop_words_match_all=True),
    "whole words": Habits(),
    "whole words, no totals": Habits(totals="none"),
    "whole words, inflated totals": Habits(totals="inflated"),
    "words of 4 letters or more": Habits(shortest=4),
    "silent cap 50, no totals": Habits(cap=50, totals="none"),
    "stop words, cap 100": Habits(stop_words=STOP_WORDS, cap=100),
}


def simulate(source: Source, budget: int, claims: Counter[str]) -> str:
    """One harvest's result. `claims` counts what it would have said, had it stopped at any page."""
    planner, held, requests = Planner(Scope(hints=HINTS)), 0, 0
    for requests, (_, new) in enumerate(source.harvest(planner, budget), 1):
        held += len(new)
        if requests % 5 == 0 or not planner.step:
            claims[_judge(planner, len(source.records))] += 1
    coverage, state = planner.coverage(), planner.completeness().state
    said = "?" if coverage.share is None else f"{coverage.share:.0%}+"
    return f"{held / len(source.records):6.1%} in {requests:3} ({said:>5} {state:8})"


def _judge(planner: Planner, size: int) -> str:
    coverage = planner.coverage()
    if coverage.most is None:
        return "unknown"
    claim = "proof" if planner.completeness().is_complete else coverage.basis
    if coverage.most < size:
        return f"{claim} flatters"
    return f"{claim} holds" if coverage.least <= size else f"{claim} is too gloomy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a CSV file with a title column")
    parser.add_argument("--searched", default="title", help="the columns that queries match")
    parser.add_argument("--shown", default="", help="the columns that results show")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--page-sizes", default="10,20,100")
    options = parser.parse_args()
    with options.file.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[: options.rows]
    shown = [name for name in options.shown.split(",") if name]
    records = [
        Record(row["title"], f"http://localhost/{number}", {name: row[name] for name in shown})
        for number, row in enumerate(rows)
    ]
    searched = [" ".join(row[name] for name in options.searched.split(",")) for row in rows]
    sizes = [int(size) for size in options.page_sizes.split(",")]
    print(
        f"Share of {len(rows)} records, requests and (own estimate and verdict), at {sizes} a page"
    )
    claims: Counter[str] = Counter()
    started = time.process_time()
    for name, habits in HABITS.items():
        sources = (Source(records, searched, replace(habits, page_size=size)) for size in sizes)
        results = (simulate(each, options.requests, claims) for each in sources)
        print(f"{name:30}", *results, sep="   ")
    print("Estimates at every fifth request:", dict(sorted(claims.items())))
    print(f"{time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
