import pytest

from formhunter.prequery import link_acts

SITE = "https://site.example"


@pytest.mark.parametrize(
    "path",
    [
        "/logout", "/users/sign_out", "/LogOff.aspx", "/logout;jsessionid=1", "/notes/4/delete",
        "/deleteComment.php?id=3", "/cart/add/12", "/basket/12/add", "/add-to-cart/12",
        "/?add-to-cart=12", "/?logout", "/i.php?title=Tea&action=purge", "/i.php?action=watch",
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
        ("/list?lang=en&delete=0", "English"),
        ("/list?mode=new", "New books"),
        ("/jobs/removal-driver", "Removal driver"),
        ("/cart", "Basket"),
        ("/page#delete", ""),
    ],
)
def test_link_that_only_reads(path, text):
    assert not link_acts(SITE + path, text)
