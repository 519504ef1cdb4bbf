"""The Python clients: on a running reactor, in programs of their own, and inside spiders."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import wraps
from itertools import pairwise
from pathlib import Path
from shutil import copytree, rmtree

import pytest
from pytest_twisted import ensureDeferred
from scrapy.utils.defer import deferred_from_coro

from formhunter.api import AsyncClient, FetchError, InputError, StaleRecipeError
from formhunter.common.resources import data_path
from formhunter.demo import practice_urls
from formhunter.demo.server import Response
from formhunter.recipes import Recipe
from tests.commands.test_search import keeps_query_in_cookie, store
from tests.recipes.stored import version_1
from tests.sites import book_results, catalogue, paths, redirect, search_form


def on_reactor(test):
    """Runs a test as an asyncio task on the reactor's loop, as Scrapy runs a callback."""

    @ensureDeferred
    @wraps(test)
    async def run(*args, **kwargs):
        await deferred_from_coro(test(*args, **kwargs))

    return run


def paged():
    return catalogue({"/search": keeps_query_in_cookie})


async def all_pages(client, source, query="sea"):
    return [page async for page in client.pages(source, query)]


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@on_reactor
async def test_every_way_to_name_a_source_and_a_query(serve):
    store(server := serve(paged()))
    recipe = {**version_1(server.url), "paging": {"depth": 50}}
    async with AsyncClient() as client:
        pages = await all_pages(client, f"{server.port:012}"[:-1])
        assert await all_pages(client, recipe, {"q": "sea"}) == pages
        assert await all_pages(client, Recipe.from_json(recipe)) == pages
        assert len((await client.search("sea", topic="Book")).hits) == 5
        assert (await client.schema("Book")).attributes
    assert [page.has_next for page in pages] == [True] * (len(pages) - 1) + [False]
    assert sum(len(page.records) for page in pages) == pages[0].total > 5
    assert [request.path for request in server.requests].count("/robots.txt") == 1


@on_reactor
async def test_faults_raise_what_users_can_catch(serve):
    recipe = version_1(serve(catalogue()).url)
    async with AsyncClient() as client:
        for source, query in [("abc", "x"), ({}, "x"), (5, "x"), (recipe, {"z": 1}), (recipe, 5)]:
            with pytest.raises(InputError):
                await all_pages(client, source, query)
        for status, error in [(500, FetchError), (404, StaleRecipeError)]:
            broken = serve(catalogue({"/search": Response("", status)}))
            with pytest.raises(error):
                await all_pages(client, version_1(broken.url))
    with pytest.raises(RuntimeError, match="closed"):
        await all_pages(client, recipe)
    for options in ({"catalog": "missing.db"}, {"settings": {"FORMHUNTER_MAX_WAIT": "long"}}):
        with pytest.raises(InputError):
            await AsyncClient(**options).__aenter__()


@on_reactor
async def test_the_guards_hold(serve, names):
    inner, names["inner.test"] = serve(catalogue()), "127.0.0.1"
    moved = serve(catalogue({"/search": redirect(f"http://inner.test:{inner.port}/")}))
    closed = serve(catalogue({"/robots.txt": "User-agent: *\nDisallow: /"}))
    form = '<form action="/search" method="post"><input name="q"><button>Subscribe</button></form>'
    unsafe = serve(catalogue({"/": form}))
    async with AsyncClient() as client:
        for server, reason in [(closed, "robots_txt"), (moved, "address_refused")]:
            with pytest.raises(FetchError) as caught:
                await all_pages(client, version_1(server.url))
            assert caught.value.reason == reason
        with pytest.raises(StaleRecipeError):
            await all_pages(client, posting(unsafe))
    assert (paths(closed), paths(inner), paths(unsafe)) == ([], [], ["/"])


@on_reactor
async def test_a_practice_site_is_started():
    async with AsyncClient() as client:
        # This recipe is another site's, so the site must have answered for it to be stale.
        with pytest.raises(StaleRecipeError):
            await all_pages(client, version_1(practice_urls()["library"]))


def posting(server):
    recipe = version_1(server.url)
    recipe["request"]["method"] = "POST"
    return recipe


def doubting_models():
    """A copy of the bundled models, whose network takes no form for a search."""
    path = Path(copytree(str(data_path("models")), "models"), "network.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), "output_bias": -100.0}))
    return "models"


@on_reactor
async def test_the_configured_classifier_judges_the_form(serve):
    models = doubting_models()

    async def is_sent(**settings):
        server = serve(catalogue({"/": search_form(method="post")}))
        async with AsyncClient(settings=settings) as client:
            with suppress(StaleRecipeError):
                await all_pages(client, posting(server))
        return "/search" in paths(server)

    # Each setting alone leaves the form a search, so both must have been obeyed.
    assert await is_sent(FORMHUNTER_PREQUERY="network")
    assert await is_sent(FORMHUNTER_MODELS=models)
    assert not await is_sent(FORMHUNTER_PREQUERY="network", FORMHUNTER_MODELS=models)


@pytest.fixture
def hanging(serve):
    """A source that never answers a search for "hang", and creates a file when it is asked to."""
    release = threading.Event()

    def search(request):
        if request.query["q"] == "hang":
            Path("asked").touch()
            release.wait()
        return book_results(request)

    yield serve(catalogue({"/search": search}))
    release.set()


USES = """
import asyncio, pathlib
from formhunter.api import AsyncClient, Client

async def count(client, words="sea"):
    return sum([len(page.records) async for page in client.pages(HANGING, words)])

async def hang(client):
    task, asked = asyncio.ensure_future(count(client, "hang")), pathlib.Path("asked")
    while not asked.exists():
        await asyncio.sleep(0.01)
    asked.unlink()
    return task

async def use(**options):
    async with AsyncClient(**options) as one, AsyncClient(**options) as other:
        async for page in one.pages(PAGED, "sea"):
            print(page.has_next)
            break
        (task := await hang(one)).cancel()
        await asyncio.wait([task])
        print(task.cancelled(), *await asyncio.gather(count(one), count(other)))
        print(len((await other.search("sea", sources=[HANGING])).hits))
        print((await one.search("sea", sources=[FORBIDDEN])).outcomes[0].status)
        task = await hang(one)
    print(*await asyncio.gather(task, return_exceptions=True))
"""
USED = ["True", "True 5 5", "5", "failed", "the client is closed"]


@pytest.fixture
def uses(serve, hanging):
    """Writes the module `uses`, which leaves early, cancels, and has two clients at once."""
    forbidden = serve(catalogue({"/robots.txt": "User-agent: *\nDisallow: /"}))
    servers = {"HANGING": hanging, "PAGED": serve(paged()), "FORBIDDEN": forbidden}
    store(*servers.values())
    ids = "".join(f"{name} = '{server.port:012}'\n" for name, server in servers.items())
    Path("uses.py").write_text(USES + ids)
    return servers


PROGRAM = """
from uses import *

asyncio.run(use())
never_closed = AsyncClient()
print(asyncio.run(count(never_closed)), asyncio.run(count(never_closed)))
with Client() as client:
    print([len(page.records) for page in client.pages(HANGING, "sea")])
    left_open = client.pages(PAGED, "sea")
    print(next(left_open).has_next)

    from twisted.internet import reactor, threads
    try:
        threads.blockingCallFromThread(reactor, client.schema, "Book")
    except RuntimeError as error:
        print("AsyncClient" in str(error))
"""


def test_in_a_program_of_its_own(uses):
    done = python("-c", PROGRAM)
    assert (done.stdout.splitlines(), done.stderr) == ([*USED, "5 5", "[5]", "True", "True"], "")
    assert paths(uses["PAGED"]) == ["/search"] * 2
    assert paths(uses["FORBIDDEN"]) == []


SPIDER = """
import scrapy
from uses import *

class Host(scrapy.Spider):
    name = "host"
    start_urls = ["data:,"]

    async def parse(self, response):
        await use(settings=self.settings)
        try:
            Client().close()
        except RuntimeError as error:
            print("AsyncClient" in str(error))
        self.logger.debug("still in my own log")
        yield {"done": True}
"""


@pytest.mark.parametrize(
    ("setting", "refusal"),
    [
        ("ADDONS={}", ["True"]),
        ('ADDONS={"formhunter.addon.Addon": 0}', ["True"]),
        ("TWISTED_REACTOR_ENABLED=False", []),
    ],
)
def test_in_a_spider_of_another_project(uses, setting, refusal):
    Path("host.py").write_text(SPIDER)
    options = [setting, "LOG_FILE=host.log", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
    arguments = [word for option in options for word in ("-s", option)]
    done = python("-m", "scrapy", "runspider", "host.py", "-O", "items.json", *arguments)
    log = Path("host.log").read_text()
    assert (done.stdout.splitlines(), done.stderr) == ([*USED, *refusal], ""), log
    assert json.loads(Path("items.json").read_text()) == [{"done": True}]
    assert "still in my own log" in log
    assert "ERROR" not in log
    assert paths(uses["FORBIDDEN"]) == []


def test_a_reactor_that_does_not_run_is_refused():
    program = (
        "import asyncio, twisted.internet.reactor, formhunter.api as api\n"
        "asyncio.run(api.AsyncClient().schema('Book'))"
    )
    assert "must be the asyncio reactor" in python("-c", program).stderr


@on_reactor
async def test_arguments_of_the_wrong_type_are_input_errors(serve):
    recipe = version_1(serve(paged()).url)
    async with AsyncClient() as client:
        with pytest.raises(InputError, match="whole number"):
            await client.search("sea", topic="Book", limit="5")
        with pytest.raises(InputError, match="no value"):
            await anext(client.pages(recipe, {"q": None}))


@on_reactor
async def test_the_catalogue_is_the_one_at_hand_when_the_client_opens(serve, monkeypatch, tmp_path):
    store(serve(paged()))
    async with AsyncClient() as client:
        monkeypatch.chdir(tmp_path.parent)
        assert (await client.search("sea", topic="Book")).hits


@on_reactor
async def test_a_catalogue_that_is_made_anew_is_the_one_used(serve):
    store(serve(catalogue()))
    async with AsyncClient() as client:
        rmtree("output")
        with pytest.raises(InputError, match="no catalogue"):
            await client.ages()
        store(new := serve(catalogue()))
        for ages in await asyncio.gather(*(client.ages() for _ in range(5))):
            assert [each.id for each in ages] == [f"{new.port:012}"]


@on_reactor
async def test_a_source_is_added_corrected_and_rechecked(serve):
    server = serve(catalogue())
    async with AsyncClient() as client:
        added = (await client.add(f"{server.url}/search?q=history", query="history")).source
        await client.edit(added.id, name="Ours")
        assert [(each.id, each.name) for each in await client.sources()] == [(added.id, "Ours")]
        assert [each.outcome for each in await client.recheck()] == ["unchanged"]
        await client.edit(added.id, hide=True)
        assert await client.sources() == []
        with pytest.raises(InputError, match="no source"):
            await client.recheck("nothing")
    assert [path.name for path in Path("output").iterdir()] == ["catalog.db"]


@on_reactor
async def test_separate_clients_keep_the_delay_between_them(serve):
    server = serve(paged())

    async def first_page():
        async with AsyncClient(settings={"DOWNLOAD_DELAY": 0.2}) as client:
            await anext(client.pages(version_1(server.url), "sea"))

    await asyncio.gather(first_page(), first_page())
    times = [request.time for request in server.requests]
    assert len(times) >= 4
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.1


@pytest.mark.parametrize("name", ["FORMHUNTER_PREQUERY", "FORMHUNTER_MODELS"])
@on_reactor
async def test_a_bad_classifier_setting_is_not_blamed_on_a_source(name):
    with pytest.raises(InputError, match="nothing"):
        async with AsyncClient(settings={name: "nothing"}):
            pass
