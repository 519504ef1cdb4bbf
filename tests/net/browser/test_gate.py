import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.net.browser.traffic import Gate
from formhunter.net.failures import FetchError

FORM = "application/x-www-form-urlencoded"
MULTIPART = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n--b--\r\n'


def passes(gate, method, path, body="", **headers):
    kind = FORM if isinstance(body, str) else "application/json"
    text = body if isinstance(body, str) else json.dumps(body)
    headers["content-type"] = "multipart/form-data; boundary=b" if text[:3] == "--b" else kind
    try:
        gate.check(method, f"https://example.org{path}", headers, text.encode())
    except FetchError:
        return False
    return True


@pytest.mark.parametrize(
    ("method", "path", "body", "expected"),
    [
        ("GET", "/api/genres", "", True),
        ("POST", "/search", "q=%C3%9Cber+rivers&page=1", True),
        ("POST", "/search/submit", MULTIPART.format("q", "über rivers"), True),
        ("POST", "/search?q=über%20rivers", "", True),
        ("POST", "/api", {"query": {"match": {"title": "Über Rivers*"}}}, True),
        ("POST", "/queries", {"requests": [{"params": "query=%C3%BCber%20rivers"}]}, True),
        ("POST", "/graphql", {"query": "query F($q: String) {a}", "variables": {"q": "7"}}, True),
        ("POST", "/towns", {"region": 7}, True),
        ("POST", "/towns", {"version": "1.7", "at": 1777}, False),
        ("POST", "/search", "q=lakes", False),
        ("POST", "/graphql", {"query": 'mutation {keep(q: "über rivers")}'}, False),
        ("POST", "/graphql", [{"query": "# a\n mutation K {k}", "variables": {"q": "7"}}], False),
        ("POST", "/graphql", {"operationName": "SaveSearch", "variables": {"q": "7"}}, False),
        ("GET", "/graphql?query=mutation%7Bkeep%7D", "", False),
        ("POST", "/rpc", {"method": "alerts.create", "params": ["über rivers"]}, False),
        ("POST", "/api/save-search", {"q": "über rivers"}, False),
        ("POST", "/cart/add", "id=7", False),
        ("POST", "/index.php", "action=delete&id=7", False),
        ("POST", "/items", "_method=put&id=7", False),
        ("POST", "/items", "user=7&password=x", False),
        ("GET", "/logout?q=7", "", False),
        *((method, "/search", "q=7", False) for method in ("PUT", "PATCH", "DELETE")),
    ],
)
def test_during_a_query(method, path, body, expected):
    gate = Gate()
    with gate.querying(["über rivers", "7", ""], follow_up=False):
        assert passes(gate, method, path, body) == expected
    assert passes(gate, method, path, body) == (expected and method == "GET")


def test_a_follow_up_asks_a_queried_address_for_another_page():
    gate, more = Gate(), {"cursor": "abc"}
    with gate.querying(["rivers"], follow_up=False):
        assert passes(gate, "POST", "/api", {"q": "rivers"})
        assert not passes(gate, "POST", "/api", {"q": "rivers"}, **{"x-http-method": "DELETE"})
        assert not passes(gate, "POST", "/api", more)
    with gate.querying([], follow_up=True):
        assert passes(gate, "POST", "/api", more)
        assert not passes(gate, "POST", "/other", more)
        assert not passes(gate, "POST", "/api", {"seen": "abc"})
        assert not passes(gate, "POST", "/api", {**more, "query": "mutation {keep}"})


@settings(derandomize=True, database=None, deadline=None)
@given(st.text('{}[]":,=&%\\ab1\r\n-'))
def test_no_body_passes_without_the_words(body):
    gate = Gate()
    with gate.querying(["rivers"], follow_up=False):
        assert not passes(gate, "POST", "/api", body)
