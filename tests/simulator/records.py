"""The records that simulated sources hold."""

from dataclasses import dataclass, replace
from random import Random

SUBJECTS = {
    "Book": ("History", "Life", "Love", "World", "Harbour"),
    "Job": ("Engineer", "Manager", "Assistant", "Nurse", "Driver"),
}
"""Every title has one of these words. The first is the most frequent."""
MAKERS = {
    "Book": ("Ines Marlowe", "Tomas Reinholt", "Yuki Castellan", "Omar Fenwick", "Greta Lindqvist"),
    "Job": ("Quillon Ltd", "Tarn Logistics Inc", "Vesper Group", "Oakum Ltd", "Brindle LLC"),
}
KINDS = {"Book": ("Paperback", "Hardcover", "Audiobook"), "Job": ("Canada", "Ireland", "Kenya")}
"""The options of the form's select: a book's format, a vacancy's country."""
_FREQUENCIES = (9, 5, 3, 2, 1)
_SYLLABLES = [consonant + vowel for consonant in "bdgkmnprstz" for vowel in "aiou"]


@dataclass(frozen=True)
class Item:
    """A book or a vacancy, as one source holds it."""

    id: int
    work: int
    """Equal for items that are the same thing, in whatever source."""
    title: str
    maker: str
    kind: str
    low: int
    high: int
    """A salary's span, or a year twice."""
    isbn: str
    blurb: str
    """Searched by a full-text index, and not shown in lists."""
    price: int = 0
    """A book's. Only sources that change from night to night have this and the following."""
    also: tuple[tuple[str, str], ...] = ()
    """Further labels and values to show."""
    on_page: str = ""
    """A value that only its own page shows."""


def items(topic, number, seed, first_id=100):
    """So many items, each with a title of its own. Items with other IDs have other titles."""
    return [_item(topic, first_id + n, seed) for n in range(number)]


def with_twins(topic, originals, seed):
    """The items, with look-alikes of some: further copies of a book, or further vacancies."""
    random, result = Random(f"{seed} twins"), list(originals)
    for n, item in enumerate(random.choices(originals, k=len(originals) // 5)):
        twin = replace(item, id=400 + n, work=item.work if topic == "Book" else 400 + n)
        beside = result.index(item) + 1
        result.insert(random.choice([beside, random.randrange(len(result))]), twin)
    return result


def with_placeholders(originals, placeholder):
    return [replace(item, isbn=placeholder) if item.work % 3 else item for item in originals]


def namesakes(topic, originals):
    """Other things that are easily taken for these: a sequel, or another maker's or country's."""
    found = []
    for n, item in enumerate(originals):
        other = replace(item, id=500 + n, work=500 + n, isbn=_isbn(500 + n))
        if n % 2:
            found.append(replace(other, maker=_after(item.maker, MAKERS[topic])))
        elif topic == "Book":
            found.append(replace(other, title=f"{item.title} II"))
        else:
            found.append(replace(other, kind=_after(item.kind, KINDS[topic])))
    return found


def _item(topic, number, seed):
    random = Random(f"{seed} item {number}")
    (subject,) = random.choices(SUBJECTS[topic], _FREQUENCIES)
    code, base = (number * 7919 + seed) % len(_SYLLABLES) ** 3, len(_SYLLABLES)
    name = "".join(_SYLLABLES[code // base**place % base] for place in range(3)).title()
    if topic == "Book":
        title = random.choice(["A {} of {}", "The {} in {}", "{} after {}"]).format(subject, name)
        low = high = random.randrange(1960, 2021)
    else:
        title = random.choice(["{} for {}", "Senior {}, {} team", "{} ({})"]).format(subject, name)
        low = random.randrange(30, 90) * 1000
        high = low + random.randrange(5, 30) * 1000
    maker, kind = random.choice(MAKERS[topic]), random.choice(KINDS[topic])
    blurb = random.choice([*SUBJECTS[topic], *[""] * 15])
    return Item(number, number, title, maker, kind, low, high, _isbn(number), blurb)


def _isbn(number):
    digits = f"97803{number * 4099:07}"
    check = -(sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10
    return f"{digits}{check}"


def _after(value, choices):
    return choices[(choices.index(value) + 1) % len(choices)]
