import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.filling import QueryPlan, site_words
from tests.filling.forms import box, search_form, select, ticks

SITE = ["kernel", "crash", "socket", "parser", "thread", "cache"]


def probes(arguments, count=lambda query: 0 if query.is_control else 5, words=SITE):
    tried = []
    plan = QueryPlan(*arguments)
    while query := plan.next(tried, words):
        assert query == QueryPlan(*arguments).next(tried, words)
        tried.append((query, count(query)))
        assert len(tried) <= 8
    return [query for query, _ in tried]


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ("computer history love", "computer - history love"),
        ("history life kernel", "computer - kernel crash history"),
        (" ".join(SITE), "computer - kernel crash socket"),
        ("", "computer - kernel history crash socket parser a"),
    ],
)
def test_words_follow_what_was_found(known, expected):
    sent = probes(search_form(box("q")), lambda query: int(query.words in known.split()))
    assert " ".join("-" if query.is_control else query.words for query in sent) == expected


@pytest.mark.parametrize(
    ("html", "field", "words"),
    [
        (box("isbn") + box("author") + box("title"), "title", "computer"),
        (box("title") + box("q"), "q", "computer"),
        (box("isbn") + box("author"), "author", "peter"),
        (box("isbn"), "isbn", "0545139708"),
        (box("q", "Suchbegriff"), "q", "Geschichte"),
        (box("q", "關鍵字"), "q", "歷史"),
        (box("q", "关键词"), "q", "中国"),
        (box("q") + select("in", "=Alle|Bücher und Hefte|Nur für Kinder"), "q", "Geschichte"),
        (box("q", "", 'maxlength="5"'), "q", "love"),
        (box("x") + select("in", "Publisher|Author"), "x", "peter"),
        (box("q") + box("author", "", "required"), "author", "peter"),
        (box("isbn") + select("lang", "=Any|German"), "isbn", "0545139708"),
        (box("isbn", "", 'pattern="[0-9]{13}"'), "isbn", "9780141439518"),
        (box("q", "", 'pattern="[faulty"'), "q", "computer"),
        (box("q", "", 'pattern="(a{9999}){9999}"'), "q", "computer"),
    ],
)
def test_first_query(html, field, words):
    first = probes(search_form(html))[0]
    assert (first.field, first.words, first.values[field]) == (field, words, words)


def test_another_box_when_the_first_finds_nothing():
    sent = probes(search_form(box("q") + box("x")), lambda query: int(query.field == "x"))
    assert [query.field for query in sent] == ["q"] * 5 + ["x"] * 2
    assert "q" not in sent[-1].values


def test_another_option_when_a_forced_choice_finds_nothing():
    form = search_form(box("q") + select("genre", "Fiction|Maps"))
    sent = probes(form, lambda query: int(query.values.get("genre") == "Maps"))
    assert [query.values.get("genre") for query in sent] == [None] * 5 + ["Maps"] * 2


def test_a_form_that_ignores_its_query_is_soon_left():
    assert len(probes(search_form(box("q")), lambda query: 10)) == 6


def test_select_only_form_varies_an_option():
    html = select("sort", "Title|Newest") + select("genre", "=All|1=Art|2=History|3=Maps|4=Law")
    sent = probes(search_form(html + select("child", "")))
    assert sent[0].words == "History"
    assert len({query.words for query in sent}) == len(sent) == 3
    assert all(list(query.values) == ["genre"] and not query.is_control for query in sent)


def test_the_fullest_option_goes_first():
    sent = probes(search_form(select("genre", "a=Maps (2)|b=Law (90)|c=History (0)")))
    assert [query.words for query in sent] == ["Law", "Maps"]


def test_a_picker_is_moved_when_nothing_is_found():
    form = search_form(box("q") + select("in", "Keyword|Title|Author"))
    sent = probes(form, lambda query: int(query.values.get("in") == "Author"))
    assert (sent[-1].values["in"], sent[-1].words) == ("Author", "john")


def test_no_word_is_tried_twice():
    sent = probes(
        search_form(box("q") + box("x")), lambda _: 0, ["Computers", "map", "maps", "tea"]
    )
    stems = [query.words.lower().removesuffix("s") for query in sent]
    assert len(set(stems)) == len(stems) == 8


def test_site_words_pass_over_what_every_row_says():
    titles = ["Old garden", "Garden walls", "Rock garden tools", "Ponds", "Hedges", "Lawns"]
    found = site_words([" ".join(f"{each} (revert | inspect) unread" for each in titles)])
    assert found[0] == "garden"
    assert "unread" not in found


PARTS = [
    box("q"),
    box("title", "", "required"),
    box("year_from", "", 'type="number" maxlength="x"'),
    box("pw", "", 'type="password" required'),
    box("e", "", 'type="email" required'),
    box("contact", "Your phone", "required"),
    box("fixed", "Title", "readonly"),
    box("locked", "Keywords", "required"),
    select("in", "Title|Author"),
    select("genre", "Art|History", attributes="required"),
    select("empty", ""),
    ticks("radio", "r", "A|B"),
    ticks("checkbox", "c", "All|B"),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=7), st.randoms())
def test_never_touches_what_it_must_not_and_never_repeats(parts, random):
    sent = probes(search_form("".join(parts), locked=["locked"]), lambda _: random.randrange(3))
    changed = {name for query in sent for name in query.values}
    assert not changed & {"pw", "e", "contact", "fixed", "locked", "empty"}
    assert len({(query.field, query.values[query.field]) for query in sent}) == len(sent)


def test_site_words_prefer_content_to_menus():
    titles = ["Kernel crash in 2024", "Slow kernel boot", "The kernel and its crash log", "Help"]
    found = site_words([f"Acme Log in Search Next help@acme.example {each}" for each in titles])
    assert found == ["kernel", "crash", "slow", "boot", "acme"]


@pytest.mark.parametrize(
    ("texts", "best"),
    [
        (["首页 登录 搜索", "唐代历史研究", "历史的声音", "世界历史地图"], "历史"),
        (["ログイン 検索", "カメラの本", "古いカメラと旅"], "カメラ"),
        (["Anmelden Suche", "Die Gärten der Stadt", "Alte Gärten"], "gärten"),
    ],
)
def test_site_words_in_other_languages(texts, best):
    assert site_words(texts)[0] == best
