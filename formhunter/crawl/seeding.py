"""From the `seeds` argument to seeds."""

import logging
from collections.abc import Iterable, Iterator
from typing import Protocol

from formhunter.common.errors import InputError
from formhunter.crawl.seed_files import (
    Alias,
    BadLine,
    Seed,
    names_a_file,
    read_seeds,
    seed_file_lines,
    seeds_from_argument,
)
from formhunter.topics import Topic, bundled_topics, seeds_text

logger = logging.getLogger(__name__)

NOTICE = {"formhunter_notice": True}
"""Marks a log record that the console shows although it is not a warning."""


class PracticeSites(Protocol):
    """Starts the bundled practice sites."""

    def start_demo(self) -> list[str]:
        """Start those that the alias `demo` stands for, and return their addresses."""

    def start_if_named(self, url: str) -> None:
        """Start a site that is not in `demo`, if `url` is on one."""


class Seeding:
    """Reads seeds from a file, a list of addresses or the topic, and expands their aliases."""

    def __init__(self, topic: Topic | None, practice: PracticeSites) -> None:
        self._topic = topic
        self._practice = practice
        self._expanded: set[str] = set()

    def seeds(self, argument: str | None) -> Iterator[Seed]:
        if argument is None:
            return self._expand(self._topic_seeds())
        if names_a_file(argument):
            return self._expand(read_seeds(seed_file_lines(argument), argument))
        return self._expand(seeds_from_argument(argument))

    def _topic_seeds(self) -> Iterable[Seed | Alias | BadLine]:
        if self._topic is None:
            return [Alias("demo")]
        if (text := seeds_text(self._topic, "seeds")) is None:
            raise InputError(f"the topic {self._topic.name} has no seeds.txt: add -a seeds=...")
        return read_seeds(text.splitlines(), f"{self._topic.name}'s seeds.txt")

    def _expand(self, entries: Iterable[Seed | Alias | BadLine]) -> Iterator[Seed]:
        for entry in entries:
            if isinstance(entry, Seed):
                self._practice.start_if_named(entry.url)
                yield entry
            elif isinstance(entry, BadLine):
                logger.warning("Skipped %s", entry)
            elif entry.name not in self._expanded:
                self._expanded.add(entry.name)
                yield from self._practice_seeds() if entry.name == "demo" else self._public_seeds()

    def _practice_seeds(self) -> Iterator[Seed]:
        urls = self._practice.start_demo()
        logger.info(
            "Crawling the bundled practice sites, started on loopback. "
            "Name your own with -a seeds=FILE or -a seeds=URL,URL.",
            extra=NOTICE,
        )
        for url in urls:
            yield Seed(url, scheme_given=True)

    def _public_seeds(self) -> Iterator[Seed]:
        for topic in [self._topic] if self._topic else bundled_topics():
            if (text := seeds_text(topic, "public")) is None:
                raise InputError(f"the topic {topic.name} has no public.txt")
            yield from self._expand(read_seeds(text.splitlines(), f"{topic.name}'s public.txt"))
