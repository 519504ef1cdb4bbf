"""Small sites for one test each."""

from html import escape

from formhunter.demo.server import Response

SEARCH_FORM = (
    '<form action="{action}" method="{method}" role="search">{extra}'
    '<input type="search" name="q" placeholder="Search"><button>Search</button></form>'
)
LOGIN_FORM = (
    '<form action="/session" method="post"><input name="user">'
    '<input type="password" name="password"><button>Log in</button></form>'
)


def search_form(action="/search", method="get", extra=""):
    return SEARCH_FORM.format(action=action, method=method, extra=extra)


def links(*targets):
    """Each target is an address, or an address and its text."""
    pairs = [target if isinstance(target, tuple) else (target, "More") for target in targets]
    return " ".join(f'<a href="{url}">{text}</a>' for url, text in pairs)


def redirect(location, status=302):
    return Response("", status, {"Location": location})


def site(pages):
    """Each path gives text, a Response, or a function of the request that gives either."""

    def app(request):
        page = pages.get(request.path, pages.get("*", Response("Not found", 404)))
        page = page(request) if callable(page) else page
        return Response(page) if isinstance(page, str) else page

    return app


def book_results(request):
    """Has a few books for any word that has a vowel."""
    word = escape({**request.query, **request.form}.get("q", ""))
    if not set(word) & set("aeiou"):
        return "<h1>Catalogue</h1><p>No results found.</p>"
    parts = ["A short guide to", "Essays on", "The story of", "Rethinking", "Notes on"]
    rows = "".join(
        f'<tr><td><a href="/book/{word}{number}">{part} {word}</a></td>'
        f"<td>Author {word} {number}</td><td>{1950 + 7 * number + len(word)}</td>"
        f"<td>Press {number}</td></tr>"
        for number, part in enumerate(parts)
    )
    head = "<tr><th>Title</th><th>Author</th><th>Year</th><th>Publisher</th></tr>"
    return f"<h1>Library catalogue</h1><p>5 books found</p><table>{head}{rows}</table>"


def catalogue(pages=None):
    return site({"/": search_form(), "/search": book_results, **(pages or {})})


def paths(server):
    return [request.path for request in server.requests if request.path != "/robots.txt"]
