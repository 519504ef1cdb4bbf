"""Records among groups, other builds, dead scripts and menus that say "More"."""

from formhunter.results.records import find_records
from tests.results.records.cluttered_pages import OTHERS, PROSE, cluttered, each


def titles_in(content):
    return [record.title for record in find_records(cluttered(content), "river").records]


def test_a_record_alone_under_its_heading_is_of_the_list():
    def group(name, titles):
        rows = (f"<div class='job'><a href='/r/{t}'>River {t}</a><p>Hull</p></div>" for t in titles)
        return f"<section><h3>{name}</h3>{''.join(rows)}</section>"

    groups = group("Design", OTHERS[:1]) + group("Works", OTHERS[1:5]) + group("Law", OTHERS[5:6])
    assert titles_in(f"<p>6 jobs</p><div>{groups}</div>") == [f"River {t}" for t in OTHERS[:6]]


def test_hits_of_two_builds_are_one_list():
    builds = (
        f"<p>{PROSE}</p><cite>a.example</cite>",
        f"<table><tr><td><b>Answer</b><ul><li><i>{PROSE}</i></li></ul></td></tr></table>",
    )
    rows = "".join(
        f"<div class='b{n % 2}'><h3><a href='/r/{n}'>River {t}</a></h3>{builds[n % 2]}</div>"
        for n, t in enumerate(OTHERS[:10])
    )
    assert titles_in(f"<div>{rows}</div>") == [f"River {t}" for t in OTHERS[:10]]


def test_editions_with_one_title_are_told_from_their_series():
    titles = ["Song of the river", *["River 627"] * 5]
    rows = "".join(
        f"<tr><td><a href='https://example.org/s/index/1'>The Ship of Fools</a> 2 "
        f"<a href='https://example.org/s/album/{n}'>{title}</a> (199{n})</td></tr>"
        for n, title in enumerate(titles)
    )
    assert titles_in(f"<h2>Results</h2><table>{rows}</table>") == titles


def test_more_in_each_menu_is_no_next_page():
    menus = each("<div><b>{name}</b> <a href='/shelf/{n}'>Show more</a></div>", 3)
    hit = "<p>1 result</p><ul><li><a href='/r/1'>Rivers of the North</a><p>Ann Lee, 1998</p></ul>"
    found = find_records(cluttered(f"{menus}<p>{'Welcome to our shop. ' * 20}</p>{hit}"), "river")
    assert (len(found.records), found.next_url) == (1, None)


def test_a_row_that_a_script_never_writes_is_no_record():
    rows = "".join(
        f"<script>if ({n} != 0) {{ document.write('<li><a href=/r/{n}>River {title}</a>"
        "<p>On the shelf</p></li>'); }</script>"
        for n, title in enumerate(OTHERS[:5])
    )
    assert titles_in(f"<p>4 results</p><ul>{rows}</ul>") == [f"River {t}" for t in OTHERS[1:5]]
