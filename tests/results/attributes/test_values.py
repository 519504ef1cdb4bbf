import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from formhunter.results.attributes import Column
from formhunter.results.attributes.names import byline
from formhunter.results.attributes.reading import fields_from


def read(kind, text, pattern="whole"):
    return fields_from(Column(name="x", type=kind, pattern=pattern), [text])


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("year", "c1987.", 1987),
        ("year", "2003/06/30", 2003),
        ("year", "$1999", None),
        ("year", "12005", None),
        ("date", "2024-03-04T10:00:00Z", "2024-03-04"),
        ("date", "Posted March 4th, 2024", "2024-03-04"),
        ("date", "4. März 2024", "2024-03-04"),
        ("date", "2024年3月4日", "2024-03-04"),
        ("date", "04.03.2024", "2024-03-04"),
        ("date", "02/26/2004", "2004-02-26"),
        ("date", "03/04/2024", None),
        ("date", "3 days ago", None),
        ("date", "Feb 25", None),
        ("date", "2023-02-30", None),
        ("isbn", "0-545-13970-8 (pbk.)", "9780545139700"),
        ("isbn", "978-0-14-143951-8", "9780141439518"),
        ("isbn", "978-0-14-143951-9", None),
        ("person", "by Jane Austen (Author)", "Jane Austen"),
        ("person", "Austen, Jane, 1775-1817, author.", "Austen, Jane"),
        ("person", "Von Arnim, Elizabeth", "Von Arnim, Elizabeth"),
        ("person", "鲁迅 著", "鲁迅"),
        ("person", "N/A", None),
        ("number", "1,250 km", 1250),
        ("number", "17.7893", 17.7893),
        ("number", "15.385", None),
        ("number", "3 of 5", None),
    ],
)
def test_types(kind, text, expected):
    assert read(kind, text).get("x") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.299,50 €", {"x": 1299.5, "currency": "EUR"}),
        ("￥1,494", {"x": 1494, "currency": "￥"}),
        ("List price $20.00 Now $12.50 You save $7.50", {"x": 12.5, "currency": "$"}),
        ("RRP £8.99", {"x": 8.99, "currency": "GBP"}),
        ("$14.14$14 . 14", {"x": 14.14, "currency": "$"}),
        ("12.5", {"x": 12.5}),
        ("Save $5", {}),
        ("20% off", {}),
    ],
)
def test_prices(text, expected):
    assert read("price", text) == expected


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("£30,000 - £35,000 a year", 30_000, 35_000),
        ("$40-50k", 40_000, 50_000),
        ("$18.50 an hour", 18.5, 18.5),
        ("Up to £45,000", None, 45_000),
        ("From €3.000", 3000, None),
        ("1.5-2万", 15_000, 20_000),
        ("£30,000 + 10% bonus", None, None),
        ("Grade 7", None, None),
        ("Competitive", None, None),
    ],
)
def test_salaries(text, low, high):
    fields = read("salary", text)
    assert (fields["x"], fields.get("x_min"), fields.get("x_max")) == (text, low, high)


@pytest.mark.parametrize("stored", [{"pattern": "(a+)+"}, {"source": "xpath"}, {"code": "1"}])
def test_a_stored_column_holds_nothing_to_run(stored):
    with pytest.raises(ValidationError):
        Column.model_validate({"name": "x", **stored})


def choices(name):
    return st.sampled_from(Column.model_fields[name].annotation.__args__)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    choices("type"),
    choices("pattern"),
    st.lists(st.sampled_from([*"019.,-/ :$€k²٣著(", "by ", "2020", "May", "ISBN"])).map("".join),
)
def test_any_text_gives_the_type_or_nothing(kind, pattern, text):
    types = {"year": int, "price": float, "number": int | float}
    assert all(
        isinstance(value, types.get(kind, str))
        for name, value in read(kind, text, pattern).items()
        if name == "x"
    )


@pytest.mark.parametrize("rest", ["", " 1815", " Dec 1815", " (Dec. 1815)", ", 1815", " ISBN 978"])
def test_a_byline_keeps_the_surname_before_a_number(rest):
    assert byline(f"by Jane Austen{rest}").strip() == "Jane Austen"
