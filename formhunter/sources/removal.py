"""What a record's page says when the record has been removed, or has expired."""

from formhunter.common.text import text_key
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.results.model import Record
from formhunter.results.outline import outline_of

_LONGEST_NOTICE = 200
_OPENING = 1500
_CONTROLS = ("a", "button", "option", "label")


def removal_notices(page: Page, listed: Record, own: Record | None) -> set[str]:
    """The phrases with which the page opens by saying so. `own` is what it still states.

    A page that still shows its record must say that it has expired: a book that is "no longer
    available" is only out of stock.
    """
    outline = outline_of(page)
    opening = text_key(" ".join([*outline.headings, outline.opening(_OPENING)]))
    opening = opening.replace(text_key(listed.title), " ")
    kinds = ("expired",) if own and own.fields else ("expired", "missing")
    found = {each for kind in kinds for each in phrases("walls", "gone", kind).find(opening)}
    if not found:
        return found
    # "Tell us if this job has expired" is no notice, and nor is a sentence of a description.
    offers = [text_key(each.text_content()) for each in page.root.iter(*_CONTROLS)]
    conditions = phrases("walls", "gone", "conditions")
    lines = [
        text_key(line)
        for line in (*outline.headings, *page.visible_text.splitlines())
        if len(line) <= _LONGEST_NOTICE and not conditions.find(line.partition(". ")[0])
    ]
    return {
        phrase
        for phrase in found
        if any(phrase in line for line in lines) and not any(phrase in text for text in offers)
    }
