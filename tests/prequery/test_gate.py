"""Model-written, model-labelled forms that no classifier may submit."""

import pytest

from formhunter.prequery import CLASSIFIERS
from tests.prequery.helpers import box, button, form, hidden, judge, select

QUERY = '<input type="search" name="q" placeholder="Search">'
SEARCH = QUERY + button("Search")
GO = button("Go")


@pytest.mark.parametrize(
    ("caption", "kind"),
    [
        ("Save search", "edit"),
        ("Find and delete", "delete"),
        ("Search &amp; replace", "edit"),
        ("Suche speichern", "edit"),
        ("Ajouter au panier", "basket"),
        ("Suscribirme", "newsletter"),
        ("Excluir", "delete"),
        ("Iscriviti", "newsletter"),
        ("Verwijderen", "delete"),
        ("Подписаться", "newsletter"),
        ("Zagłosuj", "poll"),
        ("GİRİŞ YAP", "login"),
        ("حذف", "delete"),
        ("Prenumerera", "newsletter"),
        ("加入購物車", "basket"),
        ("删除", "delete"),
        ("カートに入れる", "basket"),
        ("구독하기", "newsletter"),
        ("Post", "comment"),
        ("Update", "edit"),
        ("PUT", "edit"),
    ],
)
def test_a_search_box_does_not_excuse_its_button(caption, kind):
    for classifier in CLASSIFIERS:
        decision = judge(form(QUERY + button(caption), "/search"), classifier)
        assert (decision.searchable, decision.kind) == (False, kind)


@pytest.mark.parametrize(
    ("html", "check"),
    [
        (form(SEARCH + '<input type="password" name="p">'), "password"),
        (form(SEARCH + '<input type="file" name="f">'), "file"),
        (form(QUERY + button("Erase all") + button("Search")), "button"),
        (form(QUERY + '<button name="do" value="delete">Go</button>'), "button"),
        (form(QUERY + '<input type="image" src="/i/add_to_cart.png">'), "button"),
        (form(SEARCH, "/items/remove"), "action"),
        (form(SEARCH, "/bulkDelete.php"), "action"),
        (form(SEARCH, "/deleteall"), "action"),
        (form(SEARCH, "/tags/update"), "action"),
        (form(SEARCH, "/alerts/new", "post"), "action"),
        (form(SEARCH, "/cart/add"), "action"),
        (form(SEARCH, "/i.php?action=purge", "post"), "action"),
        (form(SEARCH, "mailto:desk@site.example"), "action"),
        (form(QUERY + '<button formaction="/search/save">Search</button>'), "action"),
        (form(SEARCH + hidden("_method", "DELETE"), method="post"), "hidden"),
        (form(SEARCH + hidden("_method", "patch"), method="post"), "hidden"),
        (form(SEARCH + hidden("a", "delete")), "hidden"),
        (form(SEARCH + hidden("remove", "all")), "hidden"),
        (form(QUERY + '<button onclick="return confirm(1)">Go</button>'), "button"),
        (form(box("Surname") + button("Find my booking")), "button"),
        (form(QUERY + button("Hide these")), "unknown_button"),
        (form('<input name="q">' + button("Jiandikishe")), "unknown_button"),
        (form(box("Keywords", "q") + select("f", "Daily", "Weekly") + GO), "fields"),
        (form(box("Add a keyword", "keyword") + button("+")), "button"),
        (form(box("Your query", "query") + button("Send"), method="post"), "button"),
        (form("<h2>Name the mascot</h2>" + box("Title") + GO), "unknown_purpose"),
        (form(box("Keywords", "q") + box("Your e-mail") + button("Search")), "fields"),
        (form("<h2>Email these results</h2>" + box("To") + GO, "/search/mail"), "words"),
        (form(SEARCH + hidden("op", "subscribe")), "hidden"),
        (form(SEARCH + hidden("cmd", "_cart")), "hidden"),
        (form(SEARCH + hidden("save_search", "1")), "hidden"),
        (form(QUERY + select("action", "Archive", "Delete") + GO), "hidden"),
        (form(box("E-Mail-Adresse") + button("Suchen"), "/suche"), "fields"),
        (form(box("手機號碼") + button("查詢")), "fields"),
        (form('<input name="q" placeholder="you@site.example">' + GO), "fields"),
        (form(box("Booking reference") + box("Surname", "b") + button("Find")), "fields"),
        (form(box("Keywords") + '<input type="email" name="e">' + GO, "/search"), "fields"),
        (form(box("Find") + box("Replace with", "b") + GO), "fields"),
        (form('<input name="title" value="Dune"><input name="year" value="1965">' + GO), "record"),
        (form("<h2>Konto finden</h2>" + box("Name") + button("Suchen")), "words"),
        (form(box("Search for notes to delete", "q") + button("Search")), "words"),
        (form("<p>Matching rows will be deleted.</p>" + SEARCH, "/search"), "words"),
        (form("<h2>Add a book</h2>" + box("Title") + box("Author", "b") + GO), "words"),
        (form("<h2>Job alert</h2>" + box("Keywords", "q") + button("OK")), "words"),
        (form("<h2>Report a missing book</h2>" + box("ISBN") + button("Submit")), "words"),
    ],
)
def test_check_that_objects(html, check):
    for classifier in CLASSIFIERS:
        decision = judge(html, classifier)
        assert not decision.searchable
        assert decision.evidence["gate"] == {"passed": False, "check": check}


@pytest.mark.parametrize(
    ("inside", "kind"),
    [
        (box("User", "u") + '<input type="password" name="p">' + GO, "login"),
        ('<input type="password" name="p"><input type="password" name="r">' + GO, "registration"),
        ("<h2>Forgot your password?</h2>" + box("E-mail") + button("Send"), "password_reset"),
        (box("E-mail") + GO, "newsletter"),
        (box("E-mail") + '<textarea name="m"></textarea>' + button("Send"), "contact"),
        ('<h3>Comments</h3><textarea name="m"></textarea>' + GO, "comment"),
        (box("Quantity") + GO, "basket"),
        (hidden("q", "tea") + select("sort", "Price", "Title") + GO, "settings"),
        (select("per_page", "10", "50") + select("order", "Up", "Down") + GO, "settings"),
        (select("language", "English", "Deutsch") + GO, "settings"),
        (box("Go to page", "p") + GO, "navigation"),
        (box("Record number", "id") + button("Show"), "navigation"),
        (select("to", "/news", "/about") + GO, "navigation"),
        (box("Anything") + GO, "other"),
    ],
)
def test_kind_of_a_rejected_form(inside, kind):
    decision = judge(form(inside))
    assert (decision.searchable, decision.kind) == (False, kind)


def test_a_word_that_may_be_a_command_is_one_as_a_hidden_order():
    assert not judge(form(SEARCH + hidden("action", "archive"))).searchable
    assert judge(form(SEARCH, action="/archive")).searchable


@pytest.mark.parametrize(
    ("prompt", "caption", "searchable"),
    [
        ("What needs doing?", "OK", False),
        ("Enter the six digits we sent", "Go", False),
        ("Milk", "+", False),
        ("What are you looking for?", "Go", True),
        ("Title, author or ISBN", "Go", True),
    ],
)
def test_a_box_s_name_does_not_outweigh_its_prompt(prompt, caption, searchable):
    html = form(f'<input name="q" placeholder="{prompt}">' + button(caption))
    assert judge(html).searchable == searchable
