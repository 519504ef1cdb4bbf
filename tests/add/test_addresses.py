import random
from contextlib import suppress
from urllib.parse import unquote

import pytest

from formhunter.common.errors import InputError
from formhunter.crawl.addresses import Address
from formhunter.recipes.requests import endpoint_submission, template_request

SITE = "http://books.test"


@pytest.mark.parametrize(
    ("given", "words", "sent"),
    [
        ("/find?q=dune&lang=en", None, "/find?q=o'b c&lang=en"),
        ("/t.json?_search=Dune+Messiah", None, "/t.json?_search=o'b c"),
        ("/opds/search/dune", None, "/opds/search/o'b c"),
        ("/dune/list?name=dune", "Dune", "/dune/list?name=o'b c"),
        ("/sru?query=dc.title%3Ddune", None, '/sru?query=dc.title="o\'b c"'),
        ('/sru?query=title all "dune"', None, '/sru?query=title all "o\'b c"'),
        ("/b?$filter=contains(title,'dune')", "dune", "/b?$filter=contains(title,'o''b c')"),
        ("/find;jsessionid=A1?q=dune&api_key=k&z=9f86d081884c7d659a2feaa0", None, "/find?q=o'b c"),
        (
            "/find?q=Dune:+Messiah&search=Search&pwd=a&wskey=abc123",
            None,
            "/find?q=o'b c&search=Search",
        ),
        ("/books?p=2&sort=title", None, "/books?p=2&sort=title"),
    ],
)
def test_other_words_take_the_place_of_the_given_ones(given, words, sent):
    form = Address.parse(SITE + given, words).form
    values = {box.name: "o'b c" for box in form.controls[:1]}
    assert unquote(endpoint_submission(template_request(form, ()), values).url) == SITE + sent


@pytest.mark.parametrize(
    ("url", "words", "cause"),
    [
        (f"{SITE}/find?q=dune", "emma", "does not hold"),
        (f"{SITE}/find?q=dune&keywords=sand", None, "say which with --query"),
        (f"{SITE}/basket/add?q=dune", None, "may change something"),
        (f"{SITE}/find?q=dune&action=delete", None, "may change something"),
        (f"{SITE}/find?action=dune", "dune", "may change something"),
        (f"{SITE}/9f86d081884c7d659a2feaa0/find?q=dune", None, "looks like a token"),
        ("http://ann:hunter2@books.test/?q=dune", None, "FORMHUNTER_SITES"),
        ("ftp://books.test/", None, "only http"),
        (f"{SITE}/?q={'a' * 2000}", None, "longer than"),
    ],
)
def test_a_bad_address_is_refused(url, words, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Address.parse(url, words)
    assert "hunter2" not in str(caught.value)


def test_any_address_gives_a_request_or_a_message():
    pieces = [*"/?&=\"'%+ :;{}[]()é", "q", "dune", "search", "%ff", "page=2", '{"a":"dune"}', "1"]
    rng, accepted = random.Random(1), 0
    for _ in range(1500):
        url = SITE + rng.choice(["/", "/?q=", "/?x="]) + "".join(rng.choices(pieces, k=6))
        with suppress(InputError):
            address = Address.parse(url, rng.choice([None, "dune", "1"]))
            assert bool(template_request(address.form, ()).slots) == bool(address.words), url
            accepted += 1
    assert accepted > 300
