import pytest

from formhunter.crawl.discovery.leads import survey
from formhunter.page import Page
from formhunter.topics import load_topic


def outlook(text):
    return survey(Page("http://localhost/", text), load_topic("Book"))


def test_a_page_is_more_relevant_the_nearer_its_words_are_to_the_core():
    texts = [
        "<script>books</script>Rain",
        "Our authors",
        "Our novels",
        "Our books",
        "Books, novels",
    ]
    scores = [outlook(text).relevance for text in texts]
    assert scores[0] == 0
    assert scores == sorted(set(scores))


def test_synonyms_are_one_concept_in_any_language():
    assert outlook("novels").relevance == outlook("fiction, 小说, Belletristik").relevance


@pytest.mark.parametrize(
    ("text", "telling"),
    [
        ('<a href="//a.localhost">Rare books</a>', {"anchor"}),
        ('<p>For rare books look <a href="//a.localhost">here</a>', {"around"}),
        ('<dl><dt><a href="//a.localhost">Ames</a><dd>Rare books</dl>', {"around"}),
        ('<table><tr><td><a href="//a.localhost">Ames</a><td>Rare books</table>', {"around"}),
        ('<a href="//citybooks.localhost">here</a>', {"address"}),
        ('<a href="//a.localhost">here</a> <a href="/own">Books</a>', set()),
        ('<h2>Rare books</h2><ul><li><a href="//a.localhost">Ames</a></ul>', {"heading"}),
        ('<h2>Rare books</h2><footer><p><a href="//a.localhost">Ames</a></footer>', set()),
        ('<h2><a href="/own">Books</a></h2><p><a href="//a.localhost">Ames</a>', set()),
        ('<a href="//bookacab.localhost">Book a cab</a>', set()),
    ],
)
def test_what_speaks_for_a_link(text, telling):
    (lead,) = outlook(text).leads.values()
    places = ("anchor", "around", "address", "heading")
    assert {name for name in places if lead.features[name] > 0.1} == telling


@pytest.mark.parametrize(
    "target",
    [
        "/own",
        "//a.localhost/logout",
        "//a.localhost/a.pdf",
        "//me:pw@a.localhost",
        "ftp://a.localhost",
    ],
)
def test_links_that_are_no_leads(target):
    assert not outlook(f'<a href="{target}">Books</a>').leads
