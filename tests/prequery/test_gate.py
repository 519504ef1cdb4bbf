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
        ("Post", "other"),
        ("Update", "other"),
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
        (form(QUERY + button("Erase all") + button("Search")), "other_button"),
        (form(QUERY + '<button name="do" value="delete">Go</button>'), "order"),
        (form(QUERY + '<input type="image" src="/i/add_to_cart.png">'), "button"),
        (form(SEARCH, "/items/remove"), "address"),
        (form(SEARCH, "/bulkDelete.php"), "address"),
        (form(SEARCH, "/deleteall"), "address"),
        (form(SEARCH, "/tags/update"), "address"),
        (form(SEARCH, "/alerts/new", "post"), "address"),
        (form(SEARCH, "/cart/add"), "address"),
        (form(SEARCH, "/i.php?action=purge", "post"), "order"),
        (form(SEARCH, "mailto:desk@site.example"), "scheme"),
        (form(QUERY + '<button formaction="/search/save">Search</button>'), "address"),
        (form(SEARCH + hidden("_method", "DELETE"), method="post"), "method"),
        (form(SEARCH + hidden("_method", "patch"), method="post"), "method"),
        (form(SEARCH + hidden("a", "delete")), "switch"),
        (form(SEARCH + hidden("remove", "all")), "switch"),
        (form(QUERY + '<button onclick="return confirm(1)">Go</button>'), "confirmation"),
        (form(box("Surname") + button("Find my booking")), "button"),
        (form(QUERY + button("Hide these")), "unknown_button"),
        (form('<input name="q">' + button("Jiandikishe")), "unknown_button"),
        (form(box("Keywords", "q") + select("f", "Daily", "Weekly") + GO), "opt_in"),
        (form(box("Add a keyword", "keyword") + button("+")), "button"),
        (form(box("Your query", "query") + button("Send"), method="post"), "weak_post"),
        (form("<h2>Name the mascot</h2>" + box("Title") + GO), "unknown_purpose"),
        (form(box("Keywords", "q") + box("Your e-mail") + button("Search")), "private_field"),
        (form("<h2>Email these results</h2>" + box("To") + GO, "/search/mail"), "heading"),
        (form(SEARCH + hidden("op", "subscribe")), "order"),
        (form(box("Item", "q") + GO + hidden("cmd", "_cart")), "order"),
        (form(SEARCH + hidden("save_search", "1")), "switch"),
        (form(QUERY + select("action", "Archive", "Delete") + GO), "order"),
        (form(box("E-Mail-Adresse") + button("Suchen"), "/suche"), "private_field"),
        (form(box("手機號碼") + button("查詢")), "private_field"),
        (form('<input name="q" placeholder="you@site.example">' + GO), "private_field"),
        (form(box("Booking reference") + box("Surname", "b") + button("Find")), "telling_field"),
        (form(box("Keywords") + '<input type="email" name="e">' + GO, "/search"), "private_field"),
        (form(box("Find") + box("Replace with", "b") + GO), "telling_field"),
        (form('<input name="title" value="Dune"><input name="genre" value="SF">' + GO), "record"),
        (form("<h2>Konto finden</h2>" + box("Name") + button("Suchen")), "promise"),
        (form(box("Search for notes to delete", "q") + button("Search")), "promise"),
        (form("<p>Matching rows will be deleted.</p>" + SEARCH, "/search"), "promise"),
        (form("<h2>Add a book</h2>" + box("Title") + box("Author", "b") + GO), "heading"),
        (form("<h2>Job alert</h2>" + box("Keywords", "q") + button("OK")), "heading"),
        (form("<h2>Report a missing book</h2>" + box("ISBN") + button("Submit")), "heading"),
    ],
)
def test_check_that_objects(html, check):
    for classifier in CLASSIFIERS:
        decision = judge(html, classifier)
        assert not decision.searchable
        assert decision.evidence["gate"]["check"] == check


@pytest.mark.parametrize(
    ("inside", "kind"),
    [
        (box("User", "u") + '<input type="password" name="p">' + GO, "login"),
        ('<input type="password" name="p"><input type="password" name="r">' + GO, "other"),
        (box("E-mail") + button("Subscribe"), "newsletter"),
        (box("E-mail") + GO, "other"),
        (box("Performer", "user") + GO, "other"),
        (box("Quantity") + GO, "other"),
        (box("Year from", "from") + box("to", "to") + button("Filter"), "range"),
        (box("From", "from") + box("To", "to") + button("Filter"), "range"),
        ('<h3>Price</h3><input name="from"><input name="to">' + button("Search"), "range"),
        (
            '<input type="number" name="a"><input type="number" name="b">' + button("Search"),
            "range",
        ),
        (hidden("q", "tea") + select("sort", "Price", "Title") + GO, "settings"),
        (select("per_page", "10", "50") + select("order", "Up", "Down") + GO, "settings"),
        (select("language", "English", "Deutsch") + GO, "settings"),
        (box("Go to page", "p") + GO, "navigation"),
        (box("Record number", "id") + button("Show"), "navigation"),
        (select("to", "/news", "/about") + GO, "navigation"),
        (box("Anything") + GO, "other"),
    ],
)
def test_a_kind_is_stated_only_if_the_form_shows_it(inside, kind):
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


@pytest.mark.parametrize(
    "caption",
    [
        "Request search",
        "Memorizza ricerca",
        "Bevaka sökning",
        "Suchauftrag erteilen",
        "Salvează căutarea",
        "Never show their jobs",
        "追蹤這項搜尋",
    ],
)
def test_the_noun_search_does_not_make_a_button_safe(caption):
    assert not judge(form(QUERY + button(caption), "/list")).searchable


@pytest.mark.parametrize(
    "html",
    [
        form(box("Title") + '<input type="submit" name="save" value="Search">', method="post"),
        form(box("Search for a book", "search") + GO, "/cart.php?m=search", "post"),
        form(box("Word or phrase", "REQUEST") + button("Search"), method="post"),
        form(box("Title") + box("Creator", "b") + box("Added by", "user") + button("Search")),
        form(
            "<p>The results will open below.</p>" + box("Role") + button("Show jobs"), method="post"
        ),
        form(box("Performer", "user") + box("Target", "page") + box("Tag", "t") + button("Show")),
        form(
            box("Keywords") + select("team", "All", "Sales") + button("Update results"),
            method="post",
        ),
    ],
)
def test_what_a_visitor_sees_outweighs_internal_names(html):
    assert judge(html).searchable


@pytest.mark.parametrize(
    ("label", "searchable"),
    [
        ("Put my CV in front of the top five matches", False),
        ("Et me prévenir chaque semaine des nouveautés", False),
        ("Include titles that are out of print", True),
        ("Large print", True),
    ],
)
def test_a_ticked_box_must_be_known_to_narrow_the_search(label, searchable):
    tick = f'<label><input type="checkbox" name="t" checked> {label}</label>'
    assert judge(form(SEARCH + tick)).searchable == searchable


def test_a_post_needs_more_evidence_than_a_get():
    inside = box("Title") + box("Author", "b") + GO
    assert judge(form(inside), "rules").searchable
    assert judge(form(inside, method="post"), "rules").evidence["gate"]["check"] == "weak_post"


def test_only_the_combined_classifier_settles_a_doubt():
    inside = (
        "<p>Matching titles will be listed below.</p>" + box("Keywords", "q") + button("Submit")
    )
    html = "<h2>Search the catalogue</h2>" + form(inside, "/catalogue", "post")
    decisions = {name: judge(html, name) for name in CLASSIFIERS}
    assert [name for name, each in decisions.items() if each.searchable] == ["combined"]
    assert list(decisions["combined"].evidence["doubts"]) == ["unexplained_text"]


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (form(QUERY + button("Save search")), 'the button "Save search" asks for a change'),
        (form(SEARCH + box("Quantity")), 'no search has the field "Quantity"'),
        (form(SEARCH, "/notes/delete"), '"delete" in its address'),
    ],
)
def test_the_evidence_names_what_fired(html, cause):
    assert judge(html).evidence["gate"]["cause"] == cause
