"""Searches of sources that treat their fields in odd ways, each crawled and asked on loopback."""

import resource
import threading
from html import escape
from urllib.parse import urlencode

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.recipes import Recipe
from tests.commands.test_search import last, store, with_searcher
from tests.running import crawl, formhunter, json_lines
from tests.sites import catalogue, site

TRADES = ["Nurse", "Engineer", "Manager", "Teacher"]
TOWNS = ["York", "New York", "Bath", "Port Talbot", "Derby"]
FIRMS = ["Quill Press", "Amber Mills", "North Ferry"]
JOBS = [
    {
        "title": f"{TRADES[n % 4]} grade {n}",
        "company": FIRMS[n % 3],
        "town": TOWNS[n % 5],
        "low": 20_000 + 1000 * (n * 7 % 30),
        "high": 26_000 + 1000 * (n * 7 % 30 + n % 9),
        "is_local": n % 7 > 1,
    }
    for n in range(60)
]
COLUMNS = {"Company": "{company}", "Location": "{town}", "Salary": "{pay} a year"}


def pay(job):
    if job["low"] and job["high"]:
        return f"${job['low']:,} - ${job['high']:,}"
    return f"From ${job['low']:,}" if job["low"] else f"Up to ${job['high']:,}"


def box(label):
    return f'<label>{label} <input name="x"></label>'


def choice(name, label, options):
    items = "".join(f"<option>{each}</option>" for each in options)
    return f'<label>{label} <select name="{name}">{items}</select></label>'


def board(
    controls="", keeps=lambda job, sent: True, *, hides=(), lists_all=True, method="get", jobs=JOBS
):
    held = jobs
    form = (
        f'<form action="/search" method="{method}" role="search"><input name="q" type="search" '
        f'placeholder="Keywords">{controls}<button>Search jobs</button></form>'
    )
    columns = {head: cell for head, cell in COLUMNS.items() if head not in hides}

    def results(request):
        sent = {**request.query, **request.form}
        asked, start = sent.get("q", "").lower(), int(sent.get("start", 0))
        jobs = [j for j in held if asked in f"{j['title']} {j['company']}".lower()]
        jobs = [j for j in jobs if keeps(j, sent) and (asked or lists_all)]
        if not jobs:
            return f"{form}<p>No jobs found.</p>"
        rows = "".join(
            f'<tr><td><a href="/job/{held.index(job)}">{job["title"]}</a></td>'
            + "".join(f"<td>{cell.format(**job, pay=pay(job))}</td>" for cell in columns.values())
            for job in jobs[start : start + 8]
        )
        head = "".join(f"<th>{each}</th>" for each in ("Job title", *columns))
        more = escape(urlencode({**sent, "start": start + 8}))
        more = f'<a rel="next" href="/search?{more}">Next</a>' * (start + 8 < len(jobs))
        return f"{form}<p>{len(jobs)} jobs found</p><table><tr>{head}</tr>{rows}</table>{more}"

    return site({"/": f"<h1>Job vacancies</h1>{form}", "/search": results})


def by_x(test):
    return lambda job, sent: not sent.get("x") or test(job, sent["x"].lower())


def by_pay(test):
    return lambda job, sent: not sent.get("x", "").isdecimal() or test(job, int(sent["x"]))


def by_operator(job, sent):
    asked, town = sent.get("x", "").lower(), job["town"].lower()
    return not asked or (asked in town if sent.get("op") == "~" else asked == town)


async def searched(server, *questions, limit=500):
    """The result of each (words, fields), and the effects that the recipe then holds."""
    await crawl(server, spider="forms", topic="Job", browser="never")
    results = []

    async def work(searcher):
        for words, fields in questions:
            options = {"topic": "Job", "sources": (), "limit": limit, "deadline": 100}
            results.append(await searcher.search_to_end(words, fields=fields, **options))

    await with_searcher(work)
    with Catalog("output/catalog.db") as catalog:
        (source,) = catalog.sources()
    return *results, [each.effect for each in Recipe.from_json(source.recipe).filters]


def titles(result):
    return sorted(hit.title for hit in result.hits)


def having(test):
    return sorted(job["title"] for job in JOBS if test(job))


FITS = {
    "location=York": lambda job: "York" in job["town"],
    "company=Mills Amber": lambda job: job["company"] == "Amber Mills",
    "salary=45000..": lambda job: job["high"] >= 45_000,
    "salary=..25000": lambda job: job["low"] <= 25_000,
}
PLACE, FROM, TO = box("Location"), box("Minimum salary"), box("Maximum salary")


@pytest.mark.parametrize(
    ("app", "field", "effects"),
    [
        (board(PLACE, by_x(lambda j, x: x in j["town"].lower())), "location=York", ["contains"]),
        (
            board(PLACE, by_x(lambda j, x: x == j["town"].lower())),
            "location=York",
            ["exact", "loses"],
        ),
        (board(PLACE), "location=York", ["ignored", "loses"]),
        (board(choice("op", "", "=~") + PLACE, by_operator), "location=York", ["contains"]),
        (board(), "company=Mills Amber", ["contains"]),
        (board(FROM, by_pay(lambda j, x: j["high"] >= x)), "salary=45000..", ["overlap"]),
        (board(FROM, by_pay(lambda j, x: j["high"] > x)), "salary=45000..", ["beyond"]),
        (board(FROM, by_pay(lambda j, x: j["low"] >= x)), "salary=45000..", ["lower_end"]),
        (board(TO, by_pay(lambda j, x: j["high"] <= x)), "salary=..25000", ["upper_end"]),
        (
            board(PLACE, by_x(lambda j, x: x in j["town"].lower()), hides=["Location"]),
            "location=York",
            ["applied"],
        ),
    ],
)
@ensureDeferred
async def test_every_hit_is_found_and_checked(serve, app, field, effects):
    result, learned = await searched(serve(app), ("", dict([field.split("=")])))
    assert learned == effects
    assert titles(result) == having(FITS[field])
    assert result.is_exhaustive
    assert not any(hit.unchecked for hit in result.hits)


@pytest.mark.parametrize(
    ("end", "control", "keeps", "wanted", "effect"),
    [
        ("high", FROM, lambda job, x: (job["high"] or 0) >= x, "45000..", "loses"),
        ("high", FROM, lambda job, x: (job["high"] or job["low"]) >= x, "45000..", "loses"),
        ("high", FROM, lambda job, x: (job["high"] or x) >= x, "45000..", "overlap"),
        ("low", TO, lambda job, x: (job["low"] or job["high"]) <= x, "..25000", "loses"),
    ],
)
@ensureDeferred
async def test_open_spans_are_not_lost_to_a_bound(serve, end, control, keeps, wanted, effect):
    jobs = [{**job, end: None} if n % 11 == 10 else job for n, job in enumerate(JOBS)]
    server = serve(board(control, by_pay(keeps), jobs=jobs))
    result, learned = await searched(server, ("", {"salary": wanted}))
    fitting = (job for job in jobs if job[end] is None or FITS[f"salary={wanted}"](job))
    assert titles(result) == sorted(job["title"] for job in fitting)
    assert (learned, result.is_exhaustive) == ([effect], True)


@ensureDeferred
async def test_a_blank_query_that_lacks_a_found_record_lists_not_all(serve):
    rich = {**JOBS[0], "title": "Diver", "company": "Deep Sea", "low": 90_000, "high": 99_000}

    def keeps(job, sent):
        return job["low"] >= int(sent["x"]) if sent.get("x", "").isdecimal() else job is not rich

    server = serve(board(FROM, keeps, jobs=[*JOBS, rich]))
    result, _ = await searched(server, ("", {"salary": "45000.."}))
    assert "Diver" in titles(result)
    assert result.is_partial


@ensureDeferred
async def test_a_test_of_operators_goes_on_where_the_deadline_cut_it_off(serve):
    answers = threading.Event()
    answers.set()

    def keeps(job, sent):
        if sent.get("op") == "~" and sent.get("x"):
            answers.wait(30)
        return by_operator(job, sent)

    server = serve(board(choice("op", "", "=<~") + PLACE, keeps))
    await crawl(server, spider="forms", topic="Job", browser="never")

    async def work(searcher):
        question = {"topic": "Job", "fields": {"location": "York"}, "sources": (), "limit": 500}
        answers.clear()
        cut_off = await searcher.search_to_end("", deadline=3, **question)
        answers.set()
        assert "being tested" in cut_off.outcomes[0].detail
        earlier = len(server.requests)
        result = await searcher.search_to_end("", deadline=100, **question)
        assert titles(result) == having(FITS["location=York"])
        assert {r.query["op"] for r in server.requests[earlier:] if r.query.get("x")} == {"~"}

    await with_searcher(work)


@pytest.mark.parametrize("reason", ["records_gone", "timeout"])
@ensureDeferred
async def test_a_source_that_answers_wrongly_is_not_asked_until_it_is_sound(serve, reason):
    server = serve(catalogue())
    store(server)
    with Catalog("output/catalog.db") as catalog:
        for each in (reason, "http_503"):
            catalog.record_failure(f"{server.port:012}", each)

    async def work(searcher):
        result = await last(searcher, "sea")
        seen = result.outcomes[0].status, result.is_partial, bool(server.requests)
        assert seen == (
            ("answered", False, True) if reason == "timeout" else ("stale", True, False)
        )
        store(server)
        assert len((await last(searcher, "sea")).hits) == 5

    await with_searcher(work)


@ensureDeferred
async def test_an_ignored_field_vouches_for_nothing_and_is_tested_once(serve):
    server, question = serve(board(PLACE, hides=["Location"])), ("nurse", {"location": "York"})
    _, result, learned = await searched(server, question, question)
    assert learned == ["ignored"]
    assert [hit.unchecked for hit in result.hits] == [("location",)] * 15
    assert [each.query["x"] for each in server.requests if each.query.get("x")] == ["zqxjvkwq"]


@ensureDeferred
async def test_a_lossy_field_is_partial_where_nothing_lists_all(serve):
    app = board(FROM, by_pay(lambda job, x: job["low"] >= x), lists_all=False)
    result, symbols, _ = await searched(serve(app), ("", {"salary": "45000.."}), ("%", {}))
    assert result.is_partial
    assert (symbols.hits, symbols.is_exhaustive) == ((), True)


@ensureDeferred
async def test_without_a_limit_paging_goes_on_to_a_page_of_hits(serve):
    questions = ("grade", {"salary": "58000.."}), ("grade", {})
    rare, common, _ = await searched(serve(board()), *questions, limit=None)
    assert titles(rare) == having(lambda job: job["high"] >= 58_000) != []
    assert (len(common.hits), common.is_partial, common.outcomes[0].reason) == (8, False, "stopped")


TICKED = '<label><input type="checkbox" name="x" value="1" checked> Local employers only</label>'
UNTICKED = '<label><input type="checkbox" name="x" value="1"> Include remote employers</label>'
CAPTION = choice("x", "", FIRMS).replace("<option>", '<option value="0">Arbeitgeber<option>', 1)
TOWN = choice("x", "Location", TOWNS)


@pytest.mark.parametrize(
    ("app", "effects"),
    [
        (board(TOWN, lambda job, sent: job["town"] == (sent.get("x") or "York")), ["unknown"]),
        (board(TOWN, lambda job, sent: sent["x"] in ("", job["town"]), method="post"), ["blank"]),
        (board(TOWN, lambda job, sent: sent.get("x") in (None, job["town"])), ["left_out"]),
        (board(TICKED, lambda job, sent: job["is_local"] or "x" not in sent), ["left_out"]),
        (board(UNTICKED, lambda job, sent: job["is_local"] or "x" in sent), []),
        (board(CAPTION, lambda job, sent: sent["x"] in ("0", job["company"])), ["open"]),
    ],
)
@ensureDeferred
async def test_defaults_that_narrow_are_covered(serve, app, effects):
    result, learned = await searched(serve(app), ("nurse", {}))
    assert titles(result) == having(lambda job: "Nurse" in job["title"])
    assert (learned, result.is_partial) == (effects, False)


@ensureDeferred
async def test_a_date_window_that_stays_is_told(serve):
    window = choice("x", "Posted within", ["7 days", "30 days"])
    result, _ = await searched(serve(board(window, lambda job, _: job["is_local"])), ("nurse", {}))
    assert result.is_partial
    assert "as far back" in result.outcomes[0].detail


def test_sources_take_turns_under_a_hard_limit_on_open_files(serve):
    store(*(serve(catalogue()) for _ in range(40)))
    done = formhunter(
        *("search", "sea", "--topic", "Book", "--json", "--deadline", "100"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (36, 36)),
    )
    assert done.returncode == 0, done.stderr
    assert sum(len(hit["sources"]) for hit in json_lines(done.stdout)) == 5 * 40
