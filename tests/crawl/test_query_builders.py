"""Forms that build a query from rows of filters, as issue trackers have."""

from pytest_twisted import ensureDeferred

from tests.running import crawl
from tests.sites import site

NAMES = "".join(f"<option>{name}</option>" for name in ("Owner", "Priority", "Summary", "Type"))
FORM = f"""<form action="/query"><fieldset><legend>Filters</legend>
<label><input type="checkbox" name="state" value="open" checked> open</label>
<label><input type="checkbox" name="state" value="done"> done</label>
<label>And <select name="more"><option></option>{NAMES}</select></label></fieldset>
<label>Group results by <select name="group"><option></option>{NAMES}</select></label>
<button>Search</button></form>"""


def tickets(request):
    numbers = range(1, 15 if request.query.get("state") == "done" else 8)
    rows = "".join(
        f'<tr><td>#{n}</td><td><a href="/ticket/{n}">Fault in part {n}</a></td>'
        f"<td>{'open' if n < 8 else 'done'}</td><td>{('ann', 'bob')[n % 2]}</td></tr>"
        for n in numbers
    )
    head = "<tr><th>Ticket</th><th>Summary</th><th>Status</th><th>Owner</th></tr>"
    return f"<h1>Tickets</h1><p>{len(numbers)} matches</p>{FORM}<table>{head}{rows}</table>"


@ensureDeferred
async def test_values_are_varied_and_not_the_menus_of_field_names(serve):
    server = serve(site({"/": FORM, "/query": tickets}))
    line = (await crawl(server, spider="forms", browser="never")).only()
    assert (line["verdict"], line["topic"]) == ("deep_web", None)
    assert [probe["query"] for probe in line["evidence"]["probes"]] == ["done", "open"]
