"""Sites whose own search lies behind a link such as "Careers", beside a site-wide box."""

from dataclasses import replace
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.crawl.link_rating import rate
from formhunter.page.links import Link
from tests.crawl.test_javascript import needs_chromium
from tests.running import crawl
from tests.sites import catalogue, links, paths, search_form, site

ROLES = ("Manager", "Engineer", "Assistant", "Teacher", "Nurse", "Sales Agent")
FIRMS = ("Alder Ltd", "Birch Ltd", "Cedar Inc", "Dogwood Ltd", "Elm Inc")
TOWNS = ("Leeds", "Bristol", "Glasgow", "Cardiff", "Belfast")
JOBS = [
    (f"{level} {role}", FIRMS[(a + b) % 5], TOWNS[(2 * a + b) % 5], f"£{31 + a + 3 * b},000")
    for a, role in enumerate(ROLES)
    for b, level in enumerate(("Junior", "Senior", "Lead", "Trainee", "Deputy"))
]
BOX = search_form("/site")
FIELDS = (
    '<label>Keywords <input name="q" value="{}"></label>'
    '<label>Location <input name="place"></label><button>Search jobs</button>'
)
JOB_FORM = f'<form action="/found">{FIELDS.format("")}</form>'
FILL = """<script>const form = document.querySelector(".filters");
const fill = async () => document.querySelector("ul.offers").innerHTML =
  await (await fetch("/rows?q=" + encodeURIComponent(form.q.value))).text();
form.onsubmit = event => { event.preventDefault(); fill(); }; fill();</script>"""


def matching(request):
    words = request.query.get("q", "").lower()
    return [(n, *job) for n, job in enumerate(JOBS) if words in job[0].lower()]


def posts(request):
    found = matching(request)
    return f"<p>{len(found)} results</p>" + "".join(
        f'<article><h2><a href="/job/{n}">{title}</a></h2><p>Salary: {pay}</p>'
        "<p>Full time job. Apply now.</p></article>"
        for n, title, _, _, pay in found
    )


def rows(request):
    items = (
        f'<li><a href="/job/{n}">{title}</a> <span class="company">{firm}</span> '
        f'<span class="location">{town}</span> <span class="salary">{pay}</span> Full time</li>'
        for n, title, firm, town, pay in matching(request)
    )
    return "".join(items) or "<li>No jobs found.</li>"


def listing(request):
    return f"<h1>Jobs</h1><p>{len(matching(request))} jobs found</p><ul>{rows(request)}</ul>"


def shell(request):
    fields = FIELDS.format(escape(request.query.get("q", "")))
    prose = "<p>We are a friendly employer, and welcome people from every walk of life.</p>" * 6
    return (
        f'<main><article class="page"><h1>Jobs</h1>{prose}<form class="filters">{fields}</form>'
        '<noscript>Włącz JavaScript w przeglądarce.</noscript><ul class="offers"></ul>'
        f"</article></main>{FILL}"
    )


def town_hall(link, pages, box=BOX):
    others = links(*((f"/find/{each}", f"Find a {each}") for each in ("park", "bin", "bus", "vet")))
    home = f"{box}{others}<footer>{links(link)}</footer>"
    known = {"/": home, "/site": posts, "/found": listing, "/rows": rows, "/robots.txt": ""}
    return site({**known, "*": "Nothing here", **pages})


def sources(result):
    lines = (line for line in result.lines if line["verdict"] == "deep_web")
    return [line["action"].rpartition("/")[2] for line in lines]


@pytest.mark.parametrize(
    ("spider", "caption"),
    [("forms", "Jobs"), ("job_forms", "Work with us"), ("forms", "採用情報")],
)
@ensureDeferred
async def test_a_site_wide_box_does_not_end_the_visit(serve, spider, caption):
    pages = {"/a": links(("/b", "See our open roles")), "/b": JOB_FORM}
    result = await crawl(serve(town_hall(("/a", caption), pages)), spider=spider, browser="never")
    assert sources(result) == ["site", "found"]


@ensureDeferred
async def test_nor_does_one_that_is_first_met_in_the_header_of_a_section(serve):
    section = f"<header>{BOX}</header>{links(('/open', 'Open positions'))}"
    server = serve(town_hall(("/jobs", "Jobs"), {"/jobs": section, "/open": JOB_FORM}, box=""))
    assert sources(await crawl(server, spider="forms")) == ["site", "found"]


@ensureDeferred
async def test_nor_does_a_box_with_a_choice_of_department(serve):
    choice = '<select name="in"><option value="">All departments<option>Parks<option>Roads</select>'
    box = BOX.replace("</form>", f"{choice}</form>")
    server = serve(town_hall(("/b", "Jobs"), {"/b": JOB_FORM}, box))
    assert sources(await crawl(server, spider="forms", browser="never")) == ["site", "found"]


@pytest.mark.parametrize("attribute", ["src", "data-src"])
@ensureDeferred
async def test_a_board_in_another_hosts_frame_is_found_after_the_box(serve, attribute):
    board = serve(site({"/": JOB_FORM, "/found": listing}))
    pages = {"/careers": f'<iframe {attribute}="{board.url}/"></iframe>'}
    result = await crawl(serve(town_hall("/careers", pages)), spider="forms", browser="never")
    assert sources(result) == ["site", "found"]


@ensureDeferred
async def test_a_form_with_fields_ends_the_visit(serve):
    server = serve(site({"/": JOB_FORM + links(("/more", "Jobs")), "/found": listing}))
    assert sources(await crawl(server, spider="job_forms")) == ["found"]
    assert "/more" not in paths(server)


@ensureDeferred
async def test_a_box_over_full_records_is_worth_two_more_pages(serve):
    shelves = [(f"/{each}", "Books") for each in "abcd"]
    server = serve(catalogue({"/": search_form() + links(*shelves), "*": "", "/robots.txt": ""}))
    await crawl(server)
    assert len(set(paths(server)) & set(dict(shelves))) == 2


def test_a_subdomain_names_its_section():
    home = "https://www.example.org/"
    assert rate(Link("https://careers.example.org/", "Come aboard"), None, home).is_entrance
    assert not rate(Link("https://status.example.org/", "Come aboard"), None, home).is_entrance


@ensureDeferred
async def test_a_page_that_a_script_fills_is_no_record(serve):
    line = (await crawl(serve(site({"/": shell})), spider="job_forms", browser="never")).only()
    assert (line["verdict"], line["reason"]) == ("unverified", "needs_browser")


@ensureDeferred
async def test_a_page_that_only_echoes_the_query_is_no_source(serve):
    def echo(request):
        page = shell(replace(request, query={})).replace(FILL, "")
        return f"{page}<p>You asked for {escape(request.query.get('q', ''))}</p>"

    assert not sources(await crawl(serve(site({"/": echo})), spider="job_forms", browser="never"))


@needs_chromium
@ensureDeferred
async def test_a_site_wide_box_does_not_keep_the_browser_from_the_jobs_page(serve):
    result = await crawl(serve(town_hall("/jobs", {"/jobs": shell})), spider="job_forms")
    assert sources(result) == ["site", "jobs"]


@needs_chromium
@pytest.mark.parametrize(("tag", "is_rendered"), [("main", True), ("header", False)])
@ensureDeferred
async def test_the_jobs_page_is_rendered_for_a_sign_of_its_own(serve, tag, is_rendered):
    prose = "<p>We are a friendly employer, and welcome people from every walk of life.</p>" * 9
    script = f"<script>document.getElementById('app').innerHTML = `{JOB_FORM}`</script>"
    page = f'<{tag}><div id="app"></div></{tag}>{prose}{script}'
    result = await crawl(serve(town_hall("/jobs", {"/jobs": page})), spider="job_forms")
    assert sources(result) == ["site", "found"][: 1 + is_rendered]
