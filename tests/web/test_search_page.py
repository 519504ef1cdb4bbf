"""The search page over a slow shop and a small one, with the default delay and deadline."""

import csv
import io
import json
from collections import Counter
from contextlib import chdir
from types import SimpleNamespace

import pytest
from parsel import Selector

from formhunter.demo.server import Response, Server
from tests.commands.test_search import HEAD, store
from tests.sites import catalogue
from tests.web.conftest import serving

PAGES, SIZE = 20, 10


def long_list(request):
    word, page = request.query.get("q"), int(request.query.get("page", 0))
    count = PAGES * SIZE if word == "deep" else 3
    rows = "".join(
        f'<tr><td><a href="/book/{word}{n}">{word} {n}</a></td><td>=A{n}<td>{1950 + n}<td>P'
        for n in range(SIZE * page, min(SIZE * (page + 1), count))
    )
    more = f'<a rel="next" href="/search?q={word}&page={page + 1}">Next</a>'
    return (
        f"<p>{count} books found</p><table>{HEAD}{rows}</table>{more * (SIZE * (page + 1) < count)}"
    )


@pytest.fixture(scope="module")
def shop():
    state = SimpleNamespace(is_down=False)

    def search(request):
        return Response("Oops", 500) if state.is_down else long_list(request)

    with Server(catalogue({"/search": search})) as state.server:
        yield state


@pytest.fixture(scope="module")
def paced(shop, tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("paging")):
        store(shop.server)
    # On loopback the default delay holds only if it is named.
    with serving(folder, "-s", "DOWNLOAD_DELAY=1") as running:
        yield running
        assert running.stop() == (0, "")


def test_more_goes_on_past_one_deadline_and_keeps_the_place(browse, shop, paced):
    def steps(tab):
        tab.goto("/?topic=Book&q=deep")
        assert "200 records in all" in tab.inner_text(".summary")
        with tab.expect_download() as first:
            tab.click("text=CSV")
        assert first.value.suggested_filename == "book-deep-partial.csv"
        titles = tab.locator(".hits h2")
        while tab.locator(".more").count():
            tab.locator(".more").scroll_into_view_if_needed()
            before, last = titles.all_inner_texts(), tab.locator(f"#result-{titles.count()}")
            top = last.bounding_box()["y"]
            with tab.expect_navigation():
                tab.click(".more")
            assert titles.all_inner_texts()[: len(before)] == before
            assert titles.count() > len(before)
            assert last.bounding_box()["y"] == pytest.approx(top, abs=2)
        assert titles.count() == PAGES * SIZE

    assert browse(steps, paced) == []
    queries = [each.query for each in shop.server.requests if each.query.get("q") == "deep"]
    assert max(Counter(each["page"] for each in queries if "page" in each).values()) == 1


def test_a_phone_shows_first_that_a_source_is_down(browse, shop, paced):
    def steps(tab):
        tab.goto("/?topic=Book&q=sea")
        assert "is down" in tab.inner_text(".hits")
        assert "fewer words" not in tab.inner_text("main")
        assert (
            tab.locator(".sources").bounding_box()["y"] < tab.locator(".hits").bounding_box()["y"]
        )

    shop.is_down = True
    try:
        assert browse(steps, paced, viewport={"width": 375, "height": 667}) == []
        assert paced.get("/download?topic=Book&q=sea").status == 503
    finally:
        shop.is_down = False


def test_a_download_is_what_was_shown_and_has_no_formula(paced, shop):
    page = Selector(paced.get("/?topic=Book&q=sea&min.year=1950..1951").text)
    asked = len(shop.server.requests)
    table, lines = (paced.get(each) for each in page.css(".files a::attr(href)").getall())
    rows = list(csv.DictReader(io.StringIO(table.text)))
    assert (
        [row["title"] for row in rows]
        == page.css(".last h2 a::text").getall()
        == ["sea 0", "sea 1"]
    )
    assert "'=A0" in rows[0].values()
    assert {json.loads(line)["completeness"] for line in lines.text.splitlines()} == {"complete"}
    assert len(shop.server.requests) == asked


def test_a_search_that_is_no_longer_kept_starts_anew(paced):
    page = Selector(paced.get("/?topic=Book&q=sea&search=gone&limit=2").text)
    assert "asked anew" in page.css(".last .notes").get()
    page = Selector(paced.get(page.css(".more::attr(href)").get().partition("#")[0]).text)
    assert len(page.css(".last .hits h2")) == 3
    assert "asked anew" not in page.get()


def test_stored_records_say_when_there_are_none(paced):
    assert "crawl sync" in paced.get("/?topic=Book&since=2020-01-01").text
    assert paced.get("/?topic=Book&since=soon").status == 400
