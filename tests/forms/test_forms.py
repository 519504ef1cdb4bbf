import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import LimitError
from formhunter.common.redaction import public_url
from formhunter.forms import Control, build_submission, form_id, is_token, read_forms
from formhunter.page import Page
from tests.forms.generate import NOISE

SITE = "http://site.test"
HEX = "0123456789abcdef0123456789abcdef"


def read(html, path="/"):
    return read_forms(Page(SITE + path, html))


@pytest.mark.parametrize(
    ("html", "labels"),
    [
        ("<input id=a><label for=a>Title *</label><input>", ["Title", ""]),
        ("<label>Kind: <select><option>Any</select></label>", ["Kind"]),
        ("<input aria-labelledby=x><p id=x>Town", ["Town"]),
        ("<table><tr><td>A<td><input><td>B<td><input></table>", ["A", "B"]),
        ("<table><tr><th>A<th>B<tr><td><input><td><input></table>", ["A", "B"]),
        ("<table><tr><td><input type=radio><td>A<tr><td><input type=radio><td>B", ["A", "B"]),
        ("<dl><dt>Town<dd><input placeholder=Leeds></dl>", ["Town"]),
        ("<h2>Jobs</h2><input placeholder=Skill>", ["Skill"]),
        ("In: <input type=radio> A <input type=radio> B", ["A", "B"]),
        ("Yes <input type=radio> No <input type=radio>", ["Yes", "No"]),
        ("<button><img alt=Find></button><input type=image alt=Go>", ["Find", "Go"]),
    ],
)
def test_labels(html, labels):
    assert [control.label for control in read(f"<form>{html}</form>")[0].controls] == labels


@pytest.mark.parametrize(
    ("html", "values", "query"),
    [
        ("<div><form></div><input name=a></form><input name=b>", {}, "a="),
        ("<form><div></form>" + "<br>" * 400 + "<input name=a></div><input name=b>", {}, "a="),
        ("<form><input type=hidden name=q><input name=q maxlength=2>", {"q": "tea"}, "q=&q=te"),
        (
            "<form><input type=radio name=r value=1 checked><input type=radio name=r>",
            {"r": "on"},
            "r=on",
        ),
        ("<form><table></form></table><input name=a><form></form><input name=b>", {}, "a="),
        ("<form><svg><foreignObject><a></foreignObject></svg></form><input name=a>", {}, "a="),
        (
            "<br>" * 400 + "<td><form><input name=a></td><input name=b><td><input name=c>",
            {},
            "a=&b=&c=",
        ),
        ("<form><select name=s><option>a<option>b</select>", {"s": "b"}, "s=b"),
        ("<form><input type=color name=c value=red>", {}, "c=%23000000"),
        ("<form accept-charset=big5><input name=q>", {"q": "功😀"}, "q=%A5%5C%26%23128512%3B"),
    ],
)
def test_query(html, values, query):
    assert build_submission(read(html)[0], values, None).url == f"{SITE}/?{query}"


def test_heading_and_text():
    first, second = read("<h2>Join</h2><form>Your <b>name</b><input></form><form></form>")
    assert (first.heading, first.text, second.heading) == ("Join", "Your name", "")


@pytest.mark.parametrize(
    ("start", "repeated", "limit"),
    [
        ("", "<form></form>", "forms"),
        ("<form>", "<input>", "controls"),
        ("<form><select>", "<option>", "options"),
        ("<form>", "<div>", "nesting"),
    ],
)
def test_limits(start, repeated, limit):
    with pytest.raises(LimitError, match=limit):
        read(start + repeated * 100_000)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("/a", "", ""), ("/b", "", "<input type=hidden name=from value=b>"), True),
        (("/a", "/a", ""), ("/b", "/b", ""), True),
        (("/a", "/search", ""), ("/search", "/search", ""), True),
        (("/a", "/", ""), ("/", "/", ""), True),
        (("/", "/s;jsessionid=1", ""), ("/", "/s", f"<input type=hidden name={HEX}>"), True),
        (("/", "/basket/add/17/", ""), ("/", "/basket/add/18/", ""), True),
        (("/", "/books", ""), ("/", "/jobs", ""), False),
        (("/", "/s", ""), ("/", "/s", "<input name=isbn>"), False),
        (("/", "/s", ""), ("/", "/s", "<input type=hidden name=scope value=books>"), False),
    ],
)
def test_form_id(one, other, same):
    ids = {
        form_id("site.test", read(f"<form action='{action}'><input name=q>{more}", path)[0])
        for path, action, more in (one, other)
    }
    assert (len(ids) == 1) is same


@pytest.mark.parametrize(
    ("html", "stored"),
    [
        (
            "<form action=/search><input name=q><input type=hidden name=scope value=books>",
            "36d4f0f6d5d5",
        ),
        (
            "<form method=post action='/a/17?do=find'><input name=t1><select name=год></select>",
            "483dc71c4f53",
        ),
        ("<form><input name=q placeholder='Search 20 jobs'><button>Go</button>", "57392ddc54d0"),
    ],
)
def test_form_ids_stay_as_catalogues_hold_them(html, stored):
    """A new value here would part users' stored forms and recipes from their sites' forms."""
    assert form_id("site.test", read(html)[0]) == stored


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("http://me:pw@h.test/a;jsessionid=1?q=a%20b", "http://h.test/a?q=a%20b"),
        ("http://h.test/(S(abc))/a?PHPSESSID=1&q=1&_csrf=2", "http://h.test/a?q=1"),
        (f"http://h.test/?s=tea&sid={HEX}", "http://h.test/?s=tea"),
        (f"http://h.test/?next=%2Fa%3Fsid%3D{HEX}&sid=3", "http://h.test/?sid=3"),
    ],
)
def test_public_url(url, public):
    assert public_url(url) == public


@pytest.mark.parametrize(
    ("name", "value", "token"),
    [("_csrf", "x", True), ("k", HEX, True), (HEX, "1", True), ("title", "Special:Search", False)],
)
def test_is_token(name, value, token):
    assert is_token(Control("hidden", name, value)) is token


PIECES = [*NOISE, "<form>", "<input name=a>", "<select>", "<table>", "<label>", "<svg>", "<a b='"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30))
def test_no_markup_hides_the_first_control(pieces):
    form = read("<form><input name=q>" + "".join(pieces))[0]
    assert build_submission(form, {"q": "x"}, None).url.startswith(f"{SITE}/?q=x")
