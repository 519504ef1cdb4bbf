from formhunter.page import Page
from formhunter.page.visible import lines_of, walk_visible
from formhunter.results.records.tree import VisibleTree

PAGE = Page("http://a.example/", "<p>one <b hidden><i>two</i></b>three<br>four</p> five")


def test_a_hidden_element_is_skipped_but_not_the_text_after_it():
    steps = [(step, each.tag, text) for step, each, text in walk_visible(PAGE.root.iter("p"))]
    assert steps == [
        ("open", "p", "one "),
        ("skip", "b", "three"),
        ("open", "br", ""),
        ("close", "br", "four"),
        ("close", "p", ""),
    ]
    assert lines_of(PAGE.root.iter("p"), tails=True) == ["one three", "four", "five"]


def test_the_tree_of_records_shows_the_visible_text():
    assert VisibleTree(PAGE.root).text == PAGE.visible_text == "one three\nfour\nfive"
