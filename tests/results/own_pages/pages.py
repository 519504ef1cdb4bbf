"""Record pages in the layouts that shops, catalogues and job boards use."""

import json

from formhunter.page import Page
from formhunter.results.own_pages import read_record_page
from formhunter.topics import load_topic

BOOK, JOB = load_topic("Book"), load_topic("Job")
ISBN = "9780141439518"
BLURB = (
    "When the ferry stops running, a pilot and her brother must cross the estuary on foot, "
    "and find that the charts which their father left them were drawn to mislead."
)
MORE = "A second part follows them inland, where nobody has heard of the sea or of its tides."
REVIEW = "I read this in one sitting and have since bought copies for all of my friends. " * 3
TASKS = "You will plan the upkeep of our pumping stations, and lead a team of six technicians."
NEEDS = "Five years of work with rotating machinery"
MENU = '<ul><li><a href="/">Home</a></li><li><a href="/new">New</a></li></ul>'
FOOTER = (
    "<div><p>All prices include tax. We have served our readers since the day that we opened."
    "</p></div>"
)


def page(body, title="", head=""):
    text = f"<html><head><title>{title}</title>{head}</head><body>{MENU}{body}</body></html>"
    return Page("https://site.example/item/1", text)


def json_ld(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def cards(count=4):
    return "".join(
        f'<div class="tile"><a href="/item/{n}">Other Book {n}</a><p>by Tom Berg</p>'
        f'<p class="price">£{n}.50</p><p>Publisher: Other House {n}</p></div>'
        for n in range(2, count + 2)
    )


def read(own_page, topic=BOOK, listed=None, template=None):
    """The record as one dictionary, or None."""
    record = read_record_page(own_page, listed, template, topic)
    return record and {"title": record.title, **record.fields}
