import json
import marshal
import operator
from dataclasses import replace

import pytest

from formhunter.page import Page
from formhunter.results import judge_probes, record_pages_wanted, surface_sample
from formhunter.results.probe_set import compare
from formhunter.results.reading import read_probe, refine
from formhunter.results.reasons import Reason, Verdict
from formhunter.topics import bundled_topics
from tests.results.sites import (
    HOME,
    NONSENSE,
    document,
    listing,
    probe_set_of,
    probes_of,
    rows,
    table,
)

CARD = (
    '<div class="card"><a href="/p/{slug}"><img src="/{id}.jpg"></a><h3><a href="/p/{slug}">'
    "{title}</a></h3><span>by {author}</span> <span>Paperback novel</span> <span>${small}.99</span>"
    "<button>Add to cart</button></div>"
)
BARE = '<li><a href="/x/{id}">{title}</a></li>'
SNIPPET = '<div><h3><a href="{link}">{{title}}</a></h3>{extra}<p>... {{prose}} ...</p></div>'
JSON_HIT = (
    '{{"title": "{title}", "url": "https://{domain}/", "content": "{prose}", "from": "web"}},'
)
FEED_ITEM = (
    "<item><title>{title}</title><link>/{slug}</link><guid>{id}</guid>"
    "<pubDate>3 May {year}</pubDate><description>{prose}</description></item>"
)
SHOP = listing(CARD)
BARE_LIST = listing(BARE, "<ul>{}</ul>")


def snippets(link, extra="", **options):
    return listing(SNIPPET.format(link=link, extra=extra), **options)


DATABASES = {
    "book shop": (SHOP, "Book"),
    "library catalogue": (
        listing(
            '<div><a href="/Record/{id}">{title}</a><div>Author: {author}</div><div>Publisher: '
            "Faber, {year}</div><div>Call number: PR{id}</div><span>On shelf</span></div>"
        ),
        "Book",
    ),
    "job board linking to employers": (
        listing(
            '<div class="job"><h2><a href="https://{domain}/careers/{id}">{title} Engineer</a></h2>'
            '<span class="company">{author} Ltd</span> <span class="location">{town}</span> '
            "<span>Full-time</span> <span>${small}0,000 a year</span><p>{prose}…</p></div>"
        ),
        "Job",
    ),
    "job board of snippets": (
        snippets("/view/{id}", '<b class="company">{author}</b> <i class="location">{town}</i>'),
        None,
    ),
    "directory with a column of web sites": (
        table(
            ["Name", "Contact", "Members", "Site"],
            ['<a href="https://{domain}/">{title}</a>', "{author}", "{small}", "www.{domain}"],
        ),
        None,
    ),
    "bug tracker": (
        table(
            ["ID", "Component", "Assignee", "Status", "Summary"],
            ["{id}", "Core", "{author}", "NEW", '<a href="/show.cgi?id={id}">{title} fails</a>'],
        ),
        None,
    ),
    "tracker of cards": (
        listing(
            '<div><a href="/team/tool/issues/{id}">{title} fails</a><div><a href="/team/tool/'
            'issues/{id}">#{id}</a> opened {small} days ago by <a href="/u{id}">{author}</a></div>'
            "</div>"
        ),
        None,
    ),
    "tracker of snippets": (
        listing(
            '<div><a href="/t/{id}">#{id}: {title}</a> <i>open</i><p>... {prose} ...</p></div>'
        ),
        None,
    ),
    "hotels to book": (
        listing(
            '<div><h3><a href="/book/{id}">{title} Inn</a></h3><span>{town}</span> '
            "<span>${small}0 a night</span></div>"
        ),
        None,
    ),
    "shop with snippets": (snippets("/{slug}.html", "<span>€{small},50</span>"), None),
    "package index": (
        listing(
            '<div><h3><a href="/package/{slug}">{slug}</a></h3><span>1.{small}.0</span> '
            "<time>May {small}, {year}</time><p>Tools for {title}</p></div>"
        ),
        None,
    ),
}
SITE_SEARCHES = {
    "blog about books": listing(
        '<article class="post"><img src="/{id}.jpg"><h2><a href="/{year}/05/{slug}/">Review: '
        "{title}</a></h2><time>May {small}, {year}</time> <span>by {author}</span><p>This novel, "
        "out in paperback at $12.99, is one where {prose} […]</p></article>"
    ),
    "blog of titles and dates": listing(
        '<article class="post"><h2><a href="/?p={id}">{title}</a></h2>'
        "<time>May {small}, {year}</time></article>"
    ),
    "blog of whole paragraphs": listing(
        '<div><h2><a href="/{slug}/">{title}</a></h2><p>{prose}.</p><div>Author: {author}</div>'
        "<div>Category: Books</div><div>Tags: novels</div></div>"
    ),
    "wiki": snippets("/w/{slug}", "<div>{small} KB (815 words) - 3 May {year}</div>"),
    "wiki of titles": listing(
        '<li><a href="/{slug}">{title}</a> <span>{small}k - rev: 2 - last modified: {year}-05-01'
        "</span></li>",
        "<ol>{}</ol>",
    ),
    "feed of posts": lambda q: f"<rss>{rows(FEED_ITEM, q, 7 * (q != NONSENSE))}</rss>",
    "documentation": snippets("/en/stable/{slug}.html"),
    "indexer": snippets("/{id}.html", "<cite>https://www.example.org/{id}.html</cite>"),
    "forum of threads": table(
        ["Topic", "Forum", "Replies", "Views", "Last post"],
        ['<a href="/viewtopic.php?id={id}">{title}</a>', "Chat", "{small}", "{id}", "by {author}"],
    ),
    "forum of posts": listing(
        '<div class="search post"><dl><dt>by {author}</dt><dd>Forum: <a href="/f1">Chat</a></dd>'
        "<dd>Replies: {small}</dd><dd>Views: {id}</dd></dl><h3><a href='/viewtopic.php?p={id}'>"
        "Re: {title}</a></h3><div>{prose}</div></div>"
    ),
    "list of accounts": table(
        ["Name", "Group", "Edits", "Joined"],
        ['<a href="/people/{id}">{title}</a>', "editors", "{small}", "3 May {year}"],
        title="User list",
    ),
}
ENGINES = {
    "direct links": snippets("https://{domain}/{slug}"),
    "JSON": lambda q: f'{{"results": [{"" if q == NONSENSE else rows(JSON_HIT, q)[:-1]}]}}',
    "redirects": snippets("/out?u=https%3A%2F%2F{domain}%2F{slug}"),
    "opaque redirects": snippets("/click/{id}", "<cite>{domain} › {slug}</cite>"),
}


@pytest.mark.parametrize("name", DATABASES)
def test_database(name):
    site, topic = DATABASES[name]
    finding = judge_probes(probe_set_of(site))
    assert (finding.verdict, finding.topic) == ("deep_web", topic), finding.evidence["signals"]


@pytest.mark.parametrize("name", SITE_SEARCHES)
def test_site_search(name):
    finding = judge_probes(probe_set_of(SITE_SEARCHES[name]))
    assert (finding.verdict, finding.topic) == ("site_search", None), finding.evidence["signals"]


@pytest.mark.parametrize("name", ENGINES)
def test_search_engine(name):
    assert judge_probes(probe_set_of(ENGINES[name])).verdict == "search_engine"


def always(html, status=200, path=None):
    return lambda query: (html, status, path)


BESTSELLERS = f"<h2>Bestsellers</h2><div>{rows(CARD, 'ocean')}</div>"
LOGIN = "<h1>Sign in</h1><form><input name=user><input type=password name=pw></form>"
UNPROVEN = [
    (always("Gone", 404), "broken", "not_found"),
    (always("Gone", 410), "broken", "not_found"),
    (always("Oops", 500), "broken", "server_error"),
    (always(document("<h1>Page not found</h1>")), "broken", "error_page"),
    (always("Back soon", 503), "unverified", "unavailable"),
    (always("Forbidden", 403), "unverified", "blocked"),
    (always("Slow down", 429), "unverified", "blocked"),
    (always("Bad token", 400), "unverified", "query_rejected"),
    (always(document("<div class=g-recaptcha></div>")), "unverified", "blocked"),
    (always(document(LOGIN), 200, "/login"), "unverified", "login_required"),
    (always("<div id=app></div><script src=/a.js></script>"), "unverified", "needs_browser"),
    (always(document(f"<p>No results found.</p>{BESTSELLERS}")), "unverified", "no_results"),
    (always(document("<table><tr><th>ID<th>Title</table>")), "unverified", "no_results"),
    (always(document(BESTSELLERS)), "not_search", "ignores_query"),
    (lambda q: SHOP(q) if q == NONSENSE else ("Oops", 500, None), "unverified", "query_failed"),
]


@pytest.mark.parametrize(("site", "verdict", "reason"), UNPROVEN)
def test_no_search_results(site, verdict, reason):
    probe_set = probe_set_of(site)
    finding = judge_probes(probe_set)
    assert (finding.verdict, finding.reason) == (verdict, reason)
    assert record_pages_wanted(probe_set, judge_probes(probe_set)) == []


def test_one_server_error_is_not_a_dead_form():
    probe_set = probe_set_of(always("Oops", 500), ["river"], control=False)
    assert judge_probes(probe_set).verdict == "unverified"


def test_one_failed_probe_does_not_undo_the_others():
    probe_set = probe_set_of(lambda q: ("Oops", 500, None) if q == "garden" else SHOP(q))
    assert judge_probes(probe_set).verdict == "deep_web"


def test_recommendations_in_place_of_hits_are_not_results():
    probe_set = probe_set_of(lambda q: SHOP(q) if q == "river" else document(BESTSELLERS))
    assert [probe.answer.query for probe in probe_set.fruitful] == ["river"]
    assert judge_probes(probe_set).verdict == "deep_web"


@pytest.mark.parametrize("queries", [("river", "ocean"), ("ocean", "song", "keeper")])
def test_a_fixed_list_is_no_search_for_having_the_query_s_word(queries):
    assert (
        judge_probes(probe_set_of(always(document(BESTSELLERS)), queries)).verdict == "not_search"
    )


def test_a_list_that_rotates_proves_nothing():
    shown = {"river": "ocean", "garden": "desert", "winter": "island", NONSENSE: "forest"}
    finding = judge_probes(probe_set_of(lambda q: document(f"<div>{rows(CARD, shown[q])}</div>")))
    assert finding.verdict == "unverified"


def test_a_stop_word_may_match_everything():
    probe_set = probe_set_of(lambda q: SHOP("ocean" if q == "of" else q), ["of", "river"])
    assert judge_probes(probe_set).verdict == "deep_web"


@pytest.mark.parametrize(
    ("shown", "verdict"), [(("river", "garden"), "deep_web"), (("river", "river"), "not_search")]
)
def test_selects_only(shown, verdict):
    by_option = dict(zip(["Fiction", "Poetry"], shown, strict=True))
    probe_set = probe_set_of(lambda q: SHOP(by_option[q]), list(by_option), control=False)
    assert judge_probes(probe_set).verdict == verdict


SHEET = (
    "<h1>{title}</h1><dl><dt>Author<dd>{author}<dt>Publisher<dd>Faber<dt>ISBN<dd>9780306406157</dl>"
)
ESSAY = "<h1>{title}</h1>" + "<p>{prose}.</p>" * 12
TICKET = "<h1>{title}</h1><p>Last modified: {year}</p>" + "".join(
    f"<div>{label}: none</div>"
    for label in ("Status", "Severity", "Priority", "Component", "Resolution", "Version")
)
OWN_PAGES = [(SHEET, "deep_web"), (TICKET, "deep_web"), (ESSAY, "site_search")]


@pytest.mark.parametrize(("template", "verdict"), OWN_PAGES)
def test_single_hits_that_redirect(template, verdict):
    def site(query):
        if query == NONSENSE:
            return SHOP(query)
        return document(rows(template, query, 1), "Example"), 200, f"/x/{ord(query[0])}"

    assert judge_probes(probe_set_of(site)).verdict == verdict


@pytest.mark.parametrize(("template", "verdict"), OWN_PAGES)
def test_own_pages_settle_bare_links(template, verdict):
    probe_set = probe_set_of(BARE_LIST)
    wanted = record_pages_wanted(probe_set, judge_probes(probe_set))
    assert len(wanted) == 2
    assert all(url.startswith(f"{HOME}/x/") for url in wanted)
    pages = [Page(url, document(rows(template, "river", 1))) for url in wanted]
    assert judge_probes(replace(probe_set, record_pages=pages)).verdict == verdict


def test_comparing_does_not_score_unchanged_records_again():
    probes = probes_of(SHOP, control=False)
    for probe, compared in zip(probes, compare(probes, bundled_topics()), strict=True):
        assert compared.compared_with
        assert compared.features
        assert compared.features is probe.features


def test_records_are_found_again_only_if_later_responses_can_change_them():
    probes = probes_of(SHOP, control=False)
    first, second = (probe.answer for probe in probes[:2])
    control = probes_of(SHOP)[-1].answer
    read = read_probe(first, [control.page])
    assert refine(read, [control.page, second.page], ()).result_page is read.result_page
    twin = Page(f"{HOME}/twin", first.page.text)
    assert refine(read, [twin], ()).result_page is not read.result_page


def test_later_responses_correct_a_probe_that_took_the_template_for_records():
    fixed = f"<p>Results for river</p><div class=results>{rows(CARD, 'ocean') * 2}</div>"
    probes = probes_of(always(document(fixed)))
    assert probes[0].result_page.records
    assert not compare(probes, bundled_topics())[0].result_page.records


def test_probes_that_were_compared_are_not_compared_again():
    probes = probe_set_of(SHOP).probes
    assert all(map(operator.is_, compare(probes, bundled_topics()), probes))


def test_a_finding_can_go_into_any_feed_format():
    finding = judge_probes(probe_set_of(SHOP))
    assert (finding.verdict, finding.reason) == (Verdict.DEEP_WEB, Reason.STRUCTURED_RECORDS)
    row = [finding.verdict, finding.reason, finding.evidence]
    assert marshal.loads(marshal.dumps(row)) == row


def test_a_wall_in_place_of_a_record_page_counts_for_nothing():
    wall = Page(HOME, document(f"{LOGIN}{rows('<p>{prose}</p>', 'river', 2)}"))
    finding = judge_probes(probe_set_of(BARE_LIST, record_pages=[wall]))
    assert "record_pages" not in finding.evidence["signals"]


@pytest.mark.parametrize("site", [SHOP, SITE_SEARCHES["wiki"], ENGINES["redirects"]])
def test_a_settled_verdict_costs_no_more_requests(site):
    probe_set = probe_set_of(site)
    assert record_pages_wanted(probe_set, judge_probes(probe_set)) == []


def test_the_surface_index_is_evidence_but_does_not_overrule_prices():
    probe_set = probe_set_of(SHOP)
    for surface, holds in [(None, None), (set(), True), (set(surface_sample(probe_set)), False)]:
        finding = judge_probes(replace(probe_set, surface=surface))
        assert finding.evidence["rules"]["5_not_in_surface_index"]["holds"] is holds
        assert finding.verdict == "deep_web"


def test_evidence_is_json_without_session_tokens():
    token = "0123456789abcdef0123456789abcdef"
    link = f"{{slug}};jsessionid={token}"
    probe_set = probe_set_of(
        listing(CARD.replace("{slug}", link).replace("{title}", f"{HOME}/{link}"))
    )
    evidence = judge_probes(probe_set).evidence
    assert json.loads(json.dumps(evidence)) == evidence
    assert token not in json.dumps([evidence, surface_sample(probe_set)])
    assert len(evidence["rules"]) == 5
    assert [(probe["kind"], len(probe["titles"])) for probe in evidence["probes"]] == [
        *[("database", 3)] * 3,
        ("no_results", 0),
    ]
