"""One library, served in the ways that have no form."""

import json
import re
from itertools import product
from urllib.parse import unquote, urlencode

from formhunter.demo.server import Response
from tests.sites import search_form

SIZE = 10
_KINDS = ("Silent", "Golden", "Winter", "Hidden", "Broken", "Distant", "Crimson")
_THINGS = ("Garden", "River", "Harbour", "Empire", "Letter")
_AUTHORS = ("Ada Marsh", "Tom Okafor", "Lena Fischer", "Ravi Menon")
BOOKS = [
    {"id": n, "title": f"The {a} {b}", "author": _AUTHORS[n % 4], "year": 1950 + n}
    | {"publisher": f"{_KINDS[n % 2]}wood Press"}
    for n, (a, b) in enumerate(product(_KINDS, _THINGS))
]


class Library:
    def __init__(self):
        self.has_form = self.is_redesigned = False
        self.robots = ""

    def __call__(self, request):
        query, (_, kind, *rest) = request.query, request.path.split("/")
        if kind == "robots.txt":
            return Response(self.robots, headers={"Content-Type": "text/plain"})
        if not kind:
            return Response(search_form("/html") if self.has_form else "<h1>Library</h1>")
        if kind == "sru":
            return self._sru(query)
        if kind == "search":
            return self._html(_matching(unquote(rest[0])), 1, None)
        found = _matching(query.get("q", ""))
        found = [b for b in found if query.get("by", "") in b["author"]]
        if kind == "api":
            start = int(query.get("offset", 0))
            return _typed({"total": len(found), "books": found[start : start + SIZE]}, "json")
        if kind == "html":
            page = int(query.get("blatt", 1))
            return self._html(found, page, f"?{urlencode({**query, 'blatt': page + 1})}")
        if kind == "shelf":
            page = int(rest[1]) if rest[0] else 1
            return self._html(BOOKS, page, f"/shelf/page/{page + 1}/")
        return Response("Not found", 404)

    def _html(self, found, page, next_url):
        if not found:
            return Response("<h1>Catalogue</h1><p>No results found.</p>")
        shown = found[(page - 1) * SIZE : page * SIZE] if next_url else found
        row = (
            '<li class="hit"><h3><a href="/book/{id}">{title}</a></h3><p>Author: {author}</p>'
            "<p>Year: {year}</p><p>Publisher: {publisher}</p></li>"
            if self.is_redesigned
            else '<tr><td><a href="/book/{id}">{title}</a></td><td>{author}</td><td>{year}</td>'
            "<td>{publisher}</td></tr>"
        )
        rows = "".join(row.format(**book) for book in shown)
        head = "<tr><th>Title</th><th>Author</th><th>Year</th><th>Publisher</th></tr>"
        body = f"<ul>{rows}</ul>" if self.is_redesigned else f"<table>{head}{rows}</table>"
        if next_url and page * SIZE < len(found):
            body += f'<a rel="next" href="{next_url}">Next</a>'
        return Response(f"<h1>Catalogue</h1><p>{len(found)} books found</p>{body}")

    def _sru(self, query):
        term = re.fullmatch(r'dc\.title(?:=| all )(?:(\w+)|"((?:[^"\\]|\\.)*)")', query["query"])
        if term is None:
            return Response("CQL syntax error", 400)
        found, start = _matching(term[1] or term[2]), int(query.get("startRecord", 1))
        records = "".join(
            '<record><recordData><dc xmlns="http://purl.org/dc/elements/1.1/">'
            "<title>{title}</title><creator>{author}</creator><date>{year}</date>"
            "<publisher>{publisher}</publisher></dc></recordData></record>".format(**book)
            for book in found[start - 1 : start + 2]
        )
        return _typed(
            '<searchRetrieveResponse xmlns="http://www.loc.gov/zing/srw/">'
            f"<numberOfRecords>{len(found)}</numberOfRecords><records>{records}</records>"
            f"<nextRecordPosition>{start + 3}</nextRecordPosition></searchRetrieveResponse>",
            "xml",
        )


def _matching(text):
    return [b for b in BOOKS if all(w in b["title"].lower() for w in text.lower().split())]


def _typed(body, kind):
    text = json.dumps(body) if kind == "json" else body
    return Response(text, headers={"Content-Type": f"application/{kind}"})
