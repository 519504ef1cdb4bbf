import pytest

from formhunter.common.redaction import doubtful_parameters, public_link


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("http://h/#/book?id=5", "http://h/#/book?id=5"),
        ("http://h/#!/book/5", "http://h/#!/book/5"),
        ("http://h/#id=5", "http://h/#id=5"),
        ("http://h/1#ticket", "http://h/1#ticket"),
        ("http://h/1#access_token=abc", "http://h/1"),
        ("http://h/#access_token=abc&id=5", "http://h/#id=5"),
        ("http://h/#/book?token=abc&id=5", "http://h/#/book?id=5"),
        ("http://h/#/book;jsessionid=abc?token=abc", "http://h/#/book"),
        ("http://h/#/book/5&access_token=abc", "http://h/#/book/5"),
        ("http://h/#book/5/token=abc", "http://h/#book/5"),
        ("http://me:pw@h/1?PHPSESSID=abc#top", "http://h/1#top"),
    ],
)
def test_a_link_keeps_its_fragment_but_no_secret(url, public):
    assert public_link(url) == public


def test_the_caller_may_keep_a_parameter():
    link = public_link("http://h/?ticket=7&token=abc", lambda name, _: name == "ticket")
    assert link == "http://h/?ticket=7"


def test_only_what_may_name_a_record_is_doubtful():
    url = "http://h/;jsessionid=a?id=1&ticket=7&csrf_token=b&sid=3#/r?signature=A+1"
    assert sorted(doubtful_parameters(url)) == [("signature", "A+1"), ("ticket", "7")]


def test_a_french_advert_is_no_nonce():
    assert public_link("http://a.test/?id_annonce=7&_wpnonce=ab") == "http://a.test/?id_annonce=7"
