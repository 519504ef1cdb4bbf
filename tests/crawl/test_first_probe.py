"""A form whose first answer is neither results nor "nothing found" is sent no more."""

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl
from tests.sites import book_results, paths, redirect, search_form, site

LIST = "".join(
    f'<li><a href="/book/{n}">{title}</a> by Author {n}, 19{n}0</li>'
    for n, title in enumerate(["Emma", "Dune", "Ulysses", "Beloved", "Middlemarch"])
)
HOME = f"{search_form(method='post')}<ul>{LIST}</ul>"


def put_on_list(request):
    word = request.form["q"]
    return HOME.replace("</ul>", f'<li><a href="/book/9">{word}</a> by Author 9, 1990</li></ul>')


@pytest.mark.parametrize(
    ("answer", "verdict", "reason"),
    [
        ("<p>Thank you. We have noted that.</p>", "not_search", "acknowledged"),
        ("<p>Köszönjük, elmentve.</p><script></script>", "not_search", "acknowledged"),
        (f"<p>Your search has been saved.</p>{HOME}", "not_search", "acknowledged"),
        ("<p>Thank you! Alert created for new results.</p>", "not_search", "acknowledged"),
        ("<p>No results. Your request was sent, thank you.</p>", "not_search", "acknowledged"),
        ("<p>Imehifadhiwa.</p>", "unverified", "unexpected_answer"),
        ("<p>We will e-mail you the results.</p>", "unverified", "unexpected_answer"),
        (redirect("/", 303), "unverified", "unexpected_answer"),
        (put_on_list, "unverified", "unexpected_answer"),
        (Response("", 204), "unverified", "unexpected_answer"),
    ],
)
@ensureDeferred
async def test_it_is_sent_once_and_never_again(serve, answer, verdict, reason):
    server = serve(site({"/": HOME, "/search": answer}))
    for _ in range(2):
        line = (await crawl(server)).only()
        assert (line["verdict"], line["reason"]) == (verdict, reason)
        assert line["evidence"]["first_probe"]
        await crawl(server, probe="false")
    assert paths(server).count("/search") == 1


@ensureDeferred
async def test_a_repair_does_not_send_it_either(serve):
    pages = {"/": HOME + search_form("/find"), "/search": "<p>Thank you. We have noted that.</p>"}
    pages["/find"] = book_results
    server = serve(site(pages))
    await crawl(server, stop="never")
    pages["/"], pages["/new"] = HOME + search_form("/new"), pages.pop("/find")
    assert (await crawl(spider="recheck")).only()["changes"]
    assert paths(server).count("/search") == 1


@ensureDeferred
async def test_retest_sends_it_again(serve):
    pages = {"/": HOME, "/search": "<p>Imehifadhiwa.</p>"}
    server = serve(site(pages))
    await crawl(server)
    pages["/search"] = book_results
    assert (await crawl(server, retest="true")).only()["verdict"] == "deep_web"
    assert (await crawl(server)).only()["verdict"] == "deep_web"


@pytest.mark.parametrize("outage", [Response("Oops", 500), "<p>Thank you for waiting.</p>"])
@ensureDeferred
async def test_a_source_is_not_given_up_for_one_odd_answer(serve, outage):
    pages = {"/": HOME, "/search": book_results}
    server = serve(site(pages))
    await crawl(server)
    pages["/search"], before = outage, paths(server).count("/search")
    await crawl(server)
    assert paths(server).count("/search") == before + 1
    pages["/search"] = book_results
    assert (await crawl(server)).only()["verdict"] == "deep_web"


@pytest.mark.parametrize(
    "empty",
    [
        lambda word: "<p>Search completed successfully.</p>",
        lambda word: "<p>No products yet.</p><p>More will be shown as they are added.</p>",
        lambda word: redirect("/results", 303),
        lambda word: "<p>Ez da emaitzarik aurkitu.</p>",
        lambda word: f'<form><input name="q" value="{word}"></form><p>Hakuna kitu.</p>',
        lambda word: f"{search_form(method='post')}<ul></ul>",
    ],
)
@ensureDeferred
async def test_nothing_found_is_known_without_its_usual_words(serve, empty):
    def search(request):
        word = request.form["q"]
        return empty(word) if paths(server).count("/search") <= 2 else book_results(request)

    server = serve(site({"/": HOME, "/search": search, "/results": "<ul></ul>"}))
    assert (await crawl(server)).only()["verdict"] == "deep_web"


@pytest.mark.parametrize(
    "box",
    [
        '<label>Copies <input name="n" required></label>',
        '<input name="n" inputmode="numeric" required>',
        '<label>Year <input name="n" required></label>',
        '<input name="n" value="1" size="2">',
    ],
)
@ensureDeferred
async def test_no_word_is_typed_in_a_number_box(serve, box):
    server = serve(site({"/": search_form(extra=box), "/search": "<p>No results.</p>"}))
    await crawl(server)
    typed = [request.query["n"] for request in server.requests if request.path == "/search"]
    assert typed
    assert all(text.isdigit() for text in typed)
