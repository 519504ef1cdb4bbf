import pytest
from pytest_twisted import ensureDeferred

from formhunter.net.robots import Rules
from tests.running import crawl
from tests.sites import links, paths, site


@pytest.mark.parametrize(
    ("line", "is_ours"),
    [
        ("User-agent: FormHunter", True),
        ("user-agent:FORMHUNTER # them", True),
        ("User-agent: FormHunter/0.1.0", True),
        ("User-agent: FormHunter/9 (finds forms)", True),
        ("User-agent: FormHunter*", True),
        ("User-agent: *FormHunter*", True),
        ("  User agent FormHunter/1", True),
        ("Useragent : FormHunter", True),
        ("User-agent: Form", False),
        ("User-agent: Form*", False),
        ("User-agent: Hunter", False),
        ("User-agent: FormHunter2", False),
        ("User-agent: FormHunter-News", False),
        ("User-agent: *bot", False),
        ("User-agent:", False),
    ],
)
def test_the_product_token_is_matched_whole(line, is_ours):
    text = f"{line}\nDisallow: /a\nCrawl-delay: 7\n\nUser-agent: *\nDisallow: /b\nCrawl-delay: 3"
    rules = Rules.parse(text, "FormHunter")
    assert (rules.allows("/a"), rules.allows("/b")) == (not is_ours, is_ours)
    assert rules.crawl_delay == (7 if is_ours else 3)


@pytest.mark.parametrize(
    "agent", ["Shelver", "Shelver/2 (obeys robots.txt)", "Mozilla/5.0 (compatible; Shelver/2)"]
)
def test_the_user_s_own_agent(agent):
    text = "User-agent: obeys\nDisallow: /a\nUser-agent: shelver\nDisallow: /b"
    rules = Rules.parse(text, agent)
    assert (rules.allows("/a"), rules.allows("/b")) == (True, False)


@pytest.mark.parametrize(
    ("text", "forbidden", "delay"),
    [
        ("Disallow: /a\nUser-agent: *\nDisallow: /b", "b", 0),
        ("User-agent: FormHunter\nDisallow:\nUser-agent: *\nDisallow: /\nCrawl-delay: 9", "", 0),
        ("User-agent: *\nDisallow: /\nUser-agent: FormHunter", "", 0),
        ("User-agent: *\nCrawl-delay: 2\nUser-agent: Other\nDisallow: /", "", 2),
        ("User-agent: FormHunter\nNote: x\nSitemap: /m\n\nUser-agent: B\nDisallow: /a", "a", 0),
        ("User-agent: *\rDissallow /a\rDiasllow: /b\rDisalow: /c\rCrawl delay 2", "abc", 2),
        ("User-agent: *\nCrawl-delay: 4\nCrawl-delay: nan\nCrawl-delay: 1", "", 4),
        (
            "User-agent: FormHunter/1\nDisallow: /a\nCrawl-delay: 5\n"
            "User-agent: *\nDisallow: /b\nCrawl-delay: 9\n"
            "User-agent: Other\nUser-agent: formhunter\nDisallow: /c\nCrawl-delay: 2",
            "ac",
            5,
        ),
    ],
)
def test_groups(text, forbidden, delay):
    rules = Rules.parse(text, "FormHunter")
    assert "".join(name for name in "abc" if not rules.allows(f"/{name}")) == forbidden
    assert rules.crawl_delay == delay


def test_sitemaps_belong_to_no_group():
    text = "Sitemap: /a\nUser-agent: Other\nDisallow: /\nSitemap: /b"
    assert Rules.parse(text, "FormHunter").sitemaps == ("/a", "/b")


@pytest.mark.parametrize(
    ("text", "reason", "read"),
    [
        ("User-agent: FormHunter/0.1.0\nDisallow: /", "robots_txt", []),
        ("User-agent: FormHunter/0.1.0\nCrawl-delay: 86400", "crawl_delay", []),
        ("User-agent: Form\nDisallow: /\nCrawl-delay: 86400", None, ["/", "/a"]),
        ("User-agent: Form\nAllow: /\nUser-agent: *\nDisallow: /a", None, ["/"]),
    ],
)
@ensureDeferred
async def test_a_crawl_obeys_its_own_group(serve, text, reason, read):
    server = serve(site({"/robots.txt": text, "/": links("/a"), "/a": "Hello"}))
    assert ((await crawl(server)).report.reason, paths(server)) == (reason, read)
