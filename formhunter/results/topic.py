"""The topic of records: gathers what their pages show, for `topics.topic_of` to score."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from formhunter.common.text import name_words, singular, words
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.results.features import schema_types
from formhunter.results.model import Record
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import ProbeSet
from formhunter.results.record_pages import attributes_of
from formhunter.results.self_description import SelfDescription
from formhunter.results.shown_records import is_same_title, local_part
from formhunter.topics import Topic, TopicMatch, topic_of

_SOME_SUPPORT = 0.2
_SEEKS_OTHER_KIND = 0.75
_OPEN_GRAPH_TYPE = "//meta[@property='og:type']/@content"


def topic_of_probes(probe_set: ProbeSet) -> str | None:
    """The name of the topic that the probes' records prove, if they prove one."""
    return match_of_probes(probe_set).name


def match_of_probes(
    probe_set: ProbeSet, *, marks: Sequence[str] = (), support: Mapping[str, float] | None = None
) -> TopicMatch:
    """How well each topic fits the probes' records. `topic_of` explains the other arguments."""
    probes = probe_set.fruitful
    redirected = [probe.answer.page for probe in probes if probe.result_page.is_record_page]
    description = SelfDescription(probe_set)
    support = {
        topic.name: (support or {}).get(topic.name, 0)
        - _SEEKS_OTHER_KIND * description.seeks_other_kind(topic)
        for topic in probe_set.topics
    }
    return topic_of_records(
        probe_set.topics,
        probe_set.records,
        [*(probe.answer.page for probe in probes), *probe_set.record_pages],
        record_pages=[*probe_set.record_pages, *redirected],
        form_labels=probe_set.form_labels,
        queries=[probe.answer.query for probe in probes if probe.answer.query],
        marks=marks,
        support=support,
    )


def record_pages_by_record(
    records: Sequence[Record], pages: Sequence[Page]
) -> Iterator[tuple[Record, Page]]:
    """Each record page with its record: the one that links to it, or else has its title."""
    for page in pages:
        found = [record for record in records if record.url == page.url]
        if not found:
            headings = outline_of(page).headings
            found = [r for r in records if any(is_same_title(r.title, h) for h in headings)]
        if len({record.url for record in found}) == 1:
            yield found[0], page


def topic_of_records(
    topics: Sequence[Topic],
    records: Sequence[Record],
    pages: Sequence[Page],
    *,
    record_pages: Sequence[Page] = (),
    form_labels: Sequence[str] = (),
    queries: Sequence[str] = (),
    marks: Sequence[str] = (),
    support: Mapping[str, float] | None = None,
) -> TopicMatch:
    """How well each topic fits `records`. `pages` show them, and include the `record_pages`."""
    labelled = [attributes_of(outline_of(page)) for page in record_pages]
    attributes = [*(record.fields for record in records), *labelled]
    headings = list(dict.fromkeys(name for each in attributes for name in each))
    labels = [*form_labels, *headings]
    # "Type: Book" declares what a record is, as structured data does.
    type_labels = [name for name in headings if phrases("verdicts", "records", "types").find(name)]
    types = [name for page in pages for name in schema_types(page)]
    types += [each[label] for each in labelled for label in type_labels if label in each]
    types += (str(name) for page in record_pages for name in page.root.xpath(_OPEN_GRAPH_TYPE))
    match = partial(
        topic_of,
        topics,
        record_texts=[record.text for record in records],
        context_texts=[page.visible_text for page in pages],
        queries=queries,
        marks=marks,
        support=support,
    )
    shown = match(headings=labels, schema_types=types)
    if shown.name or not (names := _names_in_addresses(records)):
        return shown
    # So may `/book/7`, but a hotel's rooms have such addresses too: the records must agree.
    types += [singular(name) for name in names]
    linked = match(headings=[*names, *labels], schema_types=types)
    return linked if linked.name and shown.scores[linked.name] >= _SOME_SUPPORT else shown


def _names_in_addresses(records: Sequence[Record]) -> list[str]:
    """The words that most records have in their address, but not in their title."""
    counts: Counter[str] = Counter()
    for record in records:
        path = local_part(record.url or "").partition("?")[0]
        counts.update(set(name_words(path)) - set(words(record.title)))
    return sorted(word for word, count in counts.items() if count > max(0.8 * len(records), 1))
