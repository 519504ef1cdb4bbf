"""Purity of the clustering, beside what chance gives for groups of the same sizes.

    python benchmarks/clustering.py FOLDER LABELS
    python benchmarks/clustering.py --catalog FILE

LABELS has a JSON line a form: `page` (a UTF-8 .html or .html.gz file in FOLDER), `url`, `index` and
`topic`. Such forms have no records, so their page's title and links stand in for the data items.
A catalogue's sources are clustered with their topics hidden, and scored against those topics.
"""

import argparse
import gzip
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from formhunter.catalog.grouping import searchable_sources
from formhunter.catalog.store import Catalog
from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.search.clustering import (
    FORM_WEIGHT,
    THRESHOLD,
    Bag,
    cluster,
    groups,
    term_counts,
    vectors,
)

SHUFFLES = 200


def purity(found: Sequence[Sequence[int]], labels: Sequence[str]) -> float:
    return sum(max(Counter(labels[at] for at in each).values()) for each in found) / len(labels)


def report(title: str, found: Sequence[Sequence[int]], labels: Sequence[str]) -> None:
    shuffler = random.Random(0)
    chance = fmean(purity(found, shuffler.sample(labels, len(labels))) for _ in range(SHUFFLES))
    print(
        f"{title}: {len(labels)} forms on {len(set(labels))} topics, {len(found)} groups "
        f"({sum(len(each) == 1 for each in found)} of one), purity {purity(found, labels):.3f}; "
        f"by chance {chance:.3f}, as one group {purity([range(len(labels))], labels):.3f}"
    )


def bag_of(file: Path, url: str, index: int) -> Bag:
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    page = Page(url, data.decode(errors="replace"))
    form = next(each for each in read_forms(page) if each.index == index)
    controls = [each for each in form.controls if each.type != "hidden"]
    options = [option.label for each in controls for option in each.options]
    links = ["".join(link.itertext()) for link in page.root.iter("a")]
    return Bag(
        term_counts([each.label or each.name for each in controls], options),
        term_counts([page.root.findtext(".//title") or ""], links),
    )


def score_pages(folder: Path, labels: Path) -> None:
    lines = [json.loads(line) for line in labels.read_text(encoding="utf-8").splitlines()]
    lines.sort(key=lambda line: line["url"])  # a file in order of topic would give them away
    bags = [bag_of(folder / line["page"], line["url"], line["index"]) for line in lines]
    topics = [line["topic"] for line in lines]
    report("form and page", groups(vectors(bags)), topics)
    alone = vectors([Bag(bag.form, {}) for bag in bags])
    report("form alone", groups(alone, THRESHOLD * FORM_WEIGHT), topics)


def score_catalog(location: str) -> None:
    with Catalog(location) as catalog:
        sources = searchable_sources(catalog.sources())
    places = {each.id: at for at, each in enumerate(sources)}
    found = cluster([replace(each, topic=None) for each in sources], ())
    members = [[places[member.id] for member in each.members] for each in found]
    report("catalogue", members, [each.topic or "none" for each in sources])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("--catalog")
    given = parser.parse_args()
    if not (given.labels or given.catalog):
        parser.error("give FOLDER and LABELS, or --catalog")
    if given.labels:
        score_pages(given.folder, given.labels)
    if given.catalog:
        score_catalog(given.catalog)


if __name__ == "__main__":
    main()
