from formhunter.common.json_values import object_members, walk_json

DOCUMENT = {"hits": [{"id": 1}], "meta": {"total": 1}}


def paths(*args, **options):
    return [path for path, _ in walk_json(DOCUMENT, *args, **options)]


def test_the_outermost_values_come_first():
    assert paths() == [(), ("hits",), ("meta",), ("hits", 0), ("meta", "total"), ("hits", 0, "id")]
    assert dict(walk_json(DOCUMENT))["hits", 0, "id"] == 1


def test_a_walk_keeps_to_its_members_and_its_depth():
    assert paths(object_members) == [(), ("hits",), ("meta",), ("meta", "total")]
    assert paths(max_depth=1) == [(), ("hits",), ("meta",)]
