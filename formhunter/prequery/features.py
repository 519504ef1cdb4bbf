"""A form as numbers: Wu and Xie's fourteen features, and its words."""

import math
from collections import Counter
from functools import lru_cache

from formhunter.prequery.parts import Part
from formhunter.prequery.signs import action_of, is_clear_search
from formhunter.prequery.vocabulary import split, tags_of

FEATURES = (
    "password", "text", "checkbox", "select", "radio", "option", "file", "textarea",
    "size", "maxlength", "get", "mailto", "email_word", "search_word",
)  # fmt: skip
_FIELDS_READ = 30
_WORDS_READ = 12
_DEFAULT_SIZE = 20


def structure(part: Part, signs: frozenset[str]) -> list[float]:
    """The values of `FEATURES`, each from 0 to 1."""
    controls = [field.control for field in part.fields]
    types = Counter(control.type for control in controls)
    boxes = [control for control in controls if control.is_text_box]
    method, action = action_of(part)
    sizes = [_number(box.attributes.get("size", "")) or _DEFAULT_SIZE for box in boxes]
    lengths = [_number(box.attributes.get("maxlength", "")) for box in boxes]
    return [
        _scaled(types["password"], 2),
        _scaled(len(boxes), 10),
        _scaled(types["checkbox"], 10),
        _scaled(types["select"], 10),
        _scaled(types["radio"], 10),
        _scaled(sum(len(control.options) for control in controls), 300),
        _scaled(types["file"], 1),
        _scaled(types["textarea"], 2),
        _scaled(max(sizes, default=0), 100),
        _scaled(max(lengths, default=0), 500),
        float(method == "GET"),
        float(action.startswith("mailto:")),
        float(any(field.private == "email" for field in part.fields)),
        float(
            bool(signs - {"criteria", "many_criteria", "identifier", "open_choices", "show_button"})
        ),
    ]


def tokens(part: Part, signs: frozenset[str], rules: dict[str, bool]) -> set[str]:
    """The part's words, their meanings in any language, and what the rules made of it."""
    method, action = action_of(part)
    found = {f"sign:{sign}" for sign in signs}
    found.update(f"rule:{rule}" for rule, rejects in rules.items() if rejects)
    found.add(f"signs:{min(len(signs), 4)}")
    found.add(f"{method}:{'clear' if is_clear_search(signs) else 'unclear'}")
    found.add(f"fields:{min(len(part.fields), 4)}")
    for field in part.fields[:_FIELDS_READ]:
        role = "box" if field.takes_text else field.control.type
        found.add(f"type:{field.control.type}")
        found.update(_tokens(role, field.name), _tokens(role, field.label))
    if caption := part.caption:
        found.update(_tokens("button", caption.name), _tokens("button", caption.label))
    else:
        found.add("button:none")
    if not part.is_section:
        path = action.partition("//")[2].partition("/")[2].partition("?")[0]
        found.update(_tokens("action", path), _tokens("heading", part.heading))
        for key in ("id", "name", "class"):
            found.update(_tokens("form", part.form.attributes.get(key, "")))
    return found


@lru_cache(maxsize=16384)
def _tokens(role: str, text: str) -> tuple[str, ...]:
    said = (f"{role}:{word}" for word in split(text)[:_WORDS_READ] if not word.isdigit())
    return (*said, *(f"{role}={tag}" for tag in tags_of(text)))


def _scaled(count: int, full: int) -> float:
    return min(1.0, math.log1p(count) / math.log1p(full))


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0
