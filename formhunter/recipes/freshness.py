"""Whether a result page can be taken at its word, or the source may have changed."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from propcache import cached_property

from formhunter.common.redaction import is_secret_name
from formhunter.common.text import mentions, words
from formhunter.common.times import ageless
from formhunter.common.word_lists import phrases
from formhunter.forms import Form, read_forms
from formhunter.page import Page
from formhunter.page.visible import is_hidden, text_of
from formhunter.recipes.model import Recipe, Sample
from formhunter.recipes.requests import Values, constraints, is_same_form, path_of
from formhunter.results.model import Answer, Record, ResultPage, Value
from formhunter.results.outline import outline_of
from formhunter.results.record_pages import labelled_title, single_hit
from formhunter.results.records.documents import bare_json
from formhunter.results.records.hit_count import read_statements
from formhunter.results.shown_records import matching_share
from formhunter.results.stand_ins import holding_share, masked, wording_of

_NEARLY_ALL = 0.8
_MAX_HEADINGS = 30
_ECHOES = 200
"""How much longer than another an empty answer may be, in characters."""
TITLES_KEPT = 5
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Seen:
    """A response, with the result page that a recipe reads in it."""

    answer: Answer
    result_page: ResultPage

    @cached_property
    def wording(self) -> frozenset[str]:
        return wording_of(self.answer, self.result_page, self.answer.query or "")


def typed_words(recipe: Recipe, values: Values) -> list[str]:
    """The words of a query that its records may be expected to mention."""
    fields = ((recipe.field_named(n), value) for n, value in constraints(recipe, values).items())
    return [value for field, value in fields if field.is_text_box and not field.meaning.bound]


def shown_form(recipe: Recipe, values: Values, page: Page) -> Form | None:
    """The recipe's form in an answer, if it still has the fields that were sent."""
    names = list(constraints(recipe, values))
    return next((f for f in read_forms(page) if is_same_form(recipe.request, f, names)), None)


def echoes(form: Form | None, typed: Sequence[str]) -> bool:
    """Whether the site filled the query in again, which shows that it read it."""
    boxes = {control.value for control in form.controls if control.is_text_box} if form else set()
    return bool(typed) and boxes.issuperset(typed)


def echo_lines(result_page: ResultPage, query: str) -> list[str]:
    """The lines that repeat the query, without it."""
    asked = set(words(query))
    lines = result_page.frame.split("\n") if asked else []
    return [masked(line, query) for line in lines if asked.issubset(words(line))]


def has_empty_notice(recipe: Recipe, result_page: ResultPage) -> bool:
    """Whether the page says that nothing was found, in the words that the recipe knows."""
    if result_page.source == "json":
        return result_page.says_empty
    notice = recipe.empty.says
    is_said = notice and f" {notice} " in f" {' '.join(words(result_page.frame))} "
    return bool(is_said) and not result_page.total


def shows_query(result_page: ResultPage, typed: Sequence[str]) -> bool:
    """Whether most records hold a word of the query, or there is no word to look for."""
    terms = words(" ".join(typed))
    return not terms or sum(holding_share(result_page.records, [term]) for term in terms) > 0.5


def are_recommendations(recipe: Recipe, result_page: ResultPage, typed: Sequence[str]) -> bool:
    """Whether the answer shows by itself that its records only stand in for hits."""
    if has_empty_notice(recipe, result_page):
        return True
    if not typed or holding_share(result_page.records, words(" ".join(typed))) > 0.5:
        return False
    if result_page.total == 0 or has_empty_notice(recipe, replace(result_page, total=None)):
        return True
    known = set(recipe.empty.titles)
    is_as_known = bool(known) and known == set(titles_of(result_page)[: len(known)])
    is_denied = result_page.says_empty and not recipe.empty.says
    return (is_denied or is_as_known) and not shows_query(result_page, typed)


def is_like_nonsense(recipe: Recipe, doubted: Seen, nonsense: Seen, sample: Seen) -> bool:
    """Whether an answer with records is like that to nonsense, and unlike a sample's."""
    page, filler = doubted.result_page, nonsense.result_page
    if page.total == filler.total and set(titles_of(page)) == set(titles_of(filler)):
        return True
    if bool(page.total) != bool(filler.total):
        return False
    if marks := nonsense.wording - sample.wording:
        return 2 * len(marks & doubted.wording) >= len(marks)
    if sample.result_page.total and not filler.total:
        return True
    return always_shows_query(recipe) and not matching_share(page.records, doubted.answer.query)


def always_shows_query(recipe: Recipe) -> bool:
    """Whether the source's hits have always been seen to mention the query."""
    return all(sample.matching >= _NEARLY_ALL for sample in recipe.samples)


def outage_notices(recipe: Recipe, seen: Seen) -> set[str]:
    """What the answer says of a failure, apart from its usual words for "nothing found"."""
    failing = phrases("walls", "error", "passing")
    usual = set(failing.find(recipe.empty.says or ""))
    return {line for line in seen.wording if set(failing.find(line)) - usual}


def is_convincing(
    recipe: Recipe, result_page: ResultPage, typed: Sequence[str], form: Form | None
) -> bool:
    """Whether the answer shows by itself that the query was understood, and is read right."""
    records = result_page.records
    if recipe.request.in_answers and form is None:
        return False
    if not records:
        is_understood = echoes(form, typed) or recipe.empty.echo in echo_lines(
            result_page, " ".join(typed)
        )
        # One more line than usual may tell of an outage, in any language.
        usual = (recipe.empty.size or 0) + 2 * len(" ".join(typed))
        is_usual = has_empty_notice(recipe, result_page) and len(result_page.frame) <= usual
        return form is not None and is_understood and is_usual
    if len(records) > 1 and not result_page.total and all(s.total for s in recipe.samples):
        return False
    if not have_usual_shape(recipe, records):
        return False
    return echoes(form, typed) or all(matching_share(records, t) >= _NEARLY_ALL for t in typed)


def sample_fault(sample: Sample, found: ResultPage, doubted: ResultPage) -> str | None:
    """Why the records that a sample query finds today show that the recipe is stale."""
    titles = titles_of(found)
    is_as_before = titles[: len(sample.titles)] == list(sample.titles)
    if is_as_before and found.total == sample.total:
        return None
    if titles == titles_of(doubted) and found.total == doubted.total:
        return "query_ignored"
    matching = matching_share(found.records, sample.words)
    if matching < sample.matching / 2:
        return "query_ignored"
    # The source's records come and go, so other titles will do if they suit the query as well.
    was_in_titles = any(mentions(title, sample.words) for title in sample.titles)
    is_in_titles = any(mentions(title, sample.words) for title in titles)
    if set(titles) & set(sample.titles) or is_in_titles or (matching and not was_in_titles):
        return None
    return "layout_changed"


def has_known_record(sample: Sample, found: ResultPage) -> bool:
    """Whether one of the sample's records is still there. The query as a title is none."""
    known = {title for title in sample.titles if words(title) != words(sample.words)}
    return not known.isdisjoint(titles_of(found))


def have_usual_shape(recipe: Recipe, records: Sequence[Record]) -> bool:
    """Whether most of the records have links or titles like those that the source had."""
    return 2 * sum(_looks_like_a_record(recipe, record) for record in records) > len(records)


def filled_shares(records: Sequence[Record]) -> dict[str, float]:
    """For each field, the share of the records that have it. Ages come and go, so are left out."""
    counts = Counter(name for record in records for name in ageless(record.fields))
    return {name: count / len(records) for name, count in counts.items()}


def lost_fields(recipe: Recipe, records: Sequence[Record]) -> set[str]:
    """The fields that every record of the samples had, and none of these has."""
    known = [sample.filled for sample in recipe.samples if sample.filled]
    always = {name for shares in known for name in shares if all(s.get(name) == 1 for s in known)}
    # Older recipes count ages among the fields, under other names.
    stored = [fields for sample in recipe.samples for fields in sample.records]
    aged = {name for fields in stored for name in fields.keys() - ageless(fields).keys()}
    return always - aged - {name for record in records for name in record.fields}


def declared_error(answer: Answer) -> str | None:
    """The failure that a JSON answer owns up to, without the words of the query."""
    document, query = bare_json(answer.page), answer.query or ""
    if not isinstance(document, dict):
        return None
    said = {"".join(words(key)).replace("_", ""): value for key, value in document.items()}
    error = next(filter(None, map(said.get, ("error", "errors", "errormessage"))), None)
    has_failed = said.get("success") is False or said.get("ok") is False
    if not (error or has_failed or str(said.get("status")).lower() in ("error", "fail", "failed")):
        return None
    message = f"{error or ''} {said.get('message') or ''}"[:1000]
    return None if read_statements(message, query).denials else masked(message, query) or "error"


def is_record_address(recipe: Recipe, url: str) -> bool:
    prefix, path = recipe.record_prefix, path_of(url)
    return bool(prefix and path.startswith(prefix)) and path != path_of(recipe.request.action)


def own_page_record(recipe: Recipe, answer: Answer, result_page: ResultPage) -> Record | None:
    """The single hit, if the answer is its page rather than a list."""
    page, query = answer.page, answer.query or ""
    moved = path_of(page.url) != path_of(answer.request_url or page.url)
    is_at_record = moved and is_record_address(recipe, page.url)
    outline = outline_of(page)
    redirected = single_hit(answer, outline)
    is_shown = (
        not result_page.says_empty
        and result_page.total in (None, 1)
        and (result_page.total == 1 or is_fuller_than_empty(recipe, result_page))
        and mentions(result_page.frame, query)
    )
    if not (is_at_record or redirected or (is_shown and not moved)):
        return None
    headings = headings_of(page)
    labelled = labelled_title(outline) if moved else ""
    if labelled and not any(heading in labelled or labelled in heading for heading in headings):
        headings = [labelled]
    for heading in headings:
        is_echo = not moved and words(heading) == words(query)
        if not is_echo and masked(heading, query) not in recipe.page_headings:
            return Record(heading, page.url if moved else None, text=result_page.frame[:1000])
    return redirected


def is_fuller_than_empty(recipe: Recipe, result_page: ResultPage) -> bool:
    size = recipe.empty.size
    return size is not None and len(result_page.frame) > size + (
        0 if recipe.empty.says else _ECHOES
    )


def headings_of(page: Page) -> list[str]:
    """The page's visible headings, the most prominent first."""
    shown = [h for h in islice(page.root.iter("h1", "h2", "h3"), _MAX_HEADINGS) if not is_hidden(h)]
    return list(filter(None, map(text_of, sorted(shown, key=lambda heading: str(heading.tag)))))


def titles_of(result_page: ResultPage) -> list[str]:
    return [record.title for record in result_page.records]


def with_records(sample: Sample, records: Sequence[Record]) -> Sample:
    """The sample with the titles and fields of these records."""
    kept = records[:TITLES_KEPT]
    return sample.model_copy(
        update={
            "titles": tuple(record.title for record in kept),
            "records": tuple(_comparable(record.fields) for record in kept),
            "filled": filled_shares(records),
        }
    )


def look_misplaced(recipe: Recipe, records: Sequence[Record]) -> bool:
    """Whether a field holds text that the samples showed only in other fields."""
    homes: dict[Value, set[str]] = {}
    for fields in (fields for sample in recipe.samples for fields in sample.records):
        for name, value in ageless(fields).items():
            if isinstance(value, str):
                homes.setdefault(value, set()).add(name)
    cells = (cell for record in records for cell in record.fields.items())
    return any(value in homes and name not in homes[value] for name, value in cells)


def have_moved(sample: Sample, records: Sequence[Record]) -> bool:
    """Whether most of the sample's records now show in one field what they had in another."""
    pairs = _recognised(sample, records)
    moved = sum(
        any(old.get(name) != value and value in old.values() for name, value in new.items())
        for old, new in pairs
    )
    return 2 * moved > len(pairs)


def have_other_values(sample: Sample, records: Sequence[Record]) -> bool:
    """Whether some text field differs in all of the sample's records. Prices and dates may."""
    pairs = _recognised(sample, records)
    differing = Counter(
        name
        for old, new in pairs
        for name, value in old.items()
        if new.get(name) != value and not any(map(str.isdigit, str(value)))
    )
    return len(pairs) > 1 and len(pairs) in differing.values()


def _looks_like_a_record(recipe: Recipe, record: Record) -> bool:
    if recipe.record_prefix:
        return is_record_address(recipe, record.url or "")
    return re.search(r"[^\W\d]", record.title) is not None


def _recognised(
    sample: Sample, records: Sequence[Record]
) -> list[tuple[Mapping[str, Value], Mapping[str, Value]]]:
    """The fields of the sample's records then and now. Equal titles are paired in order."""
    waiting: dict[str, list[Record]] = {}
    for record in reversed(records):
        waiting.setdefault(record.title, []).append(record)
    return [
        (ageless(fields), ageless(waiting[title].pop().fields))
        for title, fields in zip(sample.titles, sample.records, strict=False)
        if waiting.get(title)
    ]


def _comparable(fields: Mapping[str, Value]) -> dict[str, Value]:
    """The fields to store: no long text, no token, and no address that may hold one."""
    return {
        name: value
        for name, value in ageless(fields).items()
        if len(str(value)) <= _LONGEST_VALUE and "=" not in str(value)
        if not is_secret_name(name.rpartition(".")[2])
    }
