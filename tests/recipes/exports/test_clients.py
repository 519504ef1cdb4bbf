"""Exports of crawled sites, used by their real clients."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from dataclasses import replace
from html import escape
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml
from lxml import etree

from formhunter.demo import layouts
from formhunter.demo.records import books, find
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Response, Server
from formhunter.demo.sites import library
from tests.running import formhunter, free_port, read_feed

DESIGN = replace(library.design(), advanced_fields=())
QUERY = "the"
fetch = build_opener(ProxyHandler({})).open


class JsonLibrary(SearchableSite):
    def search(self, request):
        found = find(self.records, DESIGN.fields, request.query)
        page, origin = int(request.query.get("page", 1)), f"http://{request.headers['Host']}"
        results = [
            {key: book[key] for key in ("title", "author", "year", "isbn")}
            | {"url": origin + self.url_of(book)}
            for book in found[10 * page - 10 : 10 * page]
        ]
        onward = f"{request.path}?{urlencode({**request.query, 'page': page + 1})}"
        answer = {"count": len(found), "next": onward if len(found) > 10 * page else None}
        body = json.dumps(answer | {"results": results})
        return Response(body, headers={"Content-Type": "application/json"})


SITES = {
    "table": SearchableSite(replace(DESIGN, listing=layouts.table), books()),
    "cards": SearchableSite(replace(DESIGN, listing=layouts.cards), books()),
    "siblings": SearchableSite(replace(DESIGN, listing=layouts.definitions), books()),
    "json": JsonLibrary(DESIGN, books()),
}


def true_hits(name, origin, page):
    found = find(books(), DESIGN.fields, {"q": QUERY})[10 * page - 10 : 10 * page]
    assert found
    return [(book["title"], origin + SITES[name].url_of(book)) for book in found]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The export's folder, and each site's origin and source ID."""
    folder = tmp_path_factory.mktemp("export")
    with ExitStack() as stack:
        origins = {name: stack.enter_context(Server(app)).url for name, app in SITES.items()}
        seeds = f"seeds={','.join(origins.values())}"
        formhunter("crawl", "book_forms", "-a", seeds, "-O", "feed.jsonl", cwd=folder)
        assert formhunter("export", "--output", ".", cwd=folder).returncode == 0
        ids = {line["action"]: line["id"] for line in read_feed(folder / "feed.jsonl")}
        yield folder, {name: (url, ids[url + DESIGN.action]) for name, url in origins.items()}


@pytest.fixture(scope="module")
def searx(exported):
    if not (program := shutil.which("searx-run")):
        pytest.skip("Debian's searx is not installed")
    folder, port = exported[0], free_port()
    shared = "/usr/share/python3-searx"
    server = {"bind_address": "127.0.0.1", "port": port, "secret_key": "for-a-test"}
    # Without `use_default_settings`, the exported engines are the only ones.
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "brand": {},
        "server": server | {"base_url": False, "image_proxy": False},
        "search": {"autocomplete": "", "safe_search": 0, "default_lang": ""},
        "ui": {
            "static_path": f"{shared}/static",
            "templates_path": f"{shared}/templates",
            "default_theme": "oscar",
            "default_locale": "",
        },
        "outgoing": {"request_timeout": 10.0},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    path = folder / "settings.yml"
    path.write_text(yaml.safe_dump(settings) + (folder / "searxng/engines.yml").read_text())
    environment = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(path)}
    with subprocess.Popen([program], env=environment) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            assert len(wait_for(f"{url}/config", process)["engines"]) == len(SITES)
            yield url
        finally:
            process.kill()


def wait_for(url, process):
    for _ in range(600):
        assert process.poll() is None, "searx stopped"
        try:
            with fetch(url, timeout=30) as answer:
                return json.load(answer)
        except HTTPError:
            raise
        except OSError:
            time.sleep(0.1)
    pytest.fail("searx did not start")


@pytest.mark.parametrize("page", [1, 2])
@pytest.mark.parametrize("name", SITES)
def test_searx_gives_the_true_titles_and_links(exported, searx, name, page):
    origin, source = exported[1][name]
    asked = urlencode({"q": f"!fh{source[:6]} {QUERY}", "format": "json", "pageno": page})
    with fetch(f"{searx}/search?{asked}", timeout=30) as answer:
        results = json.load(answer)["results"]
    assert [(each["title"], each["url"]) for each in results] == true_hits(name, origin, page)
    assert all(each["content"] for each in results)


@pytest.mark.parametrize("page", [1, 2])
def test_a_filled_opensearch_template_gives_the_hits(exported, page):
    origin, source = exported[1]["table"]
    (path,) = exported[0].glob(f"opensearch/*{source}.xml")
    url = etree.parse(path).find("{http://a9.com/-/spec/opensearch/1.1/}Url").get("template")
    with fetch(url.format(searchTerms=quote(QUERY), startPage=page), timeout=30) as answer:
        text = answer.read().decode()
    for title, link in true_hits("table", origin, page):
        assert f'<a href="{link.removeprefix(origin)}">{escape(title)}</a>' in text
