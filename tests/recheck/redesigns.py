"""A book site whose every part can be redesigned, and the redesigns."""

import json
from dataclasses import dataclass, replace
from html import escape
from urllib.parse import urlencode

from formhunter.demo.records import books
from formhunter.demo.server import Response

TOKEN = "f3a9c1d27be04468a1"


@dataclass(frozen=True)
class Shop:
    records: tuple = books()
    page: str = "/"
    action: str = "/search"
    method: str = "get"
    box: str = "q"
    extra: str = ""
    style: str = "table"
    columns: tuple = ("author", "year", "subject")
    css: str = "hit"
    pager: str = "page"
    size: int = 10
    charset: str = "utf-8"
    folder: str = "book"
    backwards: bool = False

    def hits(self, words):
        found = [
            book
            for book in self.records
            if words and words.lower() in " ".join(book[k] for k in ("title", "author")).lower()
        ]
        return found[::-1] if self.backwards else found

    def form(self):
        token = f'<input type="hidden" name="csrf_token" value="{TOKEN}">' * (self.method == "post")
        return (
            f'<form action="{self.action}" method="{self.method}" role="search">{token}'
            f'<label>Keywords <input type="search" name="{self.box}"></label>{self.extra}'
            "<button>Search</button></form>"
        )

    def __call__(self, request):
        if request.path == self.action:
            return self.search(request)
        if request.path == self.page:
            return self.html(f"<h1>Library catalogue</h1>{self.form()}")
        if request.path == "/":
            return self.html(f'<h1>Library</h1><a href="{self.page}">Search the catalogue</a>')
        return Response("Not found", 404)

    def html(self, body):
        headers = {"Content-Type": f"text/html; charset={self.charset}"}
        return Response(body.encode(self.charset, "xmlcharrefreplace"), 200, headers)

    def search(self, request):
        sent = {**request.query, **request.form}
        if self.method == "post" and self.pager not in sent and sent.get("csrf_token") != TOKEN:
            return Response("Forbidden", 403)
        words = sent.get(self.box, "").encode(errors="surrogateescape")
        words = words.decode(self.charset, "replace")
        found = self.hits(words)
        by_page = self.pager == "page"
        at = int(sent.get(self.pager, by_page))
        start = (at - 1) * self.size if by_page else at
        shown = found[start : start + self.size]
        onward = {self.box: words, self.pager: at + (1 if by_page else self.size)}
        url = f"{self.action}?{urlencode(onward, encoding=self.charset, errors='replace')}"
        has_next = start + self.size < len(found)
        if self.style == "json":
            rows = [
                {"url": self.url(book), **{key: book[key] for key in ("title", *self.columns)}}
                for book in shown
            ]
            document = {"total": len(found), "results": rows, "next": url if has_next else None}
            return Response(json.dumps(document), headers={"Content-Type": "application/json"})
        if not shown:
            return self.html("<h1>Catalogue</h1><p>No results found.</p>")
        pager = f'<a href="{escape(url)}">Next</a>' * has_next
        count = f"<p>{len(found)} books found</p>"
        return self.html(f"<h1>Catalogue</h1>{count}{self.listing(shown)}<div>{pager}</div>")

    def url(self, book):
        return f"/{self.folder}/{book['id']}"

    def listing(self, shown):
        frame, row, cell = STYLES[self.style]
        head = "".join(f"<th>{key.title()}</th>" for key in ("title", *self.columns))
        rows = (
            row.format(
                css=self.css,
                link=f'<a href="{self.url(book)}">{escape(book["title"])}</a>',
                cells="".join(
                    cell.format(key=key, label=key.title(), value=escape(book[key]))
                    for key in self.columns
                ),
            )
            for book in shown
        )
        return frame.format(css=self.css, head=head, rows="".join(rows))


STYLES = {
    "table": (
        '<table class="{css}s"><tr>{head}</tr>{rows}</table>',
        '<tr class="{css}"><td>{link}</td>{cells}</tr>',
        "<td>{value}</td>",
    ),
    "bare": ("<table>{rows}</table>", "<tr><td>{link}</td>{cells}</tr>", "<td>{value}</td>"),
    "cards": (
        '<div class="{css}s">{rows}</div>',
        '<div class="{css}"><h3>{link}</h3>{cells}</div>',
        '<p class="{key}">{value}</p>',
    ),
    "labelled": (
        "<ol>{rows}</ol>",
        '<li class="{css}"><h3>{link}</h3>{cells}</li>',
        "<p>{label}: {value}</p>",
    ),
    "terms": ("<dl>{rows}</dl>", "<dt>{link}</dt><dd>{cells}</dd>", "<div>{label}: {value}</div>"),
}
AUTHOR_BOX = '<label>Author <input name="au"></label>'
OLD = Shop()
CARDS = Shop(style="cards")
POSTED = Shop(method="post")


def redesign(old=OLD, **changes):
    return old, replace(old, **changes)


REDESIGNS = {
    "field renamed": redesign(box="term"),
    "table into cards": redesign(style="cards"),
    "action moved": redesign(action="/catalogue/find"),
    "GET into POST": redesign(method="post"),
    "form moved": redesign(page="/catalogue", box="words"),
    "columns reordered": redesign(columns=("subject", "year", "author")),
    "classes renamed": redesign(CARDS, css="product"),
    "pager changed": redesign(pager="offset", size=7),
    "encoding changed": redesign(charset="windows-1252"),
    "JSON": redesign(style="json"),
    "addresses changed": redesign(folder="item"),
    "several": redesign(box="s", action="/find", method="post", style="labelled", folder="w"),
    "bare cells swapped": redesign(Shop(style="bare"), columns=("subject", "year", "author")),
    "labelled lines swapped": redesign(Shop(style="labelled"), columns=("subject", "author")),
    "cards into terms": redesign(CARDS, style="terms", backwards=True),
    "POST into GET": redesign(POSTED, method="get", box="find"),
    "page moved alone": redesign(Shop(page="/old", method="post"), page="/new"),
    "JSON into table": redesign(Shop(style="json"), style="table"),
    "renamed and re-sorted": redesign(box="k", backwards=True, size=4),
    "UTF-8 at last": redesign(Shop(charset="windows-1252"), charset="utf-8"),
}
