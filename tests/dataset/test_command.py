import argparse
import csv
import sys
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scrapy.settings import Settings

from formhunter.catalog import Catalog
from formhunter.commands.records import Command
from formhunter.common.errors import InputError
from formhunter.common.files import replacing
from tests.dataset.storing import add_source, day, row, store
from tests.running import formhunter, json_lines, read_feed


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FORMHUNTER_CATALOG", "catalog.db")
    with Catalog("catalog.db", create=True) as catalog:
        add_source(catalog, "j", "Job")
        store(
            catalog,
            row("a", "1", "=Emma", author="Jane Austen", year=1815, price=3, pages=474, shelf=7),
            row("b", "2", "=Emma", author="Jane Austen", year="c. 1815", shelf="B\ud800", url="x"),
            row("j", "3", "Cook", date="2026-02-01", deadline="soon", salary_min=30000),
            row("j", "4", "Clerk", gone=3),
        )
        yield catalog


def run(*arguments):
    command, parser = Command(), argparse.ArgumentParser()
    command.settings = Settings()
    command.add_options(parser)
    opts, args = parser.parse_known_args(arguments)
    command.execute(args, opts)


def test_lines_go_to_a_pipe_and_ages_to_stderr():
    done = formhunter("records", "--topic", "job")
    assert done.returncode == 0
    assert json_lines(done.stdout) == [
        {
            "key": "3",
            "title": "Cook",
            "url": "http://j.example/3",
            "fields": {"date": "2026-02-01", "deadline": "soon", "salary_min": 30000},
            "source": "j",
            "first_seen": "2026-03-01T00:00:00.000000+00:00",
            "last_seen": "2026-03-09T00:00:00.000000+00:00",
            "last_changed": "2026-03-01T00:00:00.000000+00:00",
            "feed_version": 1,
        }
    ]
    assert done.stderr.splitlines() == [
        "j.example (j): never synced",
        "Records or values may be missing from 1 of 1 sources.",
    ]


def test_a_terminal_is_told_that_its_table_is_short(stored, capsys, monkeypatch):
    store(stored, *(row("a", f"k{n}", f"Book\x1b {n}") for n in range(30)))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    run("--source", "a")
    shown = capsys.readouterr().out
    assert ("Book  18" in shown, "Book  19" in shown, "the first 20" in shown) == (
        True,
        False,
        True,
    )


def test_json_lines_and_csv():
    run("--gone", "-O", "new/all.JSONL")
    lines = read_feed("new/all.JSONL")
    assert [bool(line["gone_at"]) for line in lines] == [False, False, False, True]
    assert lines[1]["fields"]["shelf"] == "B\ud800"
    run("--topic", "Book", "-O", "books.csv")
    rows = list(csv.DictReader(Path("books.csv").read_text().splitlines()))
    assert [(each["title"], each["year"], each["fields.url"]) for each in rows] == [
        ("'=Emma", "1815", ""),
        ("'=Emma", "c. 1815", "x"),
    ]
    run("--since", "2030-01-01", "-O", "books.csv")
    assert Path("books.csv").read_text().startswith("key,title,url,source,first_seen,")


def test_parquet_is_typed_and_loses_no_value():
    run("-O", "all.parquet")
    table = pq.read_table("all.parquet")
    expected = {
        "year": ("int64", [1815, None, None]),
        "year_raw": ("string", [None, "c. 1815", None]),
        "price": ("double", [3.0, None, None]),
        "isbn": ("string", [None] * 3),
        "pages": ("int64", [474, None, None]),
        "shelf": ("string", ["7", "B?", None]),
        "fields.url": ("string", [None, "x", None]),
        "date": ("date32[day]", [None, None, date(2026, 2, 1)]),
        "deadline_raw": ("string", [None, None, "soon"]),
        "salary_min": ("double", [None, None, 30000.0]),
        "last_seen": ("timestamp[us, tz=UTC]", [day(9)] * 3),
    }
    assert {name: (str(table[name].type), table[name].to_pylist()) for name in expected} == expected


def test_parquet_of_merged_records_and_of_none():
    run("--topic", "Book", "--merged", "-O", "books.parquet")
    (book,) = pq.read_table("books.parquet").to_pylist()
    assert dict(book["field_sources"])["price"] == "a"
    assert [each["key"] for each in book["sources"]] == ["1", "2"]
    run("--topic", "Book", "--since", "2030-01-01", "-O", "books.parquet")
    table = pq.read_table("books.parquet")
    assert (table.num_rows, str(table["year"].type)) == (0, "int64")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-O books.xlsx", "end it in .jsonl"),
        ("-O catalog.db/x.csv", "cannot write catalog.db/x.csv"),
        ("--since soon -O x.csv", "such as 2026-03-04"),
        ("--json -O x.csv", "only one"),
        ("Book", "use --topic"),
    ],
)
def test_bad_input_writes_nothing(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments.split())
    assert [path.name for path in Path().iterdir() if "catalog" not in path.name] == []


def test_a_file_is_replaced_only_when_whole():
    def fail():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    path = Path("books.csv")
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert (path.read_text(), list(Path().glob(".*"))) == ("old", [])
    run("-O", "books.csv")
    assert (path.read_text()[:3], path.stat().st_mode & 0o777) == ("key", 0o600)
