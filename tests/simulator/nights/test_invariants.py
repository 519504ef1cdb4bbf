"""Each invariant passes a true sync, and fails one with just its fault."""

from dataclasses import replace

import pytest

from tests.simulator.cases import Question
from tests.simulator.nights.invariants import Judge, Run
from tests.simulator.nights.plan import Night, plan_of
from tests.simulator.quirks import Quirks


class Sync:
    """Stands in for a sync whose first night was right."""

    def __init__(self, search=None, **changes):
        plan = replace(plan_of(1, Quirks()), **{"details": False, "revisits": False, **changes})
        self.site, self.judge = plan.site, Judge(plan, search or Question())
        self.items, self.stored = self.site.database.items, []
        self.site.pages_read |= set(self.items)
        first = [line("new", i) for i in self.items if self.judge.search.fits(i)]
        assert self.run(first) == []

    def run(self, lines=(), held=None, *, is_complete=True, requests=5):
        self.site.begin_run()
        self.items = self.site.database.items
        if held is None:
            held = [record(item) for item in self.items if self.judge.search.fits(item)]
        others = [record(item) for item in self.items if not self.judge.search.fits(item)]
        before, self.stored = self.stored, [*held, *others]
        run = Run(Night(), is_complete, requests, list(lines), held, self.stored, before)
        return sorted({claim.kind for claim in self.judge.take(run)})

    def change(self, **values):
        old, self.items[0] = self.items[0], replace(self.items[0], **values)
        return old, self.items[0]


def record(item, **changes):
    fields = {"by": item.maker, "year": item.low, "price": item.price + 0.5, "own": item.on_page}
    shown = {"title": item.title, "url": f"/item/{item.id}", "fields": fields}
    return {"key": f"k{item.id}", **shown, **changes}


def line(change, item, **old):
    return {**record(item), "change": change, "old": {"fields": old} if old else None}


def test_complete_means_the_sources_records_each_once():
    sync = Sync()
    records = [record(item) for item in sync.items]
    assert sync.run() == []
    assert "doubled" in sync.run(held=[*records, record(sync.items[0], key="other")])
    sync = Sync()
    sync.items.append(replace(sync.items[0], id=999))
    assert sync.run(held=records, is_complete=False) == []
    assert sync.run(held=records) == ["not_all"]
    del sync.items[-2:]
    assert sync.run(held=records) == ["left_over"]


@pytest.mark.parametrize(
    ("edit", "options", "kinds"),
    [
        ({"price": 99}, {}, ["stale"]),
        ({"on_page": "Elm Works"}, {"details": True}, []),
        ({"on_page": "Elm Works"}, {"details": True, "revisits": True}, ["stale"]),
    ],
)
def test_complete_means_current_values(edit, options, kinds):
    sync = Sync(**options)
    records = [record(item) for item in sync.items]
    sync.change(**edit)
    assert sync.run(held=records) == kinds


def test_complete_with_details_means_that_each_page_was_read():
    sync = Sync(details=True)
    bare = [record(replace(item, on_page="")) for item in sync.items]
    assert "no_details" in sync.run(held=bare)


def test_only_what_the_source_lacks_is_gone():
    sync = Sync()
    assert sync.run([line("gone", sync.items.pop())]) == []
    first, *rest = sync.items
    sync.items.reverse()
    sync.run(is_complete=False)
    held = [record(item) for item in rest]
    assert sync.run([line("gone", first)], held, is_complete=False) == ["falsely_gone"]


@pytest.mark.parametrize(
    ("changes", "error", "kinds"),
    [
        (["changed"], 0, []),
        ([], 0, ["lost_change"]),
        (["changed", "changed"], 0, ["bad_line"]),
        (["changed"], 1, ["bad_line"]),
        (["new"], 0, ["bad_line"]),
        (["gone", "changed"], 0, ["bad_line"]),
    ],
)
def test_the_feeds_add_up(changes, error, kinds):
    sync = Sync()
    old, new = sync.change(price=99)
    assert sync.run([line(each, new, price=old.price + 0.5 + error) for each in changes]) == kinds


def test_a_night_without_changes_has_no_line():
    sync = Sync()
    assert sync.run([line("gone", sync.items[0]), line("new", sync.items[0])]) == ["noise"]


def test_a_record_keeps_its_key():
    sync = Sync()
    first, second, *rest = (record(item) for item in sync.items)
    assert sync.run(held=[{**first, "key": "x"}, second, *rest], is_complete=False) == ["key_moved"]
    swapped = [{**first, "key": second["key"]}, {**second, "key": "x"}, *rest]
    assert sync.run(held=swapped, is_complete=False) == ["key_moved"]


def test_a_record_may_leave_a_saved_search_and_come_back():
    sync = Sync(Question(least=1961))
    old, new = sync.change(low=1900, high=1900)
    assert sync.run([line("changed", new, year=old.low)]) == []
    sync.items[0] = old
    assert sync.run([line("new", old)]) == []
    assert "bad_line" in sync.run([line("new", old)])


def test_a_run_keeps_to_its_requests():
    assert Sync().run(requests=Night().max_requests + 1) == ["overspent"]
