import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.search.offers import Binding
from formhunter.search.schema import global_schema
from formhunter.topics import load_topic
from tests.search.described import box, select, source

BOOK, JOB = load_topic("Book"), load_topic("Job")
SUBJECTS = "Any, Physics, History, Law"


def names(schema):
    return [each.name for each in schema.attributes]


@pytest.mark.parametrize(
    ("one", "other", "is_merged"),
    [
        (box("a", "Department"), box("b", "Select departments:"), True),
        (box("a", "House"), box("b", "Houses"), True),
        (box("a", "Movie"), box("b", "Movies"), True),
        (box("a", "Dept"), box("b", "Department"), True),
        (box("a", "Department"), box("txtDepartment"), True),
        (box("faculty", "School"), box("faculty", "Fakultät"), True),
        (select("a", "School", SUBJECTS), select("b", "Unit", "Law (3), Physics (9), Art"), True),
        (box("a", "Writer"), box("b", "作者"), True),
        (box("a", "Count"), box("b", "Country"), False),
        (box("a", "Cost"), box("b", "Consultant"), False),
        (box("field1", "Shelf"), box("field1", "Donor"), False),
        (select("a", "Signed", "Yes, No"), select("b", "Used", "Yes, No"), False),
        (select("a", "Rooms", "1, 2, 3"), select("b", "Stars", "1, 2, 3"), False),
        (select("kind", "Paper", "Matt, Gloss"), select("kind", "Ink", "Red, Blue"), False),
        (select("a", "Subject", SUBJECTS), select("b", "Series", SUBJECTS), False),
    ],
)
def test_what_is_merged(one, other, is_merged):
    schema = global_schema([source("s1", one), source("s2", other)], BOOK)
    searchable_in = [each.searchable_in for each in schema.attributes if each.searchable_in]
    assert sorted(searchable_in) == ([("s1", "s2")] if is_merged else [("s1",), ("s2",)])


def test_names_that_share_a_form_stay_apart_even_through_a_third():
    both = source("s1", select("a", "Major", SUBJECTS), select("b", "Minor", SUBJECTS))
    schema = global_schema([both, source("s2", select("c", "Course", SUBJECTS))], None)
    assert names(schema) == ["title", "major", "minor"]
    assert schema.bindings("s1", "minor") == (Binding("b"),)


def test_two_fields_given_one_meaning_stay_apart():
    fields = [box(name, name, kind="field", field="author") for name in ("Author", "Illustrator")]
    schema = global_schema([source("s", *fields)], BOOK)
    assert schema.bindings("s", "author") == (Binding("Author"),)
    assert schema.bindings("s", "illustrator") == (Binding("Illustrator"),)


@pytest.mark.parametrize(
    "control",
    [
        select("o", "Sort", "Title, Year", kind="sort"),
        select("n", "Hits", "10, 20", kind="page_size"),
        select("b", "Join", "And, Or", kind="operator"),
        select("g", "Group by", "Title, Year"),
        select("x", "Exclude languages", "English, French"),
        select("e", "Shelf", "Any"),
    ],
)
def test_controls_that_ask_for_nothing_are_left_out(control):
    assert names(global_schema([source("s", control)], BOOK)) == ["title"]


@pytest.mark.parametrize(("label", "field"), [("Published", "year"), ("Pages", None)])
@pytest.mark.parametrize("topic", [BOOK, None])
def test_the_ends_of_a_range_are_one_attribute(label, field, topic):
    start = box("a", f"{label} from", kind="range", field=field, bound="start")
    end = box("b", f"{label} to", kind="range", field=field, bound="end")
    schema = global_schema([source("s", start, end)], topic)
    assert schema.attribute(field or label).is_range
    assert schema.bindings("s", field or label) == (Binding("a", "start"), Binding("b", "end"))


def test_a_picker_offers_its_options_after_the_plain_boxes():
    choices = {"keyword": "anywhere", "author": "writer"}
    picker = select(
        "in", "", "Anywhere, Writer, Donor", kind="picker", partner="q", choices=choices
    )
    schema = global_schema([source("s", picker, box("au", "Author"))], BOOK)
    assert names(schema) == ["title", "author", "donor"]
    assert schema.bindings("s", "author") == (Binding("au"), Binding("q", None, "in", "writer"))
    exact = source("s", picker, select("op", "", "=, contains"))
    assert global_schema([exact], BOOK).bindings("s", "author") == (
        Binding("q", None, "in", "writer"),
    )


def test_a_meaning_from_another_topic_is_read_again():
    schema = global_schema([source("s", box("t", "Title", kind="field", field="title"))], JOB)
    assert names(schema) == ["job"]
    assert (schema.bindings("s", "title"), schema.record_key("s", "job")) == (
        (Binding("t"),),
        "title",
    )


def test_what_records_alone_show_comes_last():
    shows = ["Dept", "salary_max", "salary_min", "currency", "url"]
    schema = global_schema([source("a", shows=shows), source("b", box("d", "Department"))], JOB)
    assert names(schema)[-1] == "salary"
    assert (schema.attribute("pay").searchable_in, schema.attribute("pay").shown_in) == ((), ("a",))
    assert schema.record_key("a", "salary") == "salary_min"
    assert schema.record_key("b", "salary") is None
    assert schema.attribute("currency") is None


def test_the_usual_order_and_the_main_form():
    author, publisher, donor = box("a", "Author"), box("p", "Publisher"), box("d", "Donor")
    forms = [(publisher, author), (author, publisher), (author, publisher, donor)]
    schema = global_schema([source(f"s{at}", *each) for at, each in enumerate(forms)], BOOK)
    assert [(each.name, each.is_common) for each in schema.attributes] == [
        ("title", True),
        ("author", True),
        ("publisher", True),
        ("donor", False),
    ]


def test_options_are_pooled():
    one, other = select("a", "Wing", "All, West, All Souls"), select("a", "Wing", "East, west (2)")
    schema = global_schema([source("a", one), source("b", other)], None)
    assert schema.attribute("wing").options == ("West", "All Souls", "East")


def test_a_name_outlasts_newcomers():
    later = [source(f"s{at}", box("d", "Department")) for at in range(3)]
    schema = global_schema([source("first", box("d", "Dept")), *later], None)
    found = schema.attribute("Departments")
    assert (found.name, found.label, found.synonyms) == ("dept", "Department", ("department",))


LABELS = st.sampled_from(["Dept", "Department", "Author", "Writer", "Title", ""]) | st.text(
    max_size=9
)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(
    st.lists(st.lists(st.tuples(LABELS, LABELS), max_size=5, unique_by=lambda f: f[0]), max_size=4)
)
def test_any_forms_give_distinct_names_and_one_field_each(forms):
    sources = [source(f"s{at}", *(box(*f) for f in form)) for at, form in enumerate(forms)]
    schema = global_schema(sources, BOOK)
    for attribute in schema.attributes:
        assert schema.attribute(attribute.name) is attribute
        for each in sources:
            expected = each.id in attribute.searchable_in
            assert len(schema.bindings(each.id, attribute.name)) == expected


@pytest.mark.parametrize("topic", [BOOK, None])
def test_record_keys_take_the_names_of_the_schema(topic):
    forms = [source("s1", shows=["author", "year"]), source("s2", shows=["Author", "Year"])]
    renamed = global_schema(forms, topic).renamed
    assert renamed({"Author": "Lee", "Year": "1950"}) == {"author": "Lee", "year": "1950"}
    assert renamed({"Author": "Lee", "author": "Ray"}) == {"Author": "Lee", "author": "Ray"}


def test_a_listings_snippet_is_not_renamed_to_the_description():
    schema = global_schema([source("s1", shows=["Description", "Writer"])], BOOK)
    renamed = schema.with_topic_fields().renamed({"Description": "It was a…", "Writer": "Ann Lee"})
    assert renamed == {"Description": "It was a…", "author": "Ann Lee"}
