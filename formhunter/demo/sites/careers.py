"""A second job database, which shares many vacancies with the job board."""

from formhunter.demo import layouts
from formhunter.demo.records import Field, vacancies, values_of, without_every
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.site import Look

LOOK = Look(
    name="Tallowmere Careers",
    welcome="Permanent and contract positions, updated every week.",
    pages={"/employers": ("For employers", "We list each vacancy for ninety days.")},
    frame=layouts.DIV_FRAME,
    newsletter=True,
)


def design() -> Design:
    types = values_of(vacancies(), "type")
    return Design(
        look=LOOK,
        fields=(
            Field("what", "Job title or employer", ("title", "company", "category")),
            Field("where", "Location", ("location", "country")),
            Field("jt", "Job type", ("type",), "equal", types, "All types"),
        ),
        columns={"company": "Employer", "location": "Location", "type": "Type", "salary": "Pay"},
        details={"date": "Posted", "category": "Category"},
        listing=layouts.definitions,
        action="/vacancies.php",
        record_path="/vacancy-{id}.html",
        browse_by="state",
        page_parameter="pg",
        page_size=15,
        wording=Wording(
            results="Vacancies",
            count="Vacancies {first} to {last} of {total}",
            nothing="Your search returned 0 vacancies.",
            previous="«",
            next="»",
            title="Position",
            browse="Regions",
            featured="Closing soon",
        ),
    )


def create() -> SearchableSite:
    return SearchableSite(design(), without_every(vacancies(), 5, 1))
