from datetime import UTC, datetime, timedelta

from formhunter.catalog.ages import source_ages
from formhunter.catalog.tables import syncs
from tests.dataset.storing import add_source

NOW = datetime(2026, 3, 4, 12, tzinfo=UTC)


def add_sync(catalog, source_id, search="", **values):
    row = {"source_id": source_id, "search": search, "created_at": NOW, "round": 1}
    with catalog.database.writing() as connection:
        connection.execute(syncs.insert().values(**row, **values))


def test_only_a_complete_sync_of_the_whole_source_with_its_pages_is_whole(catalog):
    for name in "abcdef":
        add_source(catalog, name)
    lately, earlier = NOW - timedelta(hours=3), NOW - timedelta(days=9)
    complete = {"ended_at": lately, "complete_at": lately, "state": "complete"}
    add_sync(catalog, "a", "q=rome", records=1200, ended_at=NOW, state="partial")
    add_sync(catalog, "a", records=1200, **complete)
    add_sync(catalog, "b", records=5, pages_due=1, **complete)
    add_sync(catalog, "c", "q=rome", records=1, **complete)
    add_sync(catalog, "d", ended_at=lately, complete_at=earlier, state="partial", reason="budget")
    add_sync(catalog, "e", records=7)

    ages = source_ages(catalog, [*"fedcba", "missing"])

    assert [age.id for age in ages if age.is_whole] == ["a"]
    assert [age.describe(NOW) for age in ages] == [
        "f.example (f): never synced",
        "e.example (e): 7 records, not known to be complete (a sync is running or was stopped)",
        "d.example (d): 0 records, synced 3 hours ago, in part (budget), last complete 9 days ago",
        "c.example (c): 1 record, synced 3 hours ago, in part (only by a saved search)",
        "b.example (b): 5 records, synced 3 hours ago, complete, 1 record page yet to be read",
        "a.example (a): 1,200 records, synced 3 hours ago, complete",
    ]
