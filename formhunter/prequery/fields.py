"""A form's visible controls, each with what its name and label mean."""

import re
from dataclasses import dataclass

from propcache import cached_property

from formhunter.common.text import name_words, words
from formhunter.common.word_lists import phrases
from formhunter.forms.model import Control
from formhunter.prequery.intent import SOUGHT, Intent, intent_of
from formhunter.prequery.vocabulary import (
    NO_TAGS,
    Tags,
    is_exactly,
    is_keyword_name,
    kind_in,
    split,
    tags_of,
    without_examples,
)

_DROPPING_SIGNS = frozenset("-\u2013\u2014\u2212\u00d7\u2715\u2716")
_PRIVATE_TYPES = {"password": "password", "email": "email", "tel": "phone"}
_PRIVATE_HINTS = {
    "current-password": "password",
    "one-time-code": "password",
    "email": "email",
    "tel": "phone",
    "username": "user",
}
_SAMPLE_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_NAME_PREFIX = re.compile(r".*[$:](?=\D)")
_FIGURE = re.compile(r"[$€£¥]?\s?\d[\d.,]{0,8}\s?[$€£¥]?|[$€£¥]|[yY]{4}")
_BUTTON_TYPES = frozenset({"submit", "image", "button", "reset"})
_WORD_TYPES = frozenset({"text", "search", "url", "textarea"})
_OPTIONS_READ = 3
_SHORT_LABEL = 3
_LONG_TICK = 40
_ASKS_FOR_WORDS: Tags = frozenset({"search", "keywords", "identifiers"})


@dataclass(frozen=True, eq=False)
class Field:
    """A visible control, with the tags of its name and label."""

    control: Control
    name: str
    """Its name, without the containers' names that frameworks put before it."""
    label: str
    named: Tags
    shown: Tags
    """The tags of what a person reads: label, placeholder and tooltip, or a button's caption."""
    tags: Tags
    """`named` and `shown` together."""
    is_button: bool
    takes_text: bool
    is_query_box: bool
    """It takes text, and calls itself a search or keyword box."""
    private: str | None
    """`password`, `email`, `phone`, `user` or `birth`, if it asks for one."""
    only_refreshes: bool = False
    """It says "Update", and its form shows that this means the results."""

    def __str__(self) -> str:
        noun = "button" if self.is_button else "field"
        return f'the {noun} "{(self.label or self.name or self.control.type)[:60]}"'

    @property
    def styled(self) -> Tags:
        """The tags of its ID, class and image. Most forms are judged without them."""
        attribute = self.control.attributes.get
        image = attribute("src", "").rpartition("/")[2] if self.is_button else ""
        return tags_of(attribute("id", "")) | tags_of(attribute("class", "")) | tags_of(image)

    @cached_property
    def says_search(self) -> bool:
        """Whether its name, label or style has a word for "search"."""
        return "search" in self.tags or "search" in self.styled

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it belongs to something other than a search."""
        return bool(self.private or self.telling_kind or self.control.type == "file")

    @cached_property
    def telling_kind(self) -> str | None:
        """The kind of form that it gives away, as a quantity does a basket."""
        if self.is_button or self.control.type in ("checkbox", "radio"):
            return None
        lists_criteria = self.is_query_box and "," in self.label
        if "personal" in self.shown and not lists_criteria:
            return "lookup"
        if lists_criteria or (self.is_query_box and "search" in self.shown):
            return None
        return kind_in(self.shown if self.shown & SOUGHT else self.tags, "fields")

    @cached_property
    def is_fillable(self) -> bool:
        """Whether a query could change it."""
        return not self.is_button and self.control.is_editable and not self.is_foreign

    @property
    def takes_words(self) -> bool:
        return self.takes_text and not self.takes_figures

    @cached_property
    def takes_figures(self) -> bool:
        """Whether it is a box for a number, a year, a price or a date."""
        control = self.control
        if not self.takes_text or "identifiers" in self.tags:
            return False
        if control.type not in _WORD_TYPES:
            return True
        if self.shown & _ASKS_FOR_WORDS or "," in self.label:
            return False
        if "figures" in self.shown and len(split(self.label)) <= _SHORT_LABEL:
            return True
        if self.is_query_box or "criteria" in self.shown:
            return False
        samples = (control.value, control.attributes.get("placeholder", ""), self.label)
        return "figures" in self.named or any(_FIGURE.fullmatch(each) for each in samples)

    @cached_property
    def opts_in(self) -> bool:
        """Whether changing it would add a side effect to a search, as "save this search" does."""
        if self.control.type in ("checkbox", "radio"):
            if self.control.type == "checkbox" and len(self.label.encode()) > _LONG_TICK:
                return not self.shown & {"scope", "search"} or "promises" in self.shown
            asks = {
                "commands",
                "promises",
                "plain",
                "subjects:newsletter",
                "private:email",
                "visitor",
            }
            return bool((self.shown if self.label else self.tags) & asks)
        if any(is_exactly(option.label, "schedules") for option in self.control.options[:4]):
            return not self.shown & {"scope", "criteria"}
        return "promises" in self.shown or "saved_name" in self.tags

    @cached_property
    def intent(self) -> Intent:
        """What pressing this button asks for. Its names count only if its caption says nothing."""
        intent = Intent.SHOW if self.only_refreshes else intent_of(self.label)
        is_icon = intent is Intent.PLAIN and not any(map(str.isalpha, self.label))
        acts = is_icon and (self.drops_row or self.is_named_for_change)
        return Intent.CHANGE if acts else intent

    @property
    def drops_row(self) -> bool:
        """Whether this button shows only a minus sign or a cross, and sends the form."""
        return self.control.is_submit and self.label in _DROPPING_SIGNS

    @property
    def command(self) -> str | None:
        """The kind of change that pressing this button asks for."""
        if self.intent is not Intent.CHANGE:
            return None
        said = tags_of(self.label)
        kinds = (kind_in(said, table) for table in ("commands", "promises", "subjects"))
        return next(filter(None, kinds), "lookup" if "personal" in said else None) or "other"

    @property
    def is_named_for_change(self) -> bool:
        """Whether this button's name, value, style or tooltip has a command."""
        if self.says_search:
            return "commands" in self.shown
        named = NO_TAGS if is_exactly(self.name, "usual_buttons") else self.named
        return "commands" in self.shown | named | self.styled or "subjects" in named


def read_field(control: Control) -> Field:
    """A control with what the word lists say of it."""
    attribute = control.attributes.get
    name = _NAME_PREFIX.sub("", control.name[-200:])
    is_button = control.type in _BUTTON_TYPES
    takes_text = control.is_text_box or control.type == "textarea"
    label = control.label if is_button else without_examples(control.label)
    named, shown = tags_of(name), tags_of(label)
    for key in ("placeholder", "title", "aria-label"):
        if hint := attribute(key):
            shown |= tags_of(without_examples(hint))
    if is_button and control.tag == "button":
        named |= tags_of(control.value)
    elif takes_text and not attribute("placeholder"):
        # Older pages put their prompt in the value. A searched word may stand there too.
        prompt = tags_of(control.value)
        is_query = (is_keyword_name(name) or "search" in named) and "private:email" not in prompt
        shown |= prompt & {"search", "keywords"} if is_query else prompt
    for option in control.options[:_OPTIONS_READ]:
        if not option.label.isdigit():
            shown |= tags_of(option.label) & {"any"}
    tags = named | shown
    is_query_box = takes_text and (
        control.type == "search" or is_keyword_name(name) or bool(tags & {"search", "keywords"})
    )
    private = _PRIVATE_TYPES.get(control.type)
    if takes_text:
        private = _private_meaning(control, name, label, shown, is_query_box)
    return Field(
        control, name, label, named, shown, tags,
        is_button, takes_text, is_query_box and not private, private,
    )  # fmt: skip


def is_personal(box: Control) -> bool:
    """Whether a box may ask for a personal detail, so that nothing may be typed into it.

    This is wider than `Field.private`, which can stop a whole form and so needs better evidence.
    """
    hints = (box.attributes.get(key, "") for key in ("placeholder", "aria-label", "title", "id"))
    texts = (box.label, box.name, *hints)
    # Among other words, "mobile" mostly names the layout for phones.
    is_mobile = any(words(text) == ["mobile"] for text in texts)
    return is_mobile or names_personal_detail(*texts) or read_field(box).private is not None


def names_personal_detail(*texts: str) -> bool:
    """Whether any of these labels or identifiers has a word such as "e-mail" or "password"."""
    details = phrases("safety", "personal", "details")
    return any(details.find_in_words(name_words(text)) for text in texts if text)


def _private_meaning(
    control: Control, name: str, label: str, shown: Tags, is_query_box: bool
) -> str | None:
    """The kind of private detail that a box asks for, if any."""
    attribute = control.attributes.get
    if hinted := _PRIVATE_HINTS.get(attribute("autocomplete", "").lower().rpartition(" ")[2]):
        return hinted
    if attribute("inputmode") == "email" or _SAMPLE_ADDRESS.search(
        f"{attribute('placeholder', '')[:100]} {control.value[:100]}"
    ):
        return "email"
    # A page's second search box is often named for the small screens that show it.
    by_name = kind_in(
        tags_of(name.lower().replace("mobile", "") if is_query_box else name), "private"
    )
    if by_name == "password":
        return by_name
    if is_query_box and (shown & {"search", "keywords"} or "," in label):
        return None  # the label lists what can be searched
    if not is_query_box and not label and not by_name:
        by_name = kind_in(tags_of(attribute("id", "").rpartition("_")[2]), "private")
    by_label = kind_in(shown, "private")
    if by_label == "password":  # in several languages, also the word for a subject heading
        return None if shown & SOUGHT else "user"
    return by_label or (None if shown & SOUGHT else by_name)
