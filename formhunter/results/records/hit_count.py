"""What an answer says about its size.

Each word becomes one letter for its role, so that the same few patterns read every language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from formhunter.common.text import fold, is_unspaced, squash
from formhunter.common.word_lists import phrases, word_lists

_LETTERS = {
    "item": "I", "counter": "C", "of": "O", "through": "-", "found": "F", "filler": "",
    "page": "P", "step": "S", "none": "Z", "veto": "V", "result": "R", "one": "1",
}  # fmt: skip
_PUNCTUATION = {":": ":", "(": "(", "[": "(", ")": ")", "]": ")", "\n": "|", "..": "-", ".": "."}
_NUMBER = r"\d{1,3}(?:,\d\d)*(?:[,.' ’]\d{3}){1,4}(?!\d)|\d{1,12}(?:[.,]\d{1,2}(?!\d))?"
# N is a number, w any other word and | a sentence's end. The group is the count.
_FREE = r"(?<!N-)(?<![SP])"  # not a range's end, a step or a page's number
_ALL = r"(?![SO-]P(?!:?N))"  # not "per page"
_LAST = r"(?!-N|P)"
_PATTERNS = [
    (re.compile(pattern), weight)
    for pattern, weight in [
        # 1 - 10 of 233
        (r"(?<!P)(?<!P:)(?<!NO)N\|?-\|?N\)?[RIC]?[w-]{0,2}\|?\(?[OF]\|?[wOS]?F?O?:?(N)(?!P)", 6),
        (rf"{_FREE}(N)C[(,w]?N-NC", 6),
        # 10 of 233 books; result 1 of 233
        (r"(?<![P-])NO(N)w?[RI]", 5),
        (r"N[RI]w?O(N)(?!P)", 5),
        (r"R[:(]?NO(N)(?!P)", 5),
        # 233 results, of which 1-10 (Turkish, Korean); 233 件中; 1-10 (233); page 1 of 12 (233)
        (rf"{_FREE}(N)C?[RI][w(]{{0,2}}N-N", 5),
        (r"(?<![PN-])N-N[RIC]?\((N)[RICF]?\)", 4.5),
        (r"P:?NONP?[(-]?F:?(N)(?![PO-])", 4),
        (r"\|wNO(N)\|", 1.8),
        # 233 results; found 233 books; 233 books were found
        (rf"{_FREE}(N)C?[wFI]?R{_ALL}", 4),
        (r"F[w:O]?(N)C?w{0,2}[RIC]", 4),
        (rf"{_FREE}(N)C?w{{0,3}}[RIC]w{{0,2}}F", 4),
        (r"(?<!w)\|(N)\|R", 3),
        # books found: 233; total number of books: 233; results (233)
        (rf"[RI]w{{0,2}}F:?\|?(N){_LAST}", 3.5),
        (rf"F(?:w?O)?[RI]:?\|?(N){_LAST}", 3.5),
        (rf"(?<!S)R[:(]\|?(N){_LAST}", 3),
        (r"R(N)C", 3),
        (rf"(?<![-N]){_FREE}(N)OR{_ALL}", 3),  # 45 de rezultate
        (r"\|w?O[RI]w{0,3}:\|?(N)\|", 3),
        (r"F[RI]w{0,2}[OF]?(N)[C|]", 3),
        (r"\|w{0,2}R-?(N)\|", 2.5),
        (r"\|(N)F(?=[.|])", 3),
        # Too weak to prove that there are results, but their count if there are.
        (r"R[w:]{1,7}\((N)[C)]", 2.5),
        (r"[RF]w{1,7}:(N)[IC|]", 2.5),
        (r"F[w:]{0,4}(N)w{1,3}(?:[|:]|F)", 2),
        (r"\|(N)w{1,3}F", 2),
        (rf"{_FREE}(N)(?:w{{0,2}}I|C|w{{2,3}}R){_ALL}", 2),
        (rf"{_FREE}(N)F", 2),
        (r"\|w?O?I[:(](N)\)?\|", 1.8),
        (rf"F:?(N){_LAST}", 1.8),
    ]
]
_NOTHING = re.compile(r"Zw{0,2}R|Zw{0,2}Iw{0,3}[FR]|Fw?Zw?I|\|Z[wI]{1,2}F")
_SPELLED_ONE = re.compile(r"(?<=F)1(?=[RI])|(?:^|(?<=F))1(?=w?R|w?Iw?F)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}[.!?]) |(?<=。)")
_PLURAL_MARK = re.compile(r"(?<=[a-z])\((?:e?s|e?n|e)\)")
_MAX_LINE = 1000
_MAX_DENIAL = 250
STRONG = 3


@dataclass(frozen=True, slots=True)
class Count:
    value: int
    weight: float
    offset: int


@dataclass(frozen=True, slots=True)
class Statements:
    counts: tuple[Count, ...]
    denials: tuple[int, ...]
    """The offsets of the lines that say that nothing was found."""


def read_statements(text: str, query: str = "", start: int = 0, end: int = 0) -> Statements:
    """What `text` states outside the span from `start` to `end`, which holds the records."""
    tokenizer, letters, _ = _vocabulary()
    query = squash(fold(query))
    # An echo of the query must not pass for the site's own words, or for a count.
    is_misleading = (
        " " in query or letters.get(query) == "V" or (query.isdecimal() and len(query) > 3)
    )
    symbols, tokens, offsets, denials = ["|"], [""], [0], []
    for offset, line in _lines(text, start, end):
        for sentence in _SENTENCE_END.split(line.replace(query, "x") if is_misleading else line):
            found = [token for token in tokenizer.findall(sentence) if letters.get(token) != ""]
            spelled = "".join(letters.get(t) or ("N" if t[0].isdecimal() else "w") for t in found)
            spelled = _SPELLED_ONE.sub("N", spelled).replace("1", "w")
            if "V" in spelled:
                continue
            if _is_denial(sentence, spelled):
                denials.append(offset)
            symbols.append(f"{spelled}|")
            tokens += [*found, ""]
            offsets += [offset] * (len(found) + 1)
    spelled = "".join(symbols)
    counts = [
        Count(value, weight, offsets[match.start(1)])
        for pattern, weight in _PATTERNS
        for match in pattern.finditer(spelled)
        if (value := _value(tokens[match.start(1)])) is not None
    ]
    return Statements(tuple(counts), tuple(denials))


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
                yield offset, _PLURAL_MARK.sub("", fold(line[:_MAX_LINE]))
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
def _vocabulary() -> tuple[re.Pattern[str], dict[str, str], dict[str, int]]:
    lists = word_lists("hit_count")
    letters = dict(_PUNCTUATION)
    for role, letter in _LETTERS.items():
        letters.update(dict.fromkeys(map(fold, lists["roles"][role]), letter))
    unspaced = sorted(filter(is_unspaced, letters), key=len, reverse=True)
    number = rf"(?:{_NUMBER})(?: ?(?:{'|'.join(lists['magnitudes'])})(?![a-zа-я]))?"
    spaced_word = r"[^\W\d_\u0e00-\u0e7f\u3040-\ud7af]+(?:-[a-z]+|\d\w*)*"
    tokenizer = "|".join([spaced_word, number, r"\.\.|[-–—~〜/:()\[\].©]", *unspaced, r"\w"])
    return re.compile(tokenizer), letters, lists["magnitudes"]
