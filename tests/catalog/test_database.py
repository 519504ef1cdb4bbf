import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from formhunter.catalog import Catalog, CatalogError, migrations, record_index
from formhunter.catalog.database import Database
from tests.servers import PASSWORD


def test_the_migrations_give_the_declared_tables(location):
    with closing(Database(location, create=True)) as database, database.reading() as connection:
        # The full-text index is each database's own, so only its migration declares it.
        declared = {"include_name": lambda name, *_: not (name or "").startswith("record_terms")}
        context = MigrationContext.configure(connection, opts=declared)
        assert compare_metadata(context, record_index.metadata) == []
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


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/x",
        "mysql://me:hunter2 hunter2@127.0.0.1/x",
        "postgresql://me:hunter2@127.0.0.1:port/x",
        "postgresql://me:a@hunter2@127.0.0.1/x",
        "postgresql:/me:hunter2@127.0.0.1/x",
        "me:hunter2@127.0.0.1/x",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_bad_url_is_refused_without_its_password(workdir, url):
    with pytest.raises(CatalogError) as refusal:
        Catalog(url, create=True)
    assert "hunter2" not in str(refusal.value)
    assert not list(workdir.iterdir())


def test_a_wrong_password_is_not_repeated(postgresql):
    with pytest.raises(CatalogError, match="authentication failed") as refusal:
        Catalog(postgresql.new_database().replace(PASSWORD, "mistyped"))
    assert "mistyped" not in str(refusal.value)


def test_a_shared_database_keeps_other_programs_tables(postgresql):
    url = postgresql.new_database()
    postgresql.execute(url, "CREATE TABLE forms AS SELECT 'theirs' AS name")
    postgresql.execute(url, "CREATE TABLE alembic_version AS SELECT 'abc' AS version_num")
    with pytest.raises(CatalogError, match="crawl first"):
        Catalog(url)
    for location in (url, f"{url}?schema=Second%20one"):
        with Catalog(location, create=True) as catalog:
            assert catalog.forms() == []
    assert postgresql.execute(url, "SELECT * FROM forms, alembic_version") == [("theirs", "abc")]
    assert postgresql.execute(url, 'SELECT * FROM "Second one".forms') == []
    with pytest.raises(CatalogError, match="another program's schema"):
        Catalog(f"{url}?schema=public", create=True)


def test_a_newer_postgresql_catalogue_is_refused(postgresql):
    Catalog(url := postgresql.new_database(), create=True).close()
    postgresql.execute(url, "UPDATE formhunter.alembic_version SET version_num = '9999'")
    with pytest.raises(CatalogError, match="a newer FormHunter"):
        Catalog(url, create=True)
