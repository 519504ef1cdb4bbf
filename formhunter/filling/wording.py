"""What a control or an option is called."""

import re
from functools import cache

from formhunter.forms.model import Control, Option
from formhunter.resources import word_lists
from formhunter.text import Phrases, name_words, words

_NUMBER = re.compile(r"\d[\d,. ]{0,20}")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_STARRED = re.compile(r"^\s*[*\uff0a]|[*\uff0a][\s:\uff1a)]*$")
_COUNTED = re.compile(r"\s*[(\[](\d{1,9})[)\]]$")
_FRACTION = re.compile(r"[.,]\d{1,2}$")


@cache
def phrases(name: str) -> Phrases:
    return Phrases(entry.strip() for entry in word_lists("filling")[name].split(","))


def says(name: str, *texts: str) -> bool:
    """Whether an entry of the list `name` is in any of these labels or identifiers."""
    return any(phrases(name).find_in_words(name_words(text)) for text in texts if text)


def starts_with(name: str, text: str) -> bool:
    found = words(text)
    return any(" ".join(found).startswith(entry) for entry in phrases(name).find_in_words(found))


def captions(control: Control) -> tuple[str, ...]:
    """What people read about it, the surest first. A radio's label names only its option."""
    if control.type in {"radio", "checkbox"}:
        return ()
    hints = (control.attributes.get(key, "") for key in ("placeholder", "aria-label", "title"))
    return tuple(filter(None, (control.label, *hints)))


def without_asides(caption: str) -> str:
    return _ASIDE.sub(" ", caption)


def identifiers(control: Control) -> tuple[str, ...]:
    return tuple(filter(None, (control.name, control.attributes.get("id", ""))))


def is_required(control: Control) -> bool:
    """By the attribute that browsers enforce, or by a mark that only people or scripts read."""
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
    """Old pages put a prompt in the box, which a script clears."""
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
    """An option such as "Poetry (176)" says how many records it has."""
    found = _COUNTED.search(option.label[-20:])
    label = option.label.removesuffix(found[0]) if found else option.label
    return label or option.value, int(found[1]) if found else None


def is_personal(control: Control) -> bool:
    texts = (*captions(control), *identifiers(control))
    # Among other words, "mobile" mostly names the layout for phones.
    return says("personal", *texts) or any(words(text) == ["mobile"] for text in texts)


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
    if options and not required and is_prompt(options[0]):
        return options[0]
    return None


def is_prompt(option: Option) -> bool:
    return starts_with("prompts", option.label) or (
        option.value in {"", "0", "-1"} and not words(option.label)
    )


def real_options(control: Control) -> list[Option]:
    """Those that restrict the answer to something."""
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
