"""What all practice sites share: routes, the frame of a page, and state that can change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from formhunter.demo import layouts
from formhunter.demo.layouts import LOGIN_FORM, NEWSLETTER_FORM, Html, html, join, link_list
from formhunter.demo.server import App, Request, Response

_DOCUMENT = """<!DOCTYPE html>
<html lang="{}"><head><meta charset="{}"><title>{} - {}</title><style>
body {{ font-family: sans-serif; max-width: 60em; margin: auto }}
nav li, .menu li {{ display: inline; margin-right: 1em }}
.card {{ display: inline-block; width: 14em; vertical-align: top }}
</style></head><body>
{}
</body></html>"""


@dataclass(frozen=True)
class Look:
    """A site's name, frame, language and fixed pages."""

    name: str
    welcome: str
    pages: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # path: title, text
    frame: str = layouts.SEMANTIC_FRAME
    home_label: str = "Home"
    language: str = "en"
    charset: str = "utf-8"
    login: bool = False
    newsletter: bool = False


@dataclass(frozen=True)
class VisitorChange:
    """Something that a visitor did to a site, with the values that were sent."""

    kind: str
    values: Mapping[str, str]


class Site:
    """A practice site: a function from a request to a response.

    `changes` lists all that visitors have done to the site. A crawl must leave it empty.
    """

    def __init__(self, look: Look) -> None:
        self.look = look
        self.changes: list[VisitorChange] = []
        self.routes: dict[str, App] = {"/": self.home, "/robots.txt": _robots}
        self.routes |= dict.fromkeys(look.pages, self._text_page)
        self.menu = [("/", look.home_label), *((p, title) for p, (title, _) in look.pages.items())]
        if look.login:
            self.routes["/login"] = self._login
            self.menu.append(("/login", "Log in"))
        if look.newsletter:
            self.routes["/newsletter"] = self._subscribe

    def __call__(self, request: Request) -> Response:
        return self.routes.get(request.path, self.not_found)(request)

    def search_box(self, request: Request) -> Html:
        return Html()

    def side_bar(self) -> Html:
        return Html()

    def home(self, request: Request) -> Response:
        return self.page(request, self.look.name, [html("<p>{}</p>", self.look.welcome)])

    def not_found(self, request: Request) -> Response:
        return self.page(request, "404 Not Found", [], 404)

    def page(
        self, request: Request, title: str, content: Sequence[Html], status: int = 200
    ) -> Response:
        look = self.look
        body = html(
            look.frame,
            look.name,
            link_list(self.menu),
            self.search_box(request),
            html("<h1>{}</h1>\n{}", title, join(content)),
            self.side_bar(),
            html("{}<p>© {}</p>", NEWSLETTER_FORM if look.newsletter else "", look.name),
        )
        document = html(_DOCUMENT, look.language, look.charset, title, look.name, body)
        headers = {"Content-Type": f"text/html; charset={look.charset}"}
        return Response(document.encode(look.charset, "xmlcharrefreplace"), status, headers)

    def change(self, request: Request, kind: str, message: str) -> Response:
        self.changes.append(VisitorChange(kind, {**request.query, **request.form}))
        return self.page(request, message, [])

    def _text_page(self, request: Request) -> Response:
        title, text = self.look.pages[request.path]
        return self.page(request, title, [html("<p>{}</p>", text)])

    def _login(self, request: Request) -> Response:
        if request.method == "POST" or request.query:
            return self.change(request, "login", "Wrong user name or password")
        return self.page(request, "Log in", [LOGIN_FORM])

    def _subscribe(self, request: Request) -> Response:
        return self.change(request, "newsletter", "Thank you for subscribing")


def _robots(_: Request) -> Response:
    return Response("User-agent: *\nDisallow: /admin/\n", headers={"Content-Type": "text/plain"})
