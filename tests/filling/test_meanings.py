import pytest

from formhunter.filling import field_meanings
from formhunter.filling.controls import changeable
from formhunter.filling.defaults import least_constraining
from tests.filling.forms import box, search_form, select, ticks

RANGE = ["range:start", "range:end"]
YEARS = "2020|2010|2000"


def base_values(form, decision, topic):
    meanings = field_meanings(form, decision, topic)
    return least_constraining(changeable(form, decision), meanings, topic)


@pytest.mark.parametrize(
    ("topic", "html", "expected"),
    [
        ("Book", box("q"), ["keyword"]),
        ("Book", box("q", "Author"), ["author"]),
        ("Book", box("x", "Title, author or ISBN"), ["keyword"]),
        ("Book", box("x", "Title keywords"), ["title"]),
        ("Book", box("q", "Find a book"), ["keyword"]),
        ("Book", box("x", "书名") + box("y", "", 'placeholder="Verfasser"'), ["title", "author"]),
        ("Book", box("x", "Exclude subjects") + box("y", "Author e-mail"), ["", ""]),
        ("Book", box("minPrice") + box("maxPrice"), ["price:start", "price:end"]),
        ("Book", box("a", "Year") + box("b", "to"), ["year:start", "year:end"]),
        ("Book", box("year1") + box("year2"), ["year:start", "year:end"]),
        ("Book", box("year_to") + box("year_from"), ["year:end", "year:start"]),
        ("Book", box("a", "Année de publication") + box("b", "Prix"), ["year", "price"]),
        ("Book", select("a", "5|9") + select("b", "9|5"), ["range:start", "range:end"]),
        ("Book", select("x", "Fiction|History|Travel"), ["subject"]),
        ("Book", box("x") + select("y", "Title|Author", "Sort by"), ["", "sort"]),
        ("Book", select("n", "10|20", "Results per page"), ["page_size"]),
        ("Book", select("n", "AND|OR|NOT"), ["operator"]),
        ("Book", select("f", "Title|Author") + box("x"), ["picker", "keyword"]),
        ("Book", box("x") + ticks("radio", "f", "*Title|Author"), ["keyword", "picker"]),
        ("Book", box("q") + select("d", "All departments|Books|Toys|Garden"), ["keyword", ""]),
        ("Job", box("q", "Job search") + box("l", "City or state"), ["keyword", "city"]),
        ("Job", box("x", "Job title or keyword") + box("y", "Where"), ["keyword", "location"]),
        ("Job", box("x", "Salary period") + box("y", "Pay from (GBP)"), ["", "salary:start"]),
        ("Book", box("mobileSearch", "Keywords") + box("mobile", "Title"), ["keyword", ""]),
        ("Job", select("x", "20000|30000", "Minimum salary"), ["salary:start"]),
        ("Book", select("adults", "1|2|3") + select("children", "0|1|2|3"), ["", ""]),
        ("Book", select("n1", "1|2", "Adults") + select("n2", "1|2", "Children"), ["", ""]),
        ("Book", select("a", "1|2", "Between") + select("b", "1|2", "and"), RANGE),
        ("Job", box("x", "Prezzo da €") + box("y", "a €"), RANGE),
        ("Job", select("type", "Petrol|Diesel", "Engine type"), [""]),
        ("Job", select("x", "A|B", "Job type") + select("type", "Part time|X"), ["type", "type"]),
        (
            "Job",
            select("x", "=All regions|Alsace") + select("y", "=Select a city"),
            ["state", "city"],
        ),
        ("Job", select("location_radius", "5|50"), [""]),
        (
            "Book",
            box("t[]") + (box("u") + select("f[]", "Title|Author")) * 2,
            ["", "keyword", "picker"],
        ),
    ],
)
def test_meanings(topic, html, expected):
    assert list(map(str, field_meanings(*search_form(html, topic)).values())) == expected


def test_picker_says_which_option_is_which_field():
    html = box("look") + select("in", "ti=Title|au=Author|w=All fields|sh=Shelf")
    meanings = field_meanings(*search_form(html))
    assert meanings["in"].choices == {"title": "ti", "author": "au", "keyword": "w"}
    assert (meanings["in"].partner, meanings["look"].partner) == ("look", "in")


@pytest.mark.parametrize(
    ("topic", "html", "expected"),
    [
        ("Book", select("x", "a=Art|0=All subjects"), {"x": "0"}),
        ("Book", select("x", "=Choose|*a=Art"), {"x": ""}),
        ("Book", select("x", "Tea|Jam|All Saints|Figs"), {}),
        ("Book", select("x", "=Choose|a=Art", attributes="required"), {"x": "a"}),
        (
            "Book",
            select("a", YEARS, "From") + select("b", "2000|2020", "To"),
            {"a": "2000", "b": "2020"},
        ),
        ("Book", select("sort", "=Sort by|*new=Newest") + select("limit", "*10|All"), {}),
        ("Book", box("q") + select("in", "t=Title|a=Author|k=Keyword"), {"in": "k"}),
        ("Book", ticks("radio", "x", "*New|Used|Any"), {"x": "any"}),
        ("Book", ticks("radio", "x", "New|*Used") + ticks("checkbox", "y", "Signed"), {}),
        ("Book", ticks("checkbox", "x", "All|New|Used"), {"x": "all"}),
        ("Book", select("genre", "Art|History", attributes="multiple"), {}),
        (
            "Book",
            box("title", "", 'value="Enter a title"') + box("n", "", 'value="5"'),
            {"title": ""},
        ),
        ("Book", box("author", "", "required") + box("email", "", "required"), {"author": "peter"}),
        ("Book", box("year_from", "", 'type="number" min="1450" required'), {"year_from": "1450"}),
        ("Job", select("c", "Arts|7=Accounting and finance", "Category"), {"c": "7"}),
        (
            "Job",
            select("city", "Austin|Chicago|Los Angeles") + select("state", "Utah|California"),
            {"state": "California", "city": "Los Angeles"},
        ),
        ("Job", select("state", "=Any|Utah") + select("city", "", attributes="required"), {}),
        ("Job", select("state", "Ohio|Illinois") + select("city", "Dayton|Akron"), {}),
        ("Job", select("radius", "5 miles|50 miles|10 miles"), {"radius": "50 miles"}),
        ("Book", select("year[]", YEARS) * 2, {"year[]": "2000"}),
        ("Book", box("a", "Author *") + box("t", "Title"), {"a": "peter"}),
        ("Book", box("t", "Title") + box("a", "*Author"), {"a": "peter"}),
        ("Book", box("a", "* Author") + box("t", "* Title"), {"a": "peter", "t": "computer"}),
        ("Book", box("a", "Author") + "<p>* Required fields</p>", {}),
        ("Book", box("a", "Author (required)", 'pattern="[a-z]{4}"'), {"a": "john"}),
        ("Book", box("zip", "", 'pattern="[0-9]{5}" aria-required="true"'), {"zip": "10001"}),
        ("Book", box("x", "", 'value="Enter keywords"') + box("title"), {"x": ""}),
        ("Book", box("x", "", 'value="Shelf" onfocus="this.value=null"'), {"x": ""}),
        (
            "Book",
            box("date_from", "", 'value="12/09/2015"') + box("date_to", "", 'value="29/02/2016"'),
            {"date_from": "12/09/1904", "date_to": "29/02/2096"},
        ),
    ],
)
def test_base_values(topic, html, expected):
    assert base_values(*search_form(html, topic)) == expected


def test_only_usable_controls_change():
    html = select("x", "Art|All") + select("y", "Art|All")
    assert base_values(*search_form(html, locked=["x"])) == {"y": "All"}
