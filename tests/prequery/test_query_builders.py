"""The one place where a bare "Update" means "update the results"."""

import pytest

from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery import judge_form

BUILDER = """<form method="post" action="/query"><fieldset><legend>Filters</legend>
<input type="submit" name="drop_0" value="-"> <label>Keywords <input name="q"></label></fieldset>
<label>Group results by <select name="group"><option>Owner<option>Type</select></label>
<input type="submit" name="go" value="Update"></form>"""


def pressed(html, path=None):
    """The button that is pressed, on the page that the form is sent to or else at `path`."""
    path = path or html.split('action="')[1].split('"')[0]
    (form,) = read_forms(Page(f"http://a.example{path}", html))
    decision = judge_form(form)
    return decision.submitter and decision.submitter.label


def test_a_query_builder_is_sent_by_its_own_button():
    assert pressed(BUILDER) == "Update"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/query", "/query/12"),
        ("/query", "/query?saved=12"),
        ("/query", "/saved-search"),
        ("/query", "/keywords"),
        ("Group results by", "Sender"),
        ("Filters", "Mail filters"),
        ("Update", "Update alert"),
        ("Update", "Save"),
        ("</form>", '<input type="hidden" name="search_id" value="12"></form>'),
        ("</form>", '<input type="hidden" name="report" value="7"></form>'),
        ("</form>", '<input type="hidden" name="slug" value="my-bugs"></form>'),
        ("</form>", '<input type="submit" name="other" value="Delete"></form>'),
        ("/query", "/saved/bugs/query"),
        ('<input type="submit" name="drop_0" value="-">', ""),
    ],
)
def test_elsewhere_neither_it_nor_a_rows_button_is_pressed(old, new):
    assert pressed(BUILDER.replace(old, new)) is None


def test_nor_on_a_page_other_than_the_searchs_own():
    assert pressed(BUILDER, "/my-alert") is None


def test_a_token_and_the_order_may_be_hidden():
    hidden = '<input type="hidden" name="csrf_token" value="a1b2c3d4e5f6a7b8">'
    hidden += '<input type="hidden" name="order" value="owner">'
    assert pressed(BUILDER.replace("</form>", f"{hidden}</form>")) == "Update"


def test_a_search_with_a_rows_button_is_sent_by_its_own():
    assert pressed(BUILDER.replace("Update", "Search"), "/") == "Search"
