"""Invented answers in the styles of widely used protocols and frameworks, for the query "river"."""

import json
from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote

SITE = "https://x.example"
TOTAL = 57


class Book(NamedTuple):
    id: int
    title: str
    given: str
    family: str
    year: int
    price: float

    @property
    def author(self) -> str:
        return f"{self.given} {self.family}"

    @property
    def path(self) -> str:
        return f"/r/{self.id}"


class Job(NamedTuple):
    id: int
    title: str
    company: str
    city: str

    @property
    def path(self) -> str:
        return f"/r/{self.id}"


BOOKS = (
    Book(4101, "The river at night", "Mira", "Holt", 1998, 12.5),
    Book(4102, "A bend of the long river", "Tomas", "Berg", 2004, 8.99),
    Book(4103, "River towns", "Ada", "Quill", 2011, 21.0),
    Book(4104, "Down the grey river", "Owen", "Marsh", 2019, 15.25),
)
JOBS = (
    Job(4101, "River Engineer", "Holt Water Ltd", "Leeds"),
    Job(4102, "Senior River Ecologist", "Berg Surveys", "Bristol"),
    Job(4103, "River Pilot", "Quill Marine", "Glasgow"),
    Job(4104, "Warden, River Parks", "Marsh Trust", "Cardiff"),
)
UUID = "3f2b8c1e-77aa-4c0d-9e21-00000000"
MENU = [{"title": name, "url": f"/c/{name}"} for name in ("Home", "New", "Sale", "Help", "Gifts")]


class Case(NamedTuple):
    text: str
    records: tuple[Book, ...] | tuple[Job, ...]
    attributes: str
    """The names of those that it states."""
    total: int | None = TOTAL
    has_links: bool = True


def books(row: Callable[[Book], Any]) -> list[Any]:
    return list(map(row, BOOKS))


def jobs(row: Callable[[Job], Any]) -> list[Any]:
    return list(map(row, JOBS))


def of_books(data: Any, attributes: str = "author year", **rest: Any) -> Case:
    return Case(data if isinstance(data, str) else json.dumps(data), BOOKS, attributes, **rest)


def of_jobs(data: Any, attributes: str = "company location", **rest: Any) -> Case:
    return Case(data if isinstance(data, str) else json.dumps(data), JOBS, attributes, **rest)


def shell(markup: str) -> str:
    """A page that shows nothing but its menus."""
    links = "".join(f'<li><a href="{e["url"]}">{e["title"]} department</a></li>' for e in MENU)
    return (
        f"<!doctype html><html><head><title>Search</title></head><body><div><ul>{links}</ul></div>"
        f'<div id="app"></div>{markup}<script src="/app.js"></script></body></html>'
    )


def plain_job(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "isNew": True,
        "title": job.title,
        "company": {"id": 7, "name": job.company, "logo": "/l.png"},
        "location": {"city": job.city},
        "url": job.path,
    }


def state(listed: list[Any], total: int = TOTAL) -> dict[str, Any]:
    return {"header": {"items": MENU}, "search": {"jobs": listed, "totalCount": total}}


def next_data(data: Any) -> str:
    props = json.dumps({"props": {"pageProps": data}, "page": "/search", "buildId": "a1"})
    return shell(f'<script id="__NEXT_DATA__" type="application/json">{props}</script>')


def _indexed(value: Any, flat: list[Any]) -> list[Any]:
    def put(inner: Any) -> int:
        at = len(flat)
        flat.append(inner)
        if isinstance(inner, dict):
            flat[at] = {key: put(each) for key, each in inner.items()}
        elif isinstance(inner, list):
            flat[at] = list(map(put, inner))
        return at

    put(value)
    return flat


def _sru(record: Callable[[Book], str]) -> str:
    rows = "".join(
        f"<zs:record><zs:recordData>{record(b)}</zs:recordData></zs:record>" for b in BOOKS
    )
    return (
        '<?xml version="1.0"?><zs:searchRetrieveResponse xmlns:zs="http://www.loc.gov/zing/srw/">'
        f"<zs:numberOfRecords>{TOTAL}</zs:numberOfRecords><zs:records>{rows}</zs:records>"
        "</zs:searchRetrieveResponse>"
    )


def _field(tag: str, **subfields: object) -> str:
    inner = "".join(
        f'<subfield code="{code}">{text}</subfield>' for code, text in subfields.items()
    )
    return f'<datafield tag="{tag}" ind1="1" ind2="0">{inner}</datafield>'


def _rows(rows: list[str]) -> str:
    return "".join(rows)


DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
SEARCH = 'xmlns:os="http://a9.com/-/spec/opensearch/1.1/"'
STATE = json.dumps(state(jobs(plain_job)))
FLIGHT = "5:" + json.dumps(["$", "$L7", None, state(jobs(plain_job))]) + "\n"

# fmt: off
JSON_CASES = {
    "solr": of_books({"responseHeader": {"status": 0, "params": {"q": "river"}}, "response": {
        "numFound": TOTAL, "start": 0, "docs": books(lambda b: {
            "id": str(b.id), "title_tsim": [b.title], "author_tsim": [b.author],
            "pub_date_ssim": [str(b.year)], "format": ["Book"], "_version_": 17})},
        "facet_counts": {"facet_fields": {"format": ["Book", 57]}}}, has_links=False),
    "elasticsearch": of_jobs({"took": 3, "_shards": {"total": 5}, "hits": {
        "total": {"value": TOTAL, "relation": "eq"},
        "hits": jobs(lambda j: {"_id": f"{UUID}{j.id}", "_score": 1.2, "_source": plain_job(j)})}}),
    "json_api": of_books({"data": books(lambda b: {
        "type": "books", "id": str(b.id), "attributes": {"title": b.title, "published": b.year},
        "relationships": {"authors": {"data": [{"type": "people", "id": f"9{b.id}"}]}},
        "links": {"self": SITE + b.path}}),
        "included": books(lambda b: {
            "type": "people", "id": f"9{b.id}", "attributes": {"name": b.author}}),
        "meta": {"page": {"total": TOTAL}}}),
    "graphql": of_jobs({"data": {"jobSearch": {"totalCount": TOTAL, "edges": jobs(lambda j: {
        "cursor": "YXJy", "node": {
            "__typename": "Job", "id": f"{UUID}{j.id}", "remote": False, "headline": j.title,
            "employer": {"__typename": "Employer", "displayName": j.company},
            "locations": [{"__typename": "Place", "name": j.city}], "canonicalUrl": j.path}})}}}),
    "hal": of_books({"_embedded": {"bookList": books(lambda b: {
        "title": b.title, "authors": [{"firstName": b.given, "lastName": b.family}],
        "publicationYear": b.year, "_links": {"self": {"href": SITE + b.path}}})},
        "page": {"size": 4, "totalElements": TOTAL, "totalPages": 15, "number": 0}}),
    "odata": of_jobs({"@odata.context": f"{SITE}/$metadata", "@odata.count": TOTAL,
        "value": jobs(lambda j: {"@search.score": 1.0, "JobId": j.id, "JobTitle": j.title,
            "CompanyName": j.company, "WorkLocation": j.city, "DetailUrl": j.path})}),
    "algolia": of_books({"results": [{"hits": books(lambda b: {
        "objectID": str(b.id), "name": b.title, "authors": [b.author], "url": b.path,
        "price": {"EUR": {"default": b.price, "default_formated": f"€{b.price:.2f}"}},
        "_highlightResult": {"name": {"value": b.title, "matchLevel": "full"}}}),
        "nbHits": TOTAL, "nbPages": 15, "hitsPerPage": 4}, {"hits": [], "nbHits": 0}]},
        "author price"),
    "typesense": of_books({"found": TOTAL, "out_of": 9000, "hits": books(lambda b: {
        "document": {"title": b.title, "authors": [b.author], "publication_year": b.year},
        "highlights": [{"field": "title", "snippet": b.title}], "text_match": 578})},
        has_links=False),
    "volumes": of_books({"kind": "books#volumes", "totalItems": TOTAL, "items": books(lambda b: {
        "kind": "books#volume", "id": f"zy{b.id}", "selfLink": f"{SITE}/v1/volumes/{b.id}",
        "volumeInfo": {"title": b.title, "authors": [b.author], "publishedDate": f"{b.year}-03-01",
            "imageLinks": {"thumbnail": f"{SITE}/c?id={b.id}"}, "infoLink": SITE + b.path},
        "saleInfo": {"listPrice": {"amount": b.price, "currencyCode": "EUR"}}})},
        "author year price"),
    "citations": of_books({"status": "ok", "message": {"total-results": TOTAL,
        "items": books(lambda b: {"DOI": f"10.1/{b.id}", "type": "monograph", "title": [b.title],
            "author": [{"given": b.given, "family": b.family, "affiliation": []}],
            "created": {"date-parts": [[2023, 1, 2]]}, "issued": {"date-parts": [[b.year, 3]]},
            "container-title": ["Waters"], "URL": SITE + b.path})}}),
    "discovery": of_books({"resultCount": TOTAL, "status": "OK", "records": books(lambda b: {
        "authors": {"primary": {b.author: {"role": ["aut"]}}, "secondary": [], "corporate": []},
        "formats": ["Book"], "id": str(b.id), "publicationDates": [str(b.year)],
        "subjects": [["Rivers"]], "title": b.title, "urls": []})}, has_links=False),
    "repository": of_books({"_embedded": {"searchResult": {"_embedded": {"objects": books(
        lambda b: {"_links": {"indexableObject": {"href": SITE + b.path}},
        "_embedded": {"indexableObject": {"uuid": f"{UUID}{b.id}", "name": b.title, "metadata": {
            "dc.contributor.author": [{"value": b.author, "language": None, "place": 0}],
            "dc.date.accessioned": [{"value": "2023-01-02T10:00:00Z", "place": 0}],
            "dc.date.issued": [{"value": str(b.year), "place": 0}]}}}})},
        "page": {"size": 4, "totalElements": TOTAL}}}}),
    "sparql": of_books({"head": {"vars": ["book", "title"]}, "results": {"bindings": books(
        lambda b: {"book": {"type": "uri", "value": SITE + b.path},
            "title": {"type": "literal", "xml:lang": "en", "value": b.title},
            "authorName": {"type": "literal", "value": b.author}})}}, "author", total=None),
    "marc_in_json": of_books({"total": TOTAL, "records": books(lambda b: {
        "leader": "00000nam a2200000 a 4500", "fields": [{"001": str(b.id)},
            {"100": {"ind1": "1", "ind2": " ", "subfields": [{"a": b.author}]}},
            {"245": {"ind1": "1", "ind2": "0", "subfields": [{"a": f"{b.title} /"}, {"c": "X."}]}},
            {"260": {"ind1": " ", "ind2": " ", "subfields": [{"c": f"c{b.year}."}]}}]})},
        has_links=False),
    "postings": of_jobs({"total": TOTAL, "jobPostings": jobs(lambda j: {
        "title": j.title, "externalPath": j.path, "locationsText": j.city,
        "postedOn": "Posted Today", "bulletFields": [f"R{j.id}"]}),
        "facets": [{"descriptor": "Type", "values": [{"descriptor": "Full", "count": 9}]}]},
        "location"),
    "bare_postings": of_jobs(jobs(lambda j: {"id": f"{UUID}{j.id}", "text": j.title,
        "categories": {"commitment": "Full-time", "location": j.city, "team": "Field"},
        "descriptionPlain": f"We look for a {j.title} to join our growing team. " * 6,
        "lists": [{"text": "Duties", "content": "<li>Work</li>"}], "createdAt": 1700000000000,
        "applyUrl": f"{SITE}{j.path}/apply", "hostedUrl": SITE + j.path}), "location", total=None),
    "descriptors": of_jobs({"SearchResult": {"SearchResultCount": 4, "SearchResultCountAll": TOTAL,
        "SearchResultItems": jobs(lambda j: {"MatchedObjectId": str(j.id),
            "MatchedObjectDescriptor": {"PositionTitle": j.title, "PositionURI": SITE + j.path,
                "PositionLocation": [{"LocationName": j.city, "CountryCode": "GB"}],
                "OrganizationName": j.company, "JobCategory": [{"Name": "Field"}]}})}}),
    "flat_postings": of_jobs({"count": TOTAL, "positions": jobs(lambda j: {
        "id": j.id, "job_title": j.title, "employer_name": j.company, "employer_logo": "/a.png",
        "job_city": j.city, "job_is_remote": False, "job_url": j.path})}),
    "german_postings": of_jobs({"anzahlErgebnisse": str(TOTAL), "stellenangebote": jobs(lambda j: {
        "beruf": "Ingenieur/in", "titel": j.title, "refnr": f"10000-{j.id}-S",
        "arbeitsort": {"plz": "12345", "ort": j.city}, "arbeitgeber": j.company})},
        has_links=False),
    "minor_units": of_books({"total": TOTAL, "products": books(lambda b: {
        "name": b.title, "permalink": SITE + b.path, "on_sale": False, "sku": f"B{b.id}",
        "prices": {"price": str(round(b.price * 100)), "regular_price": "9900",
            "currency_code": "EUR", "currency_minor_unit": 2}})}, "price"),
    "cent_amounts": of_books({"count": 4, "total": TOTAL, "results": books(lambda b: {
        "name": {"en-GB": b.title}, "author": b.author, "price": {"value": {
            "centAmount": round(b.price * 100), "currencyCode": "EUR", "fractionDigits": 2}}})},
        "author price", has_links=False),
    "storefront": of_books({"data": {"products": {"total_count": TOTAL, "items": books(lambda b: {
        "name": b.title, "sku": f"B{b.id}", "url": b.path, "price_range": {"minimum_price": {
            "final_price": {"value": b.price, "currency": "EUR"}}}})}}}, "price"),
    "data_table": of_books({"draw": 1, "recordsTotal": 900, "recordsFiltered": TOTAL, "data": books(
        lambda b: [f'<a href="{b.path}">{b.title}</a>', b.author, str(b.year)])}, "year"),
    "wrapped_html": of_jobs({"hasJobs": True, "filters": "<div><a href='/f'>Leeds</a></div>",
        "results": f'<section data-total-results="{TOTAL}"><ul>' + _rows(jobs(lambda j: (
            f'<li><a href="{j.path}"><h2>{j.title}</h2></a>'
            f'<span class="job-location">{j.city}</span></li>'))) + "</ul></section>"}, "location"),
    "labelled_items": of_books({"Statistics": {"TotalHits": TOTAL}, "Records": books(lambda b: {
        "PLink": SITE + b.path, "Items": [{"Name": "Title", "Group": "Ti", "Data": b.title},
            {"Name": "Author", "Data": escape(f'<term code="AR">{b.author}</term>')}]})}, "author"),
    "normalised": of_books({"search": {"results": books(lambda b: {"ref": f"S{b.id}"})},
        "entities": {"bibs": {f"S{b.id}": {"id": f"S{b.id}", "brief": {"title": b.title,
            "authors": [b.author], "year": b.year}} for b in BOOKS}}}, total=None, has_links=False),
    "slug": of_jobs(jobs(lambda j: {**plain_job(j), "url": f"job-{j.id}"}), total=None,
        has_links=False),
    "lines": of_jobs("\n".join(map(json.dumps, jobs(plain_job))), total=None),
    "hydra": of_jobs({"hydra:totalItems": TOTAL, "hydra:member": jobs(lambda j: {
        "@id": j.path, "@type": "JobPosting", "title": j.title,
        "hiringOrganization": {"@type": "Organization", "name": j.company},
        "jobLocation": [{"@type": "Place", "address": {"addressLocality": j.city}}]})}),
}

SCRIPT_CASES = {
    "next_data": of_jobs(next_data(state(jobs(plain_job)))),
    "assignment": of_jobs(shell(f"<script>window.__STATE__ = {STATE};start()</script>")),
    "json_parse": of_jobs(shell(f"<script>var s = JSON.parse({json.dumps(STATE)})</script>")),
    "escaped": of_jobs(shell(f'<script>JSON.parse(decodeURIComponent("{quote(STATE)}"))</script>')),
    "string": of_jobs(shell(f"<script>window.__STATE__ = {json.dumps(STATE)};</script>")),
    "attribute": of_jobs(shell(f'<div data-page="{escape(STATE)}"></div>')),
    "hidden_code": of_jobs(shell(f'<code style="display:none"><!--{STATE}--></code>')),
    "literal": of_jobs(shell(f"<script>app.init({{total: {TOTAL}, ok: !0, jobs: [" + _rows(jobs(
        lambda j: f"{{title: '{j.title}', company: '{j.company}', city: '{j.city}', "
        f"url: '{j.path}', x: undefined}},")) + "]});</script>")),
    "stream": of_jobs(shell(_rows([f"<script>self.__next_f.push([1,{json.dumps(part)}])</script>"
        for part in (FLIGHT[:200], FLIGHT[200:])]))),
    "nuxt_2": of_jobs(shell("<script>window.__NUXT__=(function(a,b){return {data:[{total:b,jobs:["
        + ",".join(jobs(lambda j: f'{{title:"{j.title}",company:"{j.company}",city:"{j.city}",'
        f'hot:a,url:"{j.path}"}}')) + f"]}}]}}}}(false,{TOTAL}));</script>")),
    "nuxt_3": of_jobs(shell('<script type="application/json" id="__NUXT_DATA__">'
        f'{json.dumps(_indexed({"data": json.loads(STATE)}, [["Reactive", 1]]))}</script>')),
    "apollo": of_jobs(next_data({"apolloState": {
        "ROOT_QUERY": {'search({"q":"river"})': {
            "total": TOTAL, "results": jobs(lambda j: {"__ref": f"Job:{j.id}"})}},
        **{f"Job:{j.id}": {**plain_job(j), "company": {"__ref": f"Firm:{j.id}"}} for j in JOBS},
        **{f"Firm:{j.id}": {"__typename": "Firm", "name": j.company} for j in JOBS}}})),
    "query_cache": of_jobs(next_data({"dehydratedState": {"mutations": [], "queries": [
        {"queryKey": ["menu"], "state": {"data": MENU}},
        {"queryKey": ["jobs", "river"], "state": {"data": {
            "pages": [{"items": jobs(plain_job), "total": TOTAL}]}}}]}})),
    "entities": of_jobs(next_data({"search": {"ids": [j.id for j in JOBS], "total": TOTAL},
        "entities": {"jobs": {str(j.id): plain_job(j) for j in JOBS}}})),
    "route": of_jobs(next_data({"loaderData": {"routes/jobs": state(jobs(plain_job))}})),
    "sections": of_jobs(next_data({"initialData": {"searchResult": {"title": "Results: river",
        "stacks": [{"title": "Results", "count": TOTAL, "items": jobs(plain_job)}]}}})),
    "island": of_jobs(shell('<astro-island props="' + escape(json.dumps({"total": [0, TOTAL],
        "jobs": [1, jobs(lambda j: [0, {"title": [0, j.title], "company": [0, j.company],
            "url": [0, j.path]}])]})) + '"></astro-island>'), "company"),
    "fetched": of_jobs(shell('<script type="application/json" data-url="/api/jobs">'
        + json.dumps({"status": 200, "headers": {}, "body": STATE}) + "</script>")),
    "item_list": of_books(shell('<script type="application/ld+json">' + json.dumps({
        "@type": "ItemList", "numberOfItems": TOTAL, "itemListElement": books(lambda b: {
            "@type": "ListItem", "item": {"@type": "Book", "name": b.title, "url": b.path,
                "author": [{"@type": "Person", "name": b.author}], "datePublished": f"{b.year}-03",
                "offers": {"@type": "AggregateOffer", "lowPrice": b.price, "highPrice": 99,
                    "priceCurrency": "EUR"}}})}) + "</script>"), "author year price"),
}

XML_CASES = {
    "sru_marc": of_books(_sru(lambda b: '<record xmlns="http://www.loc.gov/MARC21/slim">'
        + _field("100", a=f"{b.author},", d="1950-") + _field("245", a=f"{b.title} /", c="X.")
        + _field("260", c=f"c{b.year}.") + _field("856", u=SITE + b.path) + "</record>")),
    "sru_unimarc": of_books(_sru(lambda b: "<record>" + _field("200", a=b.title)
        + _field("210", d=b.year) + _field("700", a=b.author) + "</record>"), has_links=False),
    "sru_dublin_core": of_books(_sru(lambda b: f"<dc {DC}><dc:title>{b.title}</dc:title>"
        f"<dc:creator>{b.author}</dc:creator><dc:date>{b.year}</dc:date>"
        f"<dc:identifier>{SITE}{b.path}</dc:identifier></dc>")),
    "sru_mods": of_books(_sru(lambda b: f"<mods><titleInfo><title>{b.title}</title></titleInfo>"
        f'<name><namePart>{b.author}</namePart><namePart type="date">1950-</namePart></name>'
        f"<originInfo><dateIssued>{b.year}</dateIssued></originInfo></mods>"), has_links=False),
    "opds": of_books(f'<feed xmlns="http://www.w3.org/2005/Atom" {DC} {SEARCH} xml:base="/r/">'
        f"<os:totalResults>{TOTAL}</os:totalResults>" + _rows(books(lambda b: (
            f"<entry><title>{b.title}</title><id>urn:uuid:{UUID}{b.id}</id>"
            f"<updated>2023-01-02T10:00:00Z</updated><author><name>{b.author}</name></author>"
            f'<dc:issued>{b.year}</dc:issued><link rel="http://opds-spec.org/image" href="c.png"/>'
            f'<link rel="alternate" href="{b.id}"/></entry>'))) + "</feed>"),
    "rdf": of_books('<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns="http://purl.org/rss/1.0/" {DC} {SEARCH}><channel><os:totalResults>{TOTAL}'
        "</os:totalResults></channel>" + _rows(books(lambda b: (
            f'<item rdf:about="{SITE}{b.path}"><dc:title>{b.title}</dc:title><dc:creator>'
            f"{b.author}</dc:creator><dc:date>{b.year}</dc:date></item>"))) + "</rdf:RDF>"),
    "rss": of_jobs('<?xml version="1.0"?><!DOCTYPE rss PUBLIC "-//N//DTD RSS 0.91//EN" "rss.dtd">'
        '<rss xmlns:job="urn:job"><channel>' + _rows(jobs(lambda j: (
            f"<item><title>{j.title}</title><guid>{SITE}{j.path}</guid><job:company>{j.company}"
            f"</job:company><job:location>{j.city}</job:location></item>"))) + "</channel></rss>",
        total=None),
    "job_feed": of_jobs('<?xml version="1.0"?><source><publisher>X</publisher>' + _rows(jobs(
        lambda j: f"<job><title><![CDATA[{j.title}]]></title><url>{SITE}{j.path}</url><company>"
        f"{j.company}</company><city>{j.city}</city></job>")) + "</source>", total=None),
    "solr_xml": of_books(f'<response><result name="response" numFound="{TOTAL}" start="0">'
        + _rows(books(lambda b: f'<doc><str name="title">{b.title}</str><arr name="author"><str>'
        f'{b.author}</str></arr><int name="year">{b.year}</int></doc>')) + "</result></response>",
        has_links=False),
}

_TEXT = "Our thoughts on the river and what it means for the town, as told at the last meeting."
SITE_SEARCHES = {
    "posts": json.dumps(books(lambda b: {"id": b.id, "date": "2023-01-02T10:00:00", "slug": "a-b",
        "status": "publish", "type": "post", "link": f"{SITE}/2023/01/{b.id}/", "author": 3,
        "title": {"rendered": b.title}, "excerpt": {"rendered": f"<p>{_TEXT}</p>"},
        "featured_media": 0, "comment_status": "open", "sticky": False, "categories": [1]})),
    "wiki": json.dumps({"query": {"searchinfo": {"totalhits": TOTAL}, "search": books(lambda b: {
        "ns": 0, "title": b.title, "pageid": b.id, "size": 5120, "wordcount": 800,
        "snippet": _TEXT, "timestamp": "2023-01-02T10:00:00Z"})}}),
    "manual": json.dumps({"count": TOTAL, "results": books(lambda b: {"title": b.title,
        "path": f"/en/latest/{b.id}.html", "score": 1.5, "section": "Guide", "summary": _TEXT})}),
    "help_centre": json.dumps({"count": TOTAL, "results": books(lambda b: {"id": b.id,
        "html_url": f"{SITE}/hc/articles/{b.id}", "author_id": 5, "draft": False, "vote_sum": 2,
        "position": 0, "updated_at": "2023-01-02T10:00:00Z", "title": b.title, "locale": "en-us",
        "body": f"<p>{_TEXT}</p>", "result_type": "article"})}),
    "blog_feed": f"<rss {DC}><channel>" + _rows(books(lambda b: f"<item><title>{b.title}</title>"
        f"<link>{SITE}/p{b.id}/</link><dc:creator>{b.author}</dc:creator><category>News</category>"
        f"<pubDate>Mon, 02 Jan 2023 10:00:00 +0000</pubDate><description>{_TEXT}</description>"
        "</item>")) + "</channel></rss>",
}

WITHOUT_HITS = {
    "solr": '{"response": {"numFound": 0, "docs": []}, "spellcheck": {"suggestions": []}}',
    "graphql": '{"data": {"search": {"edges": [], "pageInfo": {"hasNextPage": false}}}}',
    "hal": '{"_links": {"self": {"href": "/b"}}, "page": {"size": 20, "totalElements": 0}}',
    "list": "[]",
    "null_list": '{"status": "ok", "results": null, "total": 0}',
    "suggested": json.dumps({"total": 0, "jobs": [], "recommended": jobs(plain_job)}),
    "echo": '{"queries": {"request": [{"title": "Search: river"}]}, "info": {"totalResults": "0"}}',
    "script_suggested": next_data({**state([], 0), "q": "river", "carousel": {"total": 4,
        "products": books(lambda b: {"title": f"Mug by {b.author}", "price": b.price})}}),
    "sru": "<searchRetrieveResponse><numberOfRecords>0</numberOfRecords></searchRetrieveResponse>",
    "feed": "<rss><channel><title>Search</title></channel></rss>",
    "script": next_data({**state([], 0), "query": "river"}),
}

UNREADABLE = {
    "empty": "",
    "blank": " \n",
    "cut_json": STATE[:150],
    "cut_feed": "<rss><channel><title>Sea",
    "unknown_shape": '{"a": {"b": 3}, "token": "x1"}',
    "only_ids": f'{{"count": {TOTAL}, "ids": [1, 2, 3]}}',
    "refused": '{"code": 400, "message": "Bad query", "results": []}',
    "diagnostic": "<searchRetrieveResponse><numberOfRecords>0</numberOfRecords><diagnostics>"
        "<diagnostic>Unknown index</diagnostic></diagnostics></searchRetrieveResponse>",
    "state_before_fetching": next_data(state([], 0)),
    "pdf": "%PDF-1.7\n1 0 obj",
    "text": "id;x\n1;2\n",
}
# fmt: on
