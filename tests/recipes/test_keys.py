from random import Random

import pytest

from formhunter.recipes.keys import KeyRule, learn_key_rule
from formhunter.results.model import Record

TITLES = ["Emma", "Catch-22", "1984", "Dune", "Kim", "Ulysses", "Middlemarch", "Beloved"]


def listing(link, seed):
    """The same records in another order, with new ranks and tokens."""
    random = Random(seed)
    return [
        Record(
            TITLES[at],
            "http://shop.example"
            + link.format(
                id=at + 1,
                far=4000 + 37 * at,
                code=f"B0{at}X{at * 7 % 10}KQ",
                slug=TITLES[at].lower(),
                rank=rank,
                day=3 * at + 1,
                token=f"{random.getrandbits(96):024x}",
                run=seed,
            ),
        )
        for rank, at in enumerate(random.sample(range(8), 8) if seed else range(8), 1)
    ]


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("/book/{id}", "1"),
        ("/book/{far}?utm_source=s{run}&n={rank}", "4000"),
        ("/catalogue/{slug}_{far}/", "4000"),
        ("/jobs/{far}-{slug}.html", "4000"),
        ("/jobs/{slug}/{far}", "4000"),
        ("/b/{far}-{rank}", "4000"),
        ("/hit/{rank}/{far}", "4000"),
        ("/{slug}/dp/{code}/ref=sr_1_{rank}?qid={run}", "B00X0KQ"),
        ("/item/{far}/t{token};n={rank}#r{rank}", "4000"),
        ("/view.php?no={rank}&id={id}&click={token}", "1"),
        ("/opac?doc={far}&hit={rank}&batch={run}", "4000"),
        ("/books/{slug}?click={token}&n={rank}", "emma"),
        ("/2024/05/{day:02}/{slug}/", "01/emma"),
        ("/#/book/{far}", "4000"),
    ],
)
def test_only_the_id_names_a_record(link, name):
    rule = learn_key_rule(listing(link, 0))
    names = {record.title: rule.id_of(record) for record in listing(link, 0)}
    assert (names["Emma"], len(set(names.values()))) == (name, 8)
    for seed in range(1, 6):
        assert {record.title: rule.id_of(record) for record in listing(link, seed)} == names


@pytest.mark.parametrize("link", ["/show?hit={rank}", "/contact"])
def test_a_link_that_names_no_record_gives_no_id(link):
    assert learn_key_rule(listing(link, 0)) == KeyRule()


def test_an_id_may_be_a_field():
    records = [Record(title, None, {"year": 1900 + n, "_id": n}) for n, title in enumerate(TITLES)]
    assert learn_key_rule(records) == KeyRule(field="_id")


def test_a_rule_stops_fitting_when_the_addresses_change():
    rule = learn_key_rule(listing("/book/{far}", 0))
    assert rule.still_fits(listing("/item/{far}", 1))
    assert not rule.still_fits(listing("/item?id={far}", 1))
