"""Files that an earlier version wrote still open, whole."""

import shutil
import sqlite3
from contextlib import closing
from operator import itemgetter

import pytest

from formhunter.recipes import Recipe
from tests.golden.comparing import GOLDEN, run
from tests.learn.sites import other_wine_sites
from tests.running import json_lines, read_feed

V1 = GOLDEN / "stored/v1"
# These share the practice sites' fixed ports, and a server that stops takes its sessions along.
pytestmark = pytest.mark.xdist_group("fixed ports")

FORMS = read_feed(V1 / "forms.jsonl")
SOURCES = [line for line in FORMS if line["verdict"] == "deep_web"]
WITH_RECIPES = SOURCES + read_feed(V1 / "scripted.jsonl")
LIBRARY = "e873431d7c2b"


@pytest.fixture
def folder(tmp_path):
    """A copy of the stored files, with the catalogue where commands look for it."""
    shutil.copytree(V1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "output").mkdir()
    (tmp_path / "catalog.db").rename(tmp_path / "output/catalog.db")
    return tmp_path


def resume(folder, job, *arguments):
    """The feed of the finished job, which must have grown from the stored one."""
    with closing(sqlite3.connect(folder / job / "job.db")) as db, db:
        db.execute("UPDATE facts SET name = replace(name, 'FOLDER', ?)", [str(folder.resolve())])
    feed = folder / f"{job}.jsonl"
    # A job that began afresh would empty the file, and lose this line.
    before = [*read_feed(feed), {}]
    with feed.open("a") as file:
        file.write("{}\n")
    run(folder, "crawl", *arguments, "-s", f"JOBDIR={job}", "-O", feed.name)
    after = read_feed(feed)
    assert after[: len(before)] == before
    assert len(after) > len(before)
    return [line for line in after if line]


def values(lines, *keys):
    return sorted(map(itemgetter(*keys), lines))


def holds(new, old):
    """Whether all of `old` is in `new`, which may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_forms_keep_their_ids(crawled):
    keys = ("page_url", "method", "action", "id")
    assert values(read_feed(crawled / "forms.jsonl"), *keys) == values(FORMS, *keys)


def test_the_catalogue_lists_every_source(folder):
    listed = json_lines(run(folder, "sources", "--json"))
    keys = ("id", "site", "page_url", "action", "method", "topic", "confidence", "fields")
    assert values(listed, *keys) == values(SOURCES, *keys)
    assert {line["status"] for line in listed} == {"active"}
    recipes = {line["id"]: Recipe.from_json(line["recipe"]) for line in listed}
    assert recipes == {line["id"]: Recipe.from_json(line["recipe"]) for line in SOURCES}


@pytest.mark.parametrize(("topic", "words"), [("Book", "history"), ("Job", "nurse")])
def test_the_catalogue_finds_what_a_new_one_does(folder, crawled, topic, words):
    search = ("search", words, "--topic", topic, "--deadline", 60, "--json")
    old, new = (values(json_lines(run(each, *search)), "title") for each in (folder, crawled))
    assert old
    assert old == new


def test_a_crawl_resumes(folder):
    lines = resume(folder, "crawl-job", "book_forms", "-a", "browser=never")
    assert values(lines, "id", "verdict") == values(FORMS, "id", "verdict")


def test_a_harvest_resumes(folder):
    harvest = ("harvest", "-a", f"source={LIBRARY}")
    resumed = resume(folder, "harvest-job", *harvest)
    run(folder, "crawl", *harvest, "-O", "unbroken.jsonl")
    unbroken = read_feed(folder / "unbroken.jsonl")
    assert values(resumed, "url", "title") == values(unbroken, "url", "title")


def test_every_kind_of_recipe_is_stored():
    kinds = {Recipe.from_json(line["recipe"]).request.kind for line in WITH_RECIPES}
    assert kinds == {"form", "endpoint", "browser"}


@pytest.mark.parametrize("line", WITH_RECIPES, ids=itemgetter("id"))
def test_a_recipe_round_trips(line):
    recipe = Recipe.from_json(line["recipe"])
    assert holds(recipe.to_json(), {**line["recipe"], "version": 2})
    assert Recipe.from_json(recipe.to_json()) == recipe
    assert "river" in recipe.values_for("river").values()


def test_the_topic_pack_recognises_other_sites(folder, serve):
    seeds = ",".join(serve(app).url for app in other_wine_sites())
    arguments = ("-a", "topic=wine/topic.toml", "-a", f"seeds={seeds}", "-a", "browser=never")
    run(folder, "crawl", "forms", *arguments, "-O", "wine.jsonl")
    sources = [line for line in read_feed(folder / "wine.jsonl") if line["verdict"] == "deep_web"]
    assert values(sources, "topic", "on_topic") == [("Wine", True)] * 2


def test_the_models_decide_as_they_were_trained(folder):
    (folder / "page.html").write_text(
        '<form action="/"><label>Search <input name="q"></label><button>Go</button></form>'
        '<form action="/zork"><label>Title <input name="zork"></label><button>Go</button></form>'
    )

    def searchable(*settings):
        shown = run(folder, "inspect", "page.html", "--json", *settings)
        return [line["searchable"] for line in json_lines(shown)]

    assert searchable() == [True, True]
    assert searchable("-s", "FORMHUNTER_MODELS=models") == [True, False]
