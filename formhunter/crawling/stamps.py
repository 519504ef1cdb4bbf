"""Numbering the controls of a page in a browser, and reaching them by their numbers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING

from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.scripted.answers import STAMP
from formhunter.scripted.signs import openers

if TYPE_CHECKING:
    from playwright.async_api import Locator

    from formhunter.browser.tab import Tab

MAX_OPENERS = 3
ACTION_MS = 3_000
PAUSE_MS = 250
_SCRIPT_MS = 10_000
_MARK = """stamp => {
  const things = 'input, select, textarea, button, a, label, summary, [role=button]';
  let last = 0;
  for (const each of document.querySelectorAll(`[${stamp}]`)) each.removeAttribute(stamp);
  for (const each of document.querySelectorAll(things)) each.setAttribute(stamp, ++last);
  return true;
}"""


async def marked(tab: "Tab") -> Page:
    """The page as it stands, with its controls numbered."""
    await tab.page.wait_for_function(_MARK, arg=STAMP, timeout=_SCRIPT_MS)
    return await tab.snapshot()


async def press_opener(tab: "Tab", attempt: int) -> bool:
    """Press the page's first, second, ... visible search button, if it has so many."""
    stamps = [each.get(STAMP) for each in islice(openers(await marked(tab)), 4 * MAX_OPENERS)]
    shown = [stamp for stamp in stamps if stamp and await stamped(tab, stamp).is_visible()]
    if attempt >= len(shown):
        return False
    with suppress(FetchError), browser_failures():
        await stamped(tab, shown[attempt]).click(timeout=ACTION_MS)
        await tab.page.wait_for_timeout(PAUSE_MS)  # a dialog fades in
        await tab.settle()
        return True
    return False


@contextmanager
def browser_failures() -> Iterator[None]:
    from playwright.async_api import Error  # slow to import, and most crawls need none

    try:
        yield
    except Error as error:
        raise FetchError("browser_failed", error.message.partition("\n")[0]) from error


def stamped(tab: "Tab", stamp: str) -> "Locator":
    return tab.page.locator(f'[{STAMP}="{int(stamp) if stamp.isdecimal() else 0}"]').first
