import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl
from tests.sites import (
    LOGIN_FORM,
    book_results,
    catalogue,
    links,
    paths,
    redirect,
    search_form,
    site,
)


def chain(request):
    return links(f"{request.path.rstrip('/')}/a")


def endless(request):
    number = int(request.query.get("n", 0))
    return links(*(f"/list?n={number * 10 + step}" for step in range(1, 10)))


@pytest.mark.parametrize(("arguments", "deepest"), [({}, "/a/a/a"), ({"depth": 1}, "/a")])
@ensureDeferred
async def test_depth(serve, arguments, deepest):
    server = serve(site({"*": chain}))
    await crawl(server, **arguments)
    assert paths(server)[-1] == deepest


@pytest.mark.parametrize(("arguments", "pages"), [({}, 100), ({"limit": 7}, 7)])
@ensureDeferred
async def test_page_limit(serve, arguments, pages):
    server = serve(site({"*": endless}))
    await crawl(server, **arguments)
    assert len(paths(server)) == pages


@ensureDeferred
async def test_equal_links_go_breadth_first(serve):
    pages = {"/": links("/a", "/b"), "/a": links("/c"), "/b": links("/d"), "*": "Nothing"}
    server = serve(site(pages))
    await crawl(server)
    assert paths(server) == ["/", "/a", "/b", "/c", "/d"]


@ensureDeferred
async def test_the_likeliest_link_goes_first_and_lists_wait(serve):
    targets = [*(f"/item/{n}" for n in range(30)), ("/x", "Privacy"), "/other", ("/y", "高級檢索")]
    server = serve(site({"/": links(*targets), "*": "Nothing"}))
    await crawl(server, limit=4)
    assert paths(server) == ["/", "/y", "/item/0", "/other"]


@pytest.mark.parametrize(
    ("stop", "visited", "sources"),
    [("form", set(), 1), ("source", {"/expert"}, 2), ("never", {"/expert", "/news"}, 2)],
)
@ensureDeferred
async def test_stop_rules(serve, stop, visited, sources):
    home = LOGIN_FORM + search_form() + links(("/news", "News"), ("/expert", "Advanced search"))
    pages = {"/": home, "/expert": search_form("/query"), "/query": book_results, "/news": "News"}
    server = serve(catalogue(pages))
    result = await crawl(server, stop=stop)
    assert set(paths(server)) & {"/expert", "/news"} == visited
    assert [line["verdict"] for line in result.lines].count("deep_web") == sources


@ensureDeferred
async def test_a_login_form_does_not_stop_the_search_for_a_form(serve):
    server = serve(catalogue({"/": LOGIN_FORM + links("/next"), "/next": search_form()}))
    result = await crawl(server, stop="form")
    assert result.only(verdict="deep_web")["page_url"].endswith("/next")


@ensureDeferred
async def test_a_box_on_every_page_is_one_form(serve):
    def page(request):
        token = f'<input type="hidden" name="csrf_token" value="{hash(request.target):x}">'
        return search_form(request.path, extra=token) + endless(request) + links("/a", "/b/c")

    result = await crawl(serve(site({"*": page})), probe="false", limit=12)
    assert len(result.lines) == 1


@ensureDeferred
async def test_links_and_redirects_stay_on_the_site(serve):
    other = serve(catalogue())
    await crawl(serve(site({"/": links(other.url, "/away"), "/away": redirect(other.url)})))
    assert not other.requests


@ensureDeferred
async def test_a_seed_that_has_moved_is_crawled_once_at_its_new_home(serve):
    new = serve(catalogue())
    first, second = (serve(site({"/": redirect(new.url, 301)})) for _ in range(2))
    result = await crawl(first, second)
    assert new.url.endswith(result.only(verdict="deep_web")["site"])
    assert sorted(report.reason or "" for report in result.reports) == ["", "moved", "moved"]


@ensureDeferred
async def test_a_home_page_that_has_moved_does_not_take_the_other_seeds_with_it(serve):
    new = serve(site({"/": "Welcome"}))
    old = serve(catalogue({"/": redirect(new.url), "/catalogue": search_form()}))
    result = await crawl(old, f"{old.url}/catalogue")
    assert result.only()["verdict"] == "deep_web"


@ensureDeferred
async def test_a_stale_seed_falls_back_to_the_home_page(serve):
    assert (await crawl(f"{serve(catalogue()).url}/gone")).only()["verdict"] == "deep_web"


@pytest.mark.parametrize(
    ("home", "found_on"),
    [
        ('<meta http-equiv="refresh" content="15;url=/new">We have moved', "/new"),
        (
            f"<head><style>{'p {}' * 20_000}</style><meta content='3 /new' HTTP-EQUIV=Refresh>",
            "/new",
        ),
        ('<meta http-equiv="refresh" content="0;url=/new">' + links(*"abcde"), "/new"),
        (
            '<noscript><meta http-equiv="refresh" content="0;url=/new"></noscript>' + search_form(),
            "/",
        ),
        (Response("", headers={"Refresh": "0; url=/new"}), "/new"),
        ('<meta http-equiv="refresh" content="5;url=/logout">' + search_form(), "/"),
    ],
    ids=["slow", "late in the head", "at once", "noscript", "header", "timer"],
)
@ensureDeferred
async def test_a_refresh_is_followed_unless_it_is_a_timer_on_a_real_page(serve, home, found_on):
    server = serve(catalogue({"/": home, "/new": search_form()}))
    assert (await crawl(server)).only()["page_url"] == server.url + found_on


@ensureDeferred
async def test_a_source_on_another_topic_does_not_hide_the_wanted_one(serve):
    home = search_form() + links(("/a", "News"), ("/b", "Job vacancies"))
    server = serve(catalogue({"/": home, "*": "Nothing"}))
    await crawl(server, spider="job_forms")
    assert {"/a", "/b"} & set(paths(server)) == {"/b"}


@ensureDeferred
async def test_searches_that_differ_only_in_a_hidden_value_are_two_forms(serve):
    hidden = '<input type="hidden" name="section" value="{}">'
    home = "".join(search_form(extra=hidden.format(name)) for name in ("jobs", "books", "jobs"))
    assert len((await crawl(serve(site({"/": home})), probe="false")).lines) == 2


@ensureDeferred
async def test_seeds_of_one_site_share_its_visit(serve):
    server = serve(catalogue({"/hidden": search_form("/query"), "/query": book_results}))
    result = await crawl(server.url, f"{server.url}/hidden")
    assert result.report.verdicts == {"deep_web": 2}


@ensureDeferred
async def test_forms_in_frames_are_found(serve):
    server = serve(
        catalogue({"/": '<frameset><frame src="/top"></frameset>', "/top": search_form()})
    )
    assert (await crawl(server)).only(verdict="deep_web")["page_url"].endswith("/top")


@ensureDeferred
async def test_scrapy_can_close_the_crawl_early(serve):
    servers = [serve(site({"*": endless})) for _ in range(3)]
    result = await crawl(*servers, settings={"CLOSESPIDER_PAGECOUNT": 10})
    assert result.stats["finish_reason"] == "closespider_pagecount"
    assert sum(len(server.requests) for server in servers) < 20


@ensureDeferred
async def test_a_crawl_that_is_closed_during_probes_ends_without_a_half_judged_form(serve):
    settings = {"CLOSESPIDER_PAGECOUNT": 6, "DOWNLOAD_DELAY": 0.1}
    result = await crawl(serve(catalogue()), serve(catalogue()), settings=settings)
    assert (result.stats["finish_reason"], result.lines) == ("closespider_pagecount", [])


@ensureDeferred
async def test_like_boxes_on_different_tables_are_different_forms(serve):
    def table(*headings):
        head = "".join(f"<th>{heading}</th>" for heading in headings)
        row = '<tr><td><a href="/r/{0}">Entry number {0}</a></td><td>Kind {0}</td><td>19{0}0</td>'
        return (
            f"{search_form('')}<table><tr>{head}</tr>{''.join(map(row.format, range(9)))}</table>"
        )

    pages = {
        "/": links("/poetry", "/drama", "/staff"),
        "/poetry": table("Title", "Author", "Year"),
        "/drama": table("Title ▼", "Author", "Year"),
        "/staff": table("Name", "Office", "Born"),
    }
    result = await crawl(serve(site(pages)), probe="false")
    assert [line["action"].rpartition("/")[2] for line in result.lines] == ["poetry", "staff"]


@pytest.mark.parametrize("seed", ["/", "/items"])
@ensureDeferred
async def test_a_form_is_the_same_on_the_page_that_its_action_names(serve, seed):
    server = serve(site({"*": search_form("/items") + links("/", "/items", "/other")}))
    assert len((await crawl(server.url + seed, probe="false")).lines) == 1


@ensureDeferred
async def test_the_same_markup_with_a_relative_action_is_another_form_in_another_folder(serve):
    server = serve(site({"*": search_form("search") + links("/a/1", "/a/2", "/b/1")}))
    result = await crawl(server, probe="false")
    actions = [line["action"].removeprefix(server.url) for line in result.lines]
    assert actions == ["/search", "/a/search", "/b/search"]
