import pytest

from formhunter.urls import host_of, resolve, site_of


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (" ../c?q=1 ", "https://a.org/c?q=1"),
        ("//b.org/", "https://b.org/"),
        ("", "https://a.org/x/y"),
        ("javascript:go()", None),
        ("mailto:me@a.org", None),
        ("http://[", None),
        ("http://b.org:99999/", None),
        ("http://b.org:0/", None),
    ],
)
def test_resolve(reference, expected):
    assert resolve("https://a.org/x/y", reference) == expected


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("https://WWW.Example.co.uk.:8443/", "www.example.co.uk", "example.co.uk"),
        ("https://one.github.io/", "one.github.io", "one.github.io"),
        ("http://127.0.0.1:8000/", "127.0.0.1", "127.0.0.1:8000"),
        ("http://localhost:80/", "localhost", "localhost"),
        ("http://[::1]:81/", "::1", "[::1]:81"),
    ],
)
def test_host_and_site(url, host, site):
    assert (host_of(url), site_of(url)) == (host, site)
