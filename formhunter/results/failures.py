"""Answers that are no answer: error pages, and shells that a script is to fill."""

from typing import Literal

from formhunter.resources import phrases
from formhunter.results.model import Answer
from formhunter.results.outline import Outline, names_of
from formhunter.results.walls import MAX_WALL_TEXT, without_query
from formhunter.text import name_words

Failure = Literal["not_found", "server_error", "error_page", "blocked", "unavailable", "rejected"]

_SHELL_TEXT = 80


def failure_of_status(status: int) -> Failure | None:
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
    """The failure that a page without records owns up to, whatever its status."""
    headings = without_query(" | ".join(outline.headings), answer.query)
    if phrases("walls", "error", "titles").find(headings):
        return "error_page"
    opening = without_query(outline.opening(MAX_WALL_TEXT), answer.query)
    if phrases("walls", "error", "traces").find(opening):
        return "error_page"
    short = not outline.exceeds(MAX_WALL_TEXT / 4)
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
    if len(outline.text) < MAX_WALL_TEXT and phrases("walls", "script", "demands").find(
        f"{notices} {outline.text}"
    ):
        return True
    containers = phrases("walls", "script", "containers")
    return any(
        element.tag in ("div", "ul", "ol", "section", "tbody")
        and len(element) <= 1
        and not any(len(child) for child in element)
        and containers.find_in_words(name_words(names_of(element)))
        and len(element.text_content().split()) <= 2  # such as "Loading…"
        for element in outline.elements
    )
