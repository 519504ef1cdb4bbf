"""Entries for the `engines` of SearXNG's or searx's settings.yml."""

import re
from collections.abc import Sequence

import yaml

from formhunter.common.word_lists import word_lists
from formhunter.recipes.exports.model import (
    Export,
    ExportableSource,
    InexpressibleError,
    answers_in_json,
    express,
    plain_request,
    short_ids,
    template,
)
from formhunter.recipes.model import HtmlLayout, JsonLayout, Recipe
from formhunter.results.records.json_fields import plain_key

FILE_NAME = "engines.yml"
_TIMEOUT = 10.0
_LINE_WIDTH = 10_000
_NO_LINK = "its records have no link"
_CLASS_MARK = re.compile(r"class=([\w-]+)", re.ASCII)
# One record whose address has no host, such as `javascript:`, makes the engine drop the page.
_IS_WEB_LINK = (
    "[normalize-space(@href)][not(starts-with(@href,'#'))]"
    "[starts-with(@href,'http://') or starts-with(@href,'https://')"
    " or not(contains(substring-before(concat(translate(@href,'?#','//'),'/'),'/'),':'))]"
)
# The tooltip of a text that ends in an ellipsis, if it begins as the text does.
_WHOLE_TITLE = (
    "descendant-or-self::*/@title"
    "[contains(substring(normalize-space(..),string-length(normalize-space(..))-2),'…')"
    " or substring(normalize-space(..),string-length(normalize-space(..))-2)='...']"
    "[starts-with(normalize-space(),"
    "substring(normalize-space(..),1,string-length(normalize-space(..))-3))]"
)
_IS_SHOWN = "[not(ancestor-or-self::*[@hidden or self::template])]"


def export_searxng(candidates: Sequence[ExportableSource]) -> Export:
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


def xpath_settings(recipe: Recipe, layout: HtmlLayout) -> dict[str, object]:
    if layout.link is None:
        if layout.before or layout.after:
            raise InexpressibleError("its records span siblings, and the title's has no link")
        raise InexpressibleError(_NO_LINK)
    title = _first_of([f"{path}/self::*[normalize-space()]" for path in layout.titles])
    link = f"({layout.link}){_IS_WEB_LINK}[1]/@href"
    return {
        "engine": "xpath",
        # So does one record without a title or a link, such as a row of headings.
        "results_xpath": f"({layout.record})[{title}][{link}]{_IS_SHOWN}",
        "title_xpath": f"({title}/{_WHOLE_TITLE} | {title}[not({_WHOLE_TITLE})])[1]",
        "url_xpath": link,
        "content_xpath": _content(recipe, layout),
        "soft_max_redirects": 3,
    }


def json_settings(recipe: Recipe, layout: JsonLayout) -> dict[str, object]:
    shares = _key_shares(recipe)
    by_name = {plain_key(key): key for key in shares}
    names = word_lists("records")["json"]["url"]
    link = next((by_name[name] for name in names if name in by_name), None)
    if layout.link:
        raise InexpressibleError("its links are built from its records' values")
    if link is None:
        raise InexpressibleError(_NO_LINK)
    if plain_key(link) == "path":
        raise InexpressibleError("its links are relative")
    if layout.path == ("items",) and link == "link":
        raise InexpressibleError("its answers have the shape of an RSS or Atom feed")
    keys = {*shares, layout.title_key}
    if not (_is_findable(link, keys) and _is_findable(layout.title_key, keys)):
        raise InexpressibleError("the key of its title or link also names an inner value")
    if any("/" in str(step) or step == "" for step in layout.path):
        raise InexpressibleError("the path to its records cannot be spelled")
    # With no path the engine pairs titles, links and texts by position, so each needs all three.
    if not layout.path and shares[link] < 1:
        raise InexpressibleError("some of its records have no link")
    texts = (key for key, share in shares.items() if share == 1 and key != link)
    content = next((key for key in texts if _is_findable(key, keys)), layout.title_key)
    return {
        "engine": "json_engine",
        "results_query": "/".join(map(str, layout.path)),
        "title_query": layout.title_key.replace(".", "/"),
        "url_query": link.replace(".", "/"),
        "content_query": content.replace(".", "/"),
        "title_html_to_text": True,
        "content_html_to_text": True,
    }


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


def _first_of(paths: Sequence[str]) -> str:
    """The first element of the first path that selects any. The engine would join them all."""
    choices = [
        f"self::*[not({' | '.join(paths[:place])})]/{path}" if place else path
        for place, path in enumerate(paths)
    ]
    return f"({' | '.join(choices)})[1]"


def _content(recipe: Recipe, layout: HtmlLayout) -> str:
    """One attribute where possible, as the engine joins several with no space between."""
    if layout.after:
        return "following-sibling::*[1]"
    for column in recipe.columns:
        if column.source == "heading" and column.key in layout.headings:
            return f"*[{layout.headings.index(column.key) + 1}]"
        if column.source == "mark" and (mark := _CLASS_MARK.fullmatch(column.key)):
            return f"(.//*[contains(concat(' ',normalize-space(@class),' '),' {mark[1]} ')])[1]"
    return "."


def _key_shares(recipe: Recipe) -> dict[str, float]:
    """The records' own keys, each with the least share of a sample's records that had it."""
    filled = [sample.filled for sample in recipe.samples if sample.filled]
    named = [column for column in recipe.columns if column.source == "heading"]
    keys = {column.name: column.key for column in reversed(named)}
    derived = {"currency", *(column.name for column in recipe.columns)} - keys.keys()
    names = dict.fromkeys(name for shares in filled for name in shares if name not in derived)
    return {keys.get(name, name): min(each.get(name, 0) for each in filled) for name in names}


def _is_findable(key: str, keys: set[str]) -> bool:
    """The engine takes the first value of that name at any depth."""
    return "/" not in key and not any(other.endswith(f".{key}") for other in keys)
