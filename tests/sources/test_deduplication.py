import pytest

from formhunter.results.model import Record
from formhunter.sources.deduplication import RecordDeduplicator


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (Record("A", "http://h/1"), Record("A", "http://h/2"), 2),
        (Record("A", "http://h/?id=1"), Record("A", "http://h/?id=2"), 2),
        (Record("A", "http://h/#/1"), Record("A", "http://h/#/2"), 2),
        (Record("A", "http://h/", {"year": 1}), Record("A", "http://h/", {"year": 2}), 2),
        (Record("A", None, {"place": "Oslo"}), Record("A", None, {"place": "Rome"}), 2),
        (Record("A", text="A in Oslo"), Record("A", text="A in Rome"), 2),
        (Record("A", text="1. A in Oslo"), Record("A", text="7. A in Oslo"), 1),
        (Record("A", None, {"Score": 1}), Record("a", None, {"Score": 2}), 1),
        (Record("A", "http://h/1;jsessionid=a1"), Record("A", "http://h/1;jsessionid=b2"), 1),
        (Record("A", "http://h/?id=1&pos=3"), Record("A", "http://h/?pos=9&id=1"), 1),
        (Record("A", "http://h/1?w=first"), Record("A", "http://h/1?w=second"), 1),
        (Record("A", "http://h/1", {"x": "… a"}), Record("A", "http://h/1", {"x": "b …"}), 1),
    ],
)
def test_two_results(first, second, count):
    register = RecordDeduplicator()
    register.enter([first], "first")
    register.enter([second], "second")
    assert len(register) == count


def test_unknown_names_for_position_and_search_are_learned():
    def page(search, *books):
        return [
            Record(title, f"http://h/?b={number}&n={row}&z={search}", {"#": row})
            for row, (number, title) in enumerate(books, 1)
        ]

    register = RecordDeduplicator()
    assert register.enter(page("k7", (1, "A"), (2, "B"), (3, "B")), "x") == [0, 1, 2]
    assert register.enter(page("m9", (3, "B"), (4, "B"), (1, "A")), "y") == [2, 3, 0]


@pytest.mark.parametrize(
    "link", ["/r?signature={}", "/r;ticket={}", "/r?sid=100000{}", "/#/r?ticket={}"]
)
def test_records_that_differ_only_in_an_id_that_looks_like_a_token_stay_apart(link):
    records = [Record("Letter", "http://h" + link.format(number)) for number in range(5)]
    deduplicator = RecordDeduplicator()
    assert deduplicator.enter(records[:1], "a") == [0]
    assert deduplicator.enter(records[1:2], "b") == [1]
    assert deduplicator.enter(records, "c") == [0, 1, 2, 3, 4]


def test_a_signature_that_is_new_each_time_makes_no_new_record():
    def page(salt):
        return [Record("Letter", f"http://h/r?id={n}&signature={salt}{n}") for n in range(3)]

    deduplicator = RecordDeduplicator()
    assert deduplicator.enter(page("a"), "x") == deduplicator.enter(page("b"), "y") == [0, 1, 2]
