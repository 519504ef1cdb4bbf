"""One response is read truly: what is no hit is left out, and an outage is no answer."""

from random import Random

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.records import books
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.sources.client import GLANCE, open_client
from tests.running import crawl
from tests.sites import paths, redirect, search_form, site
from tests.sources.test_client import on_engine

BOOKS = books()
ADVERT = {"id": 9001, "title": "Zumba Quickly", "author": "Ulf Zyx", "year": 2001}


def rows(found, badge=""):
    return "".join(
        '<li class="book"><h3><a href="/book/{id}">{title}</a></h3><p class="author">{author}</p>'
        '<p class="year">{year}</p>{badge}</li>'.format(**book, badge=badge)
        for book in found
    )


def listed(markup):
    return f'<ul class="results">{markup}</ul>'


def others(words):
    rest = [book for book in BOOKS if book not in Library().hits(words)]
    return listed(rows(Random(words).sample(rest, 6)))


class Library:
    """A catalogue, whose parts a test replaces. "seafaring" is a subject that no page shows."""

    def __init__(self):
        self.books = BOOKS
        self.count = lambda found: f"<p>{len(found)} books found</p>"
        self.list = lambda words, shown: listed(rows(shown))
        self.nothing = lambda words: "<p>No results found.</p>"
        self.banner = ""

    def hits(self, words):
        if words == "seafaring":
            return self.books[40:47]
        return [b for b in self.books if words.lower() in f"{b['title']} {b['author']}".lower()]

    def answer(self, words, start):
        if not (found := self.hits(words)):
            return self.nothing(words)
        more = f'<a rel="next" href="?q={words}&start={start + 10}">Next</a>'
        shown = self.list(words, found[start:][:10])
        return self.count(found) + shown + more * (start + 10 < len(found))

    def search(self, request):
        body = self.answer(request.query["q"], int(request.query.get("start", 0)))
        return f"<h1>Library catalogue</h1>{self.banner}{body}"

    async def learn(self, serve):
        self.server = serve(site({"/": search_form(), "/search": lambda r: self.search(r)}))
        line = (await crawl(self.server, stop="form")).only(verdict="deep_web")
        self.recipe = Recipe.from_json(line["recipe"])

    async def ask(self, words):
        async def work(crawler):
            with open_client(crawler, self.recipe) as client:
                pages = [page async for page in client.walk({"q": words}, GLANCE)]
                self.recipe = client.recipe
                return pages

        return await on_engine(work)

    async def finds_just_its_hits(self, *queries):
        for words in queries:
            pages = await self.ask(words)
            assert isinstance(pages, list), (words, pages)
            found = [record.title for page in pages for record in page.records]
            assert found == [book["title"] for book in self.hits(words)], words


QUIRKS = {
    "suggestions under a notice": {
        "nothing": lambda w: f"<p>Hoppla! Kika på dessa:</p>{others(w)}"
    },
    "suggestions alone": {"nothing": others},
    "counted suggestions": {"nothing": lambda w: f"<p>Kika hit</p><p>6 books found</p>{others(w)}"},
    "suggestions after hits": {
        "list": lambda w, shown: f"{listed(rows(shown))}<h2>Kika på dessa</h2>{others(w)}"
    },
    "paid rows": {"list": lambda w, shown: listed(rows([ADVERT], "<i>Anzeige</i>") + rows(shown))},
    "pinned rows": {"list": lambda w, shown: listed(rows([ADVERT]) + rows(shown))},
    "promoted hits": {
        "list": lambda w, shown: listed(rows(shown[:1], "<p>Sponsored</p>") + rows(shown[1:]))
    },
}


@pytest.mark.parametrize("is_early", [True, False], ids=["before the crawl", "after it"])
@pytest.mark.parametrize("quirk", QUIRKS)
@ensureDeferred
async def test_only_hits_are_records(serve, quirk, is_early):
    library = Library()
    vars(library).update(QUIRKS[quirk] if is_early else {})
    await library.learn(serve)
    vars(library).update(QUIRKS[quirk])
    await library.finds_just_its_hits("the", "dickens", "seafaring", "xylophone")


@ensureDeferred
async def test_hits_cost_one_request_and_the_collection_is_not_their_count(serve):
    library = Library()
    library.banner, library.count = "<p>Search our 48,000 records</p>", lambda found: ""
    await library.learn(serve)
    before = len(paths(library.server))
    (page,) = await library.ask("dickens")
    assert (page.total, len(page.records)) == (None, len(library.hits("dickens")))
    assert len(paths(library.server)) == before + 1


@pytest.mark.parametrize(
    "notice", ["Showing results for <b>dickens</b>", "Vi visar träffar på ”dickens” åt dig"]
)
@ensureDeferred
async def test_the_hits_of_another_spelling_are_left_out(serve, notice):
    library = Library()
    await library.learn(serve)
    library.nothing = lambda words: f"<p>{notice}</p>{library.answer('dickens', 0)}"
    (page,) = await library.ask("dickons")
    assert (page.records, page.answered_instead) == ((), "dickens")


@pytest.mark.parametrize(
    "body",
    [
        "<p>Die Suche ist vorübergehend nicht möglich.</p><p>No results found.</p>",
        "<p>Huoltokatko. Palaamme pian.</p>",
    ],
)
@ensureDeferred
async def test_an_outage_is_no_answer(serve, body):
    library = Library()
    await library.learn(serve)
    library.answer = lambda words, start: body
    error = await library.ask("dickens")
    assert (type(error), error.reason) == (FetchError, "error_page")


@ensureDeferred
async def test_new_words_for_nothing_are_no_outage(serve):
    library = Library()
    await library.learn(serve)
    library.nothing = lambda words: "<p>Hoppla, tomt!</p>"
    await library.finds_just_its_hits("xylophone")


@ensureDeferred
async def test_records_may_turn_over_but_not_be_made_of_the_query(serve):
    library = Library()
    await library.learn(serve)
    library.books = [{**book, "title": f"{book['title']} II"} for book in BOOKS]
    await library.finds_just_its_hits("dickens", "xylophone")
    library.answer = lambda words, start: listed(
        rows({**ADVERT, "id": n, "title": f"Buy {words}, offer {n}"} for n in range(8))
    )
    assert isinstance(await library.ask("dickens"), StaleRecipeError)


@ensureDeferred
async def test_a_recipe_from_lone_hits_is_finished_by_its_first_list(serve):
    library = Library()
    await library.learn(serve)
    book, lists = BOOKS[3], library.search
    own = f"<h1>{book['title']}</h1><p>By {book['author']}</p>"
    library.server = serve(
        site(
            {
                "/search": lambda r: redirect("/book/3") if r.query["q"] == "0003" else lists(r),
                "/book/3": own,
                "/": search_form(),
            }
        )
    )
    stored = library.recipe.to_json()
    stored["request"] |= {"page_url": library.server.url, "action": f"{library.server.url}/search"}
    lone = {"values": {"q": "0003"}, "words": "0003", "total": 1, "titles": [book["title"]]}
    blank = {"layouts": [], "columns": [], "total": None, "paging": {}, "samples": [lone]}
    library.recipe = Recipe.from_json(stored | blank)
    await library.finds_just_its_hits("the", "dickens")
    assert library.recipe.has_seen_list
    (page,) = await library.ask("dickens")
    assert page.records[0].fields["year"] == int(library.hits("dickens")[0]["year"])
