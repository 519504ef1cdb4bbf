import pytest

from formhunter.page import Page
from formhunter.results.attributes import Column, read_columns
from formhunter.results.model import Record


@pytest.mark.parametrize(
    ("language", "shown", "price"),
    [
        ("en-US", "$3.459", 3.459),
        ("en", "£1.479/litre", 1.479),
        ("es-MX", "$3.459", 3.459),
        ("es-CL", "$3.459", 3459),
        ("", "$3.459", 3459),
        ("en", "$9.990", 9990),
        ("en", "$3.459.000", 3_459_000),
        ("en", "$3,459", 3459),
    ],
)
def test_the_language_of_its_page_tells_a_unit_price_from_thousands(language, shown, price):
    page = Page("http://a.example/", f'<html lang="{language}"><p>Fuel</p>')
    columns = [Column(name="price", type="price", key="Cost")]
    record = read_columns(columns, page, Record("Diesel", None, {"Cost": shown}), ())
    assert record.fields["price"] == price
