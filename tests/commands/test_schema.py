from tests.running import formhunter, json_lines


def test_the_schema_and_groups_of_a_crawl(practice):
    seeds = f"seeds={practice['bookshop'].url},{practice['jobboard'].url}"
    formhunter("crawl", "forms", "-a", seeds, "-O", "feed.jsonl")
    groups = json_lines(formhunter("sources", "--groups", "--json").stdout)
    assert [group["place"][2] for group in groups] == ["Book", "Job"]
    assert "Publications > Book" in formhunter("sources", "--groups").stdout

    lines = json_lines(formhunter("schema", "--topic", "book", "--json").stdout)
    author = next(line for line in lines if line["name"] == "author")
    shop = groups[0]["members"][0]["id"]
    assert (lines[0]["name"], author["sources"][shop]["record_key"]) == ("title", "author")
    assert shop in formhunter("schema", "--topic", "Book").stdout
    assert "Book, Job" in formhunter("schema", "--topic", "Cars").stderr


def test_schema_needs_a_topic():
    done = formhunter("schema", "Book")
    assert done.returncode == 2
    assert done.stderr.strip() == "formhunter: schema takes its topic as --topic Book"
