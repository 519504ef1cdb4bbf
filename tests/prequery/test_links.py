import pytest

from formhunter.crawl.frontier import Frontier
from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.prequery.gate.links import is_refused_on

SITE = "https://site.example"


@pytest.mark.parametrize(
    "path",
    [
        "/logout", "/users/sign_out", "/LogOff.aspx", "/logout;jsessionid=1", "/notes/4/delete",
        "/deleteComment.php?id=3", "/cart/add/12", "/basket/12/add", "/add-to-cart/12",
        "/?add-to-cart=12", "/?logout", "/i.php?title=Tea&action=purge", "/i.php?action=watch",
        "/?action=archivefilter", "/?op=deleteinvoice", "/?do=invoiceDelete", "/?cmd=set_foo",
        "/issue?@action=retire", "/i.php?route=account/logout", "/wiki/Special:UserLogout",
        "/i.php?title=Special:UserLogout", "/i18n/setlang/", "/set_language/de", "/?setlang=fr",
        "/language/switch/de", "/post/7/like", "/vote?id=3", "/unsubscribe/abc", "/abmelden",
        "/d%C3%A9connexion", "/ucp.php?mode=logout", "/cart?add=12", "/search/12/delete",
    ],
)  # fmt: skip
def test_address_that_acts(path):
    assert link_acts(SITE + path)


@pytest.mark.parametrize(
    "text",
    [
        "Log out",
        " Add to Basket ",
        "Se déconnecter",
        "Выйти",
        "加入購物車",
        "ログアウト",
        "[delete]",
    ],
)
def test_text_that_acts(text):
    assert link_acts(f"{SITE}/go?x=1", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/", "Home"),
        ("/books/how-to-delete-your-past", "How to Delete Your Past"),
        ("/books/the-vote_12/", "The Vote"),
        ("/search?q=delete", "delete"),
        ("/search?q=log+out&action=search", "Next"),
        ("/search?title=vote&page=2", "2"),
        ("/search/unsubscribe", ""),
        ("/wiki/Vote", "Vote"),
        ("/watch?v=12", "Trailer"),
        ("/i.php?title=Tea&action=history", "History"),
        ("/?action=archivesearch", "Archive"),
        ("/?action=addressbook", "Addresses"),
        ("/?action=publishers", "Publishers"),
        ("/list?lang=en&delete=0", "English"),
        ("/list?mode=new", "New books"),
        ("/jobs/removal-driver", "Removal driver"),
        ("/cart", "Basket"),
        ("/page#delete", ""),
    ],
)
def test_link_that_only_reads(path, text):
    assert not link_acts(SITE + path, text)


def followed(html, path="/"):
    frontier = Frontier("site.example", None, max_depth=3)
    frontier.add_links(Page(SITE + path, html), 0)
    return sorted(stop.url.removeprefix(SITE) for stop in iter(frontier.pop, None))


def rows(row):
    return "".join(row.format(id=41 + n, title=title) for n, title in enumerate(["Emma", "Dune"]))


@pytest.mark.parametrize(
    "extra",
    [
        '<a href="/x?n={id}">Qwzx</a>',
        '<a href="/b/{id}/x"><svg></svg></a>',
        '<a href="/x/{id}">Qwzx <span class="sr-only">{title}</span></a>',
        '<a href="/x/{title}">Qwzx</a>',
        '<a href="/x/{id}">{id} qwzx</a>',
    ],
)
def test_of_a_row_only_the_title_link_is_followed_in_any_language(extra):
    assert followed(rows('<div><a href="/b/{id}">{title}</a> ' + extra + "</div>")) == [
        "/b/41",
        "/b/42",
    ]


@pytest.mark.parametrize("caption", ["Search this collection", "Details", "Scopri di più"])
def test_a_repeated_link_that_is_known_to_read_is_followed(caption):
    html = rows('<div><h3>{title}</h3><a href="/c/{id}">' + caption + "</a></div>")
    assert followed(html) == ["/c/41", "/c/42"]


def test_a_record_s_page_leads_only_to_menus_searches_and_other_records():
    html = """<nav><a href="/page?id=3">Qwzx</a></nav><h1>Emma</h1><p>Author: Austen</p>
        <p>Year: 1815</p><a href="/x?b=4101">Yes</a> <a href="/poll?p=7&a=2">Zzz</a>
        <a href="/b/4102">Dune</a> <a href="/opac?v=2">Advanced search</a>"""
    assert followed(html, "/b/4101") == ["/b/4102", "/opac?v=2", "/page?id=3"]


def test_a_menu_s_pages_are_followed_whatever_they_are_called():
    html = '<a href="/node/3">Borrow and renew</a> <a href="/node/4">Join us</a>'
    assert followed(html) == ["/node/3", "/node/4"]


@pytest.mark.parametrize(
    "html",
    [
        '<div class="unavailable"><a href="/b/12/hold">Hold</a></div>',
        'Author: Eco, Year: 1980<div class="dropdown-menu"><a href="/x?id=12">Zzz</a></div>',
        '<div class="has-sidenav"><h1>Emma</h1><a href="/want/12">I want this book</a></div>',
        '<a href="/borrow/emma">Borrow</a>',
        '<a href="/r.php?id=12&v=5">5 stars</a>',
    ],
)
def test_a_link_about_the_page_s_own_record_is_not_followed(html):
    assert followed(html, "/b/12") == []


def test_five_stars_in_each_row_are_no_pager():
    stars = "".join(f'<a href="/r?b={{id}}&s={n}">{n}</a>' for n in range(1, 6))
    html = rows('<div><a href="/b/{id}">{title}</a><span>' + stars + "</span></div>")
    assert followed(html) == ["/b/41", "/b/42"]


@pytest.mark.parametrize(
    "row",
    [
        '<div><h3>{title}</h3><a href="/db/{title}">Qwzx</a></div>',
        '<div><h3>{title}</h3><a href="/db/{id}">Access database</a></div>',
        '<div><a href="/index.php?id={id}"><img alt=""></a></div>',
        '<a href="/archive/{id}">Vol. {id}</a>',
    ],
)
def test_a_row_s_only_link_may_be_its_title_link(row):
    assert len(followed(rows(row))) == 2


def test_an_address_is_refused_for_any_link_to_it():
    shows, deletes = '<a href="/notes/4">Tea</a>', '<a href="/notes/4" data-method="delete">x</a>'
    assert not is_refused_on(Page(f"{SITE}/", shows), f"{SITE}/notes/4")
    assert is_refused_on(Page(f"{SITE}/", shows + deletes), f"{SITE}/notes/4")
