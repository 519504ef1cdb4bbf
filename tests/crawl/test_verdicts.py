"""Each kind of answer, from the form on a served page to its line in the feed."""

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.results.sites import NONSENSE, document, rows
from tests.results.test_verdicts import (
    BESTSELLERS,
    DATABASES,
    ENGINES,
    LOGIN,
    SHEET,
    SHOP,
    SITE_SEARCHES,
)
from tests.running import crawl
from tests.sites import redirect, search_form, site


def searching(answers, otherwise=None):
    """Finds something for any word that has a vowel."""

    def search(request):
        word = request.query["q"]
        return answers(word) if set(word) & set("aeiou") else otherwise or answers(NONSENSE)

    return search


def own_page(request):
    return document(rows(SHEET, request.path.rpartition("/")[2], 1), "Example")


CASES = {
    "database": (searching(SHOP), "deep_web", "structured_records", "Book"),
    "job board": (
        searching(DATABASES["job board linking to employers"][0]),
        *("deep_web", "structured_records", "Job"),
    ),
    "shop with snippets": (
        searching(DATABASES["shop with snippets"][0]),
        *("deep_web", "structured_records", "Book"),
    ),
    "recommendations in place of hits": (
        searching(SHOP, document(BESTSELLERS)),
        *("deep_web", "structured_records", "Book"),
    ),
    "single hit that redirects": (
        searching(lambda word: redirect(f"/x/{word}"), SHOP(NONSENSE)),
        *("deep_web", "structured_records", "Book"),
    ),
    "blog about books": (
        searching(SITE_SEARCHES["blog about books"]),
        *("site_search", "site_pages", None),
    ),
    "search engine": (searching(ENGINES["direct links"]), "search_engine", "many_domains", None),
    "behind redirects": (searching(ENGINES["redirects"]), "search_engine", "many_domains", None),
    "always empty, with recommendations": (
        document(f"<p>No results found.</p>{BESTSELLERS}"),
        *("unverified", "no_results", None),
    ),
    "ignores its query": (document(BESTSELLERS), "not_search", "ignores_query", None),
    "server error": (Response("Oops", 500), "unverified", "query_failed", None),
    "error page": (document("<h1>Page not found</h1>"), "broken", "error_page", None),
    "login wall": (redirect("/login"), "unverified", "login_required", None),
    "bot wall": (document("<div class=g-recaptcha></div>"), "unverified", "blocked", None),
}


@pytest.mark.parametrize("name", CASES)
@ensureDeferred
async def test_verdict(name, serve):
    search, *expected = CASES[name]
    pages = {"/": search_form(), "/search": search, "/login": document(LOGIN), "*": own_page}
    line = (await crawl(serve(site(pages)), limit=1)).only(method="GET")
    assert [line["verdict"], line["reason"], line["topic"]] == expected
    if line["verdict"] != "unverified":
        assert len(line["evidence"]["rules"]) == 5
