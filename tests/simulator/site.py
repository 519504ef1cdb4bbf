"""A simulated source: its answer to each request, and the faults that befall it meanwhile."""

from dataclasses import replace
from math import ceil, inf
from random import Random
from urllib.parse import quote

from tests.simulator import pagers, pages, records
from tests.simulator.database import Database
from tests.simulator.view import Row, View

_FIELDS = ("q", "by", "min", "max", "kind", "sort")
_NOT_FOUND = 404, "<h1>Not found</h1>"
_MOST_CHANGES = 3
_MOST_SEARCHES = 500


class Site:
    """Time passes by searches, so that a seed's faults always meet the same requests."""

    def __init__(self, seed, quirks, items):
        self.seed, self.quirks, self.items = seed, quirks, items
        self.url = ""
        """Set when it is served."""
        random = Random(f"{seed} site")
        size = quirks.page_size
        self.cap = random.choice([size, 2 * size, 2 * size, 3 * size, 15]) if quirks.cap else None
        self._first_dead_page = random.choice([2, 3]) if quirks.next_link == "dead" else inf
        self._estimate = random.choice([0.85, 1, 1.2])
        (self._advert,) = records.items(quirks.topic, 1, seed, first_id=900)
        self.begin(None)

    def begin(self, trial):
        """Start again from the first items. Without a trial's name, nothing fails or changes."""
        quirks = self.quirks
        self.database = Database(quirks, self.items)
        self.ever = list(self.items)
        self.log = []
        self._searches = 0
        self._asked = ""
        self._random = random = Random(f"{self.seed} {trial}")
        length = {"once": 1, "a_while": random.randint(2, 7), "for_good": inf}[quirks.lasts]
        start = random.randint(1, 5) if trial and quirks.outage else inf
        self._outage = start, start + length
        changes = random.randint(1, _MOST_CHANGES) if trial and quirks.change else 0
        self._changes = random.sample(range(2, 7), changes)

    @property
    def lasting(self):
        """The items that have been there since `begin`."""
        return [item for item in self.items if item in self.database.items]

    @property
    def is_overrun(self):
        """Whether a client seems never to stop. It is refused from then on, so that a run ends."""
        return self._searches > _MOST_SEARCHES

    def answer(self, path, query):
        """The status and the text."""
        if path in ("/search", "/rows"):
            return self._search(path, query)
        if path == "/":
            return 200, pages.front(self.quirks)
        item = next(
            (each for each in self.ever if f"{path}/".startswith(f"/item/{each.id}/")), None
        )
        return (200, pages.record_page(self.quirks, item)) if item else _NOT_FOUND

    def _search(self, path, parameters):
        quirks = self.quirks
        query = {name: parameters[name] for name in _FIELDS if name in parameters}
        self._searches += 1
        self._asked = query.get("q", "")
        if self.is_overrun:
            return 403, "<h1>Forbidden</h1>"
        if self._searches in self._changes:
            self._change(query)
        if self._outage[0] <= self._searches < self._outage[1]:
            if quirks.outage == "maintenance":
                return 200, pages.MAINTENANCE
            if quirks.outage != "no_results":
                return int(quirks.outage.removeprefix("http_")), "<h1>Server error</h1>"
            view = self._nothing(query)
        elif quirks.blank == "refused" and self.database.is_blank(query):
            return 400 if quirks.markup == "json" else 200, pages.refusal(quirks, query)
        else:
            view = self._view(query, pagers.asked_page(quirks, parameters))
        if view is None:
            return _NOT_FOUND
        return 200, (pages.bare_rows if path == "/rows" else pages.results)(quirks, view)

    def _change(self, query):
        """Add or remove an item at the head of this query's list, which moves all the others."""
        hits, items = self.database.hits(query), self.database.items
        if self.quirks.change == "shrinks":
            if hits:
                items.remove(hits[0])
            return
        spare = records.items(self.quirks.topic, 20, self.seed, first_id=700)
        spare = [item for item in spare if item not in self.ever]
        new = (Database(self.quirks, spare).hits(query) or spare)[0]
        items.insert(0, new)
        self.ever.append(new)

    def _nothing(self, query):
        return View(query, total=None if self.quirks.count == "none" else 0)

    def _view(self, query, number):
        """What a page of the query shows, or None if there is no such page."""
        quirks, database = self.quirks, self.database
        hits, respelt = database.hits(query), None
        if not hits and quirks.no_hits == "respells":
            respelt = database.respelt(query.get("q", ""))
            hits = database.hits({**query, "q": respelt}) if respelt else []
        if not hits:
            liked = self._random.sample(database.items, 4) if quirks.no_hits == "suggests" else []
            return replace(self._nothing(query), suggestions=self._rows(liked, 0))
        listed = database.ordered(hits, query, self._random)[: self.cap]
        size = len(listed) if quirks.pager == "none" else quirks.page_size
        last = ceil(len(listed) / size)
        if number >= self._first_dead_page or (number > last and quirks.past_end == "not_found"):
            return None
        if number > last:
            if quirks.past_end == "empty":
                return self._nothing(query)
            number = last if quirks.past_end == "clamped" else 1
        start = 0 if quirks.pager == "show_more" else (number - 1) * size
        end = min(number * size, len(listed))
        is_count_capped = quirks.cap == "silent" and quirks.miscount not in ("about", "inflated")
        total, total_kind = self._stated(len(listed if is_count_capped else hits), end)
        return View(
            query,
            (*self._extra_rows(listed, start), *self._rows(listed[start:end], start)),
            number=number,
            last=max(last, number + 1) if quirks.next_link == "always_on" else last,
            first_row=start + 1,
            last_row=end,
            total=total,
            total_kind=total_kind,
            cut_at=self.cap if quirks.cap == "stated" and len(hits) > len(listed) else None,
            respelt=respelt,
        )

    def _stated(self, total, shown):
        """The count that a page states, and its kind."""
        size, bound = self.quirks.page_size, self.cap or 10
        match self.quirks.miscount:
            case "lower_bound" if total > bound:
                return bound, "lower_bound"
            case "about" if total > size:
                return max(round(total * self._estimate / 5) * 5, 5), "about"
            case "running":
                return min(total, shown + 1), "exact"
            case "inflated":
                return total + total // 5, "exact"
        return None if self.quirks.count == "none" else total, "exact"

    def _extra_rows(self, listed, start):
        quirks = self.quirks
        if quirks.paid:
            yield Row(self._advert, self._link(self._advert, 0), "Sponsored")
        if quirks.pinned == "featured":
            yield Row(self.items[-1], self._link(self.items[-1], 0), "Featured")
        if quirks.pinned == "first_hit" and start:
            yield Row(listed[0], self._link(listed[0], 0))

    def _rows(self, items, start):
        return tuple(Row(item, self._link(item, start + n)) for n, item in enumerate(items))

    def _link(self, item, place):
        if not self.quirks.links:
            return None
        tail = {
            "": "",
            "campaign": f"?utm_source=search&utm_content={self._searches}",
            "position": f"?from=search&pos={place + 1}",
            "click_id": f"?trk={Random(f'{self._searches} {place}').getrandbits(64):016x}",
        }[self.quirks.tracking]
        token = f"{Random(f'{self._searches} {place} trail').getrandbits(48):012x}"
        echo = quote(self._asked, safe="")
        path, fragment = {
            "": ("", ""),
            "rank": (f"/ref=hit_{place + 1}", ""),
            "echo": (f"/for-{echo}", ""),
            "token": (f"/t{token}", ""),
            "fragment": ("", f"#r{place + 1}&t={token}"),
            "all": (f"/for-{echo}/t{token};n=1-{place + 1}", f"#{place}"),
        }[self.quirks.trail]
        return f"/item/{item.id}{path}{tail}{fragment}"
