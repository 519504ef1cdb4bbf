"""Words from a site's own pages, for sources that know nothing of the topic's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from formhunter.common.text import fold, is_unspaced, singular, words
from formhunter.common.values import ISBN
from formhunter.common.word_lists import word_lists, word_set

_MOST_WORDS = 50
_MOST_CHARACTERS = 50_000
_MOST_ISBNS = 5
_HAN = "\u3400-\u9fff"
_KANA = "\u3040-\u30ff"
_HANGUL = "\uac00-\ud7af"
_THAI = "\u0e00-\u0e7f"
_INDIC = "\u0900-\u0963\u0971-\u0dff"
# Hiragana is left out: it mostly writes grammar.
_TOKEN = re.compile(
    rf"(?P<han>[{_HAN}]+)|[\u30a1-\u30fa\u30fc]+|[{_HANGUL}]+|[{_THAI}]+|[{_INDIC}]+"
    rf"|[^\W{_HAN}{_KANA}{_HANGUL}{_THAI}]+"
)
_ADDRESS = re.compile(r"://|\w@\w|\w\.[a-z]{2,4}\b", re.ASCII)
_SCRIPTS = {"ja": _KANA, "ko": _HANGUL, "zh": _HAN, "ru": "\u0400-\u04ff"}
_TRADITIONAL = re.compile("[書尋檢詢關鍵頁題類職務圖館學國說體與會業們為這時對發經歷]")
_SIMPLIFIED = re.compile("[书寻检询关键页题类职务图馆学国说体与会业们为这时对发经历]")


def site_words(texts: Sequence[str]) -> list[str]:
    """Promising query words, best first, and then a few of the ISBNs shown.

    A word counts by its different neighbours, on the side where it has fewer. So a menu, or the
    "edit | history" of every row, counts once, and a word of many different titles counts most.
    """
    befores: dict[str, set[str]] = defaultdict(set)
    afters: dict[str, set[str]] = defaultdict(set)
    holders: dict[str, int] = defaultdict(int)
    distinct = dict.fromkeys(texts)
    for number, text in enumerate(distinct):
        tokens = [str(number), *_tokens(text), str(number)]
        for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            befores[word].add(before)
            afters[word].add(after)
        for word in set(tokens):
            holders[word] += 1

    def merit(word: str) -> float:
        is_everywhere = holders[word] == len(distinct) > 2
        is_short = len(word) < 4 and not is_unspaced(word)
        variety = min(len(befores[word]), len(afters[word]))
        return variety * (0.4 if is_everywhere else 1) * (0.4 if is_short else 1)

    best = islice(filter(_is_worth_asking, sorted(befores, key=merit, reverse=True)), _MOST_WORDS)
    shown = (found for text in distinct for found in ISBN.find(text[:_MOST_CHARACTERS]))
    isbns = dict.fromkeys(filter(None, (ISBN.parse(found[0]) for found in shown)))
    return [*best, *islice(isbns, _MOST_ISBNS)]


def language_of(text: str) -> str:
    """The likeliest of the languages that have stop words, and `en` if nothing tells."""
    letters = sum(map(str.isalpha, text))
    for code, script in _SCRIPTS.items():
        if len(re.findall(f"[{script}]", text)) > letters / 10:
            if code != "zh":
                return code
            is_traditional = len(_TRADITIONAL.findall(text)) > len(_SIMPLIFIED.findall(text))
            return "zh-hant" if is_traditional else "zh-hans"
    found = set(words(text))
    lists = _stop_words()
    return max(lists, key=lambda code: (len(found & lists[code]), code == "en"))


def _tokens(text: str) -> Iterator[str]:
    chunks = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).lower().split()
    plain = " ".join(chunk for chunk in chunks if chunk.isalpha() or not _ADDRESS.search(chunk))
    if is_unspaced(plain):
        plain = _unspaced_stop_words().sub(" ", plain)
    for token in _TOKEN.finditer(plain):
        run = token[0]
        if token["han"] and len(run) > 2:
            # Most Chinese words have two characters, and the real ones recur.
            yield from (run[start : start + 2] for start in range(len(run) - 1))
        else:
            yield run


def _is_worth_asking(word: str) -> bool:
    if not (2 if is_unspaced(word) else 3) <= len(word) <= 20 or re.search(r"[\d_]", word):
        return False
    return _all_stop_words().isdisjoint((fold(word), singular(fold(word))))


@cache
def _all_stop_words() -> frozenset[str]:
    return frozenset().union(*_stop_words().values())


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    return {
        code: word_set("stop_words", "common", code) | word_set("stop_words", "interface", code)
        for code in word_lists("stop_words")["common"]
    }


@cache
def _unspaced_stop_words() -> re.Pattern[str]:
    entries = filter(is_unspaced, _all_stop_words())
    return re.compile("|".join(sorted(entries, key=lambda word: (-len(word), word))))
