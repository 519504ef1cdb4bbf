"""Whether a page's values are those of another record than the listing's."""

from formhunter.common.people import is_same_person, people_in
from formhunter.common.text import text_key, words
from formhunter.common.values import ISBN
from formhunter.results.attributes.naming import main_fields
from formhunter.results.model import Record
from formhunter.topics import Topic


def contradicts(listed: Record, stated: Record, shown: str, topic: Topic) -> bool:
    """Whether the page has another identifier or maker, and the listing's is nowhere in `shown`.

    If one title only starts the other, another place or salary is enough. Years, publishers and
    prices are not, as those of one work differ between its editions.
    """
    main = {each.type: each for each in main_fields(topic)}
    maker = main.get("person") or main.get("organisation")
    is_doubtful = text_key(listed.title) != text_key(stated.title)
    key = text_key(shown)
    for field in sorted(
        topic.fields, key=lambda each: (not each.identifies, each.type == "salary")
    ):
        name = f"{field.name}_min" if field.type == "salary" else field.name
        one, other = str(listed.fields.get(name, "")), str(stated.fields.get(name, ""))
        if not one or not other:
            continue
        if one == other:
            is_doubtful = is_doubtful and not field.identifies
        elif field.type == "isbn":
            if one not in (ISBN.parse(each[0]) for each in ISBN.find(shown)):
                return True
        elif field.identifies:
            return text_key(one) != text_key(other)
        elif field.type == "salary" and is_doubtful:
            period = f"{field.name}_period"
            return listed.fields.get(period) == stated.fields.get(period)
        elif len(one) > 3 and (field is maker or (is_doubtful and field.type == "place")):
            # "Department of Health" is not "Department of Energy".
            is_strict = is_doubtful and field.type == "organisation"
            is_absent = _share(one, f"{key} {text_key(other)}") <= (0.5 if is_strict else 0)
            if is_absent or (field.type == "person" and _are_namesakes(one, other, key)):
                return True
    return False


def _are_namesakes(one: str, other: str, key: str) -> bool:
    """Whether two makers are other people though they share a word, as Clara and Alice Walsh do."""
    ours, theirs = people_in(one), people_in(other)
    are_others = not any(is_same_person(a, b) for a in ours for b in theirs)
    return bool(ours and theirs) and are_others and 0 < _share(one, key) < 1


def _share(value: str, key: str) -> float:
    """The share of a value's words that a text's key has."""
    found = [word in key for word in words(value) if len(word) > 2 or not word.isascii()]
    return sum(found) / max(len(found), 1)
