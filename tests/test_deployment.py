import json
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from tests.deploying import copy_project, scrapyd, wait_for
from tests.running import ROOT, json_lines, read_feed
from tests.sites import catalogue

VERDICTS = {"deep_web", "site_search", "search_engine", "not_search", "broken"}
with_the_wheel = pytest.mark.xdist_group("wheel")


def data_files(project):
    found = (
        path for name in ("formhunter", "spiders_data") for path in (project / name).rglob("*")
    )
    return {
        path.relative_to(project).as_posix()
        for path in found
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX process groups")
def test_scrapyd_runs_a_deployed_crawl_and_a_sync(tmp_path):
    project = copy_project(tmp_path / "project")
    # Only the egg has this topic, so a copy of the project that is installed cannot pass.
    book = (project / "spiders_data/topics/book/topic.toml").read_text(encoding="utf-8")
    (project / "spiders_data/topics/book/topic.toml").write_text(
        book.replace('name = "Book"', 'name = "BOOK"'), encoding="utf-8"
    )
    with scrapyd(tmp_path / "node") as node:
        node.deploy(project)
        job = node.schedule("book_forms", topic="Book")
        finished = wait_for(lambda: node.finished(job))
        lines = json_lines(node.read(finished["items_url"]))
        log = node.read(finished["log_url"])
        source = next(line["id"] for line in lines if line["action"].endswith("/find"))
        job = node.schedule("sync", source=source, query="tolkien")
        changes = json_lines(node.read(wait_for(lambda: node.finished(job))["items_url"]))
    assert {line["change"] for line in changes} == {"new"}
    assert all(line["fields"]["description"] for line in changes)
    assert {line["verdict"] for line in lines} == VERDICTS
    assert "BOOK" in {line["topic"] for line in lines}
    assert "INFO: Spider closed (finished)" in log
    assert "ERROR" not in log
    (egg,) = (tmp_path / "node/eggs/formhunter").iterdir()
    assert data_files(project) <= set(zipfile.ZipFile(egg).namelist())


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The Python of a new environment, in which the wheel is installed."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    project = copy_project(tmp_path / "project")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=project, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert data_files(project) <= set(zipfile.ZipFile(wheel).namelist())

    # The dependencies are lent to the new environment, so that the test needs no network.
    home = tmp_path / "env"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    (home / paths["purelib"] / "lent.pth").write_text(sysconfig.get_path("purelib"))
    install = ["install", "--no-deps", "--no-index", "--ignore-installed", wheel]
    python = home / paths["scripts"] / "python"
    subprocess.run([python, "-m", "pip", *install], check=True, capture_output=True)
    return python


@pytest.fixture
def theirs(workdir, serve):
    """Another project, with a spider of its own and the add-on. It gives a site to crawl."""
    server = serve(catalogue())
    config = (ROOT / "scrapy.cfg").read_text().replace("formhunter.settings", "theirs.settings")
    (workdir / "scrapy.cfg").write_text(config)
    (workdir / "theirs").mkdir()
    (workdir / "theirs/__init__.py").touch()
    (workdir / "theirs/settings.py").write_text(f"""
import scrapy
ADDONS = {{"formhunter.addon.Addon": 0}}
SPIDER_MODULES = ["theirs"]
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
class Own(scrapy.Spider):
    name = "own"
    start_urls = ["{server.url}"]
    def parse(self, response):
        yield {{"agent": response.request.headers["User-Agent"].decode()}}
class Namesake(Own):
    name = "sync"
""")
    return server


@with_the_wheel
def test_the_addon_leaves_other_spiders_and_projects_alone(python, theirs):
    def scrapy(*arguments):
        return subprocess.run([python, "-m", "scrapy", *arguments], capture_output=True, text=True)

    assert scrapy("list", "-s", "ADDONS={}").stdout == "own\nsync\n"
    assert scrapy("crawl", "sync", "-o", "feed.jsonl").returncode == 0
    (own,) = read_feed("feed.jsonl")
    assert own["agent"].startswith("Scrapy/")


@with_the_wheel
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX process groups")
def test_scrapyd_runs_the_addons_spiders(python, theirs, workdir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scrapyd") / "node"
    with scrapyd(folder, python) as node:
        node.deploy(workdir)
        listed = json.loads(node.read("listspiders.json?project=formhunter"))["spiders"]
        assert {"own", "forms", "harvest"} <= set(listed)
        job = node.schedule("forms", seeds=theirs.url, setting="FEED_EXPORT_ENCODING=runes")
        log = node.read(wait_for(lambda: node.finished(job))["log_url"])
        assert ("unknown encoding: runes" in log, "Traceback" in log) == (True, False)
        assert "exitstatus=2" in (folder / "scrapyd.log").read_text()
        assert not theirs.requests
        job = node.schedule("forms", seeds=theirs.url)
        (form,) = json_lines(node.read(wait_for(lambda: node.finished(job))["items_url"]))
    assert form["verdict"] == "deep_web"


@with_the_wheel
def test_the_wheel_runs_from_an_empty_folder(python, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    command = [python.with_name("formhunter"), "crawl", "book_forms", "-a", "topic=Book"]
    subprocess.run(command, cwd=empty, check=True, capture_output=True)
    (feed,) = (empty / "output").glob("*.jsonl")
    assert {line["verdict"] for line in read_feed(feed)} == VERDICTS
