from typing import get_args

import pytest

from formhunter.common.values import VALUE_TYPES
from formhunter.topics.model import ValueType


@pytest.mark.parametrize(
    ("kind", "text", "found", "value"),
    [
        ("isbn", "Paperback 978-0-306-40615-7.", ["978-0-306-40615-7"], "9780306406157"),
        ("isbn", "ISBN-10: 0306406152", ["0306406152"], "9780306406157"),
        ("isbn", "isbn-0306406152", ["0306406152"], "9780306406157"),
        ("isbn", "Call 0306406152", [], "9780306406157"),
        ("isbn", "ISBN 9780306406158", [], None),
        ("year", "Leeds, 1998; reprinted 2004 at $1999", ["1998", "2004"], 1998),
        ("date", "Posted March 4th, 2024", ["March 4th, 2024"], "2024-03-04"),
        ("date", "Due 03/04/2024", ["03/04/2024"], None),
        ("date", "Volume 4, 2024", [], None),
        ("number", "1,204 pages", ["1,204"], 1204),
        ("number", "3 of 12", ["3", "12"], None),
        ("price", "2 for 12,50 €, or $14", ["12,50 €", "$14"], 12.5),
        ("price", "12.50", [], 12.5),
        ("salary", "£40-50k a year", ["£40"], (40_000, 50_000)),
        ("salary", "Up to $90,000", ["$90,000"], (None, 90_000)),
        ("salary", "Grade 7", [], None),
    ],
)
def test_find_and_parse(kind, text, found, value):
    reader = VALUE_TYPES[kind]
    assert [match[0] for match in reader.find(text)] == found
    assert reader.occurs_in(text) == bool(found)
    assert reader.parse(text) == value


def test_the_types_are_those_that_topics_name():
    assert set(VALUE_TYPES) <= set(get_args(ValueType))
