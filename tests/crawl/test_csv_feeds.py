import csv
import gzip
import io
import random
from contextlib import closing
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.common.errors import InputError
from formhunter.crawl.csv_feeds import CsvTable, add_rows
from formhunter.crawl.jobs.feeds import JobFeed
from formhunter.crawl.jobs.store import Job
from formhunter.exporters import write_csv
from tests.running import crawl
from tests.sites import catalogue

pytestmark = pytest.mark.usefixtures("windows_files")

OPTIONS = {"fields": None, "encoding": "utf-8", "item_export_kwargs": {}}
FEED = Path("feed.csv")
pytestmark = pytest.mark.usefixtures("workdir")


def record(title, **fields):
    return {"title": title, "url": "u", "fields": fields, "source": "s"}


def add(*lines, **options):
    with Path("new.csv").open("wb") as file:
        write_csv(lines, file, ())
    add_rows(FEED, OPTIONS | options, Path("new.csv"))


def rows(delimiter=","):
    text = FEED.read_bytes().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "title,url,year,source\r\nÉ,u,1,s\r\n"),
        ("\ufeff\r\n", "title,url,year,source\r\nÉ,u,1,s\r\n"),
        ("source,year,url,title\ns,,u,A", "source,year,url,title\ns,,u,A\ns,1,u,É\n"),
        (
            '\ufeff"title";url;source;note\r\n"A\nB";u;s;"x"\r\n\r\nC\r\n',
            '\ufefftitle;url;source;note;year\r\n"A\nB";u;s;"x";\r\n\r\nC;;;;\r\nÉ;u;s;;1\r\n',
        ),
        (
            "\ufeffsep=;\nMy books;;\n Title ;URL;Source\n",
            "\ufeffsep=;\nMy books;;\n Title ;URL;Source;year\nÉ;u;s;1\n",
        ),
        ("title,url,source\rA,u,s,,\r", "title,url,source,year\rA,u,s,,\rÉ,u,s,1\r"),
    ],
)
def test_a_table_is_continued_as_it_was_saved(before, after):
    FEED.write_bytes(before.encode())
    add(record("É", year=1))
    assert FEED.read_bytes().decode() == after


def test_unicode_text_stays_so():
    FEED.write_bytes("title\turl\tsource\r\n".encode("utf-16"))
    add(record("É,=1"))
    assert FEED.read_bytes().decode("utf-16") == "title\turl\tsource\r\nÉ,'=1\tu\ts\r\n"


@pytest.mark.parametrize("seed", range(10))
def test_no_cell_is_lost_or_shifted(seed):
    chance, expected, delimiter = random.Random(seed), [], ","
    texts = ["a", 'say "b"', "c,d", "e;f", "g\r\nh", "i\rj", "k\n", " é", "x" * 140_000]
    usual = csv.field_size_limit(200_000)
    try:
        for _ in range(4):
            names = chance.sample(["year", "Year", "a;b", "c,d", "é"], 2)
            fields = {name: chance.choice(texts) for name in names}
            add(record("T", **fields))
            expected.append({"title": "T", "url": "u", "source": "s", **fields})
            table, delimiter = rows(delimiter), chance.choice(",;\t")
            with FEED.open("w", encoding=chance.choice(["utf-8", "utf-8-sig"]), newline="") as file:
                csv.writer(file, delimiter=delimiter).writerows(table)
    finally:
        csv.field_size_limit(usual)
    header, *found = table
    for row, wanted in zip(found, expected, strict=True):
        cells = sorted((name.lower(), cell) for name, cell in zip(header, row, strict=True) if cell)
        assert cells == sorted((name.lower(), cell) for name, cell in wanted.items())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name,age\nAnn,3\n", "no header with source, title, url"),
        (b"id,action,verdict\n", "holds forms, not records"),
        (gzip.compress(b"title,url,source\n", mtime=0), "compressed"),
        ("title,url,source\nÉ,u,s\n".encode("cp1252"), "not UTF-8"),
        (b'title,url,source\nA,u,s\n"B,u,s\nC,u,s\n', "marks of line 3"),
        (b"title,url,source\nA,u,s,x\n", "row 2 has more cells"),
        (b"title,url,source\nA,u,s\nurl,title,source\n", "row 3 heads a second table"),
    ],
)
def test_what_cannot_be_continued_is_refused(content, cause):
    FEED.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        CsvTable(FEED, OPTIONS, "records")


def test_chosen_columns_with_and_without_a_header():
    options = OPTIONS | {"fields": {"title": "Book", "year": "Year"}}
    FEED.write_text("Year,Book\n1,A\n")
    Path("new.csv").write_text("Book,Year\nB,2\n")
    add_rows(FEED, options, Path("new.csv"))
    headless = {"item_export_kwargs": {"include_headers_line": False}}
    Path("new.csv").write_text("3,C\n")
    add_rows(FEED, options | headless, Path("new.csv"))
    assert FEED.read_text() == "Year,Book\n1,A\n2,B\n3,C\n"
    with pytest.raises(InputError, match="must fix its columns"):
        CsvTable(FEED, OPTIONS | headless)


@pytest.mark.parametrize("stop", [None, "before", "after"])
def test_a_resumed_job_adds_each_row_once(monkeypatch, stop):
    def publish(*lines):
        with closing(Job(Path("job"))) as job:
            feed = JobFeed(job, FEED, overwrite=False)
            with feed.open_document() as draft:
                write_csv(lines, draft, ())
            feed.publish_rows(OPTIONS)

    def stopping(path, target, replace=Path.replace):
        if stop == "after":
            replace(path, target)
        raise KeyboardInterrupt

    publish(record("A"))
    FEED.write_text("title;url;source\nother;u;s\nA, edited;u;s\n")
    if stop:
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping)
            with pytest.raises(KeyboardInterrupt):
                publish(record("A"), record("B"))
    for _ in range(2):
        publish(record("A"), record("B"), record("C", year=1))
    assert [row[0] for row in rows(";")] == ["title", "other", "A, edited", "B", "C"]


@ensureDeferred
async def test_two_crawls_make_one_table(serve):
    for _ in range(2):
        await crawl(serve(catalogue()), probe=False, settings={"FEEDS": {str(FEED): {}}})
    header, *forms = rows()
    assert len({row[header.index("site")] for row in forms}) == len(forms) == 2


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("book_forms.csv", {}, "holds records, not forms"),
        (
            "book_forms.csv",
            {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]},
            "compressed",
        ),
        ("book_forms.json", {}, "invalid JSON"),
        ("book_forms.xml", {}, "invalid XML"),
    ],
)
@ensureDeferred
async def test_a_crawl_is_refused_before_it_fetches(serve, name, options, cause):
    server = serve(catalogue())
    Path(name).write_text("title,url,source\n")
    with pytest.raises(InputError, match=cause):
        await crawl(server, settings={"FEEDS": {f"%(name)s{Path(name).suffix}": options}})
    assert (server.requests, Path(name).read_text()) == ([], "title,url,source\n")


@ensureDeferred
async def test_rows_are_kept_if_the_file_is_spoilt_during_the_crawl(serve, caplog, monkeypatch):
    def spoiling(request, app=catalogue()):  # noqa: B008
        FEED.write_text("something else\n")
        return app(request)

    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    await crawl(serve(spoiling), probe=False, settings={"FEEDS": {str(FEED): {}}})
    (error,) = [each.getMessage() for each in caplog.records if each.levelname == "ERROR"]
    assert FEED.read_text() == "something else\n"
    assert len(Path(error.partition("the new rows are in ")[2]).read_text().splitlines()) == 2
