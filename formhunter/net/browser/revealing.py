"""Bringing a search into view: opening its panel or dialog, and adding its fields from a menu."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from lxml.html import HtmlElement

from formhunter.forms import Form
from formhunter.net.browser.actions import browser_failures, choose, unfold
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.prequery import Classifier, judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.parts import find_part
from formhunter.prequery.scripted import (
    containing_option,
    field_items,
    field_menus,
    openers,
    wording_of,
)
from formhunter.prequery.signs import is_clear_search, search_signs
from formhunter.results.rendered import STAMP, displayed_controls

if TYPE_CHECKING:
    from formhunter.net.browser.tab import Tab

MAX_PRESSES = 4
MAX_FIELDS = 2


async def reveal_search(
    tab: "Tab", is_shown: Callable[[], Awaitable[bool]], classifier: Classifier | str
) -> bool:
    """Press what can only show a search, until `is_shown`. Returns whether it is."""
    pressed: set[str] = set()
    for _ in range(MAX_PRESSES):
        if await is_shown():
            return True
        page = await tab.snapshot(stamps=True)
        menu = await _first_visible(tab, field_menus(page), pressed)
        opener = menu or await _first_visible(tab, openers(page), pressed)
        if opener is None:
            return False
        pressed.add(opener)
        with suppress(FetchError), browser_failures():
            await _add_fields(tab, opener, page, classifier)
    return await is_shown()


async def _first_visible(
    tab: "Tab", elements: Iterable[HtmlElement], pressed: set[str]
) -> str | None:
    for element in islice(elements, 4 * MAX_PRESSES):
        stamp = element.get(STAMP)
        if stamp and stamp not in pressed and await tab.locate(stamp).is_visible():
            return stamp
    return None


async def _add_fields(tab: "Tab", opener: str, page: Page, classifier: Classifier | str) -> None:
    """Press the opener. If that shows a menu of fields, add the best of them."""
    added: set[str] = set()
    while len(added) < MAX_FIELDS and await _add_field(tab, opener, page, added):
        before, page = displayed_controls(page), await tab.snapshot(stamps=True)
        new = {s: each for s, each in displayed_controls(page).items() if s not in before}
        for stamp, element in new.items():
            if element.tag == "select" and (option := containing_option(element)) is not None:
                await choose(tab, stamp, option.text_content().strip(), option.get("value"))
                await tab.settle()
        boxes = [s for s, e in new.items() if e.tag == "input" and e.get("type", "text") == "text"]
        page = await tab.snapshot(stamps=True)
        form = _search_with(boxes, page, classifier)
        if boxes and not (form and is_clear_search(search_signs(find_part(form)))):
            tab.forbid_posts()  # an editor of rules has such a menu too
        if boxes and form is None:
            # Nothing but the menu says that the box searches. The gate judges the rest of its form.
            await tab.locate(boxes[0]).evaluate("(box) => { box.type = 'search' }")
        # A further field can be used only if the request will name it while it is empty.
        if form is None or not judge_form(form, classifier).searchable:
            return


async def _add_field(tab: "Tab", opener: str, page: Page, added: set[str]) -> bool:
    """Add a field that is not among `added`, and note it there. Returns whether there was one."""
    before = displayed_controls(page)
    menu = before.get(opener)
    is_select = menu is not None and menu.tag == "select"
    if menu is not None and is_select:
        items = [option for option in menu.iter("option") if "disabled" not in option.attrib]
    else:
        await unfold(tab, opener)
        shown = displayed_controls(await tab.snapshot(stamps=True))
        items = [element for stamp, element in shown.items() if stamp not in before]
        # A dialog may list suggestions or records beside its box.
        if opener not in _menus_of(page) and not _is_menu(items):
            return False
    item = next((each for each in field_items(items) if wording_of(each) not in added), None)
    if item is None:
        if added and not is_select:
            await tab.page.keyboard.press("Escape")
        return False
    added.add(wording_of(item))
    if is_select:
        await choose(tab, opener, item.text_content().strip(), item.get("value"))
        await tab.settle()
        return True
    await unfold(tab, item.get(STAMP))
    if item.get("role") and await tab.locate(item.get(STAMP)).is_visible():
        await tab.page.keyboard.press("Escape")  # a menu of ticks stays open
        await tab.settle()
    return True


def _menus_of(page: Page) -> set[str | None]:
    return {menu.get(STAMP) for menu in field_menus(page)}


def _is_menu(items: list[HtmlElement]) -> bool:
    """Whether a mere "Filter" or "Search" has opened a menu, with no box of its own."""
    has_box = any(item.tag == "input" and item.get("type") != "checkbox" for item in items)
    is_menu = any(item.get("role", "").startswith("menuitem") for item in items)
    return is_menu and not has_box


def _search_with(boxes: list[str], page: Page, classifier: Classifier | str) -> Form | None:
    """The search that has one of the boxes with these stamps."""
    for form in distinct_forms("", page, classifier).values():
        has_box = any(control.attributes.get(STAMP) in boxes for control in form.controls)
        if has_box and judge_form(form, classifier).kind == "search":
            return form
    return None
