"""Stored forms and sources in plain words: what to call them, and what was found of them."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from formhunter.catalog import Source
from formhunter.catalog.model import StoredForm
from formhunter.correct.edit import Edited
from formhunter.web.listing import UNSEARCHABLE, Group
from formhunter.web.wording import in_words, label, listed, wording

_BUTTONS = ("submit", "button", "image")
_NAMED = 4
_LONGEST_NAME = 40
_LONGEST_ADDRESS = 90


def form_title(form: StoredForm | Source) -> str:
    """A form as a visitor sees it: its button, and what it asks for."""
    buttons, fields = _shown(form)
    asked = ", ".join(fields[:_NAMED]) + ", …" * (len(fields) > _NAMED)
    parts = dict.fromkeys(filter(None, (*buttons[:1], asked)))
    return ": ".join(parts) or "A form with no caption"


def title_of(found: Edited) -> str:
    """The name of a form's database, or else its own title."""
    return found.database.name if found.database else form_title(found.form)


def why(form: StoredForm) -> str:
    """The reason for its verdict. Of a form that was not submitted, it names what stopped it."""
    before = form.evidence.get("prequery") or {}
    if form.reason == "safety_gate" and (cause := objection(before.get("gate") or {})):
        return f"Not submitted: {cause}."
    if form.reason not in wording()["unsent"]:
        return in_words(form.reason, "reason")
    buttons, fields = _shown(form)
    if not (buttons or fields):
        return "Not submitted: it shows no field or button with a name."
    controls = [_named("field", fields), _named("button", buttons)]
    cause = wording()["arranges"].get(before.get("kind", "")) or in_words(form.reason, "unsent")
    return f"Not submitted: {cause}. It has {' and '.join(filter(None, controls))}."


def objection(gate: Mapping[str, Any]) -> str:
    """The safety gate's objection as a clause. Empty if it had none, or none was stored."""
    cause = (gate.get("cause") or "").replace("it is a POST", "it posts data to the site")
    return cause and wording()["gate"].get(gate["check"], "{}").format(cause)


def meaning(code: str) -> str:
    """What a field asks for: "salary:start" is "Salary, from"."""
    name, _, bound = code.partition(":")
    said = wording()["meaning"].get(name) or label(name)
    return f"{said}, {in_words(bound, 'meaning')}" if bound else said


def corrections(forms: Iterable[StoredForm | Source]) -> list[str]:
    """What the user has corrected in these, each thing once."""
    said = []
    for given in (form.corrections for form in forms):
        said += [f"named “{given.name}”"] * bool(given.name)
        said += [f"topic {given.topic}"] * bool(given.topic)
        said += [f"verdict “{in_words(given.verdict, 'verdict')}”"] * bool(given.verdict)
        for old, new in given.columns.items():
            said.append(f"column {label(old)} {f'renamed {label(new)}' if new else 'dropped'}")
        said += ["hidden"] * given.is_hidden
    return list(dict.fromkeys(said))


def heading(group: Group) -> str:
    """A group's heading: "Book sources with author, year and price"."""
    if group.name == UNSEARCHABLE:
        return group.name
    subject = f"{group.place[-1]} sources" if group.place else "Sources"
    return f"{subject} with {listed(group.fields)}" if group.fields else subject


def short(url: str) -> str:
    """An address without its scheme, cut to fit a line or two."""
    rest = url.split("://", 1)[-1]
    return rest[:_LONGEST_ADDRESS] + "…" * (len(rest) > _LONGEST_ADDRESS)


def is_suspended(source: Source) -> bool:
    return source.suspended_until is not None and source.suspended_until > datetime.now(UTC)


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each
    for each in (form_title, why, objection, meaning, corrections, heading, short)
}


def _shown(form: StoredForm | Source) -> tuple[list[str], list[str]]:
    """The captions of its buttons, led by those that send it, and those of its visible fields."""
    buttons: dict[str, None] = {}
    fields: dict[str, None] = {}
    for field in sorted(form.fields, key=lambda each: each["type"] == "button"):
        name = field["label"] or field["name"]
        if name and field["type"] not in ("hidden", "reset"):
            short = name[:_LONGEST_NAME] + "…" * (len(name) > _LONGEST_NAME)
            (buttons if field["type"] in _BUTTONS else fields)[short] = None
    return list(buttons), list(fields)


def _named(noun: str, names: list[str]) -> str:
    shown = [f'"{name}"' for name in names[:_NAMED]]
    shown += [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED)
    return f"the {noun}{'s' * (len(names) > 1)} {listed(shown)}" if names else ""
