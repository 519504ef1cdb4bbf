import pytest

from formhunter.page import Page
from formhunter.recipes.model import HtmlLayout
from formhunter.recipes.reading import read_by_layouts

LAYOUT = HtmlLayout(record="//ul/li", titles=(".//a",))
LINK = '<a href="/2">Onward</a>'


@pytest.mark.parametrize(
    ("title", "pager", "expected"),
    [
        ("Emma", f"<p>{LINK}</p>", "http://a.example/2"),
        ("Emma", f'<p class="disabled">{LINK}</p>', None),
        ("Emma", f"<div hidden><p>{LINK}</p></div>", None),
        ("Onward", "", None),
        ("Emma", '<p><a href="/3">Next</a></p>', "http://a.example/3"),
    ],
)
def test_the_learned_link_leads_on_only_if_a_visitor_could_take_it(title, pager, expected):
    rows = f'<li><a href="/b/1">{title}</a></li><li><a href="/b/2">Sand</a></li>'
    page = Page("http://a.example/", f"<ul>{rows}</ul>{pager}")
    onward = "//a[normalize-space(text())='Onward']"
    assert read_by_layouts(page, [LAYOUT], onward=onward).next_url == expected
