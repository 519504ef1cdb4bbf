import pytest
from pydantic import ValidationError

from formhunter.results.model import Record
from formhunter.results.own_pages import Template, learn_template, still_fits
from tests.results.own_pages.pages import BLURB, JOB, page, read

ROWS = [
    ("Fitter", "Brightwell", "Ulvby"),
    ("Welder", "Okapi", "Tarnmoor"),
    ("Cook", "Zest", "Oxlode"),
]


def listed(title, company, place):
    return Record(title, fields={"company": company, "location": place})


def vacancy(title, *lines, posted="25/03/2024"):
    shown = "".join(f"<p>{line}</p>" for line in lines)
    body = f"""<h1>Work with us in the Fens</h1><div><h2>{title}</h2><div class="x">{shown}</div>
    <p>Posted: {posted}</p><p>Grade: 4</p><p>Job type: Permanent</p></div><div>{BLURB}</div>"""
    return page(body, "Work with us in the Fens")


EXAMPLES = [(listed(*row), vacancy(*row)) for row in ROWS]


@pytest.fixture(scope="module")
def template():
    return Template.model_validate_json(learn_template(EXAMPLES, JOB).model_dump_json())


def test_the_listing_names_the_places(template):
    own = vacancy("Baker", "Crumb", "Eastrea", posted="03/04/2024")
    assert read(own, JOB, Record("Baker"), template) == {
        "title": "Baker",
        "company": "Crumb",
        "location": "Eastrea",
        "date": "2024-04-03",
        "type": "Permanent",
        "Grade": "4",
    }


def test_a_missing_row_shifts_no_value(template):
    record = read(vacancy("Baker", "Eastrea"), JOB, Record("Baker"), template)
    assert record.keys() == {"title", "date", "type", "Grade"}


def test_what_all_pages_share_is_neither_title_nor_description():
    template = learn_template([(None, own) for _, own in EXAMPLES], JOB)
    record = read(vacancy("Baker", "Crumb", "Eastrea"), JOB, template=template)
    assert record["title"] == "Baker"
    assert "description" not in record


def test_a_label_in_an_unknown_language_is_learned():
    def own(title, company):
        return page(f"<h1>{title}</h1><p>Vinnuveitandi: {company}</p>")

    template = learn_template([(listed(*row), own(*row[:2])) for row in ROWS], JOB)
    record = read(own("Baker", "Crumb"), JOB, Record("Baker"), template)
    assert record == {"title": "Baker", "company": "Crumb"}


@pytest.mark.parametrize(
    "redesigned",
    [
        lambda title, company, place: vacancy(title, place, company),
        lambda title, company, place: vacancy(title, company, place, "New"),
        lambda *row: vacancy(*row, posted="03/25/2024"),
        lambda *row: page("<h1>We have moved</h1>"),
    ],
)
def test_a_redesign_is_noticed(template, redesigned):
    assert still_fits(template, EXAMPLES, JOB)
    assert not still_fits(template, [(listed(*row), redesigned(*row)) for row in ROWS], JOB)


def test_a_template_holds_only_digests(template):
    assert "Fens" not in template.model_dump_json()
    with pytest.raises(ValidationError):
        Template(places={"company": "//p[1]"})
