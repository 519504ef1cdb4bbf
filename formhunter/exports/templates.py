"""A source's address with slots for the query and the page."""

from urllib.parse import quote

from formhunter.exports.model import InexpressibleError
from formhunter.prequery.gate.links import link_acts
from formhunter.recipes import Recipe
from formhunter.recipes.asking import stored_submission, url_template
from formhunter.recipes.parts import EndpointRequest, FormRequest, JsonLayout

_QUERY, _PAGE = "FORMHUNTERWORDS", "FORMHUNTERPAGE"
_URL_PUNCTUATION = "%/:?@[]!$&'()*+,;="


def plain_request(recipe: Recipe) -> FormRequest | EndpointRequest:
    """The recipe's request, if an address alone can ask it."""
    request = recipe.request
    if request.kind == "browser":
        raise InexpressibleError("it needs a browser")
    if request.kind == "endpoint":
        if request.method == "POST":
            raise InexpressibleError("its endpoint takes a POST, which an address cannot express")
        if needed := sorted(request.headers.keys() - {"accept"}):
            raise InexpressibleError(f"its endpoint is asked with the header {needed[0]}")
        if any(s.type == "quoted" or s.at[2:] for each in request.slots.values() for s in each):
            raise InexpressibleError("its query stands inside other data, and must be escaped")
    if request.method == "POST":
        raise InexpressibleError("it takes a POST, whose hidden fields are read from the live form")
    if request.renew != "never":
        raise InexpressibleError("it needs a fresh token or a session's cookies")
    if url_template(recipe) is None:
        raise InexpressibleError("it has only selects, and no box for words")
    if link_acts(stored_submission(request, recipe.base_values).url):
        raise InexpressibleError("its address looks as if it changes something")
    return request


def template(recipe: Recipe, query_slot: str, page_slot: str | None = None) -> str:
    """Only the slots hold braces: the site's own are percent-encoded."""
    values = recipe.values_for(_QUERY)
    if page_slot and recipe.paging.parameter:
        values[recipe.paging.parameter.name] = _PAGE
    url = quote(stored_submission(plain_request(recipe), values).url, _URL_PUNCTUATION)
    return url.replace(_QUERY, query_slot).replace(_PAGE, page_slot or "")


def answers_in_json(recipe: Recipe) -> bool:
    """Whether the answers are bare data. Headings or a form betray a page around it."""
    is_data = any(isinstance(each, JsonLayout) and each.kind == "json" for each in recipe.layouts)
    return is_data and not (recipe.page_headings or plain_request(recipe).in_answers)
