import pytest

from formhunter.page import Page
from formhunter.results import wall_of
from formhunter.results.model import Answer
from tests.results.sites import HOME, document

WIDGET = '<div class="g-recaptcha"></div>'
LOGIN = '<form><input name="user"><input type="password" name="pw"><button>Log in</button></form>'
PROSE = "<p>The reading room opens at nine and closes at five, on every day but Sunday.</p>" * 8

CASES = [
    ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", 403, "bot_wall"),
    ("<script>window.gokuProps={}</script>", 202, "bot_wall"),
    ("<h1>Making sure you're not a bot!</h1><p>Loading…</p>", 200, "bot_wall"),
    (document(f"<p>We saw unusual traffic.</p><form>{WIDGET}</form>"), 200, "bot_wall"),
    ('<form><img src="/captcha.png"><input name="code"></form>', 200, "bot_wall"),
    ("<p>访问过于频繁，请完成安全验证</p>", 200, "bot_wall"),
    ("Slow down", 429, "bot_wall"),
    ("Who are you?", 401, "login_wall"),
    (document(f"<h1>Sign in</h1>{LOGIN}"), 200, "login_wall"),
    (document("<p>You must be logged in to search.</p>"), 200, "login_wall"),
    (LOGIN, 200, "login_wall"),
    ("Forbidden", 403, None),
    (document(f"<form><input name=name><textarea></textarea>{WIDGET}</form>"), 200, None),
    (document(f"<form><input type=email>I am not a robot {WIDGET}</form>"), 200, None),
    (document(f"<aside><h1>Log in</h1>{LOGIN}</aside><h1>Issues</h1>"), 200, None),
    (document(f"<h1>Library</h1>{PROSE}<div><h2>Log in</h2>{LOGIN}</div>"), 200, None),
    (document(f"<h1>How a CAPTCHA works</h1>{PROSE}"), 200, None),
    (document("<article>Hello.</article><p>You must be logged in to comment.</p>"), 200, None),
    (document('<p>Welcome</p><script src="/recaptcha/api.js"></script>'), 200, None),
    (document('<form><input name="q"></form><div class="grecaptcha-badge"></div>'), 200, None),
    (document(f"<form><input name=q></form><div>{LOGIN}</div>", "Library - Log in"), 200, None),
    ("", 200, None),
]


@pytest.mark.parametrize(("html", "status", "wall"), CASES)
def test_wall(html, status, wall):
    assert wall_of(Answer(Page(HOME, html), status=status)) == wall


def test_a_header_may_announce_the_challenge():
    assert wall_of(Answer(Page(HOME, ""), headers={"cf-mitigated": "challenge"})) == "bot_wall"


def test_a_redirect_to_single_sign_on():
    page = Page("https://sso.example.org/start", "<form><input type=email></form>")
    assert wall_of(Answer(page, request_url=f"{HOME}/search")) == "login_wall"


@pytest.mark.parametrize("query", ["captcha", "are you a robot", "login required"])
def test_the_echo_of_a_query_is_no_wall(query):
    page = Page(HOME, document(f"<h1>Nothing found for {query}</h1>"))
    assert wall_of(Answer(page, query)) is None
