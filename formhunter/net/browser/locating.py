"""Finding Chromium without starting anything, and saying what to do when there is none."""

import logging
import os
import re
import shutil
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from weakref import WeakSet

from scrapy.crawler import Crawler

from formhunter.net.failures import FetchError

logger = logging.getLogger(__name__)

ADVICE = "formhunter/browser/advice"
"""The stat that tells the user why the browser cannot be used, once a page has needed it."""

_WITHOUT_BROWSER: WeakSet[Crawler] = WeakSet()

_NAMES = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
# Where Chrome's installers put it, which is not on PATH.
_CHROMES = (
    "$PROGRAMFILES/Google/Chrome/Application/chrome.exe",
    "$LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_CACHES = ("$XDG_CACHE_HOME", "~/.cache", "~/Library/Caches", "$LOCALAPPDATA")
_BUILDS = (
    "chromium-*/chrome-linux*/chrome",
    "chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
    "chromium-*/chrome-win*/chrome.exe",
    "chromium_headless_shell-*/*/*headless?shell",
    "chromium_headless_shell-*/*/*headless?shell.exe",
)


def find_chromium(crawler: Crawler) -> str | None:
    if named := crawler.settings.get("FORMHUNTER_CHROMIUM"):
        return shutil.which(str(Path(named).expanduser()))
    return _program(_NAMES) or _installed_by_playwright() or _program(_places(_CHROMES))


def is_available(crawler: Crawler) -> bool:
    return crawler not in _WITHOUT_BROWSER and find_chromium(crawler) is not None


def require_chromium(crawler: Crawler) -> str:
    advise_if_missing(crawler)
    executable = find_chromium(crawler)
    if executable is None or crawler in _WITHOUT_BROWSER:
        raise FetchError("needs_browser", "it needs Chromium, which is not available")
    return executable


def advise_if_missing(crawler: Crawler) -> None:
    if find_chromium(crawler):
        return
    if named := crawler.settings.get("FORMHUNTER_CHROMIUM"):
        advise(crawler, f"FORMHUNTER_CHROMIUM names {named}, which is not a program.")
    else:
        advise(
            crawler,
            "Install it (`apt install chromium` or `playwright install chromium`),"
            " or name it in FORMHUNTER_CHROMIUM.",
        )


def advise(crawler: Crawler, remedy: str) -> None:
    """Give up the browser for this crawl, and tell the user once what to do."""
    if crawler not in _WITHOUT_BROWSER:
        _WITHOUT_BROWSER.add(crawler)
        advice = f"Some searches need Chromium. {remedy}"
        crawler.stats.set_value(ADVICE, advice)
        # The console prints warnings, and has this in its summary already.
        has_summary = crawler.settings.getbool("FORMHUNTER_CONSOLE")
        logger.log(logging.INFO if has_summary else logging.WARNING, "%s", advice)


def _program(names: Iterable[str]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _places(patterns: Iterable[str]) -> list[str]:
    """The paths that the patterns name on this system."""
    paths = (os.path.expanduser(os.path.expandvars(each)) for each in patterns)  # noqa: PTH111
    return [path for path in paths if Path(path).is_absolute()]


def _installed_by_playwright() -> str | None:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0" and (package := find_spec("playwright")) and package.origin:
        return _newest_build((Path(package.origin).parent / "driver/package/.local-browsers",))
    if chosen:
        return _newest_build((Path(chosen),))
    return _newest_build(tuple(Path(each, "ms-playwright") for each in _places(_CACHES)))


@cache
def _newest_build(folders: tuple[Path, ...]) -> str | None:
    builds = [
        (int(re.sub(r"\D", "", path.relative_to(folder).parts[0]) or 0), str(path))
        for folder in folders
        for pattern in _BUILDS
        for path in folder.glob(pattern)
        if shutil.which(path)
    ]
    return max(builds)[1] if builds else None
