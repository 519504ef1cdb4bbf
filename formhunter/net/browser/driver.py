"""Working a search in a browser, as a person would."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from formhunter.common.urls import origin_of, site_of
from formhunter.forms import Control
from formhunter.net.browser.actions import browser_failures, can_press, choose, press, retried
from formhunter.net.browser.revealing import reveal_search
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.prequery import Classifier
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import Handling, awaits_parent, handling_of
from formhunter.results.model import Answer
from formhunter.results.rendered import (
    STAMP,
    displayed_text,
    hits_in,
    more_button,
    opens_a_hit,
    shown_answer,
)

if TYPE_CHECKING:
    from playwright.async_api import Locator

    from formhunter.net.browser.tab import Tab


_PAUSE_MS = 250
_SCRIPT_MS = 10_000
# The list may be in a box that scrolls by itself, or stand above a tall footer.
_SCROLL = """async () => {
  const frame = () => new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 1600);  // a frame that is out of sight is not painted
  });
  const all = (root) => [...root.querySelectorAll("*")].flatMap((each) =>
    each.shadowRoot instanceof ShadowRoot ? [each, ...all(each.shadowRoot)] : each);
  const boxes = all(document).filter((each) => each !== document.documentElement &&
    each.scrollHeight > each.clientHeight + 1 &&
    /auto|scroll/.test(getComputedStyle(each).overflowY));
  for (const box of [...boxes.slice(0, 5), document.scrollingElement]) {
    const end = box.scrollHeight - box.clientHeight;
    for (const screens of [3, 2, 1, 0]) {
      const top = end - screens * box.clientHeight;
      if (top <= 0) continue;
      box.scrollTo({top, behavior: "instant"});
      await frame();
      if (box.scrollHeight - box.clientHeight > end) break;
    }
  }
  return true;
}"""

_PATIENCE = 3
"""How often a page that has not changed is waited for again: its script may still be at work."""
Sending = Literal["typing", "submit"]


class Driver:
    """Asks one search of a page. It finds the search, and passes it by the gate, for each query.

    `plan` is plain data, which a recipe can hold: `form`, the search's ID on its page, and `send`,
    once it is known whether `typing` shows the results or it takes a `submit`.
    """

    def __init__(
        self,
        tab: "Tab",
        plan: Mapping[str, Any],
        classifier: Classifier | str,
    ) -> None:
        self._tab = tab
        self._form_id = str(plan.get("form"))
        self._send: Sending | None = plan.get("send")
        self._classifier = classifier
        self._home: str = tab.page.url
        self._before: Page | None = None
        self._words = ""
        self._is_moved = False
        self._origin = ""
        """Of the frame that has the search."""
        self.chosen: dict[str, str] = {}
        """The last query's values, with the options taken in selects that a parent loaded."""

    @property
    def plan(self) -> dict[str, Any]:
        return {"form": self._form_id, "send": self._send}

    async def find(self) -> Handling:
        """Bring the search into view. Raises FetchError (`form_vanished`) if it is not there."""
        with browser_failures():
            if handling := await self._in_view():
                return handling
            if self._before is not None and not await self._handling():
                await self._start_again()
            if await reveal_search(self._tab, self._is_in_view, self._classifier) and (
                handling := await self._in_view()
            ):
                return handling
            if self._before is not None:
                await self._start_again()
                return await self.find()
        raise FetchError("form_vanished", "the search is not to be seen on its page")

    async def ask(self, values: Mapping[str, str], words: str) -> Answer:
        """`values` are by field name; `words` is the one that the records should mention."""
        if self._before is not None and not self.chosen.keys() <= values.keys():
            await self._start_again()  # or the last query's other values would stay
        handling = await self.find()
        self._words, self.chosen = words, dict(values)
        with browser_failures(), self._tab.querying(words):
            earlier = await self._tab.snapshot(stamps=True)
            self._before = self._before or earlier
            handling, box = await self._fill(handling, values)
            can_submit = handling.button or (box and handling.takes_enter)
            typed = None
            if self._send != "submit" or not can_submit:
                typed = await self._answer(earlier, patient=not can_submit or bool(self._send))
                if self._send == "typing" or not can_submit:
                    return typed
            is_live = self._is_moved
            await self._submit(box)
            sent = await self._answer(earlier, patient=True)
            return sent if typed is None else self._better(typed, sent, is_live)

    async def more(self) -> Answer | None:
        """Press "load more" or "next", or else scroll to the end. None if nothing changes.

        The answer may still hold the earlier records.
        """
        with browser_failures(), self._tab.querying(self._words, follow_up=True):
            page = await self._tab.snapshot(stamps=True)
            if (stamp := self._more_button(page)) is None:
                for frame in self._tab.frames:
                    await frame.wait_for_function(_SCROLL, timeout=_SCRIPT_MS)
            else:
                await press(self._tab.locate(stamp))
            answer = await self._answer(page, patient=stamp is not None)
            return answer if self._is_moved else None

    async def has_more_button(self) -> bool:
        """Whether `more` has a button to press."""
        return self._more_button(await self._tab.snapshot(stamps=True)) is not None

    def _more_button(self, page: Page) -> str | None:
        """A third party's frame, such as a survey, has a "Next" of its own."""
        origins = (self._origin, origin_of(page.url))
        return more_button(page, lambda stamp: self._tab.origin_at(stamp) in origins)

    async def _start_again(self) -> None:
        with browser_failures():
            await self._tab.page.goto("about:blank")  # a change of fragment alone loads nothing
            await self._tab.page.goto(self._home)
            await self._tab.settle()
        self._before = None

    async def _handling(self) -> Handling | None:
        page = await self._tab.snapshot(stamps=True)
        form = distinct_forms(site_of(self._home), page, self._classifier).get(self._form_id)
        return handling_of(form, self._classifier) if form else None

    async def _is_in_view(self) -> bool:
        return await self._in_view() is not None

    async def _in_view(self) -> Handling | None:
        if (handling := await self._handling()) is None:
            return None
        decision = handling.decision
        first = handling.control(decision.query_field or min(decision.usable))
        if not (first and await self._locate(first).is_visible()):
            return None
        self._origin = self._tab.origin_at(first.attributes.get(STAMP))
        return handling

    async def _fill(
        self, handling: Handling, values: Mapping[str, str]
    ) -> tuple[Handling, str | None]:
        """Choices first, in the page's order, as each may load the next one's options."""
        names = list(dict.fromkeys(c.name for c in handling.form.controls if c.name))
        if not handling.decision.usable.issuperset(values):
            raise FetchError("form_vanished", "the search no longer has the same fields")
        waiting = {control.name for control in handling.form.controls if awaits_parent(control)}
        for name in names:
            control = handling.control(name)
            if control and await self._choose(handling, control, values.get(name), name in waiting):
                await self._tab.settle()
                handling = await self._in_view() or handling
        box = None
        for name in sorted(values, key=lambda name: values[name] == self._words):
            control = handling.control(name)
            if control and control.is_text_box and (values[name] or control.value):
                await self._type(control, values[name])
                box = name
        return handling, box

    async def _choose(
        self, handling: Handling, control: Control, value: str | None, was_empty: bool
    ) -> bool:
        if control.type in ("radio", "checkbox") and value:
            group = (c for c in handling.form.controls if c.name == control.name)
            if tick := next((c for c in group if c.value == value and not c.checked), None):
                await retried(self._locate(tick).check)
            return tick is not None
        if control.type != "select" or control.disabled:
            return False
        offered = [option.value for option in control.options if not option.disabled]
        if not value and was_empty and control.is_required:
            value = self.chosen[control.name] = next(filter(None, offered), "")
        if value is None or (not value and value not in offered):
            return False
        if value not in offered:
            raise FetchError("form_vanished", "the search no longer offers that choice")
        option = next(option for option in control.options if option.value == value)
        if option.selected:
            return False
        await choose(self._tab, control.attributes.get(STAMP), option.label, value)
        return True

    async def _type(self, control: Control, text: str) -> None:
        """Only the last letter is a keystroke, as each may cost the site a request."""
        box = self._locate(control)

        async def write(*, timeout: float) -> None:
            if control.type not in ("text", "search"):
                await box.fill(text, timeout=timeout)
                return
            await box.fill(text[:-1], timeout=timeout)
            await box.press_sequentially(text[-1:] if text.isprintable() else "", timeout=timeout)

        await retried(write)

    async def _submit(self, box: str | None) -> None:
        if (handling := await self._in_view()) is None:
            return  # typing has led to another view
        button = self._locate(handling.button) if handling.button else None
        # Suggestions may cover it. Once it is pressed, Enter could send the query a second time.
        if button and await button.is_visible() and await can_press(button):
            await press(button)
        elif box and handling.takes_enter and (control := handling.control(box)):
            await retried(self._locate(control).focus)
            await self._locate(control).press("Enter")

    async def _answer(self, earlier: Page, *, patient: bool) -> Answer:
        await self._tab.settle()
        page, old = await self._tab.snapshot(stamps=True), displayed_text(earlier)
        for _ in range(_PATIENCE if patient else 0):
            if displayed_text(page) != old:
                break
            await self._tab.page.wait_for_timeout(_PAUSE_MS)
            await self._tab.settle()
            page = await self._tab.snapshot(stamps=True)
        self._is_moved = displayed_text(page) != old
        return Answer(shown_answer(self._before or earlier, page), self._words)

    def _better(self, typed: Answer, sent: Answer, is_live: bool) -> Answer:
        """Typing may show mere suggestions; Enter may reload the page, or open the first hit."""
        if opens_a_hit(typed.page, sent.page.url, self._words):
            self._send = "typing"
            return typed
        early, late = (hits_in(answer.page, self._words) for answer in (typed, sent))
        if early or late:
            is_same = displayed_text(typed.page) == displayed_text(sent.page)
            self._send = "typing" if early > late or is_same else "submit"
            return typed if self._send == "typing" else sent
        return typed if is_live and self._words not in displayed_text(sent.page) else sent

    def _locate(self, control: Control) -> "Locator":
        return self._tab.locate(control.attributes.get(STAMP))
