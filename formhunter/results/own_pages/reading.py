"""Reading the record that a page is about."""

from datetime import datetime

from formhunter.page import Page
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.naming import named_columns
from formhunter.results.attributes.reading import read_cells
from formhunter.results.model import Record
from formhunter.results.outline import outline_of
from formhunter.results.own_pages.template import Template
from formhunter.results.stated_values import is_same_title, stated_values
from formhunter.topics import Topic


def read_record_page(
    page: Page,
    listed: Record | None,
    template: Template | None,
    topic: Topic | None,
    time: datetime | None = None,
) -> Record | None:
    """The title and fields that the page itself states. Ages count from `time`.

    None if the page is about another record than `listed`, or about no record.
    """
    headings = reversed(outline_of(page).headings)
    title = next((h for h in headings if not listed or is_same_title(h, listed.title)), None)
    if title is None:
        return None
    stated = stated_values(page, title)
    cells: Cells = {("heading", each.name): [each.text] for each in reversed(stated)}
    columns = list(named_columns(list(cells), topic)) if topic else []
    labelled = {each.name: each.text for each in stated if each.kind == "label"}
    return read_cells(columns, Record(title, page.url, labelled), cells, time)
