from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from formhunter.crawl.discovery import candidates
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.leads import Lead
from formhunter.crawl.site_list import SiteList
from formhunter.net.addresses import AllowedHosts
from tests.running import crawl, formhunter
from tests.sites import catalogue, links, paths, redirect, search_form, site

WEATHER = "<p>Rain spreads from the west tonight, with strong wind along the coast.</p>" * 8
READING = "<p>Books that we love: novels, poetry and their authors.</p>"
ONE_AT_A_TIME = {"FORMHUNTER_CONCURRENT_SITES": 1}


def discover(*seeds, **arguments):
    return crawl(*seeds, spider="discover", topic="Book", settings=ONE_AT_A_TIME, **arguments)


@pytest.mark.parametrize(("order", "sources"), [("best", 1), ("breadth", 0)])
@ensureDeferred
async def test_it_drifts_to_the_topic_from_a_seed_that_is_off_it(serve, order, sources):
    others = [serve(site({"/": WEATHER})).url for _ in range(3)]
    hub = serve(
        site({"/": READING + links("/links"), "/links": READING + links(serve(catalogue()).url)})
    )
    seed = serve(site({"/": WEATHER + links(*others, (hub.url, "Poetry"))}))
    result = await discover(seed, max_sites=3, order=order)
    assert len(result.reports) == result.stats["formhunter/sites/total"] == 3
    assert sum(line["on_topic"] for line in result.lines) == sources


@pytest.mark.parametrize(("budget", "is_whole"), [("adaptive", False), ("full", True)])
@ensureDeferred
async def test_a_site_off_the_topic_costs_one_page(serve, budget, is_whole):
    other = serve(
        site({"*": "<h1>Book your stay</h1>" + WEATHER + search_form() + links("/a", "/b")})
    )
    waiting = [f"http://s{n}.localhost:{other.port}/" for n in range(25)]
    seed = serve(site({"/": links((other.url, "Books"), *waiting)}))
    await discover(seed, max_sites=2, budget=budget)
    assert set(paths(other)) == ({"/", "/a", "/b", "/search"} if is_whole else {"/"})


@ensureDeferred
async def test_a_site_off_the_topic_may_have_a_corner_on_it(serve):
    pages = {"/": WEATHER + links(("/corner", "Books")), "/corner": READING + search_form()}
    result = await discover(serve(site({"/": links(serve(catalogue(pages)).url)})))
    assert result.only()["on_topic"]


@ensureDeferred
async def test_a_related_word_beats_the_topics_word_as_a_verb(serve):
    other, shop = serve(site({"/": WEATHER})), serve(catalogue())
    seed = serve(site({"/": links((other.url, "Book a table"), (shop.url, "Old tomes"))}))
    result = await discover(seed, max_sites=2)
    assert result.only()["on_topic"]
    assert not other.requests


@ensureDeferred
async def test_no_acting_link_is_followed(serve):
    other = serve(site({"/out": redirect("/logout")}))
    targets = [(f"{other.url}/cart/add/1", "Books"), (f"{other.url}/x", "Log out")]
    await discover(serve(site({"/": links(*targets, f"{other.url}/out")})))
    assert paths(other) == ["/out"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["seeds=demo"], "topic is needed"),
        (["topic=Book", "max_sites=0"], "max_sites=0"),
        (["topic=Book", "max_sites=1", "seeds=demo"], "more than max_sites=1"),
    ],
)
def test_bad_arguments(workdir, arguments, message):
    run = formhunter("crawl", "discover", *(part for each in arguments for part in ("-a", each)))
    assert run.returncode
    assert message in run.stderr
    assert "Traceback" not in run.stderr


@pytest.fixture
def queue():
    with closing(SiteList()) as sites:
        yield Candidates(sites, is_focused=True)


def offer(queue, referrer, **features_by_name):
    leads = {f"{name}.org": Lead(f"http://{name}.org/", f) for name, f in features_by_name.items()}
    queue.offer(referrer, AllowedHosts(), leads)


def order(queue):
    return [each.name.removesuffix(".org") for each in iter(queue.take, None)]


@pytest.mark.parametrize(
    ("reach", "host", "may_be_private"),
    [
        (AllowedHosts(), "example.org", False),
        (AllowedHosts(), "10.0.0.5", None),
        (AllowedHosts(), "127.0.0.1", None),
        (AllowedHosts(), "intranet", None),
        (AllowedHosts(frozenset({"intranet"})), "intranet", True),
        (AllowedHosts(frozenset({"intranet"})), "10.0.0.5", None),
        (AllowedHosts(frozenset({"intranet"})), "example.org", False),
        (AllowedHosts(loopback_only=True), "127.0.0.2", False),
        (AllowedHosts(loopback_only=True), "example.org", None),
    ],
)
def test_a_discovered_site_inherits_its_reach(queue, reach, host, may_be_private):
    """None stands for a site that is not queued. Nothing is sent."""
    queue.offer("seed", reach, {f"{host}:81": Lead(f"http://{host}:81/", {})})
    taken = queue.take()
    assert (taken and taken.may_be_private) == may_be_private


def test_the_words_of_a_link_that_led_to_a_source_are_learned(queue):
    offer(queue, "first", found={"anchor:holdings": 1})
    offer(queue, "second", a={"anchor:weather": 1}, b={"anchor:holdings": 1})
    queue.credit(queue.take().name, 1)
    assert order(queue) == ["b", "a"]


def test_a_source_is_credited_to_its_hub_and_to_the_link_to_the_hub(queue):
    offer(queue, "seed", hub={"anchor:portal": 1})
    hub = queue.take().name
    offer(queue, "other", plain={}, portal={"anchor:portal": 1})
    offer(queue, hub, found={"anchor": 1}, sibling={})
    queue.credit(queue.take().name, 1)
    assert order(queue) == ["sibling", "portal", "plain"]


def test_a_full_queue_forgets_its_worst(queue, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 2)
    offer(queue, "seed", a={"anchor": 0.5}, b={}, c={"anchor": 1})
    assert order(queue) == ["c", "a"]
