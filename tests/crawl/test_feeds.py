"""A feed that cannot be used fails the crawl, and a feed's name takes the spider's arguments."""

import re
import sys
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from scrapy.crawler import CrawlerRunner
from scrapy.exporters import JsonLinesItemExporter
from scrapy.settings import Settings

from formhunter.common.errors import InputError
from formhunter.crawl.feeds import UriParameters
from formhunter.spiders.forms import FormsSpider
from tests.running import crawl, formhunter, free_port, read_feed
from tests.sites import catalogue

LINES = {"format": "jsonlines"}


def feed(uri, **options):
    return {"FEEDS": {uri: LINES | options}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (feed("s3://bucket/forms.jsonl"), "boto3"),
        (feed("gs://bucket/forms.jsonl"), "google"),
        (feed("gopher://127.0.0.1/forms.jsonl"), "scheme: gopher"),
        (feed("ftp://me:hunter2@/forms.jsonl"), "without a hostname"),
        (feed("ftp://127.0.0.1/f.jsonl") | {"FEED_TEMPDIR": "nowhere"}, "No such file"),
        (feed("forms.xls", format="xls"), "format: xls"),
        (feed("forms.jsonl", encoding="runes"), "unknown encoding: runes"),
        (feed("forms.jsonl", batch_item_count=5), "batch_id"),
        (feed("forms.jsonl", postprocessing=["no.Such"]), "No module named 'no'"),
        (feed("forms.jsonl", item_classes=["no.Such"]), "No module named 'no'"),
        (feed("forms.csv", format="csv", item_export_kwargs={"colour": 1}), "colour"),
        (feed("%(colour)s.jsonl"), "no such argument"),
        (feed("%(catalog)s.jsonl"), "no such argument"),
        (feed("%(queue)s.jsonl"), "secret"),
        pytest.param(
            feed("/proc/forms.jsonl"),
            "cannot write the feed",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs /proc"),
        ),
        (feed("%(topic)d.jsonl"), "number is required"),
        (feed("%(topic)s" * 70), "too long"),
        ({"FEEDS": {"forms.jsonl": "jsonlines"}}, "FEEDS must"),
        ({"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}, "asyncio reactor"),
    ],
)
@ensureDeferred
async def test_it_is_refused_before_any_request(serve, monkeypatch, caplog, settings, message):
    for library in ("boto3", "google"):
        monkeypatch.setitem(sys.modules, library, None)
    server = serve(catalogue())
    with pytest.raises(InputError, match=message) as refusal:
        await crawl(server, settings=settings)
    assert "hunter2" not in str(refusal.value)
    assert not server.requests
    assert "ERROR" not in caplog.text
    assert not Path("output").exists()


@pytest.mark.parametrize("fault", [{"FEED_EXPORT_ENCODING": "runes"}, {"FORMHUNTER_CATALOG": "."}])
@ensureDeferred
async def test_a_refused_crawl_leaves_no_empty_default_feed(fault):
    settings = Settings({"ADDONS": {"formhunter.addon.Addon": 0}, **fault})
    with pytest.raises(InputError):
        await CrawlerRunner(settings).crawl(FormsSpider, seeds=f"127.0.0.1:{free_port()}")
    assert not list(Path("output").iterdir())


def test_a_name_says_which_argument_it_lacks():
    with pytest.raises(InputError, match="without -a seeds="):
        UriParameters({"seeds": None})["seeds"]


@ensureDeferred
async def test_a_refused_feed_frees_the_job_for_other_arguments(serve):
    server, job = serve(catalogue()), {"JOBDIR": "job"}
    with pytest.raises(InputError) as refusal:
        await crawl(server, depth=1, settings=job | feed("forms.xls", format="xls"))
    assert (await crawl(server, probe=False, settings=job)).lines, refusal


def with_shelf(parameters, spider):
    return {**parameters, "shelf": f"{parameters['topic']}s"}


@ensureDeferred
async def test_a_name_takes_arguments_and_defaults(serve):
    name = "%(name)s %(topic)s %(depth)02d %(limit)s %(stop)s %(probe)s %(retest)s %(_job)s"
    feeds = {name: LINES, "%(shelf)s-%(batch_id)d": LINES | {"uri_params": with_shelf}}
    await crawl(serve(catalogue()), depth="2", probe="no", _job="../7", settings={"FEEDS": feeds})
    assert read_feed("book_forms Book 02 100 source no false __7") == read_feed("Books-1") != []


@ensureDeferred
async def test_the_expanded_name_is_what_is_checked(serve):
    Path("Book.json").write_text("[]")
    with pytest.raises(InputError, match=r"cannot add to the feed Book\.json"):
        await crawl(serve(catalogue()), settings=feed("%(topic)s.json", format="json"))


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("science fiction", "science fiction"),
        ("/etc/x", "_etc_x"),
        ("..", "_"),
        ("", "_"),
        (r"C:\x", "C_x"),
        ("%2e%2e%2fx", "_2e_2e_2fx"),
        ("C#?\n1", "C_1"),
    ],
)
def test_a_value_is_one_name(value, name):
    assert UriParameters({"query": value})["query"] == name


@pytest.mark.parametrize(
    ("name", "value"),
    [("seeds", "me:pw@a.example"), ("seeds", "https://a.example/?id=1"), ("http_pass", "pw")],
)
def test_a_secret_is_kept_out(name, value):
    with pytest.raises(InputError, match="secret"):
        UriParameters({name: value})[name]


class Choking(JsonLinesItemExporter):
    def export_item(self, item):
        raise TypeError("it chokes")


@ensureDeferred
async def test_an_exporter_that_fails_stops_the_crawl(serve, caplog):
    settings = feed("forms.x", format="x") | {"FEED_EXPORTERS": {"x": Choking}}
    result = await crawl(serve(catalogue()), probe=False, settings=settings)
    assert result.stats["finish_reason"] == "feed_failed"
    assert "cannot write the feed forms.x: it chokes" in caplog.text


def test_a_feed_that_cannot_be_stored_fails_the_command(serve):
    uri = f"ftp://me:hunter2@127.0.0.1:{free_port()}/forms.jsonl"
    arguments = "-a", f"seeds={serve(catalogue()).url}", "-a", "probe=false", "-L", "INFO"
    done = formhunter("crawl", "forms", *arguments, "-O", uri)
    assert done.returncode == 1
    assert "/forms.jsonl: Connection refused" in done.stderr
    assert not {"Traceback", "hunter2", "Stored"} & set(re.findall(r"\w+", done.stderr))
