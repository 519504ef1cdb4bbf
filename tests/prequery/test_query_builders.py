"""The one place where a bare "Update" means "update the results"."""

import pytest

from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery import judge_form

BUILDER = """<form method="post" action="/query"><fieldset><legend>Filters</legend>
<input type="submit" name="drop_0" value="-"> <label>Keywords <input name="q"></label></fieldset>
<label>Group results by <select name="group"><option>Owner<option>Type</select></label>
<input type="submit" name="go" value="Update"></form>"""


def pressed(html):
    (form,) = read_forms(Page("http://a.example/", html))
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
        ('<input type="submit" name="drop_0" value="-">', ""),
    ],
)
def test_elsewhere_such_a_button_is_not_pressed(old, new):
    assert pressed(BUILDER.replace(old, new)) in (None, "-")
