#!/usr/bin/env python3
"""Fit spiders_data/models/columns.json, the weights that choose among candidate columns.

    pip install scikit-learn
    python tools/fit_columns.py [--verbose] CORPUS...

A corpus is a folder with `pages/ID.html.gz` and `truth.jsonl`, whose lines have `id`, `url`,
`query`, `encoding`, `topic`, `titles` and, for each title, its `attributes`. A site is the part of
an ID before its first hyphen. `write_column_pages.py` writes one such corpus.

It prints each corpus's rates, with every site read by weights that were fitted without it. They are
of the records that were found, and with the topic given.
"""

import argparse
import gzip
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from formhunter.common.text import words
from formhunter.page.files import read_page
from formhunter.results.attributes.candidates import PATTERNS, Candidate, Sample
from formhunter.results.attributes.cells import Cells, cells_of
from formhunter.results.attributes.choosing import Weights
from formhunter.results.attributes.learning import columns_for
from formhunter.results.attributes.naming import main_fields
from formhunter.results.attributes.reading import read_cells
from formhunter.results.model import Answer, Record
from formhunter.results.reading import read_probe
from formhunter.topics import Topic, load_topic

OUTPUT = Path(__file__).parent.parent / "spiders_data" / "models" / "columns.json"
FOLDS = 10
SAMPLE = 12
INVERSE_PENALTY = 3.0
REAL_PAGE_WEIGHT = 2
LEAST_RIGHT = 0.85
"""Of a candidate's values, for it to count as a right one."""
SCORED = ("author", "year", "price", "publisher", "company", "location")


@dataclass
class Listing:
    """The records of one labelled page, and its candidates with whether each is right."""

    corpus: str
    name: str
    topic: Topic
    records: list[tuple[Record, Cells, dict[str, str]]]
    is_fully_labelled: bool
    """A value with no label is then wrong; otherwise nothing is known of it."""

    def __post_init__(self) -> None:
        self.site = self.name.partition("-")[0]
        self.sample = [cells for _, cells, _ in self.records[:SAMPLE]]
        sample = Sample(self.sample, self.topic)
        fields = (each for each in main_fields(self.topic) if each.type in PATTERNS)
        judged = ((c, self._is_right(c)) for field in fields for c in sample.candidates(field))
        self.examples = [(each, is_right) for each, is_right in judged if is_right is not None]

    def _is_right(self, candidate: Candidate) -> bool | None:
        name = candidate.column.name
        if not self.is_fully_labelled and all(name not in each[2] for each in self.records):
            return None
        checks = [
            name in labels and is_same(name, labels[name], value)
            for value, (_, _, labels) in zip(candidate.values, self.records, strict=False)
            if value and (name in labels or self.is_fully_labelled)
        ]
        return sum(checks) >= LEAST_RIGHT * len(checks) if checks else None


def is_alike(one: str, other: str) -> bool:
    short, long = sorted(("".join(words(one)), "".join(words(other))), key=len)
    return bool(short) and short in long and len(short) >= 0.6 * len(long)


def is_same(name: str, label: str, value: object) -> bool:
    """Whether a value is the labelled one. Co-authors may follow a labelled author."""
    if name == "price":
        return float(re.sub(r"[^\d.]", "", label)) == value
    firsts = re.split("[;,] ", str(value))[:1] if name == "author" else []
    return any(is_alike(label, text) for text in (str(value), *firsts))


def listings_in(corpus: Path) -> Iterator[Listing]:
    for line in (corpus / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        if not truth["attributes"] or truth["topic"] == "other":
            continue
        with tempfile.NamedTemporaryFile() as file:
            packed = (corpus / "pages" / f"{truth['id']}.html.gz").read_bytes()
            Path(file.name).write_bytes(gzip.decompress(packed))
            page = read_page(file.name, truth["url"], truth["encoding"])
        topic = load_topic(truth["topic"])
        found = read_probe(Answer(page, truth["query"]), (), [topic]).result_page
        waiting = list(zip(truth["titles"], truth["attributes"], strict=False))
        records = []
        for at, record in enumerate(found.records):
            if pair := next((each for each in waiting if is_alike(each[0], record.title)), None):
                waiting.remove(pair)
                row = found.rows[at] if found.rows else ()
                records.append((record, cells_of(page, record, row), pair[1]))
        if records:
            is_full = truth.get("is_fully_labelled", False)
            yield Listing(corpus.name, truth["id"], topic, records, is_full)


def fit(listings: list[Listing]) -> Weights:
    """Logistic regression. Each weight is a part that all types share and a part of its type's."""
    rows, answers, shares = [], [], []
    for listing in listings:
        for candidate, is_right in listing.examples:
            kinds = ("", candidate.column.type)
            rows.append({f"{k}:{name}": v for k in kinds for name, v in candidate.features.items()})
            answers.append(is_right)
            shares.append(1 if listing.is_fully_labelled else REAL_PAGE_WEIGHT)
    vectors = DictVectorizer(sparse=False)
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    model.fit(vectors.fit_transform(rows), answers, shares)
    fitted = dict(zip(vectors.feature_names_, model.coef_[0], strict=True))
    return {
        kind: {
            name[1:]: round(shared + fitted.get(kind + name, 0), 2)
            for name, shared in fitted.items()
            if name.startswith(":")
        }
        for kind in PATTERNS
    }


def outcomes(listing: Listing, weights: Weights) -> Iterator[tuple[str, str, object, object]]:
    """For each value, its outcome, its name, its label and what was read."""
    columns = columns_for(listing.sample, listing.topic, weights=weights)
    for record, cells, labels in listing.records:
        fields = read_cells(columns, record, cells).fields
        for name in SCORED:
            label, value = labels.get(name), fields.get(name)
            if label and value is None:
                yield "missing", name, label, value
            elif label:
                yield "right" if is_same(name, label, value) else "wrong", name, label, value
            elif value and listing.is_fully_labelled and name != "price":
                yield "invented", name, label, value


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights that choose columns.")
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--verbose", action="store_true", help="print each page's first faults")
    options = parser.parse_args()
    listings = [each for corpus in options.corpora for each in listings_in(corpus)]
    sites = sorted({each.site for each in listings})
    counts: dict[str, Counter[str]] = {corpus.name: Counter() for corpus in options.corpora}
    for fold in range(FOLDS):
        weights = fit([each for each in listings if each.site not in sites[fold::FOLDS]])
        for listing in (each for each in listings if each.site in sites[fold::FOLDS]):
            found = list(outcomes(listing, weights))
            counts[listing.corpus].update(each[0] for each in found)
            if options.verbose and (faults := [each for each in found if each[0] != "right"]):
                print(listing.name, len(faults), faults[:2])
    for corpus, count in counts.items():
        labelled, given = count.total() - count["invented"], count.total() - count["missing"]
        print(
            f"{corpus}: {count['right'] / labelled:.3f} of {labelled} labelled values right;",
            f"{1 - count['right'] / given:.3f} of {given} given values wrong",
        )
    OUTPUT.write_text(json.dumps(fit(listings), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
