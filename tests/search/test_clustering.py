import pytest

from formhunter.search.clustering import Bag, cluster, dot, groups, vectors
from formhunter.topics import bundled_topics
from tests.search.described import box, select, source


def described(name, asks, shows, **more):
    return source(name, *(box(each, each) for each in asks.split()), shows=shows.split(), **more)


SOURCES = [
    described("cars1", "Model Mileage Fuel", "model mileage price"),
    described("cars2", "Model Fuel", "model gearbox mileage"),
    described("cars3", "", "mileage model colour"),
    described("wine1", "Grape Vintage", "grape vintage price"),
    described("wine2", "Grapes Region", "vintage winery"),
    described("books1", "Author", "author isbn", topic="Book"),
    described("books2", "", "price", topic="Book"),
    described("boats", "Model Fuel", "model price", topic="Boat"),
]


@pytest.mark.parametrize(
    ("form", "functional", "similarity"),
    [("a", "x", 1), ("a", "y", 0.4), ("b", "x", 0.6), ("x", "a", 0)],
)
def test_the_weighted_cosine(form, functional, similarity):
    points = vectors([Bag({"a": 1}, {"x": 1}), Bag({form: 1}, {functional: 1})])
    assert dot(*points) == pytest.approx(similarity)


def test_groups_and_their_places():
    found = cluster(SOURCES, bundled_topics())
    assert [([each.id for each in group.members], group.place) for group in found] == [
        (["boats"], ("Boat",)),
        (["books1", "books2"], ("Culture", "Publications", "Book")),
        (["cars1", "cars2", "cars3"], ()),
        (["wine1", "wine2"], ()),
    ]
    assert found[2].name == "model, mileage, fuel"
    assert cluster(reversed(SOURCES), bundled_topics()) == found


@pytest.mark.parametrize(
    ("genres", "concepts"),
    [
        ("Thrillers, Detective, Mystery", ("Fiction", "Crime fiction")),
        ("Thrillers, Fantasy", ("Fiction",)),
        ("Thrillers, Poetry", ()),
        ("Thrillers, Maps", ()),
    ],
)
def test_terms_place_a_group_under_a_concept(genres, concepts):
    (group,) = cluster([source("s", select("g", "Shelf", genres), topic="Book")], bundled_topics())
    assert group.place[3:] == concepts


def test_sources_with_no_terms_are_named_by_their_sites():
    assert [each.name for each in cluster([source("a"), source("b")], ())] == [
        "a.example",
        "b.example",
    ]


def test_many_kinds_that_share_a_term_are_told_apart():
    bags = [
        Bag({f"field{at % 40}": 1}, {f"item{at % 40}": 1, f"own{at}": 1, "price": 0.3})
        for at in range(400)
    ]
    assert groups(vectors(bags)) == [list(range(kind, 400, 40)) for kind in range(40)]
