"""The quick ways to read links give what the long ways give."""

import string

from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.text import Phrases, words
from formhunter.common.urls import resolve
from formhunter.page import Page
from formhunter.page.links import link_targets

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
HOME = "http://a.example"


def joined(pieces, size):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=size).map("".join)


@seeded
@given(
    st.sampled_from([f"{HOME}/b/c?d", "HTTP://A.example:80/b", "http://u@a.example/"]),
    joined([HOME, "/", "/", "a", ".", "..", "?", "=", "%2e", "é", "'", "\\", ":8", "~"], 6),
)
def test_a_link_leads_where_it_resolves(base, reference):
    found = [url for url, _ in link_targets(Page(base, f'<a href="{reference}">x</a>'), {})]
    assert found == list(filter(None, [resolve(base, reference)]))


def test_a_link_is_read_again_only_higher_up():
    page, known = Page(f"{HOME}/", '<a href="/menu">x</a>'), {}
    assert [len(list(link_targets(page, known, depth))) for depth in (2, 2, 3, 1)] == [1, 0, 0, 1]


@seeded
@given(
    st.lists(joined(["a", "ab", "bcd", " ", "*", "书", "é"], 4), max_size=4),
    joined(["a", "b", "cd", " ", "书", "é"], 8),
)
def test_an_entry_that_is_found_starts_in_some_word(entries, text):
    phrases = Phrases(entries)
    assert not phrases.find(text) or any(map(phrases.may_start_in, words(text)))


@settings(seeded, max_examples=1000)
@given(
    st.sampled_from([f"{HOME}/b/c?d", "HTTPS://A.example:443", "http://u@a.example/", "ftp://a/"]),
    st.sampled_from(["", "", "/", "../", "./../", "a", "mailto:"])
    | st.sampled_from([f"{HOME}/", "http://A_b.example:80/", "https://0x7f.1/", "http://a:b/"]),
    joined([*"///..??a#'|^\\ \t@:%~é", "%2e", "%2E", *string.punctuation], 6),
)
def test_a_plain_link_resolves_as_in_a_browser(base, start, rest):
    try:
        expected = join_url(base, start + rest)
    except ValueError:
        expected = ""
    assert resolve(base, start + rest) == (expected if expected.startswith("http") else None)
