"""Gathering what a source's records say of their topic."""

from collections import Counter
from collections.abc import Sequence

from formhunter.page import Page
from formhunter.results.links import local_part
from formhunter.results.model import Record
from formhunter.results.outline import outline_of, phrases
from formhunter.results.record_pages import attributes_of
from formhunter.results.records import visible_text
from formhunter.results.structured import schema_types
from formhunter.results.trial import Trial
from formhunter.text import name_words, words
from formhunter.topics import topic_of


def topic_of_trial(trial: Trial) -> str | None:
    records = trial.records
    pages = [*(study.answer.page for study in trial.fruitful), *trial.record_pages]
    own_pages = [*trial.record_pages, *_single_hit_pages(trial)]
    sheets = [attributes_of(outline_of(page)) for page in own_pages]
    attributes = [*(record.fields for record in records), *sheets]
    headings = list(dict.fromkeys(name for each in attributes for name in each))
    type_labels = [name for name in headings if phrases("verdicts", "records", "types").find(name)]
    names = _names_in_addresses(records)
    return topic_of(
        trial.topics,
        headings=[*names, *trial.form_labels, *headings],
        record_texts=[record.text for record in records],
        context_texts=[visible_text(page) for page in pages],
        # `/book/7` and "Type: Book" declare what a record is, as structured data does.
        schema_types=[
            *(name for page in pages for name in schema_types(page)),
            *(name.removesuffix("s") for name in names),
            *(str(each[label]) for each in sheets for label in type_labels if label in each),
        ],
        queries=[study.answer.query for study in trial.fruitful if study.answer.query],
    ).name


def _single_hit_pages(trial: Trial) -> list[Page]:
    return [study.answer.page for study in trial.fruitful if study.rules is None]


def _names_in_addresses(records: Sequence[Record]) -> list[str]:
    """The words that most records have in their address, but not in their title."""
    counts: Counter[str] = Counter()
    for record in records:
        path = local_part(record.url or "").partition("?")[0]
        counts.update(set(name_words(path)) - set(words(record.title)))
    return sorted(word for word, count in counts.items() if count > max(0.8 * len(records), 1))
