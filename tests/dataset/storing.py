from datetime import UTC, datetime

from formhunter.catalog.record_rows import insert_records


def day(number):
    return datetime(2026, 3, number, tzinfo=UTC)


def add_source(catalog, source_id, topic="Book"):
    line = {"id": source_id, "site": f"{source_id}.example", "page_url": "", "action": ""}
    line |= {"method": "GET", "verdict": "deep_web", "reason": "records", "confidence": 1.0}
    catalog.record([line | {"topic": topic, "fields": [], "evidence": {}, "recipe": None}])


def row(source, key, title, changed=1, gone=None, **fields):
    return {
        "source_id": source,
        "key": key,
        "title": title,
        "fields": fields,
        "url": f"http://{source}.example/{key}",
        "identity": key,
        "likeness": "",
        "first_seen": day(1),
        "last_seen": day(9),
        "last_changed": day(changed),
        "gone_at": gone and day(gone),
    }


def store(catalog, *rows):
    for source in {each["source_id"] for each in rows} - {each.id for each in catalog.sources()}:
        add_source(catalog, source)
    with catalog.database.writing() as connection:
        insert_records(connection, rows)
