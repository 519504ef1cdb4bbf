"""Responses that hold no results: error pages, script shells, challenges and demands to log in."""

from typing import Literal
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from formhunter.common.text import fold, name_words
from formhunter.common.word_lists import phrases, word_lists
from formhunter.page.visible import text_of
from formhunter.results.model import Answer
from formhunter.results.outline import Outline, names_of, outline_of

Wall = Literal["bot_wall", "login_wall"]
Failure = Literal["not_found", "server_error", "error_page", "blocked", "unavailable", "rejected"]

# A wall says little. Past these sizes, menus aside, a page has content of its own.
_MAX_WALL_TEXT = 2000
_MAX_WALL_LINKS = 25
_BARE_TEXT = 400
_BARE_LINKS = 6
_SHELL_TEXT = 80
_REFUSALS = frozenset({202, 403, 405, 406, 418, 503})
_TYPED_INPUTS = frozenset({"text", "search", "email", "password", "tel", "url", "number"})


def wall_of(answer: Answer) -> Wall | None:
    """The wall that `answer` is. A page that only holds a CAPTCHA or a login box is none."""
    if answer.status == 429 or _has_challenge_header(answer):
        return "bot_wall"
    if answer.status == 401:
        return "login_wall"
    if answer.status in (404, 410):
        return None
    outline = outline_of(answer.page)
    if answer.status not in _REFUSALS and outline.exceeds(_MAX_WALL_TEXT, _MAX_WALL_LINKS):
        return None
    if _is_challenge(answer, outline):
        return "bot_wall"
    return "login_wall" if _demands_login(answer, outline) else None


def failure_of_status(status: int) -> Failure | None:
    """The failure that an HTTP status stands for, if any."""
    if status in (404, 410):
        return "not_found"
    if status in (403, 451):
        return "blocked"
    if status in (408, 503, 504):
        return "unavailable"
    if status >= 500:
        return "server_error"
    return "rejected" if status >= 300 else None


def failure_of_wording(answer: Answer, outline: Outline) -> Failure | None:
    """The failure that a page without records states, whatever its status."""
    headings = without_query(" | ".join(outline.headings), answer.query)
    if phrases("walls", "error", "titles").find(headings):
        return "error_page"
    opening = without_query(outline.opening(_MAX_WALL_TEXT), answer.query)
    if phrases("walls", "error", "traces").find(opening):
        return "error_page"
    short = not outline.exceeds(_MAX_WALL_TEXT / 4)
    if phrases("walls", "error", "passing").find(f"{headings} | {opening if short else ''}"):
        return "unavailable"
    return None


def is_script_shell(answer: Answer, outline: Outline) -> bool:
    """Whether a page without records leaves it to a script to draw them."""
    root = answer.page.root
    if root.find(".//script") is None:
        return False
    if len(outline.text) < _SHELL_TEXT and not outline.count("table"):
        return True
    notices = " ".join(notice.text_content() for notice in root.iter("noscript"))
    if len(outline.text) < _MAX_WALL_TEXT and phrases("walls", "script", "demands").find(
        f"{notices} {outline.text}"
    ):
        return True
    containers = phrases("walls", "script", "containers")
    return any(
        containers.find_in_words(name_words(names_of(element))) or _follows_script_notice(element)
        for element in outline.elements
        if element.tag in ("div", "ul", "ol", "section", "tbody")
        and len(element) <= 1
        and not any(len(child) for child in element)
        and len(element.text_content().split()) <= 2  # such as "Loading…"
    )


def without_query(text: str, query: str | None) -> str:
    """`text` less the echo of the query, which is the visitor's wording and not the site's."""
    return fold(text).replace(fold(query), " ") if query and len(query) > 3 else text


def _follows_script_notice(element: HtmlElement) -> bool:
    """Whether an empty list stands right after a notice, in any language, about JavaScript."""
    before = element.getprevious()
    if before is None or element.tag not in ("ul", "ol"):
        return False
    return any("javascript" in each.text_content().lower() for each in before.iter("noscript"))


def _has_challenge_header(answer: Answer) -> bool:
    return any(
        answer.headers.get(name, "").lower() in ("challenge", "captcha")
        for name in word_lists("walls")["bot"]["headers"]
    )


def _is_challenge(answer: Answer, outline: Outline) -> bool:
    refused = answer.status in _REFUSALS
    few_links = outline.count("a") <= _BARE_LINKS
    bare = few_links and len(outline.text) <= _BARE_TEXT
    source = answer.page.text.encode("ascii", "replace").lower().decode()  # as bytes, it is quicker
    marks = word_lists("walls")["bot"]
    if (refused or bare) and any(mark in source for mark in marks["markup"]):
        return True
    may_have_widget = any(mark in source for mark in marks["widgets"])
    widgets = list(filter(_is_captcha, outline.elements)) if may_have_widget else []
    if not (refused or widgets or few_links):
        return False
    if widgets and any(_guards_other_fields(form) for form in answer.page.root.iter("form")):
        return False
    headings = without_query(" | ".join(outline.headings), answer.query)
    challenges = phrases("walls", "bot", "phrases")
    says_so = bool(challenges.find(without_query(f"{headings} | {outline.text}", answer.query)))
    titled_so = bool(phrases("walls", "bot", "titles").find(headings))
    if refused or widgets:
        return says_so or titled_so or (bool(widgets) and (refused or bare))
    # Words alone: a short article may be about robots too.
    if outline.count("article"):
        return False
    return (bare and (says_so or titled_so)) or (says_so and bool(challenges.find(headings)))


def _is_captcha(element: HtmlElement) -> bool:
    if element.tag in ("a", "html", "body", "article") or element.get("type") == "hidden":
        return False
    marks = f"{names_of(element)} {element.get('name', '')} {element.get('src', '')}".lower()
    if "badge" in marks or "size=invisible" in marks:  # these ask nothing of the visitor
        return False
    return any(widget in marks for widget in word_lists("walls")["bot"]["widgets"])


def _guards_other_fields(form: HtmlElement) -> bool:
    """Whether a CAPTCHA is one field of a form that has a purpose of its own."""
    if not any(_is_captcha(element) for element in form.iter()):
        return False
    boxes = [
        box
        for box in form.iter("input", "textarea")
        if box.get("type", "text").lower() in _TYPED_INPUTS and not _is_captcha(box)
    ]
    # A picture of letters needs one box for the reply, whatever its name.
    reply_boxes = any(_is_captcha(image) for image in form.iter("img")) and not any(
        _is_captcha(box) for box in form.iter("input")
    )
    return len(boxes) > reply_boxes


def _demands_login(answer: Answer, outline: Outline) -> bool:
    names = phrases("walls", "login", "names")
    has_password = any(
        element.tag == "input" and element.get("type", "").lower() == "password"
        for element in outline.elements
    )
    if _was_sent_to_login(answer) and (has_password or outline.count("a") <= 2 * _BARE_LINKS):
        return True
    headings = without_query(" | ".join(outline.headings), answer.query)
    # A search beside the login is content, however little else there is.
    only_login = has_password and not _has_search_box(outline)
    main_headings = " | ".join(text_of(e) for e in outline.elements if e.tag == "h1")
    named = names.find(headings if only_login else without_query(main_headings, answer.query))
    if has_password and (answer.status == 403 or named):
        return True
    bare = len(outline.text) <= _BARE_TEXT and outline.count("a") <= _BARE_LINKS
    if only_login and bare and len(answer.page.root.findall(".//a")) <= _BARE_LINKS:
        return True
    demands = phrases("walls", "login", "demands")
    # "You must be logged in to comment" closes many an article.
    stands_alone = (bare or only_login) and not outline.count("article")
    if stands_alone and answer.query:  # a lone hit beside "log in to reserve"
        captions = (fold(text_of(element)) for element in outline.elements if element.tag == "a")
        stands_alone = not any(fold(answer.query) in caption for caption in captions)
    text = outline.text if stands_alone or answer.status == 403 else ""
    return bool(demands.find(f"{headings} | {without_query(text, answer.query)}"))


def _has_search_box(outline: Outline) -> bool:
    """Whether there are more boxes than a name and a password, the masthead's aside."""
    boxes = [
        element
        for element in outline.elements
        if element.tag == "input" and next(element.iterancestors("header"), None) is None
    ]
    return sum(box.get("type", "text").lower() in _TYPED_INPUTS for box in boxes) > 2


def _was_sent_to_login(answer: Answer) -> bool:
    def is_login(url: str) -> bool:
        parts = urlsplit(url)
        address = without_query(unquote(f"{parts.hostname} {parts.path}"), answer.query)
        return bool(phrases("walls", "login", "names").find(address))

    asked = answer.request_url
    return asked is not None and is_login(answer.page.url) and not is_login(asked)
