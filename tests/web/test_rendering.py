import os
import shutil
import subprocess
import sys

import pytest
from parsel import Selector

from formhunter.search.model import Hit, Origin, Outcome, SearchResult
from formhunter.web.pages import render
from tests.running import ROOT


def shown(*outcomes, title="Emma", url=None, fields=None, unchecked=()):
    hit = Hit(title, fields or {}, 1.0, (Origin("a", "a.example", url),), unchecked)
    result = SearchResult((hit,), outcomes)
    page = render("snapshot.html", result=result, order={"author": 0}, more=None)
    return Selector(body=page.encode())


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ({"price": 7.5, "currency": "$", "author": "Austen"}, ["Austen", "$7.50"]),
        ({"price": 1200, "currency": "JPY"}, ["JPY 1,200"]),
        ({"price": "free"}, ["free"]),
        ({"salary": "$9 an hour", "salary_min": 9, "currency": "$"}, ["$9 an hour"]),
        ({"salary_min": 9, "currency": "$"}, ["from $9"]),
    ],
)
def test_fields(fields, values):
    assert shown(fields=fields).css("dd::text").getall() == values


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " JaVa\tScript:alert(1)", "data:text/html,x", "//a.example", ""]
)
def test_only_web_addresses_become_links(url):
    page = shown(url=url, title="Em\u202e\ud800ma")
    assert not page.css(".hits a")
    assert page.css("h2 bdi::text").get() == "Em  ma"


def test_what_is_uncertain_is_marked():
    statuses = ("waiting", "slow", "failed", "suspended")
    page = shown(*(Outcome(each, "a.example", each) for each in statuses), unchecked=("isbn",))
    assert page.css(".unchecked::text").get() == "ISBN not checked"
    assert page.css(".state::text").getall() == ["Waiting", "Too slow", "Failed", "Suspended"]


@pytest.mark.parametrize(
    ("completeness", "says_nothing"), [("complete", True), ("unknown", False), ("partial", False)]
)
def test_nothing_is_found_only_if_all_was_looked_at(completeness, says_nothing):
    result = SearchResult((), (Outcome("a", "a.example", "answered", completeness=completeness),))
    page = render("snapshot.html", result=result, order={}, more=None)
    assert ("Nothing was found" in page) == says_nothing
    assert ("may be missing" in page) == (completeness == "partial")


def test_a_price_stands_beside_its_site():
    origins = tuple(
        Origin(n, n, None, {"price": p, "currency": "$"}) for n, p in [("a", 7), ("b", 9)]
    )
    result = SearchResult((Hit("Emma", {}, 1.0, origins),), ())
    page = Selector(render("snapshot.html", result=result, order={}, more=None))
    assert (
        page.css(".origins").xpath("normalize-space()").get() == "From a (Price $7), b (Price $9)"
    )


def test_pages_render_from_a_zip(tmp_path):
    egg = shutil.make_archive(str(tmp_path / "egg"), "zip", ROOT, "formhunter")
    code = (
        "from formhunter.web import pages as r;"
        "print(r.__file__, r.render('empty.html', message='x', command=''.format));"
        "print(r.package_text('static', 'icon.svg'))"
    )
    environment = {**os.environ, "PYTHONPATH": egg}
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert out.startswith(egg.encode())
    assert b"Nothing to search yet" in out
    assert b"<svg" in out


def test_a_merged_hit_says_each_sum_once():
    pay = {"salary_min": 60000, "salary_max": 74000, "salary_period": "year"}
    origins = (Origin("a", "a", None, pay), Origin("b", "b", None, {**pay, "price": 9}))
    result = SearchResult((Hit("Clerk", {**pay, "price": 9}, 1.0, origins),), ())
    page = Selector(render("snapshot.html", result=result, order={}, names={"b": "Shop"}))
    assert page.css("dd::text").getall() == ["60,000 – 74,000 per year"]
    assert page.css(".origins").xpath("normalize-space()").get() == "From a, Shop (Price 9)"
