"""Learning the way to a next page from a source's responses."""

from collections.abc import Sequence

from formhunter.recipes.layouts import Example, learn_next
from formhunter.recipes.model import Request
from formhunter.recipes.paging.model import Paging
from formhunter.recipes.paging.pager import link_parameter, page_parameter


def paging_of(examples: Sequence[Example], request: Request) -> Paging:
    """The way to a next page that the responses to a form's probes show."""
    for example in examples:
        size = len(example.result_page.records)
        if url := example.result_page.next_url:
            parameter = link_parameter(url, size)
            return Paging(by="link", next=learn_next(examples), parameter=parameter, size=size)
    for example in examples:
        size = len(example.result_page.records)
        is_partial = (example.result_page.total or 0) > size
        if is_partial and (parameter := page_parameter(example.page, request.entries, size)):
            return Paging(by="parameter", parameter=parameter, size=size)
    return Paging()
