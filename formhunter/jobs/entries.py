"""The answers that a harvest has had, from which its planner's state follows."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from formhunter.harvesting import Entry, Query, Step
from formhunter.jobs.store import Job
from formhunter.results.model import Record


def store_entries(job: Job, entries: Iterable[Entry]) -> None:
    rows = ((json.dumps(asdict(entry)),) for entry in entries)
    job.db.executemany("INSERT INTO entries VALUES (?)", rows)


def stored_entries(job: Job) -> Iterator[Entry]:
    for (text,) in job.db.execute("SELECT entry FROM entries ORDER BY rowid"):
        entry = json.loads(text)
        step, records = entry.pop("step"), entry.pop("records")
        asked = step["query"]
        query = Query(asked["words"], tuple(map(tuple, asked["choices"])), asked["box"])
        yield Entry(Step(query, step["page"]), tuple(Record(**each) for each in records), **entry)
