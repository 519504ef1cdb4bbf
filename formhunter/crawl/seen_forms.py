"""The forms that a visit has met, so that each is judged once."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from formhunter.common.errors import LimitError
from formhunter.common.text import words
from formhunter.common.urls import origin_of
from formhunter.forms import Form, form_id
from formhunter.forms.identity import id_at, is_self_addressed, place_of
from formhunter.page import Page
from formhunter.prequery import Classifier, judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.results.records import find_columns

_FORM_MARKUP = re.compile(
    r"<(?-i:(?=/[fF]|[bBfFiIsStT][aAeEfFnNoOuU]))"  # quicker than trying each name
    r"(?:button.{0,300}?</button|(?:/?form|input|select|textarea|button|base|iframe)[^<>]*+)",
    re.IGNORECASE | re.DOTALL,
)


class SeenForms:
    """The distinct forms of one site."""

    def __init__(self, site: str, classifier: Classifier) -> None:
        self._classifier = classifier
        self.ids: set[str] = set()
        self.expected: set[str] = set()
        """IDs from the catalogue. A form that has one by its place is known by that."""
        self._site = site
        self._places: set[tuple[str, str]] = set()
        self._scripted: set[str] = set()
        self._known_markup: set[int] = set()
        """Hashes of form markup that holds no new form.

        Most pages repeat another's controls to the letter, and so need no reading.
        """
        self._self_addressed_markup: set[int] = set()

    def note_scripted(self, form: Form) -> None:
        """Note that a script sends this search, so that it is one form on whatever page it is."""
        if "action" not in form.attributes:
            self._scripted.add(self._id_anywhere(form))

    def new_on(
        self, page: Page, *, is_rendered: bool = False, again: Collection[str] = ()
    ) -> Iterator[tuple[str, str, Form]]:
        """The forms not seen before: each one's ID on the site, its ID on the page, and itself.

        A self-addressed form whose ID is in `again` comes although it has been seen.
        """
        path = urlsplit(page.url).path
        # A script's template has the same markup as the form that it draws.
        markup = hash((is_rendered, *_FORM_MARKUP.findall(page.text)))
        in_folder = hash((markup, origin_of(page.url), path.rpartition("/")[0]))
        anywhere = hash((markup, origin_of(page.url)))
        is_known = anywhere in self._known_markup or in_folder in self._known_markup
        is_sought = anywhere in self._self_addressed_markup and (again or self.expected - self.ids)
        if is_known and not is_sought:
            return
        forms = distinct_forms(self._site, page, self._classifier)
        for page_id, form in forms.items():
            if (page_id, place := place_of(form, page.url)) in self._places:
                continue
            own_id = id_at(page_id, place) if is_self_addressed(form) else None
            if own_id:
                self._self_addressed_markup.add(anywhere)
            if own_id and (own_id in self.expected or own_id in self.ids):
                site_id = own_id
            elif page_id in self.ids:
                site_id = page_id
            elif self._is_scripted(form) or self._is_known_by_target(page_id, form):
                continue
            else:
                columns = _columns_searched(form, page, self._classifier) if path != "/" else []
                variant = [(page_id, column) for column in columns]
                site_id = form_id(self._site, form, variant) if columns else page_id
                self._places.add((page_id, place))
            if site_id not in self.ids or (own_id and site_id in again):
                self.ids.add(site_id)
                yield site_id, page_id, form
        if forms.keys() <= self.ids:
            self._known_markup.add(
                in_folder if any(map(_has_relative_action, forms.values())) else anywhere
            )

    def _is_scripted(self, form: Form) -> bool:
        return bool(self._scripted) and self._id_anywhere(form) in self._scripted

    def _id_anywhere(self, form: Form) -> str:
        return form_id(self._site, replace(form, attributes={"action": "", **form.attributes}))

    def _is_known_by_target(self, page_id: str, form: Form) -> bool:
        """Whether the form was seen on the page that its action names.

        There it looks like a form sent to "this page", and so has another ID.
        """
        if page_id != form_id(self._site, form):
            return False  # a twin of another form on its page
        at_target = form_id(self._site, replace(form, page_url=form.action))
        place = at_target, place_of(form)
        is_known = place in self._places
        self._places.add(place)
        return is_known


def _has_relative_action(form: Form) -> bool:
    action = form.attributes.get("action", "").strip()
    return bool(action) and not action.startswith(("/", "#", "?", "http://", "https://"))


def _columns_searched(form: Form, page: Page, classifier: Classifier) -> list[str]:
    """The columns of the table that a form searches, if it is sent to its own page.

    Each table of an application may have the same box. Other columns show that it is another form,
    and where they are the same, `LikeBoxes` asks.
    """
    is_own_page = urlsplit(form.action).path == urlsplit(page.url).path
    if not is_own_page or not judge_form(form, classifier).searchable:
        return []
    try:
        columns = find_columns(page)
    except LimitError:
        return []
    # A sorted column's heading may show an arrow or its rank.
    names = (" ".join(filter(str.isalpha, words(name))) for name in columns)
    return sorted(set(names) - {""})
