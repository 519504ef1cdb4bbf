"""The test of a form's first response: is it results, or "nothing found"?

Any other response may mean that the form has changed something, so nothing more is sent.
"""

from dataclasses import dataclass
from itertools import islice
from urllib.parse import urlsplit

from propcache import cached_property

from formhunter.common.text import fold, mentions
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.prequery.vocabulary import entries_in, entry_in, tags_of
from formhunter.results.comparison import shown_lines
from formhunter.results.failures import without_query
from formhunter.results.model import Finding, Probe
from formhunter.results.outline import outline_of
from formhunter.results.reasons import Reason, Verdict
from formhunter.results.record_pages import attributes_of
from formhunter.results.shown_records import matching_share

_LONGEST_NOTICE = 300
_LINES_READ = 40
_SENTENCE_ENDS = tuple(".!。！")
_NOTICES = (
    "//*[@role='status' or @role='alert']"
    " | //*[contains(@class, 'success') or contains(@class, 'flash')]"
)


@dataclass(frozen=True)
class FirstProbe:
    """A form's first probe, and the test of whether a second may be sent."""

    probe: Probe
    form_page: Page
    is_get: bool
    is_typed: bool
    """Its query is text, which records should mention, and not the choice of an option."""
    is_scripted: bool = False

    def objection(self) -> Finding | None:
        """The verdict on a form that must not be sent again, or None if probing may go on."""
        result_page = self.probe.result_page
        if word := self._acknowledgement():
            evidence = {"first_probe": f'the answer says "{word}"'}
            return Finding(Verdict.NOT_SEARCH, Reason.ACKNOWLEDGED, 0.8, None, evidence)
        if result_page.total == 0 or (
            self._lists_results() if result_page.records else self._found_nothing()
        ):
            return None
        evidence = {"first_probe": 'the answer is neither results nor "nothing found"'}
        return Finding(Verdict.UNVERIFIED, Reason.UNEXPECTED_ANSWER, 0.0, None, evidence)

    @property
    def _query(self) -> str:
        return self.probe.answer.query or ""

    @cached_property
    def _lines(self) -> tuple[frozenset[str], frozenset[str]]:
        return shown_lines(self.form_page), shown_lines(self.probe.answer.page)

    @cached_property
    def _news(self) -> list[str]:
        """What the response says that the form's page did not, apart from records and the query."""
        before, after = self._lines
        listed = "\n".join(record.text for record in self.probe.result_page.records[:_LINES_READ])
        fresh = (line for line in sorted(after - before) if len(line) <= _LONGEST_NOTICE)
        # A footer's "all rights reserved" tells of nothing done.
        main = "".join(outline_of(self.probe.answer.page).text.split())
        shown = (line for line in fresh if "©" not in line and "".join(line.split()) in main)
        outside = (line for line in shown if line not in listed)
        return [without_query(line, self._query) for line in islice(outside, _LINES_READ)]

    @property
    def _is_redirected(self) -> bool:
        """Whether the site has sent the visitor on to an address that forgets the query."""
        answer = self.probe.answer
        is_moved = answer.request_url not in (None, answer.page.url)
        return is_moved and not mentions(answer.page.url, self._query)

    @cached_property
    def _fresh_titles(self) -> list[str]:
        before = "\n".join(self._lines[0])
        return [each.title for each in self.probe.result_page.records if each.title not in before]

    @property
    def _was_put_on_list(self) -> bool:
        """Whether the form's page is shown again, with the query itself as one more entry."""
        before, after = self._lines
        return (
            before <= after
            and [*map(fold, self._fresh_titles)] == [fold(self._query)]
            and len(self.probe.result_page.records) > 1
        )

    @cached_property
    def _answers_query(self) -> bool:
        """Whether the records are counted or mention the query, and are not those shown before."""
        result_page, (before, after) = self.probe.result_page, self._lines
        if self._was_put_on_list or (not self._fresh_titles and before <= after):
            return False
        return bool(result_page.total or matching_share(result_page.records, self._query))

    def _acknowledgement(self) -> str | None:
        """The word, such as "sent", with which the response says that something was done."""
        lines = self._news
        if self.probe.result_page.records:
            # Beside records, "recently added" is a heading, and no news of ours.
            notices = {text_of(each) for each in self.probe.answer.page.root.xpath(_NOTICES)[:10]}
            sentences = [line for line in lines if line.endswith(_SENTENCE_ENDS)]
            lines = [without_query(each, self._query) for each in notices - self._lines[0]]
            lines += () if self._answers_query or not self.is_typed else sentences
        said = [
            entry for line in lines for entry, tags in entries_in(line).items() if "done" in tags
        ]
        if len(set(said)) > 1 and not self.is_get:
            return said[0]  # "Thank you. Your request has been sent."
        if self.probe.result_page.total == 0:
            return None
        # One such word may be a search's own: "Search completed successfully", "as they are added".
        plain = (line for line in lines if not tags_of(line) & {"results", "negation", "future"})
        words = ((line, entry_in(line, "done")) for line in plain)
        return next((w for line, w in words if w and not _tells_of_search(line, w)), None)

    def _lists_results(self) -> bool:
        before, after = self._lines
        if self._answers_query:
            return True
        if before <= after:  # the list that was there before
            is_ignored = not self._is_redirected and (self.is_get or not self._news)
            return is_ignored and not self._was_put_on_list
        return not (self._is_redirected and self.is_typed)

    def _found_nothing(self) -> bool:
        said = [tags_of(line) for line in self._news]
        if any(
            {"negation", "collections"} <= tags or {"negation", "results"} <= tags for tags in said
        ):
            return True
        if any(tags & {"future", "promises"} for tags in said):
            return False
        if any("results" in tags and "done" not in tags for tags in said):
            return True
        if self._is_redirected:
            return self._has_reached_results()
        before, after = self._lines
        if self._keeps_query() or (not self._news and after and (self.is_get or before - after)):
            return True
        # "Wait between searches", but not "Your search is on our list".
        if any("search" in tags and not tags & {"owner", "commands", "subjects"} for tags in said):
            return True
        is_shell = self.probe.cause == "script_shell"
        return self.is_get and (is_shell or any("negation" in tags for tags in said))

    def _has_reached_results(self) -> bool:
        """Whether a redirect has led to a page for results, or from a GET to the only record."""
        path = urlsplit(self.probe.answer.page.url).path
        named = tags_of(path)
        if path in ("/", urlsplit(self.form_page.url).path) or named & {
            "subjects",
            "commands",
            "done",
        }:
            return False
        is_record_page = (
            self.is_get
            and any(map(str.isdigit, path))
            and bool(attributes_of(outline_of(self.probe.answer.page)))
        )
        return is_record_page or bool(tags_of(path.rpartition("/")[2]) & {"results", "search"})

    def _keeps_query(self) -> bool:
        """Whether the form is shown again with the query in it. A form that acts is emptied."""
        if self.is_scripted:  # no new page comes, so the box keeps what was typed
            return False
        values = self.probe.answer.page.root.xpath("//input[not(@type='hidden')]/@value")
        return self.is_typed and self._query in values


def _tells_of_search(line: str, word: str) -> bool:
    return word.startswith("success") and "search" in tags_of(line)
