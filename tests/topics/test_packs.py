import tomllib
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError
from formhunter.common.resources import data_path
from formhunter.topics import bundled_topics, load_topic, seeds_text
from formhunter.topics.packs import topic_from

WINE = """\
format = 1
name = "Wine"
vocabulary.core = "wine, wines, vintage, winery"
[fields.grape]
synonyms = { en = ["variety"], zh = "葡萄，品种" }
values = ["merlot", 2019]
"""


@pytest.mark.parametrize("name", ["Book", "book", " BOOK "])
def test_name_in_any_case(name):
    assert load_topic(name).name == "Book"


@pytest.mark.parametrize("name", ["Wine", "", "a\0b", "~nobody-here/x", "x" * 5000])
def test_unknown_name_lists_the_known(name):
    with pytest.raises(InputError, match="Book, Job"):
        load_topic(name)


@pytest.mark.parametrize(
    ("name", "title", "common", "first_values"),
    [
        ("Book", "title", "title author isbn", ["computer", "peter", "0545139708"]),
        ("Job", "job", "job category location country type", ["designer", "accounting", "Chicago"]),
    ],
)
def test_published_field_tables(name, title, common, first_values):
    topic = load_topic(name)
    assert topic.title_field.name == title
    assert [field.name for field in topic.fields if field.is_common] == common.split()
    best = sorted(topic.fields, key=lambda field: field.priority)[:3]
    assert [field.values[0] for field in best] == first_values


def test_concepts_know_their_depth():
    depths = {concept.name: concept.depth for concept in load_topic("Book").concepts}
    assert (depths["Fiction"], depths["Crime fiction"]) == (1, 2)


@pytest.mark.parametrize("topic", bundled_topics(), ids=lambda topic: topic.name)
def test_bundled_seeds(topic):
    def lines(which):
        return [x for x in seeds_text(topic, which).splitlines() if not x.startswith("#")]

    assert lines("seeds") == ["demo"]
    assert {line[:8] for line in lines("public")} == {"https://"}


@pytest.mark.parametrize("topic", bundled_topics(), ids=lambda topic: topic.name)
def test_each_synonym_names_its_own_field(topic):
    wrong = [s for field in topic.fields for s in field.synonyms if topic.field_for(s) is not field]
    assert wrong == []


def test_seeds_inside_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        egg.writestr("wine/seeds.txt", "wine.example\r\n")
    topic = topic_from(tomllib.loads(WINE), zipfile.Path(tmp_path / "project.egg", "wine/"))
    assert (seeds_text(topic, "seeds"), seeds_text(topic, "public")) == ("wine.example\n", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_file_as_people_save_it(tmp_path, encoding, newline):
    (tmp_path / "topic.toml").write_bytes(WINE.replace("\n", newline).encode(encoding))
    topic = load_topic(str(tmp_path))
    assert topic == load_topic(str(tmp_path / "topic.toml"))
    assert topic.fields[0].synonyms == ("variety", "葡萄", "品种")
    assert topic.fields[0].values == ("merlot", "2019")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WINE.replace("format = 1", "format = 2"), "format: this release reads format 1"),
        (WINE.replace('name = "Wine"', ""), "name: this key is required"),
        (WINE + "priorty = 1", "fields.grape.priorty: unknown key"),
        (WINE + 'priority = "high"', "fields.grape.priority"),
        (WINE + 'type = "colour"', "fields.grape.type"),
        (WINE + 'parent = "region"', "fields.grape.parent: there is no fields.region"),
        (WINE + 'parent = "grape"', "fields.grape.parent: .* circle"),
        (WINE + "title = true\n[fields.label]\ntitle = true", "fields.label.title"),
        (WINE + "[fields.Grape]", "letter case"),
        (WINE + "oops", "not valid TOML"),
    ],
)
def test_faulty_file_names_the_key(tmp_path, text, message):
    (tmp_path / "wine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message) as caught:
        load_topic(str(tmp_path / "wine.toml"))
    assert "\n" not in str(caught.value)


def test_folder_without_a_topic_file(tmp_path):
    with pytest.raises(InputError, match=r"topic\.toml"):
        load_topic(str(tmp_path))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.sampled_from(["name", "parents", "vocabulary", "query_words", "concepts", "fields"]),
    st.recursive(
        st.text(max_size=5) | st.integers() | st.booleans(),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.sampled_from(["parent", "core", "values"]), inner)
        ),
        max_leaves=5,
    ),
)
def test_any_value_loads_or_is_blamed(key, value):
    tables = tomllib.loads(data_path("topics", "job", "topic.toml").read_text(encoding="utf-8"))
    try:
        outcome = topic_from({**tables, key: value}).schema_types[0]
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("JobPosting", key))


@pytest.mark.parametrize(
    ("topic", "label", "field"),
    [
        ("Book", "ctl00$txtBookTitle", "title"),
        ("Book", "Author(s):", "author"),
        ("Book", "txtauthor", "author"),
        ("Book", "作者姓名", "author"),
        ("Book", "ERSCHEINUNGSJAHR", "year"),
        ("Book", "Book price", "price"),
        ("Book", "Series title", "series"),
        ("Book", "Author e-mail", None),
        ("Book", "Authority", None),
        ("Book", "Title and author", None),
        ("Book", "", None),
        ("Job", "Job location", "location"),
        ("Job", "jobtitle", "job"),
        ("Job", "Job type", "type"),
        ("Job", "company_name", "company"),
        ("Job", "salary_from", "salary"),
        ("Job", "Closing date", "deadline"),
        ("Job", "Date of birth", None),
        ("Job", "job_id", None),
        ("Job", "Salary type", None),
    ],
)
def test_field_for(topic, label, field):
    found = load_topic(topic).field_for(label)
    assert (found and found.name) == field
