"""A site's lists of its own pages, edits and users. They are tables, yet no source of records."""

import re

from formhunter.resources import phrases
from formhunter.results.links import local_part
from formhunter.results.outline import outline_of
from formhunter.results.reading import Study
from formhunter.results.walls import without_query

_NAMESPACE = re.compile(r"[/=](\w+):\w")


def is_administrative(study: Study) -> bool:
    answer = study.answer
    if "offers" in study.signals and "typed_attributes" in study.signals:
        return False
    namespaces = " ".join(_NAMESPACE.findall(local_part(answer.page.url)))
    if phrases("verdicts", "administration", "namespaces").find(namespaces):
        return True
    headings = without_query(" | ".join(outline_of(answer.page).headings), answer.query)
    if phrases("verdicts", "administration", "headings").find(headings):
        return True
    accounts = phrases("verdicts", "administration", "links")
    records = study.reading.records
    own = sum(bool(accounts.find(local_part(record.url or ""))) for record in records)
    return own > 0.8 * len(records) and "typed_attributes" not in study.signals
