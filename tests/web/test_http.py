import json
import socket

import pytest
from parsel import Selector

from formhunter.catalog import Catalog
from tests.running import formhunter
from tests.web.conftest import serving

SEARCH = "?topic=book&q=history"
BROWSER = {"User-Agent": "Mozilla/5.0"}


def text_of(reply):
    return " ".join(Selector(reply.text).xpath("string(//main)").get().split())


def test_a_search_gives_hits_and_outcomes(web):
    answer = web.get(f"/api/search{SEARCH}").json
    assert answer["complete"]
    assert [each["status"] for each in answer["outcomes"]].count("answered") == 3
    assert "Essays on history" in [hit["title"] for hit in answer["hits"]]
    assert set(answer["hits"][0]) == {"title", "fields", "score", "sources", "unchecked"}


@pytest.mark.parametrize("years", ["field.year=1950..1970", "min.year=1950&max.year=1970"])
def test_a_range(web, years):
    hits = web.get(f"/api/search{SEARCH}&{years}").json["hits"]
    found = {hit["fields"]["year"] for hit in hits if "year" in hit["fields"]}
    assert {1957, 1964} <= found <= set(range(1950, 1971))


def test_the_stream_has_hits_before_the_slow_source_answers(web, gate):
    with web.open("/api/search/stream?topic=Book&q=love") as response:
        snapshots = map(json.loads, response)
        early = next(each for each in snapshots if each["hits"])
        gate.set()
        *_, last = snapshots
    assert not early["complete"]
    assert last["complete"]
    assert len(last["hits"]) > len(early["hits"])


def test_topics_schema_and_sources(web, world):
    assert [each["name"] for each in web.get("/api/topics").json["topics"]] == ["Book", "Job"]
    attributes = web.get("/api/schema?topic=book").json["attributes"]
    assert {"title", "author", "year"} <= {each["name"] for each in attributes}
    sources = web.get("/api/sources").json["sources"]
    wanted = {line["id"] for line in world.lines if line["verdict"] == "deep_web"}
    assert {each["id"] for each in sources} == wanted
    assert all(each["cluster"]["name"] for each in sources)


def test_every_form_has_a_page_and_json(web, world):
    for line in world.lines:
        assert web.get(f"/forms/{line['id']}").status == 200
        answer = web.get(f"/api/forms/{line['id']}").json
        assert answer["form"]["evidence"] == line["evidence"]
        assert bool(answer["source"]) == (line["verdict"] == "deep_web")


@pytest.mark.parametrize(
    ("reason", "phrases"),
    [
        ("structured_records", ["as a control", "rows of short cells", "passed its check"]),
        ("safety_gate", ["The safety gate stopped it", "Not submitted: the ", "History"]),
        ("site_pages", ["the site's own articles", "The signals add up to -"]),
    ],
)
def test_a_form_s_page_says_why(web, world, reason, phrases):
    text = text_of(web.get(f"/forms/{world.line(reason=reason)['id']}"))
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/search?q=x", 400, "name a topic"),
        ("/api/search?topic=/etc&q=x", 400, "Book, Job"),
        (f"/api/search{SEARCH}&limit=0", 400, "from 1 to 1000"),
        (f"/api/search{SEARCH}&q=y", 400, "twice"),
        (f"/api/search{SEARCH}&author=y", 400, "unknown parameter author"),
        (f"/api/search/stream{SEARCH}&field.colour=red", 400, "colour"),
        (f"/{SEARCH}&min.year=soon", 400, "soon"),
        ("/?q=" + "x" * 501, 400, "500 characters"),
        ("/forms?page=99", 400, "whole number"),
        ("/forms?verdict=good", 400, "deep_web"),
        ("/forms/nothing", 404, "no form with the ID"),
        ("/static/..%2Fapp.py", 404, "no such page"),
    ],
)
def test_bad_requests(web, path, status, message):
    reply = web.get(path)
    assert reply.status == status
    assert message in reply.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "search.example", "Origin": "https://search.example"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Host": "evil.example@localhost"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "none", **BROWSER}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"}, 403),
        (BROWSER, 403),
        ({"Cookie": "formhunter_same_site=1", **BROWSER}, 200),
        ({"Cookie": "formhunter_same_site=1", "Referer": "http://127.0.0.1:1/", **BROWSER}, 403),
    ],
)
@pytest.mark.parametrize("path", ["/", "/api/search"])
def test_who_may_search(web, world, path, headers, status):
    before = len(world.sites["archive"].requests)
    reply = web.get(path + SEARCH, headers)
    assert reply.status == status
    assert (len(world.sites["archive"].requests) > before) == (status == 200)
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
    assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_a_catalogue_may_appear_and_grow_while_serving(tmp_path, world):
    with serving(tmp_path) as web:
        assert web.get("/api/topics").status == 503
        assert "formhunter crawl book_forms" in web.get("/").text
        with Catalog(str(tmp_path / "output/catalog.db"), create=True) as catalog:
            assert "has no source" in web.get("/catalogue").text
            source = {**world.line(verdict="deep_web"), "page_url": "javascript:alert(1)"}
            catalog.record({**source, "id": f"{n:012}", "site": f"{n}.test"} for n in range(60))
        for path in ("/catalogue", "/forms"):
            first = Selector(web.get(path).text)
            second = Selector(web.get(first.css("[rel=next]::attr(href)").get()).text)
            links = [
                page.css(".rows li > div:first-child > a::attr(href)").getall()
                for page in (first, second)
            ]
            assert (len(links[0]), len({*links[0], *links[1]})) == (50, 60)
        assert 'href="javascript' not in web.get(links[0][0]).text


def test_ctrl_c_during_a_search(world, gate):
    with serving(world.folder) as web, web.open(f"/api/search/stream{SEARCH}") as response:
        next(line for line in response if json.loads(line)["hits"])
        assert web.stop() == (0, "")
        assert json.loads(response.readlines()[-1]) == {"error": "the server is stopping"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--port", "{taken}"], "Address already in use"),
        (["--port", "http"], "from 0 to 65535"),
        (["--allow-host", "*"], "host name"),
    ],
)
def test_a_bad_option_is_one_line(tmp_path, options, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        given = [each.format(taken=taken.getsockname()[1]) for each in options]
        done = formhunter("serve", *given, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert message in line
