"""Catalogues with stored records, as a sync leaves them."""

from datetime import UTC, datetime, timedelta

from formhunter.catalog.record_rows import insert_records
from formhunter.catalog.tables import syncs
from tests.recipes.stored import version_1


def store(catalog, name, records, topic="Book", site=None, **sync):
    """Add a source with these titles and fields. `records` is None if it was never synced."""
    url = f"https://{site or name}.example"
    form = {"id": name, "site": f"{site or name}.example", "page_url": url, "action": url}
    verdict = {"verdict": "deep_web", "reason": "records", "confidence": 1, "topic": topic}
    rest = {"method": "GET", "fields": [], "evidence": {}, "recipe": version_1(url)}
    catalog.record([form | verdict | rest])
    if records is None:
        return []
    then = datetime.now(UTC) - timedelta(hours=3)
    times = dict.fromkeys(("first_seen", "last_seen", "last_changed"), then)
    rows = [
        {"source_id": name, "title": title, "url": f"{url}/{at}", "fields": fields, **times}
        | dict.fromkeys(("key", "identity", "likeness"), f"{name}{at}")
        for at, (title, fields) in enumerate(records)
    ]
    done = {"search": "", "round": 1, "state": "complete", "records": len(rows), "ended_at": then}
    with catalog.database.writing() as connection:
        connection.execute(syncs.insert().values(source_id=name, created_at=then, **done | sync))
        return insert_records(connection, rows)
