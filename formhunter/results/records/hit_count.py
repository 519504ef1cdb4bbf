"""Reading what a page says about the number of its results.

Each word becomes one letter for its role, so that the same few patterns read every language.
"Results 1 - 10 of 233" is spelled `RN-NON`. `_LETTERS` has the letters of the roles in
`hit_count.toml`. Besides those, N is a number, w is any other word and | ends a sentence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from formhunter.common.text import any_of, fold, is_unspaced, squash
from formhunter.common.word_lists import phrases, word_lists
from formhunter.results.model import TotalKind

_LETTERS = {
    "item": "I", "counter": "C", "of": "O", "through": "-", "found": "F", "filler": "",
    "page": "P", "step": "S", "none": "Z", "veto": "V", "result": "R", "one": "1",
}  # fmt: skip
_PUNCTUATION = {":": ":", "(": "(", "[": "(", ")": ")", "]": ")", "\n": "|", "..": "-", ".": "."}
_PUNCTUATION |= {"【": "(", "】": ")"}
_NUMBER = r"\d{1,3}(?:,\d\d)*(?:[,.' ’]\d{3}){1,4}(?!\d)|\d{1,12}(?:[.,]\d{1,2}(?!\d))?"
_FREE = r"(?<!N-)(?<![SP])"  # not a range's end, a step or a page's number
_ALL = r"(?![SO-]P(?!:?N))"  # not "per page"
_LAST = r"(?!-N|P)"
_NOTHING = re.compile(r"Zw{0,2}R|Zw{0,2}Iw{0,3}[FR]|Fw?Zw?I|\|Z[wI]{1,2}F")
_LIMITED = re.compile(rf"N(?:O|w?[RIC]{_ALL})")
_RANGE = re.compile(r"(?<!P)(?<!P:)N(?=\|?-\|?N)")
_LEAST_LIMIT = 5
_SPELLED_ONE = re.compile(r"(?<=F)1(?=[RI])|(?:^|(?<=F))1(?=w?R|w?Iw?F)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}[.!?]) |(?<=。)")
_PLURAL_MARK = re.compile(r"(?<=[a-z])\((?:e?s|e?n|e)\)")
_GLUED = re.compile(r"(?<![^\W\d])[^\W\d]{2,30}+(?=\d)")
_DASHED = re.compile(r"\d+ ?[-–] ?\d")
_MAX_LINE = 1000
_MAX_DENIAL = 250
STRONG = 3
"""The least weight of a count that proves that there are results."""


class CountPattern(NamedTuple):
    """One way to word a total."""

    name: str
    example: str
    """A text that states a total of 233 in this way."""
    weight: float
    """How surely the wording states the total."""
    spelling: str
    """A regular expression over the letters. Its group is the total."""


COUNT_PATTERNS = (
    CountPattern(
        "range of total",
        "Results 1 - 10 of 233",
        6,
        r"(?<!P)(?<!P:)(?<!NO)N\|?-\|?N\)?[RIC]?[w-]{0,2}\|?\(?[OF]\|?[wOS]?F?O?:?(N)(?!P)",
    ),
    CountPattern("counter, then range", "233件中 1～10件", 6, rf"{_FREE}(N)C[(,w]?N-NC"),
    CountPattern("some of total items", "Showing 10 of 233 books", 5, r"(?<![P-])NO(N)w?[RI]"),
    CountPattern("some items of total", "10 books of 233", 5, r"N[RI]w?O(N)(?!P)"),
    CountPattern("result of total", "Result 1 of 233", 5, r"R[:(]?NO(N)(?!P)"),
    CountPattern("total, then range", "233 sonuçtan 1-10", 5, rf"{_FREE}(N)C?[RI][w(]{{0,2}}N-N"),
    CountPattern(
        "range, total in brackets", "1-10 (233)", 4.5, r"(?<![PN-])N-N[RIC]?\((N)[RICF]?\)"
    ),
    CountPattern(
        "page of pages, total", "Page 1 of 12, total 233", 4, r"P:?NONP?[(-]?F:?(N)(?![PO-])"
    ),
    CountPattern("some of total alone", "Showing 10 of 233", 1.8, r"\|wNO(N)\|"),
    CountPattern("total results", "233 results", 4, rf"{_FREE}(N)C?[wFI]?R{_ALL}"),
    CountPattern("found total items", "Found 233 books", 4, r"F[w:O]?(N)C?w{0,2}[RIC]"),
    CountPattern(
        "total items found", "233 books were found", 4, rf"{_FREE}(N)C?w{{0,3}}[RIC]w{{0,2}}F"
    ),
    CountPattern("total above results", "233\nresults", 3, r"(?<!w)\|(N)\|R"),
    CountPattern("items found, total", "Books found: 233", 3.5, rf"[RI]w{{0,2}}F:?\|?(N){_LAST}"),
    CountPattern("total of items", "Total of books: 233", 3.5, rf"F(?:w?O)?[RI]:?\|?(N){_LAST}"),
    CountPattern("results, total", "Results (233)", 3, rf"(?<!S)R[:(]\|?(N){_LAST}"),
    CountPattern("results, total, counter", "検索結果 233件", 3, r"R(N)C"),
    CountPattern("total of results", "233 de rezultate", 3, rf"(?<![-N]){_FREE}(N)OR{_ALL}"),
    CountPattern("number of items", "Number of books: 233", 3, r"\|w?O[RI]w{0,3}:\|?(N)\|"),
    CountPattern("found items, total", "Found books for rivers 233", 3, r"F[RI]w{0,2}[OF]?(N)[C|]"),
    CountPattern("results, bare total", "Search results 233", 2.5, r"\|w{0,2}R-?(N)\|"),
    CountPattern("total found alone", "233 found", 3, r"\|(N)F(?=[.|])"),
    # Too weak to prove that there are results, but their count if there are.
    CountPattern(
        "results for words, total in brackets",
        "Results for rivers (233)",
        2.5,
        r"R[w:]{1,7}\((N)[C)]",
    ),
    CountPattern(
        "results for words, total", "Results for rivers: 233", 2.5, r"[RF]w{1,7}:(N)[IC|]"
    ),
    CountPattern(
        "found total of anything", "Found 233 old maps", 2, r"F[w:]{0,4}(N)w{1,3}(?:[|:]|F)"
    ),
    CountPattern("total of anything found", "233 old maps found", 2, r"\|(N)w{1,3}F"),
    CountPattern("total items", "233 books", 2, rf"{_FREE}(N)(?:w{{0,2}}I|C|w{{2,3}}R){_ALL}"),
    CountPattern("total found", "We have 233 matching your search", 2, rf"{_FREE}(N)F"),
    CountPattern("items, total", "Books (233)", 1.8, r"\|w?O?I[:(](N)\)?\|"),
    CountPattern("total, words, items", "233 senior river pilot jobs", 1.5, r"\|(N)w{3,6}I"),
    CountPattern("total above items", "233\nopen positions", 1.5, r"(?<!I)\|(N)\|w?I\|(?!N\|)"),
    CountPattern("items, bare total", "Jobs 233", 1.5, r"(?<!N)\|w?I(N)\|(?![wI]{1,2}N\|)"),
    CountPattern("found, total", "Total: 233", 1.8, rf"F:?(N){_LAST}"),
)


@dataclass(frozen=True, slots=True)
class Count:
    """A number that may be the total."""

    value: int
    weight: float
    offset: int
    """Of its line in the text."""
    pattern: str
    """The name of the pattern that found it."""
    kind: TotalKind = "exact"
    shown: range | None = None
    """The places of the page's rows, from 1, if it states them beside the total."""


@dataclass(frozen=True, slots=True)
class Statements:
    """What a text says about the number of results."""

    counts: tuple[Count, ...]
    denials: tuple[int, ...]
    """The offsets of the lines that say that nothing was found."""
    limit: int | None = None
    """After how many hits the list says that it is cut: 0 if it does not say where."""

    def bounded(self, count: Count | None) -> Count | None:
        """The count, as a lower bound if it may only be where the list is cut."""
        if self.limit is None or (count and self.limit not in (0, count.value)):
            return count
        if count:
            return replace(count, kind="at_least") if count.value else count
        return Count(self.limit, STRONG, 0, "limit", "at_least")


class _Token(NamedTuple):
    text: str
    qualifier: str = ""
    """Of a number: the list under `before` or `after` that has the words next to it."""


class _Sentence(NamedTuple):
    spelled: str
    tokens: list[_Token]
    """One for each letter."""
    is_denial: bool
    limits: list[int]


def read_statements(text: str, query: str = "", start: int = 0, end: int = 0) -> Statements:
    """What `text` states outside the span from `start` to `end`, which holds the records."""
    query = squash(fold(query))
    symbols, tokens, offsets, denials = ["|"], [_Token("")], [0], []
    limits: list[int] = []
    for offset, line in _lines(text, start, end):
        for sentence in _sentences(line, query):
            denials += [offset] * sentence.is_denial
            limits += sentence.limits
            symbols.append(sentence.spelled)
            tokens += sentence.tokens
            offsets += [offset] * len(sentence.tokens)
    counts = [
        Count(
            value,
            pattern.weight,
            offsets[match.start(1)],
            pattern.name,
            _kind(token),
            _shown(match, tokens),
        )
        for pattern, match in _matches("".join(symbols))
        if (value := _value((token := tokens[match.start(1)]).text)) is not None
        and not (token.qualifier == "limit" and value in limits)
    ]
    return Statements(tuple(counts), tuple(denials), max(limits, default=None))


@lru_cache(maxsize=32)  # the pages of a listing differ in their numbers, but not in their spelling
def _matches(spelled: str) -> list[tuple[CountPattern, re.Match[str]]]:
    return [
        (each, match) for each in COUNT_PATTERNS for match in re.finditer(each.spelling, spelled)
    ]


@lru_cache(maxsize=2048)  # most lines are on each page of a listing
def _sentences(line: str, query: str) -> list[_Sentence]:
    """The line's sentences, less those with a veto."""
    letters = _vocabulary()[1]

    def unglued(word: re.Match[str]) -> str:
        """Only styles may part a word from the number in the next element."""
        is_known = word[0] in letters or (len(word[0]) > 2 and query.endswith(word[0]))
        is_range = _DASHED.match(word.string, word.end()) and len(word[0]) > 4
        return f"{word[0]} " if is_known or is_range else word[0]

    line = _GLUED.sub(unglued, _unfiltered_size().sub("", _PLURAL_MARK.sub("", fold(line))))
    # An echo of the query must not pass for the site's own words, or for a count.
    if " " in query or letters.get(query) == "V" or (query.isdecimal() and len(query) > 3):
        line = line.replace(query, "x")
    return list(filter(None, map(_spelled, _SENTENCE_END.split(line))))


@lru_cache(maxsize=2048)  # and in the answers to other queries
def _spelled(text: str) -> _Sentence | None:
    letters = _vocabulary()[1]
    found = [token for token in _tokens(text) if letters.get(token.text) != ""]
    spelled = "".join(letters.get(t) or ("N" if t[0].isdecimal() else "w") for t, _ in found)
    spelled = _SPELLED_ONE.sub("N", spelled).replace("1", "w")
    if "V" in spelled:
        return None
    is_denial, limits = _is_denial(text, spelled), _limits(text, spelled, found)
    return _Sentence(f"{spelled}|", [*found, _Token("")], is_denial, limits)


@cache
def _unfiltered_size() -> re.Pattern[str]:
    """The "(filtered from 200 total entries)" of a table, which counts all its rows."""
    said = any_of(*map(fold, word_lists("hit_count")["unfiltered"]["words"]))
    return re.compile(rf"[(（][^()（）]{{0,40}}{said}[^()（）]{{0,50}}[)）]")


def bare_count(text: str, offset: int) -> Count | None:
    """The only number in a text that is known to state the total, unless it counts pages."""
    letters, tokens = _vocabulary()[1], _tokens(fold(text))
    numbers = [token for token in tokens if token.text[0].isdecimal()]
    if len(numbers) != 1 or any(letters.get(token.text) in ("P", "S", "V") for token in tokens):
        return None
    if numbers[0].qualifier == "limit" or (value := _value(numbers[0].text)) is None:
        return None
    return Count(value, 1, offset, "named element", _kind(numbers[0]))


def _tokens(sentence: str) -> list[_Token]:
    """The sentence's words and numbers. The words of a bound or an estimate join their number."""
    before, after = _qualifiers()
    matches = list(_vocabulary()[0].finditer(sentence))
    qualifiers, absorbed = {}, set[int]()
    for number in (match for match in matches if match[0][0].isdecimal()):
        start, end = number.span()
        near = before.search(sentence, max(start - 25, 0), start) or after.match(sentence, end)
        if near and near.lastgroup:
            qualifiers[start] = near.lastgroup
            if near.lastgroup != "limit":
                absorbed.update(range(*near.span(near.lastgroup)))
    kept = (match for match in matches if match.start() not in absorbed)
    return [_Token(match[0], qualifiers.get(match.start(), "")) for match in kept]


def _limits(sentence: str, spelled: str, tokens: list[_Token]) -> list[int]:
    """Where the sentence says that the list is cut, or 0 if it says only that it is."""
    numbers = {
        at: _value(tokens[at].text) or 0 for at, letter in enumerate(spelled) if letter == "N"
    }
    is_limited = any(
        tokens[at].qualifier == "limit" and value >= _LEAST_LIMIT and _LIMITED.match(spelled, at)
        for at, value in numbers.items()
    )
    if is_limited:
        return [
            value
            for at, value in numbers.items()
            if tokens[at].qualifier == "limit" or "O" in spelled
        ]
    is_about_hits = len(sentence) <= _MAX_DENIAL and (
        numbers or "O" not in spelled or "R" in spelled
    )
    if is_about_hits and phrases("hit_count", "cut", "phrases").find(sentence):
        return [max(numbers.values(), default=0)]
    return []


def _kind(token: _Token) -> TotalKind:
    if token.qualifier == "at_least":
        return "at_least"
    is_rounded = token.text[0].isdecimal() and not token.text[-1].isdecimal()
    return "about" if token.qualifier == "about" or is_rounded else "exact"


def _shown(match: re.Match[str], tokens: list[_Token]) -> range | None:
    """The range that a count's wording has, as the "21 - 40" of "21 - 40 of 233"."""
    if not (first := _RANGE.search(match.string, match.start(), match.end() + 1)):
        return None
    places = first.start(), match.string.index("N", first.end())
    low, high = (_value(tokens[at].text) or 0 for at in places)
    return range(low, high + 1) if 0 < low <= high else None


def _is_denial(sentence: str, spelled: str) -> bool:
    if len(sentence) > _MAX_DENIAL or sentence.rstrip().endswith("?"):
        return False
    return bool(
        _NOTHING.search(f"|{spelled}") or phrases("hit_count", "empty", "phrases").find(sentence)
    )


def _lines(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    for offset, part in ((0, text[:start]), (end, text[end:])):
        for line in part.split("\n"):
            if line:
                yield offset, line[:_MAX_LINE]
            offset += len(line) + 1


def _value(token: str) -> int | None:
    if not token[0].isdecimal():
        return 1
    for word, factor in _vocabulary()[2].items():
        if token.endswith(word):
            amount = token.removesuffix(word).strip().replace(",", ".")
            return round(float(amount) * factor) if re.fullmatch(r"\d+(\.\d+)?", amount) else None
    is_fraction = re.search(r"[.,]\d{1,2}$", token)
    return None if is_fraction else int(re.sub(r"\D", "", token))


@cache
def _qualifiers() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for what ends just before a number, and for what begins just after it."""
    lists = word_lists("hit_count")
    before, after = (
        "|".join(f"(?P<{name}>{any_of(*map(fold, said))})" for name, said in lists[side].items())
        for side in ("before", "after")
    )
    counter, letter = any_of(*lists["roles"]["counter"]), "a-zа-я"
    # Between two numbers, "~" is a range's dash.
    return (
        re.compile(rf"(?<![{letter}])(?!(?:(?<=\d)|(?<=\d )|(?<={counter}))~)(?:{before}) ?$"),
        re.compile(rf" ?{counter}? ?(?:{after})(?![{letter}\d])"),
    )


@cache
def _vocabulary() -> tuple[re.Pattern[str], dict[str, str], dict[str, int]]:
    lists = word_lists("hit_count")
    letters = dict(_PUNCTUATION)
    for role, letter in _LETTERS.items():
        letters.update(dict.fromkeys(map(fold, lists["roles"][role]), letter))
    unspaced = sorted(filter(is_unspaced, letters), key=len, reverse=True)
    number = rf"(?:{_NUMBER})(?: ?(?:{'|'.join(lists['magnitudes'])})(?![a-zа-я]))?"
    spaced_word = r"[^\W\d_\u0e00-\u0e7f\u3040-\ud7af]+(?:-[a-z]+|\d\w*)*"
    tokenizer = "|".join([spaced_word, number, r"\.\.|[-–—~〜/:()\[\]【】.©]", *unspaced, r"\w"])
    return re.compile(tokenizer), letters, lists["magnitudes"]
