"""Learning a site's template from a few of its record pages."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from formhunter.common.text import words
from formhunter.page import Page
from formhunter.results.model import Record, Value
from formhunter.results.own_pages.documents import document_of
from formhunter.results.own_pages.lines import digest
from formhunter.results.own_pages.reading import NO_TOPIC, OwnPage
from formhunter.results.own_pages.template import MAX_FIXED, MAX_NAMES, Template
from formhunter.results.own_pages.titles import segments
from formhunter.results.own_pages.unlabelled import SHAPES
from formhunter.topics import Topic, TopicField

_SENTENCE = 40
_LONGEST_NAME = 200


class _Example(NamedTuple):
    listed: Record | None
    page: OwnPage
    read: Record


def learn_template(examples: Sequence[tuple[Record | None, Page]], topic: Topic | None) -> Template:
    """The template of these pages, each with the listing's record if that is known."""
    topic = topic or NO_TOPIC
    fields = [each for each in topic.fields if len(each.name) <= _LONGEST_NAME][:MAX_NAMES]
    examples = [each for each in examples if document_of(each[1]) is None]
    alone = _read(examples, Template(), topic)
    orders = {order for each in alone for order in each.page.day_orders}
    # A heading of the site that passes for the title may be why the pages were refused.
    titled = (OwnPage.of(page, None, Template(), topic) for _, page in examples)
    pages = [each.page for each in alone] if len(alone) > 1 else list(filter(None, titled))
    template = Template(fixed=_fixed(pages), day_first=orders.pop() if len(orders) == 1 else None)
    read = _read(examples, template, topic)
    places = {each.name: key for each in fields if (key := _place_of(each, read))}
    if places:
        template = template.model_copy(update={"places": places})
        read = _read(examples, template, topic)
    usual = (f.name for f in fields if read and all(f.name in each.read.fields for each in read))
    return template.model_copy(update={"usual": tuple(usual)})


def still_fits(
    template: Template, examples: Sequence[tuple[Record, Page]], topic: Topic | None
) -> bool:
    """Whether the template reads these pages as well as those that it was learned from."""
    examples = [each for each in examples if document_of(each[1]) is None]
    if not examples:
        return True
    read = _read(examples, template, topic or NO_TOPIC)
    if 2 * len(read) < len(examples):
        return False
    if any(all(name not in each.read.fields for each in read) for name in template.usual):
        return False
    if template.day_first is not None and any(
        each.page.day_orders == {not template.day_first} for each in read
    ):
        return False
    for name in template.places:
        agreed = [
            _agree(each.listed.fields[name], each.read.fields.get(name))
            for each in read
            if each.listed and name in each.listed.fields
        ]
        if 2 * sum(agreed) < len(agreed):
            return False
    return True


def _read(
    examples: Sequence[tuple[Record | None, Page]], template: Template, topic: Topic
) -> list[_Example]:
    pages = ((listed, OwnPage.of(page, listed, template, topic)) for listed, page in examples)
    return [_Example(listed, own, read) for listed, own in pages if own and (read := own.record())]


def _fixed(pages: Sequence[OwnPage]) -> tuple[str, ...]:
    """The headings and sentences that all the pages share, if those are of different records."""
    records = {(each.title.text, each.description.text) for each in pages}
    # A title that is the whole of the window's, on every page, is more likely the site's.
    is_window = all(each.title.text in each.windows for each in pages)
    shown = {tuple(line.text for line in each.own) for each in pages}
    if len(shown if is_window else records) < 2:
        return ()
    texts = [
        [
            *(part for window in each.windows for part in segments(window)),
            each.title.text,
            *(line.text for line in each.own if line.rank or len(line.text) > _SENTENCE),
        ]
        for each in pages
    ]
    counts = Counter(text for each in texts for text in dict.fromkeys(each))
    return tuple(digest(text) for text in counts if counts[text] == len(texts))[:MAX_FIXED]


def _place_of(field: TopicField, examples: Sequence[_Example]) -> str | None:
    """Where the pages show a field's known values, unless those are read without knowing it.

    A value is known from the listing, or else from a page that gave it away.
    """
    if field.is_title or field.is_prose:
        return None
    name = field.name
    known = [
        (each, value)
        for each in examples
        if (
            value := (each.listed.fields.get(name) if each.listed else None)
            or each.read.fields.get(name)
        )
    ]
    if all(_agree(value, each.read.fields.get(name)) for each, value in known) and (
        len(known) == len(examples) or field.type not in ("person", "organisation", "place")
    ):
        return None
    votes: Counter[str] = Counter()
    for each, value in known:
        for key, text in each.page.places.items():
            is_shaped = key in each.page.labels or SHAPES.get(field.type, bool)(text)
            is_same = is_shaped and _agree(value, each.page.value_of(field, [text]))
            votes[key] += 1 if is_same else -len(examples)
    for key, count in votes.most_common():
        # One page, or one value, may agree with a place by chance. A label is no chance.
        values = {value for each, value in known if key in each.page.places}
        is_label = any(key in each.page.labels and each.listed for each, _ in known)
        if 2 * count > len(known) and (len(values) > 1 or (is_label and field.type != "text")):
            return key
    return None


def _agree(one: Value, other: Value | None) -> bool:
    """Whether two values are one, whatever the order of their words."""
    if isinstance(one, str) and isinstance(other, str):
        return one == other or (
            not one[:1].isdigit() and sorted(words(one)) == sorted(words(other))
        )
    return one == other
