import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.topics import load_topic, seeds_text
from tests.learn.sites import lookalikes, other_wine_sites, wine_examples
from tests.running import crawl, formhunter
from tests.sites import LOGIN_FORM, catalogue, paths, search_form, site


@ensureDeferred
async def test_a_learned_topic_finds_other_sites_on_it_and_no_others(serve, practice):
    examples = [serve(app) for app in wine_examples()]
    seeds = ",".join(server.url for server in examples)
    done = formhunter("learn", "Wine", "--seeds", seeds, "--wordnet", "none")
    assert done.returncode == 0, done.stderr
    assert "Learned Wine from 3 sites" in done.stdout
    assert "Sites done: 3/3" in done.stderr
    topic = load_topic("WINE")
    assert topic.field_for("Grape") == topic.field_for("Varietal")
    assert topic.field_for("Grape").is_common
    assert topic.field_for("Region").parent == topic.field_for("Origin").name
    assert topic.keyword_fields == ("sip",)
    assert all(server.url in seeds_text(topic, "seeds") for server in examples)

    unseen = [serve(app) for app in other_wine_sites()]
    others = [*(serve(app) for app in lookalikes()), *practice.values()]
    lines = (await crawl(*unseen, *others, spider="forms", topic="wine")).lines
    wine = [line for line in lines if line["topic"] == "Wine"]
    assert {line["action"] for line in wine} == {f"{server.url}/search" for server in unseen}
    assert [line for line in lines if line["on_topic"]] == wine
    assert {line["topic"] for line in lines} == {"Wine", "Book", "Job", None}


def test_one_site_is_enough_and_its_secrets_stay_out(serve, workdir):
    secret = "k3J9x7Qp2Lm8Zr4T"
    shelf = f'<select name="shelf"><option value="">Any<option>{secret}<option>"A"]\\</select>'
    home = Response(search_form(extra=shelf) + "Essays", 200, {"Set-Cookie": f"visit={secret}"})
    server = serve(catalogue({"/": home}))
    done = formhunter("learn", "Book", "--seeds", f"{server.url}/?token={secret}", "--output", "b")
    assert "from 1 site." in done.stdout, done.stderr
    assert load_topic("b").field_for("shelf").values == ('"A"]\\',)
    assert all(secret not in file.read_text("utf-8") for file in (workdir / "b").iterdir())


def test_a_pack_is_replaced_only_by_force(serve, workdir):
    server = serve(wine_examples()[0])
    file = workdir / "topics/wine/topic.toml"
    file.parent.mkdir(parents=True)
    file.write_text("my notes")
    assert "--force" in formhunter("learn", "Wine", "--seeds", server.url).stderr
    assert (file.read_text(), paths(server)) == ("my notes", [])
    assert formhunter("learn", "Wine", "--seeds", server.url, "--force").returncode == 0
    assert load_topic("wine").title_field


def test_sites_without_a_source_teach_nothing(serve, workdir):
    done = formhunter("learn", "Wine", "--seeds", serve(site({"/": LOGIN_FORM})).url)
    assert done.returncode == 2
    assert "nothing to learn Wine from" in done.stderr
    assert not list(workdir.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Wine"], "--seeds"),
        (["--seeds", "demo"], "topic name"),
        (["Wine", "--seeds", "./absent.txt", "--wordnet", "none"], "absent.txt"),
        (["Wine", "--seeds", "demo", "--theta", "nan"], "--theta"),
        (["Wine", "--seeds", "demo", "--wordnet", "nowhere"], "WordNet"),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    done = formhunter("learn", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert message in done.stderr


@ensureDeferred
async def test_a_crawl_heeds_the_non_query_words(serve, workdir):
    pack = 'format = 1\nname = "Wine"\nforms.non_query_words = "cork, cellar"'
    (workdir / "wine.toml").write_text(pack)
    boxes = '<input name="cork"><input name="cellar"><input name="cork_size">'
    server = serve(catalogue({"/": search_form(extra=boxes)}))
    line = (await crawl(server, spider="forms", topic="wine.toml")).only()
    assert (line["verdict"], line["reason"]) == ("not_search", "non_query_word")
    assert paths(server) == ["/"]
