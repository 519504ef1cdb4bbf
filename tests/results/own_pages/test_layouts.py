"""One page with no template. Each case gives every attribute that its page states."""

import json

import pytest

from tests.results.own_pages.pages import (
    BLURB,
    BOOK,
    FOOTER,
    ISBN,
    JOB,
    MORE,
    NEEDS,
    REVIEW,
    TASKS,
    cards,
    json_ld,
    page,
    read,
)

CITED = {"title": "Low Water", "author": "Ann Lee", "publisher": "Faber", "year": 1998}
SOLD = CITED | {"isbn": ISBN, "price": 8.99, "description": BLURB}
HELD = CITED | {"author": "Lee, Ann", "isbn": ISBN}
POSTED = {"title": "Pump Engineer", "company": "Acme Water", "location": "Leeds"}

BOOKS = {
    "shop of nested tables": (
        page(
            f"""<table><tr><td><a href="/a">Fiction</a><br><a href="/b">Poetry</a></td><td>
            <font size=4><b>Low Water</b></font><br>By: <a href="/s?n=1">Ann Lee</a><br>
            Faber / 1998 / Paperback<br><br>Retail Price: $12.99<br><b>Our Price: $8.99</b><br>
            You Save: $4.00 (31%)<br><br><b>Product Description</b><br>{BLURB}<br><br>
            <b>Product Information</b><br>Format: Paperback<br>ISBN: 0141439513<br>
            </td></tr></table>""",
            "Low Water: Ann Lee: 9780141439518 - Site.example",
        ),
        SOLD,
    ),
    "shop with bullets and reviews": (
        page(
            f"""<h1><span>Low Water</span> <span>[Paperback]</span></h1>
            <div><a href="/e/1">Ann Lee</a> (Author), <a href="/e/2">Tom Berg</a> (Translator)</div>
            <table><tr><td>List Price:</td><td><s>$12.99</s></td></tr>
            <tr><td>Price:</td><td><b>$8.99</b> &amp; free shipping over $25</td></tr></table>
            <h2>Customers Who Bought This Item Also Bought</h2><div>{cards(2)}</div>
            <h2>Editorial Reviews</h2><h3>Product Description</h3><div>{BLURB}</div>
            <h3>About the Author</h3><div>{MORE}</div>
            <h2>Product Details</h2><ul><li><b>Publisher:</b> Faber; 2 edition (May 3, 1998)</li>
            <li><b>ISBN-13:</b> 978-0141439518</li></ul>
            <h2>Customer Reviews</h2><p>By Joe Bloggs</p><p>{REVIEW}</p>""",
            "Site.example: Low Water (9780141439518): Ann Lee: Books",
        ),
        SOLD,
    ),
    "shop with closed tabs": (
        page(
            f"""<header><h1><a href="/">The Book Nook</a></h1><span>Cart: £0.00</span></header>
            <div class="summary"><h1 class="product_title">Low Water</h1>
            <p class="price"><del>£12.99</del> <ins>£8<sup>99</sup></ins></p>
            <div class="short-description">A pilot and her brother must cross on foot…</div></div>
            <ul><li><a href="#d">Description</a></li><li><a href="#r">Reviews (1)</a></li></ul>
            <div id="tab-description"><p>{BLURB}</p></div>
            <div style="display:none"><table><tr><th>Author</th><td>Ann Lee</td></tr>
            <tr><th>Publisher</th><td>Faber</td></tr><tr><th>Year</th><td>1998</td></tr>
            <tr><th>EAN</th><td>{ISBN}</td></tr></table></div>
            <div id="reviews"><p>{REVIEW}</p></div><section>{cards()}</section>{FOOTER}""",
            "Low Water – The Book Nook",
        ),
        SOLD,
    ),
    "rows of two spans": (
        page(
            f"""<h1>Low Water</h1><div><span>Taal</span> <span>NL</span></div>
            <div><span>Auteur</span> <span>Ann Lee</span></div>
            <div><span>Verschenen</span> <span>London: Faber</span></div>
            <div><span>Jaar</span> <span>1998</span></div><p>Nook prijs: € 8,99</p>
            <div class="alert"><p>{BLURB}</p></div>"""
        ),
        CITED | {"language": "NL", "price": 8.99},
    ),
    "labels and values in a grid": (
        page(
            f"""<h2>Low Water</h2><div><span>8,99 €</span> <span>inkl. MwSt.</span></div>
            <div><div>Autor/in</div><div>Ann Lee</div><div>Übersetzer</div><div>Tom Berg</div>
            <div>Verlag</div><div>Faber</div><div>Erscheinungstermin</div><div>03.05.1998</div>
            <div>ISBN</div><div>978-0-14-143951-8</div></div>
            <h3>Klappentext</h3><p>{BLURB}</p><h3>Autorenporträt</h3><p>{MORE}</p>""",
            "Low Water von Ann Lee | Buchladen",
        ),
        SOLD,
    ),
    "several labels in a line": (
        page(
            f"""<h1>Low Water</h1><p><b>Auteur :</b> Ann Lee <b>Éditeur :</b> Faber
            <b>Parution :</b> mai 1998</p><p>Prix : 8,99 € | EAN : {ISBN}</p>
            <p><b>Résumé :</b> {BLURB}</p>"""
        ),
        SOLD,
    ),
    "graph of JSON-LD": (
        page(
            "<h1>Low Water</h1>",
            head=json_ld(
                {
                    "@graph": [
                        {"@type": "WebPage", "name": "Low Water", "datePublished": "2021-01-01"},
                        {"@type": "Person", "@id": "#lee", "name": "Ann Lee"},
                        {
                            "@type": ["Product", "Book"],
                            "name": "Low Water",
                            "author": {"@id": "#lee"},
                            "publisher": {"@type": "Organization", "name": "Faber"},
                            "datePublished": "1998-05-03",
                            "gtin13": ISBN,
                            "description": f"<p>{BLURB}</p>",
                            "offers": {"price": "8.99", "seller": {"name": "Nook"}},
                            "review": [{"author": "Joe Bloggs", "datePublished": "2020-01-01"}],
                        },
                    ]
                }
            ),
        ),
        SOLD,
    ),
    "microdata with related products inside": (
        page(
            f"""<div itemscope itemtype="http://schema.org/Book"><h1 itemprop="name">Low Water</h1>
            <div class="related"><p><span itemprop="author">Tom Berg</span></p></div>
            <p itemprop="author" itemscope><span itemprop="name">Ann Lee</span></p>
            <meta itemprop="isbn" content="{ISBN}"><p itemprop="publisher">Faber</p>
            <time itemprop="datePublished" datetime="1998-05-03">long ago</time>
            <div itemprop="offers" itemscope><meta itemprop="price" content="8.99"></div>
            <div itemprop="description">{BLURB}</div></div>"""
        ),
        SOLD,
    ),
    "catalogue with labelled spans": (
        page(
            f"""<h1 class="title">Low Water / <span>Ann Lee ; translated by Tom Berg.</span></h1>
            <span class="results_summary"><span class="label">By: </span>
            <ul><li><a href="/s?q=au:1">Lee, Ann, 1945- [author]</a></li></ul></span>
            <span class="results_summary"><span class="label">Publication details: </span>
            <span>London : </span><a href="/s?q=pb:1">Faber, </a><span>1998.</span></span>
            <span class="results_summary"><span class="label">Description: </span>
            xii, 240 p. ; 20 cm</span>
            <span class="results_summary"><span class="label">ISBN: </span>0141439513 (pbk.)</span>
            <span class="results_summary"><span class="label">Summary: </span>{BLURB}</span>
            <table><tr><th>Item type</th><th>Library</th><th>Date due</th></tr>
            <tr><td>Book</td><td>Central</td><td>14/02/2025</td></tr></table>""",
            "Details for: Low Water › Town Library catalog",
        ),
        HELD | {"description": BLURB},
    ),
    "catalogue with the title in a row": (
        page(
            """<h1>Katalog der Landesbibliothek</h1><h2>Ergebnis der Suche nach: water</h2>
            <table><tr><td><strong>Link zu diesem Datensatz</strong></td><td>https://x.example/1</td>
            </tr><tr><td><strong>Titel</strong></td><td>Low Water / Ann Lee. Aus dem Engl.</td></tr>
            <tr><td><strong>Person(en)</strong></td>
            <td><a href="/p1">Lee, Ann (Verfasser)</a><br>Berg, Tom (Übersetzer)</td></tr>
            <tr><td><strong>Verlag</strong></td><td>Frankfurt am Main : Faber</td></tr>
            <tr><td><strong>Zeitliche Einordnung</strong></td><td>Erscheinungsdatum: 1998</td></tr>
            <tr><td><strong>ISBN/Einband/Preis</strong></td>
            <td>978-0-14-143951-8 kart. : EUR 8.99 (DE), EUR 9.30 (AT)</td></tr></table>""",
            "LB, Katalog der Landesbibliothek",
        ),
        HELD | {"price": 8.99},
    ),
    "catalogue with rows that go on": (
        page(
            """<table><tr><td class="bibInfoLabel">Author</td><td>Lee, Ann, 1945-</td></tr>
            <tr><td>Title</td><td>Low Water / Ann Lee.</td></tr>
            <tr><td>Imprint</td><td>London : Faber, c1998.</td></tr>
            <tr><td>Series</td><td></td></tr><tr><td>Description</td><td>240 p. ; 20 cm.</td></tr>
            <tr><td>ISBN</td><td>0141439513</td></tr></table>""",
            "Town Library /All Locations",
        ),
        HELD,
    ),
    "MARC view": (
        page(
            f"""<h1>MARC view</h1><table>
            <tr><th>020</th><td></td><td><b>|a</b> {ISBN}</td></tr>
            <tr><th>100</th><td>1</td><td><b>|a</b> Lee, Ann, <b>|d</b> 1945-</td></tr>
            <tr><th>245</th><td>10</td><td><b>|a</b> Low Water / <b>|c</b> Ann Lee</td></tr>
            <tr><th>260</th><td></td><td>|a London : |b Faber, |c 1998.</td></tr></table>"""
        ),
        HELD,
    ),
    "meta tags": (
        page(
            "<h2>Low Water</h2>",
            head=f"""<meta name="author" content="Web Team">
            <meta name="citation_author" content="Lee, Ann">
            <meta name="DC.publisher" content="Faber">
            <meta name="citation_publication_date" content="1998/05/03">
            <meta name="citation_isbn" content="{ISBN}">""",
        ),
        HELD,
    ),
    "Japanese shop": (
        page(
            f"""<h1>引き潮</h1><p>山田太郎 著</p>
            <ul><li>出版社：新潮社</li><li>発売日：1998/05/03</li>
            <li>ISBN：{ISBN}</li></ul><p class="price">1,320円（税込）</p>
            <h2>内容紹介</h2><p>渡し船が止まった朝、水先案内人の姉と弟は歩いて河口を渡ることにした。</p>"""
        ),
        {"title": "引き潮", "author": "山田太郎", "publisher": "新潮社", "year": 1998, "isbn": ISBN}
        | {
            "price": 1320,
            "description": "渡し船が止まった朝、水先案内人の姉と弟は歩いて河口を渡ることにした。",
        },
    ),
}

WHOLE = f"{TASKS}\nRequirements\n{NEEDS}\nA licence"
PARTS = f"<p>{TASKS}</p><h3>Requirements</h3><ul><li>{NEEDS}</li><li>A licence</li></ul>"
JOBS = {
    "name and place under the heading": (
        page(
            f"""<h1>Pump Engineer</h1><div><span>Acme Water</span> · <span>Leeds</span></div>
            <div>£40,000 - £45,000 a year</div><div>Posted 3 May 2024</div><div>{PARTS}</div>
            <h2>Similar jobs</h2><div><b>Fitter</b><p>Location: York</p><p>{MORE}</p></div>""",
            "Pump Engineer - Acme Water - Site",
        ),
        POSTED | {"salary": "£40,000 - £45,000 a year", "date": "2024-05-03", "description": WHOLE},
    ),
    "tracking system with classes": (
        page(
            f"""<div id="header"><h1 class="app-title">Pump Engineer</h1>
            <span class="company-name">at Acme Water</span><div class="location">Leeds</div></div>
            <div id="content">{PARTS}</div><form><h2>Apply for this job</h2>
            <label for="c">Location (City)</label><input id="c"><p>Required</p>
            <label for="s">Salary</label><input id="s"><p>Optional</p></form>""",
            "Job Application for Pump Engineer at Acme Water",
        ),
        POSTED | {"description": WHOLE},
    ),
    "tracking system of one table": (
        page(
            f"""<table><tr><td>Job details</td></tr>
            <tr><td><span>Requisition number</span></td><td><span>4411BR</span></td></tr>
            <tr><td><span>Posting Job Title</span></td><td><span>Pump Engineer</span></td></tr>
            <tr><td>Company</td><td>Acme Water</td></tr>
            <tr><td>Work Location</td><td>Leeds</td></tr>
            <tr><td>Location: State</td><td>Yorkshire</td></tr>
            <tr><td>Start date</td><td>1 June 2024</td></tr>
            <tr><td>Job Description</td><td>{TASKS}</td></tr>
            <tr><td>Requirements</td><td>{NEEDS}<br>A licence</td></tr></table>""",
            "Careers - Job details",
        ),
        POSTED | {"state": "Yorkshire", "description": WHOLE},
    ),
    "icons and labels for screen readers": (
        page(
            f"""<h1>Pump Engineer</h1><ul>
            <li><span class="sr-only">Společnost</span><p>Acme Water</p></li>
            <li><i class="fa fa-map-marker"></i> Leeds</li>
            <li><div><span class="sr-only">Plat</span><p>45 000 – 60 000 Kč</p></div></li></ul>
            <h2>Pracovní nabídka</h2><div>{PARTS}</div>"""
        ),
        POSTED | {"salary": "45 000 – 60 000 Kč", "description": WHOLE},
    ),
    "facts in a side column": (
        page(
            f"""<main><h1>Pump Engineer</h1><article>{PARTS}</article></main><aside><dl>
            <dt>Employer</dt><dd>Acme Water</dd><dt>Location</dt><dd>Leeds</dd>
            <dt>Closing date</dt><dd>30 May 2024</dd><dt>Salary</dt><dd>Not specified</dd></dl>
            <p>{REVIEW}</p></aside>"""
        ),
        POSTED | {"deadline": "2024-05-30", "description": WHOLE},
    ),
    "data in a script": (
        page(
            '<div id="app"></div><script type="application/json">'
            + json.dumps(
                {
                    "similarJobs": [{"title": "Fitter", "company": "Other", "location": "York"}],
                    "job": {"title": "Pump Engineer", "company": {"name": "Acme Water"}}
                    | {"location": "Leeds", "description": PARTS},
                }
            )
            + "</script>",
            "Pump Engineer | Site",
        ),
        POSTED | {"description": WHOLE},
    ),
}


def attributes(record, topic):
    names = {"title", *(field.name for field in topic.fields)} - {"format"}
    return {name: value for name, value in (record or {}).items() if name in names}


@pytest.mark.parametrize("layout", BOOKS)
def test_book(layout):
    own_page, expected = BOOKS[layout]
    assert attributes(read(own_page), BOOK) == expected


@pytest.mark.parametrize("layout", JOBS)
def test_job(layout):
    own_page, expected = JOBS[layout]
    assert attributes(read(own_page, JOB), JOB) == expected
