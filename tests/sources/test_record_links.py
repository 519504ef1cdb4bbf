import pytest

from formhunter.page import Page
from formhunter.results.model import Record
from formhunter.sources.record_links import RecordLinks

NAMES = ("Emma", "Dune", "Ulysses")
TITLE = '<a href="/book/{n}">{name}</a>'


@pytest.mark.parametrize(
    ("row", "title", "folder", "is_allowed"),
    [
        (TITLE, "{name}", "book", True),
        (TITLE + ' <a href="/book/{n}">Zzz</a>', "{name}", "book", True),
        (TITLE + ' <a href="/book/{n}" data-method="delete">x</a>', "{name}", "book", False),
        (TITLE + ' <a href="/x/{n}">Zzz</a>', "{name}", "x", False),
        (TITLE + ' <a href="/x/{n}">Zzz {name}</a>', "Zzz {name}", "x", False),
        ('{name} <a href="/x/{n}">Zzz</a>', "Zzz", "x", False),
    ],
)
def test_a_link_is_judged_on_its_page_and_a_stored_one_by_its_shape(row, title, folder, is_allowed):
    rows = "".join(f"<li>{row.format(n=n, name=name)}</li>" for n, name in enumerate(NAMES, 10))
    # These labels make the gate take the list for a record's page.
    page = Page("http://a.test/find?q=e", f"<p>Author: any, Year: any</p><ul>{rows}</ul>")
    records = [
        Record(title.format(name=name), f"http://a.test/{folder}/{n}")
        for n, name in enumerate(NAMES, 10)
    ]
    links = RecordLinks()
    links.note(page, records, records)
    assert {links.allows(record.url) for record in records} == {is_allowed}
    assert links.allows(f"http://a.test/{folder}/99") is is_allowed
    assert links.allows("http://a.test/other/99") is None


def test_the_links_in_an_apis_browser_are_only_addresses():
    urls = [f"http://a.test/jobs/{n}/" for n in (10, 11, 12)]
    items = ", ".join(f'{{"url": "<a href="{url}">{url}</a>"}}' for url in urls)
    page = Page("http://a.test/jobs/", f"<html><body><pre>HTTP 200 OK\n\n[{items}]</pre>")
    records, links = list(map(Record, NAMES, urls)), RecordLinks()
    links.note(page, records, records)
    assert all(map(links.allows, urls))


def test_namesakes_and_titles_that_are_numbers_are_followed():
    names = ("1984", "Emma", "Emma", "Dune", "Kim", "Ulysses")
    makers = ("Orwell", "Austen", "Ann Other", "Herbert", "Kipling", "Joyce")
    row = f'<li>{TITLE} <a href="/author/{{maker}}">{{maker}}</a></li>'
    rows = "".join(row.format(n=10 + n, name=names[n], maker=makers[n]) for n in range(6))
    records = [Record(name, f"http://a.test/book/{n}") for n, name in enumerate(names, 10)]
    links = RecordLinks()
    links.note(Page("http://a.test/find?q=e", f"<ul>{rows}</ul>"), records, records)
    assert all(links.allows(record.url) for record in records)
