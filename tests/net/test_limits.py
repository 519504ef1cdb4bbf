import gzip
import time

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl, free_port
from tests.sites import catalogue, links, paths, redirect, search_form, site


def hang(_):
    time.sleep(4)
    return "Late"


BAD_PAGES = {
    "too_large": Response(b"<p>" * 3_000_000),
    "too_large packed": Response(
        gzip.compress(b"<p>" * 3_000_000), headers={"Content-Encoding": "gzip"}
    ),
    "redirect_loop": redirect("/bad"),
    "timeout": hang,
    "not_a_page": Response(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}),
    "not_a_page in disguise": Response(b"\x89PNG\r\n" + bytes(500)),
    "past_limit forms": search_form() * 10_000,
    "past_limit nesting": "<div>" * 100_000 + search_form(),
    "http_500": Response("Oops", 500),
}


@pytest.mark.parametrize("fault", BAD_PAGES)
@ensureDeferred
async def test_a_bad_page_gets_its_reason_and_the_visit_goes_on(serve, fault):
    pages = {"/": links("/bad", "/good"), "/bad": BAD_PAGES[fault], "/good": search_form()}
    settings = {"DOWNLOAD_TIMEOUT": 2, "RETRY_TIMES": 0} if fault == "timeout" else {}
    result = await crawl(serve(catalogue(pages)), settings=settings)
    assert result.report.problems == {fault.split()[0]: 1}
    assert result.only()["verdict"] == "deep_web"


@ensureDeferred
async def test_a_seed_that_cannot_be_reached_is_reported_and_the_others_are_crawled(serve):
    gone = serve(site({}))
    result = await crawl(f"http://127.0.0.1:{free_port()}", gone, serve(catalogue()))
    assert {report.reason for report in result.reports} == {"connection_refused", "http_404", None}
    assert result.only()["verdict"] == "deep_web"


@ensureDeferred
async def test_a_site_has_a_time_limit(serve):
    def slow(request):
        time.sleep(0.2)
        return links(*(f"/{number}" for number in range(50)))

    server = serve(site({"*": slow}))
    result = await crawl(server, settings={"FORMHUNTER_SITE_TIMEOUT": 1})
    assert result.report.reason == "site_timeout"
    assert len(paths(server)) <= 6


@ensureDeferred
async def test_forms_past_the_probe_budget_are_unverified(serve):
    server = serve(catalogue({"/": search_form() + search_form("/other")}))
    result = await crawl(server, settings={"FORMHUNTER_MAX_PROBED_FORMS": 1})
    assert result.only(verdict="unverified")["reason"] == "probe_budget"
    assert "/other" not in paths(server)
