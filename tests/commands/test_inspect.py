import json

import pytest

from formhunter.demo.server import Request
from tests.running import formhunter, json_lines
from tests.sites import LOGIN_FORM, book_results, catalogue, paths, search_form


def test_inspect_shows_the_decision_and_the_request(workdir):
    (workdir / "page.html").write_text(LOGIN_FORM + search_form("find"))
    done = formhunter(
        "inspect", "page.html", "--url", "https://a.example/x/", "--set", "q=a=b c", "--json"
    )
    login, search = json_lines(done.stdout)
    assert (login["searchable"], login["kind"], login["request"]) == (False, "login", None)
    assert (search["source"], search["index"], search["query_field"]) == ("page.html", 1, "q")
    assert search["request"]["url"] == "https://a.example/x/find?q=a%3Db+c"


def test_inspect_fetches_a_url_and_submits_nothing(serve):
    server = serve(catalogue())
    done = formhunter("inspect", server.url, "missing.html", f"{server.url}/gone", "--set", "q=x")
    assert "would be searched" in done.stdout
    assert paths(server) == ["/", "/gone"]
    assert ["missing.html" in line for line in done.stderr.splitlines()] == [True, False]
    assert done.returncode == 2


def test_a_site_s_text_stays_text_in_the_terminal(workdir):
    (workdir / "page.html").write_text('<form><input name="\x1b[2J[bold]q\u202e"></form>')
    shown = formhunter("inspect", "page.html").stdout
    assert "[bold]q" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_extract(workdir):
    page = book_results(Request("GET", "/search", {"q": "café"}))
    (workdir / "answer.html").write_bytes(page.encode("cp1252"))
    arguments = ["answer.html", "--url", "https://a.example/s", "--encoding", "cp1252"]
    answer = json.loads(formhunter("extract", *arguments, "--query", "café", "--json").stdout)
    assert (answer["kind"], answer["total"], answer["next_url"]) == ("database", 5, None)
    assert answer["records"][1]["title"] == "Essays on café"
    assert answer["records"][1]["url"].startswith("https://a.example/book/")
    assert "Essays on café" in formhunter("extract", *arguments).stdout


@pytest.mark.parametrize(("time", "day"), [((), None), (("--time", "2025-03-20"), "2025-03-17")])
def test_extract_counts_an_age_only_from_a_given_time(workdir, time, day):
    jobs = [{"title": f"Nurse {n}", "company": "Quill", "posted": "3 days ago"} for n in range(3)]
    (workdir / "answer.json").write_text(json.dumps({"jobs": jobs}))
    arguments = ["answer.json", "--url", "https://a.example/s", "--topic", "Job", "--json", *time]
    fields = json.loads(formhunter("extract", *arguments).stdout)["records"][0]["fields"]
    assert (fields.get("date"), fields["date_text"]) == (day, "3 days ago")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect"], "name a file"),
        (["inspect", "page.html", "--set", "q"], "NAME=VALUE"),
        (["inspect", "page.html", "--url", "example"], "--url must be"),
        (["extract", "page.html"], "--url"),
        (["extract", "page.html", "--url", "http://a.example", "--time", "noon"], "--time takes"),
        (["extract", "page.html", "--url", "http://a.example", "--encoding", "x"], "encoding"),
    ],
)
def test_bad_input(workdir, arguments, message):
    (workdir / "page.html").write_text("Hello")
    done = formhunter(*arguments)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert done.returncode == 2


def test_it_shows_a_search_box_that_stands_in_no_form(tmp_path):
    page = tmp_path / "app.html"
    page.write_text('<div><input type="search" placeholder="Search books"></div><input name="x">')
    (line,) = json_lines(formhunter("inspect", page, "--json").stdout)
    assert (line["formless"], line["kind"], line["reason"]) == (True, "search", "needs_browser")
    assert "box outside any form 0: search" in formhunter("inspect", page).stdout
