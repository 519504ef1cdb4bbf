"""A job board with a salary range, and a state that must lie in the chosen country."""

from formhunter.demo import layouts
from formhunter.demo.records import Field, vacancies, values_of, without_every
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.site import Look

LOOK = Look(
    name="Hirewren Jobs",
    welcome="Search vacancies from employers in three countries.",
    pages={"/advice": ("Career advice", "Keep your résumé short, and fit it to each vacancy.")},
    login=True,
)
SALARIES = tuple(f"${thousands},000" for thousands in range(20, 161, 20))


def design() -> Design:
    countries, states = values_of(vacancies(), "country"), values_of(vacancies(), "state")
    return Design(
        look=LOOK,
        fields=(
            Field("keywords", "Keywords", ("title", "company", "category", "city")),
            Field("country", "Country", ("country",), "equal", countries, None),
            Field("state", "State", ("state",), "equal", states, None),
            Field("salary_min", "Salary from", ("salary",), "at_least", SALARIES, None),
            Field("salary_max", "Salary to", ("salary",), "at_most", SALARIES, None),
        ),
        columns={"company": "Company", "location": "Location", "salary": "Salary", "date": "Date"},
        details={"type": "Job type", "category": "Category"},
        listing=layouts.cards,
        action="/jobs",
        record_path="/jobs/{id}",
        browse_by="category",
        wording=Wording(
            button="Find jobs",
            count="{total} jobs found",
            nothing="No jobs match your search.",
            title="Job title",
            browse="Jobs by category",
            featured="Featured jobs",
        ),
    )


def create() -> SearchableSite:
    return SearchableSite(design(), without_every(vacancies(), 5))
