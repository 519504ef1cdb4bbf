"""Finding out what a source does with a field, by asking it for records that it is known to hold.

A sample query gives the known records. A test adds one field to that query, with a value of one
of them. That record must stay, and the records with other values must go.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from formhunter.common.errors import InputError
from formhunter.common.text import fold, is_unspaced
from formhunter.common.times import age_beside, ageless
from formhunter.filling.controls import amount, nonsense, real_options
from formhunter.net.failures import FetchError
from formhunter.recipes import RecipeField, StaleRecipeError
from formhunter.recipes.filters import LEFT_OUT, LOSSLESS, Effect, Filter, Way
from formhunter.recipes.renames import renamed
from formhunter.recipes.requests import Values
from formhunter.results.model import Record, ResultPage, Value
from formhunter.sources import filter_values as values_of
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.sources.filter_values import TITLE_KEY, as_number, has_words, shown_text, terms

_PAGES = 3
"""How far an answer is read for a known record."""
_SAMPLES = 3
_WITNESSES = 2
"""How many records must be found by a value. One may have it in another attribute too."""
_OPERATORS = 6
_OPEN_PAGES = 10
"""How far a list is read to show that it lacks a record, if no title can be asked for."""
_PAST_END = 2
"""By what factor a test's bound lies past the one end that an open span has."""
_COMMON_LETTER = "e"
_WIDEST = ("1", "99999999")
"""A least and a greatest value that leave nothing out."""
_REFUSALS = ("http_400", "http_404", "http_422", "http_500", "error_page")
_BEST_FIRST: tuple[Effect, ...] = ("exact", "unknown", "loses", "ignored")


@dataclass(frozen=True, slots=True)
class _Found:
    """The first records of a query. A query that is refused has none."""

    values: Values
    records: tuple[Record, ...] = ()
    total: int | None = None
    is_all: bool = True

    def has(self, record: Record) -> bool:
        # Links may carry the query, and so differ between two answers.
        return any(
            each.title == record.title
            and (each.url == record.url or ageless(each.fields) == ageless(record.fields))
            for each in self.records
        )

    def has_all(self, other: "_Found") -> bool:
        return all(map(self.has, other.records))

    def exceeds(self, other: "_Found") -> bool:
        """Whether it has records that the other query has not."""
        if self.total and other.total:
            return self.total > other.total
        return other.is_all and not other.has_all(self)


class FilterProber:
    """Tests ways to ask one source. It raises what the source client raises."""

    def __init__(self, client: SourceClient, patience: float = 0) -> None:
        self._client = client
        self._effort = replace(GLANCE, patience=patience)
        self._samples = sorted(
            client.recipe.samples, key=lambda each: -(each.total or len(each.titles))
        )[:_SAMPLES]
        self._known: dict[int, _Found] = {}

    async def prove(self, way: Way) -> None:
        """Test a way, and add what that shows to the client's recipe."""
        found = Filter(way=way, effect="unknown")
        for place in range(len(self._samples)):
            known = await self._sample(place)
            if known.records and (shown := await self._test(way, known)):
                found = shown
                break
        if found.effect not in ("words", "contains", "option", "overlap", "ignored", "unknown"):
            await self._client.check_samples()  # an outage would have looked the same
        self._note(found)

    async def find_hiding(self, fields: Iterable[RecipeField], seen: Sequence[Record]) -> bool:
        """Test the choices that seem open, and say whether one turns out to leave records out.

        `seen` are records that were found with all of these choices as they stand.
        """
        has_found = False
        for field in self.untested_choices(fields):
            effect = await self._test_open(field, seen)
            if effect == "unknown":
                await self._client.check_samples()  # an outage would have looked the same
            self._note(Filter(way=Way(field=field.name, use="open"), effect=effect))
            has_found |= effect == "hides"
        return has_found

    def untested_choices(self, fields: Iterable[RecipeField]) -> list[RecipeField]:
        """Those of the fields that `find_hiding` would test."""
        recipe = self._client.recipe
        tested = [each.way for each in recipe.filters if each.is_current]
        return [
            field
            for field in fields
            if Way(field=field.name, use="open") not in tested
            and not values_of.hides_records(recipe, field)
            and values_of.seems_open(recipe, field)
        ]

    async def needs_words(self, values: Values) -> bool:
        """Whether a query may find nothing only because its main box is blank."""
        main = self._client.recipe.field_named(self._client.recipe.query_field)
        is_blank = main.is_text_box and not values.get(main.name)
        return is_blank and not await self.answers_without_words(values)

    async def answers_without_words(self, values: Values) -> bool:
        """Whether the source finds anything by this query's fields, with its main box blank."""
        recipe = self._client.recipe
        tests: list[Values] = [recipe.values_for("")]
        known = await self._sample(0)
        for way in (each.way for each in recipe.filters if values.get(each.way.field)):
            field = recipe.field_named(way.field)
            if field.is_text_box and not way.bound:
                texts = [term for _, term in _witnesses(known.records, way)] or [_COMMON_LETTER]
            elif field.is_text_box:
                texts = [_WIDEST[way.bound == "end"]]
            else:
                texts = [option.value for option in real_options(field.control)[:_SAMPLES]]
            tests += ({**values, way.field: text} for text in texts)
        for test in tests:
            if (await self._ask(test)).records:
                return True
        return False

    async def known_records(self) -> Sequence[Record]:
        """Some records that the source holds now."""
        return (await self._sample(0)).records

    def _note(self, found: Filter) -> None:
        others = (each for each in self._client.recipe.filters if each.way != found.way)
        self._client.amend(filters=(*others, found))

    async def _sample(self, place: int) -> _Found:
        if place not in self._known:
            self._known[place] = await self._read(self._samples[place].values, pages=1)
        return self._known[place]

    async def _test(self, way: Way, known: _Found) -> Filter | None:
        """What the way does, or None if these records cannot show it."""
        field = self._client.recipe.field_named(way.field)
        if way.use == "lift":
            effect = await self._test_lift(field, known)
        elif way.bound:
            effect = await self._test_bound(way, field, known)
            has_spans = any(values_of.has_span(each, way.key or "") for each in known.records)
            if has_spans and effect in LOSSLESS and await self._drops_open_spans(way):
                effect = "loses"
        elif not field.is_text_box:
            effect = await self._test_choice(way, field, known)
        else:
            found = await self._test_box(way, field, known)
            if found and way.use == "own" and found.effect in ("ignored", "loses", "narrows"):
                return await self._test_companions(found, field, known)
            return found
        return Filter(way=way, effect=effect) if effect else None

    async def _test_box(self, way: Way, box: RecipeField, known: _Found) -> Filter | None:
        """Test a text box as it stands, and then with each operator until one loses nothing.

        The recipe notes each step, so a test that a deadline cuts off goes on at the next use.
        """
        recipe = self._client.recipe
        operators = values_of.operator_settings(recipe, box) if way.use == "own" else []
        by_title = self._title_way(way) if operators and not way.key else None
        settings = [{}, *operators[:_OPERATORS]]
        if not (way.key or by_title):
            settings = [*settings[1:], {}]
        best = next((each for each in recipe.filters if each.way == way and each.untried), None)
        untried = settings[-best.untried :] if best else settings
        while untried:
            operator, *untried = untried
            # Only a known value shows how an operator compares, and titles are always known.
            effect = await self._test_text(by_title, known, operator) if by_title else None
            if effect is None or effect in LOSSLESS:
                test = self._test_text if way.key else self._test_unshown_text
                effect = await test(way, known, operator)
            if effect is None:
                return None
            found = Filter(way=way, effect=effect, operator=operator)
            if effect in LOSSLESS:
                return found
            if best and _BEST_FIRST.index(best.effect) <= _BEST_FIRST.index(effect):
                found = Filter(way=way, effect=best.effect, operator=best.operator)
            best = found
            if untried:
                self._note(best.model_copy(update={"untried": len(untried)}))
        return best

    async def _test_companions(self, alone: Filter, box: RecipeField, known: _Found) -> Filter:
        """Test a box that does not work alone with a choice beside it, such as a distance."""
        test = self._test_text if alone.way.key else self._test_unshown_text
        for setting in values_of.companion_settings(self._client.recipe, box):
            beside = await self._ask({**known.values, **setting})
            if beside.total != known.total or not beside.has_all(known):
                continue  # it is a filter of its own
            effect = await test(alone.way, known, setting)
            if effect and effect in LOSSLESS and effect != alone.effect:
                return Filter(way=alone.way, effect=effect, operator=setting)
        return alone

    def _title_way(self, way: Way) -> Way | None:
        """The same box with its picker set to the title, if it has such a picker."""
        for name in way.picked:
            choices = self._client.recipe.field_named(name).meaning.choices
            if option := choices.get(TITLE_KEY):
                return Way(field=way.field, key=TITLE_KEY, picked={name: option})
        return None

    async def _test_text(self, way: Way, known: _Found, operator: Values) -> Effect | None:
        witnesses = _witnesses(known.records, way)
        if not witnesses:
            return None
        if way.use == "added_keyword" and await self._takes_any_word(way, witnesses[0][1], known):
            return "ignored"
        for record, term in witnesses:
            found = await self._ask(_with_text(way, known, operator, term), record)
            shown = [fold(shown_text(each, way.key) or "") for each in found.records]
            fitting = sum(fold(term) in text for text in shown)
            if way.use != "keyword" and fitting < len(shown) and found.has_all(known):
                return "ignored"
            if found.has(record) or (not found.is_all and 2 * fitting > len(shown)):
                continue
            whole = shown_text(record, way.key) or ""
            if term != whole and way.use == "own":
                found = await self._ask(_with_text(way, known, operator, whole), record)
            return "exact" if found.has(record) else "loses"
        record = witnesses[0][0]
        parts = terms(shown_text(record, way.key) or "")
        if len(parts) < 2:  # nothing has shown yet that part of a value will do
            if way.use != "own" or parts != [witnesses[0][1]]:
                return "contains"
            found = await self._ask(_with_text(way, known, operator, parts[0][1:]), record)
            return "contains" if found.has(record) else "exact"
        found = await self._ask(_with_text(way, known, operator, f"{parts[-1]} {parts[0]}"), record)
        # A source that takes any one of the words would list far too much.
        is_narrow = all(has_words(f"{r.title} {r.text}", parts[0]) for r in found.records)
        return "words" if found.has(record) and is_narrow else "contains"

    async def _takes_any_word(self, way: Way, term: str, known: _Found) -> bool:
        """Whether a term finds records beside a nonsense word, and so would widen a query."""
        box = self._client.recipe.field_named(way.field).control
        text = f"{nonsense(box, is_isbn=False, is_figure=False)} {term}"
        return bool((await self._ask({**known.values, **way.picked, way.field: text})).records)

    async def _test_unshown_text(self, way: Way, known: _Found, operator: Values) -> Effect:
        """Nonsense must find nothing, and so must a word of a title."""
        box = self._client.recipe.field_named(way.field).control
        text = nonsense(box, is_isbn=False, is_figure=box.type == "number")
        if (await self._ask(_with_text(way, known, operator, text))).records:
            return "ignored"
        for record, term in _witnesses(known.records, Way(field=way.field, key=TITLE_KEY)):
            if not (await self._ask(_with_text(way, known, operator, term), record)).has(record):
                letter = await self._ask(_with_text(way, known, operator, _COMMON_LETTER))
                return "applied" if letter.records else "narrows"
        return "unknown"

    async def _test_choice(self, way: Way, field: RecipeField, known: _Found) -> Effect | None:
        texts = {shown_text(record, way.key) or "": record for record in known.records}
        labelled = [
            (record, options[0].value)
            for text, record in texts.items()
            if len(options := values_of.named_options(field, text)) == 1
        ]
        for record, value in labelled[:_WITNESSES]:
            found = await self._ask({**known.values, field.name: value}, record)
            if not found.has(record):
                return "loses" if found.is_all else None
            if len({value for _, value in labelled}) > 1 and found.has_all(known):
                return "ignored"
        if labelled:
            return "option"
        options = real_options(field.control)
        for option in options[:_OPERATORS]:
            found = await self._ask({**known.values, field.name: option.value})
            if not found.has_all(known) or found.total != known.total:
                return "applied"
        return "ignored" if len(options) > 1 else "unknown"

    async def _test_bound(self, way: Way, field: RecipeField, known: _Found) -> Effect | None:
        if not way.key:
            return await self._test_unshown_bound(way, field, known)
        sign = 1 if way.bound == "start" else -1
        has_spans = any(values_of.has_span(record, way.key) for record in known.records)
        reaches: list[tuple[float, Record, Value, Value]] = []
        for record in known.records:
            near, far = values_of.shown_span(record, way.key)[::sign]
            setting = None if far is None else values_of.bound_setting(field, way, far)
            age = age_beside(record.fields, way.key)  # "2 weeks ago" is too rough to test with
            if setting is None or near is None or far is None or (age and age.slack):
                continue
            least, sent = as_number(near), as_number(setting[1])
            # Only a value within a span shows which of its ends is compared.
            if (
                least is not None
                and sent is not None
                and (least * sign < sent * sign or not has_spans)
            ):
                reaches.append((sent * sign, record, near, far))
        if not reaches:
            return None
        reach, record, near, far = max(reaches, key=lambda each: each[0])
        tests: list[tuple[Effect, Value]] = [("overlap", far)]
        tests += [("beyond", values_of.moved(far, -sign))]
        if has_spans:
            tests += [("lower_end" if sign > 0 else "upper_end", values_of.moved(near, -sign))]
        for effect, value in tests:
            if not (setting := values_of.bound_setting(field, way, value)):
                continue
            found = await self._ask({**known.values, field.name: setting[0]}, record)
            if found.has(record):
                is_idle = min(each[0] for each in reaches) < reach - 1 and found.has_all(known)
                return "ignored" if is_idle else effect
        return "loses"

    async def _drops_open_spans(self, way: Way) -> bool:
        """Whether a bound loses a span that is open towards it, such as "from 100"."""
        field, key = self._client.recipe.field_named(way.field), way.key or ""
        sign = 1 if way.bound == "start" else -1
        for place, sample in enumerate(self._samples):
            if place and not values_of.has_open_spans(sample, key):
                continue
            known = await self._sample(place)
            if not (place or known.is_all):
                known = await self._read(known.values, _PAGES)
            for record in known.records:
                near, far = values_of.shown_span(record, key)[::sign]
                if far is not None or near is None or isinstance(near, str):
                    continue
                setting = values_of.bound_setting(field, way, int(near * _PAST_END**sign) + sign)
                if setting and sign * float(setting[1]) > sign * near:
                    found = await self._ask({**known.values, field.name: setting[0]}, record)
                    return not found.has(record)
        return False

    async def _test_unshown_bound(self, way: Way, field: RecipeField, known: _Found) -> Effect:
        """The widest value must keep the known records, and the tightest must drop some."""
        ends: Sequence[Value] = (1000, 2999) if way.is_year else (1, 99_999_999)
        if field.type in ("date", "month") and not way.is_year:
            ends = ("1900-01-01", "2999-01-01")
        if not field.is_text_box:
            amounts = [amount(each) or 0 for each in real_options(field.control)]
            ends = (min(amounts, default=0), max(amounts, default=0))
        kept = []
        for value in ends if way.bound == "start" else ends[::-1]:
            if setting := values_of.bound_setting(field, way, value):
                found = await self._ask({**known.values, field.name: setting[0]})
                kept.append(sum(map(found.has, known.records)))
        if len(kept) < 2 or not kept[0]:
            return "unknown"
        return "applied" if kept[1] < kept[0] else "ignored"

    async def _test_lift(self, field: RecipeField, known: _Found) -> Effect | None:
        """Whether a blank, or no value at all, finds the known records and others besides."""
        kind = self._client.recipe.request.kind  # a browser sends only what the page offers
        may_be_blank = field.type != "checkbox" and kind != "browser"
        tests: list[tuple[Effect, str]] = [("blank", "")] * may_be_blank
        tests += [("left_out", LEFT_OUT)] * (kind == "form")
        is_refused = True
        for effect, value in tests:
            found = await self._ask({**known.values, field.name: value}, known.records[0])
            is_refused &= not found.records
            if found.exceeds(known) and any(map(found.has, known.records)):
                known = await self._read(known.values, pages=1)  # the list may just have grown
                if found.exceeds(known):
                    return effect
        return "loses" if is_refused else "unknown"

    async def _test_open(self, field: RecipeField, seen: Sequence[Record]) -> Effect:
        """Whether real options find only records that the choice finds as it stands.

        It may stand for any one of them, so two must show records.
        """
        usual = {field.name: values_of.usual_value(self._client.recipe, field)}
        options, shown = real_options(field.control), 0
        spread = dict.fromkeys([options[-1], *options[:: max(len(options) // _OPERATORS, 1)]])
        for sample in self._samples:
            for option in list(spread)[:_OPERATORS]:
                found = await self._ask({**sample.values, field.name: option.value})
                titles = {each.title for each in found.records}
                held = _Found({}, tuple(each for each in seen if each.title in titles))
                unseen = next((each for each in found.records[::-1] if not held.has(each)), None)
                is_listed = await self._lists(found, usual, unseen) if unseen else True
                if is_listed is False:
                    return "hides"
                shown += bool(found.records and is_listed)
                if shown >= min(_WITNESSES, len(options)):
                    return "open"
        return "unknown"

    async def _lists(self, found: _Found, changes: Values, record: Record) -> bool | None:
        """Whether a query still finds one of its records once changed. None if nothing shows it."""
        recipe, values = self._client.recipe, {**found.values, **changes}
        if recipe.field_named(recipe.query_field).is_text_box:
            by_title = {recipe.query_field: record.title}
            changed = await self._ask({**values, **by_title}, record)
            if changed.has(record):
                return True
            before = await self._ask({**found.values, **by_title}, record)
            if changed.is_all and before.has(record):
                return False
        changed = await self._ask(values, record, _OPEN_PAGES)
        return changed.has(record) or (False if changed.is_all else None)

    async def _ask(
        self, values: Values, wanted: Record | None = None, pages: int = _PAGES
    ) -> _Found:
        """A test query's first page, or its pages as far as the wanted record."""
        try:
            return await self._read(values, pages if wanted else 1, wanted)
        except InputError:
            pass
        except FetchError as error:
            if not error.reason.startswith(_REFUSALS):
                raise
            await self._client.check_samples()
        except StaleRecipeError as error:
            sample, page = await self._client.check_samples()
            if error.reason == "query_ignored":  # it gave what a sample gives
                known = next((k for k in self._known.values() if k.values == sample.values), None)
                return known or _Found(values, self._shown(page), page.total, not page.has_next)
        return _Found(values)

    def _shown(self, page: ResultPage) -> tuple[Record, ...]:
        return tuple(renamed(record, self._client.recipe.renames) for record in page.records)

    async def _read(self, values: Values, pages: int, wanted: Record | None = None) -> _Found:
        found = _Found(values)
        async with aclosing(self._client.walk(values, self._effort)) as walk:
            async for page in walk:
                records = (*found.records, *self._shown(page))
                found = _Found(values, records, found.total or page.total, not page.has_next)
                pages -= 1
                if not pages or (wanted and found.has(wanted)):
                    return found
        return replace(found, is_all=not walk.completeness.is_partial)


def _with_text(way: Way, known: _Found, operator: Values, text: str) -> Values:
    """The sample query with a text in the way's box."""
    if way.use == "added_keyword" and known.values.get(way.field):
        text = f"{known.values[way.field]} {text}"
    return {**known.values, **way.picked, **operator, way.field: text}


def _witnesses(records: Iterable[Record], way: Way) -> list[tuple[Record, str]]:
    """Records, each with a term that it shows only under the way's key. The best tests are first.

    A term that does not start its value shows that part of a value will do. A rare one gives a
    short answer.
    """
    texts = [(record, shown_text(record, way.key) or "") for record in records]
    counts = Counter(term for _, text in texts for term in set(terms(text)))
    ranked = []
    for record, text in texts:
        others = [str(value) for key, value in record.fields.items() if key != way.key]
        rest = fold(" ".join(others if way.key == TITLE_KEY else [record.title, *others]))
        parts = terms(text)
        if len(parts) == 1 and is_unspaced(text) and len(text) > 2:
            parts = [text, text[1:]]
        for place, term in enumerate(parts[: -1 if text.endswith(("...", "…")) else None]):
            if (len(term) > 2 or is_unspaced(term) or term == text) and fold(term) not in rest:
                ranked.append(((not place, len(term) < 4, counts[term], -len(term)), record, term))
    chosen: dict[str, Record] = {}
    for _, record, term in sorted(ranked, key=lambda each: each[0]):
        if record not in chosen.values():
            chosen.setdefault(term, record)
    return [(record, term) for term, record in chosen.items()][:_WITNESSES]
