"""All that a seed decides: the sources, and what is asked of them."""

from collections import Counter
from dataclasses import dataclass, replace
from random import Random

from tests.simulator import records
from tests.simulator.quirks import Quirks, draw
from tests.simulator.site import Site

NO_LIMIT = 1000


@dataclass(frozen=True)
class Question:
    """A search, as a person would mean it."""

    words: str = ""
    maker: str | None = None
    kind: str | None = None
    least: int | None = None
    most: int | None = None
    limit: int = NO_LIMIT

    def fields(self, topic):
        """What the person types for each field."""
        names = (
            ("author", "format", "year") if topic == "Book" else ("company", "country", "salary")
        )
        span = f"{self.least or ''}..{self.most or ''}" if self.least or self.most else None
        typed = zip(names, (self.maker, self.kind, span), strict=True)
        return {name: text for name, text in typed if text}

    def fits(self, item):
        """Whether the item has what the fields ask for. A span need only overlap the range."""
        return (
            self.maker in (None, item.maker)
            and self.kind in (None, item.kind)
            and item.high >= (self.least or item.high)
            and item.low <= (self.most or item.low)
        )


@dataclass(frozen=True)
class Case:
    seed: int
    site: Site
    partner: Site | None
    walked: str
    harvested: str | None
    """None for the whole source."""
    question: Question
    max_requests: int
    """A harvest's. The usual number is a few times the pages of the largest source."""

    @property
    def sites(self):
        return [self.site, self.partner] if self.partner else [self.site]


def case_of(seed, quirks=None):
    """The seed's case, with its own quirks unless others are given."""
    quirks, random = quirks or draw(seed), Random(f"{seed} case")
    topic = quirks.topic
    items = records.items(topic, random.choice([20, 30, 40, *range(18, 50)]), seed)
    if quirks.twins:
        items = records.with_twins(topic, items, seed)
    partner = _partner(seed, quirks, items) if quirks.partner else None
    if quirks.isbn:
        items = records.with_placeholders(items, quirks.isbn)
    common = records.SUBJECTS[topic][0].lower()
    return Case(
        seed,
        Site(seed, quirks, items),
        partner,
        walked=_words(topic, random),
        harvested=random.choice([None, None, common]),
        question=Question(common) if partner else _question(topic, random),
        max_requests=random.choice([40, 40, 40, 150]),
    )


def _partner(seed, quirks, items):
    """A plain source with some of the same things, some namesakes, and some things of its own."""
    topic, titles = quirks.topic, Counter(item.title for item in items)
    # Of look-alikes, a client that has been shown only one cannot know that there is a doubt.
    shows_all = replace(quirks, twins=False).is_healthy and quirks.links
    shared = [item for item in items[::2] if shows_all or titles[item.title] == 1]
    others = [] if quirks.hides_kind else [i for i in items[1::4] if titles[i.title] == 1]
    held = [*shared, *records.namesakes(topic, others), *records.items(topic, 8, seed, 600)]
    if quirks.isbn:
        held = records.with_placeholders(held, quirks.isbn)
    held = [replace(item, id=item.id + 1000) for item in held]
    return Site(seed, Quirks(topic=topic), held)


def _words(topic, random):
    common, *rarer = (word.lower() for word in records.SUBJECTS[topic])
    slip = common[:3] + common[4:]
    return random.choices([common, random.choice(rarer), slip, "xylophone"], [12, 4, 2, 1])[0]


def _question(topic, random):
    ends = range(1970, 2011, 5) if topic == "Book" else range(45_000, 95_000, 5000)
    least, most = sorted(random.sample(ends, 2))
    fields = random.choice(
        [
            *[{}] * 3,
            {"maker": random.choice(records.MAKERS[topic])},
            {"kind": random.choice(records.KINDS[topic])},
            {"least": least},
            {"most": most},
            {"least": least, "most": most},
        ]
    )
    words = random.choices(
        [_words(topic, random), "" if fields else "?!*"], [2 if fields else 12, 1]
    )
    return Question(words[0], limit=random.choice([NO_LIMIT, NO_LIMIT, 7]), **fields)
