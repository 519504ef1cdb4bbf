#!/usr/bin/env python3
"""Fit spiders_data/models/columns.json, the weights that choose among candidate columns.

    pip install scikit-learn
    python -m tools.fit_columns [--verbose] CORPUS...

A corpus is as for `benchmarks.attributes`, and its truths also have `topic`. A site is the part of
an ID before its first hyphen. `write_column_pages.py` writes one such corpus.

It prints each corpus's rates, with every site read by weights that were fitted without it. They are
of the records that were found, and with the topic given.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.attributes import Labels, labelled_pages, outcome, paired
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
LEAST_RIGHT = 0.9
"""Of a candidate's values, for it to count as a right one."""
SCORED = ("author", "year", "price", "publisher", "company", "location")


@dataclass
class Listing:
    """The records of one labelled page, and its candidates with whether each is right."""

    corpus: str
    name: str
    topic: Topic
    records: list[tuple[Record, Cells, Labels]]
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
            name in labels and outcome(name, labels[name], value) == "right"
            for value, (_, _, labels) in zip(candidate.values, self.records, strict=False)
            if value and (name in labels or self.is_fully_labelled)
        ]
        return sum(checks) >= LEAST_RIGHT * len(checks) if checks else None


def listings_in(corpus: Path) -> Iterator[Listing]:
    """Each page whole, and cut to its first one to three records, as a narrow query would be."""
    for number, (truth, file) in enumerate(labelled_pages(corpus)):
        if truth["topic"] == "other":
            continue
        page = read_page(file, truth["url"], truth["encoding"])
        topic = load_topic(truth["topic"])
        found = read_probe(Answer(page, truth["query"]), (), [topic]).result_page
        rows = found.rows or [()] * len(found.records)
        records = [
            (found.records[at], cells_of(page, found.records[at], rows[at]), labels)
            for at, labels in paired(truth, [each.title for each in found.records])
            if at is not None
        ]
        if records:
            is_full = truth.get("is_fully_labelled", False)
            yield Listing(corpus.name, truth["id"], topic, records, is_full)
            few = records[: 1 + number % 3]
            yield Listing(f"{corpus.name}, few records", truth["id"], topic, few, is_full)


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
            if label:
                yield outcome(name, label, value), name, label, value
            elif value and listing.is_fully_labelled and listing.topic.field_for(name):
                yield "invented", name, label, value


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights that choose columns.")
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--verbose", action="store_true", help="print each page's first faults")
    options = parser.parse_args()
    listings = [each for corpus in options.corpora for each in listings_in(corpus)]
    sites = sorted({each.site for each in listings})
    counts: dict[str, Counter[str]] = {each.corpus: Counter() for each in listings}
    for fold in range(FOLDS):
        weights = fit([each for each in listings if each.site not in sites[fold::FOLDS]])
        for listing in (each for each in listings if each.site in sites[fold::FOLDS]):
            found = list(outcomes(listing, weights))
            counts[listing.corpus].update(each[0] for each in found)
            if options.verbose and (faults := [each for each in found if each[0] != "right"]):
                firsts = {each[:2]: each for each in reversed(faults)}
                print(listing.name, len(listing.records), len(faults), *firsts.values())
    for corpus, count in counts.items():
        labelled, given = count.total() - count["invented"], count.total() - count["missing"]
        print(
            f"{corpus}: {count['right'] / labelled:.3f} of {labelled} labelled values right;",
            f"{1 - count['right'] / given:.3f} of {given} given values wrong",
        )
    OUTPUT.write_text(json.dumps(fit(listings), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
