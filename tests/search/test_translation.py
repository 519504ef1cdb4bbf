import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.catalog.model import SearchableSource
from formhunter.common.errors import InputError
from formhunter.recipes import Recipe
from formhunter.recipes.sameness import search_the_same
from formhunter.results.model import Record
from formhunter.search.model import Range
from formhunter.search.questions import check, parse_question
from formhunter.search.schema import global_schema
from formhunter.search.translation import Translator
from formhunter.topics import load_topic
from tests.recipes.stored import version_1


def control(name, kind, field=None, options=(), label="", **meaning):
    return {
        "name": name,
        "type": "select" if options else "text",
        "label": label,
        "options": [{"value": each.lower(), "label": each} for each in options],
        "meaning": {"kind": kind, "field": field, **meaning},
    }


def form(*fields, name="a", action="/search", hidden=(), titles=("Emma",)):
    data = version_1()
    sent = [[f["name"], f["options"][0]["value"] if f["options"] else ""] for f in fields]
    data["request"] |= {"entries": [*sent, *hidden], "action": f"http://127.0.0.1:9{action}"}
    data["samples"][0] |= {"values": {}, "titles": titles}
    data |= {"fields": fields, "query_field": fields[0]["name"]}
    return SearchableSource(name, "site", "Book", Recipe.from_json(data))


BOX = control("q", "keyword")
TITLE, AUTHOR = control("ti", "field", "title"), control("au", "field", "author")
ISBN = control("no", "field", "isbn")
SUBJECT = control("su", "field", "subject", ["All", "Poetry (12)", "Science fiction"])
FORCED = control("su", "field", "subject", ["Drama", "Poetry"])
YEARS = [control(end, "range", "year", bound=end) for end in ("start", "end")]
DECADES = control("from", "range", "year", ["Any", "1940", "1960"], bound="start")
DATED = control("from", "range", "year", label="Date from", bound="start")
PICKED = [
    control("q", "keyword", partner="in"),
    control("in", "picker", None, ["Any", "Author"], partner="q", choices={"keyword": "any"}),
]
OPERATOR = control("op", "none", None, ["=", "contains"])
EVERYTHING = form(BOX, TITLE, AUTHOR, ISBN, SUBJECT, *YEARS, name="all")


def translate(question, source, schema, topic=None):
    return Translator(question, schema, topic).translate(source)


def translated(fields, words, wanted):
    source = form(*fields)
    schema = global_schema([source, EVERYTHING], load_topic("Book"))
    return translate(parse_question("Book", words, wanted, None, schema), source, schema)


@pytest.mark.parametrize(
    ("fields", "words", "wanted", "attempts"),
    [
        ([BOX, AUTHOR], "sea", {"Author": "Lee"}, [[{"q": "sea", "au": "Lee"}]]),
        ([BOX], "sea", {"author": "Lee"}, [[{"q": "sea"}]]),
        ([TITLE, AUTHOR], "lee", {}, [[{"ti": "lee"}, {"au": "lee"}]]),
        (PICKED, "", {"author": "Lee"}, [[{"q": "Lee", "in": "author"}]]),
        (PICKED, "sea", {}, [[{"q": "sea", "in": "any"}]]),
        ([BOX, SUBJECT], "", {"subject": "poetry"}, [[{"su": "poetry (12)"}]]),
        ([BOX, SUBJECT], "", {"subject": "Science-Fiction"}, [[{"su": "science fiction"}]]),
        ([BOX, SUBJECT], "", {"subject": "Cookery"}, []),
        ([BOX, FORCED], "x", {}, [[{"q": "x", "su": "drama"}, {"q": "x", "su": "poetry"}]]),
        ([BOX, OPERATOR], "x", {}, [[{"q": "x"}]]),
        ([BOX, *YEARS], "", {"year": "1950..1970"}, [[{"start": "1950", "end": "1970"}]]),
        ([BOX, DECADES], "", {"year": "1955.."}, [[{"from": "1940"}]]),
        ([BOX, DATED], "", {"year": "1955.."}, [[{"from": "1955-01-01"}]]),
        ([BOX], "", {"year": "1955.."}, [[{"q": ""}], [{"q": "*"}], [{"q": "%"}]]),
        ([TITLE], "", {"isbn": "0439023483"}, None),
    ],
)
def test_what_is_sent(fields, words, wanted, attempts):
    found = translated(fields, words, wanted)
    assert (found and [list(each) for each in found.attempts]) == attempts


def test_an_option_that_is_spelt_alike_is_only_a_shortcut():
    found = translated([BOX, SUBJECT], "", {"subject": "Sciense-Fiction"})
    assert found.shortcut == ({"su": "science fiction"},)
    assert not found.conditions[0].is_searched


def test_an_isbn_is_tried_in_its_other_forms():
    found = translated([BOX, ISBN], "", {"isbn": "0-439-02348-3"})
    assert [each[0]["no"] for each in found.attempts][:2] == ["0439023483", "9780439023481"]


def test_choices_left_unsearched_are_told():
    many = control("su", "field", "subject", [f"Shelf {n}" for n in range(40)], "Shelf")
    more = control("la", "field", "language", [f"Tongue {n}" for n in range(30)])
    assert "1000 of its 1200 choices" in translated([BOX, many, more], "x", {}).caveat


def test_a_dependent_choice_keeps_its_parent_and_says_so():
    country = control("co", "field", "country", ["Canada", "Chile"])
    state = control("st", "field", "state", ["Ontario", "Quebec"], "State")
    source, job = form(BOX, country, state), load_topic("Job")
    schema = global_schema([source], job)
    found = translate(parse_question("Job", "x", {}, None, schema), source, schema, job)
    assert found.attempts == (({"q": "x", "st": "ontario"}, {"q": "x", "st": "quebec"}),)
    assert "choices of State" in found.caveat


@pytest.mark.parametrize(
    ("shown", "unchecked", "failed"),
    [
        ({"author": "Lee, A.", "year": 1970}, (), ()),
        ({"year": 1950}, ("author",), ()),
        ({}, ("author", "year"), ()),
        ({"author": "Bob Lee"}, ("year",), ("author",)),
        ({"author": "Ann Lee", "year": 1971}, (), ("year",)),
    ],
)
def test_records_are_checked_whatever_was_sent(shown, unchecked, failed):
    wanted = {"author": "Ann Lee", "year": "1950..1970"}
    conditions = translated([BOX, *YEARS], "", wanted).conditions
    assert check(Record("Emma", None, shown), conditions) == (unchecked, failed)


@pytest.mark.parametrize(
    ("wanted", "shown", "is_checked"),
    [
        ("King", "King, Stephen", True),
        ("King", "Barbara Kingsolver", False),
        ("Stephen King", "Peter Straub and Stephen King", True),
        ("Stephen King", "Stephen Fry and Laurie King", False),
        ("Straub King", "Peter Straub; Stephen King", False),
        ("Le Guin", "Le Guin, Ursula K.", True),
        ("村上", "村上春樹", True),
    ],
)
def test_part_of_a_name_or_of_two_names_is_left_unchecked(wanted, shown, is_checked):
    conditions = translated([BOX], "", {"author": wanted}).conditions
    unchecked, failed = check(Record("Emma", None, {"author": shown}), conditions)
    assert (not unchecked, failed) == (is_checked, ())


def test_forms_are_grouped_by_database():
    forms = [
        form(BOX, name="simple", hidden=[["db", "books"]]),
        form(TITLE, name="advanced", action="/advanced"),
        form(BOX, name="theses", hidden=[["db", "theses"]]),
        form(BOX, name="maps", action="/maps", titles=("Atlas",)),
    ]
    same = [each.id for each in forms if search_the_same(forms[0].recipe, each.recipe)]
    assert same == ["simple", "advanced"]


def test_of_like_forms_the_one_whose_records_show_most_is_asked():
    full = form(BOX, name="full")
    data = full.recipe.to_json()
    data |= {"columns": [], "samples": [{**data["samples"][0], "filled": {}}]}
    forms = [SearchableSource("bare", "site", "Book", Recipe.from_json(data)), full]
    schema = global_schema(forms, load_topic("Book"))
    translator = Translator(parse_question("Book", "sea", {}, None, schema), schema)
    assert [each.id for each in translator.best_first(forms)] == ["full", "bare"]


SCHEMA = global_schema([EVERYTHING], load_topic("Book"))


@pytest.mark.parametrize(
    ("text", "ends"),
    [("1950", (1950, 1950)), ("1950-1970", (1950, 1970)), (" .. 1970", (None, 1970))],
)
def test_ranges(text, ends):
    assert parse_question("Book", "", {"YEAR": text}, None, SCHEMA).fields == {"year": Range(*ends)}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"flavour": "x"}, "use one of: title, "),
        ({"year": "soon"}, r"1950\.\.1970"),
        ({"year": "1970..1950"}, "backwards"),
        ({"author": "1..2"}, "the fields that do: year"),
        ({"isbn": "123"}, "not an ISBN"),
        ({"author": " "}, "give words"),
    ],
)
def test_bad_questions(fields, message):
    with pytest.raises(InputError, match=message):
        parse_question("Book", "", fields, None, SCHEMA)


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(["year", "isbn", "subject"]), st.text("0123456789.,-x ²٣"))
def test_any_value_is_refused_or_translated(name, text):
    try:
        question = parse_question("Book", "sea", {name: text}, None, SCHEMA)
    except InputError:
        return
    assert translate(question, EVERYTHING, SCHEMA).attempts[0][0]["q"].startswith("sea")
