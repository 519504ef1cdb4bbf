"""How walks through sources with one quirk each end, and what they recover."""

import random
from dataclasses import dataclass, field
from secrets import token_hex
from urllib.parse import urlencode

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.sources.client import FULL_EFFORT, GLANCE, open_client
from formhunter.sources.listing import Effort
from tests.sites import search_form
from tests.sources.test_client import learn, on_engine

SUBJECTS = ["History", "Love", "World", "Life"]
PLACES = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Flint", "Grove"]
NOTHING = "<h1>Catalogue</h1><p>No results found.</p>"
SORT = (
    '<label>Sort by <select name="sort"><option value="old">Oldest first</option>'
    '<option value="new">Newest first</option></select></label>'
)


def shelf(size):
    return [
        {"id": n, "title": f"The {SUBJECTS[n % 4]} of {PLACES[n % 7]} {n}", "year": 1900 + n}
        for n in range(size)
    ]


@dataclass
class Shop:
    books: list
    count: str = "{} books found"
    cap: int = 1000
    has_links: bool = True
    tracks: bool = False
    last_linked_page: int = 1000
    always_next: bool = False
    past_end: object = NOTHING
    sorts: bool = False
    is_phrase_search: bool = False
    overlap: int = 0
    ages: bool = False
    withdrawn: range = range(0)
    broken_page: int = 0
    before: object = None
    """Called with the shop before each search. It may return a response."""
    asked: int = 0
    rng: random.Random = field(default_factory=lambda: random.Random(1))

    def hits(self, words):
        parts = [words.lower()] if self.is_phrase_search else words.lower().split()
        return [book for book in self.books if all(p in book["title"].lower() for p in parts)]

    def row(self, book):
        token = f"?ref={token_hex(6)}" * self.tracks
        link = f'<a href="/book/{book["id"]}{token}">{book["title"]}</a>'
        title = link if self.has_links else book["title"]
        year = book["year"] + self.asked * self.ages % 50
        return f"<tr><td>{title}</td><td>Ann Lee</td><td>{year}</td></tr>"

    def __call__(self, request):
        if request.path != "/search":
            return Response(
                search_form(extra=SORT * self.sorts), 200 if request.path == "/" else 404
            )
        self.asked += 1
        answer = (self.before and self.before(self)) or self.results(request.query)
        return Response(answer) if isinstance(answer, str) else answer

    def results(self, query):
        hits, number = self.hits(query["q"]), int(query.get("page", 1))
        listed = (hits[::-1] if query.get("sort") == "new" else hits)[: self.cap]
        start = (number - 1) * (10 - self.overlap)
        if not (shown := listed[start : start + 10]):
            return self.past_end if hits else NOTHING
        has_next = self.always_next or start + 10 < len(listed)
        link = f'<a href="?{urlencode({**query, "page": number + 1})}">Next</a>'
        if not (shown := [book for book in shown if book["id"] not in self.withdrawn]):
            return NOTHING + link
        if number == self.broken_page:
            return f"<html><body><table>{''.join(map(self.row, shown[:4]))}"
        return (
            f"<h1>Catalogue</h1><p>{self.count.format(len(hits))}</p><table>"
            f"<tr><th>Title</th><th>Author</th><th>Year</th></tr>{''.join(map(self.row, shown))}"
            f"</table>{link * (has_next and number < self.last_linked_page)}"
        )


async def walk(serve, shop, words="the", effort=FULL_EFFORT, **changes):
    """The titles that a walk gives after the shop has changed, and how it ends."""
    recipe = await learn(serve(shop))
    vars(shop).update(changes, asked=0)

    async def work(crawler):
        titles = []
        with open_client(crawler, recipe) as client:
            pages = client.walk(recipe.values_for(words), effort)
            try:
                async for page in pages:
                    titles += [record.title for record in page.records]
            except (FetchError, StaleRecipeError):
                assert pages.completeness.is_partial
        return sorted(titles), f"{pages.completeness.state} {pages.completeness.reason}"

    return await on_engine(work)


def titles_of(books):
    return sorted(book["title"] for book in books)


def shuffle_neighbours(shop):
    shop.books.sort(key=lambda book: (book["id"] // 7, shop.rng.random()))


def remove_first(shop):
    if 1 < shop.asked < 4:
        del shop.books[0]


def fail(first, last, response):
    return lambda shop: response if first <= shop.asked <= last else None


@pytest.mark.parametrize(
    ("size", "quirks", "end", "most_requests"),
    [
        (63, {}, "complete count_reached", 7),
        (60, {}, "complete count_reached", 16),
        (63, {"count": ""}, "complete last_page", 7),
        (63, {"count": "", "always_next": True}, "complete last_page", 8),
        (60, {"count": ""}, "unknown may_be_capped", 30),
        (63, {"tracks": True, "before": shuffle_neighbours}, "complete count_reached", 60),
        (63, {"ages": True, "before": shuffle_neighbours}, "complete count_reached", 60),
        (63, {"count": "", "before": shuffle_neighbours}, "complete last_page", 60),
        (63, {"count": "", "overlap": 1}, "complete last_page", 30),
        (63, {"count": "", "last_linked_page": 3}, "complete last_page", 12),
        (63, {"cap": 40, "sorts": True, "is_phrase_search": True}, "complete count_reached", 17),
        (63, {"cap": 20}, "complete count_reached", 40),
        (63, {"count": "", "cap": 20}, "partial cut_short", 70),
    ],
)
@ensureDeferred
async def test_every_record_is_had_once(serve, size, quirks, end, most_requests):
    shop = Shop(shelf(size), **quirks)
    assert await walk(serve, shop) == (titles_of(shop.books), end)
    assert shop.asked <= most_requests


@pytest.mark.parametrize(
    ("quirks", "had", "end"),
    [
        ({"cap": 30, "count": "30 books found"}, 30, "partial cut_short"),
        (
            {"cap": 30, "count": "", "always_next": True, "past_end": Response("", 404)},
            30,
            "partial dead_link",
        ),
    ],
)
@ensureDeferred
async def test_a_list_that_ends_early_is_partial(serve, quirks, had, end):
    shop = Shop(shelf(163), is_phrase_search=True, **quirks)
    titles, ended = await walk(serve, shop, "")
    assert set(titles_of(shop.books[:had])) <= set(titles)
    assert len(titles) == len(set(titles))
    assert ended == end


@ensureDeferred
async def test_a_full_last_page_is_proven_by_a_longer_list(serve):
    shop = Shop(shelf(160), count="")
    assert await walk(serve, shop, "love") == (titles_of(shop.hits("love")), "complete last_page")


@ensureDeferred
async def test_two_lists_that_end_at_one_depth_show_a_limit(serve):
    shop = Shop(shelf(200), count="", cap=40, is_phrase_search=True)
    titles, end = await walk(serve, shop, "love")
    assert (len(titles), end) == (40, "partial cut_short")


@ensureDeferred
async def test_an_empty_page_in_the_middle_is_no_end(serve):
    titles, _ = await walk(serve, Shop(shelf(63), count=""), withdrawn=range(17, 41))
    assert titles == titles_of(shelf(63)[:17] + shelf(63)[41:])


@ensureDeferred
async def test_a_page_that_breaks_off_is_no_last_page(serve):
    titles, end = await walk(serve, Shop(shelf(63), count=""), broken_page=3)
    assert (len(titles), end.split()[0]) == (20, "partial")


@ensureDeferred
async def test_a_shrinking_list_is_read_again(serve):
    shop = Shop(shelf(63))
    titles, end = await walk(serve, shop, before=remove_first)
    assert (titles, end) == (titles_of(shelf(63)), "complete count_reached")


@pytest.mark.parametrize("count", ["{} books found", ""])
@ensureDeferred
async def test_rows_that_look_the_same_are_different_records(serve, count):
    books = shelf(63)
    books[3] = books[4]
    books[19] = books[20] = books[45] = books[18]
    titles, end = await walk(serve, Shop(books, count, has_links=False))
    assert titles == titles_of(books)
    assert end.startswith("complete")


@ensureDeferred
async def test_repeated_rows_without_links_are_not_taken_for_twins(serve):
    shop = Shop(shelf(63), has_links=False)
    titles, end = await walk(serve, shop, before=shuffle_neighbours)
    assert (titles, end) == (titles_of(shop.books), "complete count_reached")


@pytest.mark.parametrize("response", [NOTHING, Response("", 500), "<p>Wir sind gleich zurück</p>"])
@pytest.mark.parametrize("first", [1, 3])
@pytest.mark.parametrize("count", ["{} books found", ""])
@ensureDeferred
async def test_an_outage_is_waited_for_and_never_ends_a_list(serve, response, first, count):
    shop, patient = Shop(shelf(63), count), Effort(patience=0.01)
    for last in (first, first + 1):
        titles, end = await walk(serve, shop, effort=patient, before=fail(first, last, response))
        assert (titles, end.split()[0]) == (titles_of(shop.books), "complete")
        shop.before = None
    titles, end = await walk(serve, shop, effort=patient, before=fail(first, 1000, response))
    assert (len(titles), end) == (10 * (first - 1), "partial outage")


@pytest.mark.parametrize(
    ("effort", "end"), [(FULL_EFFORT, "complete no_hits"), (GLANCE, "unknown unconfirmed")]
)
@ensureDeferred
async def test_an_empty_answer_needs_a_sample(serve, effort, end):
    assert await walk(serve, Shop(shelf(63)), "zebra", effort) == ([], end)
