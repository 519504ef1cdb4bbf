"""What must hold of a sync, whatever its nights were like. Each breach is a false claim."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from tests.simulator.cases import Question
from tests.simulator.invariants import FalseClaim
from tests.simulator.nights.plan import Night

KINDS = {
    "not_all": "a sync is called complete, and lacks records",
    "left_over": "a sync is called complete, and holds a record that it should not",
    "doubled": "a sync is called complete, and holds a record twice",
    "stale": "a sync is called complete, and a record's values are not the source's",
    "no_details": "a sync is called complete, and a record lacks the values of its page",
    "falsely_gone": "a record that the source has is gone",
    "bad_line": "a line does not follow from the lines before it",
    "lost_change": "a sync is called complete, and its feeds do not add up to its records",
    "noise": "a line reports a change where there was none",
    "key_moved": "a record has another key, or a key another record",
    "overspent": "a run sent more requests than it may",
    "crash": "FormHunter raised an error that it does not document",
}
_PASSING = re.compile(r"\d+ views|\d+ days ago|\d{4}-\d\d-\d\d|.*/item/.*")
_ON_PAGE = re.compile(r"House|Works")
_NUMBERED_PAGERS = ("next", "numbers", "offset", "blocks", "none")


@dataclass(frozen=True)
class Run:
    """What one run has left behind. Records and lines are mappings, as in a feed."""

    night: Night
    is_complete: bool
    requests: int
    lines: list
    held: list
    """The stored records of its sync that are not gone."""
    stored: list
    """Those of all the source's syncs."""
    stored_before: list


class Judge:
    """Follows one sync from night to night, as the reader of its feeds would."""

    def __init__(self, plan, search):
        self.search, self._plan, self._site = search, plan, plan.site
        self._told = {}
        """By key, the latest line of each record that the feeds have not called gone."""
        self._left = set()
        """The keys of records that have been outside the search. They may be new again."""
        self._names = {}
        self._settled = None
        """The source's items, if the latest run had everything."""

    def take(self, run):
        """The false claims of the next run."""
        found = [*self._of_lines(run), *self._of_keys(run), *self._of_gone(run)]
        if run.is_complete:
            found += [*self._of_records(run), *self._of_replay(run)]
        items = self._site.database.items
        if run.lines and self._settled == set(items) == set(self._site.items):
            found.append(("noise", f"nothing has changed, yet {_say(run.lines[0])}"))
        is_settled = run.is_complete and run.night.is_calm and items == self._site.items
        self._settled = set(items) if is_settled else None
        if run.requests > run.night.max_requests and self._site.quirks.pager in _NUMBERED_PAGERS:
            found.append(("overspent", f"{run.requests} of {run.night.max_requests} requests"))
        return [FalseClaim(*each) for each in found]

    def _of_lines(self, run):
        for line in run.lines:
            key, change = line["key"], line["change"]
            last = self._told.pop(key, None)
            if (change == "new") != (last is None) and not (last and key in self._left):
                yield "bad_line", f"{_say(line)}, after {_say(last) if last else 'no line'}"
            elif change == "changed":
                old = line["old"] or {}
                before = {**line, **old, "fields": line["fields"] | old.get("fields", {})}
                if _values(before) != _values(last):
                    yield "bad_line", f"{_say(line)}, after {_say(last)}"
                elif _values(line) == _values(last):
                    yield "noise", _say(line)
            if change != "gone":
                self._told[key] = line
        if self.search != Question():
            inside = Counter(map(self._name_of, filter(self._is_wanted, self._site.lasting)))
            told = Counter(map(self._name_in, self._told.values()))
            outside = told - inside
            self._left |= {k for k, line in self._told.items() if self._name_in(line) in outside}

    def _of_keys(self, run):
        for record in (*run.stored, *run.lines):
            key, name = record["key"], self._name_in(record)
            if self._names.setdefault(key, name) != name:
                yield "key_moved", f"the key of {self._names[key]} is now that of {name}"
        keys = Counter(self._names.values())
        live = Counter(map(self._name_in, run.stored))
        before = {record["key"] for record in run.stored_before}
        for record in run.stored:
            name = self._name_in(record)
            is_fresh = record["key"] not in before and live[name] == 1
            if is_fresh and keys[name] > 1 and not self._has_twins(name):
                yield "key_moved", f"{name} has a new key"

    def _of_gone(self, run):
        """Of look-alikes without links, one may go if enough of them stay."""
        has = Counter(map(self._name_of, self._site.lasting))
        live = Counter(map(self._name_in, run.stored))
        keys = {record["key"] for record in run.stored}
        for record in run.stored_before:
            name = self._name_in(record)
            if record["key"] in keys or live[name] >= has[name]:
                continue
            alike = [item for item in self._site.lasting if self._name_of(item) == name]
            if not self._has_twins(name) or all(self._shows(record, item) for item in alike):
                yield "falsely_gone", f"{record['title']!r} at {record['url']}"

    def _of_records(self, run):
        site, held = self._site, Counter(map(self._name_in, run.held))
        tonight = [i for i in {*site.items, *site.database.items} if self._is_wanted(i)]
        wanted = Counter(map(self._name_of, filter(self._is_wanted, site.lasting)))
        allowed = Counter(map(self._name_of, tonight))
        if missing := wanted - held:
            yield "not_all", f"{missing.total()} of {wanted.total()}, as {next(iter(missing))}"
        for name in held - allowed:
            is_double = name in allowed and not self._has_twins(name)
            yield "doubled" if is_double else "left_over", f"{name}"
        for record in run.held:
            alike = [item for item in tonight if self._name_of(item) == self._name_in(record)]
            if alike and not any(self._is_current(record, item, run.night) for item in alike):
                is_bare = self._shows(record, alike[0]) and not _ON_PAGE.search(
                    str(record["fields"])
                )
                yield "no_details" if is_bare else "stale", f"{_values(record)} for {alike[0]}"

    def _of_replay(self, run):
        held = {each["key"]: _values(each) for each in run.held}
        told = {k: _values(v) for k, v in self._told.items() if k in held or k not in self._left}
        for key in held.keys() | told.keys():
            if held.get(key) != told.get(key):
                yield "lost_change", f"the feeds say {told.get(key)}, the store {held.get(key)}"
        self._left -= held.keys()

    def _is_current(self, record, item, night):
        """Whether it has the item's listed values, and those of a page that was sent with them."""
        if not self._shows(record, item):
            return False
        has_page = self._site.quirks.links and item.on_page and item in self._site.database.items
        if not (self._plan.details and has_page):
            return True
        read = [i for i in self._site.pages_read if replace(i, on_page=item.on_page) == item]
        allowed = [item] if self._plan.revisits and night.is_calm else read
        return any(each.on_page in str(record["fields"]) for each in allowed)

    def _shows(self, record, item):
        """Its fields may have any names, so the values are looked for in all of them."""
        text = str(record["fields"]).replace(",", "")
        last = f"{item.price}.5" if self._site.quirks.topic == "Book" else item.high
        shown = (re.search(rf"\b{each}(?![1-9])", text) for each in (item.maker, item.low, last))
        return record["title"] == item.title and all(shown)

    def _is_wanted(self, item):
        return self._site.database.matches(item, self.search.words) and self.search.fits(item)

    def _has_twins(self, name):
        return len({item.id for item in self._site.versions if self._name_of(item) == name}) > 1

    def _name_of(self, item):
        return item.id if self._site.quirks.links else item.title

    def _name_in(self, record):
        found = re.search(r"/item/(\d+)", record["url"] or "")
        return int(found[1]) if found else record["title"]


def _values(record):
    """Its title and fields as text, less ages, view counts and links."""
    fields = {name: str(v) for name, v in record["fields"].items() if v not in (None, "")}
    steady = {k: v for k, v in fields.items() if k != "views" and not _PASSING.fullmatch(v)}
    return record["title"], steady


def _say(line):
    return f"{line['change']} {_values(line)} {line['old'] or ''}".strip()
