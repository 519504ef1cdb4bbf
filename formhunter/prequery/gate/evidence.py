"""What the gate's rules know about a form."""

import re
from dataclasses import dataclass

from propcache import cached_property

from formhunter.prequery.fields import Field
from formhunter.prequery.gate.requests import RequestEvidence, is_order_key
from formhunter.prequery.intent import Intent, intent_of, is_harmless
from formhunter.prequery.parts import FormPart
from formhunter.prequery.signs import Signs, is_aimed_at_search, is_clear_search
from formhunter.prequery.vocabulary import is_caption, split, tags_of

_RECORD_ADDRESS = re.compile(r"/\d+(?:/[a-z_-]*)?$")
_TITLE = 50
ASKING = (Intent.SEARCH, Intent.SHOW)
SAID_BY_BOX = frozenset({"box_label", "box_type"})
SAID_BY_CODE = frozenset({"action", "form_name", "button_name", "hidden"})


@dataclass(frozen=True)
class FormEvidence:
    """A part of a form with its signs of a search, and what the rules conclude from them."""

    part: FormPart
    signs: Signs

    @cached_property
    def boxes(self) -> list[Field]:
        """The text boxes that a query could fill."""
        return [field for field in self.part.fields if field.takes_text and field.is_fillable]

    @cached_property
    def is_aimed(self) -> bool:
        """Whether its address or a hidden value names a search."""
        return is_aimed_at_search(self.part, self.signs)

    @property
    def presses_search(self) -> bool:
        return self.part.intent is Intent.SEARCH

    @property
    def asks_for_results(self) -> bool:
        """Whether its button asks to search or to show. A bare "Check" is not enough for a POST."""
        part = self.part
        if part.intent is Intent.SHOW and part.button and not part.is_get:
            return len(part.button.label.split()) > 1 or not part.button.label.isascii()
        return part.intent in ASKING

    @property
    def page_name(self) -> str:
        """The last segment of the address that it is sent to."""
        return "".join(self.request.segments[-1:])

    @property
    def is_sent_to_record(self) -> bool:
        """Whether it is sent to an address such as `/jobs/17` or `/jobs/17/apply`."""
        return bool(_RECORD_ADDRESS.search(self.part.target[1].partition("?")[0]))

    @property
    def is_site_box(self) -> bool:
        """Whether it is the one keyword box that a site has on each page, among other things."""
        is_lone = "box" in self.signs and len(self.boxes) == 1 and bool(self.signs & SAID_BY_CODE)
        return is_lone and (self.part.is_get or "box_label" in self.signs)

    @cached_property
    def is_titled_search(self) -> bool:
        """Whether its heading starts with "search", and nothing else in it needs explaining."""
        part = self.part
        said = tags_of("".join(split(part.heading)[:1]))
        is_clean = not tags_of(part.heading) & {"subjects", "visitor", "owner", "service"}
        return (
            part.heading_intent is Intent.SEARCH
            and {"search", "first_verbs"} <= said
            and is_clean
            and not part.prose
            and (self.is_aimed or is_harmless(part.heading))
        )

    @cached_property
    def reads_as_search(self) -> bool:
        """Whether its button, its box or its heading tells a visitor that it searches."""
        part = self.part
        if self.asks_for_results or part.heading_intent is Intent.SEARCH:
            return True
        if part.caption and "search" in part.caption.shown:
            return True
        # A table's first row, or the first field's label, often stands in for a heading.
        openings = [part.prose, *(field.label for field in part.fields[:1])]
        titles = (text for text in openings if len(text) <= _TITLE and not text.endswith("."))
        return bool(self.signs & SAID_BY_BOX) or any(
            intent_of(title, is_heading=True) in ASKING for title in titles
        )

    @cached_property
    def request(self) -> RequestEvidence:
        """The request that it would send, with every order that filling could choose."""
        form, button = self.part.form, self.part.button
        method, action = self.part.target
        sent = [c for c in form.controls if not c.disabled and (c.type == "hidden" or c.checked)]
        pairs = [*RequestEvidence.of_address(action).pairs, *((c.name, c.value) for c in sent)]
        if button and button.control.tag == "button" and is_order_key(button.name):
            pairs.append((button.name, button.control.value))
        for field in self.part.fields:
            if is_order_key(field.name):  # filling may choose any option
                options = field.control.options
                pairs += [(field.name, text) for o in options for text in (o.value, o.label)]
        verbs = [form.attributes.get(key, "") for key in ("data-method", "data-turbo-method")]
        verbs += [verb for verb in ("put", "patch", "delete") if f"hx-{verb}" in form.attributes]
        pairs += [("_method", verb) for verb in verbs if verb]
        says_search = is_clear_search(self.signs) or self.reads_as_search
        method = "GET" if method == "DIALOG" else method
        return RequestEvidence(
            method, action, tuple(pairs), is_submission=True, says_search=says_search
        )

    def vouches_for(self, button: Field) -> bool:
        """Whether its code shows that an unknown caption is "search" in a language that we lack."""
        part, signs, said = self.part, self.signs, split(button.label)
        if any(is_caption(word, "determiners") for word in said):
            return False
        if self.is_titled_search and button.shown & {"plain", "neutral"}:  # "Send query"
            return True
        if part.intent is Intent.MENTION:  # "Acme Search"
            return part.is_get and self.is_aimed and "search" in tags_of(said[-1])
        if "search" in button.named | button.styled and "box" in signs:
            return self.is_aimed or len(said) == 1
        is_readable = "box_label" in signs or bool(tags_of(part.heading) - {"harmless"})
        has_criteria = bool(signs & {"box", "many_criteria"})
        return part.is_get and self.is_aimed and has_criteria and not is_readable
