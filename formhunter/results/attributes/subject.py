"""The topic of one page's records, for want of a form's several answers."""

from collections.abc import Sequence

from formhunter.page import Page
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.named import named_columns
from formhunter.results.model import Record
from formhunter.results.records import visible_text
from formhunter.results.structured import schema_types
from formhunter.topics import Topic, topic_of

_LIKELY = 0.4
_CONTEXT = 4000


def likeliest_topic(
    page: Page, records: Sequence[Record], cells: Sequence[Cells], topics: Sequence[Topic]
) -> Topic | None:
    """Asks less than a verdict does, as each column has still to prove itself."""
    places = list(dict.fromkeys(place for each in cells for place in each))
    names = {
        topic.name: {
            column.name
            for column in named_columns(places, topic)
            if column.type in ("person", "organisation", "place", "salary", "isbn")
        }
        for topic in topics
    }

    def best(context: str) -> Topic | None:
        scores = topic_of(
            topics,
            headings=[key for source, key in places if source == "heading"],
            record_texts=[record.text[:300] for record in records[:8]],
            context_texts=[f"{page.url} {page.root.findtext('.//title') or ''} {context}"],
            schema_types=schema_types(page) if "schema.org" in page.text else (),
        ).scores
        ranked = {name: score + _LIKELY * len(names[name]) for name, score in scores.items()}
        topic = max(topics, key=lambda each: ranked[each.name], default=None)
        return topic if topic and ranked[topic.name] >= _LIKELY * (1 if context else 2) else None

    return best("") or best(visible_text(page, _CONTEXT))
