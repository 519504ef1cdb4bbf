"""A record is known again by a link that tells of the search, and namesakes stay apart."""

from random import Random

import pytest

from formhunter.results.model import Record
from formhunter.sources.deduplication import RecordDeduplicator

TITLES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]
TRAILS = [
    "/b/{id}/ref=sr_1_{rank}?sr=8-{rank}&v={moment}",
    "/b/{id}/{rank}",
    "/hit/{rank}/b/{id}",
    "/b/{id}-{rank}",
    "/b/{slug}/at{rank}",
    "/b/{id};n={rank}",
    "/b/{id}#row-{rank}",
    "/b?id={id}&src=list.{rank}.{query}",
    "/s/{query}/b/{id}",
    "/b/{slug}/for-{query}",
    "/b/{id}#find={query}",
    "/b/{id}/{token}",
    "/{moment}/b/{id}",
    "/b/{id};t={token}",
    "/b/{slug}/{token}",
    "/#/b/{id}?t={token}&n={rank}",
    "/go/{token}.{rank}/{query}/{id}#{moment}",
]


def listing(link, query, books, random, **more):
    """A page of books, each an ID and a title."""

    def token():
        return f"7{random.getrandbits(60):015x}"

    link = "http://h" + link.replace("{moment}", token()).replace("{query}", query)
    urls = [
        link.format(id=number, slug=title.lower(), rank=rank, token=token())
        for rank, (number, title) in enumerate(books, 1)
    ]
    return [
        Record(title, url, {"author": f"Ann {title}", "link": url, **more})
        for url, (_, title) in zip(urls, books, strict=True)
    ]


@pytest.mark.parametrize("link", TRAILS)
@pytest.mark.parametrize("seed", range(5))
def test_each_record_has_one_number_whatever_the_search(link, seed):
    random, register, numbers = Random(seed), RecordDeduplicator(), {}
    books = list(enumerate(TITLES, 500))
    for query, size in [("wood", 7), ("tree", 7), ("bark", 1), ("leaf", 10), ("wood", 2)]:
        shown = random.sample(books, size)
        found = register.enter(listing(link, query, shown, random), query)
        assert found == [numbers.setdefault(book, len(numbers)) for book in shown]


@pytest.mark.parametrize("link", [each for each in TRAILS if "{id}" in each])
@pytest.mark.parametrize("seed", range(5))
def test_volumes_that_differ_only_in_their_ids_stay_apart(link, seed):
    random, register, numbers = Random(seed), RecordDeduplicator(), {}
    books = list(enumerate(TITLES[:4] * 4, 9_000_500))
    for query in ["wood", "wood", "tree", "bark", "leaf", "root"]:
        shown = random.sample(books, 5)
        found = register.enter(listing(link, query, shown, random), query)
        assert all(
            numbers.setdefault(n, book) == book for n, book in zip(found, shown, strict=True)
        )


def entered(register, query, *links):
    page = [Record(link.split("/")[0], f"http://h/{link}") for link in links]
    return register.enter(page, query)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["ash/7/1", "ash/7/2", "ash/7/3"], ["elm/8/1", "elm/8/2", "ash/7/4"]),
        (["ash/100001", "elm/100002", "fir/100003"], ["oak/100004", "ash/100005", "elm/100006"]),
        (["ash/north/1", "elm/north/2", "fir/north/3"], ["ash/south/1", "elm/south/2"]),
        (["ash/series-2019/1", "elm/series-2019/2"], ["ash/series-2020/1", "elm/series-2020/2"]),
    ],
    ids=["numbered volumes", "IDs after the title", "branches", "years"],
)
def test_a_piece_that_is_not_shown_to_follow_the_search_tells_records_apart(first, second):
    register = RecordDeduplicator()
    entered(register, "one", *first)
    entered(register, "two", *second)
    assert len(register) == len(first) + len(second)


def test_the_number_of_the_page_beside_a_rank_is_no_id():
    register = RecordDeduplicator()
    entered(register, "one", "ash/7/p1_1", "elm/4/p1_2", "fir/9/p1_3")
    entered(register, "one", "oak/2/p2_1", "yew/5/p2_2", "bay/1/p2_3")
    assert entered(register, "two", "yew/5/p1_1", "ash/7/p1_2", "oak/2/p1_3") == [4, 0, 3]


def test_a_row_that_comes_again_further_down_one_list_is_known_by_its_id():
    register = RecordDeduplicator()
    entered(register, "one", "ash/7/at1", "elm/4/at2", "fir/9/at3")
    assert entered(register, "one", "oak/2/at4", "ash/7/at5", "elm/6/at6") == [3, 0, 4]


def test_ranks_with_gaps_are_still_ranks():
    register = RecordDeduplicator()
    entered(register, "one", "ash/at1", "elm/at2", "fir/at3")
    assert entered(register, "two", "fir/at1", "oak/at4", "ash/at9") == [2, 3, 0]


def test_other_attributes_make_another_record():
    random, register, books = Random(0), RecordDeduplicator(), list(enumerate(TITLES, 500))
    for query, year in [("wood", 1990), ("tree", 2005)]:
        register.enter(listing("/b/{id}/{token}", query, books, random, year=year), query)
    assert len(register) == 2 * len(books)


def test_a_copy_whose_id_looks_like_a_token_comes_once_the_list_is_read_again():
    register = RecordDeduplicator()
    pages = ["ash/71/c00911", "elm/85/c00417", "fir/93/c00263"], ["ash/71/c00555", "oak/12/c00102"]
    for page in pages:
        entered(register, "wood", *page)
    assert [entered(register, "wood", *page) for page in pages] == [[0, 1, 2], [4, 3]]
