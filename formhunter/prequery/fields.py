"""A form's visible controls, each with what its name and label mean."""

import re
from dataclasses import dataclass

from formhunter.forms.model import Control
from formhunter.prequery.vocabulary import (
    READING,
    Tags,
    is_caption,
    is_exactly,
    is_keyword_name,
    kind_in,
    tags_of,
    without_examples,
)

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
_BUTTON_TYPES = frozenset({"submit", "image", "button", "reset"})
_ADDING_SIGNS = ("+", "＋", "➕")
_OPTIONS_READ = 3
_NOTHING: Tags = frozenset()


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    control: Control
    name: str
    """Without the containers' names that frameworks put before it."""
    label: str
    named: Tags
    shown: Tags
    """Of what a person reads: label, placeholder and tooltip, or a button's caption."""
    tags: Tags
    """`named` and `shown` together."""
    is_button: bool
    takes_text: bool
    is_query_box: bool
    """It takes text, and calls itself a search or keyword box."""
    private: str | None
    """`password`, `email`, `phone` or `user`, if it asks for one."""

    @property
    def styled(self) -> Tags:
        """Of its id, class and image. Most forms are judged without it."""
        attribute = self.control.attributes.get
        image = attribute("src", "").rpartition("/")[2] if self.is_button else ""
        return tags_of(attribute("id", "")) | tags_of(attribute("class", "")) | tags_of(image)

    @property
    def says_search(self) -> bool:
        return "search" in self.tags or "search" in self.styled

    @property
    def is_foreign(self) -> bool:
        """Whether it belongs to something other than a search."""
        return bool(self.private or self.telling_kind or self.control.type == "file")

    @property
    def telling_kind(self) -> str | None:
        """The kind of form that it gives away, as a quantity does a basket."""
        if self.is_button or self.control.type in ("checkbox", "radio"):
            return None
        if "personal" in self.shown and not (self.is_query_box and "," in self.label):
            return "lookup"
        if self.is_query_box and ("search" in self.shown or "," in self.label):
            return kind_in(self.named, "fields")
        return kind_in(self.tags, "fields")

    @property
    def is_fillable(self) -> bool:
        return not self.is_button and self.control.is_editable and not self.is_foreign

    @property
    def opts_in(self) -> bool:
        """Whether changing it would add a side effect to a search, as "save this search" does."""
        if self.control.type in ("checkbox", "radio"):
            return bool(self.tags & {"commands", "promises", "subjects:newsletter"})
        return "promises" in self.shown or "saved_name" in self.tags

    @property
    def is_neutral(self) -> bool:
        """Whether this button's caption says no more than "send the form"."""
        return (
            not any(map(str.isalpha, self.label))
            or is_exactly(self.label, "plain")
            or is_caption(self.label, "neutral")
            or is_caption(self.label, "go")
        )

    @property
    def command(self) -> str | None:
        """The kind of change that pressing this button asks for."""
        if self.label in _ADDING_SIGNS:
            return "edit"
        if is_exactly(self.label, "plain"):
            return kind_in(self.named, "commands") if not is_exactly(self.name, "plain") else None
        if kind := kind_in(self.shown, "commands"):
            return kind
        if "personal" in self.shown:
            return "lookup"
        if "search" in self.shown:
            return kind_in(self.named, "commands") if "search" not in self.named else None
        if self.shown & {"filters", "show"}:
            return kind_in(self.named, "commands")
        unspoken = self.named | (_NOTHING if self.says_search else self.styled)
        return (
            kind_in(self.shown, "subjects")
            or (None if is_exactly(self.name, "plain") else kind_in(unspoken, "commands"))
            or (None if self.says_search else kind_in(self.named, "subjects"))
        )


def read_field(control: Control) -> Field:
    attribute = control.attributes.get
    name = _NAME_PREFIX.sub("", control.name[-200:])
    is_button = control.type in _BUTTON_TYPES
    takes_text = control.is_text_box or control.type == "textarea"
    label = control.label if is_button else without_examples(control.label)
    named, shown = tags_of(name), tags_of(label)
    for key in ("placeholder", "title", "aria-label"):
        if hint := attribute(key):
            hinted = tags_of(without_examples(hint))
            # A tooltip may warn of a command, but does not excuse the caption's.
            shown |= hinted - READING if is_button and "subjects" in shown else hinted
    if is_button and control.tag == "button":
        named |= tags_of(control.value)
    elif takes_text and not attribute("placeholder"):
        # Older pages put their prompt in the value. A searched word may stand there too.
        prompt = tags_of(control.value)
        is_query = is_keyword_name(name) and "private:email" not in prompt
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


def _private_meaning(
    control: Control, name: str, label: str, shown: Tags, is_query_box: bool
) -> str | None:
    attribute = control.attributes.get
    if hinted := _PRIVATE_HINTS.get(attribute("autocomplete", "").lower().rpartition(" ")[2]):
        return hinted
    if attribute("inputmode") == "email" or _SAMPLE_ADDRESS.search(
        f"{attribute('placeholder', '')[:100]} {control.value[:100]}"
    ):
        return "email"
    # A page's second search box is often named for the small screens that show it.
    named = tags_of(name.lower().replace("mobile", "") if is_query_box else name)
    if kind := kind_in(named, "private"):
        return kind
    if is_query_box and (shown & {"search", "keywords"} or "," in label):
        return None  # the label lists what can be searched
    if not is_query_box and not shown and not named:
        shown = tags_of(attribute("id", "").rpartition("_")[2])
    return kind_in(shown, "private")
