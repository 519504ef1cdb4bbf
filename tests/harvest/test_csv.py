import csv
import io

import pytest

from formhunter.exporters import CsvExporter, neutralise
from formhunter.items import FormItem, RecordItem


def exported(items, **options):
    file = io.BytesIO()
    exporter = CsvExporter(file, **options)
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


@pytest.mark.parametrize(
    ("cell", "safe"),
    [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1", "'  =1"),
        ("\rx", "'\rx"),
        ("\uff1d1", "'\uff1d1"),
        ("a;=1+1", "a;'=1+1"),
        ("E=mc2; a - b", "E=mc2; a - b"),
        ("-12.5", "-12.5"),
        (-3, -3),
        (None, None),
    ],
)
def test_text_never_becomes_a_formula(cell, safe):
    assert neutralise(cell) == safe


RECORDS = [
    RecordItem("=A1", None, {"year": -44}, "s", "k"),
    RecordItem("Émile", "http://h/2", {"=late": "@x", "source": "gift"}, "s", "k"),
]


def test_every_field_gets_a_column():
    assert exported(RECORDS) == [
        ["title", "url", "year", "source", "key", "feed_version", "'=late", "fields.source"],
        ["'=A1", "", "-44", "s", "k", "1", "", ""],
        ["Émile", "http://h/2", "", "s", "k", "1", "'@x", "gift"],
    ]


def test_columns_can_be_chosen_and_named():
    rows = exported(RECORDS, fields_to_export={"year": "Year", "title": "Book"})
    assert rows == [["Year", "Book"], ["-44", "'=A1"], ["", "Émile"]]


def test_nested_values_are_json():
    item = FormItem("1", "h", "u", "a", "GET", fields=[{"name": "q"}], evidence={"ok": True})
    row = dict(zip(*exported([item]), strict=True))
    assert (row["fields"], row["evidence"]) == ('[{"name": "q"}]', '{"ok": true}')
