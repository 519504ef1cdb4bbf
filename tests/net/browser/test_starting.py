import os

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Spider
from scrapy.crawler import Crawler

from formhunter.addon import Addon
from formhunter.net import browser
from formhunter.net.browser.chromium import launch_options
from formhunter.net.browser.locating import ADVICE, find_chromium
from tests.net.browser.driving import drive, failure
from tests.running import formhunter
from tests.sites import catalogue, site


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\nexit 1\n")
    path.chmod(0o755)
    return str(path)


def test_the_setting_outranks_path_which_outranks_playwright(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    program(tmp_path / "chromium-999/chrome-linux/chrome")
    newest = program(tmp_path / "chromium-1200/chrome-linux64/chrome")
    assert find_chromium(Crawler(Spider)) == newest
    on_path = program(tmp_path / "bin/chromium-browser")
    assert find_chromium(Crawler(Spider)) == on_path
    named = program(tmp_path / "mine")
    assert find_chromium(Crawler(Spider, {"FORMHUNTER_CHROMIUM": named})) == named
    assert find_chromium(Crawler(Spider, {"FORMHUNTER_CHROMIUM": "/no/such"})) is None


@pytest.mark.parametrize(("user", "sandbox"), [(0, False), (1000, True)])
def test_only_root_goes_without_the_sandbox(monkeypatch, user, sandbox):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert launch_options("chromium", 1)["chromium_sandbox"] is sandbox


@ensureDeferred
async def test_a_chromium_that_does_not_start(workdir, serve):
    server = serve(site({"/": "<p>Hello"}))

    async def steps(session):
        assert await failure(session, server.url) == "needs_browser"
        assert not browser.is_available(session.crawler)

    crawler = await drive(steps, FORMHUNTER_CHROMIUM=program(workdir / "broken"))
    assert "does not start" in crawler.stats.get_value(ADVICE)


def test_the_summary_says_once_what_to_install(workdir, serve):
    box = '<form role=search action="javascript:go()"><input type=search></form>'
    seeds = ",".join(serve(site({"/": box})).url for _ in range(2))
    nowhere = {"PATH": str(workdir), "PLAYWRIGHT_BROWSERS_PATH": str(workdir)}
    done = formhunter("crawl", "book_forms", "-a", f"seeds={seeds}", env=nowhere)
    assert "2 needs_browser" in done.stderr
    assert done.stderr.count("apt install chromium") == 1


def test_a_plain_crawl_does_not_import_playwright(workdir, serve):
    seeds = f"seeds={serve(catalogue()).url}"
    done = formhunter("crawl", "book_forms", "-a", seeds, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "1 deep_web" in done.stderr
    assert "formhunter.net.browser.locating" in done.stderr
    assert "playwright" not in done.stderr


@ensureDeferred
async def test_nothing_is_sent_without_the_guards(workdir, serve):
    server = serve(site({"/": "<p>Hello"}))
    off = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    with pytest.raises(RuntimeError, match="add-on is off"):
        await drive(lambda session: session.get(server.url), ADDONS={Addon: None}, **off)
    assert not server.requests
