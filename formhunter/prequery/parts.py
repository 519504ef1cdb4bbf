"""The part of a form that would be filled in, and the button that would be pressed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import eq
from urllib.parse import urlsplit

from propcache import cached_property

from formhunter.forms import Form, is_token, target_of
from formhunter.prequery.fields import Field, read_field
from formhunter.prequery.intent import Intent, intent_of
from formhunter.prequery.rules import apply_rules
from formhunter.prequery.vocabulary import (
    LONGEST_TEXT,
    is_caption,
    is_exactly,
    is_keyword_name,
    split,
    tags_of,
)

FORMLESS = "data-formhunter-formless"
"""An attribute of the form that is made up for a box that stands in none."""

_FEW_FIELDS = 3
_FEW_WORDS = 6
_SHORT_TEXT = 250


@dataclass(frozen=True)
class FormPart:
    """A whole form, or the search section of one that wraps a page."""

    form: Form
    fields: tuple[Field, ...]
    """Its visible controls, other than buttons."""
    button: Field | None
    other_buttons: tuple[Field, ...]
    is_section: bool = False
    """The form wraps other things too, so that its heading and text are not this part's."""

    @property
    def heading(self) -> str:
        return "" if self.is_section else self.form.heading

    @property
    def text(self) -> str:
        return self.fields[0].control.nearby if self.is_section else self.form.text[:LONGEST_TEXT]

    @property
    def opening(self) -> str:
        """The start of its text."""
        return self.text[:_SHORT_TEXT]

    @cached_property
    def prose(self) -> str:
        """What it tells its reader, besides its heading, labels and captions."""
        text = self.text if self.is_section else self.form.unlinked_text[:LONGEST_TEXT]
        text = text.replace(self.heading, "", 1)
        for field in (*self.fields, *filter(None, [self.button]), *self.other_buttons):
            text = text.replace(field.control.label, "", 1)
        intro = "" if self.is_section else self.form.intro[-_SHORT_TEXT:]
        return f"{intro} {text[:_SHORT_TEXT]}".strip(" :：*")

    @cached_property
    def rules(self) -> dict[str, bool]:
        """For each of the five published rules, whether it rejects the part."""
        return apply_rules([field.control for field in (*self.fields, self.button) if field])

    @cached_property
    def target(self) -> tuple[str, str]:
        """The method and address that pressing its button would use."""
        return target_of(self.form, self.button.control if self.button else None)

    @property
    def is_get(self) -> bool:
        """Whether it is sent by GET.

        A script may send a formless box in any way, so one that needs explaining is no GET.
        """
        is_explained = FORMLESS in self.form.attributes and bool(self.form.intro)
        return self.target[0] == "GET" and not is_explained

    @cached_property
    def intent(self) -> Intent:
        """What its button asks for. Enter asks for no more than to send the form."""
        if self.button:
            return self.button.intent
        return (
            Intent.SEARCH if self.caption and self.caption.intent is Intent.SEARCH else Intent.PLAIN
        )

    @property
    def heading_intent(self) -> Intent:
        return intent_of(self.heading, is_heading=True)

    @property
    def caption(self) -> Field | None:
        """The button that says what the part does, even if a script stands behind it."""
        return self.button or next(iter(self.other_buttons), None)

    @property
    def query_box(self) -> Field | None:
        """The box that is likeliest to take a query's words."""
        boxes = [field for field in self.fields if field.takes_words and field.is_fillable]
        return max(boxes, key=_query_rank, default=None)


def find_part(form: Form) -> FormPart:
    """The whole form, or its search section if it wraps several things."""
    visible = [
        read_field(control)
        for control in form.controls
        if control.type != "hidden" and not control.disabled
    ]
    fields = tuple(field for field in visible if not field.is_button)
    buttons = [field for field in visible if field.is_button and field.control.type != "reset"]
    has_page_state = any(
        control.type == "hidden" and is_exactly(control.name, "page_state")
        for control in form.controls
    )
    is_mixed = any(field.is_foreign for field in fields)
    if has_page_state or (is_mixed and len(buttons) > 1):
        has_several = has_page_state or sum(button.control.is_submit for button in buttons) > 1
        sections = [
            section
            for section in _sections(form, visible, has_page_state)
            if has_several or (section.caption and section.caption.says_search)
        ]
        if sections:
            best = max(sections, key=_section_rank)
            is_alone = len(best.fields) == len(fields) and len(form.text) <= LONGEST_TEXT // 2
            if not is_alone or best.button is None:
                return best
            return FormPart(form, fields, best.button, best.other_buttons)
    if _is_query_builder(form, fields, buttons):
        buttons = [replace(each, only_refreshes=True) for each in _worded(buttons)]
    button = _own_button(buttons)
    return FormPart(form, fields, button, tuple(other for other in buttons if other is not button))


def _is_query_builder(form: Form, fields: Sequence[Field], buttons: Sequence[Field]) -> bool:
    """Whether it is a form of filter rows whose bare "Update" can only mean the results.

    An editor of mail rules or of a saved search has such rows too. So it must stand on a search's
    own page, be sent there, and carry nothing that could name what is to be changed.
    """
    if not (buttons and buttons[0].drops_row):
        return False
    _, _, path, query, _ = urlsplit(form.action)
    *folders, last = path.rstrip("/").split("/")
    asks = "search" in tags_of(last) or {"keywords", "show"} <= tags_of(last)
    is_stored = tags_of(" ".join(folders)) & {"done", "subjects", "visitor"}
    hidden = (each for each in form.controls if each.type == "hidden" and each.value)
    return (
        (asks and len(split(last)) == 1 and not query and not is_stored)
        and path == urlsplit(form.page_url).path
        and _is_bare(form.heading, "filters")
        and [_is_bare(each.label, "refresh") for each in _worded(buttons)] == [True]
        and all(is_token(each) or _is_ordering(each.name) for each in hidden)
        and any(field.tags & {"results", "display"} for field in fields)
    )


def _worded(buttons: Sequence[Field]) -> list[Field]:
    return [button for button in buttons if any(map(str.isalpha, button.label))]


def _is_bare(text: str, tag: str) -> bool:
    return len(split(text)) == 1 and tag in tags_of(text)


def _is_ordering(name: str) -> bool:
    return name in ("asc", "desc") or _is_bare(name, "display")


def _own_button(buttons: Sequence[Field]) -> Field | None:
    """The submit button that would be pressed: one that searches, if there is any."""
    submits = [button for button in buttons if button.control.is_submit]
    harmless = [button for button in submits if not button.command]
    for button in sorted(harmless, key=lambda button: button.intent is not Intent.SEARCH):
        if button.says_search or "filters" in button.tags:
            return button
    if shown := next((button for button in harmless if button.intent is Intent.SHOW), None):
        return shown
    if submits and harmless and is_exactly(submits[0].label, "resets"):
        return harmless[0]
    return next(iter(submits), None)


def _sections(form: Form, visible: Sequence[Field], has_page_state: bool) -> Iterator[FormPart]:
    """Each run of fields, up to a button or a foreign field, that presents itself as a search."""
    run: list[Field] = []
    before: Field | None = None
    for field in visible:
        if field.is_button and (field.control.type == "reset" or is_exactly(field.label, "resets")):
            continue
        if not field.is_button and not field.is_foreign:
            run.append(field)
            continue
        yield from _section(form, run, before, field if field.is_button else None, has_page_state)
        run, before = [], field if field.is_button and not run else None
    yield from _section(form, run, before, None, has_page_state)


def _section(
    form: Form, run: list[Field], before: Field | None, after: Field | None, has_page_state: bool
) -> Iterator[FormPart]:
    boxes = [field for field in run if _is_search_box(field)]
    if after and after.says_search and not after.command:
        criteria = [field for field in run if field.tags & {"criteria", "search", "keywords"}]
        anchors = boxes or ((criteria or run[-1:]) if has_page_state else [])
        if anchors:
            # The search is what stands in the smallest element around it and its button.
            reach = min(_closeness(field, after) for field in (anchors[-1], *criteria))
            yield _part(form, [field for field in run if _closeness(field, after) >= reach], after)
    elif not boxes:
        return
    elif after and _is_plain_neighbour(run, boxes[-1], after):
        yield _part(form, run[run.index(boxes[-1]) :], after)
    elif before and before.says_search and not before.command and run[0] is boxes[0]:
        yield _part(form, boxes[:1], before)
    elif has_page_state:
        yield _part(form, boxes[:1], None)


def _is_search_box(field: Field) -> bool:
    return field.control.is_text_box and (field.is_query_box or field.says_search)


def _is_plain_neighbour(run: list[Field], box: Field, button: Field) -> bool:
    """Whether a button such as "Go" is the box's own, and not that of the page's next thing."""
    if button.is_named_for_change or len(run) - run.index(box) > _FEW_FIELDS:
        return False
    if any(field.takes_text for field in run[run.index(box) + 1 :]):
        return False
    if button.intent is not Intent.PLAIN or _container(box) != _container(button):
        return False
    if "search" in tags_of(_container(box)):
        return True  # both are parts of one search component
    ours, theirs = box.control.ancestors, button.control.ancestors
    closeness, depth = _closeness(box, button), min(len(ours), len(theirs))
    # One of them may have a wrapper of its own, such as a label.
    are_siblings = closeness == depth and abs(len(ours) - len(theirs)) <= 1
    image = button.control.attributes.get("src", "").rpartition("/")[2]
    if any(is_caption(word, "go") for word in split(f"{button.label} {button.name} {image}")):
        return are_siblings or closeness >= max(1, depth - 1)
    # A wrapper around the whole page is shared too, but then there is prose about.
    prose = set(split(box.control.nearby)) - {*split(box.label), *split(button.label)}
    return are_siblings and len(prose) <= (_FEW_WORDS if depth else 0)


def _closeness(one: Field, other: Field) -> int:
    """How many elements stand around both."""
    return sum(map(eq, one.control.ancestors, other.control.ancestors))


def _container(field: Field) -> str:
    return field.control.name.rpartition("$")[0]


def _part(form: Form, fields: list[Field], button: Field | None) -> FormPart:
    if button and not button.control.is_submit:
        return FormPart(form, tuple(fields), None, (button,), is_section=True)
    return FormPart(form, tuple(fields), button, (), is_section=True)


def _section_rank(part: FormPart) -> tuple[bool, int, bool]:
    criteria = sum("criteria" in field.tags for field in part.fields)
    return part.button is not None, criteria, any(field.is_query_box for field in part.fields)


def _query_rank(field: Field) -> tuple[bool, ...]:
    control = field.control
    return (
        bool(control.name),
        not field.opts_in,
        control.type in ("text", "search", "textarea"),
        is_keyword_name(field.name),
        "keywords" in field.tags,
        "display" not in field.named,
        field.is_query_box,
    )
