import random
from datetime import date

import pytest

from formhunter.catalog import Catalog, record_reading
from formhunter.catalog.opening import topic_pack
from formhunter.catalog.tables import records
from formhunter.common.errors import InputError
from formhunter.dataset import blocking
from formhunter.dataset.reading import stored_records
from formhunter.results.model import Record
from formhunter.search.likeness import roles_of
from formhunter.search.merging import merge, ranked_record
from formhunter.search.model import Origin
from tests.dataset.storing import add_source, day, row, store

ISBN, OTHER_ISBN = "9780261102217", "9780141439518"


@pytest.fixture
def small(tmp_path):
    with Catalog(str(tmp_path / "catalog.db"), create=True) as opened:
        yield opened


def keys(catalog, **options):
    return [each.key for each in stored_records(catalog, **options)]


def groups(catalog):
    found = stored_records(catalog, merged=True)
    return sorted(sorted(each.key for each in record.sources) for record in found)


def test_records_are_chosen_by_topic_source_and_time(catalog, monkeypatch):
    monkeypatch.setattr(record_reading, "_BATCH", 2)
    add_source(catalog, "j", "Job")
    store(catalog, row("a", "1", "Old"), row("j", "2", "Cook"), row("b", "3", "New", changed=5))
    store(catalog, row("a", "4", "Sold", gone=6), row("a", "5", "Lost", gone=2), row("a", "6", "Z"))

    assert keys(catalog) == ["1", "2", "3", "6"]
    assert keys(catalog, topic="book") == ["1", "3", "6"]
    assert keys(catalog, source="a", gone=True) == ["1", "4", "5", "6"]
    assert keys(catalog, since=date(2026, 3, 5)) == ["3"]
    assert keys(catalog, since="2026-03-05T01:00+01:00", gone=True) == ["3", "4"]
    assert keys(catalog, since="2026-03-05 00:01") == []
    for wrong in ({"since": "03/05/2026"}, {"topic": "Job", "source": "a"}, {"source": "x"}):
        with pytest.raises(InputError):
            stored_records(catalog, **wrong)


def test_a_slow_reader_holds_no_connection(catalog):
    store(catalog, row("a", "1", "One"), row("a", "2", "Two"))
    reader = stored_records(catalog)
    next(reader)
    assert catalog.database._engine.pool.checkedout() == 0


def test_a_merged_record_names_the_source_of_each_value(catalog):
    store(
        catalog,
        row("a", "1", "The Hobbit", author="Tolkien, J. R. R.", isbn=ISBN, price=9.5),
        row("b", "2", "Hobbit", changed=4, author="J. R. R. Tolkien", year=1937, price=7.0),
    )
    (book,) = stored_records(catalog, "Book", since="2026-03-04", merged=True)
    assert (book.key, book.title, book.source) == ("a:1", "The Hobbit", "a")
    assert book.fields == {"author": "Tolkien, J. R. R.", "isbn": ISBN, "price": 9.5, "year": 1937}
    assert book.field_sources == {"author": "a", "isbn": "a", "price": "a", "year": "b"}
    assert [(each.id, each.key, each.url, each.fields) for each in book.sources] == [
        ("a", "1", "http://a.example/1", {"price": 9.5}),
        ("b", "2", "http://b.example/2", {"author": "J. R. R. Tolkien", "price": 7.0}),
    ]


def test_a_merged_key_outlasts_the_record_that_gave_it(small):
    def lose(key, when):
        with small.database.writing() as connection:
            connection.execute(records.update().where(records.c.key == key).values(gone_at=when))

    store(small, row("b", "1", "Emma", author="Jane Austen", price=3.0))
    store(small, row("a", "2", "Emma", author="Jane Austen", isbn=OTHER_ISBN))
    lose("1", day(5))
    (book,) = stored_records(small, since=day(5), merged=True)
    assert (book.key, [each.id for each in book.sources]) == ("b:1", ["a"])
    assert "price" not in book.fields
    lose("2", day(7))
    assert keys(small, merged=True) == []
    (book,) = stored_records(small, since=day(7), merged=True, gone=True)
    assert (book.key, book.gone_at) == ("b:1", day(7))


def test_twins_and_other_topics_stay_apart(small):
    add_source(small, "j", "Job")
    twin = row("a", "1", "Emma", isbn=ISBN)
    store(small, twin, twin | {"key": "2"}, row("j", "3", "Emma", isbn=ISBN))
    assert groups(small) == [["1"], ["2"], ["3"]]


def test_a_crowd_is_parted_and_loses_no_record(small, monkeypatch):
    monkeypatch.setattr(blocking, "_LARGEST_BATCH", 3)
    store(small, *(row("a", f"p{n}", "Poems") for n in range(6)))
    store(small, *(row(source, source, "Poems", isbn=ISBN) for source in "ab"))
    assert groups(small) == [["a", "b"], *([f"p{n}"] for n in range(6))]


@pytest.mark.parametrize("seed", range(5))
def test_batches_merge_as_one_search_would(small, seed):
    chance, roles = random.Random(seed), roles_of(topic_pack("Book"))
    titles = [f"The {n} voyages of the good ship" for n in ("two", "ten", "last", "lost", "long")]
    titles += [f"{title[:26]}…" for title in titles] + ["Emma", "Ulysses", "Poems"]
    rows = []
    for n in range(40):
        fields = {
            "author": chance.choice(["Ann Lee", "Lee, Ann", "Bo Chan", None]),
            "isbn": chance.choice([ISBN, OTHER_ISBN, "123", *[None] * 12]),
        }
        fields = {name: value for name, value in fields.items() if value}
        rows.append(row(chance.choice("abcdef"), str(n), chance.choice(titles), n=n, **fields))
    store(small, *rows)
    entries = [
        ranked_record(
            Record(each["title"], each["url"], each["fields"]),
            Origin(each["source_id"], f"{each['source_id']}.example", each["url"]),
            roles,
            at,
        )
        for at, each in enumerate(rows)
    ]
    expected = sorted(sorted(str(each.place) for each in group) for group in merge(entries, roles))
    assert groups(small) == expected
    assert len(expected) < len(rows)
