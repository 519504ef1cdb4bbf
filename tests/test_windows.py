"""What Windows does otherwise, as far as another system can imitate it."""

import asyncio
import platform
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock, Timeout
from pytest_twisted import ensureDeferred
from scrapy import Spider
from scrapy.crawler import Crawler

from formhunter.common import files
from formhunter.net import browser
from formhunter.net.browser.locating import find_chromium
from tests.net.browser.conftest import chromium  # noqa: F401
from tests.net.browser.driving import drive
from tests.net.browser.test_starting import program
from tests.running import formhunter
from tests.sites import site


@pytest.mark.usefixtures("chromium")
@ensureDeferred
async def test_chromium_runs_on_a_loop_without_processes(serve, monkeypatch, caplog):
    def refuse(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr(platform, "system", lambda: "Windows")
    policy = type(asyncio.get_event_loop_policy())
    monkeypatch.setattr(asyncio, "WindowsProactorEventLoopPolicy", policy, raising=False)
    # More than a pipe holds, in both directions.
    server = serve(site({"/": f"<p>{'x' * 300_000}<script>document.write(6 * 7 + '!')</script>"}))
    seen = []

    async def steps(session):
        monkeypatch.setattr(asyncio.get_running_loop(), "subprocess_exec", refuse)
        async with browser.open_tab(session, server.url) as tab:
            seen.extend([await tab.page.inner_text("p"), tab.page.context.browser])

    await drive(steps)
    text, closed = seen
    assert text == "x" * 300_000 + "42!"
    assert not closed.is_connected()
    assert "ERROR" not in caplog.text


@pytest.mark.parametrize(
    "place",
    [
        "ms-playwright/chromium-1200/chrome-win64/chrome.exe",
        "ms-playwright/chromium_headless_shell-1200/chrome-win/headless_shell.exe",
        "Google/Chrome/Application/chrome.exe",
    ],
)
def test_chromium_is_found_in_its_folder(tmp_path, monkeypatch, place):
    for name in ("PATH", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    installed = program(tmp_path / place)
    assert find_chromium(Crawler(Spider)) == installed


def test_a_folder_is_locked_through_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    with files.locked(tmp_path), pytest.raises(Timeout):
        FileLock(*tmp_path.iterdir()).acquire(timeout=0)


def test_output_in_a_legacy_encoding_is_escaped():
    Path("page.html").write_text('<form><input name="q搜"><button>搜索</button></form>', "utf-8")
    done = formhunter("inspect", "page.html", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "\\u641c" in done.stdout
