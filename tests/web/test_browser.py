"""The pages in real Chromium."""

from tests.sites import site
from tests.web.conftest import HOSTILE_TITLE

HITS = ".live .hits > li"
ENDED = "#announcer:not(:empty)"
SLOW_HIT = "Essays on history"


def test_results_arrive_before_the_slow_source_answers(browse, gate):
    def steps(tab):
        tab.goto("/?topic=Book&q=history", wait_until="commit")
        tab.wait_for_selector(HITS)
        tab.wait_for_selector(".live .state.waiting")
        assert SLOW_HIT not in tab.inner_text(".live")
        assert tab.text_content("#announcer") == ""
        gate.set()
        tab.wait_for_selector(ENDED)
        assert SLOW_HIT in tab.inner_text(".live")

    assert browse(steps) == []


def test_by_keyboard_the_list_holds_still_and_back_works(browse, gate):
    def steps(tab):
        tab.goto("/")
        tab.wait_for_selector("#q:focus")
        tab.keyboard.type("history")
        with tab.expect_navigation(wait_until="commit"):
            tab.keyboard.press("Enter")
        tab.wait_for_selector(HITS)
        assert tab.url.endswith("/?topic=Book&q=history")
        for key in ("Tab", "Enter", "Tab"):
            tab.keyboard.press(key)
        focused = tab.locator(".hits a:focus")
        before = focused.bounding_box(), tab.inner_text(".hits")
        assert focused.evaluate("link => getComputedStyle(link).outlineStyle") == "solid"
        gate.set()
        tab.wait_for_selector(ENDED)
        assert (focused.bounding_box(), tab.inner_text(".hits")) == before
        tab.keyboard.press("Shift+Tab")
        tab.keyboard.press("Enter")
        assert SLOW_HIT in tab.inner_text(".hits")
        tab.goto("/catalogue")
        tab.go_back()
        tab.get_by_text(SLOW_HIT).wait_for()

    assert browse(steps) == []


def test_without_javascript(browse):
    def steps(tab):
        tab.goto("/")
        tab.get_by_label("Any words").fill("history")
        tab.get_by_label("Year from").fill("1950")
        with tab.expect_navigation():
            tab.get_by_role("button", name="Search").click()
        assert SLOW_HIT in tab.inner_text("main")
        assert "Asking" not in tab.inner_text("main")

    assert browse(steps, java_script_enabled=False) == []


def test_hostile_text_stays_text(browse):
    def steps(tab):
        tab.goto("/?topic=Book&q=hostile")
        assert HOSTILE_TITLE in tab.inner_text(".hits")
        assert tab.locator("main img, main script").count() == 0
        outward = ".hits a:not(:text-is('Look for more results'))"
        links = tab.eval_on_selector_all(outward, "all => all.map(a => a.protocol + a.rel)")
        assert set(links) == {"http:noreferrer nofollow"}

    assert browse(steps) == []


def test_a_phone_never_scrolls_sideways(browse, world):
    def steps(tab):
        source = f"/forms/{world.line(verdict='deep_web')['id']}"
        for path in ("/", "/?topic=Job", "/?q=hostile", "/catalogue", "/forms", source):
            assert tab.goto(path).ok
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375, path

    assert browse(steps, viewport={"width": 375, "height": 667}, color_scheme="dark") == []


def test_another_site_cannot_start_a_search(browse, web, world, serve):
    search = f"{web.url}/?topic=Book&q=history"
    other = serve(site({"/": f'<img src="{search}"><a href="{search}">Go</a>'}))

    def steps(tab):
        before = len(world.sites["archive"].requests)
        tab.goto(other.url)
        tab.click("a")
        assert "Press Search" in tab.inner_text("[role=alert]")
        assert len(world.sites["archive"].requests) == before
        tab.get_by_role("button", name="Search").click()
        tab.get_by_text(SLOW_HIT).wait_for()

    browse(steps)
