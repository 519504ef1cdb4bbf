from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.correct.new_topic import spread_topic
from formhunter.dataset.reading import stored_records
from formhunter.learn.examples import own_attributes
from formhunter.page import Page
from formhunter.topics import Topic, TopicField, known_topics
from tests.correct.test_edit import DEFAULT, edit
from tests.learn.sites import wine_examples
from tests.running import crawl
from tests.sites import catalogue

WINE = Topic(
    "Wine",
    core_terms=("wine", "winery", "grape", "vintage"),
    fields=(
        TopicField("title", is_title=True),
        TopicField("variety", synonyms=("grape",)),
        TopicField("harvest", "year", ("vintage",)),
    ),
)


@ensureDeferred
async def test_a_new_topic_reaches_its_stored_sources_but_not_a_corrected_one(serve):
    servers = [serve(each) for each in (wine_examples()[0], wine_examples()[0], catalogue())]
    found = await crawl(*servers, spider="forms", limit=1)
    wines, corrected, _ = (found.only(verdict="deep_web", page_url=f"{s.url}/") for s in servers)
    await edit(corrected["id"], topic="Job")
    await edit(wines["id"], columns={"Region": "area"})
    sync = {"spider": "sync", "source": wines["id"], "details": False, "max_requests": 6}
    await crawl(**sync)
    with Catalog(DEFAULT) as catalog:
        assert [each.id for each in spread_topic(catalog, WINE, known_topics(), ())] == [
            wines["id"]
        ]
        assert catalog.topic_counts() == {"Book": 1, "Job": 1, "Wine": 1}
        assert "variety" in [each["meaning"] for each in catalog.source(wines["id"]).fields]
        fields = next(stored_records(catalog)).fields
    assert {"variety", "area"} <= fields.keys()
    assert isinstance(fields["harvest"], int)
    assert "changed" not in {line["change"] for line in (await crawl(**sync)).lines}


def test_the_headings_of_a_table_are_not_the_attributes_of_a_record():
    page = """<table><tr><th>Status</th><td>open</td></tr></table>
        <table><tr><th colspan=2>Changes</th></tr><tr><th>Who</th><th>What</th></tr>
        <tr><td>ann</td><td>closed</td></tr></table>"""
    assert own_attributes(Page("http://localhost/", page)) == {"Status": "open"}
