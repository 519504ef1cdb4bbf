"""The pages that a sync had read when its requests ran out, packed for the catalogue."""

import gzip
import io
import json

from formhunter.crawl.jobs.store import JOB_VERSION, Job
from formhunter.harvest.keys import digest
from formhunter.recipes import Recipe


def pack(job: Job, recipe: Recipe) -> bytes:
    facts = dict(job.db.execute("SELECT name, value FROM facts"))
    packed = io.BytesIO()
    with gzip.open(packed, "wt", encoding="utf-8") as lines:
        print(json.dumps([_stamp(recipe), facts]), file=lines)
        for (entry,) in job.db.execute("SELECT entry FROM entries ORDER BY rowid"):
            print(entry, file=lines)
    return packed.getvalue()


def unpack(bookmark: bytes, job: Job, recipe: Recipe, budget: int) -> int:
    """Fill an empty job, if going on is better than beginning again. Returns its requests, or 0.

    Only a pass in one run can prove anything, so a much larger budget begins again.
    """
    with gzip.open(io.BytesIO(bookmark), "rt", encoding="utf-8") as lines:
        stamp, facts = json.loads(next(lines))
        spent: int = json.loads(facts.get("counts", "[0]"))[0]
        if stamp != _stamp(recipe) or budget > 2 * spent:
            return 0
        facts.pop("spent", None)
        job.db.executemany("INSERT INTO facts VALUES (?, ?)", facts.items())
        job.db.executemany("INSERT INTO entries VALUES (?)", zip(map(str.rstrip, lines)))
    return spent


def _stamp(recipe: Recipe) -> str:
    """It changes if the pages would now be asked for or read in another way."""
    parts = recipe.model_dump(mode="json", include={"request", "query_field", "layouts"})
    return digest(JOB_VERSION, parts, [field.name for field in recipe.fields])
