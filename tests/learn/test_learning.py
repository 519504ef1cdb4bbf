import os
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError
from formhunter.filling.advice import advised
from formhunter.forms import read_forms
from formhunter.learn import ExampleSite, ExampleSource, WordNet, learn_topic, topic_text
from formhunter.learn.examples import ExampleField, ExampleRecord
from formhunter.learn.fields import keyword_field
from formhunter.page import Page
from formhunter.prequery import judge_form
from formhunter.search.schema import global_schema
from formhunter.topics import Topic, known_topics, load_topic
from formhunter.topics.packs import topic_from
from tests.search.described import box, select, source
from tests.sites import LOGIN_FORM

BOX, BUTTON = '<input name="look">', '<input type="submit" value="Search">'


def form_of(html):
    return read_forms(Page("http://localhost/", html))[0]


def example(site, *fields, rows=(), topic=None):
    asked = tuple(ExampleField("x", label, tuple(options)) for label, *options in fields)
    return ExampleSite(site, (ExampleSource(asked, tuple(rows), topic=topic),))


def learn(*examples, theta=0.5, wordnet=None):
    return learn_topic("Thing", examples, theta=theta, known=(), wordnet=wordnet or WordNet())


@pytest.fixture(scope="module")
def wordnet():
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not (folder / "index.noun").is_file():
        pytest.skip("WordNet is not installed")
    return WordNet(folder)


@pytest.mark.parametrize(
    ("noun", "synonyms"), [("author", ["writer"]), ("title", []), ("type", []), ("zzz", [])]
)
def test_synonyms_come_from_the_sense_that_is_meant(wordnet, noun, synonyms):
    assert wordnet.synonyms(noun, ["book"]) == synonyms


def test_wordnet_merges_labels(wordnet):
    topic = learn(example("a", ["Author"]), example("b", ["Writers"]), wordnet=wordnet).topic
    assert [(each.name, each.type) for each in topic.fields[1:]] == [("author", "person")]


@pytest.mark.parametrize(("theta", "common"), [(0.3, {"hue", "glaze"}), (0.5, {"hue"}), (1, set())])
def test_common_fields_count_a_site_once(theta, common):
    glazed = example("c", ["Glaze"])
    learned = learn(
        example("a", ["Hue", "Teal", "Ochre"]),
        example("b", ["Tint:", "Ochre", "Teal", "Mauve"]),
        replace(glazed, sources=glazed.sources * 3),
        theta=theta,
    )
    assert {each.name for each in learned.topic.fields if each.is_common} == common


def test_fields_of_one_form_stay_apart_and_options_show_parents():
    lands = ["Peru", "Chile"]
    towns = ["Lima, Peru", "Cusco, Peru", "Arica, Chile"]
    site = example("a", ["Born", *lands], ["Died", *lands], ["Town", *towns])
    fields = {each.name: each for each in learn(site).topic.fields}
    assert set(fields) == {"title", "born", "died", "town"}
    assert fields["town"].within["Arica, Chile"] == "Chile"


def test_a_stray_source_on_another_topic_is_left_out():
    sites = [example("a", ["Hue"]), example("b", ["Hue"]), example("c", ["ISBN"], topic="Book")]
    assert learn(*sites).sites == ("a", "b")


def test_a_field_of_prose_is_written_as_one():
    learned = learn(example("a", ["Hue"]))
    topic = replace(learned.topic, fields=(load_topic("Book").field_named("description"),))
    text = topic_text(replace(learned, topic=topic))
    assert topic_from(tomllib.loads(text)).field_named("description").is_prose


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.text(max_size=12), min_size=2, max_size=4), max_size=4))
def test_any_text_is_read_back_as_it_was_learned(fields):
    rows = [
        ExampleRecord(text, {label: text}, text) for label, *texts in fields for text in texts
    ] * 2
    learned = learn(example("a", *fields, rows=rows))
    assert topic_from(tomllib.loads(topic_text(learned))) == learned.topic


@pytest.mark.parametrize(
    ("controls", "name"),
    [
        (BOX + BUTTON, "look"),
        (BOX + BUTTON + "<select></select><input type=radio><input type=hidden>", "look"),
        ('<input name="look" size="10">' + BUTTON, None),
        (BOX + '<input type="submit" value="Send">', None),
        *(
            (BOX + BUTTON + extra, None)
            for extra in (BOX, BUTTON, "<select></select>" * 2, "<input type=radio>" * 2)
        ),
        (BOX + BUTTON + "<textarea></textarea>", None),
        *(
            (f"{BOX}{BUTTON}<input type={kind}>", None)
            for kind in ("checkbox", "button", "password", "reset", "file")
        ),
    ],
)
def test_the_ten_conditions(controls, name):
    assert keyword_field(form_of(f"<form>{controls}</form>")) == name


def test_advice_picks_a_box_and_leaves_one_alone_but_opens_no_gate():
    topic = Topic("Thing", keyword_fields=("LOOK", "user"), non_query_words=("cork",))
    form = form_of(f'<form role="search"><input name="q">{BOX}<input name="cork">{BUTTON}</form>')
    decision = advised(form, judge_form(form), topic)
    assert (decision.query_field, decision.usable) == ("look", {"q", "look"})
    login = form_of(LOGIN_FORM)
    assert not advised(login, judge_form(login), topic).searchable


def write_pack(folder, text):
    folder.mkdir(parents=True)
    (folder / "topic.toml").write_text(f"format = 1\n{text}")


def test_own_topics_are_known_and_replace_bundled_ones(workdir):
    write_pack(workdir / "topics/mine", 'name = "book"')
    assert [topic.name for topic in known_topics()] == ["Job", "book"]
    assert load_topic("Book").fields == ()


@pytest.mark.parametrize(
    ("line", "key"),
    [("overlaps = 'cars'", "overlaps"), ("forms.keyword_fields = 3", "forms.keyword_fields")],
)
def test_a_faulty_own_topic_is_named_with_its_key(workdir, line, key):
    write_pack(workdir / "topics/wine", f'name = "Wine"\n{line}')
    with pytest.raises(InputError, match=f"topic.toml: {key}:"):
        load_topic("Wine")


def test_a_fault_of_syntax_is_named_with_its_key(workdir):
    write_pack(workdir / "wine", "name = Wine")
    with pytest.raises(InputError, match=r"line 2.*at the key name"):
        load_topic("wine")


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        (["Dept"], ["Department"], 1),
        (["Kiln mark"], ["Kilnmarks"], 1),
        (["Glaze"], ["Dropdown: glaze"], 1),
        (["Hue", "Teal", "Ochre"], ["Tint", "Ochre", "Teal", "Mauve"], 1),
        (["Signed", "Yes", "No"], ["Chipped", "Yes", "No"], 2),
        (["Count"], ["Country"], 2),
    ],
)
def test_a_learned_topic_merges_what_the_schema_does(one, other, count):
    fields = learn(example("a", one), example("b", other)).topic.fields
    controls = [
        select("x", label, ", ".join(options)) if options else box("x", label)
        for label, *options in (one, other)
    ]
    schema = global_schema(map(source, "ab", controls), None)
    assert len(fields) - 1 == len(schema.attributes) - 1 == count  # besides the title
