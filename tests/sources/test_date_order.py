from pytest_twisted import ensureDeferred

from formhunter.demo.server import Server
from formhunter.recipes import Recipe
from formhunter.sources.client import open_client
from tests.running import crawl
from tests.sites import search_form, site
from tests.sources.test_client import on_engine

POSTS = ["Engineer", "Manager", "Nurse", "Designer", "Assistant", "Teacher", "Analyst"]
TEAMS = ["North", "South", "East", "West", "Central", "Coastal"]
DAY_FIRST, MONTH_FIRST = "{day:02}/{month:02}/2025", "{month:02}/{day:02}/2025"


class Board:
    """A job board whose Coastal team posts only on dates that can be read both ways."""

    def __init__(self):
        self.order = DAY_FIRST
        self.jobs = [
            {"title": f"{post} {team}", "month": 1 + n, "day": 9 if team == "Coastal" else 20 + n}
            for n, post in enumerate(POSTS)
            for team in TEAMS
        ]

    def matching(self, words):
        return [job for job in self.jobs if words.lower() in job["title"].lower()]

    def __call__(self, request):
        rows = "".join(
            f'<tr><td><a href="/job/{self.jobs.index(job)}">{job["title"]}</a></td>'
            f"<td>Tarn Ltd</td><td>Leeds</td><td>£30,000 a year</td>"
            f"<td>{self.order.format(**job)}</td></tr>"
            for job in self.matching(request.query.get("q", ""))
        )
        head = "<th>Job title<th>Company<th>Location<th>Salary<th>Posted"
        found = f"<p>{rows.count('<tr>')} jobs found</p><table><tr>{head}</tr>{rows}</table>"
        return f"<h1>Jobs</h1>{found if rows else '<p>No jobs found.</p>'}"


async def dates(recipe, words):
    async def work(crawler):
        with open_client(crawler, recipe) as client:
            pages = client.walk(recipe.values_for(words))
            return [each.fields.get("date") async for page in pages for each in page.records]

    return await on_engine(work)


@ensureDeferred
async def test_dates_are_read_in_the_order_that_the_source_keeps_today():
    board = Board()
    with Server(site({"/": f"<h1>Jobs</h1>{search_form()}", "/search": board})) as server:
        line = (await crawl(server, spider="job_forms", stop="form")).only(verdict="deep_web")
        recipe = Recipe.from_json(line["recipe"])
        for board.order in (DAY_FIRST, MONTH_FIRST):
            for words in ("nurse", "coastal"):
                true = ["2025-{month:02}-{day:02}".format(**job) for job in board.matching(words)]
                assert await dates(recipe, words) == true
        for job in board.jobs:
            job["day"] = 9
        assert await dates(recipe, "coastal") == [None] * len(POSTS)
