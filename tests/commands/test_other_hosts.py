"""No entrance contacts a host that the user did not lead it to, even with empty caches."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from formhunter.demo.server import Server
from tests.running import formhunter, read_feed
from tests.sites import catalogue
from tests.web.conftest import serving

CLIENT = """
from formhunter.api import Client

with Client() as client:
    assert client.search("sea", topic="Book").hits
"""
PROJECT = 'ADDONS = {"formhunter.addon.Addon": 0}\n'
OWN_COOKIES = """
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

class OwnCookies(CookiesMiddleware):
    pass

DOWNLOADER_MIDDLEWARES = {CookiesMiddleware: None, OwnCookies: 700}
"""


class Refusal(StreamRequestHandler):
    def handle(self):
        self.server.asked.append(self.rfile.readline())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


@pytest.fixture(scope="module")
def library():
    """Sets a cookie with every answer."""
    app = catalogue()
    cookie = {"Set-Cookie": "visit=k3J9x7Qp2Lm8Zr4T"}
    with Server(lambda request: replace(app(request), headers=cookie)) as server:
        yield server


@pytest.fixture
def proxied(library, tmp_path_factory, monkeypatch):
    """What commands ask of a proxy that forwards nothing. Their caches are empty."""
    with ThreadingTCPServer(("127.0.0.1", 0), Refusal) as proxy:
        proxy.asked = []
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
        for name in ("HOME", "XDG_CACHE_HOME", "TLDEXTRACT_CACHE"):
            monkeypatch.setenv(name, str(tmp_path_factory.mktemp("cache")))
        yield proxy.asked
        proxy.shutdown()


@pytest.fixture
def run(library, proxied, tmp_path_factory):
    """Runs Python with caches of its own, and checks that cookies were used and the proxy not."""

    def run(*arguments, **env):
        env |= {"TLDEXTRACT_CACHE": str(tmp_path_factory.mktemp("cache"))}
        before = len(library.requests)
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert any(request.cookies for request in library.requests[before:]), arguments
        assert not proxied, arguments

    return run


def test_the_commands_and_the_client(library, run):
    command, seeds = ("-m", "formhunter"), f"seeds={library.url}"
    run(*command, "crawl", "book_forms", "-a", seeds, "-O", "forms.jsonl")
    (line,) = read_feed("forms.jsonl")
    run(*command, "search", "sea", "--topic", "Book")
    run(*command, "crawl", "harvest", "-a", f"source={line['id']}", "-a", "query=sea")
    run(*command, "crawl", "recheck")
    run(*command, "crawl", "discover", "-a", "topic=Book", "-a", seeds)
    run(*command, "learn", "Shelf", "--seeds", library.url, "--wordnet", "none")
    run(*command, "inspect", library.url)
    run("-c", CLIENT)


def test_serve(library, proxied, workdir):
    env = {"TLDEXTRACT_CACHE": str(workdir / "cache")}
    formhunter("crawl", "book_forms", "-a", f"seeds={library.url}", env=env)
    with serving(workdir) as web:
        assert web.get("/api/search?topic=Book&q=sea").json["hits"]
    assert not proxied


@pytest.mark.parametrize("settings", [PROJECT, PROJECT + OWN_COOKIES], ids=["plain", "own cookies"])
def test_the_addon_in_another_project(library, run, workdir, settings):
    (workdir / "other.py").write_text(settings)
    crawl = "-m", "scrapy", "crawl", "book_forms", "-a", f"seeds={library.url}"
    run(*crawl, SCRAPY_SETTINGS_MODULE="other")
