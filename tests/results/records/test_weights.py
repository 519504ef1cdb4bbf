"""Each weight has a page that is read rightly with it, and wrongly without it."""

import json
from dataclasses import fields

import pytest

from formhunter.page import Page
from formhunter.results.records import find_records
from formhunter.results.records.weights import WEIGHTS
from tests.results.records.pages import QUERY, URL

WANTED = [
    "Ferrymen of the Northern Coast",
    "A Journey by Barge to the Sea",
    "Ninety Birds of the Marshland",
    "Mills, Weirs and Their Owners",
    "Old Maps of the Low Countries",
    "Crossing the Delta in Winter",
]
OTHERS = [
    "Warming Soups for Dark Nights",
    "A Life in Chess and Its Costs",
    "Knots for Climbers and Sailors",
    "Walking the Old Road to Rome",
    "Keeping Bees in a Small Garden",
    "The Short History of the Clock",
    "Bread Without Any Machinery",
]
LINK = '<a href="/{list}/{n}">{title}</a>'
NOTE = "<br>A book on the river, in the reading room"
SEE = '<a href="/rival/{n}">See all that we have on the river</a>'
MUTE = "<br>A book on the shelf, in the reading room"


def rows(name, titles, row, tag="li"):
    return "".join(
        f"<{tag}>{row.format(list=name, n=n, title=title)}</{tag}>"
        for n, title in enumerate(titles)
    )


def wanted(row=LINK + NOTE, size=5, titles=WANTED):
    return f"<ol>{rows('wanted', titles[:size], row)}</ol>"


def rival(row=LINK + NOTE, size=6, titles=OTHERS):
    """A list that wins by one record more, if nothing else tells the two apart."""
    return f"<ul>{rows('rival', titles[:size], row)}</ul>"


def table(heading, rival_heading):
    """Two columns of links. The rival's wins by coming first, if their headings count alike."""
    body = "".join(
        f'<tr><td><a href="/rival/{n}">{other}</a></td><td><a href="/wanted/{n}">{title}</a></td>'
        f"<td>{NOTE}</td></tr>"
        for n, (title, other) in enumerate(zip(WANTED, OTHERS, strict=False))
    )
    return f"<table><tr><th>{rival_heading}</th><th>{heading}</th><th>Notes</th></tr>{body}</table>"


def declared(titles):
    items = [{"name": title} for title in titles]
    document = json.dumps({"@type": "ItemList", "itemListElement": items})
    return f'<script type="application/ld+json">{document}</script>'


def named(title, tags):
    return f"<{tags}>{title}</{tags.split()[0]}>"


UNLIKE = "".join(
    f'<li><a href="/rival/{n}">{title}</a>{named(NOTE, tag)}</li>'
    for n, (title, tag) in enumerate(zip(OTHERS, ["i", "u", "small"] * 2, strict=False))
)
ONE_LONG = rival().replace("room</li></ul>", f"room{' and so on' * 150}</li></ul>")
CELLS = rows("wanted", WANTED[:5], f"<td>{LINK}</td><td>{NOTE}</td>", "tr")
FILLER = f"<p>{'Opening hours vary with the season. ' * 30}</p>"
RIVERS = [f"River {title}" for title in WANTED]
NAMES = ["Abernathy-Lindqvist GH, Lee S", "Oyelaran-Whitcombe M, Holm G"] * 3
AUTHORS = [f"{name}, {letter * 2} T" for name, letter in zip(NAMES, "bcdfgh", strict=True)]

# The page, and the form's responses to other queries. The wanted list must be chosen.
REGIONS = {
    "content": [rival(size=2) + wanted()],
    "like_markup": [wanted() + f"<ul>{UNLIKE}</ul>"],
    "like_size": [wanted() + ONE_LONG],
    "title_long_enough": [wanted() + rival(LINK + NOTE * 2, titles=[t[:7] for t in OTHERS])],
    "title_short_enough": [wanted() + rival(size=3, titles=[title * 14 for title in OTHERS])],
    "in_results": [f'<div class="results">{wanted()}</div>' + rival()],
    "in_furniture": [wanted() + f"<aside>{rival()}</aside>"],
    "results_in_furniture": [
        wanted() + f'<div class="sidebar"><div class="results">{rival(size=5)}</div></div>'
    ],
    "suggested": [wanted() + "<h2>You may also like</h2>" + rival()],
    "question": [wanted(size=3) + rival("<h3>{title}?</h3>" + NOTE * 2)],
    "section": [wanted(size=2) + rival("<h3>{title}</h3><p>" + f"<p>{SEE}" * 2 + "</p>")],
    "inert": [wanted(LINK + MUTE, 4) + rival("<h3>{title}</h3>" + MUTE * 3) + "<p>9 results</p>"],
    "lone_of_many": [
        f'<p>233 results</p><div><a href="/rival">Be told of all that is new here</a>{NOTE}</div>'
        + wanted(LINK + MUTE, 6)
    ],
    "declared": [declared(WANTED[:5]) + wanted() + rival()],
    "record_matches": [wanted() + rival(LINK + MUTE)],
    "title_matches": [wanted(titles=RIVERS) + rival(size=7)],
    "facet": [wanted() + rival(LINK + " on the river ({n}2)", 7).replace("<ul>", "<ul id=hits>")],
    "menu": ["<p>3 results</p>" + wanted(LINK + " in stock", 2) + rival(LINK, 4)],
    "compared": [wanted(LINK + " in stock", 2), "<p>Nothing</p>"],
    "template": [wanted(LINK + MUTE) + rival(LINK + MUTE), rival(LINK + MUTE) + FILLER],
    "matching_template": [wanted(size=4), wanted(size=4)],
    "few_as_stated": [wanted(size=3) + rival() + "<p>3 results</p>"],
    "many_as_stated": [wanted() + rival() + "<p>5 results</p>"],
    "more_than_stated": [wanted(size=4) + rival(size=7) + "<p>3 results</p>"],
    "as_shown": [wanted() + rival() + "<p>Results 1 - 5 of 233</p>"],
    "after_count": [rival(LINK + NOTE * 2, 3) + "<p>3 results</p>" + wanted(size=3)],
    "same_wording": [wanted() + rival(titles=OTHERS[:1] * 6)],
    "numbered_wording": [wanted() + rival(titles=[f"{OTHERS[0]} {n}" for n in range(6)])],
    "action": [wanted() + rival(size=7, titles=[f"Download {title[:20]}" for title in OTHERS])],
    "address": [wanted() + rival(titles=[f"www.{t.replace(' ', '-')}.example" for t in OTHERS])],
    "label": [wanted() + rival(titles=[f"{title}:" for title in OTHERS])],
    "authors": [wanted() + rival(titles=AUTHORS)],
    "several_lines": [wanted() + rival(titles=[t.replace(" ", "<br>", 1) for t in OTHERS])],
    "no_link": [wanted() + rival("{title} by the river, kept in the reading room upstairs")],
    "link_elsewhere": [wanted() + rival(LINK.replace("{list}", "company") + NOTE)],
    "labelled": [wanted(f"<b>Title:</b> {LINK}{NOTE}") + rival()],
    "outranked": [
        wanted('<h3>{title}</h3><a href="/wanted/{n}">More</a>' + NOTE)
        .replace("</h3>", "</h3>{}")
        .format(*(f'<a href="/rival/{n}">{title}</a> ' for n, title in enumerate(OTHERS)))
    ],
    "heading": [wanted(named(LINK, "h3") + NOTE) + rival()],
    "bold": [wanted(named(LINK, "b") + NOTE) + rival()],
    "named_title": [wanted(named(LINK, "span class=title") + NOTE) + rival()],
    "named_detail": [wanted() + rival(LINK.replace("<a", "<a class=author") + NOTE)],
    "holds_more": [wanted() + rival(LINK.replace("</a>", " <i class=price>$10.00</i></a>") + NOTE)],
    "pictured": [wanted(LINK.replace("{title}", "<img>") + LINK + NOTE) + rival()],
    "late": [wanted(LINK + NOTE * 3) + rival(NOTE * 3 + "<br>" + LINK)],
    "other_column": [f"<table><tr><th>Work</th><th>Notes</th></tr>{CELLS}</table>" + rival()],
    "name_in_column": [table("Book wanted", "Work")],
    "name_column": [table("Book", "Work")],
    "title_in_column": [table("Full title", "Book")],
    "title_column": [table("Title", "Book")],
    "wraps_link": [wanted(named(LINK + "*", "h3") + NOTE)],
}
# The total must be 233.
TOTALS = {
    "count_echoes_query": "<p>233 results for river</p><p>80 results</p>" + wanted(),
    "count_distance": f"<p>80 results</p>{FILLER}<p>233 results</p>" + wanted(),
}
# The next page must be /more.
PAGERS = {
    "next_rel": '<a rel="next" href="/more?a">Onward</a>',
    "next_wording": '<a href="/more?a">Next</a>',
    "next_in_head": '<link rel="next" href="/more?a">',
    "next_number": '<b>1</b> <a href="/more?a">2</a>',
    "next_name": '<a class="next" href="/more?a"></a>',
    "next_arrow": '<a href="/more?a">›</a>',
    "next_parameter": '<a href="/more?page=2">Onward</a>',
}


def is_read_rightly(weight):
    if weight in TOTALS:
        return find_records(Page(URL, TOTALS[weight]), QUERY).total == 233
    if weight in PAGERS:
        result_page = find_records(Page(URL, f"{wanted()}<p>{PAGERS[weight]}</p>"), QUERY)
        return "/more?" in (result_page.next_url or "")
    page, *others = (Page(URL, html) for html in REGIONS[weight])
    records = find_records(page, QUERY, others).records
    return bool(records) and all(
        "/wanted/" in (record.url or "") and record.title in WANTED + RIVERS for record in records
    )


@pytest.mark.parametrize("weight", [field.name for field in fields(WEIGHTS)])
def test_a_page_is_misread_without_the_weight(weight, monkeypatch):
    assert is_read_rightly(weight)
    monkeypatch.setattr(WEIGHTS, weight, 0)
    assert not is_read_rightly(weight)
