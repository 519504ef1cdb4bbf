from random import Random

from formhunter.page import Page
from formhunter.page.between import lines_between
from formhunter.page.visible import lines_of

TAGS = ("div", "span", "b", "section", "div hidden", "span class='d-none'")


def markup(random, depth):
    parts = []
    for _ in range(random.randrange(4) if depth else 0):
        tag = random.choice(TAGS)
        parts.append(f"<{tag}>{markup(random, depth - 1)}</{tag.split()[0]}>")
        parts.append(random.choice(("", " ", "one", " two ", "<br>three")))
    return random.choice(("", "word ")) + "".join(parts)


def test_the_lines_around_two_blocks_are_those_of_the_whole_page():
    for random in map(Random, range(200)):
        a, b, c, d, e = (markup(random, 2) for _ in range(5))
        body = f"{a}<main>{b}<p>FIRST</p>{c}</main>{d}<div><span>{e}<p>SECOND</p></span></div>{a}"
        root = Page("http://a.example/", f"<body>{body}<script>x</script>").root
        first, second = root.iter("p")
        assert lines_of([root]) == [
            *lines_between(None, first),
            "FIRST",
            *lines_between(first, second),
            "SECOND",
            *lines_between(second, None),
        ]
