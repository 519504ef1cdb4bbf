"""Gathering what a source's records say of their topic."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from formhunter.page import Page
from formhunter.resources import phrases
from formhunter.results.links import local_part
from formhunter.results.model import Record
from formhunter.results.outline import outline_of
from formhunter.results.record_pages import attributes_of
from formhunter.results.records import visible_text
from formhunter.results.structured import schema_types
from formhunter.results.trial import Trial
from formhunter.text import name_words, words
from formhunter.topics import topic_of

_SOME_SUPPORT = 0.2


def topic_of_trial(trial: Trial) -> str | None:
    grounds = tuple(map(tuple, (trial.probes, trial.topics, trial.record_pages, trial.form_labels)))
    if not trial.matched or trial.matched[0][0] != grounds:
        trial.matched[:] = [(grounds, _match_topic(trial))]
    return trial.matched[0][1]


def _match_topic(trial: Trial) -> str | None:
    records = trial.records
    pages = [*(study.answer.page for study in trial.fruitful), *trial.record_pages]
    own_pages = [*trial.record_pages, *_single_hit_pages(trial)]
    sheets = [attributes_of(outline_of(page)) for page in own_pages]
    attributes = [*(record.fields for record in records), *sheets]
    headings = list(dict.fromkeys(name for each in attributes for name in each))
    type_labels = [name for name in headings if phrases("verdicts", "records", "types").find(name)]
    names = _names_in_addresses(records)
    match = partial(
        topic_of,
        trial.topics,
        record_texts=[record.text for record in records],
        context_texts=[visible_text(page) for page in pages],
        queries=[study.answer.query for study in trial.fruitful if study.answer.query],
    )
    labels = [*trial.form_labels, *headings]
    # "Type: Book" declares what a record is, as structured data does.
    types = [name for page in pages for name in schema_types(page)]
    types += [str(each[label]) for each in sheets for label in type_labels if label in each]
    shown = match(headings=labels, schema_types=types)
    if shown.name or not names:
        return shown.name
    # So may `/book/7`, but a hotel's rooms have such addresses too: the records must agree.
    types += [name.removesuffix("s") for name in names]
    name = match(headings=[*names, *labels], schema_types=types).name
    return name if name and shown.scores[name] >= _SOME_SUPPORT else None


def _single_hit_pages(trial: Trial) -> list[Page]:
    return [study.answer.page for study in trial.fruitful if study.rules is None]


def _names_in_addresses(records: Sequence[Record]) -> list[str]:
    """The words that most records have in their address, but not in their title."""
    counts: Counter[str] = Counter()
    for record in records:
        path = local_part(record.url or "").partition("?")[0]
        counts.update(set(name_words(path)) - set(words(record.title)))
    return sorted(word for word, count in counts.items() if count > max(0.8 * len(records), 1))
