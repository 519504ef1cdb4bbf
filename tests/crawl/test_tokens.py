import json
from secrets import token_hex

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl
from tests.sites import book_results, catalogue, paths, redirect, search_form, site

HIDDEN = '<input type="hidden" name="{}" value="{}">'


@pytest.mark.parametrize(
    "form",
    [
        lambda token: search_form(method="post", extra=HIDDEN.format("csrf", token)),
        lambda token: search_form(method="post", extra=HIDDEN.format("_k", token[:5])),
        lambda token: search_form(extra=HIDDEN.format("z", f"7{token[:9]}")),
        lambda token: search_form(f"/search?zx={token}", "post"),
    ],
)
@ensureDeferred
async def test_each_probe_has_a_fresh_token(serve, form):
    issued, refused = [], []

    def home(_):
        issued.append(token_hex(16))
        return form(issued[-1])

    def search(request):
        if issued[-1][:5] not in request.target + request.body.decode():
            refused.append(request)
            return Response("Forbidden", 403)
        issued.append("spent")
        return book_results(request)

    line = (await crawl(serve(site({"/": home, "/search": search})))).only()
    assert (line["verdict"], refused) == ("deep_web", [])
    assert issued[0] not in json.dumps(line)


@ensureDeferred
async def test_a_token_that_lasts_is_not_fetched_again_and_again(serve):
    server = serve(catalogue({"/": search_form(method="post", extra=HIDDEN.format("csrf", "a1"))}))
    await crawl(server)
    assert paths(server)[:6] == ["/", "/search", "/", "/search", "/search", "/search"]


@pytest.mark.parametrize("address", ["/{}/home", "/home?visitor={}"])
@ensureDeferred
async def test_a_session_id_stays_out_of_the_feed_whatever_its_place(serve, address):
    secret = token_hex(16)
    menu = f'<select name="go"><option value="/list?PHPSESSID={secret}">List</select>'
    entry = Response("", 302, {"Location": address.format(secret), "Set-Cookie": f"v={secret}"})
    page = search_form(f"/{secret}/search", extra=menu)
    line = (await crawl(serve(site({"/": entry, "*": page})), probe="false")).only()
    assert secret not in json.dumps(line)


@ensureDeferred
async def test_a_post_that_is_redirected_to_itself_is_sent_once(serve):
    server = serve(site({"/": search_form(method="post"), "/search": redirect("/search", 307)}))
    assert (await crawl(server)).only()["reason"] == "redirect_loop"
    assert paths(server) == ["/", "/search"]
