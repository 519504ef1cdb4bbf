"""Pages on which one sign alone would mislead."""

import pytest

from formhunter.results.model import Record
from formhunter.results.own_pages import learn_template
from tests.results.own_pages.pages import BLURB, BOOK, ISBN, JOB, MORE, REVIEW, TASKS, page, read

FACTS = f"<p>Author: Ann Lee</p><p>ISBN: {ISBN}</p>"
POST = "<p>Company: Acme</p><p>Location: York</p>"
LINKS = "".join(f'<p><a href="/shelf/{n}">Shelf {n}</a></p>' for n in range(9))


@pytest.mark.parametrize(
    ("body", "window"),
    [
        (f"<h1>Nook</h1>{LINKS}<p><font size=4>Low Water</font></p><p>by Ann Lee</p>", "Nook"),
        ("<h1>Nook</h1><p><big>Low Water</big></p>", "Nook.com - Cheap reading"),
        ("<h1>Ann Lee: Low Water</h1>", ""),
        ("<h1>Low Water - (204817)</h1>", ""),
        ("<h1><span>Low Water</span><span> - new in</span></h1>", "Low Water | Nook"),
        ("<h1><div>Low Water</div><a href=/press>Faber</a></h1>", "Faber Low Water"),
        ("<table><tr><td class=heading>Low Water<td class=heading>£8.99</table>", "Nook"),
    ],
)
def test_the_title(body, window):
    assert read(page(body + FACTS, window))["title"] == "Low Water"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>London: Faber, 1998. First edition.</p>", {"publisher": "Faber", "year": 1998}),
        ("<p>Published May 3, 1998 by Faber</p>", {"publisher": "Faber", "year": 1998}),
        ("<p>Издательство: Эксмо, 1998 г.</p>", {"publisher": "Эксмо", "year": 1998}),
        ("<p>Was: <s>£9.99</s></p><p>Sent in a day</p>", {}),
        (f"<h2>Synopsis of Low Water</h2><p>{MORE}</p>", {"description": MORE}),
        (
            f"<p>{BLURB}</p><div><p>{REVIEW}</p><a href=/terms>Terms</a> © Nook</div>",
            {"description": BLURB},
        ),
    ],
)
def test_a_books_values(body, expected):
    known = {"title": "Low Water", "author": "Ann Lee", "isbn": ISBN}
    assert read(page(f"<h1>Low Water</h1>{FACTS}{body}")) == known | expected


def test_a_price_may_stand_before_the_title():
    assert read(page(f"<p class=price>£8.99</p><h1>Low Water</h1>{FACTS}"))["price"] == 8.99


def test_a_heading_with_review_in_it_does_not_hide_the_record():
    body = f"<h2>Review vacancy</h2>{POST}<p>Title: Fitter</p><p>Salary: £30,000</p><p>{TASKS}</p>"
    found = read(page(f"{body}<p>{MORE}</p>"), JOB)
    assert (found["title"], found["company"]) == ("Fitter", "Acme")


def test_an_application_form_is_no_description():
    form = f"<form><label>Name</label><input><label>Town</label><input><p>{REVIEW}</p></form>"
    assert read(page(f"<h1>Fitter</h1>{POST}<p>{BLURB}</p>{form}"), JOB)["description"] == BLURB


@pytest.mark.parametrize(
    ("sentence", "least"),
    [
        ("The salary for this role is £30,000 - £35,000 per year.", 30000),
        ("You will manage a budget of £30,000 - £35,000 per year.", None),
        ("On top of your salary comes a bonus of £3,000 per year.", None),
    ],
)
def test_pay_in_the_description(sentence, least):
    found = read(page(f"<h1>Fitter</h1>{POST}<p>{BLURB} {sentence}</p>"), JOB)
    assert found.get("salary_min") == least


@pytest.mark.parametrize(("name", "company"), [("Brightwell", "Brightwell"), ("Tide Jobs", None)])
def test_an_employers_logo(name, company):
    body = f'<img alt="{name} logo"><h2>Fitter</h2><p>Location: York</p><p>{BLURB}</p>'
    assert read(page(body, f"{name} - Fitter"), JOB).get("company") == company


def test_a_short_text_is_a_description_if_the_sites_other_pages_lack_it():
    texts = {"Low Water": f"{MORE} It ends at the river's source.", "High Water": BLURB}
    stamp = "<p>Entered on 2021-07-17 09:30:00 by the keeper of the shelf of {}.</p>"
    pages = {
        name: page(f"<h1>{name}</h1>{stamp.format(name)}{FACTS}<p>{text}</p>", "Nook")
        for name, text in texts.items()
    }
    template = learn_template([(Record(name), each) for name, each in pages.items()], BOOK)
    assert "description" not in read(pages["Low Water"])
    assert read(pages["Low Water"], template=template)["description"] == texts["Low Water"]
