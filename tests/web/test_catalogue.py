"""The catalogue's pages and actions, as its sources change."""

import os
import re
import subprocess
import threading
from dataclasses import replace
from datetime import timedelta
from shutil import rmtree
from urllib.parse import urlencode

import pytest
from parsel import Selector
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.common.resources import data_path
from formhunter.demo.server import Response
from tests.recheck.redesigns import OLD
from tests.running import crawl
from tests.sites import LOGIN_FORM, site
from tests.web.conftest import serving


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A server whose catalogue may be changed."""
    folder = tmp_path_factory.mktemp("own")
    with serving(folder, "--allow-host", "search.example") as running:
        running.output = folder / "output"
        yield running
        assert running.stop() == (0, "")


def refill(web, lines):
    rmtree(web.output, ignore_errors=True)
    with Catalog(str(web.output / "catalog.db"), create=True) as catalog:
        catalog.record(lines)


def press(tab, name, outcome):
    tab.get_by_role("button", name=name).click()
    tab.get_by_text(outcome).first.wait_for()


def listed(tab):
    tab.goto("/catalogue")
    return tab.inner_text("main")


@ensureDeferred
async def test_an_outage_a_redesign_and_a_suspension(browse, own, serve):
    shop = serve(lambda request: shop.design(request))
    shop.design, gate = OLD, threading.Event()
    line = (await crawl(shop)).only(verdict="deep_web")
    refill(own, [line])

    def steps(tab):
        assert "Book sources with " in listed(tab)
        shop.design = lambda _: gate.wait(20) and Response("Not found", 404)
        press(tab, "Recheck", "Rechecking…")
        gate.set()
        tab.get_by_text("It failed the check").wait_for()
        tab.reload()
        assert re.search(r"Failing since 20\d\d.* \(1 failed check\)\. [A-Z]", listed(tab))
        shop.design = replace(OLD, action="/find", box="words")
        press(tab, "Recheck", "has been repaired")
        assert "Active" in listed(tab)
        tab.click(".name")
        tab.get_by_role("link", name="Another form").click()
        assert f"{shop.url}/find" in tab.inner_text(".facts")
        with Catalog(str(own.output / "catalog.db")) as catalog:
            catalog.suspend(line["id"], timedelta(hours=1))
        assert re.search(r"blocked a search, .* until 20\d\d.*\s+Suspended", listed(tab))

    assert browse(steps, server=own) == []


def test_adding_correcting_hiding_and_a_new_catalogue(browse, own, world):
    refill(own, [world.line(topic="Job")])

    def steps(tab):
        assert "Job 1" in listed(tab)
        rmtree(own.output)
        tab.goto("/add")
        tab.get_by_label("Address").fill(f"{world.sites['archive'].url}/nothing?q=history")
        press(tab, "Add", "Not added")
        tab.get_by_label("Address").fill(tab.input_value("#url").replace("nothing", "search"))
        press(tab, "Add", "Essays on history")
        assert "Job" not in listed(tab)
        tab.get_by_role("link", name="Correct").click()
        tab.get_by_label("Name", exact=True).fill("<b>Ours")
        tab.get_by_text("Rename or drop").click()
        tab.get_by_label("Drop Publisher").check()
        press(tab, "Save", "Saved")
        assert "Corrected by you: named “<b>Ours”; column Publisher dropped" in listed(tab)
        press(tab, "Hide", "Saved")
        assert "Ours" not in listed(tab)
        tab.get_by_role("link", name="1 hidden source").click()
        tab.click(".name")
        press(tab, "Reset", "no corrections")
        assert "Active" in listed(tab)

    assert browse(steps, server=own, java_script_enabled=False) == []


@pytest.mark.parametrize(
    ("headers", "values", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, {}, 303),
        ({}, {"token": ""}, 403),
        ({}, {"token": "é"}, 403),
        ({}, {"colour": "red"}, 400),
        ({}, {"name": "x" * 70_000}, 413),
        ({"Sec-Fetch-Site": "same-site"}, {}, 403),
        ({"Origin": "http://127.0.0.1:1"}, {}, 403),
        ({"Host": "evil.example"}, {}, 403),
        ({"Host": "search.example"}, {}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, {}, 403),
    ],
)
def test_who_may_change_the_catalogue(own, world, headers, values, status):
    refill(own, [line := world.line(topic="Job")])
    assert post(own, f"/forms/{line['id']}/edit", {"hide": "yes", **values}, headers) == status
    assert own.get(f"/forms/{line['id']}/edit?hide=yes").status == 405
    assert ("1 hidden source" in own.get("/catalogue").text) == (status == 303)


def start(web, path, values=(), headers=None):
    token = Selector(web.get("/add").text).css("[name=token]::attr(value)").get()
    return web.get(path, headers, "POST", urlencode({"token": token, **dict(values)}))


def post(web, *request):
    """The status of a POST with the page's token, once its action has ended."""
    reply = start(web, *request)
    while reply.status == 303 and "Refresh" in web.get(reply.headers["Location"]).headers:
        pass
    return reply.status


def test_a_second_press_joins_the_first_and_ctrl_c_stops_it(world, gate):
    source = world.line(verdict="deep_web", site=world.sites["archive"].url.split("//")[1])
    with serving(world.folder) as web:
        first, second = (start(web, f"/forms/{source['id']}/recheck") for _ in range(2))
        assert first.headers["Location"] == second.headers["Location"]
        assert "Rechecking" in web.get(first.headers["Location"]).text
        assert web.stop() == (0, "")


def test_a_topic_is_never_a_path(own, world):
    refill(own, [line := world.line(topic="Job")])
    assert post(own, f"/forms/{line['id']}/edit", {"topic": data_path("topics", "book")}) == 303
    assert own.get(f"/api/forms/{line['id']}").json["source"]["topic"] == "Job"


def test_forms_are_told_apart_and_say_what_stopped_them(web, world):
    page = Selector(web.get("/forms").text)
    assert len(page.css("#site option")) == 1 + len({line["site"] for line in world.lines})
    rows = page.css(".rows li").xpath("normalize-space()").getall()
    assert len(set(rows)) == len(world.lines)
    cause = world.line(reason="safety_gate")["evidence"]["prequery"]["gate"]["cause"]
    assert any(f"Not submitted: {cause}" in row for row in rows)
    for line in world.lines:
        text = Selector(web.get(f"/forms/{line['id']}").text).xpath("string(//main)").get()
        assert not re.search(r"rule \d|classifier|:start|:end", text)


def test_the_empty_page_s_command_runs_without_a_path(tmp_path, serve):
    (tmp_path / "sites.txt").write_text(serve(site({"/": LOGIN_FORM})).url)
    with serving(tmp_path, "-s", "FORMHUNTER_CATALOG=my own.db") as web:
        command = Selector(web.get("/").text).css("pre::text").getall()[-1]
        subprocess.run(command, shell=True, env={**os.environ, "PATH": ""}, check=True)
        assert "takes a password" in web.get("/forms").text
