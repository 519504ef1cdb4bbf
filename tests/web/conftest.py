"""One crawl and one server for all of these tests."""

import json
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection

import pytest

from formhunter.demo import SITES
from formhunter.demo.server import Server
from tests.forms.test_chromium import CHROMIUM, FLAGS
from tests.running import formhunter, read_feed
from tests.sites import book_results, catalogue

HOSTILE_TITLE = '<img src=x onerror="alert(1)"><script>alert(2)</script>' + "W" * 90


@dataclass
class Reply:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@dataclass
class Running:
    process: subprocess.Popen
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @contextmanager
    def open(self, path, headers=None, method="GET", body=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(method, path, body, headers=headers or {})
            yield connection.getresponse()
        finally:
            connection.close()

    def get(self, path, headers=None, method="GET", body=None):
        with self.open(path, headers, method, body) as response:
            return Reply(response.status, response.headers, response.read().decode())

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        _, errors = self.process.communicate(timeout=20)
        return self.process.returncode, errors


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "formhunter", "serve", "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            found = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            assert found, process.stderr.read()
            yield Running(process, int(found[1]))
        finally:
            process.kill()


@dataclass
class Archive:
    """A source that answers only while its gate is open, and has one hostile record."""

    gate: threading.Event = field(default_factory=threading.Event)

    def results(self, request):
        self.gate.wait(30)
        page = book_results(request)
        if request.query.get("q") == "hostile":
            escaped = HOSTILE_TITLE.replace("<", "&lt;")
            page = page.replace("Essays on hostile", f"hostile {escaped}")
            page = page.replace("/book/hostile1", "javascript:alert(3)")
        return page


@dataclass
class World:
    folder: object
    sites: dict
    lines: list
    gate: threading.Event

    def line(self, **wanted):
        return next(each for each in self.lines if wanted.items() <= each.items())


@pytest.fixture(scope="package")
def world(tmp_path_factory):
    folder, archive = tmp_path_factory.mktemp("web"), Archive()
    archive.gate.set()
    apps = {name: SITES[name]() for name in ("library", "bookshop", "jobboard", "blog", "dead")}
    apps["archive"] = catalogue({"/search": archive.results})
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Server(app)) for name, app in apps.items()}
        seeds = ",".join(site.url for site in sites.values())
        done = formhunter(
            "crawl", "book_forms", "-a", f"seeds={seeds}", "-o", "f.jsonl", cwd=folder
        )
        assert done.returncode == 0, done.stderr
        yield World(folder, sites, read_feed(folder / "f.jsonl"), archive.gate)


@pytest.fixture(scope="package")
def web(world):
    with serving(world.folder, "--allow-host", "Search.Example") as running:
        yield running
        assert running.stop() == (0, "")


@pytest.fixture
def gate(world):
    """The archive is slow until this is set."""
    world.gate.clear()
    yield world.gate
    world.gate.set()


@pytest.fixture(scope="package")
def browse(web):
    """Runs steps in a new tab, on a thread of their own: Playwright wants its own event loop."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    sync_api = pytest.importorskip("playwright.sync_api")

    def run(steps, server, options):
        with browser.new_context(base_url=server.url, **options) as context:
            tab, faults, requested = context.new_page(), [], []
            tab.set_default_timeout(20_000)
            tab.on("console", lambda message: faults.append(message.text))
            tab.on("pageerror", lambda error: faults.append(error.message))
            tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            tab.on("request", lambda request: requested.append(request.url))
            steps(tab)
        return faults + [url for url in requested if not url.startswith(f"{server.url}/")]

    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(lambda: sync_api.sync_playwright().start()).result()
        launch = playwright.chromium.launch
        browser = thread.submit(launch, executable_path=CHROMIUM, args=FLAGS).result()
        yield lambda steps, server=web, **more: thread.submit(run, steps, server, more).result()
        thread.submit(browser.close).result()
        thread.submit(playwright.stop).result()
