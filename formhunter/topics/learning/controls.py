"""Keyword-field names and non-query words, as Jou, Chang, Cheng and Shih derive them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from formhunter.forms import Form
from formhunter.text import name_words, words
from formhunter.topics.advice import wording_of
from formhunter.topics.learning.examples import Example
from formhunter.topics.learning.wording import by_support, is_ordinary, is_storable, listed

_BARRED = ("textarea", "checkbox", "button", "password", "reset", "file")
_MOST_WORDS = 40


def keyword_field(form: Form) -> str | None:
    """The name of the box of a form that meets the ten conditions."""
    counts = Counter(control.type for control in form.controls)
    boxes = [control for control in form.controls if control.is_text_box]
    buttons = [control for control in form.controls if control.is_submit]
    if any(counts[kind] for kind in _BARRED) or counts["select"] > 1 or counts["radio"] > 1:
        return None
    if len(boxes) != 1 or len(buttons) != 1:
        return None
    size = boxes[0].attributes.get("size", "").strip()[:9]
    is_narrow = size.isdecimal() and 0 < int(size) <= 10  # browsers take any other as 20
    caption = words(buttons[0].label or buttons[0].value)
    says_search = len(caption) == 1 and caption[0] in listed("filling", "search")
    return boxes[0].name if says_search and not is_narrow and is_storable(boxes[0].name) else None


def keyword_fields(examples: Sequence[Example]) -> list[str]:
    names = (filter(None, map(keyword_field, example.searches)) for example in examples)
    return list(by_support(names))[:_MOST_WORDS]


def non_query_words(examples: Sequence[Example], topical: Collection[str]) -> list[str]:
    """Words of rejected forms on several sites, which no search has and the topic does not use."""
    searching = set(_words_of(form for example in examples for form in example.searches))
    searching |= listed("filling", "search") | listed("keyword_fields", "names") | set(topical)
    support = by_support(_words_of(example.rejected) for example in examples)
    return [
        word
        for word, sites in support.items()
        if sites >= min(2, len(examples)) and word not in searching
        if word in listed("non_query", "words") or not is_ordinary(word)
        if len(word) > 3 or not word.isascii()
    ][:_MOST_WORDS]


def _words_of(forms: Iterable[Form]) -> list[str]:
    shown = (control for form in forms for control in form.controls if control.type != "hidden")
    texts = (text for control in shown for text in wording_of(control) if is_storable(text))
    return [word for text in texts for word in name_words(text)]
