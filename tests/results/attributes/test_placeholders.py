import pytest

from formhunter.common.values import is_placeholder
from formhunter.page import Page
from formhunter.results.attributes import Column, read_columns
from formhunter.results.model import Record


@pytest.mark.parametrize(
    "text",
    [
        *("-", "——", "?", "…", "n/a", "N.A.", "(unknown)", "T.B.C.", "0000", "0000-00-00"),
        *("00/00/0000", "k. A.", "Non renseigné", "нет данных", "暂无", "No ISBN", "ISBN unknown"),
        "not available",
    ],
)
def test_placeholders(text):
    assert is_placeholder(text, "ISBN")


@pytest.mark.parametrize(
    ("value", "label"),
    [
        *((0, "Copies"), ("0", "Copies"), ("0.00", "Fee"), ("000", "Class"), ("No", "Signed")),
        *(("Not available", "Status"), ("N.D.", "State"), ("★★", "Rating"), ("Nan", "Town")),
        *(("The Unknown Soldier", "Series"), ("-4", "Floor"), ("Remote", "Remote")),
    ],
)
def test_values_that_look_like_placeholders(value, label):
    assert not is_placeholder(value, label)


def test_a_placeholder_is_no_field_and_gives_way_to_a_later_column():
    columns = [
        Column(name="isbn", type="isbn", key="ISBN"),
        Column(name="format", key="Binding"),
        Column(name="format", key="Medium"),
        Column(name="salary", type="salary", key="Pay"),
    ]
    shown = {"ISBN": "N/A", "Binding": "–", "Medium": "Print", "Pay": "tbc", "Shelf": "-"}
    record = read_columns(columns, Page("http://a.example/", ""), Record("Sand", None, shown), ())
    assert record.fields == {"format": "Print"}
