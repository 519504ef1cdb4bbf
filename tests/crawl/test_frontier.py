import pytest

from formhunter.crawl.frontier import MAX_VIEWS_A_SITE, Frontier
from formhunter.crawl.link_rating import rate
from formhunter.page import Page
from formhunter.page.links import Link
from formhunter.topics import load_topic
from tests.sites import links

HOME = "http://localhost"


def frontier_of(*targets, path="/", depth=0):
    frontier = Frontier("localhost", load_topic("Book"), 3)
    frontier.add_links(Page(HOME + path, links(*targets)), depth)
    return frontier


def drain(frontier):
    return [stop.url.removeprefix(HOME) for stop in iter(frontier.pop, None)]


@pytest.mark.parametrize(
    ("page", "target", "is_view"),
    [
        ("/", "/admin/book/?o=1", True),
        ("/", "/admin/book/?o=-2.1", True),
        ("/", "/wiki/Start?version=1", True),
        ("/", "/list?sortBy=price", True),
        ("/", "/list?page=2", True),
        ("/", "/events/2031/05/", True),
        ("/", "/events?date=2031-05-01", True),
        ("/shop/", "/shop/?colour=red", True),
        ("/shop?colour=red", "/shop?colour=red&cloth=wool", True),
        ("/", "/?page=catalogue", False),
        ("/", "/?page_id=12", False),
        ("/index.php", "/index.php?title=Holdings", False),
        ("/show?n=1", "/show?n=2", False),
        ("/", "/2031/05/our-new-catalogue", False),
    ],
)
def test_views(page, target, is_view):
    assert rate(Link(HOME + target), None, HOME + page).is_view == is_view


def test_only_a_few_views_are_read():
    assert drain(frontier_of(*(f"/list?o={n}" for n in range(9)), "/a")) == [
        "/a",
        "/list?o=0",
        "/list?o=1",
    ]
    versions = frontier_of(*(f"/wiki/{name}?version=1" for name in "abcdefghijklmnop"))
    assert len(drain(versions)) == MAX_VIEWS_A_SITE


def test_a_link_that_says_search_is_never_dropped_as_a_view():
    targets = [(f"/list?page={n}", "Advanced search") for n in range(4)]
    assert len(drain(frontier_of(*targets))) == 4


def test_links_go_by_nearness_to_the_topic():
    targets = [("/a", "Weather"), ("/b", "Authors"), ("/c", "Poetry"), ("/d", "Books")]
    assert drain(frontier_of(*targets)) == ["/d", "/c", "/b", "/a"]


@pytest.mark.parametrize("first_depth", [2, 3])
def test_a_link_takes_the_least_depth_at_which_it_is_met(first_depth):
    frontier = frontier_of("/target", path="/deep", depth=first_depth)
    frontier.add_links(Page(f"{HOME}/", links("/target")), 0)
    assert [stop.depth for stop in iter(frontier.pop, None)] == [1]


def test_a_wanted_link_is_found_behind_others_of_its_shape():
    frontier = frontier_of(("/x/a", "Search"), ("/x/b", "Books"), "/x/c")
    assert frontier.pop(lambda stop: stop.topical).url == f"{HOME}/x/b"
    assert drain(frontier) == ["/x/a", "/x/c"]


def test_forgetting_hopeless_links_does_not_change_the_pages_read():
    targets = [f"/s{number % 50}/page-{'abcdefghij'[number // 50]}" for number in range(500)]
    page = Page(f"{HOME}/", links(*targets, ("/late", "Advanced search"), ("/shelf", "Books")))
    narrow, wide = (Frontier("localhost", load_topic("Book"), 3, limit) for limit in (20, 1000))
    for frontier in (narrow, wide):
        frontier.add_links(page, 0)
    few, many = drain(narrow), drain(wide)
    assert (few[:20], len(many)) == (many[:20], 502)
    assert len(few) < 100
    assert narrow.has_link_to(HOME + targets[-1])


def test_seeds_that_differ_only_in_what_looks_like_a_token_are_all_visited():
    frontier = Frontier("localhost", None, 3)
    frontier.add_seeds(f"{HOME}/t?ticket={value}" for value in ("AB", "ab", "AB"))
    assert [link.url[-2:] for link in iter(frontier.pop, None)] == ["AB", "ab"]


def test_no_link_of_a_long_page_leaves_without_the_gate():
    names = [f"{first}{second}z" for first in "bcdfghjklm" for second in "bcdfghjklm"]
    frontier = frontier_of(*(f"/{name}{end}" for name in names for end in ("", "/logout")))
    assert drain(frontier) == [f"/{name}" for name in names]
