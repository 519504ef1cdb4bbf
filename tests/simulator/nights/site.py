"""A simulated source whose records are edited between nights."""

import re
from dataclasses import replace
from math import inf
from random import Random

from tests.simulator import pages, records
from tests.simulator.site import Site

EDITS = ("add", "remove", "remove", "bring_back", "reprice", "edit", "edit_page", "reorder")
_ON_PAGE = {"Book": "Publisher", "Job": "Department"}
_HOUSES = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan")


class NightlySite(Site):
    """Its outages are those of the night, and meet record pages too."""

    def __init__(self, seed, quirks, items):
        self._dice = Random(f"{seed} edits")
        self._has_traffic = self._dice.random() < 0.5
        self._says_removed = self._dice.random() < 0.3
        self._night, self._removed, self._down, self._requests = 0, [], ("", inf, 0), 0
        self._spare = records.items(quirks.topic, 40, seed, first_id=200)
        self.versions = []
        """Each item as it has ever been."""
        self.pages_read = set()
        """The items as they were whenever their pages were sent."""
        super().__init__(seed, quirks, [self._furnished(item) for item in items])

    def next_night(self, edits):
        self._night += 1
        for edit in edits:
            getattr(self, f"_{edit}")(self.database.items)

    def begin_run(self, outage=None, *, is_still=False):
        """Unless it `is_still`, a source with that quirk changes while it is read."""
        self.items, self.versions = self.database.items, [*self.versions, *self.ever]
        self.begin(f"night {self._night}")
        self.ever = self.versions = list(dict.fromkeys([*self.versions, *self.items]))
        self._outage, self._down, self._requests = (inf, inf), outage or ("", inf, 0), 0
        self._changes = [] if is_still else self._changes[:1]

    def answer(self, path, query):
        self._requests += path != "/robots.txt"
        kind, first, length = self._down
        is_down = first <= self._requests < first + length
        if is_down and kind == "no_results" and path in ("/search", "/rows"):
            return 200, pages.results(self.quirks, self._nothing(query))
        if is_down and kind == "maintenance":
            return 200, pages.MAINTENANCE
        if is_down and kind.startswith("http_"):
            return int(kind.removeprefix("http_")), "<h1>Server error</h1>"
        if found := re.match(r"/item/(\d+)", path):
            # A database that seems empty has no record pages either.
            return self._own_page(None if is_down else int(found[1]))
        return super().answer(path, query)

    def _own_page(self, number):
        item = next((i for i in (*self.database.items, self._advert) if i.id == number), None)
        if item is None and self._says_removed:
            return 200, "<title>Sorry</title><h1>This listing has been removed</h1>"
        if item is None:
            return 404, "<h1>Not found</h1>"
        self.pages_read.add(item)
        own = ((_ON_PAGE[self.quirks.topic], item.on_page),) if item.on_page else ()
        return 200, pages.record_page(self.quirks, self._shown(item, *own))

    def _view(self, query, number):
        def shown(rows):
            return tuple(replace(row, item=self._shown(row.item)) for row in rows)

        view = super()._view(query, number)
        return view and replace(view, rows=shown(view.rows), suggestions=shown(view.suggestions))

    def _shown(self, item, *more):
        price = [("Price", f"${item.price}.50")] * (self.quirks.topic == "Book")
        age, views = 2 + item.work % 9 + self._night, item.work % 50 + 7 * self._night + 2
        traffic = [("Added", f"{age} days ago"), ("Views", f"{views} views")] * self._has_traffic
        return replace(item, also=(*price, *traffic, *more))

    def _furnished(self, item):
        dice = Random(f"{item.title}")
        return replace(item, price=dice.randrange(5, 40), on_page=f"{dice.choice(_HOUSES)} House")

    def _add(self, items):
        self._insert(items, self._furnished(self._spare.pop()))

    def _remove(self, items):
        self._removed.append(items.pop(self._dice.randrange(len(items))))

    def _bring_back(self, items):
        if self._removed and (item := self._removed.pop()).id not in [each.id for each in items]:
            self._insert(items, item)

    def _insert(self, items, item):
        items.insert(self._dice.choice([0, len(items), self._dice.randrange(len(items))]), item)

    def _reprice(self, items):
        item = items[at := self._dice.randrange(len(items))]
        if self.quirks.topic == "Book":
            items[at] = replace(item, price=item.price + 3)
        else:
            rise = self._dice.choice([-4000, 1000, 21_000])
            items[at] = replace(item, low=item.low + rise, high=item.high + rise)

    def _edit(self, items):
        item = items[at := self._dice.randrange(len(items))]
        maker = self._dice.choice(records.MAKERS[self.quirks.topic])
        change = self._dice.choice([{"maker": maker}, {"title": f"{item.title} Anew"}])
        items[at] = replace(item, **change) if self.quirks.links else item

    def _edit_page(self, items):
        at = self._dice.randrange(len(items))
        items[at] = replace(items[at], on_page=f"{self._dice.choice(_HOUSES)} Works")

    def _reorder(self, items):
        self._dice.shuffle(items)
