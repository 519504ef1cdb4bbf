import pytest

from formhunter.common.urls import host_of, resolve, site_of, without_password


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
        ("http://b .org/", None),
        ("\\c d", "https://a.org/c%20d"),
        ("//BÜCHER.de", "https://xn--bcher-kva.de/"),
        ("http://2130706433/", "http://127.0.0.1/"),
    ],
)
def test_resolve(reference, expected):
    assert resolve("https://a.org/x/y", reference) == expected


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("https://WWW.Example.co.uk.:8443/", "www.example.co.uk", "example.co.uk"),
        ("https://one.github.io/", "one.github.io", "one.github.io"),
        ("https://GOV.uk.:8443/", "gov.uk", "gov.uk"),
        ("https://www.gov.uk/", "www.gov.uk", "www.gov.uk"),
        ("https://a.b.nhs.uk/", "a.b.nhs.uk", "b.nhs.uk"),
        ("https://github.io:8443/", "github.io", "github.io"),
        ("http://dev:81/", "dev", "dev:81"),
        ("http://home.arpa:81/", "home.arpa", "home.arpa:81"),
        ("http://nas.home.arpa:81/", "nas.home.arpa", "nas.home.arpa"),
        ("http://127.0.0.1:8000/", "127.0.0.1", "127.0.0.1:8000"),
        ("http://localhost:80/", "localhost", "localhost"),
        ("http://[::1]:81/", "::1", "[::1]:81"),
    ],
)
def test_host_and_site(url, host, site):
    assert (host_of(url), site_of(url)) == (host, site)


def test_a_query_is_sent_in_its_page_s_encoding():
    assert (
        resolve("http://a.org/", "書?q=書&n=%31", "big5") == "http://a.org/%E6%9B%B8?q=%AE%D1&n=%31"
    )


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://me:p@ss/w@db/x", "postgresql://***@db/x"),
        ("redis://db/0?password=secret&a=1", "redis://db/0?password=***&a=1"),
        ("output/catalog.db", "output/catalog.db"),
    ],
)
def test_without_password(url, shown):
    assert without_password(url) == shown
