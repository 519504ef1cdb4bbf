"""OpenSearch 1.1 description documents."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from lxml import etree

from formhunter.common.text import squash
from formhunter.recipes.exports.model import (
    Export,
    ExportableSource,
    answers_in_json,
    express,
    plain_request,
    short_ids,
    template,
)
from formhunter.recipes.model import Recipe

NAMESPACE = "http://a9.com/-/spec/opensearch/1.1/"
_SHORT_NAME, _DESCRIPTION, _TAGS = 16, 1024, 256
# XML cannot hold these characters, and the standard allows no markup in its text.
_NOT_TEXT = re.compile("[<>\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class _Search:
    template: str
    media_type: str
    encoding: str
    example: str = field(repr=False)


def export_opensearch(candidates: Sequence[ExportableSource]) -> Export:
    entries, left_out = express(candidates, _search)
    tags = short_ids(candidates)
    uses = Counter(source.title[:_SHORT_NAME] for source, _ in entries)
    files = {}
    for source, search in entries:
        name, tag = source.title[:_SHORT_NAME], tags[source.id]
        if uses[name] > 1:  # browsers refuse a second engine of one name
            name = f"{name[: _SHORT_NAME - len(tag) - 1]} {tag}"
        files[f"{source.host}-{source.id}.xml"] = _document(source, name, search)
    return Export(files, [source.id for source, _ in entries], left_out)


def _search(recipe: Recipe) -> _Search:
    slot = None
    # Browsers ignore `pageOffset` and `indexOffset` and send 1, so a count from 0 would lose hits.
    if (parameter := recipe.paging.parameter) and parameter.first == 1:
        slot = "{startPage}" if parameter.counts == "pages" else "{startIndex}"
    return _Search(
        template(recipe, "{searchTerms}", slot),
        "application/json" if answers_in_json(recipe) else "text/html",
        plain_request(recipe).encoding.upper(),
        recipe.samples[0].words,
    )


def _document(source: ExportableSource, name: str, search: _Search) -> str:
    root = etree.Element("OpenSearchDescription", xmlns=NAMESPACE)
    topic = _xml_text(source.topic or "")
    description = f"Search {source.title}" + (f" ({topic})" if topic else "")
    etree.SubElement(root, "ShortName").text = name
    etree.SubElement(root, "Description").text = description[:_DESCRIPTION]
    if topic:
        etree.SubElement(root, "Tags").text = topic[:_TAGS]
    etree.SubElement(root, "InputEncoding").text = search.encoding
    etree.SubElement(root, "Url", type=search.media_type, template=search.template)
    etree.SubElement(root, "Query", role="example", searchTerms=_xml_text(search.example))
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def _xml_text(text: str) -> str:
    return squash(_NOT_TEXT.sub(" ", text))
