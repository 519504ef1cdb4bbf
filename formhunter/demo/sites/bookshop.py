"""A bookshop: POST with a session's single-use token, cards, and a basket."""

import hashlib
import secrets
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from formhunter.demo import layouts
from formhunter.demo.layouts import Html, form, hidden, html
from formhunter.demo.records import Field, Record, books, without_every
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.server import Request, Response
from formhunter.demo.site import Look

COOKIE = "shop_session"
LOOK = Look(
    name="Inkwhistle Books",
    welcome="Classic books in new paperback editions, sent out the next day.",
    pages={"/delivery": ("Delivery", "Orders over $30 are delivered free of charge.")},
    frame=layouts.DIV_FRAME,
    newsletter=True,
)


class Bookshop(SearchableSite):
    """A shop whose search needs a single-use token.

    Tokens are derived from the session, so they hold when another process takes over.
    """

    def __init__(self, design: Design, records: Sequence[Record]) -> None:
        super().__init__(design, records)
        self._spent: deque[str] = deque(maxlen=10_000)
        self._spending = threading.Lock()
        self.menu += [("/basket", "Basket"), ("/logout", "Log out")]
        self.routes |= {
            "/basket": self._basket,
            "/basket/add": lambda request: self.change(request, "basket", "Added to your basket"),
            "/logout": lambda request: self.change(request, "logout", "You have logged out"),
        }

    def __call__(self, request: Request) -> Response:
        if COOKIE in request.cookies:
            return super().__call__(request)
        session = secrets.token_hex(12)
        response = super().__call__(replace(request, cookies={COOKIE: session}))
        cookie = f"{COOKIE}={session}; Path=/; HttpOnly"
        return replace(response, headers={**response.headers, "Set-Cookie": cookie})

    def hidden_controls(self, request: Request) -> list[Html]:
        return [hidden("csrf_token", _token(request, secrets.token_hex(8)))]

    def record_extra(self, record: Record) -> Html:
        quantity = Html('<input type="text" name="quantity" value="1" size="2">')
        return form(
            "/basket/add", "post", [hidden("item", record["id"]), quantity], "Add to basket"
        )

    def search(self, request: Request) -> Response:
        paging = request.method == "GET" and self.design.page_parameter in request.query
        if paging or self._spend_token(request):
            return super().search(request)
        advice = html("<p>Your session has expired. Please reload the page and try again.</p>")
        return self.page(request, "403 Forbidden", [advice], 403)

    def _spend_token(self, request: Request) -> bool:
        sent = request.form if self.design.method == "post" else request.query
        token = sent.get("csrf_token", "")
        with self._spending:
            if token != _token(request, token[:16]) or token in self._spent:
                return False
            self._spent.append(token)
        return True

    def _basket(self, request: Request) -> Response:
        count = sum(change.kind == "basket" for change in self.changes)
        return self.page(request, "Your basket", [html("<p>Items in your basket: {}</p>", count)])


def _token(request: Request, nonce: str) -> str:
    material = f"{request.cookies[COOKIE]}/{nonce}".encode(errors="replace")
    return nonce + hashlib.sha256(material).hexdigest()[:24]


def design() -> Design:
    return Design(
        look=LOOK,
        fields=(Field("keywords", "Title, author or ISBN", ("title", "author", "isbn")),),
        columns={"author": "Author", "isbn": "ISBN", "price": "Price"},
        details={"publisher": "Publisher", "year": "Published"},
        listing=layouts.cards,
        action="/find",
        method="post",
        record_path="/product/{id}",
        browse_by="subject",
        page_parameter="p",
        page_size=8,
        wording=Wording(
            count="{total} books found",
            nothing="Sorry, we could not find any books for your search.",
            next="Next ›",
            browse="Departments",
            featured="Bestsellers",
        ),
    )


def create() -> Bookshop:
    return Bookshop(design(), without_every(books(), 5, 3))
