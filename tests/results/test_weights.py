"""For each weight, a site whose verdict is right with it and wrong without it."""

from dataclasses import replace

import pytest

from formhunter.page import Page
from formhunter.results import judge_probes, surface_sample
from formhunter.results.weights import WEIGHTS
from tests.results.sites import HOME, document, listing, probe_set_of, rows, table

PRODUCT = '<script type="application/ld+json">{{"@type": "Product", "name": "{title}"}}</script>'
WIKI = '<meta name="generator" content="Some wiki">'
SHOWN = {
    "price": "<span>${small}.99</span>",
    "classes": '<b class="company">{author}</b> <i class="location">{town}</i>',
    "offer": "<span>In stock</span>",
    "citation": "<div>Faber, {year}</div>",
    "labels": "<div>Colour: {small}</div><div>Maker: {author}</div>",
    "button": "<button></button>",
    "image": '<img src="/{id}.jpg">',
    "name": "<span>{author}</span>",
    "number": "<span>#{id}</span>",
    "state": "<span>resolved</span>",
    "product": PRODUCT,
    "prose": "<p>{prose}.</p>",
    "excerpt": "<p>... {prose} ...</p>",
    "address": "<cite>https://www.example.org/x/{id}</cite>",
    "size": "<span>{small} KB</span>",
    "byline": "<span>Posted by {author}</span>",
}
ON_PAGE = {
    **SHOWN,
    "labels": "<dl><dt>Colour<dd>Red<dt>Maker<dd>{author}<dt>Weight<dd>{small}</dl>",
    "label": "<dl><dt>Colour<dd>Red</dl>",
    "essay": "<p>{prose}.</p>" * 12,
    "wiki": WIKI,
}


def site(shown="", *, folder="x", head="", labels=("Search",), on_surface=None, record_page=None):
    """The probes of a site whose records, and record pages, show the named parts."""
    parts = " ".join(SHOWN[name] for name in shown.split())
    template = f'<div><h3><a href="/{folder}/{{id}}">{{title}}</a></h3>{parts}</div>'
    probe_set = probe_set_of(listing(template, head=head), ["river"], labels=labels)
    if on_surface is not None:
        probe_set = replace(probe_set, surface=surface_sample(probe_set) if on_surface else ())
    if record_page is not None:
        body = " ".join(["<h1>{title}</h1>", *(ON_PAGE[name] for name in record_page.split())])
        page = Page(f"{HOME}/x/1", document(rows(body, "river", 1)))
        probe_set = replace(probe_set, record_pages=[page])
    return probe_set


def table_with_bylines():
    cells = ['<a href="/x/{id}">{title}</a>', "{small}", "Posted by {author}"]
    return probe_set_of(table(["Name", "Members", "Note"], cells), ["river"])


CASES = {
    "typed_attributes": lambda: site("price excerpt"),
    "named_attributes": lambda: site("classes excerpt"),
    "offers": lambda: site("offer prose"),
    "citations": lambda: site("citation byline"),
    "labels": lambda: site("labels prose"),
    "table": table_with_bylines,
    "controls": lambda: site("button prose"),
    "images": lambda: site("image"),
    "terse": lambda: site("name"),
    "record_names": lambda: site("prose", folder="product"),
    "identifiers": lambda: site("number prose"),
    "states": lambda: site("state prose"),
    "counted_things": lambda: site("prose", head="<p>40 jobs</p>"),
    "structured_data": lambda: site("product prose"),
    "prose": lambda: site("image prose"),
    "excerpts": lambda: site("button excerpt"),
    "shown_addresses": lambda: site("name address"),
    "page_sizes": lambda: site("size"),
    "bylines": lambda: site("byline"),
    "page_names": lambda: site("name", folder="blog"),
    "publishing_software": lambda: site("name", head=WIKI),
    "form_fields": lambda: site("prose", labels=["Price"]),
    "off_surface": lambda: site(on_surface=False),
    "on_surface": lambda: site("image", on_surface=True),
    "page_structured_data": lambda: site(record_page="product"),
    "page_labels": lambda: site(record_page="labels"),
    "page_price": lambda: site(record_page="price"),
    "page_offers": lambda: site(record_page="offer"),
    "page_byline": lambda: site(record_page="labels byline"),
    "page_software": lambda: site(record_page="labels wiki"),
    "page_only_prose": lambda: site("name", record_page="prose"),
    "page_long_prose": lambda: site(record_page="label essay"),
}


@pytest.mark.parametrize("name", WEIGHTS)
def test_a_verdict_turns_on_the_weight(name, monkeypatch):
    verdicts = ["deep_web", "site_search"] if WEIGHTS[name] > 0 else ["site_search", "deep_web"]
    finding = judge_probes(CASES[name]())
    assert finding.verdict == verdicts[0], finding.evidence["signals"]
    monkeypatch.setitem(WEIGHTS, name, 0.0)
    finding = judge_probes(CASES[name]())
    assert finding.verdict == verdicts[1], finding.evidence["signals"]


def test_each_case_has_its_weight():
    assert CASES.keys() == WEIGHTS.keys()
