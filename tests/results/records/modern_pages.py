"""Records of our own in the markup of today's frameworks, shops, catalogues and job boards."""

from formhunter.page import Page
from tests.results.records.pages import URL

JOBS = [
    ("River Pilot", "Northern Waterways and Harbours Authority", "Hull, East Yorkshire"),
    ("Lock Keeper", "Greyfriars Canal Navigation Company", "Devizes, Wiltshire"),
    ("River Ecologist", "Marsh and Fen Conservation Partners", "Ely, Cambridgeshire"),
    ("Deckhand", "Oyelaran Ferries International Ltd", "Liverpool, Merseyside"),
    ("Hydrologist", "Vasquez Lindqvist Consulting Group", "Reading, Berkshire"),
    ("River Warden", "Borough of Saltmarsh and Weirside", "Lewes, East Sussex"),
    ("Boat Builder", "Kowalczyk Marine Engineering Works", "Falmouth, Cornwall"),
]

# The frame round the records, and one record. Each record's address is /r/ and its number.
LAYOUTS = {
    "unlinked heading, linked company": (
        "<div>{}</div>",
        '<div class="x1"><h3>{title}</h3><a href="/c/{n}">{company}</a><p>{place}</p>'
        '<a href="/r/{n}">Apply</a></div>',
    ),
    "unlinked named title, linked company": (
        "<div>{}</div>",
        '<div class="row"><span class="jobTitle">{title}</span> <a href="/companies/{n}">{company}'
        '</a><p>{place}</p><a href="/r/{n}">View</a></div>',
    ),
    "empty link over the card": (
        '<div role="list">{}</div>',
        '<div role="listitem" class="relative flex"><a class="absolute inset-0" href="/r/{n}" '
        'aria-label="View details for {title}"></a><a href="/org/{n}"><img alt="Logo"></a>'
        '<a href="/org/{n}"><p class="text-sm">{company}</p></a><div class="text-lg font-semibold">'
        '{title}</div><p class="text-sm">{place}</p></div>',
    ),
    "spoken link over the card": (
        "<ul>{}</ul>",
        '<li><div class="card"><a class="card__full-link" href="/r/{n}"><span class="sr-only">'
        '{title}</span></a><div><h3 class="card__title">{title}</h3><h4 class="card__subtitle">'
        '<a href="/company/{n}">{company}</a></h4><span>{place}</span></div></div></li>',
    ),
    "whole-card link, company first": (
        '<div class="grid">{}</div>',
        '<a class="block p-4" href="/r/{n}"><img src="l.png"><div class="text-xs">{company}</div>'
        '<div class="text-lg font-bold">{title}</div><div class="text-xs">{place}</div></a>',
    ),
    "whole-card link of spans": (
        "<ul>{}</ul>",
        '<li><a href="/r/{n}"><span class="company">{company}</span><span class="title">{title}'
        '</span><span class="region">{place}</span></a></li>',
    ),
    "whole-card link of blocks by class": (
        "<ul>{}</ul>",
        '<li><a href="/r/{n}"><span class="block font-medium">{title}</span><span class="block '
        'text-sm">{company}</span><span class="block text-sm">{place}</span></a></li>',
    ),
    "whole-card link with a heading": (
        "<ul>{}</ul>",
        '<li><a href="/r/{n}"><span>New</span><h5>{company}</h5><h2>{title}</h2><p>{place}</p></a>'
        "</li>",
    ),
    "hashed names and test IDs": (
        "<div>{}</div>",
        '<div class="css-1a{n}f"><a class="css-9x" data-cy="company-name" href="/o/{n}">{company}'
        '</a><div><a class="css-8y" id="a{n}" data-automation="jobTitle" href="/r/{n}">{title}</a>'
        "</div><span>{place}</span></div>",
    ),
    "hashed names, title in the address": (
        "<div>{}</div>",
        '<div class="sc-a"><div><a class="sc-b" href="/employers/{n}">{company}</a></div><div>'
        '<a class="sc-c" href="/r/{n}">{title}</a></div><span>{place}</span></div>',
    ),
    "links that search again": (
        "<div>{}</div>",
        '<div><div><a href="/search?by={company}">{company}</a></div><p><a href="/r/{n}">{title}'
        '</a></p><a href="/search?in={place}">{place}</a></div>',
    ),
    "heading by role": (
        "<div>{}</div>",
        '<div><a href="/o/{n}">{company}</a><div role="heading" aria-level="3">{title}</div>'
        '<div>{place}</div><a href="/r/{n}">Details</a></div>',
    ),
    "web components": (
        "<app-list>{}</app-list>",
        '<app-card><mat-card><mat-card-title><a href="/r/{n}">{title}</a></mat-card-title>'
        "<mat-card-subtitle>{company}</mat-card-subtitle><mat-card-content>{place}"
        "</mat-card-content></mat-card></app-card>",
    ),
    "web components without links": (
        "<app-list>{}</app-list>",
        '<job-card href="/r/{n}"><job-company>{company}</job-company> <job-title>{title}'
        "</job-title> <job-place>{place}</job-place></job-card>",
    ),
    "row that a script opens": (
        "<table><tr><th>Job title</th><th>Employer</th><th>Place</th></tr>{}</table>",
        '<tr data-href="/r/{n}"><td>{title}</td><td><a href="/o/{n}">{company}</a></td>'
        "<td>{place}</td></tr>",
    ),
    "title twice for screen readers": (
        "<ul>{}</ul>",
        '<li><a href="/r/{n}"><span aria-hidden="true"><b>{title}</b></span><span class="a11y">'
        "{title}</span></a><p>{company}</p><p>{place}</p></li>",
    ),
    "title twice for small screens": (
        "<ul>{}</ul>",
        '<li><h3><a href="/r/{n}"><span class="md:hidden">{title}</span> <span class="hidden '
        'md:inline">{title}</span></a></h3><p>{company}</p><p>{place}</p></li>',
    ),
    "spoken label and icon": (
        "<ul>{}</ul>",
        '<li><h3><a href="/r/{n}"><span class="sr-only">Title</span> {title}<i class="material-'
        'icons" aria-hidden="true">open_in_new</i></a></h3><p>{company}</p><p>{place}</p></li>',
    ),
    "badge in the title": (
        "<ul>{}</ul>",
        '<li><h3><a href="/r/{n}"><span class="badge bg-info">New</span> {title}</a></h3>'
        "<p>{company}</p><p>{place}</p></li>",
    ),
    "badge beside the title": (
        "<ul>{}</ul>",
        '<li><h3><a href="/r/{n}">{title}</a> <small>Full time, posted {n} days ago</small></h3>'
        "<p>{company}</p><p>{place}</p></li>",
    ),
    "title in a labelled row": (
        "<div>{}</div>",
        '<table><tr><td>Employer:</td><td><a href="/o/{n}">{company}</a></td></tr><tr><td>Title:'
        "</td><td>{title}</td></tr><tr><td>Place:</td><td>{place}</td></tr><tr><td></td><td>"
        '<a href="/r/{n}">Full record</a></td></tr></table>',
    ),
    "title in a definition": (
        "<div>{}</div>",
        "<div><dl><dt>Employer</dt><dd>{company}</dd><dt>Title</dt><dd>{title}</dd><dt>Place</dt>"
        '<dd>{place}</dd></dl><a href="/r/{n}">Details</a></div>',
    ),
    "table by roles": (
        '<div role="table"><div role="row"><div role="columnheader">Employer</div><div role='
        '"columnheader">Title</div><div role="columnheader">Place</div></div>{}</div>',
        '<div role="row"><div role="cell">{company}</div><div role="cell"><a href="/r/{n}">{title}'
        '</a></div><div role="cell">{place}</div></div>',
    ),
    "pager rows in the table": (
        '<table><tr><th>Title</th><th>Employer</th><th>Place</th></tr><tr><td colspan="3"><a href='
        '"?p=1">First page</a></td></tr>{}<tr><td colspan="3"><a href="?p=2">Next page</a> '
        '<a href="?p=9">Last page</a></td></tr></table>',
        '<tr><td><a href="/r/{n}">{title}</a></td><td>{company}</td><td>{place}</td></tr>',
    ),
    "unshown notice in the table": (
        '<table><tr><th>Title</th><th>Employer</th><th>Place</th></tr>{}<tr class="empty"><td '
        'colspan="3">No records found.</td></tr></table>',
        '<tr data-url="/r/{n}"><td>{title}</td><td>{company}</td><td>{place}</td></tr>',
    ),
    "folded panel after each row": (
        "<table><tr><th>Title</th><th>Employer</th></tr>{}</table>",
        '<tr><td><a href="/r/{n}">{title}</a></td><td>{company}</td></tr>'
        '<tr hidden><td colspan="2">Place: {place}</td></tr>',
    ),
    "accordion": (
        "<div>{}</div>",
        "<details><summary>{title}</summary><p>{company} is hiring in {place}.</p>"
        '<a href="/r/{n}">Apply now</a></details>',
    ),
    "title on a button": (
        "<ul>{}</ul>",
        '<li><button type="button">{title}</button><div><p>{company}</p><p>{place}</p>'
        '<a href="/r/{n}">Apply now</a></div></li>',
    ),
    "utility classes that name no furniture": (
        '<div class="group-has-[.sidebar]:ml-4 backdrop-filter peer-[.menu]:block">{}</div>',
        '<div class="p-2"><a href="/r/{n}">{title}</a><p>{company}</p><p>{place}</p></div>',
    ),
    "share and save links first": (
        "<div>{}</div>",
        '<article><a href="/save/{n}">Save {title} to your list of jobs</a><h2>{title}</h2><p>'
        '{company}, {place}</p><a href="mailto:?subject={n}">Share</a><a href="/r/{n}">More</a>'
        "</article>",
    ),
}

_TOPICS = [
    "Boats",
    "Bridges",
    "Canals",
    "Docks",
    "Ferries",
    "Fishing",
    "Floods",
    "Locks",
    "Maps",
    "Mills",
    "Tides",
    "Weirs",
]
_NAMES = [f"{one} and {other.lower()}" for one in _TOPICS[:3] for other in _TOPICS[3:]]
# What may stand before the records and be bigger than they are.
RIVALS = {
    "nothing": "",
    "facets with boxes": "<div><h3>Field</h3><ul>{}</ul></div>".format(
        "".join(
            f'<li><label><input type="checkbox"><span>{name} of the river</span></label></li>'
            for name in _NAMES
        )
    ),
    "facets with links": "<div><h3>Field</h3>{}</div>".format(
        "".join(
            f'<div><a href="/search?q=river&f={n}"><span>{name} of the river</span><span>{n + 1}'
            "</span></a></div>"
            for n, name in enumerate(_NAMES)
        )
    ),
    "carousel": '<div class="swiper"><div class="swiper-wrapper">{}</div></div>'.format(
        "".join(
            f'<div class="swiper-slide"><a href="/p/{n}"><img></a><h3><a href="/p/{n}">{name}</a>'
            "</h3><p>A course of six evenings, from £120.00</p></div>"
            for n, name in enumerate(_NAMES[:16])
        )
    ),
    "suggestions": "<section><h2>You may also like</h2><div>{}</div></section>".format(
        "".join(
            f'<div><a href="/p/{n}"><img></a><h3><a href="/p/{n}">{name}</a></h3>'
            "<p>A course of six evenings, from £120.00</p></div>"
            for n, name in enumerate(_NAMES[:12])
        )
    ),
    "consent dialog": '<div role="dialog">{}</div>'.format(
        "".join(
            f"<div><h4>{name}</h4><p>{'We and our partners store what you do here. ' * 4}</p></div>"
            for name in _NAMES[:9]
        )
    ),
}


def modern_answer(layout, size=7, rival="nothing", *, is_counted=True):
    frame, template = LAYOUTS[layout]
    rows = "".join(
        template.format(n=n, title=title, company=company, place=place)
        for n, (title, company, place) in enumerate(JOBS[:size], 1)
    )
    count = f"<p>{size} result{'s' * (size > 1)}</p>" * is_counted
    return Page(
        URL,
        '<html><body><header><a href="/">Weirside Work</a> <a href="/in">Sign in</a></header><main>'
        f"{RIVALS[rival]}<div><h1>Search results</h1>{count}{frame.format(rows)}</div></main>"
        "<footer><p>© Weirside Work</p></footer></body></html>",
    )
