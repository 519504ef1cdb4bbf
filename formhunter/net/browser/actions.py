"""Pressing and choosing in a tab, with a second try for a page that is slow."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from formhunter.common.text import squash
from formhunter.net.failures import FetchError
from formhunter.results.rendered import displayed_controls

if TYPE_CHECKING:
    from playwright.async_api import ElementHandle, Locator

    from formhunter.net.browser.tab import Tab

ACTION_MS = 3_000
SECOND_TRY_MS = 8_000
_FADING_MS = 250
# A library may hide a select behind a widget of its own, and listen only to that.
_WIDGET = """(select) => {
  if (!(select instanceof HTMLSelectElement)) return select;
  if (select.ariaHidden !== "true" && select.checkVisibility()) return null;
  const beside = select.nextElementSibling, role = "[role=combobox]";
  return beside?.matches(role) ? beside : beside?.querySelector(role);
}"""


@contextmanager
def browser_failures() -> Iterator[None]:
    from playwright.async_api import Error  # slow to import, and most crawls need none

    try:
        yield
    except Error as error:
        raise FetchError("browser_failed", error.message.partition("\n")[0]) from error


async def retried(action: Callable[..., Awaitable[object]]) -> None:
    """Do an action that takes a `timeout` and may be repeated, once more if it runs out of time."""
    from playwright.async_api import TimeoutError as PlaywrightTimeoutError

    try:
        await action(timeout=ACTION_MS)
    except PlaywrightTimeoutError:
        await action(timeout=SECOND_TRY_MS)


async def can_press(element: "Locator") -> bool:
    """Whether it becomes enabled and uncovered in time. Nothing is pressed."""
    with suppress(FetchError), browser_failures():
        await retried(partial(element.click, trial=True))
        return True
    return False


async def press(element: "Locator | ElementHandle") -> None:
    """Click once. Only the wait for it is retried, since a second "next" would skip a page."""
    await retried(partial(element.click, trial=True))
    await element.click(timeout=ACTION_MS + SECOND_TRY_MS)


async def unfold(tab: "Tab", stamp: str | None) -> None:
    """Press something that shows a menu, a panel or a field, and wait for that."""
    await press(tab.locate(stamp))
    await tab.page.wait_for_timeout(_FADING_MS)
    await tab.settle()


async def choose(tab: "Tab", stamp: str | None, label: str, value: str | None = None) -> None:
    """Choose an option of a select, through the widget that stands for it if there is one."""
    select = tab.locate(stamp)
    if widget := (await select.evaluate_handle(_WIDGET)).as_element():
        await press(widget)
        await tab.settle()
        for option, shown in displayed_controls(await tab.snapshot(stamps=True)).items():
            if shown.get("role") == "option" and squash(shown.text_content()) == squash(label):
                await press(tab.locate(option))
                return
        await widget.press("Escape")
        if not await select.evaluate("(select) => select instanceof HTMLSelectElement"):
            return
    await retried(partial(select.select_option, label if value is None else value, force=True))
