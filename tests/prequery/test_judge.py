"""Model-written, model-labelled searches."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError
from formhunter.forms.model import Control, Form
from formhunter.prequery import CLASSIFIERS, judge_form
from formhunter.prequery.rules import matches_non_query_word
from tests.prequery.helpers import box, button, form, hidden, judge, select

SEARCH = button("Search")
STATE = hidden("__VIEWSTATE", "abc")
LOGIN = """<div><input name="c$txtUser"><input type="password" name="c$txtPass">
    <input type="submit" name="c$btnLogin" value="Log in"></div>"""


@pytest.mark.parametrize(
    ("html", "query_field"),
    [
        (form('<input name="s">'), "s"),
        (form(box("Search comments and posts") + button("Search comments")), "a"),
        (form(box("Search by name, email or phone", "q") + SEARCH), "q"),
        (form('<input name="q" placeholder="Try: cancel order, unsubscribe">' + SEARCH), "q"),
        (form('<input name="q" value="delete account">' + SEARCH), "q"),
        (form('<input name="q">' + SEARCH, "/blog/how-to-delete-old-files"), "q"),
        (form(box("Search the register") + SEARCH, "/register/search", "post"), "a"),
        (form("<h2>Newsletter archive</h2>" + box("Words", "q") + SEARCH), "q"),
        (form(box("Title") + box("Keywords", "k2") + box("Comments", "c") + SEARCH), "k2"),
        (form(box("Publisher") + box("Creator", "b") + button("Submit")), "a"),
        (form("<h2>Library catalogue</h2>" + box("Title") + button("Go")), "a"),
        (form(STATE + box("Search") + '<input type="submit" name="b" value="Go">'), "a"),
        (form(box("Name") + button("Apply filters")), "a"),
        (form(box("Suchbegriff") + button("Senden"), method="post"), "a"),
        (form(box("书名") + button("查询"), method="post"), "a"),
        (form(box("Szerző") + button("Keresés")), "a"),
        (form(box("Kitap adı") + button("Ara")), "a"),
        (form('<input name="mobile_search">' + SEARCH), "mobile_search"),
        (form('<input name="q">' + button("Clear") + SEARCH), "q"),
        (form('<input name="q">' + hidden("action", "search") + select("sort", "A") + SEARCH), "q"),
        (form(select("genre", "All", "Crime") + select("year", "Any", "2001") + SEARCH), None),
        (form(STATE + box("Search", "c$q"), method="post"), "c$q"),
        (
            form(
                STATE + '<input name="c$Search$q"><p><b><input type="submit" name="c$Search$b">'
                "</b></p>" + LOGIN,
                method="post",
            ),
            "c$Search$q",
        ),
        (form('<textarea name="query"></textarea>' + SEARCH), "query"),
    ],
)
def test_search(html, query_field):
    decision = judge(html)
    assert (decision.searchable, decision.kind) == (True, "search")
    assert decision.query_field == query_field


@pytest.mark.parametrize("state", [STATE, ""])
@pytest.mark.parametrize("caption", ["Search", "Go"])
@pytest.mark.parametrize("layout", ["{login}{search}", "{search}{login}"])
def test_whole_page_form_is_searched_without_its_login(state, caption, layout):
    search = f"""<div><input name="c$txtSearch">{select("c$scope", "Books", "Maps")}
        <input type="submit" name="c$btn" value="{caption}"></div>"""
    html = form(state + layout.format(login=LOGIN, search=search), method="post")
    for classifier in CLASSIFIERS:
        decision = judge(html, classifier)
        assert decision.usable == {"c$txtSearch", "c$scope"}
        assert decision.submitter.name == "c$btn"


def test_private_and_saving_fields_are_not_usable():
    saving = '<label><input type="checkbox" name="keep"> Save this search</label>'
    inside = box("Keywords", "q") + box("Phone", "b") + box("Query name", "c") + saving
    assert judge(form(inside + SEARCH)).usable == {"q"}


@pytest.mark.parametrize(
    "html",
    [
        form('<input type="search" placeholder="Search">'),
        form('<input name="q">' + SEARCH, "javascript:void(0)"),
        form(STATE + '<div><input name="c$txtSearch"></div>' + LOGIN, method="post"),
        form(
            STATE + '<div><input name="txtSearch"></div><h1>Cast your ballot</h1>'
            '<div><input type="radio" name="r"><input type="submit" name="b" value="OK"></div>',
            method="post",
        ),
    ],
)
def test_needs_browser(html):
    decision = judge(html)
    assert not decision.searchable
    assert (decision.kind, decision.reason) == ("search", "needs_browser")


@pytest.mark.parametrize("action", ["file:///search", "ftp://site.example/search", "data:,search"])
def test_only_http_is_searched(action):
    decision = judge(form('<input name="q">' + SEARCH, action))
    assert (decision.searchable, decision.reason) == (False, "safety_gate")


@pytest.mark.parametrize(
    ("inside", "rule"),
    [
        ('<input name="q"><textarea name="more"></textarea>', "textarea"),
        (select("genre", "All", "Crime"), "no_text_box"),
        ('<input name="q">' + box("Comments"), "non_query_word"),
    ],
)
def test_combined_overrules_the_last_three_rules(inside, rule):
    by_rules = judge(form(inside + SEARCH), "rules")
    assert [name for name, rejects in by_rules.evidence["rules"].items() if rejects] == [rule]
    assert not by_rules.searchable
    assert judge(form(inside + SEARCH)).searchable


@pytest.mark.parametrize(
    ("text", "matches"),
    [("txtLogin", True), ("log", True), ("lo", False), ("q", False), ("登入", True), ("", False)],
)
def test_non_query_words_match_by_containment(text, matches):
    assert matches_non_query_word(text) is matches


def test_unknown_classifier():
    with pytest.raises(InputError, match="rules, network, combined"):
        judge(form(""), "forest")


WORDS = st.sampled_from(["", "q", "Search", "Go", "email", "Delete", "title"]) | st.text(max_size=9)
TYPES = ["text", "search", "password", "email", "tel", "submit", "button", "select", "textarea"]
CONTROLS = st.builds(Control, st.sampled_from(TYPES), name=WORDS, value=WORDS, label=WORDS)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(CONTROLS, max_size=6), st.sampled_from(["__VIEWSTATE", "token"]))
def test_any_form_keeps_secrets_and_private_fields(controls, hidden_name):
    secret = Control("hidden", hidden_name, "s3cr3t-value")
    url = "https://site.example/search"
    decision = judge_form(Form(0, url, url, "GET", (secret, *controls)))
    assert "s3cr3t" not in json.dumps(decision.evidence)
    assert not decision.usable & {
        c.name for c in controls if c.type in ("password", "email", "tel")
    }
    assert not decision.searchable or decision.query_field in {None, *decision.usable}
    assert decision.submitter is None or decision.submitter.label != "Delete"
