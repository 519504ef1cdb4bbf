import pytest

from formhunter.common.text import Phrases, fold, is_unspaced, name_words, squash, stem, words


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        (squash, " a\u00a0\n b ", "a b"),
        (fold, "Éire Straße ＡＢ", "eire strasse ab"),
        (fold, "Йод ガ 한", "йод ガ 한"),
        (words, "ISBN-13: first_name", ["isbn", "13", "first", "name"]),
        (fold, "ΑΝΑΖΗΤΗΣΗ αναζήτηση", "αναζητηση αναζητηση"),
        (words, "खोजें ab\u00adsenden بَحْث", ["खोजें", "absenden", "بحث"]),
        (words, "书名abc", ["书名", "abc"]),
        (name_words, "ctl00$txtISBNCode", ["ctl", "00", "txt", "isbn", "code"]),
        (is_unspaced, "検索", True),
        (is_unspaced, "поиск", False),
    ],
)
def test_functions(function, text, expected):
    assert function(text) == expected


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        (["log in"], "Log-In, log in", ["log in"]),
        (["cart"], "cartography", []),
        (["subscri*"], "Subscription", ["subscri"]),
        (["ab*", "go"], "about goats", ["ab"]),
        (["登录"], "用户登录页", ["登录"]),
        (["", "*"], "anything", []),
    ],
)
def test_phrases(entries, text, expected):
    assert Phrases(entries).find(text) == expected


@pytest.mark.parametrize(
    "pair",
    ["House Houses", "Movie Movies", "library libraries", "status statuses", "shelf shelves"],
)
def test_a_noun_and_its_plural_have_one_stem(pair):
    assert len(set(map(stem, pair.split()))) == 1


@pytest.mark.parametrize("pair", ["employer employment", "publisher published", "new news"])
def test_other_endings_keep_words_apart(pair):
    assert len(set(map(stem, pair.split()))) == 2
