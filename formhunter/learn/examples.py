"""What is kept of a visit to an example site."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from formhunter.common.redaction import conceal
from formhunter.filling import field_meanings
from formhunter.filling.controls import changeable, real_options, says
from formhunter.forms import Form
from formhunter.forms.model import Control
from formhunter.page import Page
from formhunter.prequery.judge import Decision
from formhunter.results import ProbeSet
from formhunter.results.features import schema_types
from formhunter.results.outline import outline_of
from formhunter.results.record_pages import attributes_of
from formhunter.topics.model import Topic

_MOST_OPTIONS = 300
_MOST_CHARACTERS = 20_000
_NO_FIELD = frozenset({"sort", "page_size", "operator"})


@dataclass(frozen=True, slots=True)
class ExampleField:
    """A field of an example's form, with the labels of its options."""

    name: str
    label: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ExampleRecord:
    """A record that an example's form found, with its values by heading."""

    title: str
    cells: Mapping[str, str]
    text: str = ""


@dataclass(frozen=True, slots=True)
class ExampleSource:
    """A form that proved to front a database, with what its probes found."""

    fields: tuple[ExampleField, ...]
    records: tuple[ExampleRecord, ...]
    record_pages: tuple[Mapping[str, str], ...] = ()
    """The labelled values of records' own pages."""
    texts: tuple[str, ...] = ()
    schema_types: tuple[str, ...] = ()
    topic: str | None = None
    """The known topic that its records were found to be about."""


@dataclass(frozen=True, slots=True)
class ExampleSite:
    """One example site: its sources, and the forms that were or were not taken for searches."""

    site: str
    sources: tuple[ExampleSource, ...] = ()
    searches: tuple[Form, ...] = ()
    rejected: tuple[Form, ...] = ()


def source_of(
    form: Form, decision: Decision, probe_set: ProbeSet, topic: str | None, secrets: Collection[str]
) -> ExampleSource:
    """What learning needs of a probed form, with `secrets` concealed."""
    meanings = field_meanings(form, decision, Topic(""))
    fields = []
    for control in changeable(form, decision):
        if meanings[control.name].kind in _NO_FIELD or control.type == "checkbox":
            continue
        if says("excluding", control.label, control.name) or _arranges(control, form):
            continue
        label = "" if control.type == "radio" else control.label
        options = [option.label for option in real_options(control)[:_MOST_OPTIONS]]
        name, label, options = conceal([control.name, label, options], secrets)
        fields.append(ExampleField(name, label, tuple(options)))
    rows = [
        [record.title, {key: str(value) for key, value in record.fields.items()}, record.text]
        for record in {record.text: record for record in probe_set.records}.values()
    ]
    pages = [*(probe.answer.page for probe in probe_set.fruitful), *probe_set.record_pages]
    record_pages = [own_attributes(page) for page in probe_set.record_pages]
    texts = [page.visible_text[:_MOST_CHARACTERS] for page in (probe_set.form_page, *pages)]
    return ExampleSource(
        fields=tuple(fields),
        records=tuple(ExampleRecord(*row) for row in conceal(rows, secrets)),
        record_pages=tuple(conceal(record_pages, secrets)),
        texts=tuple(conceal(texts, secrets)),
        schema_types=tuple(name for page in pages for name in schema_types(page)),
        topic=topic,
    )


def own_attributes(page: Page) -> dict[str, str]:
    """The labelled values of a record's page, less the headings of its tables.

    A row with no data cell heads a section, or a list of other things such as the record's changes.
    """
    outline = outline_of(page)
    rows = (each for each in outline.elements if each.tag == "tr" and each.find("td") is None)
    headings = {cell for row in rows for cell in row.iterdescendants()}
    return attributes_of(outline, without=headings)


def _arranges(control: Control, form: Form) -> bool:
    """Whether a choice is among the form's other fields, as one to sort or group by is."""
    values = {option.value for option in control.options} - {"", control.name}
    named = values & {each.name for each in form.controls}
    return control.type == "radio" and len(named) > 1 and 2 * len(named) > len(values)
