"""Fit the weights of region and title choice on labelled pages, cross-validated by site.

    python tools/fit_region_weights.py CORPUS... [--cache FILE]

A corpus is a folder with `truth.jsonl` and `pages/ID.html.gz`. Each line of the truth has a page's
`id`, `url`, `encoding`, `query` and `titles`.

Round the present weights, the logarithm of a region's score is nearly linear in the exponents and
in the logarithms of the factors. The slopes are measured once for each page's best regions, and
may be cached. The fit raises the right regions' share of the scores, and is drawn toward a
prior. Held-out pages are then read by `find_records` itself.

One prior is the present weights. If those were chosen on these pages, its figures flatter. The
other keeps only each weight's sign, and so shows what the pages alone teach.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from heapq import nlargest
from itertools import product
from math import copysign, expm1, log, log1p
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from formhunter.common.text import text_key
from formhunter.common.urls import site_of
from formhunter.page import Page
from formhunter.results.records import find_records
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.regions import Region, repeated_regions
from formhunter.results.records.scoring import ScoringContext, assess, content, placement
from formhunter.results.records.totals import count_factor, leading_count
from formhunter.results.records.tree import tree_of
from formhunter.results.records.weights import WEIGHTS

Array = NDArray[np.float64]

PRESENT = {
    name: weight
    for name, weight in asdict(WEIGHTS).items()
    if not name.startswith(("count_", "next_"))
}
EXPONENTS = ("content", "like_markup", "like_size", "title_long_enough", "title_short_enough")
PRIORS = {
    "present": np.zeros(len(PRESENT)),
    # Exponents of 1, and factors that double or halve.
    "signs": np.array(
        [
            1 - weight if name in EXPONENTS else copysign(log(2), weight) - log1p(weight)
            for name, weight in PRESENT.items()
        ]
    ),
}
STRENGTHS = (0.3, 1.0, 3.0)
FOLDS = 5
SHORTLIST = 30
CANDIDATES = 8
STEP = 0.05


@dataclass(frozen=True)
class Labelled:
    """A page with the titles of its records."""

    name: str
    page: Page
    query: str
    titles: list[str]


def read_corpus(folder: Path) -> Iterator[Labelled]:
    for line in (folder / "truth.jsonl").read_text("utf-8").splitlines():
        truth = json.loads(line)
        if truth.get("format", "html") == "html":
            body = gzip.decompress((folder / "pages" / f"{truth['id']}.html.gz").read_bytes())
            page = Page(truth["url"], body.decode(truth["encoding"], "replace"))
            yield Labelled(
                f"{folder.name}/{truth['id']}", page, truth["query"] or "", truth["titles"]
            )


def f1(found: Sequence[str], expected: Sequence[str]) -> float:
    """The F measure of two lists of titles. One title may be most of the other."""
    left = Counter(map(text_key, expected))
    for key in map(text_key, found):
        for other in +left:
            short, long = sorted((key, other), key=len)
            if short in long and len(short) >= 0.6 * len(long):
                left[other] -= 1
                break
    size = len(found) + len(expected)
    return 2 * (len(expected) - left.total()) / size if size else 1.0


def moved(name: str, shift: float) -> float:
    """The present weight, with `shift` added to an exponent, or to the log of a factor."""
    weight = PRESENT[name]
    return float(weight + shift if name in EXPONENTS else weight + (1 + weight) * expm1(shift))


@contextmanager
def shifted(shifts: dict[str, float]) -> Iterator[None]:
    for name, shift in shifts.items():
        setattr(WEIGHTS, name, moved(name, shift))
    try:
        yield
    finally:
        for name in shifts:
            setattr(WEIGHTS, name, PRESENT[name])


def measure(labelled: Labelled) -> list[list[float]]:
    """For each of the page's best regions: its F measure, its log score and the slopes of that."""
    tree = tree_of(labelled.page.root)
    context = ScoringContext(tree, labelled.query)
    count = leading_count(read_statements(tree.text, labelled.query), context)

    def log_score(region: Region) -> float:
        assessed = assess(region, content(region) * placement(region), context)
        return log(assessed.score * count_factor(assessed, count) + 1e-9)

    shortlist = nlargest(SHORTLIST, repeated_regions(tree), lambda r: content(r) * placement(r))
    rows = []
    for region in nlargest(CANDIDATES, shortlist, log_score):
        base = log_score(region)
        row = [f1([tree.text_of(title) for title in region.titles], labelled.titles), base]
        for name in PRESENT:
            with shifted({name: STEP}):
                row.append((log_score(region) - base) / STEP)
        rows.append(row)
    return rows


def fit(tables: Sequence[Array], prior: Array, strength: float) -> dict[str, float]:
    """The shifts that minimise the pages' log loss plus a penalty for leaving the prior."""
    shifts = prior.copy()
    for _ in range(300):
        gradient = strength * (shifts - prior)
        for table in tables:
            slopes = table[:, 2:]
            shares = np.exp(table[:, 1] + slopes @ shifts)
            right = shares * (table[:, 0] >= table[:, 0].max() - 0.1)
            gradient += (shares / shares.sum() - right / right.sum()) @ slopes
        shifts -= gradient / (strength + len(tables) / 2)
    return dict(zip(PRESENT, shifts.tolist(), strict=True))


def score(labelled: Labelled) -> float:
    records = find_records(labelled.page, labelled.query).records
    return f1([record.title for record in records], labelled.titles)


def cross_validate(
    pages: Sequence[Labelled], tables: dict[str, Array], prior: Array, strength: float
) -> float:
    sites = sorted({site_of(each.page.url) for each in pages})
    scores = []
    for fold in range(FOLDS):
        held = {each.name: each for each in pages if site_of(each.page.url) in sites[fold::FOLDS]}
        with shifted(fit([t for name, t in tables.items() if name not in held], prior, strength)):
            scores += [score(each) for each in held.values()]
    return fmean(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument(
        "--cache", type=Path, help="a file for the slopes; delete it if code changes"
    )
    arguments = parser.parse_args()
    pages = [each for folder in arguments.corpora for each in read_corpus(folder)]
    if arguments.cache and arguments.cache.exists():
        measured = json.loads(arguments.cache.read_text())
    else:
        measured = {each.name: measure(each) for each in pages if each.titles}
        if arguments.cache:
            arguments.cache.write_text(json.dumps(measured))
    tables = {
        name: np.array(rows) for name, rows in measured.items() if any(r[0] > 0.5 for r in rows)
    }
    present = fmean(map(score, pages))
    print(f"{len(pages)} pages. Record F1 with the present weights: {present:.4f}")
    scores = {}
    for prior, strength in product(PRIORS, STRENGTHS):
        mean = scores[prior, strength] = cross_validate(pages, tables, PRIORS[prior], strength)
        print(f"Prior {prior!r}, strength {strength}, on held-out sites: {mean:.4f}")
    prior, strength = max(scores, key=lambda key: (scores[key], key[1]))
    if scores[prior, strength] <= present:
        print("No fit gains on the present weights.")
    print(f"Fitted on all pages with prior {prior!r} and strength {strength}:")
    for name, shift in fit(list(tables.values()), PRIORS[prior], strength).items():
        print(f"{name}: float = {moved(name, shift):.2f}")


if __name__ == "__main__":
    main()
