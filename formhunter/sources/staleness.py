"""Deciding whether a recipe is stale, from the responses and from asking its samples again.

A source that has changed seldom fails outright. It answers "no results", ignores the query, or
moves a column. So a doubtful response is believed only if a sample still finds what it found when
the recipe was learned. Records that do not show the query are believed only if a nonsense word is
answered otherwise. The signs of doubt are the plain functions in `recipes.freshness`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from formhunter.common.errors import LimitError
from formhunter.common.text import mentions, words
from formhunter.filling.controls import nonsense
from formhunter.forms import Form, read_forms
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large
from formhunter.page.visible import text_of
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.freshness import Seen
from formhunter.recipes.learning import finish_recipe
from formhunter.recipes.reading import read_by_layouts
from formhunter.recipes.requests import Values, complete, constraints, path_of
from formhunter.recipes.result_page import annotated, read_result_page
from formhunter.results import read_probe
from formhunter.results.extra_rows import (
    is_all_counted,
    odd_rows,
    pinned_titles,
    promoted_rows,
    sold_titles,
)
from formhunter.results.failures import failure_of_wording, is_script_shell
from formhunter.results.model import Answer, Probe, Record, ResultPage
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import same_records
from formhunter.results.records.hit_count import read_statements
from formhunter.results.shown_records import matching_share
from formhunter.results.stand_ins import makes_up_records, masked, notices_of, respelling
from formhunter.sources.transports import Transport, refuse_failure

_SAMPLES_TRIED = 3
_TRUSTED_REQUESTS = 50
"""For how many requests a sample vouches for a source, which may change during a harvest."""


class StalenessCheck:
    """Reads one source's responses by its recipe. Raises StaleRecipeError if it no longer fits."""

    def __init__(
        self, session: Session, recipe: Recipe, transport: Transport, *, is_trusted: bool
    ) -> None:
        self._session = session
        self.recipe = recipe
        """With all that has been learned since."""
        self._transport = transport
        self._trusted_until = session.requests + _TRUSTED_REQUESTS if is_trusted else 0
        self._columns_trusted_until = 0
        self._is_trusted = is_trusted
        self._sample: Seen | None = None
        """The latest answer to a sample that has passed."""
        self._nonsense: Seen | None = None
        self._nonsense_until = 0
        self._compared: set[frozenset[str]] = set()
        """The wordings of the answers that have been compared with that to nonsense."""
        self._has_sought_pinned = False
        self.samples_checked = 0
        """How often a sample has shown that the source is up."""

    async def first_page(
        self, values: Values, *, is_sample: bool = False
    ) -> tuple[Answer, ResultPage]:
        """The first response to a query, and its hits, once they can be believed."""
        answer, doubted = await self._ask_with_cookies(values)
        await self._confirm_encoding(values, answer.page)
        if not self.recipe.has_seen_list and await self._finish_recipe(values, answer, is_sample):
            doubted = await self.read(answer)
        recipe, typed = self.recipe, freshness.typed_words(self.recipe, values)
        page = answer.page
        form = await run_in_thread_if_large([page], freshness.shown_form, recipe, values, page)
        is_record_page = doubted.is_record_page
        is_at_record = is_record_page and freshness.is_record_address(recipe, answer.page.url)
        result_page = await self._hits(Seen(answer, doubted), typed, may_ask=not is_sample)
        is_trusted = is_sample or is_at_record or self._session.requests < self._trusted_until
        if not is_trusted and (
            is_record_page or not freshness.is_convincing(recipe, result_page, typed, form)
        ):
            await self.check_samples(recipe.samples, doubted)
        if form is None and not is_at_record:
            await self._confirm_fields(values)
        if not result_page.records:
            await self._confirm_empty(Seen(answer, result_page), form, may_ask=not is_sample)
        elif not is_sample and await self._find_pinned(result_page, " ".join(typed)):
            result_page = await self.read(answer)
        return answer, result_page

    async def later_page(self, answer: Answer, values: Values) -> ResultPage:
        """The hits of a page after the first. Past the end, a source may list suggestions."""
        typed = freshness.typed_words(self.recipe, values)
        answer = replace(answer, query=answer.query or " ".join(typed))
        return await self._hits(
            Seen(answer, await self.read(answer, is_first=False)), typed, is_first=False
        )

    async def check_samples(
        self, samples: Sequence[Sample], doubted: ResultPage | None = None
    ) -> tuple[Sample, Answer, ResultPage]:
        """The first sample that still finds records, if they show that the source is the same.

        Some of its known records do. So do others of their shape, if nonsense finds none.
        `doubted` is what another query found. If a sample finds the same, queries are ignored.
        """
        for sample in samples[:_SAMPLES_TRIED]:
            values = complete(self.recipe, sample.values)
            answer, result_page = await self.first_page(values, is_sample=True)
            if not result_page.records:
                continue
            if fault := freshness.sample_fault(sample, result_page, doubted or ResultPage()):
                raise StaleRecipeError(fault)
            seen = Seen(answer, result_page)
            if not freshness.has_known_record(sample, result_page):
                if not freshness.have_usual_shape(self.recipe, result_page.records):
                    raise StaleRecipeError("layout_changed")
                if await self._is_filler(seen):
                    continue
            self._sample = seen
            self._trusted_until = self._session.requests + _TRUSTED_REQUESTS
            self.samples_checked += 1
            return sample, answer, result_page
        raise StaleRecipeError("samples_lost")

    async def read(self, answer: Answer, *, is_first: bool = True) -> ResultPage:
        """A response as the recipe reads it. An error page raises, and is never "no hits"."""
        return await run_in_thread_if_large([answer.page], self._read, answer, is_first)

    def _read(self, answer: Answer, is_first: bool) -> ResultPage:
        try:
            result_page = read_result_page(self.recipe, answer, may_be_own_page=is_first)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        is_bare = answer.status < 300 and not result_page.records
        if is_bare and freshness.declared_error(answer) not in (None, self.recipe.empty_error):
            raise FetchError("error_page", "it answers with an error")
        if is_bare:
            self._refuse_outage(Seen(answer, result_page))
        if answer.status == self.recipe.empty.status and freshness.has_empty_notice(
            self.recipe, result_page
        ):
            return result_page
        if is_first and answer.status in (404, 405, 410):
            raise StaleRecipeError("form_changed" if answer.status == 405 else "action_moved")
        if answer.status >= 300 or result_page.is_record_page or not result_page.records:
            refuse_failure(answer)
            is_unexplained = not (result_page.says_empty or result_page.records)
            if is_unexplained and failure_of_wording(answer, outline_of(answer.page)):
                raise FetchError("error_page", "it answers with an error page")
        return result_page

    async def confirm_columns(self, records: Sequence[Record]) -> None:
        """Raise if fields are missing or misplaced here, and in a sample's records too.

        These records may simply lack a field, but those of a sample are known to have it.
        """
        lost = freshness.lost_fields(self.recipe, records)
        is_doubtful = lost or freshness.look_misplaced(self.recipe, records)
        if not is_doubtful or self._session.requests < self._columns_trusted_until:
            return
        sample = next(sample for sample in self.recipe.samples if sample.filled)
        found = await self.listed_records(sample)
        is_lost = found and lost & freshness.lost_fields(self.recipe, found)
        if is_lost or freshness.have_moved(sample, found):
            raise StaleRecipeError("layout_changed")
        self._columns_trusted_until = self._session.requests + _TRUSTED_REQUESTS

    async def listed_records(self, sample: Sample) -> tuple[Record, ...]:
        """The records that a sample lists today. A record page counts as none."""
        answer = await self._transport.ask(sample.values)
        result_page = await self.read(answer)
        if not result_page.is_list:
            return ()
        page = answer.page
        return await run_in_thread_if_large(
            [page], annotated, self.recipe, page, result_page, answer.time
        )

    async def _hits(
        self, seen: Seen, typed: Sequence[str], *, may_ask: bool = True, is_first: bool = True
    ) -> ResultPage:
        """The result page, emptied if its records only stand in for hits."""
        page = seen.result_page
        if not page.is_list:
            return page
        instead = await self._respelling(seen, " ".join(typed)) if is_first and may_ask else None
        if not (instead or freshness.are_recommendations(self.recipe, page, typed)):
            is_plain = self._is_trusted or not may_ask or freshness.shows_query(page, typed)
            if is_plain or (page.total and not is_first) or not await self._is_like_nonsense(seen):
                return page
        self._refuse_outage(seen)
        return ResultPage(
            says_empty=True, answered_instead=instead, source=page.source, frame=page.frame
        )

    async def _is_like_nonsense(self, seen: Seen) -> bool:
        # A source may begin to fill its empty answers at any time, in words of its own.
        is_new = not seen.result_page.total and seen.wording not in self._compared
        is_filled = self._nonsense and self._nonsense.result_page.records
        nonsense = await self._ask_nonsense(anew=is_new and not is_filled)
        self._compared.add(seen.wording)
        if not (nonsense and nonsense.result_page.records):
            return False
        return freshness.is_like_nonsense(self.recipe, seen, nonsense, await self._usual(seen))

    async def _respelling(self, seen: Seen, query: str) -> str | None:
        """The words that the source says it has answered in place of the query."""
        records, notices = seen.result_page.records, notices_of(seen.answer, seen.result_page)
        instead = respelling(records, notices, query)
        if not instead or self._is_trusted:
            return instead
        # The site's template may happen to have a word like the query.
        usual = (await self._usual()).wording
        return respelling(records, [n for n in notices if masked(n, query) not in usual], query)

    async def _usual(self, doubted: Seen | None = None) -> Seen:
        """A recent answer to a sample, which shows how hits are presented."""
        if not self._sample or self._session.requests >= self._trusted_until:
            await self.check_samples(self.recipe.samples, doubted.result_page if doubted else None)
        assert self._sample is not None
        return self._sample

    async def _is_filler(self, seen: Seen) -> bool:
        """Whether a sample's unknown records are only what the source shows for any word."""
        nonsense = await self._ask_nonsense(anew=self._sample is None)
        if not (nonsense and nonsense.result_page.records):
            return False
        word, records = nonsense.answer.query, nonsense.result_page.records
        is_own_page = nonsense.result_page.is_record_page and seen.result_page.is_record_page
        if is_own_page or makes_up_records(nonsense.result_page, word):
            raise StaleRecipeError("query_ignored")
        if matching_share(records, word) > 0.5 and nonsense.wording == seen.wording:
            raise StaleRecipeError("query_ignored")
        is_answered = matching_share(seen.result_page.records, seen.answer.query) > 0.5
        return not is_answered and nonsense.wording == seen.wording

    async def _ask_nonsense(self, *, anew: bool = False) -> Seen | None:
        """What the source answers to a word that matches nothing. None if it does not say."""
        box = self.recipe.field_named(self.recipe.query_field)
        if box.is_text_box and (anew or self._session.requests >= self._nonsense_until):
            word = nonsense(box.control, is_isbn=False, is_figure=False)
            answer = replace(await self._transport.ask(self.recipe.values_for(word)), query=word)
            self._nonsense, self._nonsense_until = None, self._session.requests + _TRUSTED_REQUESTS
            if answer.status >= 500:
                self._nonsense_until = 0
            with suppress(LimitError, StaleRecipeError):
                self._nonsense = Seen(answer, read_result_page(self.recipe, answer))
        return self._nonsense

    async def _find_pinned(self, result_page: ResultPage, query: str) -> bool:
        """Whether odd or promoted rows have turned out to be in a sample's answer too."""
        records, recipe = result_page.records, self.recipe
        if self._is_trusted or self._has_sought_pinned:
            return False
        is_odd = not is_all_counted(result_page) and odd_rows(records, query)
        promoted = promoted_rows(result_page)
        if not (promoted or (is_odd and freshness.always_shows_query(recipe))):
            return False
        self._has_sought_pinned = True
        others = {s.words: s.values for s in recipe.samples if not mentions(s.words, query)}
        if promoted and recipe.field_named(recipe.query_field).is_text_box:
            # A sample may happen to match the promoted rows. This word does not.
            plain = [each for at, each in enumerate(records) if at not in promoted]
            paid = " ".join(f"{records[at].title} {records[at].text}" for at in promoted)
            terms = (w for each in plain for w in words(each.title) if len(w) > 3)
            if word := next((w for w in terms if not mentions(paid, w)), None):
                others = {word: recipe.values_for(word), **others}
        lists = [(query, result_page)]
        for text, values in list(others.items())[:2]:
            answer = await self._transport.ask(values)
            if (await self.read(answer)).is_list:
                lists.append((text, read_by_layouts(answer.page, recipe.layouts)))
        pinned = pinned_titles([(text, listed.records) for text, listed in lists])
        sold = sold_titles(lists) - set(recipe.sold)
        pinned -= {*sold, *recipe.sold, *recipe.pinned}
        found = {"pinned": (*recipe.pinned, *sorted(pinned)), "sold": (*recipe.sold, *sorted(sold))}
        self.recipe = self.recipe.model_copy(update=found)
        return bool(pinned or sold)

    async def _finish_recipe(self, values: Values, answer: Answer, is_sample: bool) -> bool:
        """Whether the answer is the recipe's first list of hits, and the recipe has learned it."""
        recipe, text = self.recipe, " ".join(freshness.typed_words(self.recipe, values))
        if self._is_trusted or freshness.is_record_address(recipe, answer.page.url):
            return False
        found = (await _read_probe(answer)).result_page
        if len(found.records) < 2:
            return False
        if not ((found.total or 0) > 1 or not text or matching_share(found.records, text) > 0.5):
            return False
        if not is_sample:
            await self.check_samples(recipe.samples)
            if self.recipe.has_seen_list:  # the sample has more hits by now
                return True
        nothing = await self._ask_nonsense()
        page = nothing.answer.page if nothing else None
        probe = await _read_probe(answer, [page] if page else [])
        if len(probe.result_page.records) < 2:
            return False
        if nothing and (
            same_records(probe, control := await _read_probe(nothing.answer))
            or makes_up_records(control.result_page, nothing.answer.query)
        ):
            raise StaleRecipeError("query_ignored")
        finished = await run_in_thread_if_large(
            [answer.page], finish_recipe, self.recipe, values, text, probe, page
        )
        if finished is None:
            if len((await self.read(answer)).records) == len(probe.result_page.records):
                return False
            raise StaleRecipeError("layout_changed")
        self.recipe, self._nonsense_until = finished, 0
        return True

    def _refuse_outage(self, seen: Seen) -> None:
        """Raise if an answer without hits tells of a failure, unless one with hits does so too."""
        standing = self._sample.wording if self._sample else frozenset()
        if freshness.outage_notices(self.recipe, seen) - standing:
            raise FetchError("error_page", "it says that its search is out of order")

    async def _confirm_empty(self, seen: Seen, form: Form | None, *, may_ask: bool) -> None:
        """Raise unless an answer in which the recipe reads no records really has none."""
        recipe, answer, result_page = self.recipe, seen.answer, seen.result_page
        query = answer.query or ""
        if result_page.says_empty or freshness.has_empty_notice(recipe, result_page):
            return
        is_cut = read_statements(result_page.frame, query).limit is not None
        if is_cut and not _is_redesigned(recipe, answer, form):
            raise FetchError("past_limit", "it lists nothing for so broad a query")
        if result_page.total or (recipe.empty.says and _is_redesigned(recipe, answer, form)):
            raise StaleRecipeError("layout_changed")
        if recipe.empty.says:
            # Its notice may have new words. Then nonsense gets them too, and samples do not.
            if may_ask and not self._is_trusted:
                await self.check_samples(recipe.samples)
                nothing = await self._ask_nonsense(anew=True)
                if nothing and nothing.wording == seen.wording:
                    return
            raise FetchError("error_page", "it shows neither records nor its notice of none")
        links = (text_of(link) for link in answer.page.root.iter("a"))
        if freshness.is_fuller_than_empty(recipe, result_page) and any(
            mentions(text, query) for text in links
        ):
            raise StaleRecipeError("layout_changed")

    async def _ask_with_cookies(self, values: Values) -> tuple[Answer, ResultPage]:
        """Ask, and if the response is in doubt, fetch the form for its cookies and ask again.

        Most sites that set cookies do without them, so the form is not fetched at first.
        """
        answer = await self._transport.ask(values)
        if self.recipe.request.cookies and self._transport.seen_form is None:
            try:
                result_page = await self.read(answer)
                typed = freshness.typed_words(self.recipe, values)
                if result_page.records or freshness.echoes(
                    freshness.shown_form(self.recipe, values, answer.page), typed
                ):
                    return answer, result_page
            except (FetchError, StaleRecipeError):
                pass
            await self._transport.fetch_form(values)
            answer = await self._transport.ask(values)
        return answer, await self.read(answer)

    async def _confirm_encoding(self, values: Values, page: Page) -> None:
        """Raise if the form has another encoding now: the query would merely find nothing."""
        request = self.recipe.request
        is_ascii = all(value.isascii() for value in values.values())
        if request.renew != "never" or is_ascii or page.encoding == request.encoding:
            return
        seen = self._transport.seen_form or await self._transport.fetch_form(values)
        if seen and seen.form.encoding != request.encoding:
            raise StaleRecipeError("form_changed")

    async def _confirm_fields(self, values: Values) -> None:
        """Raise if the form has lost a field of the query. Samples vouch for the main one only."""
        names = constraints(self.recipe, values).keys() - {self.recipe.query_field}
        seen = self._transport.seen_form
        if names and not (seen and seen.decision.usable.issuperset(names)):
            await self._transport.fetch_form(values)


async def _read_probe(answer: Answer, others: Sequence[Page] = ()) -> Probe:
    return await run_in_thread_if_large([answer.page, *others], read_probe, answer, others)


def _is_redesigned(recipe: Recipe, answer: Answer, form: Form | None) -> bool:
    """Whether an answer that the recipe cannot read has signs of a search that works otherwise."""
    page = answer.page
    is_home = (
        path_of(page.url) == path_of(recipe.request.page_url) != path_of(recipe.request.action)
    )
    has_other_form = form is None and bool(read_forms(page))
    if is_home or has_other_form or is_script_shell(answer, outline_of(page)):
        return True
    return read_probe(answer).kind not in ("no_results", "error")
