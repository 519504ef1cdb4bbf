"""What a source says that it holds: in its form's prompt, its name and its count of hits."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from formhunter.common.text import Phrases, singular, stem, words
from formhunter.common.word_lists import entry_set, phrases, word_lists
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import ProbeSet
from formhunter.topics import Topic
from formhunter.topics.matching import core_terms, kind_entries, rivals_of, without_verbs

_COUNTED = re.compile(r"\d\s?(\D{1,30})")
_ENGLISH_PROMPTS = frozenset({"search", "find", "browse"})


class SelfDescription:
    """The words by which a source names its records, as in "Find films by title"."""

    def __init__(self, probe_set: ProbeSet) -> None:
        page, labels = probe_set.form_page, probe_set.form_labels
        names = [*outline_of(page).headings, *labels]
        names += page.root.xpath("//meta[@name='description' or @name='generator']/@content")
        for probe in probe_set.fruitful:
            total, text = probe.result_page.total, probe.answer.page.visible_text
            if total and (at := text.find(f"{total} ")) >= 0:
                names += _COUNTED.findall(text[at : at + 30])[:1]
        asked = {word for each in probe_set.fruitful for word in words(each.answer.query or "")}
        self._words = [word for word in without_verbs(words(" ".join(names))) if word not in asked]
        # What follows "by" are fields: "Find people by job".
        ends = entry_set("topic_signs", "before_fields")
        self._sought = [
            word
            for label in labels
            if phrases("search", "verbs").find(label)
            for word in takewhile(lambda word: word not in ends, without_verbs(words(label)))
        ]

    def seeks(self, topic: Topic) -> bool:
        """Whether the form offers to find the topic's records."""
        return bool(core_terms(topic).find_in_words(self._sought))

    def seeks_other_kind(self, topic: Topic) -> bool:
        """Whether the form offers to find a known kind of record, and not the topic's."""
        return not self.seeks(topic) and _has_rival(self._sought, topic)

    def names(self, topic: Topic) -> bool:
        """Whether it has a word for the topic's records or for their sites."""
        terms = Phrases((topic.name, *topic.core_terms, *topic.site_terms))
        return bool(terms.find_in_words(self._words))

    def names_other_kind(self, topic: Topic) -> bool:
        """Whether it has a word for a known kind of record, and none for the topic's."""
        return not core_terms(topic).find_in_words(self._words) and _has_rival(self._words, topic)

    def may_seek_other_kind(self, topic: Topic) -> bool:
        """Whether the form offers another kind, or an unknown one while nothing names the topic."""
        if self.seeks_other_kind(topic):
            return True
        if core_terms(topic).find_in_words(self._words):
            return False
        # No list has every kind, but in English a plural after "find" is one.
        concepts = (term for each in topic.concepts for term in each.terms)
        own = Phrases((*topic.related_terms, *topic.site_terms, *concepts))
        return not _ENGLISH_PROMPTS.isdisjoint(self._sought) and any(
            singular(word) != word
            and word not in entry_set("topic_signs", "any_records")
            and not (topic.field_for(singular(word)) or own.find(f"{word} {singular(word)}"))
            for word in self._sought
        )


def _has_rival(found: Sequence[str], topic: Topic) -> bool:
    names, foreign = _rival_names(topic)
    return bool(names.intersection(map(stem, found)) or foreign.find_in_words(found))


@lru_cache(maxsize=32)
def _rival_names(topic: Topic) -> tuple[set[str], Phrases]:
    # A shop has products, whatever it sells.
    kinds = rivals_of(topic, dict.fromkeys(word_lists("other_topics"), 0)).keys() - {"products"}
    names = {stem(name) for kind in kinds for name in kind_entries(kind, "names")}
    foreign = Phrases(name for kind in kinds for name in kind_entries(kind, "foreign_names"))
    return names, foreign
