"""The pages of one site that are still to visit, likeliest first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from formhunter.forms import public_url
from formhunter.page import Page
from formhunter.policy.links import link_of, link_targets
from formhunter.policy.promise import PROMISING, Rating, rate
from formhunter.prequery import link_acts
from formhunter.topics import Topic
from formhunter.urls import site_of

MAX_LINKS_A_SITE = 10_000
MAX_VIEWS_A_SHAPE = 2
MAX_VIEWS_A_SITE = 10

_SEED_SCORE = 100.0
_DEPTH_COST = 0.5
_REPEAT_COST = 1.5


class Stop(NamedTuple):
    """Ordered by cost, then by its serial, which no other has."""

    cost: float
    serial: int
    url: str
    identity: str
    depth: int
    rating: Rating
    referer: str | None = None

    @property
    def is_seed(self) -> bool:
        return self.referer is None

    @property
    def score(self) -> float:
        return self.rating.score

    @property
    def topical(self) -> bool:
        return self.rating.topical


class Frontier:
    """Breadth-first among equals. Each visit to a template makes its other pages wait longer,
    and only a few views are read, so that calendars, facets and lists cannot use up the budget."""

    def __init__(self, site: str, topic: Topic | None, max_depth: int) -> None:
        self.site = site
        self.linked: set[str] = set()
        """Every address on the site that a visited page links to."""
        self._topic = topic
        self._max_depth = max_depth
        self._references: dict[int, int] = {}
        self._depths: dict[str, int] = {}
        self._waiting: dict[str, Stop] = {}
        self._visited: set[str] = set()
        self._by_shape: defaultdict[str, list[Stop]] = defaultdict(list)
        self._heads: list[tuple[float, int, Stop]] = []
        """The first stop of each shape by its rank, among entries that are out of date."""
        self._visits: Counter[str] = Counter()
        self._views: Counter[str] = Counter()
        self._serials = count()

    def add_seeds(self, urls: Iterable[str]) -> None:
        for url in urls:
            if (identity := _identity(url)) not in self._depths:
                self._depths[identity] = 0
                rating = Rating(_SEED_SCORE, url)
                self._push(Stop(-_SEED_SCORE, next(self._serials), url, identity, 0, rating))

    def add_links(self, page: Page, depth: int) -> None:
        """Queue the links of a page that lies `depth` links from a seed."""
        self._visited.add(_identity(page.url))
        if len(self.linked) >= MAX_LINKS_A_SITE:
            return
        if len(self._references) > MAX_LINKS_A_SITE:
            self._references.clear()
        for url, element in link_targets(page, self._references, depth):
            if len(self.linked) >= MAX_LINKS_A_SITE:
                return
            if site_of(url) != self.site:
                continue
            self.linked.add(url)
            if depth >= self._max_depth:
                continue
            identity = _identity(url)
            if self._depths.get(identity, depth + 2) <= depth + 1:
                continue
            self._depths[identity] = depth + 1
            link = link_of(url, element)
            if (rating := rate(link, self._topic, page.url)) and not link_acts(link.url, link.text):
                if (earlier := self._waiting.get(identity)) and earlier.score > rating.score:
                    rating = earlier.rating
                cost = _DEPTH_COST * depth - rating.score
                self._push(
                    Stop(cost, next(self._serials), url, identity, depth + 1, rating, page.url)
                )

    def pop(self, wanted: Callable[[Stop], bool] | None = None) -> Stop | None:
        """The likeliest stop. Only with `wanted` are all that wait looked at."""
        if wanted is None:
            stop = self._likeliest()
        else:
            stop = min(
                filter(self._is_due, filter(wanted, self._waiting.values())),
                key=self._rank,
                default=None,
            )
        if stop:
            self._visited.add(stop.identity)
            self._visits[stop.rating.shape] += 1
            if stop.rating.is_view:
                self._views[stop.rating.shape] += 1
            self._advance(stop.rating.shape)
        return stop

    def _likeliest(self) -> Stop | None:
        while self._heads:
            entry = heapq.heappop(self._heads)
            stop = entry[-1]
            stops = self._by_shape[stop.rating.shape]
            if stops and stops[0] is stop and entry == self._rank(stop):
                if self._is_due(stop):
                    return stop
                self._advance(stop.rating.shape)
        return None

    def _push(self, stop: Stop) -> None:
        self._waiting[stop.identity] = stop
        stops = self._by_shape[stop.rating.shape]
        heapq.heappush(stops, stop)
        if stops[0] is stop:
            heapq.heappush(self._heads, self._rank(stop))

    def _advance(self, shape: str) -> None:
        stops = self._by_shape[shape]
        while stops and not self._is_due(stops[0]):
            heapq.heappop(stops)
        if stops:
            heapq.heappush(self._heads, self._rank(stops[0]))

    def _rank(self, stop: Stop) -> tuple[float, int, Stop]:
        return stop.cost + _REPEAT_COST * self._visits.get(stop.rating.shape, 0), stop.serial, stop

    def _is_due(self, stop: Stop) -> bool:
        identity = stop.identity
        if identity in self._visited or self._waiting[identity] is not stop:
            return False
        if not stop.rating.is_view or stop.score >= PROMISING:
            return True
        views = self._views
        return views[stop.rating.shape] < MAX_VIEWS_A_SHAPE and views.total() < MAX_VIEWS_A_SITE


def _identity(url: str) -> str:
    address = public_url(url) if "?" in url or ";" in url else url
    return address.partition("://")[2].removeprefix("www.").rstrip("/")
