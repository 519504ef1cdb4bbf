"""A form's controls as a person sees them: what each is called, and which values it takes."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from math import prod

import regex

from formhunter.common.text import name_words, words
from formhunter.common.word_lists import phrases
from formhunter.forms.model import Control, Form, Option
from formhunter.prequery.fields import is_personal, read_field
from formhunter.prequery.judge import Decision

_GROUPED = frozenset({"radio", "checkbox"})
_STAR = re.compile(r"(?<![(\"'*])[*\uff0a](?!\*)")
_AROUND_STAR = 80
_ROW = "\0"  # which HTML does not let into a name

_NUMBER = re.compile(r"\d[\d,. ]{0,20}")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_STARRED = re.compile(r"^\s*[*\uff0a]|[*\uff0a][\s:\uff1a)]*$")
_COUNTED = re.compile(r"\s*[(\[](\d{1,9})[)\]]$")
_FRAMED = re.compile(r"[-\u2013\u2014=*<\[].*[-\u2013\u2014=*>\]]|.*(?::|\.\.\.|…)")
_NO_VALUE = re.compile(r"-\d+|[\W_]+|_*(?:none|null|nil|undefined|default)_*")
_FRACTION = re.compile(r"[.,]\d{1,2}$")

_LONGEST_PATTERN = 300
_MOST_REPEATS = 100_000
_PATTERN_SECONDS = 0.05
_LONGEST_PADDING = 40
_COUNT = re.compile(r"\{\s*(\d+)")
_NONSENSE = "zqxjvkwq"
_NONSENSE_NUMBER = "918273645"
# Their check digits are right, and no book has them.
_NONSENSE_ISBNS = ("9799999999990", "9999999980")
_NUMBERS = ("10", "1", "100", "2000", "10001", "100001", "2", "20", "2010", "60601", "200001")


def visible_fields(form: Form) -> list[Control]:
    """The boxes and choices in order, with the options that can be chosen.

    Radios or checkboxes that share a name become one control with an option each. Boxes or selects
    that share one, as the rows of an advanced search do, stay apart. A value given for the name
    goes to the first that can be changed, so that one keeps the name and the others are numbered.
    """
    groups: dict[object, list[Control]] = defaultdict(list)
    for place, control in enumerate(form.controls):
        asks = control.is_text_box or control.type == "select" or control.type in _GROUPED
        if asks and control.name and not control.disabled:
            groups[control.name if control.type in _GROUPED else place].append(control)
    merged = [_merged(group) for group in groups.values()]
    starred = _starred_labels(form.text, {each.label for each in merged})
    merged = [
        replace(each, attributes={**each.attributes, "aria-required": "true"})
        if each.label in starred and each.type not in _GROUPED
        else each
        for each in merged
    ]
    seen: Counter[str] = Counter()
    for place in sorted(range(len(merged)), key=lambda place: not merged[place].is_editable):
        name = merged[place].name
        seen[name] += 1
        if seen[name] > 1:
            merged[place] = replace(merged[place], name=f"{name}{_ROW}{seen[name]}")
    return merged


def sent_name(control: Control) -> str:
    """A field's name as it is sent, without the number that `visible_fields` may have added."""
    return control.name.partition(_ROW)[0]


def changeable(form: Form, decision: Decision) -> list[Control]:
    """The fields that a query may change."""
    return [
        control
        for control in visible_fields(form)
        if control.name in decision.usable
        and control.is_editable
        and not (control.is_text_box and is_personal(control))
    ]


def takes_several(control: Control) -> bool:
    """Whether several options can be chosen at once."""
    return control.type == "checkbox" or "multiple" in control.attributes


def default_option(control: Control) -> Option | None:
    """The option that is chosen when the page opens."""
    marked = [option for option in control.options if option.selected]
    if marked or control.type != "select" or takes_several(control):
        return marked[-1] if marked else None
    return control.options[0] if control.options else None


def says(name: str, *texts: str) -> bool:
    """Whether these labels or identifiers have an entry of filling.toml's list `name`."""
    return any(_says(name, text) for text in texts if text)


@lru_cache(maxsize=16384)
def _says(name: str, text: str) -> bool:
    return bool(phrases("filling", name).find_in_words(name_words(text)))


@lru_cache(maxsize=8192)
def starts_with(name: str, text: str) -> bool:
    """Whether `text` starts with an entry of filling.toml's list `name`."""
    found = words(text)
    return any(
        " ".join(found).startswith(entry) for entry in phrases("filling", name).find_in_words(found)
    )


def captions(control: Control) -> tuple[str, ...]:
    """A control's label and hints, surest first. A radio has none: its label names an option."""
    if control.type in {"radio", "checkbox"}:
        return ()
    hints = (control.attributes.get(key, "") for key in ("placeholder", "aria-label", "title"))
    return tuple(filter(None, (control.label, *hints)))


def without_asides(caption: str) -> str:
    """A caption without what it says in brackets."""
    return _ASIDE.sub(" ", caption)


def identifiers(control: Control) -> tuple[str, ...]:
    """A control's name and ID."""
    return tuple(filter(None, (control.name, control.attributes.get("id", ""))))


def is_required(control: Control) -> bool:
    """Whether a field must be filled, by its attribute or by a mark that people or scripts read."""
    if control.is_required or control.attributes.get("aria-required", "").lower() == "true":
        return True
    if "required" in control.attributes.get("class", "").split():
        return True
    return any(
        _STARRED.search(caption)
        or any(starts_with("required", aside) for aside in _ASIDE.findall(caption))
        for caption in captions(control)
    )


def holds_hint(box: Control) -> bool:
    """Whether a box's value is a prompt, which old pages clear by script."""
    text = box.value.strip()
    if not any(map(str.isalpha, text)):
        return False
    scripts = " ".join(box.attributes.get(key, "") for key in ("onfocus", "onblur", "onclick"))
    return (
        starts_with("prompts", text)
        or says("search", text)
        or says("keyword", text)
        or text.endswith(("...", "…", ":", "?"))
        or "value" in scripts.lower()
        or any(words(text) == words(other) for other in (*captions(box), box.name))
    )


def label_and_count(option: Option) -> tuple[str, int | None]:
    """An option's label, and the number of records that it states, as in "Poetry (176)"."""
    found = _COUNTED.search(option.label[-20:])
    label = option.label.removesuffix(found[0]) if found else option.label
    return label or option.value, int(found[1]) if found else None


def open_option(control: Control) -> Option | None:
    """The option that restricts nothing: "all" or "any", else a blank or a prompt."""
    # A browser refuses the blank of a required select.
    required = is_required(control)
    options = [each for each in control.options if each.value or not required]
    for place, option in enumerate(options):
        # Further down a list, "All Saints" is a name.
        may_go_on = place < 2 or place == len(options) - 1 or len(words(option.label)) == 1
        if may_go_on and starts_with("any", option.label):
            return option
        if option.value.lower() in {"all", "any", "*", "%"}:
            return option
    if blank := next((option for option in options if not option.value.strip()), None):
        return blank
    if options and not required and (is_prompt(options[0]) or has_caption(control)):
        return options[0]
    return None


def has_caption(control: Control) -> bool:
    """Whether a select's first option only names it, as "Location" with the value -1 does."""
    if control.type != "select" or len(control.options) < 2:
        return False
    first, *others = control.options
    said, value = words(first.label), first.value.strip().lower()
    if any(map(str.isdecimal, said)):
        return False
    if said and any(said == list(name_words(t)) for t in (*captions(control), control.name)):
        return True
    if _FRAMED.fullmatch(first.label) and not _FRAMED.fullmatch(others[0].label):
        return True
    if value.isdecimal():  # a number among names
        return not any(each.value.isdecimal() for each in others)
    return bool(_NO_VALUE.fullmatch(value)) and words(value) != said


def is_prompt(option: Option) -> bool:
    """Whether an option only asks for a choice, as "Select…" and "---" do."""
    return starts_with("prompts", option.label) or (
        option.value in {"", "0", "-1"} and not words(option.label)
    )


def real_options(control: Control) -> list[Option]:
    """The options that restrict the answer to something."""
    unrestricted = open_option(control)
    return [
        option
        for option in control.options
        if option is not unrestricted and option.value.strip() and not is_prompt(option)
    ]


def amount(option: Option) -> int | None:
    """The whole number that an option shows, or failing that sends."""
    for text in (option.label, option.value):
        if found := _NUMBER.search(text):
            return int(re.sub(r"\D", "", _FRACTION.sub("", found[0].rstrip(",. "))))
    return None


def fits(text: str, box: Control) -> bool:
    """Whether a browser would let `text` be sent from `box`."""
    if not (_limit(box, "minlength") or 0) <= len(text) <= (_limit(box, "maxlength") or len(text)):
        return False
    if box.type == "number":
        least, most = _limit(box, "min") or 0, _limit(box, "max")
        return text.isdecimal() and least <= int(text) <= (most or int(text))
    return _matches(box.attributes.get("pattern", ""), text)


def plain_numbers(box: Control) -> list[str]:
    """Numbers to try in a box that takes figures, if its field has no values."""
    limits = (str(limit) for name in ("min", "max") if (limit := _limit(box, name)))
    return [*_NUMBERS, *limits]


def takes_only_figures(box: Control) -> bool:
    """Whether a box's type, wording or pattern shows that it takes no words."""
    if box.attributes.get("inputmode") in {"numeric", "decimal"} or read_field(box).takes_figures:
        return True
    pattern = box.attributes.get("pattern", "")
    if any(_matches(pattern, word) for word in ("art", "history", "History", "AB")):
        return False
    return any(_matches(pattern, "1" * length) for length in range(1, 14))


def nonsense(box: Control, *, is_isbn: bool, is_figure: bool) -> str:
    """Text that finds nothing, in a shape that the box takes: a refusal would show nothing."""
    least = min(_limit(box, "minlength") or 0, _LONGEST_PADDING)
    shapes = [_NONSENSE_NUMBER] if is_figure else [_NONSENSE, _NONSENSE_NUMBER]
    sized = [each.ljust(least, each[0])[: _limit(box, "maxlength")] for each in shapes]
    lengths = (*range(9, 14), *range(8, 2, -1))
    others = [(each * 2)[:length] for each in (*shapes, shapes[0].upper()) for length in lengths]
    texts = [*(_NONSENSE_ISBNS if is_isbn else ()), *sized, *others]
    return next((text for text in texts if fits(text, box)), sized[0])


def _starred_labels(text: str, labels: set[str]) -> set[str]:
    """The labels that have an asterisk, which `Control.label` leaves out.

    One between two labels goes to the one it touches, else to the side that the form prefers.
    """
    leading, trailing = set[str](), set[str]()
    for star in _STAR.finditer(text):
        before = text[max(star.start() - _AROUND_STAR, 0) : star.start()]
        after = text[star.end() : star.end() + _AROUND_STAR]
        if says("required", *after.split()[:3]):
            continue  # the note that explains the mark
        if not (before.endswith(" ") and after[:1].isalpha()):
            base = before.rstrip(" :\uff1a")
            trailing.update([base[n:] for n in range(len(base)) if base[n:] in labels][:1])
        if not (before[-1:].isalpha() and after.startswith(" ")):
            base = after.lstrip()
            leading.update([base[:n] for n in range(len(base), 0, -1) if base[:n] in labels][:1])
    return leading if len(leading) > len(trailing) else trailing


def _merged(group: list[Control]) -> Control:
    first = group[0]
    if first.type not in _GROUPED:
        return replace(first, options=tuple(each for each in first.options if not each.disabled))
    members = (each for each in group if each.type == first.type)
    return replace(first, options=tuple(Option(m.value, m.label, m.checked) for m in members))


def _limit(box: Control, attribute: str) -> int | None:
    text = box.attributes.get(attribute, "").strip()
    return (int(text) or None) if text.isdecimal() and len(text) < 10 else None


def _matches(pattern: str, text: str) -> bool:
    """Whether `text` fits a box's `pattern`.

    A site's pattern is ignored if it is faulty, as in a browser, or too costly to run.
    """
    if not 0 < len(pattern) <= _LONGEST_PATTERN:
        return True
    if prod(int(count) or 1 for count in _COUNT.findall(pattern)) > _MOST_REPEATS:
        return True
    try:
        return regex.fullmatch(pattern, text, timeout=_PATTERN_SECONDS) is not None
    except (regex.error, TimeoutError, ValueError, KeyError, RecursionError):
        return True
