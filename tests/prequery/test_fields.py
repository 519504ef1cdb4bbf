import pytest

from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery.fields import is_personal


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('name="x" autocomplete="username"', True),
        ('name="x" placeholder="Date of birth"', True),
        ('name="q" placeholder="Search by name, phone or town"', True),
        ('name="captcha"', True),
        ('name="mobile" placeholder="Title"', True),
        ('name="mobileSearch" placeholder="Keywords"', False),
        ('name="author"', False),
    ],
)
def test_a_box_is_personal_by_any_of_its_words_or_hints(attributes, expected):
    (form,) = read_forms(Page("http://localhost/", f"<form><input {attributes}></form>"))
    assert is_personal(form.controls[0]) is expected
