import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from formhunter.catalog import Catalog, CatalogError, migrations, tables
from formhunter.catalog.database import Database


def test_the_migrations_give_the_declared_tables(location):
    with closing(Database(location, create=True)) as database, database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == migrations.REVISIONS[-1]


def newer(path):
    Catalog(str(path), create=True).close()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")


def foreign(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE customers (name)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "a newer FormHunter"),
        (foreign, "another program's"),
        (lambda path: path.write_text("url\nexample.org\n" * 20), "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_change_is_refused_untouched(tmp_path, make, message):
    make(path := tmp_path / "catalog.db")
    before = path.read_bytes()
    with pytest.raises(CatalogError, match=message):
        Catalog(str(path), create=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_reading_creates_nothing(tmp_path):
    with pytest.raises(CatalogError, match="crawl first"):
        Catalog(str(tmp_path / "output" / "catalog.db"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["mysql://me:hunter2@db/x", "postgresql://me:hunter2@db:port/x"])
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(CatalogError) as refusal:
        Catalog(url)
    assert "hunter2" not in str(refusal.value)
