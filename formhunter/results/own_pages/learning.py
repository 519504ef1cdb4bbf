"""Learning a site's template from a few of its record pages."""

from collections.abc import Sequence

from formhunter.page import Page
from formhunter.results.model import Record
from formhunter.results.own_pages.reading import read_record_page
from formhunter.results.own_pages.template import Template
from formhunter.topics import Topic


def learn_template(examples: Sequence[tuple[Record | None, Page]], topic: Topic | None) -> Template:
    """The template of these pages, each with the listing's record if that is known."""
    read = [r for listed, page in examples if (r := read_record_page(page, listed, None, topic))]
    names = [each.name for each in topic.fields] if topic and read else []
    return Template(usual=tuple(n for n in names if all(n in r.fields for r in read))[:100])


def still_fits(
    template: Template, examples: Sequence[tuple[Record, Page]], topic: Topic | None
) -> bool:
    """Whether the template reads these pages as well as those that it was learned from."""
    read = [read_record_page(page, listed, template, topic) for listed, page in examples]
    return not read or all(any(r and name in r.fields for r in read) for name in template.usual)
