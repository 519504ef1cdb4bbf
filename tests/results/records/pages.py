"""Answers in the styles of common site software, round records of our own."""

from formhunter.page import Page

URL = "https://example.org/search?q=river"
QUERY = "river"
BOOKS = [
    ("The River at Dusk", "Marta Oyelaran", 1998),
    ("Down a Slow River", "Henrik Vasquez-Lindqvist", 2004),
    ("River Birds of the North", "Ines Kowalczyk", 2011),
    ("Maps of Water", "Tomas River", 1987),
    ("A River Runs Dry: Essays", "Li Na", 2020),
    ("Crossing the Great River", "Samuel Adeyemi", 1975),
    ("Mills, Weirs and the River Trade", "Greta Holm", 2016),
]
BLURBS = [
    "follows a family of ferrymen through three hard winters on the river",
    "an account of a journey by barge, with notes on locks, inns and the people of the river",
    "describes ninety species and tells where along the river each may be seen",
]
MENU = "".join(
    f'<li><a href="/{name.lower()}">{name}</a></li>'
    for name in ("Home", "Catalogue", "Events", "Opening hours", "About us", "Contact", "Help")
)
FACETS = "".join(
    f'<li><a href="/search?q=river&f={i}">Subject {chr(65 + i)} and its history</a> ({i + 3})</li>'
    for i in range(25)
)
PICKS = "".join(
    f'<div class="card"><a href="/p/{i}"><img src="{i}.jpg"></a><h3><a href="/p/{i}">{name}</a>'
    f"</h3><p>A favourite of our staff this month. $1{i}.50</p></div>"
    for i, name in enumerate(["Winter Soups", "A Life in Chess", "Knots for All", "The Old Road"])
)

# The frame round the records, and one record.
LAYOUTS = {
    "catalogue with labels": (
        '<div id="documents">{}</div>',
        '<article class="document"><header><h3 class="index_title"><span>{n}. </span>'
        '<a href="/r/{n}">{title}</a></h3><form><label>Bookmark</label></form></header>'
        "<dl><dt>Author:</dt><dd>{author}</dd><dt>Published:</dt><dd>{year}</dd></dl></article>",
    ),
    "catalogue in a layout table": (
        "<table>{}</table>",
        '<tr><td><input type="checkbox"></td><td>{n}.</td><td><a class="title" href="/r/{n}">'
        '{title}</a><p>by <a href="/search?au={n}">{author}</a></p><span>Publisher: Weir Press '
        '{year}</span><div><a href="/hold?id={n}">Place hold</a> <a href="/cart?id={n}">Add to your'
        " reading list</a></div></td></tr>",
    ),
    "shop cards": (
        '<ul class="products">{}</ul>',
        '<li class="product"><a href="/r/{n}"><img src="c.jpg"><h2>{title}</h2>'
        '<span class="price">$1{n}.00</span></a>'
        '<a href="?add={n}" class="button">Add to cart</a></li>',
    ),
    "cards without names": (
        '<div class="grid gap-4">{}</div>',
        '<a class="block p-4" href="/r/{n}"><div class="font-bold">{title}</div>'
        '<div class="text-sm">{author}</div><div class="text-xs">{year}, {blurb}</div></a>',
    ),
    "job board": (
        '<ul class="job_listings">{}</ul>',
        '<li><a href="/c/{n}" class="company">{author} Holdings</a><h3><a href="/r/{n}">{title}</a>'
        '</h3><div class="location">Leeds</div><time>{n} days ago</time></li>',
    ),
    "forum": (
        "<div>{}</div>",
        '<div class="search post"><dl class="postprofile"><dt class="author">by <a href="/u/{n}">'
        '{author}</a></dt><dd>Forum: <a href="/f/1">General talk</a></dd><dd>Replies: {n}</dd></dl>'
        '<div class="postbody"><h3><a href="/r/{n}">{title}</a></h3><div>{blurb}</div></div></div>',
    ),
    "wiki": (
        '<ul class="search-results">{}</ul>',
        '<li><div class="result-heading"><a href="/r/{n}">{marked}</a></div>'
        "<div>{blurb}</div><div>{n} KB (310 words) - 4 May {year}</div></li>",
    ),
    "blog": (
        "<main>{}</main>",
        '<article class="post-{n} post category-books tag-water"><h2 class="entry-title"><a '
        'href="/r/{n}">{title}</a></h2><p>{blurb} <a href="/r/{n}">Continue reading {title}</a></p>'
        '<footer>Posted by <a href="/a/{n}">{author}</a></footer></article>',
    ),
    "search engine": (
        "<div>{}</div>",
        '<div class="g"><a href="/r/{n}"><h3>{marked}</h3>'
        "<cite>www.site{n}.example/books</cite></a>"
        '<div>{blurb}</div><a href="/cache?{n}">Cached</a></div>',
    ),
    "definition list": (
        "<dl>{}</dl>",
        '<dt><a href="/r/{n}">{title}</a></dt><dd>{author}, {year}: {blurb}</dd>',
    ),
    "no wrapper": (
        "<div>{}</div>",
        '<b>{n}.</b> <a href="/r/{n}">{title}</a><br>{author}, {year}<br>{blurb}<hr>',
    ),
    "a tag left open in each record": (
        "<table><tr><td>{}</td></tr></table>",
        '<div><a href="/r/{n}">{title}</a><br>{author}, {year}<br>{blurb}',
    ),
    "two rows a record": (
        "<table>{}</table>",
        '<tr><td>{n}</td><td><a href="/r/{n}">{title}</a></td></tr>'
        "<tr><td></td><td>{author}, {year}</td></tr>",
    ),
    "table": (
        "<table><thead><tr><th>Author</th><th>Title</th><th>Year</th></tr></thead>{}</table>",
        '<tr class="stripe{odd}"><td><a href="/a/{n}">{author}</a></td><td><a href="/r/{n}">{title}'
        "</a></td><td>{year}</td></tr>",
    ),
    "table without links or th": (
        "<table><tr><td>No</td><td>Author</td><td>Title</td><td>Year</td></tr>{}</table>",
        "<tr><td>{n}</td><td>{author}</td><td>{title}</td><td>{year}</td><td hidden></td></tr>",
    ),
    "titles that are no links": (
        "<div>{}</div>",
        "<div><h4>{title}</h4><p>{author}, {year}</p>"
        '<a href="/r/{n}">View the full details</a></div>',
    ),
    "bold titles in paragraphs": (
        "<div>{}</div>",
        "<p><b>{title}</b><br>{author}<br>Weir Press, {year}</p>",
    ),
    "titles cut short": (
        '<ol class="row">{}</ol>',
        '<li><article><a href="/r/{n}"><img alt="{title}" src="c.jpg"></a><h3><a href="/r/{n}">'
        "{cut}…</a></h3><p>£1{n}.99</p><p>In stock</p></article></li>",
    ),
    "bare links": ("<ul>{}</ul>", '<li><a href="/r/{n}">{title}</a> by {author}</li>'),
}


def records(template, books=BOOKS):
    return [
        template.format(
            n=n,
            odd="AB"[n % 2],
            title=title,
            marked=title.replace("River", "<b>River</b>"),
            cut=title[:11],
            author=author,
            year=year,
            blurb=BLURBS[n % 3],
        )
        for n, (title, author, year) in enumerate(books, 1)
    ]


def results(layout, books=BOOKS):
    frame, template = LAYOUTS[layout]
    return frame.format("".join(records(template, books)))


def answer(content, url=URL):
    """A page with a menu and facets that outnumber any results."""
    return Page(
        url,
        f"<html><head><title>Search</title></head><body><div><ul>{MENU}</ul></div>"
        f"<div><div><h4>Narrow by</h4><ul>{FACETS}</ul></div><div>{content}</div></div>"
        f"<div><p>Weir Street Library, © 2024</p><ul>{MENU}</ul></div></body></html>",
    )
