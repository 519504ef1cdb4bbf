import pytest

from formhunter.topics import bundled_topics, topic_of
from formhunter.topics.packs import topic_from

NAMES = ["Amber Road", "Night Harbour", "The Long Field", "Winter Salt", "Glass River"]
ISBNS = ["9780141439518", "9780451524935", "9780743273565", "9780061120084", "9780547928227"]
ROLES = ["Senior engineer", "Ward nurse", "Office manager", "Bus driver", "Data analyst"]
FOOTER = "Home About us Jobs Books Gift cards Contact " + "lorem ipsum dolor " * 30
FILMS = [f"{name} 1999 Directed by Ann Lee, starring Bo Chan, based on the book" for name in NAMES]


def each(pattern, values=NAMES):
    return [pattern.format(value) for value in values]


CASES = {
    "library": ("Book", "Title,Author,Year,Call number", each("{} Lee, A. Penguin Press"), []),
    "plain catalogue": (
        "Book",
        "Title,Author,Year",
        each("{} Ann Lee 1999"),
        each("Town library book catalogue {} Ann Lee 1999"),
    ),
    "posts by authors": (None, "Title,Author,Replies", each("{} Ann Lee 12"), [FOOTER]),
    "ISBNs": ("Book", "", each("Something {}", ISBNS), []),
    "bad check digits": (None, "", each("Something {}", [f"978000000000{n}" for n in "13456"]), []),
    "shop told by its record pages": (
        "Book",
        "",
        each("{} £7.99 Add to basket"),
        each("Home Books Fiction £7.99 Paperback, 320 pages. Publisher: Lark. ISBN {}", ISBNS[:2]),
    ),
    "Chinese catalogue": ("Book", "書名,作者,出版社,索書號", each("{} 王明 三民出版 2001"), []),
    "vacancies": ("Job", "title,agency,location,salary_from,posted", each("{} Leeds", ROLES), []),
    "German vacancies": ("Job", "", each("{} (m/w/d) Vollzeit, Berlin"), []),
    "issues": (
        None,
        "Title,Author,Status,Priority,Assigned to",
        ["Cron job fails", "Address book is empty", "Print job hangs", *NAMES],
        [FOOTER],
    ),
    "films of books": (None, "Title,Year,Director,Writer,Genre,Price", FILMS, [FOOTER]),
    "music": (None, "Title,Artist,Year,Price,Format,Publisher", each("{} CD 1999 £9"), [FOOTER]),
    "recipes": (None, "Title,Author,Category", each("{} 4 servings, from my book"), [FOOTER]),
    "products": (None, "Title,Price,Category", [*each("{} $20"), "Book stand"], [FOOTER]),
    "staff": (
        None,
        "First name,Last name,Job title,Location,Salary,Phone,Hire date",
        each("Ann Lee {} Leeds 30000", ROLES),
        [FOOTER],
    ),
    "staff by name": (
        None,
        "Name,Job title,Department,Email,Phone",
        each("Ann Lee {} ann@staff.example", ROLES),
        [FOOTER],
    ),
    "nothing": (None, "", [], []),
}


@pytest.mark.parametrize(("topic", "headings", "records", "pages"), CASES.values(), ids=CASES)
def test_topic_of(topic, headings, records, pages):
    match = topic_of(
        bundled_topics(), headings=headings.split(","), record_texts=records, context_texts=pages
    )
    assert match.name == topic, match


def test_words_of_the_query_do_not_count():
    source = {"headings": [], "record_texts": each("{} full time jobs", ROLES)}
    assert topic_of(bundled_topics(), **source).name == "Job"
    assert topic_of(bundled_topics(), **source, queries=["full time job"]).name is None


def test_structured_data():
    types = ["https://schema.org/JobPosting"]
    match = topic_of(bundled_topics(), headings=[], record_texts=NAMES, schema_types=types)
    assert match.name == "Job"


def test_a_new_topic_takes_no_code():
    core = "films, directed by, starring, director"
    film = topic_from({"format": 1, "name": "Film", "vocabulary": {"core": core}})
    match = topic_of([*bundled_topics(), film], headings=["Director"], record_texts=FILMS)
    assert match.name == "Film"
    assert "starring" in match.terms
