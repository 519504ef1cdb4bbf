"""Telling the forms of a page apart."""

from formhunter.forms import Form, form_id, is_token, read_forms
from formhunter.page import Page
from formhunter.prequery import judge_form


def distinct_forms(site: str, page: Page) -> dict[str, Form]:
    """The page's forms by ID.

    Hidden values mostly say where the visitor is, so an ID leaves them out. But when two searches
    on one page differ in nothing else, those values choose what is searched.
    """
    forms: dict[str, Form] = {}
    for form in read_forms(page):
        first = forms.setdefault(form_id(site, form), form)
        own = first is not form and _hidden(form) - _hidden(first)
        if own and judge_form(form).searchable:
            forms.setdefault(form_id(site, form, variant=sorted(own)), form)
    return forms


def _hidden(form: Form) -> set[tuple[str, str]]:
    hidden = (control for control in form.controls if control.type == "hidden")
    return {(control.name, control.value) for control in hidden if not is_token(control)}
