import pytest

from formhunter.common.urls import resolve
from formhunter.page import Page
from formhunter.recipes.layouts import Example, learn_layouts
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.records import find_records

TITLES = ["历史研究", "中国历史", "世界历史故事"]


def test_a_recipe_encodes_links_as_their_page_does():
    rows = "".join(
        f'<li><h3><a href="/book?t={title}">{title}</a></h3><p>作者：王{number}</p></li>'
        for number, title in enumerate(TITLES)
    )
    page = Page("http://h/s", f"<p>3 results found</p><ul id=results>{rows}</ul>", "gb18030")
    layouts = learn_layouts([Example(page, "", find_records(page))], [])
    first, *_ = read_by_layouts(page, layouts).records
    assert first.url == "http://h/book?t=%C0%FA%CA%B7%D1%D0%BE%BF"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [("?t=史#史", "?t=%CA%B7#%E5%8F%B2"), ("#/b?t=史", "#/b?t=%E5%8F%B2")],
)
def test_a_fragment_is_always_utf8(reference, expected):
    assert resolve("http://h/", reference, "gb18030") == f"http://h/{expected}"
