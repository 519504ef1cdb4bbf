"""Items reach a job's feeds only through its journal, so a feed never holds what the job lacks."""

import json
from contextvars import ContextVar
from dataclasses import fields
from typing import Any

from itemadapter import ItemAdapter
from scrapy.signalmanager import SignalManager
from scrapy.utils.serialize import ScrapyJSONEncoder

from formhunter.items import FormItem, RecordItem
from formhunter.jobs.store import Job

item_settled = object()
"""A signal with an `item` that is final: just scraped or, in a job, journalled by any run."""

_CLASSES = {frozenset(each.name for each in fields(kind)): kind for kind in (FormItem, RecordItem)}
_held: ContextVar[list[str]] = ContextVar("held")


class ItemJournal:
    def __init__(self, job: Job, signals: SignalManager) -> None:
        self._db = job.db
        self._signals = signals

    def begin(self) -> None:
        """Start a piece of work in this task. Its items wait for `commit`."""
        _held.set([])

    def hold(self, item: Any) -> None:
        _held.get().append(json.dumps(ItemAdapter(item).asdict(), cls=ScrapyJSONEncoder))

    def commit(self) -> None:
        """Store this task's items, in one transaction with the job's other changes."""
        lines = _held.get()
        self._db.executemany("INSERT INTO items VALUES (?)", zip(lines))
        self._db.commit()
        for line in lines:
            self._settle(line)

    def replay(self) -> None:
        for (line,) in self._db.execute("SELECT line FROM items ORDER BY rowid"):
            self._settle(line)

    def _settle(self, line: str) -> None:
        values = json.loads(line)
        kind = _CLASSES.get(frozenset(values), dict)  # feeds may choose items by class
        self._signals.send_catch_log(item_settled, item=kind(**values))
