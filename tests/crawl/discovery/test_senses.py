import random

import pytest

from benchmarks.directory import DIRECTORIES, count_on_topic, first_taken, read_links, topic_for
from formhunter.crawl.discovery.senses import senses_of, words_but_verbs
from formhunter.topics import Topic, load_topic

TOPICS = {
    "Book": load_topic("Book"),
    "Job": load_topic("Job"),
    "Wine": Topic("Wine"),
    "Wein": Topic("Wein", core_terms=("wine", "weingut")),
}


def nearness(topic, text):
    return senses_of(TOPICS[topic]).nearness({"text": text})["text"]


@pytest.mark.parametrize(
    ("topic", "nearer", "further"),
    [
        ("Book", "Book fair", "Book a table"),
        ("Book", "Buy a book online", "Please book online"),
        ("Book", "Rare books", "Phone book"),
        ("Book", "Bestsellers", "Book tickets"),
        ("Book", "Book search by author", "Book search"),
        ("Book", "Library", "Python library"),
        ("Book", "Buchladen", "Buchung"),
        ("Book", "bøger", "bog"),
        ("Job", "Nursing jobs", "Steve Jobs"),
        ("Job", "Headhunters", "Nose job"),
        ("Job", "We are hiring", "Hiring a car"),
        ("Wine", "Merlot", "Mortgages"),
        ("Wein", "Merlot", "Mortgages"),
    ],
)
def test_the_sense_decides(topic, nearer, further):
    assert nearness(topic, nearer) > nearness(topic, further)


@pytest.mark.parametrize("text", ["Libro a domicilio", "Buch an Buch", "Книги", "网上书店"])
def test_english_grammar_leaves_other_languages_alone(text):
    assert nearness("Book", text) == 1


def test_a_repeated_word_does_not_agree_with_itself():
    found = senses_of(TOPICS["Job"]).nearness({"text": "Nose job", "around": "A nose job"})
    assert found == {"text": nearness("Job", "Nose job"), "around": 0}


def test_a_verb_and_its_object_are_in_one_clause():
    assert words_but_verbs("Book. A table, book now") == ["book", "a", "table", "now"]


def test_nearness_is_a_share_for_any_text():
    chance = random.Random(0)
    pieces = [
        "book",
        "books",
        "a",
        "to",
        "steve",
        "tome",
        "图书",
        "x" * 50,
        "7",
        ".",
        " ",
        " ",
        "É",
    ]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert 0 <= nearness(chance.choice(list(TOPICS)), text) <= 1


@pytest.mark.parametrize("path", sorted(DIRECTORIES.glob("*.csv")), ids=lambda path: path.stem)
def test_most_of_a_small_budget_goes_to_the_topic(path):
    assert count_on_topic(first_taken(read_links(path), topic_for(path), 12)) >= 9
