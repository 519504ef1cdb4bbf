"""Telling which of several names a label or an identifier stands for."""

from collections.abc import Iterable, Mapping

from formhunter.resources import word_lists
from formhunter.text import is_unspaced, name_words, words

_LONGEST_LABEL = 120


class LabelIndex:
    def __init__(self, synonyms: Mapping[str, Iterable[str]], qualifiers: Iterable[str]) -> None:
        # Keys have no spaces, so that "job title", `job_title` and `jobtitle` are one.
        self._names = {"".join(name_words(name)): name for name in synonyms}
        for name, labels in synonyms.items():
            for label in labels:
                self._names.setdefault("".join(words(label)), name)
        self._names.pop("", None)
        self._unspaced = sorted(filter(is_unspaced, self._names), key=len, reverse=True)
        fillers = word_lists("labels")["fillers"].split()
        self._fillers = {"".join(words(entry)) for entry in (*fillers, *qualifiers)}

    def name_for(self, label: str, *, loosely: bool) -> str | None:
        if len(label) > _LONGEST_LABEL:
            return None
        parts = name_words(label)
        if name := self._names.get("".join(parts)):
            return name
        parts = [piece for part in parts for piece in self._split(part)]
        spans = [
            (start, end)
            for start in range(len(parts))
            for end in range(start + 1, min(start + 4, len(parts)) + 1)
            if "".join(parts[start:end]) in self._names
        ]
        covered = {place for start, end in spans for place in range(start, end)}
        rest = (part for place, part in enumerate(parts) if place not in covered)
        is_whole = all(map(self._is_filler, rest))
        keys = ["".join(parts[start:end]) for start, end in _outermost(spans)]
        # In "job location" and "book price" the topic's own word only qualifies the other.
        telling = [self._names[key] for key in keys if key not in self._fillers]
        if not telling:
            return self._names[keys[0]] if keys and is_whole else None
        return telling[0] if loosely or (is_whole and len(set(telling)) == 1) else None

    def _is_filler(self, word: str) -> bool:
        is_short = len(word) < 3 and word.isascii() and word not in {"id", "no", "nr"}
        return is_short or word.isdigit() or word in self._fillers

    def _split(self, word: str) -> list[str]:
        """Part a synonym from what is written onto it: `txtauthor`, 作者姓名."""
        if word in self._names:
            return [word]
        if is_unspaced(word):
            key = next((key for key in self._unspaced if key in word), None)
            return [piece for piece in word.partition(key) if piece] if key else [word]
        for cut in range(3, len(word) - 2):
            pair = [word[:cut], word[cut:]]
            if all(piece in self._names or piece in self._fillers for piece in pair):
                return pair
        return [word]


def _outermost(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start, end in spans
        if sum(first <= start and end <= last for first, last in spans) == 1
    ]
