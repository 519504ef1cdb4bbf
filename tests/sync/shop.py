"""A bookshop whose stock, addresses and health a test may change between syncs."""

from dataclasses import dataclass, field, replace
from html import escape
from itertools import count, product
from urllib.parse import urlencode

from stdnum import ean

from formhunter.demo.server import Response
from tests.running import crawl

_THEMES = ("History", "Life", "Love", "World", "War", "Story", "Garden")
_PLACES = ("Avon", "Brook", "Cliff", "Dale", "Elms", "Fens", "Glen", "Heath", "Isle", "Moor")
_AUTHORS = ("Mara Holt", "Ivo Brandt", "Lena Okoye", "Tom Reyes", "Una Sato", "Per Lind")
PAGE_SIZE = 10


@dataclass
class Book:
    id: int
    title: str
    author: str
    price: float
    year: int

    @property
    def isbn(self):
        stem = f"97810{self.id:07}"
        return stem + ean.calc_check_digit(stem)


def books(size, start=0):
    titles = [f"{theme} of the {place}" for place, theme in product(_PLACES, _THEMES)]
    return [
        Book(500 + 7 * n, titles[n], _AUTHORS[n % 6], 5.5 + n, 1950 + 3 * n % 70)
        for n in range(start, start + size)
    ]


@dataclass
class Shop:
    books: list
    link: str | None = "/book/{id}"
    cap: int | None = None
    has_author_box: bool = False
    shows_traffic: bool = False
    is_down: bool = False
    unlisted: list = field(default_factory=list)
    """Books that only have their pages."""
    on_request: object = None
    _visits: object = field(default_factory=count)

    def __call__(self, request):
        if answer := self.on_request and self.on_request(request):
            return answer
        if self.is_down and request.path != "/robots.txt":
            return Response("<h1>Server error</h1>", 500)
        if request.path in ("/", "/search"):
            return Response(self._page(self._results(request.query) if request.query else ""))
        for book in (*self.books, *self.unlisted):
            if request.path == f"/book/{book.id}":
                return self._own_page(book, request)
        return Response("<h1>Not found</h1>", 404)

    def _results(self, query):
        words, author = query.get("q", "").lower().split(), query.get("author", "").lower()
        hits = [
            book
            for book in self.books
            if all(word in f"{book.title} {book.author}".lower() for word in words)
            if author in book.author.lower()
        ][: self.cap]
        if not hits:
            return "<p>No results found.</p>"
        number = int(query.get("page", 1))
        start = (number - 1) * PAGE_SIZE
        rows = "".join(self._row(*each) for each in enumerate(hits[start:][:PAGE_SIZE], start + 1))
        names = ("Title", "Author", "Price", *(("Views", "Listed") if self.shows_traffic else ()))
        head = "".join(f"<th>{name}</th>" for name in names)
        onward = escape(urlencode({**query, "page": number + 1}))
        pager = f'<a rel="next" href="/search?{onward}">Next</a>' * (start + PAGE_SIZE < len(hits))
        return f"<p>{len(hits)} books found</p><table><tr>{head}</tr>{rows}</table>{pager}"

    def _row(self, rank, book):
        visit, title = next(self._visits), book.title
        if self.link:
            title = f'<a href="{self.link.format(id=book.id, rank=rank, visit=visit)}">{title}</a>'
        cells = [title, book.author, f"£{book.price:.2f}"]
        cells += [visit, f"{2 + visit % 5} days ago"] if self.shows_traffic else []
        return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

    def _own_page(self, book, request):
        facts = {"Author": book.author, "Year": book.year, "ISBN": book.isbn}
        listed = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items())
        tag = f'"{book.year}-{book.price}-{len(book.title)}"'
        if request.headers.get("if-none-match") == tag:
            return Response("", 304, {"ETag": tag})
        return Response(self._page(f"<h1>{book.title}</h1><dl>{listed}</dl>"), 200, {"ETag": tag})

    def _page(self, body):
        author = '<label>Author <input name="author"></label>' * self.has_author_box
        form = (
            f'<form action="/search" role="search"><label>Keywords <input name="q"></label>{author}'
            "<button>Search books</button></form>"
        )
        return f"<html><head><title>Bookshop</title></head><body>{form}{body}</body></html>"

    def reprice(self, at, price):
        self.books[at] = replace(self.books[at], price=price)


class Nights:
    """Runs spiders on a shop that has been crawled."""

    def __init__(self, server, settings):
        self.server, self.settings = server, {"FORMHUNTER_OUTAGE_WAIT": 0, **settings}

    @classmethod
    async def of(cls, server, **settings):
        nights = cls(server, settings)
        found = await crawl(server, spider="forms", limit=1, settings=nights.settings)
        nights.source = found.only(verdict="deep_web")["id"]
        return nights

    async def run(self, spider, settings=None, **arguments):
        """The feed's lines. The spider's `stats`, `requests` and their `paths` are kept."""
        before = len(self.server.requests)
        arguments = {"topic": "Book", **arguments}
        done = await crawl(spider=spider, settings=self.settings | (settings or {}), **arguments)
        self.stats = {k.removeprefix(f"formhunter/{spider}/"): v for k, v in done.stats.items()}
        self.requests = self.server.requests[before:]
        self.paths = [each.path for each in self.requests if each.path != "/robots.txt"]
        return done.lines

    async def sync(self, **arguments):
        """Each change, as its kind and the title."""
        self.lines = await self.run("sync", **arguments)
        return sorted((line["change"], line["title"]) for line in self.lines)

    @property
    def end(self):
        return self.stats["complete"], self.stats["reason"]


def all_new(stock):
    return sorted(("new", book.title) for book in stock)
