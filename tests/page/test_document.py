import pytest

from formhunter.common.errors import LimitError
from formhunter.page import Page

URL = "http://site.test/a/b"


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        (b"<meta charset=latin1>\x80", None, "€"),
        ("<meta charset=big5>é".encode("utf-8-sig"), "text/html; charset=gbk", "é"),
        ("<meta charset=utf-8>書".encode("big5"), "text/html; charset=big5", "書"),
        ("<p>書".encode("utf-16"), None, "書"),
        (b"", None, ""),
        (b"<p>a</p></body></html><p>b", None, "ab"),
        (b"<div>" * 1000 + b"deep", None, "deep"),
    ],
)
def test_text(body, content_type, text):
    assert Page.from_bytes(URL, body, content_type).root.text_content() == text


@pytest.mark.parametrize(
    ("body", "content_type", "encoding"),
    [
        (b"<p>a", None, "cp1252"),
        (b"<p>a", "text/html", "cp1252"),
        (b"<p>a", "text/html; charset=utf-8", "utf-8"),
        (b"<meta charset=utf-8>a", "text/html", "utf-8"),
        ("<p>é".encode(), "text/html", "utf-8"),
        (b"{}", "application/json", "utf-8"),
    ],
)
def test_encoding(body, content_type, encoding):
    assert Page.from_bytes(URL, body, content_type).encoding == encoding


@pytest.mark.parametrize("before", ["", "</b>" * 500])
def test_deep_nesting_is_refused(before):
    with pytest.raises(LimitError, match="nesting"):
        Page(URL, "<p>" + before + "<div>" * 3000).root.text_content()


def test_base_url_is_the_first_live_one():
    html = "<template><base href=/x/></template><base target=_top><base href='/y/'><base href=/z>"
    assert Page(URL, html).base_url == "http://site.test/y/"
