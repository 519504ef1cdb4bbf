"""A single-page application on Preact: no form, a JSON API, dependent selects and "load more"."""

import json

from formhunter.common.resources import data_path
from formhunter.demo.records import Field, books, find, values_of
from formhunter.demo.server import Request, Response
from formhunter.demo.site import Look, Site

PAGE_SIZE = 8
_SCRIPTS = ("app.js", "preact-htm.js")
_FIELDS = (
    Field("q", "Words", ("title", "author", "subject")),
    Field("subject", "Subject", ("subject",), "equal"),
    Field("author", "Author", ("author",), "equal"),
)
_SHELL = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Lantern Books</title>
<style>body { font-family: sans-serif; max-width: 60em; margin: auto }</style>
<script type="module" src="/assets/app.js"></script></head>
<body><noscript>Please enable JavaScript.</noscript><div id="app"></div></body></html>"""


class SinglePageSite(Site):
    """A site whose pages a script draws from a JSON API."""

    def __init__(self) -> None:
        super().__init__(Look("Lantern Books", ""))
        self.records = books()
        self.routes |= {f"/assets/{name}": _script for name in _SCRIPTS}
        self.routes |= {f"/books/{book['id']}": self.home for book in self.records}
        self.routes |= {
            "/api/subjects": lambda _: _json(values_of(self.records, "subject")),
            "/api/authors": self._authors,
            "/api/books": self._search,
            "/api/book": self._book,
        }

    def home(self, request: Request) -> Response:
        return Response(_SHELL)

    def _authors(self, request: Request) -> Response:
        return _json(values_of(find(self.records, _FIELDS, request.query), "author"))

    def _search(self, request: Request) -> Response:
        asked = request.query.get("page", "1")
        if not (asked.isdecimal() and len(asked) < 9 and (page := int(asked))):
            return _json({"error": "bad page"}, 400)
        found, end = find(self.records, _FIELDS, request.query), page * PAGE_SIZE
        items, has_more = found[end - PAGE_SIZE : end], end < len(found)
        return _json({"total": len(found), "page": page, "hasMore": has_more, "items": items})

    def _book(self, request: Request) -> Response:
        book = next((each for each in self.records if each["id"] == request.query.get("id")), None)
        return _json(book, 200 if book else 404)


def _script(request: Request) -> Response:
    script = data_path("demo", "spa", request.path.rpartition("/")[2])
    return Response(script.read_bytes(), headers={"Content-Type": "text/javascript"})


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, {"Content-Type": "application/json"})


def create() -> SinglePageSite:
    return SinglePageSite()
