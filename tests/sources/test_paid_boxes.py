"""Rows in a box of their own, built like the records, are no hits in whatever language."""

from random import Random

import pytest
from pytest_twisted import ensureDeferred

from tests.sources.test_answers import ADVERT, Library, listed, rows

NAMES = ["Zumba Quickly", "Yoga Slowly", "Judo Daily", "Polo Abroad", "Sumo Indoors"]
ADVERTS = [{**ADVERT, "id": 9001 + n, "title": name} for n, name in enumerate(NAMES)]


def boxed(adverts, heading="<h2>Träffar</h2>"):
    return lambda words, shown: (
        f"<h2>Våra vänner</h2>{listed(rows(adverts(words)))}{heading}{listed(rows(shown))}"
    )


BOXES = {
    "the same rows": boxed(lambda words: ADVERTS[:3]),
    "other rows each time": boxed(lambda words: Random(words).sample(ADVERTS, 3)),
    "no heading over the hits": boxed(lambda words: ADVERTS[:3], heading=""),
}


@pytest.mark.parametrize("is_early", [True, False], ids=["before the crawl", "after it"])
@pytest.mark.parametrize("box", BOXES)
@ensureDeferred
async def test_a_box_that_makes_the_first_page_as_long_as_the_count(serve, box, is_early):
    library = Library()
    library.hits = lambda words: Library().hits(words)[:13]
    if is_early:
        library.list = BOXES[box]
    await library.learn(serve)
    library.list = BOXES[box]
    assert len(library.hits("the")) == 13
    await library.finds_just_its_hits("the", "dickens", "xylophone")


@ensureDeferred
async def test_a_row_of_the_box_is_no_hit_where_it_has_the_query(serve):
    library = Library()
    library.list = boxed(lambda words: [{**ADVERT, "title": "Zumba with Dickens"}, ADVERTS[1]])
    library.count = lambda found: ""
    await library.learn(serve)
    await library.finds_just_its_hits("dickens", "seafaring")
