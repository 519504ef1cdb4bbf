"""Entries for the `engines` of SearXNG's or searx's settings.yml."""

from collections.abc import Sequence

import yaml

from formhunter.exports.model import Candidate, Export, InexpressibleError, express, short_ids
from formhunter.exports.selectors import json_settings, xpath_settings
from formhunter.exports.templates import answers_in_json, plain_request, template
from formhunter.recipes import Recipe
from formhunter.recipes.parts import HtmlLayout, JsonLayout

FILE_NAME = "engines.yml"
_TIMEOUT = 10.0
_LINE_WIDTH = 10_000


def export_searxng(candidates: Sequence[Candidate]) -> Export:
    entries, left_out = express(candidates, _engine)
    tags = short_ids(candidates)
    engines, doubts = [], {}
    for source, (settings, doubt) in entries:
        tag = tags[source.id]
        engines.append({"name": f"{source.host} {tag}", "shortcut": f"fh{tag}", **settings})
        if doubt:
            doubts[source.id] = doubt
    text = yaml.safe_dump({"engines": engines}, sort_keys=False, width=_LINE_WIDTH)
    files = {FILE_NAME: text} if engines else {}
    return Export(files, [source.id for source, _ in entries], left_out, doubts)


def _engine(recipe: Recipe) -> tuple[dict[str, object], str]:
    """Its settings, and what the recipe cannot tell about them."""
    request = plain_request(recipe)
    if request.encoding.lower() not in ("utf-8", "utf8"):
        raise InexpressibleError(f"it takes queries in {request.encoding}, not UTF-8")
    settings = _reading(recipe)
    if recipe.empty.titles:
        raise InexpressibleError("its recommendations would pass for results when it finds nothing")
    paging = _paging(recipe)
    url = template(recipe, "{query}", "{pageno}" if paging else None)
    settings |= {"search_url": url, **paging, "categories": "general", "timeout": _TIMEOUT}
    if url.startswith("http:"):
        settings["enable_http"] = True
    if recipe.empty.status >= 400:
        settings["no_result_for_http_status"] = [recipe.empty.status]
    doubts = []
    if request.cookies:
        doubts.append("it sets cookies, and may need them")
    if settings["engine"] == "json_engine":
        doubts.append("its JSON may give relative links")
    return settings | {"disabled": bool(doubts)}, "; ".join(doubts)


def _reading(recipe: Recipe) -> dict[str, object]:
    match recipe.layouts:
        case ():
            raise InexpressibleError("it answers with a record's own page, not a list")
        case (HtmlLayout() as layout,):
            return xpath_settings(recipe, layout)
        case (JsonLayout() as data,):
            if not answers_in_json(recipe):
                raise InexpressibleError("its records are JSON inside an HTML page")
            return json_settings(recipe, data)
    raise InexpressibleError("its answers come in several layouts")


def _paging(recipe: Recipe) -> dict[str, object]:
    if (parameter := recipe.paging.parameter) is None:
        return {}
    step = 1 if parameter.counts == "pages" else recipe.paging.size
    return {"paging": True, "first_page_num": parameter.first, "page_size": step} if step else {}
