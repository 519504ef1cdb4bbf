"""The pages of one site that are still to visit, likeliest first."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count

from formhunter.forms import public_url
from formhunter.page import Page
from formhunter.policy.links import read_links
from formhunter.policy.promise import rate
from formhunter.prequery import link_acts
from formhunter.topics import Topic
from formhunter.urls import site_of

MAX_LINKS_A_SITE = 10_000

_SEED_SCORE = 100.0
_DEPTH_COST = 0.5
_REPEAT_COST = 1.5


@dataclass(frozen=True, order=True, slots=True)
class Stop:
    cost: float
    serial: int
    url: str = field(compare=False)
    depth: int = field(compare=False)
    score: float = field(compare=False)
    referer: str | None = field(default=None, compare=False)
    topical: bool = field(default=False, compare=False)

    @property
    def is_seed(self) -> bool:
        return self.referer is None


class Frontier:
    """Breadth-first among equals. Each visit to a template makes its other pages wait longer,
    so that calendars, facets and long lists cannot use up the budget."""

    def __init__(self, site: str, topic: Topic | None, max_depth: int) -> None:
        self.site = site
        self.linked: set[str] = set()
        """Every address on the site that a visited page links to."""
        self._topic = topic
        self._max_depth = max_depth
        self._references: set[str] = set()
        self._queued: set[str] = set()
        self._visited: set[str] = set()
        self._by_shape: dict[str, list[Stop]] = {}
        self._visits: Counter[str] = Counter()
        self._serials = count()

    def add_seeds(self, urls: Iterable[str]) -> None:
        for url in urls:
            if _identity(url) in self._queued:
                continue
            self._queued.add(_identity(url))
            self._by_shape[url] = [Stop(-_SEED_SCORE, next(self._serials), url, 0, _SEED_SCORE)]

    def add_links(self, page: Page, depth: int) -> None:
        """Queue the links of a page that lies `depth` links from a seed."""
        self._visited.add(_identity(page.url))
        if len(self._references) > MAX_LINKS_A_SITE * 2:
            self._references.clear()
        # A link too deep to follow here may be in reach from a later, shallower page.
        known = self._references if depth < self._max_depth else set()
        for link in read_links(page, known):
            if len(self.linked) >= MAX_LINKS_A_SITE:
                return
            if site_of(link.url) != self.site:
                continue
            self.linked.add(link.url)
            if depth >= self._max_depth or (identity := _identity(link.url)) in self._queued:
                continue
            self._queued.add(identity)
            if (rating := rate(link, self._topic)) and not link_acts(link.url, link.text):
                cost = _DEPTH_COST * depth - rating.score
                stop = Stop(
                    cost,
                    next(self._serials),
                    link.url,
                    depth + 1,
                    rating.score,
                    page.url,
                    rating.topical,
                )
                heapq.heappush(self._by_shape.setdefault(rating.shape, []), stop)

    def pop(self, wanted: Callable[[Stop], bool] | None = None) -> Stop | None:
        while True:
            heads = [
                (stops[0].cost + _REPEAT_COST * self._visits[shape], stops[0].serial, shape)
                for shape, stops in self._by_shape.items()
                if stops and (wanted is None or wanted(stops[0]))
            ]
            if not heads:
                return None
            shape = min(heads)[2]
            stop = heapq.heappop(self._by_shape[shape])
            if _identity(stop.url) not in self._visited:
                self._visits[shape] += 1
                return stop


def _identity(url: str) -> str:
    address = public_url(url) if "?" in url or ";" in url else url
    return address.partition("://")[2].removeprefix("www.").rstrip("/")
